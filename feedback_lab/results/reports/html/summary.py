"""The JSON report's figures, arranged as the summary and its charts show them."""

from feedback_lab.results.reports.figures import amount, percent, with_counts, with_interval
from feedback_lab.results.schema import Point, Report
from feedback_lab.types import JsonObject


def standings(report: Report) -> list[JsonObject]:
    """The arms, best first, each with its curve."""
    leader = report["best"] and report["best"]["leader"]
    sampled = {arm["model"]: arm["pass"] for arm in report["arms"] if arm["independent"] and not arm["errors"]}
    rows: list[JsonObject] = [
        {
            **{key: arm[key] for key in ("label", "model", "critic", "history", "independent", "errors")},
            "leads": arm["name"] == leader,
            "seq": (curve := [_success(point) for point in arm["seq"]]),
            "final": curve[-1],
            "pass": [_success(point) for point in sampled.get(arm["model"], ())],
            **{rate: {**arm[rate], "text": with_counts(arm[rate])} for rate in ("regression", "repair")},
        }
        for arm in report["arms"]
        if arm["seq"]
    ]
    return sorted(rows, key=lambda row: (not row["leads"], -row["final"]["level"]))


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


def rank_changes(report: Report) -> list[JsonObject]:
    def place(rank: float, share: float) -> JsonObject:
        return {"rank": rank, "text": percent(share) if report["complete"] else ""}

    return [
        {"model": row["model"], "pass": place(row["pass_rank"], row["pass"]), "seq": place(row["seq_rank"], row["seq"])}
        for row in (report["rankings"]["models"] if report["rankings"] else ())
    ]
