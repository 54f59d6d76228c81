"""Intervals over tasks. Every figure is a mean of one value per task, or is linearised into one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from feedback_lab.analysis.distributions import t_reach, t_tail
from feedback_lab.analysis.schema import Interval, Rate
from feedback_lab.analysis.stopping import ALPHA, Bets, strictness

Values = NDArray[np.float64]
Points = tuple[tuple[float, float], ...]

# Pseudo-observations, as (value, weight), added to the real tasks. They keep an interval wide enough when few differ.
AROUND_A_SHARE: Points = ((0.0, 1.5), (1.0, 1.5))
AROUND_A_DIFFERENCE: Points = ((-1.0, 0.5), (0.0, 1.0), (1.0, 0.5))

_MOST_TASKS = 1_000_000
# The variance of the normal mixture, which makes its bound tightest near 100 tasks.
_MIXTURE = 0.08


@dataclass(frozen=True)
class Evidence:
    values: Values
    pseudo_tasks: Points
    bounds: tuple[float, float]
    alpha: float = ALPHA
    sequential: bool = False
    """The run stopped when its results said so, so the interval must hold at every look."""
    bounded: bool = False
    """Every value lies within `bounds`, which allows an exact sequential interval."""
    extremes: "tuple[Evidence, Evidence] | None" = None
    """With every errored episode at its lowest, and at its highest. These set the interval's ends."""
    look: int = 1
    """How many times the run has been looked at as it grew, this time included."""
    measured: float | None = None
    """The figure to report, where `values` weighs the tasks otherwise, as by counting copies once."""
    less: "Evidence | None" = None
    """A sample of other tasks, whose mean is subtracted. This is how arms that share no task are compared."""

    @property
    def tasks(self) -> int:
        return len(self.values) + (self.less.tasks if self.less else 0)

    @cached_property
    def value(self) -> float:
        mean = float(self.values.mean()) if self.measured is None else self.measured
        return self._clip(mean - self.less.value if self.less else mean)

    def minus(self, other: "Evidence", alpha: float = ALPHA, look: int = 1) -> "Evidence":
        """The difference of two independent samples."""
        bounds = self.bounds[0] - other.bounds[1], self.bounds[1] - other.bounds[0]
        return Evidence(self.values, self.pseudo_tasks, bounds, alpha, self.sequential, look=look, less=other)

    def interval(self, tasks: int | None = None) -> tuple[float, float]:
        """The interval now, or as it would be if `tasks` tasks gave the same results."""
        copies, alpha = (tasks or self.tasks) / self.tasks, self.alpha / self.strictness
        if self.extremes:
            least, most = (each.interval(round(each.tasks * copies)) for each in self.extremes)
            low, high = least[0], most[1]
        elif bets := self._bets(copies):
            low, high = bets.interval(alpha)
        else:
            centre, error, count = self._moments(copies)
            reach = t_reach(alpha, count - 1)
            if self.sequential:
                mix = count * _MIXTURE
                reach = max(reach, math.sqrt((1 + 1 / mix) * (math.log1p(mix) - 2 * math.log(alpha))))
            low, high = centre - reach * error, centre + reach * error
        return self._clip(min(low, self.value)), self._clip(max(high, self.value))

    @property
    def p(self) -> float:
        """Two-sided, against a mean of zero. Like the interval, it allows for earlier looks."""
        if self.extremes:
            least, most = self.extremes
            return max(least.p, most.p) if least.value * most.value > 0 else 1.0
        if bets := self._bets(1.0):
            return min(1.0, bets.p(0.0) * self.strictness)
        centre, error, count = self._moments(1.0)
        z = abs(centre) / error if error else 0.0
        p = t_tail(z, count - 1)
        if self.sequential:
            mix = count * _MIXTURE
            p = max(p, math.exp(math.log1p(mix) / 2 - z * z * mix / (2 + 2 * mix)))
        return min(1.0, p * self.strictness)

    @property
    def strictness(self) -> float:
        return strictness(self.look, self.sequential)

    def _bets(self, copies: float) -> Bets | None:
        return Bets.on(self.values, self.bounds, copies) if self.sequential and self.bounded else None

    def more_tasks_until(self, settled: Callable[[float, float], bool]) -> int | None:
        """How many more tasks like these would settle it, or None if a million would not."""
        too_few, enough = self.tasks, _MOST_TASKS
        if not settled(*self.interval(enough)):
            return None
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            too_few, enough = (too_few, middle) if settled(*self.interval(middle)) else (middle, enough)
        return enough - self.tasks

    def as_json(self) -> Interval:
        low, high = self.interval()
        return {"value": self.value, "low": low, "high": high}

    def _moments(self, copies: float) -> tuple[float, float, float]:
        count = len(self.values) * copies + sum(weight for _, weight in self.pseudo_tasks)
        centre = (float(self.values.sum()) * copies + sum(x * weight for x, weight in self.pseudo_tasks)) / count
        squares = float(np.square(self.values - centre).sum()) * copies
        squares += sum(weight * (x - centre) ** 2 for x, weight in self.pseudo_tasks)
        error = math.sqrt(squares / (count - 1) / count)
        if not self.less:
            return centre, error, count
        # The smaller sample holds most of the doubt, so its size sets how wide the interval must be.
        other_centre, other_error, other_count = self.less._moments(copies)
        return centre - other_centre, math.hypot(error, other_error), min(count, other_count)

    def _clip(self, value: float) -> float:
        return min(max(value, self.bounds[0]), self.bounds[1])


def scaled(points: Points, *, value: float = 1.0, weight: float = 1.0) -> Points:
    return tuple((x * value, w * weight) for x, w in points)


def between(low: float, high: float) -> Points:
    """Pseudo-observations for amounts, as `AROUND_A_SHARE` is for shares."""
    return tuple((low + x * (high - low), weight) for x, weight in AROUND_A_SHARE)


def linearised(counts: Values, totals: Values) -> Values:
    """Per-task values whose mean is the pooled rate, and whose spread gives its error."""
    rate = counts.sum() / totals.sum()
    return np.asarray(rate + (counts - rate * totals) / totals.mean())


def pooled_rate(counts: Values, totals: Values, *, sequential: bool = False) -> Evidence | None:
    """Of a count and a denominator for each task."""
    counts, totals = counts[totals > 0], totals[totals > 0]
    if not len(totals):
        return None
    pseudo_tasks = scaled(AROUND_A_SHARE, weight=len(totals) / effective_tasks(totals) / 2)
    return Evidence(linearised(counts, totals), pseudo_tasks, (0, 1), sequential=sequential)


def rate_figures(count: int, of: int, evidence: Evidence | None) -> Rate:
    if evidence is None:
        return {"count": count, "of": of, "value": None, "low": None, "high": None}
    low, high = evidence.interval()
    return {"count": count, "of": of, "value": count / of, "low": min(low, count / of), "high": max(high, count / of)}


def effective_tasks(totals: Values) -> float:
    """A pooled rate that rests on a few large tasks is worth only those few."""
    return float(totals.sum() ** 2 / np.square(totals).sum())
