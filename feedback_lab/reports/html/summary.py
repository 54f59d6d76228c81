"""The JSON report's figures, arranged as the summary and its charts show them."""

import re

from feedback_lab.analysis.schema import Point, Report
from feedback_lab.reports.figures import amount, percent, ranked, trials_of_a_race, with_counts, with_interval
from feedback_lab.reports.histories import history_rows
from feedback_lab.types import JsonObject

# Such as "truncated(last=2)".
_SWEPT = re.compile(r"([^()]+)\((\w+=[^()]*)\)")


def standings(report: Report) -> list[JsonObject]:
    """The arms, best first, each with its curve."""
    advice, unit = report["recommendation"], report["frontier"] and report["frontier"]["unit"]
    spent = {point["arm"]: point["cost"] for point in report["frontier"]["points"]} if report["frontier"] else {}
    sampled = {arm["model"]: arm["pass"] for arm in report["arms"] if arm["independent"] and not arm["errors"]}
    trials = trials_of_a_race(report)
    return [
        {
            **{key: arm[key] for key in ("label", "model", "critic", "history", "independent", "errors", "shown_gold")},
            **advice["standings"][arm["name"]],
            "solved": _success(advice["standings"][arm["name"]]["solved"]),
            "recommended": arm["name"] == advice["arm"],
            "stopped_after": size if (size := trials.get(arm["name"], 0)) < max(trials.values(), default=0) else None,
            "runner_up": arm["name"] == advice["runner_up"],
            "spent": amount(spent[arm["name"]], unit) if unit and arm["name"] in spent else None,
            "seq": (curve := [_success(point) for point in arm["seq"]]),
            "final": curve[-1],
            "pass": [_success(point) for point in sampled.get(arm["model"], ())],
            **{rate: {**arm[rate], "text": with_counts(arm[rate])} for rate in ("regression", "repair")},
        }
        for arm in ranked(report)
    ]


def reading_order(report: Report, arms: list[JsonObject]) -> list[int]:
    """Positions in the report's arms. A view that names no arm shows the first, which has feedback if any arm has."""
    ranked = [row["label"] for row in sorted(arms, key=lambda row: (not row["recommended"], not row["runner_up"]))]

    def rank(position: int) -> tuple[bool, int]:
        arm = report["arms"][position]
        return arm["independent"], ranked.index(arm["label"]) if arm["label"] in ranked else len(ranked)

    return sorted(range(len(report["arms"])), key=rank)


def _success(point: Point) -> JsonObject:
    """With errors there is no one value, only the range that the unfinished episodes leave open."""
    if "at_least" in point:
        low, high, value = point.get("at_least"), point.get("at_most"), None
        short = text = f"{percent(low)} to {percent(high)}"
    else:
        low, high, value = point["low"], point["high"], point["value"]
        short, text = percent(value), with_interval(point)
    level = low if value is None else value
    return {"k": point["k"], "value": value, "low": low, "high": high, "level": level, "short": short, "text": text}


def heat_maps(report: Report, arms: list[JsonObject]) -> list[JsonObject]:
    """For each model, critics by histories, where both vary."""
    designs = [arm for arm in report["arms"] if arm["critic"] and arm["history"]]
    models, critics, histories = (
        list(dict.fromkeys(arm[axis] for arm in designs)) for axis in ("model", "critic", "history")
    )
    if len(critics) < 2 or len(histories) < 2:
        return []
    cells = {(arm["model"], arm["critic"], arm["history"]): arm for arm in arms}
    return [
        {
            "model": model if len(models) > 1 else None,
            "histories": histories,
            "rows": [(critic, [cells.get((model, critic, history)) for history in histories]) for critic in critics],
        }
        for model in models
    ]


def frontier(report: Report) -> JsonObject | None:
    if not (found := report["frontier"]):
        return None
    arms = {arm["name"]: arm for arm in report["arms"]}
    points = [
        {
            **_success(arms[point["arm"]]["seq"][point["k"] - 1]),
            "label": arms[point["arm"]]["label"],
            "cost": point["cost"],
            "spent": amount(point["cost"], found["unit"]),
            # An unfinished episode could move any point on or off the frontier.
            "optimal": point["optimal"] and report["complete"],
        }
        for point in found["points"]
    ]
    return {"unit": found["unit"], "points": points}


def history_curve(report: Report) -> JsonObject | None:
    """The rows of the table of histories as points, with a panel for each amount that is known of all of them."""
    if not (advice := report["history"]):
        return None
    rows = history_rows(report, advice)
    points: list[JsonObject] = []
    for row in rows:
        kind, settings = found.groups() if (found := _SWEPT.fullmatch(row.history)) else (row.history, "")
        swept = [setting.partition("=") for setting in settings.split(",") if setting]
        points.append(
            {
                **_success(row.solved),
                "history": row.history,
                "label": row.arm["label"],
                "kind": f"{kind}, by {' and '.join(key for key, _, _ in swept)}" if swept else None,
                "name": ", ".join(value for _, _, value in swept) or kind,
                "safe": not row.option or row.option["safety"] == "safe",
                "smallest": row.history == advice["smallest_safe"],
                "amounts": {unit: {"value": v, "text": amount(v, unit)} for unit, v in row.amounts.items()},
            }
        )
    return {"points": points, "units": list(rows[0].amounts), "floor": points[0]["level"] - advice["margin"]}


def rank_changes(report: Report) -> list[JsonObject]:
    """Empty unless some pair of models is shown to change places."""
    rankings = report["rankings"]

    def place(rank: float, share: float) -> JsonObject:
        return {"rank": rank, "text": percent(share) if report["complete"] else ""}

    return [
        {"model": row["model"], "pass": place(row["pass_rank"], row["pass"]), "seq": place(row["seq_rank"], row["seq"])}
        for row in (rankings["models"] if rankings and rankings["reversals"] else ())
    ]
