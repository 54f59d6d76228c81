"""Which design is best, what each axis does, and which solve the most for their cost."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from feedback_lab.analysis import costs
from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.metrics import Metric, Paired, comparable, of_arm, solved_metric, spending_metric
from feedback_lab.analysis.schema import AxisEffect, Best, Frontier, FrontierPoint, Level
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Tally
from feedback_lab.types import MARGIN


def corrected_alpha(candidates: int) -> float:
    """The leader is picked after seeing the results, so every pair counts as a comparison."""
    return ALPHA / max(1, math.comb(candidates, 2))


def value_of(tally: Tally, measure: Metric) -> float | None:
    """With copies of a task counted once."""
    evidence = of_arm(tally, measure)
    return round(float(evidence.values.mean()), 12) if evidence else None


def success(tally: Tally, solved: Metric | None = None) -> float:
    value = value_of(tally, solved or solved_metric([tally]))
    return -1.0 if value is None else value


def _proven_success(tally: Tally, solved: Metric) -> float:
    evidence = of_arm(tally, solved)
    return evidence.interval()[0] if evidence else -1.0


def _length_of_race(tally: Tally) -> int:
    """An arm that a race stopped early cannot lead, whatever it scored on its few trials."""
    return tally.episodes + len(tally.unfinished) if tally.sequential and not tally.served else 0


def stopped_early(tallies: Sequence[Tally]) -> list[Tally]:
    """The arms that a race ran on fewer trials than others. That alone does not show them to be worse."""
    longest = max(map(_length_of_race, tallies), default=0)
    return [tally for tally in tallies if _length_of_race(tally) < longest]


class Pairs:
    """Compares arms, and works each comparison out only once."""

    def __init__(self, margin: float = MARGIN) -> None:
        self.margin, self._between = margin, cache(Difference.between)

    def compared(self, a: Tally, b: Tally, measure: Metric, alpha: float = ALPHA) -> Difference | None:
        """None if no task gives the measure for both."""
        if a is b or not comparable(a, b):
            return None
        found = self._between(a, b, measure, self.margin, alpha)
        return None if found.p is None else found

    def against(self, tally: Tally, others: Sequence[Tally], solved: Metric) -> list[Difference]:
        """Against each arm that it can be compared with, at the usual margin, as reports show them."""
        rivals = [other for other in others if other is not tally and comparable(tally, other)]
        return [self._between(tally, other, solved, MARGIN, ALPHA) for other in rivals]


def in_order(tallies: Sequence[Tally], solved: Metric) -> list[Tally]:
    """From the one that solves most. Each has finished some episode."""
    prices = costs.for_ranking(tallies)
    # An arm that has run only a few trials may be ahead by luck.
    merit = success if len({frozenset(tally.unfinished) for tally in tallies}) == 1 else _proven_success
    return sorted(tallies, key=lambda t: (-_length_of_race(t), -merit(t, solved), prices[t.name], t.name))


@dataclass(frozen=True)
class Ranking:
    """On tasks solved alone."""

    solved: Metric
    leader: Tally
    contenders: Sequence[Tally]
    beaten: Sequence[Tally]
    comparisons: Sequence[Difference]
    """Of the leader against the others."""

    @property
    def winner(self) -> Tally | None:
        return None if self.contenders else self.leader

    @property
    def arms(self) -> list[Tally]:
        return [self.leader, *self.contenders, *self.beaten]

    def tied(self, margin: float) -> list[Tally]:
        """The leader, and those shown to be within the margin of it."""
        named = {tally.name: tally for tally in self.arms}
        return [self.leader, *(named[each.b] for each in self.comparisons if each.is_within(margin))]

    def as_json(self) -> Best:
        return {
            "leader": self.leader.name,
            "value": success(self.leader, self.solved),
            "winner": self.winner.name if self.winner else None,
            "contenders": [tally.name for tally in self.contenders],
            "beaten": [tally.name for tally in self.beaten],
            "comparisons": [each.as_json() for each in self.comparisons],
        }


def rank(tallies: Sequence[Tally], solved: Metric | None = None, pairs: Pairs | None = None) -> Ranking | None:
    finished = [tally for tally in tallies if tally.episodes]
    if len(finished) < 2:
        return None
    solved = solved or solved_metric(finished)
    leader, *others = in_order(finished, solved)
    comparisons = (pairs or Pairs()).against(leader, others, solved)
    p_behind_leader = {each.b: each.p for each in comparisons if each.p is not None and (each.low or 0) > 0}
    p_behind_any = {tally.name: _p_behind_any(tally, finished, solved) for tally in stopped_early(finished)}
    beaten = _beaten(p_behind_leader, p_behind_any, [tally.name for tally in tallies if tally is not leader])
    contenders = [t for t in [*others, *(t for t in tallies if not t.episodes)] if t.name not in beaten]
    return Ranking(solved, leader, contenders, [tally for tally in others if tally.name in beaten], comparisons)


def _p_behind_any(tally: Tally, others: Sequence[Tally], solved: Metric) -> float:
    """By the race's own test. The arm that led when this one stopped need not be the leader now."""
    longer = (other for other in others if other is not tally and _length_of_race(other) >= _length_of_race(tally))
    pairs = (Paired.of([other, tally], solved) for other in longer)
    found = ((pair.on_these_tasks() if tally.went_round else pair).first_minus_second() for pair in pairs)
    return min((each.evidence.p for each in found if each and each.evidence.value > 0), default=1.0)


