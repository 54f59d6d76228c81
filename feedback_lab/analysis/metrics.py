"""The metrics by name, and the evidence for one arm's value or for a difference between arms."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from feedback_lab.analysis.intervals import (
    AROUND_A_DIFFERENCE,
    AROUND_A_SHARE,
    Evidence,
    Values,
    between,
    effective_tasks,
    linearised,
    pooled_rate,
    scaled,
)
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Mask, Tally
from feedback_lab.analysis.transitions import RATES
from feedback_lab.errors import InputError, suggestion
from feedback_lab.types import RECORDED_ANSWER

_CURVES = ("seq", "confirmed", "score", "last_score", "pass")
_SPENDING = ("cost", "tokens")
_DEMANDS = ("context", "latency")
_FAULTS = ("regression", "relapse", "unchanged", "fixed_but_broke", "first_breakage", "recited")
_LOWER_IS_BETTER = {*_FAULTS, *_SPENDING, *_DEMANDS}
NAMES = (*_CURVES, *_SPENDING, *_DEMANDS, *RATES, "held_out", "shipped_score")
_RECORDED = ("recorded_share", "recorded_amount")


@dataclass(frozen=True)
class Metric:
    kind: str
    k: int | None = None
    outcome: str = ""
    """The name under which `Loop.record` was given the values."""
    lower_is_better: bool = False

    @classmethod
    def named(cls, name: str, most: int, recorded: Sequence[Self] = ()) -> Self:
        for each in recorded:
            if name in (str(each), f"higher:{each.outcome}", f"lower:{each.outcome}"):
                return replace(each, lower_is_better=name == f"lower:{each.outcome}")
        kind = _kind_in(name)
        k = name.lower().partition("@")[2]
        if kind not in NAMES:
            raise InputError(f"unknown metric {name!r}. {suggestion(kind, [*map(str, recorded), *NAMES])}")
        if kind not in _CURVES + _SPENDING:
            if k:
                raise InputError(f"{kind} is over whole episodes. Remove @{k}.")
            return cls(kind)
        if k in ("", "k"):
            return cls(kind, most)
        if not (k.isdecimal() and 1 <= int(k) <= most):
            raise InputError(f"{name!r} is out of range: this run has K = {most}. Write {kind}@1 to {kind}@{most}.")
        return cls(kind, int(k))

    def __str__(self) -> str:
        if self.outcome:
            taken = _kind_in(self.outcome) in NAMES
            return ("lower:" if self.lower_is_better else "higher:" * taken) + self.outcome
        return self.kind if self.k is None else f"{self.kind}@{self.k}"

    @property
    def direction(self) -> int:
        return -1 if self.lower_is_better or self.kind in _LOWER_IS_BETTER else 1

    @property
    def is_spending(self) -> bool:
        """An amount of money, tokens or seconds, or a recorded number. Every other metric is a share."""
        return self.kind in (*_SPENDING, *_DEMANDS, "known_cost", "recorded_amount")

    @property
    def is_solved(self) -> bool:
        return self.kind in ("seq", "confirmed")

    @property
    def is_rate(self) -> bool:
        return self.kind in RATES

    def per_episode(self, tally: Tally) -> Values:
        """NaN where the episode cannot give it."""
        k, columns = self.k or tally.k, tally.columns
        if self.kind in _RECORDED:
            return tally.recorded(self.outcome)
        if self.kind == "has_record":
            return np.asarray(~np.isnan(tally.recorded(self.outcome)), dtype=np.float64)
        if self.kind == "seq":
            return np.asarray(tally.solved[:, k - 1])
        if self.kind == "confirmed":
            return np.asarray(tally.solved[:, k - 1] * (1 - columns["overturned"]))
        if self.kind == "score":
            return np.asarray(tally.scores[:, :k].max(axis=1))
        if self.kind == "last_score":
            return np.asarray(tally.scores[:, k - 1])
        if self.kind == "pass":
            return _pass_at(tally, k)
        if self.kind in _SPENDING:
            spent = (tally.costs if self.kind == "cost" else tally.tokens)[:, :k]
            return np.asarray(np.where(np.arange(k) < columns["solved_at"][:, np.newaxis], spent, 0).sum(axis=1))
        if self.kind in _DEMANDS and np.isnan(columns[self.kind][columns["samples"] > 0]).any():
            # A long episode is likelier to hold an unknown, so the mean of the others would flatter the arm.
            return np.full(tally.episodes, math.nan)
        return columns["held_out_last" if self.kind == "held_out" else self.kind]


HELD_OUT, SCORE, LATENCY = Metric("held_out"), Metric("shipped_score"), Metric("latency")


def _kind_in(name: str) -> str:
    return name.lower().replace("-", "_").partition("@")[0].removesuffix("_rate")


def recorded_metrics(tallies: Sequence[Tally]) -> list[Metric]:
    """One for each name under which outcomes of live requests were recorded."""
    pairs = {pair for tally in tallies for served in tally.served.values() for pair in served.recorded.items()}
    amounts = {name for name, value in pairs if value not in (0, 1)}
    return [Metric(_RECORDED[name in amounts], outcome=name) for name in sorted({name for name, _ in pairs})]


def _pass_at(tally: Tally, k: int) -> Values:
    n, samples = tally.k, tally.columns["samples"]
    # Sampling that stopped at a pass would bias the estimate. An episode with no samples ran out of context.
    if not tally.independent or tally.incidents[RECORDED_ANSWER] or ((samples > 0) & (samples < n)).any():
        return np.full(tally.episodes, math.nan)
    by_passes = np.array([1 - math.comb(n - passes, k) / math.comb(n, k) for passes in range(n + 1)])
    return np.asarray(by_passes[tally.columns["passes"].astype(int)])


def solved_metric(tallies: Sequence[Tally], k: int | None = None) -> Metric:
    """Seq@K, or where a judge took some passes back, the share of tasks whose pass held."""
    overturned = any(tally.columns["overturned"].any() for tally in tallies)
    return Metric("confirmed" if overturned else "seq", k or tallies[0].k)


def spending_metric(tallies: Sequence[Tally], k: int | None = None) -> Metric | None:
    """Money if every call has a price and some are not free, else tokens, else nothing."""
    for kind in _SPENDING:
        metric = Metric(kind, k or tallies[0].k)
        total = sum(float(metric.per_episode(tally).sum()) for tally in tallies)
        if total > 0:
            return metric
    return None


def _best_guess(tally: Tally, metric: Metric) -> Tally:
    return tally.filled("likely") if metric.is_solved else tally


def _with_extremes(evidence: Evidence, least: Evidence | None, most: Evidence | None) -> Evidence:
    return replace(evidence, extremes=(least, most)) if least and most else evidence


def of_arm(tally: Tally, metric: Metric) -> Evidence | None:
    evidence = _of_rows(_best_guess(tally, metric), metric)
    if not (evidence and tally.errored):
        return evidence
    return _with_extremes(evidence, _of_rows(tally.filled("least"), metric), _of_rows(tally.filled("most"), metric))


def _of_rows(tally: Tally, metric: Metric) -> Evidence | None:
    values = metric.per_episode(tally)
    if metric.is_rate:
        counts, totals = (tally.once_each(tally.sums(each)) for each in (values, tally.columns[f"{metric.kind}_of"]))
        return pooled_rate(counts, totals, sequential=tally.sequential)
    rows = ~np.isnan(values)
    if not rows.any() or (metric.is_spending and metric.kind not in _DEMANDS + _RECORDED and not rows.all()):
        return None
    tasks = tally.tasks_in(rows)
    means = tally.means(values, tasks, rows)
    # In a live test, each user counts once in the figure too, as in the comparison.
    measured = None if tally.share else float(means.mean())
    evidence = Evidence(
        tally.once_each(means, tasks), AROUND_A_SHARE, (0, 1), ALPHA, tally.sequential, measured=measured
    )
    if metric.kind == "recorded_amount":
        return replace(evidence, pseudo_tasks=between(means.min(), means.max()), bounds=(-math.inf, math.inf))
    if metric.is_spending:
        return replace(evidence, pseudo_tasks=scaled(AROUND_A_SHARE, value=2 * means.mean()), bounds=(0, math.inf))
    return replace(evidence, bounded=_suits_bets(metric, [tally]))


def _suits_bets(metric: Metric, tallies: Sequence[Tally]) -> bool:
    """Means of many repeats vary too little for bets on a few tasks to show anything."""
    return metric.is_solved and not all(tally.went_round for tally in tallies)


def shared_looks(tallies: Sequence[Tally]) -> int:
    """How many looks compared these arms. An edited arm starts afresh."""
    return len(frozenset.intersection(*(tally.looks for tally in tallies)))


def range_if_finished(tally: Tally, metric: Metric, tasks: Sequence[str] | None = None) -> tuple[float, float]:
    """A share's value if every unfinished episode were to fail, and if every one were to pass."""
    chosen = tasks or planned_tasks(tally)

    def mean(rows: Tally, outcome: int) -> float:
        missing = Counter(task for task, _ in rows.unfinished)
        earned = dict(zip(rows.tasks, rows.sums(metric.per_episode(rows)), strict=True))
        done = dict(zip(rows.tasks, rows.sums(np.ones(rows.episodes)), strict=True))
        return math.fsum(
            (earned.get(t, 0) + outcome * missing[t]) / (done.get(t, 0) + missing[t]) for t in chosen
        ) / len(chosen)

    return mean(tally.filled("least"), 0), mean(tally.filled("most"), 1)


