"""One arm's figures, as they stand in the JSON report."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

import numpy as np

from feedback_lab.analysis.intervals import AROUND_A_DIFFERENCE, Evidence, rate_figures
from feedback_lab.analysis.metrics import Metric, of_arm, planned_tasks, range_if_finished
from feedback_lab.analysis.schema import (
    ArmFigures,
    Broken,
    CostPoint,
    EpisodeCost,
    Gain,
    HeldOut,
    Interval,
    Point,
    Rate,
)
from feedback_lab.analysis.tally import Tally
from feedback_lab.analysis.transitions import RATES, requirement_labels
from feedback_lab.types import Usage

_MOST_BROKEN = 10


def summarise(tally: Tally, label: str) -> ArmFigures:
    seq = solved_curve(tally, "seq")
    values = [point["value"] or 0.0 for point in seq]
    gain = values[-1] - values[0] if tally.episodes else None
    figures: dict[str, object] = {
        "name": tally.name,
        "model": tally.arm.model,
        "critic": tally.arm.critic,
        "history": tally.arm.history,
        "independent": tally.independent,
        "shown_gold": tally.shown_gold,
        "tasks": len(planned_tasks(tally)),
        "episodes": tally.episodes,
        "errors": len(tally.unfinished),
        "seq": seq,
        "confirmed": solved_curve(tally, "confirmed") if tally.columns["overturned"].any() else seq,
        **{kind: _interval(tally, kind) for kind in ("shipped_score", "context", "latency")},
        **{kind: _curve(tally, kind) for kind in ("score", "last_score", "pass")},
        **{str(kind): _rate(tally, kind) for kind in RATES},
        "gain": gain,
        "egs": (values[1] - values[0]) / gain if gain else None,
        "lgs": (values[-1] - values[-2]) / gain if gain else None,
        "held_out": _held_out(tally),
        "cost": _cost(tally),
        "attempts": tally.attempts,
        "incidents": dict(sorted(tally.incidents.items())),
        "breaks_most": breaks_most([tally]),
        "requirements": tally.fates.rows(),
        "requirement_totals": tally.fates.totals(),
    }
    return cast(ArmFigures, {**figures, "label": label})


def solved_curve(tally: Tally, kind: str) -> list[Point]:
    curve = _curve(tally, kind)
    if tally.is_open:
        curve = curve or [{"k": k, "value": None, "low": None, "high": None} for k in range(1, tally.k + 1)]
        for point in curve:
            point["at_least"], point["at_most"] = range_if_finished(tally, Metric(kind, point["k"]))
    return curve


def _curve(tally: Tally, kind: str) -> list[Point]:
    points = ((k, of_arm(tally, Metric(kind, k))) for k in range(1, tally.k + 1))
    return [cast(Point, {"k": k, **evidence.as_json()}) for k, evidence in points if evidence]


def _interval(tally: Tally, kind: str) -> Interval | None:
    evidence = of_arm(tally, Metric(kind))
    return evidence.as_json() if evidence else None


def _rate(tally: Tally, kind: str) -> Rate:
    count, of = (int(tally.columns[name].sum()) for name in (kind, f"{kind}_of"))
    evidence = of_arm(tally, Metric(kind))
    if evidence and tally.share:
        # In a live test, each user counts once in the rate, but not in its counts.
        return cast(Rate, {"count": count, "of": of, **evidence.as_json()})
    return rate_figures(count, of, evidence)


def _held_out(tally: Tally) -> HeldOut | None:
    """The share of requirements satisfied by the first and by the answer that ships, held out and shown."""
    rows = ~np.isnan(tally.columns["held_out_last"] + tally.columns["shown_last"])
    if not rows.any():
        return None
    tasks = tally.tasks_in(rows)

    def change(side: str) -> Gain:
        first, last = (tally.means(tally.columns[f"{side}_{end}"], tasks, rows) for end in ("first", "last"))
        gain = Evidence(tally.once_each(last - first, tasks), AROUND_A_DIFFERENCE, (-1, 1), sequential=tally.sequential)
        return {"first": float(first.mean()), "last": float(last.mean()), "gain": gain.as_json()}

    return {"tasks": len(tasks), "held_out": change("held_out"), "shown": change("shown")}


def _cost(tally: Tally) -> list[CostPoint]:
    """Per episode, in total and by role, what the arm alone spends up to each attempt."""

    def per_episode(used: Usage) -> EpisodeCost:
        # Rounded, since sums of prices differ in their last digits with the order of the episodes.
        cost = None if used.cost is None else round(used.cost / tally.episodes, 12)
        calls, given, produced = (n / tally.episodes for n in (used.calls, used.input_tokens, used.output_tokens))
        tokens = (used.input_tokens + used.output_tokens) / tally.episodes
        return {"calls": calls, "input_tokens": given, "output_tokens": produced, "tokens": tokens, "cost": cost}

    points, by_role = list[CostPoint](), dict[str, Usage]()
    for k, step in enumerate(tally.usage if tally.usage[0] else (), 1):
        by_role = {role: by_role.get(role, Usage()) + step.get(role, Usage()) for role in sorted({*by_role, *step})}
        roles = {role: per_episode(used) for role, used in by_role.items()}
        points.append({"k": k, **per_episode(sum(by_role.values(), Usage())), "roles": roles})
    return points


def breaks_most(tallies: Sequence[Tally]) -> list[Broken]:
    labels = requirement_labels(key for tally in tallies for key in tally.at_risk)
    broken, at_risk = Counter[str](), Counter[str]()
    for tally in tallies:
        for key, chances in tally.at_risk.items():
            at_risk[labels[key]] += chances
            broken[labels[key]] += tally.broken[key]
    worst = sorted(+broken, key=lambda label: (-broken[label], label))[:_MOST_BROKEN]
    return [{"requirement": label, "count": broken[label], "of": at_risk[label]} for label in worst]