def _beaten(p_behind_leader: Mapping[str, float], p_behind_any: Mapping[str, float], rivals: Sequence[str]) -> set[str]:
    beaten: set[str] = set()
    # Holm's step-down method: once an arm is beaten, its pairs no longer count.
    for p, name in sorted((min(p_behind_leader.get(n, 1), p_behind_any.get(n, 1)), n) for n in rivals):
        if p >= corrected_alpha(1 + len(rivals) - len(beaten)):
            break
        beaten.add(name)
    # Hung and Fithian: to call the leader the best, it is enough that it beats each rival with no correction.
    return set(rivals) if beaten.union(p_behind_leader) == set(rivals) else beaten


def axis_effects(tallies: Sequence[Tally]) -> list[AxisEffect]:
    """Each level's Seq@K averaged over the other axes, and how far it trails the best level."""
    designs = [tally for tally in tallies if tally.arm.critic and not tally.shown_gold]
    levels = {axis: sorted({str(t.arm.axes[axis]) for t in designs}) for axis in ("critic", "history", "model")}
    # Without every cell, an average over the other axes would compare unlike things.
    if len(designs) < 2 or len(designs) != math.prod(map(len, levels.values())) or any(t.errored for t in designs):
        return []
    paired = Paired.of(designs, solved_metric(designs))
    if not paired.tasks:
        return []
    by_arm = np.array([paired.means(index) for index in range(len(designs))])
    effects: list[AxisEffect] = []
    for axis, names in levels.items():
        if len(names) < 2:
            continue
        means = {n: by_arm[[str(t.arm.axes[axis]) == n for t in designs]].mean(axis=0) for n in names}
        best, *rest = sorted(names, key=lambda name: -round(means[name].mean(), 12))
        rows: list[Level] = [{"level": best, "value": float(means[best].mean()), "behind": None}]
        for name in rest:
            behind = paired.difference(means[best], means[name], corrected_alpha(len(names)))
            rows.append({"level": name, "value": float(means[name].mean()), "behind": behind.as_json()})
        effects.append({"axis": axis, "tasks": len(paired.tasks), "levels": rows})
    return effects


def frontier(tallies: Sequence[Tally]) -> Frontier | None:
    """Every arm at every k, marked where nothing else solves as much for less."""
    finished = [tally for tally in tallies if tally.episodes]
    if not finished or not (spending := spending_metric(finished)):
        return None
    points: list[FrontierPoint] = []
    solved = solved_metric(finished)
    for tally in finished:
        for k in range(1, tally.k + 1):
            cost, value = (
                tally.means(Metric(kind, k).per_episode(tally)).mean() for kind in (spending.kind, solved.kind)
            )
            rounded = round(float(cost), 12)
            points.append({"arm": tally.name, "k": k, "cost": rounded, "value": float(value), "optimal": False})
    best: FrontierPoint | None = None
    # These figures are not paired, so an arm that met only a few easy tasks could seem a bargain.
    early = {tally.name for tally in stopped_early(finished)}
    left_out = early | {tally.name for tally in finished if tally.shown_gold}
    comparable = [point for point in points if point["arm"] not in left_out]
    for point in sorted(comparable, key=lambda point: (point["cost"], -point["value"], point["k"])):
        if best is None or point["value"] > best["value"]:
            best = point
        point["optimal"] = (point["k"], point["cost"], point["value"]) == (best["k"], best["cost"], best["value"])
    return {"unit": spending.kind, "points": points}