def planned_tasks(tally: Tally) -> list[str]:
    return sorted([*tally.tasks, *{task for task, _ in tally.unfinished}.difference(tally.tasks)])


class Contrast(NamedTuple):
    """Two arms' values, and the evidence for the first minus the second."""

    first: float
    second: float
    evidence: Evidence


def comparable(a: Tally, b: Tally) -> bool:
    """Arms are paired on the tasks that they share. The requests of a `Loop` need not share any."""
    if a.served or b.served:
        return bool(a.episodes and b.episodes)
    return not set(planned_tasks(a)).isdisjoint(planned_tasks(b))


def unpaired(a: Evidence, b: Evidence, metric: Metric, alpha: float = ALPHA, look: int = 1) -> Contrast:
    """Of two arms that served different users."""
    if metric.is_spending:
        # A small arm may not have met a dear request yet, so the spread that it is lent comes from both.
        both = np.concatenate([a.values, b.values])
        points = between(min(0, both.min()), max(0, both.max()))
        a, b = replace(a, pseudo_tasks=points), replace(b, pseudo_tasks=points)
    return Contrast(a.value, b.value, a.minus(b, alpha, look))


@dataclass(frozen=True)
class Paired:
    """Arms on the tasks that all of them finished. A trial that one did not finish is left out of all."""

    tallies: Sequence[Tally]
    metric: Metric
    tasks: list[str]
    rows: list[Mask]

    @classmethod
    def of(cls, tallies: Sequence[Tally], metric: Metric) -> Self:
        unfinished = set().union(*(tally.unfinished for tally in tallies))
        if any(tally.went_round for tally in tallies):
            ran = [set(tally.trials) for tally in tallies]
            unfinished |= set.union(*ran) - set.intersection(*ran)
        rows = [tally.without(unfinished) & ~np.isnan(metric.per_episode(tally)) for tally in tallies]
        shared = set.intersection(*(set(t.tasks_in(mask)) for t, mask in zip(tallies, rows, strict=True)))
        # Live requests with one id need not have one input, so they are never paired.
        return cls(tallies, metric, [] if any(tally.served for tally in tallies) else sorted(shared), rows)

    def on_these_tasks(self) -> Self:
        return self.of([tally.trials_apart() for tally in self.tallies], self.metric)

    def means(self, index: int) -> Values:
        tally = self.tallies[index]
        return tally.means(self.metric.per_episode(tally), self.tasks, self.rows[index])

    def by_trial(self) -> dict[tuple[str, int], float]:
        """The first arm's value minus the second's, in each trial that both finished."""
        first, second = (
            dict(compress(zip(tally.trials, self.metric.per_episode(tally).tolist(), strict=True), rows))
            for tally, rows in zip(self.tallies, self.rows, strict=True)
        )
        return {trial: first[trial] - second[trial] for trial in sorted(first.keys() & second.keys())}

    def once_each(self, values: Values) -> Values:
        """Takes a value for each of `tasks`. A run of an earlier release knows of no copies, so any side may say."""
        return max(self.tallies, key=lambda tally: len(tally.copies)).once_each(values, self.tasks)

    def difference(self, a: Values, b: Values, alpha: float = ALPHA) -> Evidence:
        """Of a value for each of `tasks`."""
        return self._evidence(self.once_each(a), self.once_each(b), alpha)

    def _evidence(self, a: Values, b: Values, alpha: float) -> Evidence:
        sequential, bounded = any(tally.sequential for tally in self.tallies), _suits_bets(self.metric, self.tallies)
        look = shared_looks(self.tallies)
        evidence = Evidence(a - b, AROUND_A_DIFFERENCE, (-1, 1), alpha, sequential, bounded, look=look)
        if self.metric.is_spending:
            pseudo_tasks = scaled(AROUND_A_DIFFERENCE, value=float((a + b).mean()) / 2)
            return replace(evidence, pseudo_tasks=pseudo_tasks, bounds=(-math.inf, math.inf))
        return evidence

    def first_minus_second(self, alpha: float = ALPHA) -> Contrast | None:
        a, b = self.tallies
        if a.served or b.served:
            first, second = of_arm(a, self.metric), of_arm(b, self.metric)
            return unpaired(first, second, self.metric, alpha, shared_looks([a, b])) if first and second else None
        if not (a.errored or b.errored):
            return self._contrast(alpha)
        guesses = _best_guess(a, self.metric), _best_guess(b, self.metric)
        pairs = (guesses, (a.filled("least"), b.filled("most")), (a.filled("most"), b.filled("least")))
        found, least, most = (Paired.of(pair, self.metric)._contrast(alpha) for pair in pairs)
        if not (found and least and most):
            return found
        return found._replace(evidence=_with_extremes(found.evidence, least.evidence, most.evidence))

    def _contrast(self, alpha: float) -> Contrast | None:
        if not self.tasks:
            return None
        if not self.metric.is_rate:
            a, b = self.once_each(self.means(0)), self.once_each(self.means(1))
            return Contrast(float(a.mean()), float(b.mean()), self._evidence(a, b, alpha))
        counts, totals = (
            [
                self.once_each(t.sums(t.columns[name], self.tasks, rows))
                for t, rows in zip(self.tallies, self.rows, strict=True)
            ]
            for name in (self.metric.kind, f"{self.metric.kind}_of")
        )
        return self.rate_contrast(counts, totals, alpha)

    def rate_contrast(
        self, counts: Sequence[Values], totals: Sequence[Values], alpha: float = ALPHA
    ) -> Contrast | None:
        """Of each side's count and denominator for the same tasks, with copies counted once."""
        if not (totals[0].any() and totals[1].any()):
            return None
        revised = totals[0] + totals[1] > 0
        a, b = (linearised(counts[side][revised], totals[side][revised]) for side in (0, 1))
        weight = math.sqrt(revised.sum() / min(map(effective_tasks, totals)))
        evidence = replace(self._evidence(a, b, alpha), pseudo_tasks=scaled(AROUND_A_DIFFERENCE, value=weight))
        return Contrast(float(a.mean()), float(b.mean()), evidence)
