"""Which design is best, what each axis does, and how far the history can be compressed."""

import math
from collections.abc import Sequence

import numpy as np

from feedback_lab.results.analysis.comparison import Difference
from feedback_lab.results.analysis.intervals import ALPHA
from feedback_lab.results.analysis.metrics import Metric, Paired, of_arm, planned_tasks, spending_metric
from feedback_lab.results.analysis.tally import Tally
from feedback_lab.results.schema import AxisEffect, Best, Frontier, FrontierPoint, HistoryAdvice, HistoryOption, Level
from feedback_lab.types import MARGIN


def corrected_alpha(candidates: int) -> float:
    """The leader is picked after seeing the results, so every pair counts as a comparison."""
    return ALPHA / max(1, math.comb(candidates, 2))


def _success(tally: Tally) -> float:
    evidence = of_arm(tally, Metric("seq", tally.k))
    return evidence.value if evidence else -1.0


def _proven_success(tally: Tally) -> float:
    evidence = of_arm(tally, Metric("seq", tally.k))
    return evidence.interval()[0] if evidence else -1.0


def best_design(tallies: Sequence[Tally]) -> Best | None:
    finished = [tally for tally in tallies if tally.episodes]
    if len(finished) < 2:
        return None
    spending = spending_metric(finished)
    # An arm that has run only a few trials may be ahead by luck.
    success = _success if len({frozenset(tally.unfinished) for tally in finished}) == 1 else _proven_success

    def standing(tally: Tally) -> tuple[int, float, float, str]:
        # An arm dropped early is out of the race, whatever it scored on its few tasks.
        stayed = len(planned_tasks(tally)) if tally.sequential else 0
        return -stayed, -success(tally), spending.per_episode(tally).mean() if spending else 0, tally.name

    leader, *others = sorted(finished, key=standing)
    metric, alpha = Metric("seq", leader.k), corrected_alpha(len(tallies))
    comparisons = [
        Difference.between(leader, other, metric, alpha=alpha)
        for other in others
        if not set(planned_tasks(leader)).isdisjoint(planned_tasks(other))
    ]
    beaten = [each.b for each in comparisons if each.low is not None and each.low > 0]
    contenders = [
        tally.name for tally in [*others, *(t for t in tallies if not t.episodes)] if tally.name not in beaten
    ]
    return {
        "leader": leader.name,
        "value": _success(leader),
        "winner": None if contenders else leader.name,
        "contenders": contenders,
        "beaten": beaten,
        "comparisons": [each.as_json() for each in comparisons],
    }


def axis_effects(tallies: Sequence[Tally]) -> list[AxisEffect]:
    """Each level's Seq@K averaged over the other axes, and how far it trails the best level."""
    designs = [tally for tally in tallies if tally.arm.critic]
    levels = {axis: sorted({str(t.arm.axes[axis]) for t in designs}) for axis in ("critic", "history", "model")}
    # Without every cell, an average over the other axes would compare unlike things.
    if len(designs) < 2 or len(designs) != math.prod(map(len, levels.values())) or any(t.errored for t in designs):
        return []
    paired = Paired.of(designs, Metric("seq", designs[0].k))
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


def history_advice(tallies: Sequence[Tally]) -> HistoryAdvice | None:
    """Judged under the best critic and model, since feedback that says little has little to lose."""
    with_full = [tally for tally in tallies if tally.arm.history == "full" and tally.episodes]
    if not with_full:
        return None
    full = min(with_full, key=lambda tally: (-_success(tally), tally.name))
    same_design = (full.arm.critic, full.arm.model)
    others = [t for t in tallies if t is not full and (t.arm.critic, t.arm.model) == same_design]
    options = []
    for other in others:
        if option := _against_full(other, full, ALPHA / len(others)):
            options.append(option)
    if not options:
        return None
    options.sort(key=lambda option: (-option["share_saved"], option["history"]))
    chosen = next((each["history"] for each in options if each["no_worse"] and each["share_saved"] > 0), None)
    return {"full": full.name, "margin": MARGIN, "cheapest_no_worse": chosen, "options": options}


def _against_full(other: Tally, full: Tally, alpha: float) -> HistoryOption | None:
    tokens = Paired.of([other, full], Metric("tokens", full.k)).first_minus_second()
    spending = spending_metric([other, full])
    spent = Paired.of([other, full], spending).first_minus_second() if spending else None
    if not (tokens and spending and spent and spent.second):
        return None
    success = Difference.between(other, full, Metric("seq", full.k), alpha=alpha)
    if success.evidence is None:
        return None
    no_worse = success.no_worse(MARGIN, *success.evidence.interval())
    return {
        "history": str(other.arm.history),
        "no_worse": no_worse,
        "more_tasks": None if no_worse else success.evidence.more_tasks_until(lambda low, _: low >= -MARGIN),
        "tokens_saved": tokens.second - tokens.first,
        "unit": spending.kind,
        "share_saved": 1 - spent.first / spent.second,
        "comparison": success.as_json(),
    }


def frontier(tallies: Sequence[Tally]) -> Frontier | None:
    """Every arm at every k, marked where nothing else solves as much for less."""
    finished = [tally for tally in tallies if tally.episodes]
    if not finished or not (spending := spending_metric(finished)):
        return None
    points: list[FrontierPoint] = []
    for tally in finished:
        for k in range(1, tally.k + 1):
            cost, value = (tally.means(Metric(kind, k).per_episode(tally)).mean() for kind in (spending.kind, "seq"))
            rounded = round(float(cost), 12)
            points.append({"arm": tally.name, "k": k, "cost": rounded, "value": float(value), "optimal": False})
    best: FrontierPoint | None = None
    for point in sorted(points, key=lambda point: (point["cost"], -point["value"], point["k"])):
        if best is None or point["value"] > best["value"]:
            best = point
        point["optimal"] = (point["k"], point["cost"], point["value"]) == (best["k"], best["cost"], best["value"])
    return {"unit": spending.kind, "points": points}
