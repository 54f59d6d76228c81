"""The JSON report's figures, arranged as the summary and its charts show them."""

import re
from collections.abc import Sequence

from feedback_lab.analysis.schema import ArmFigures, Point, Report
from feedback_lab.reports.figures import amount, percent, with_counts, with_interval
from feedback_lab.reports.grids import Grid, critic_by_history, design_by_category
from feedback_lab.reports.histories import history_rows
from feedback_lab.reports.ranking import ranked, spent_on_a_task, trials_of_a_race
from feedback_lab.types import JsonObject

# Such as "truncated(last=2)".
_SWEPT = re.compile(r"([^()]+)\((\w+=[^()]*)\)")
# Over a narrower range of shares, noise would look like a pattern.
_NARROWEST_SHADING = 0.2


def standings(report: Report) -> list[JsonObject]:
    """The arms, best first, each with its curve."""
    advice, spent = report["recommendation"], spent_on_a_task(report)
    sampled = {arm["model"]: arm["pass"] for arm in report["arms"] if arm["independent"] and not arm["errors"]}
    trials = trials_of_a_race(report)
    return [
        {
            **{key: arm[key] for key in ("label", "model", "critic", "history", "independent", "shown_gold")},
            "errors": arm["errors"] * ("at_least" in arm["seq"][-1]),
            **advice["standings"][arm["name"]],
            "solved": _success(advice["standings"][arm["name"]]["solved"]),
            "recommended": arm["name"] == advice["arm"],
            "stopped_after": size if (size := trials.get(arm["name"], 0)) < max(trials.values(), default=0) else None,
            "runner_up": arm["name"] == advice["runner_up"],
            "spent": spent.get(arm["name"]),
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


def heat_maps(report: Report) -> list[JsonObject]:
    return [_heat_map(grid, [None] * len(grid.columns), report) for grid in critic_by_history(report)]


def category_map(report: Report, filters: Sequence[str]) -> JsonObject | None:
    """Each cell links to its tasks, if the task list has a filter for its category."""
    if not (grid := design_by_category(report)):
        return None
    known = {label.casefold(): label for label in filters}
    labels = (f"{report['by']}: {part['value']}".casefold() for part in report["slices"])
    return _heat_map(grid, list(map(known.get, labels)), report)


def _heat_map(grid: Grid, categories: Sequence[str | None], report: Report) -> JsonObject:
    def cell(arm: ArmFigures | None, category: str | None) -> JsonObject | None:
        if not (arm and arm["seq"]):
            return None
        chosen = arm["name"] == report["recommendation"]["arm"] and grid.corner == "critic"
        return {**_success(arm["seq"][-1]), "label": arm["label"], "category": category, "recommended": chosen}

    rows = {name: list(map(cell, arms, categories)) for name, arms in grid.rows.items()}
    levels = [each["level"] for cells in rows.values() for each in cells if each] or [0]
    shades = {"least": min(levels), "span": max(max(levels) - min(levels), _NARROWEST_SHADING)}
    return {**grid._asdict(), "rows": rows, **shades}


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
