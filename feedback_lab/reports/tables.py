"""The report's tables, as plain cells that any format can lay out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from feedback_lab.analysis.categories import category_label
from feedback_lab.analysis.causes import STATUSES
from feedback_lab.analysis.schema import ArmFigures, AxisEffect, CostPoint, CountName, LiveComparison, Point, Report
from feedback_lab.reports.failures import ROWS_FOR_EACH_ARM, SHOWN_COUNTS, descriptions, heading, requirement_rows
from feedback_lab.reports.figures import (
    ABSENT,
    amount,
    listed,
    measured,
    percent,
    points,
    seq_text,
    share_solved,
    span,
    units,
    with_counts,
    with_interval,
)
from feedback_lab.reports.grids import critic_by_history
from feedback_lab.store import NOT_RUN
from feedback_lab.support.text import dollars, plural
from feedback_lab.types import ABANDONED, QUOTES_REFERENCE, RECORDED_ANSWER, SHOWN_GOLD

Cell = Callable[[ArmFigures], str]
Cells = dict[str, Cell]

EACH_USER_ONCE = (
    "Each user counts once, and so does each request with no user. The interval holds however often you look."
)

_MOST_K_COLUMNS = 5
_ROLES = ("actor", "critic", "history", "judge")
_NOT_INCIDENTS = ("usage estimated", QUOTES_REFERENCE, SHOWN_GOLD, RECORDED_ANSWER, ABANDONED)


@dataclass(frozen=True)
class Table:
    title: str
    headers: list[str]
    rows: list[list[str]]
    note: str = ""
    detail: bool = False
    """Worth having, but not what a reader needs first."""


def tables(report: Report) -> Iterator[Table]:
    makers = (
        _success,
        _smaller_run,
        _averages,
        _categories,
        _revisions,
        _scores,
        _first_attempts,
        _held_out,
        _cost,
        _frontier,
        _rankings,
        _broken,
        _fates,
        _causes,
        _incidents,
    )
    for make in makers:
        if (table := make(report)) and table.rows:
            unfinished = not report["complete"] and make not in (_success, _smaller_run)
            yield replace(table, title=f"{table.title} (finished episodes only)") if unfinished else table


def grid_tables(report: Report) -> Iterator[Table]:
    for grid in critic_by_history(report):
        rows = [
            [critic, *(share_solved(arm["seq"][-1]) if arm and arm["seq"] else ABSENT for arm in arms)]
            for critic, arms in grid.rows.items()
        ]
        yield Table(grid.title, [grid.corner, *grid.columns], rows)


def live_tables(report: Report) -> Iterator[Table]:
    if not (live := report.get("live")):
        return
    labels, traffic = {arm["name"]: arm["label"] for arm in report["arms"]}, {e["arm"]: e for e in live["traffic"]}
    for b in dict.fromkeys(each["b"] for each in live["comparisons"]):
        found = [each for each in live["comparisons"] if each["b"] == b]
        names = labels[found[0]["a"]], labels[b]
        note = EACH_USER_ONCE if any(each["p"] is not None for each in found) else ""
        yield Table(
            "{} against {}".format(*names), ["metric", *names, "difference", "verdict"], [*map(_live_row, found)], note
        )

    def counts(key: Literal["stopped", "recorded"]) -> Cell:
        return lambda arm: ", ".join(f"{name} {n:,}" for name, n in traffic[arm["name"]][key].items()) or ABSENT

    columns: Cells = {
        "split": lambda arm: percent(traffic[arm["name"]]["share"]),
        "users": lambda arm: f"{traffic[arm['name']]['users']:,}",
        "requests": lambda arm: f"{traffic[arm['name']]['requests']:,}",
        "how they ended": counts("stopped"),
        "recorded": counts("recorded"),
    }
    note = "A request that was cancelled, failed or met a limit counts as unsolved, with its time and its cost."
    yield from filter(None, [_by_arm(report, "Live traffic", columns, note)])


def _live_row(found: LiveComparison) -> list[str]:
    unit, verdict = found["unit"], str(found["verdict"])
    difference, low, high = (measured(found[key], unit, signed=True) for key in ("difference", "low", "high"))
    # Only the team knows whether more of what it records is good.
    verdict = {"better": "higher", "worse": "lower"}.get(verdict, verdict) if found["recorded"] else verdict
    judged = [difference, "none"] if found["p"] is None else [f"{difference} [{low}, {high}]", verdict]
    return [found["metric"], measured(found["value_a"], unit), measured(found["value_b"], unit), *judged]


def _by_arm(report: Report, title: str, columns: Cells, note: str = "", *, detail: bool = False) -> Table | None:
    """Columns and rows with nothing in them are left out."""
    cells = {header: [cell(arm) for arm in report["arms"]] for header, cell in columns.items()}
    cells = {header: column for header, column in cells.items() if set(column) != {ABSENT}}
    rows = [[arm["label"], *row] for arm, *row in zip(report["arms"], *cells.values(), strict=True)]
    return Table(title, ["design", *cells], [row for row in rows if set(row[1:]) - {ABSENT}], note, detail)


def _at(curve: Literal["seq", "score", "last_score"], k: int, show: Callable[[Point], str]) -> Cell:
    return lambda arm: show(arm[curve][k - 1]) if arm[curve] else ABSENT


def _seq_columns(report: Report, show: Callable[[Point], str]) -> Cells:
    most = report["protocol"]["k"]
    steps = range(1, most + 1) if most <= _MOST_K_COLUMNS else (1, 2, 3, (most + 3) // 2, most)
    return {f"Seq@{k}": _at("seq", k, show) for k in steps}


def _smaller_run(report: Report) -> Table | None:
    """The trials that count after a stop are a random sample, so they give figures of their own."""
    if report["protocol"]["sequential"] or not any(each["error"] == NOT_RUN for each in report["errors"]):
        return None
    columns, sizes = _seq_columns(report, with_interval), {arm["episodes"] for arm in report["arms"]}
    if len(sizes) > 1:
        columns["trials"] = lambda arm: str(arm["episodes"] or ABSENT)
    trials = plural(min(sizes), "trial") if len(sizes) == 1 else "trials"
    return _by_arm(report, f"The same for the {trials} that ran before the stop", columns)


def _success(report: Report) -> Table | None:
    arms, columns = report["arms"], _seq_columns(report, seq_text)
    if len({arm["tasks"] for arm in arms}) > 1 and "live" not in report:
        columns["tasks"] = lambda arm: str(arm["tasks"])
    note = ""
    if any(arm["confirmed"] != arm["seq"] for arm in arms):
        columns["confirmed"] = lambda arm: seq_text(arm["confirmed"][-1]) if arm["confirmed"] else ABSENT
        note = "Confirmed leaves out the passes that did not hold when the judge graded them again."
    if any("at_least" in point for arm in arms for point in arm["seq"]):
        columns["unfinished"] = lambda arm: str(arm["errors"])
        note = "A range runs from every unfinished task failing to every one passing."
    return _by_arm(report, f"Solved by each attempt, with 95% intervals over {units(report)}", columns, note)


def axes_worth_telling(report: Report) -> list[AxisEffect]:
    """With two designs, the recommendation has said it all. The histories have a table of their own."""
    several = sum(not arm["independent"] for arm in report["arms"]) > 2
    return [each for each in report["axes"] if several and not (each["axis"] == "history" and report["history"])]


def _averages(report: Report) -> Table:
    rows, effects = [], axes_worth_telling(report) if len(report["axes"]) > 1 else []
    for effect in effects:
        for level in effect["levels"]:
            gap = level["behind"]
            behind = f"{gap['value'] * 100:.1f} ({span(gap['low'], gap['high'])})" if gap else "the best"
            rows.append([f"{effect['axis']} {level['level']}", percent(level["value"]), behind, str(effect["tasks"])])
    note = "Each row is the average of the designs that use it. Brackets are 95% intervals."
    return Table("Each part on average", ["part", "solved", "points behind the best", "tasks"], rows, note)


def _categories(report: Report) -> Table | None:
    rows = []
    for part in report.get("slices", ()):
        for arm in (arm for arm in part["arms"] if arm["seq"]):
            figures = seq_text(arm["seq"][-1]), with_counts(arm["regression"])
            rows.append([category_label(part["value"]), str(part["tasks"]), arm["label"], *figures])
    headers = ["category", "tasks", "design", f"Seq@{report['protocol']['k']}", "regressions"]
    return Table(f"By {report.get('by')}", headers, rows)


def _revisions(report: Report) -> Table | None:
    columns: Cells = {
        "regressions": lambda arm: with_counts(arm["regression"], interval=True),
        "repairs": lambda arm: with_counts(arm["repair"]),
        "unchanged": lambda arm: with_counts(arm["unchanged"]),
    }
    floor = any(arm["independent"] for arm in report["arms"])
    note = (
        "Regressions: passing requirements that the next attempt broke. Repairs: failing ones that it fixed. "
        "Unchanged: revisions that gave the same answer again."
    ) + " independent gets no feedback, so it shows what happens by chance." * floor
    return _by_arm(report, "What revisions did to requirements", columns, note)


def _scores(report: Report) -> Table | None:
    k = report["protocol"]["k"]

    def value(point: Point) -> str:
        return f"{point['value']:.3f}"

    columns: Cells = {
        "score@1": _at("score", 1, value),
        f"score@{k}": _at("score", k, value),
        "last score": _at("last_score", k, value),
        f"pass@{k}": lambda arm: (
            seq_text(arm["seq"][-1] if arm["errors"] else arm["pass"][-1]) if arm["pass"] else ABSENT
        ),
        "gain": lambda arm: ABSENT if arm["gain"] is None else points(arm["gain"]),
        "early share": lambda arm: percent(arm["egs"]),
        "late share": lambda arm: percent(arm["lgs"]),
    }
    note = (
        f"A score is partial credit, where 1 is every requirement met. score@{k} is the best by attempt {k}. "
        + f"pass@{k} is the share of tasks solved by {k} fresh tries. " * any(arm["pass"] for arm in report["arms"])
        + "Gain is the points of tasks solved that revisions added. The early share of it came from attempt 2, and the "
        "late share from the last."
    )
    return _by_arm(report, "Scores, and when the gain came", columns, note, detail=True)


def _first_attempts(report: Report) -> Table | None:
    columns: Cells = {
        "first repair": lambda arm: with_counts(arm["first_repair"]),
        "first breakage": lambda arm: with_counts(arm["first_breakage"]),
        "fixed but broke": lambda arm: with_counts(arm["fixed_but_broke"]),
        "recites": lambda arm: with_counts(arm["recited"]),
    }
    note = (
        "First repair and first breakage: the requirements that the best revision fixed and broke, against attempt 1. "
        "Fixed but broke: revisions that fixed every failure and broke something else. Recites: feedback that quotes "
        "a requirement or an expected value."
    )
    return _by_arm(report, "More on revisions and feedback", columns, note, detail=True)


def _held_out(report: Report) -> Table | None:
    def cell(side: Literal["shown", "held_out"], arm: ArmFigures) -> str:
        if not arm["held_out"]:
            return ABSENT
        figures = arm["held_out"][side]
        interval = f"[{figures['gain']['low'] * 100:+.0f}, {figures['gain']['high'] * 100:+.0f}]"
        return f"{percent(figures['first'])} to {percent(figures['last'])} {interval}"

    title = "Requirements met, from the first answer to the final one"
    note = "Feedback may name the shown ones, and never the held-out ones. Brackets are the gain's 95% interval."
    return _by_arm(report, title, {"shown": partial(cell, "shown"), "held out": partial(cell, "held_out")}, note)


def _cost(report: Report) -> Table | None:
    priced = report["frontier"] is not None and report["frontier"]["unit"] == "cost"

    def at_the_end(show: Callable[[CostPoint], str]) -> Cell:
        return lambda arm: show(arm["cost"][-1]) if arm["cost"] else ABSENT

    def role(name: str, point: CostPoint) -> str:
        if name not in point["roles"]:
            return ABSENT
        return dollars(point["roles"][name]["cost"]) if priced else f"{point['roles'][name]['tokens']:,.0f}"

    columns: Cells = {
        "calls": at_the_end(lambda point: f"{point['calls']:.1f}"),
        "tokens": at_the_end(lambda point: f"{point['tokens']:,.0f}"),
        "cost": at_the_end(lambda point: dollars(point["cost"]) if priced else ABSENT),
    }
    note = "This is what each design would spend by itself, stopping at its first pass."
    if any(len(point["roles"]) > 1 for arm in report["arms"] for point in arm["cost"]):
        columns |= {name: at_the_end(partial(role, name)) for name in _ROLES}
        note += " The last columns split it by who made the call. The actor is the model that answers."
    return _by_arm(report, "Cost of one task", columns, note)


def _frontier(report: Report) -> Table | None:
    if not (frontier := report["frontier"]) or not report["complete"]:
        return None
    labels = {arm["name"]: arm["label"] for arm in report["arms"]}
    steps: dict[tuple[float, float, int], list[str]] = {}
    for point in frontier["points"]:
        if point["optimal"]:
            steps.setdefault((point["cost"], point["value"], point["k"]), []).append(labels[point["arm"]])
    rows = []
    for (cost, value, k), (first, *others) in sorted(steps.items()):
        name = "every design" if len(others) + 1 == len(labels) else listed([first, *others], most=2)
        rows.append([name, str(k), percent(value), amount(cost, frontier["unit"])])
    title = "The best buys: nothing else solved as much for less"
    return Table(title, ["design", "attempts", "solved", "cost"], rows, detail=True)


def _rankings(report: Report) -> Table | None:
    if not (ranking := report["rankings"]):
        return None
    k = report["protocol"]["k"]
    rows = [
        [row["model"], percent(row["pass"]), f"{row['pass_rank']:g}", percent(row["seq"]), f"{row['seq_rank']:g}"]
        for row in sorted(ranking["models"], key=lambda row: row["seq_rank"])
    ]
    correlation = "undefined" if ranking["correlation"] is None else f"{ranking['correlation']:.2f}"
    note = (
        f"Rank correlation {correlation}. From best to worst: {ranking['pass_gap'] * 100:.0f} points by pass@{k}, "
        f"{ranking['seq_gap'] * 100:.0f} by Seq@{k}."
    )
    if not ranking["reversals"]:
        note = "No two models are shown to swap places: any change of rank could be chance."
    title = f"Models with {k} fresh tries (pass@{k}), and with feedback from {ranking['design']} (Seq@{k})"
    headers = ["model", f"pass@{k}", "rank", f"Seq@{k}", "rank"]
    return Table(title, headers, rows, note, detail=not ranking["reversals"])


def _broken(report: Report) -> Table:
    words = descriptions(report)
    rows = [[words(each["requirement"]), f"{each['count']} of {each['of']}"] for each in report["breaks_most"][:5]]
    return Table("Requirements that revisions broke most", ["requirement", "revisions that broke it"], rows)


def _fates(report: Report) -> Table:
    headers = ["design, requirement", *map(heading, SHOWN_COUNTS)]
    note = (
        "Relapsed: it was repaired, and then broke again. Broken: it passed at first, and fails at the end. "
        "To list the cases behind a count: feedback-lab show DIR --arm ARM --count never-repaired"
    )
    if any(len(arm["requirements"]) > ROWS_FOR_EACH_ARM for arm in report["arms"]):
        note = f"Each design's totals, then its {ROWS_FOR_EACH_ARM} worst requirements. The JSON has them all. {note}"
    rows = [row for arm in report["arms"] for row in requirement_rows(arm)] if report["protocol"]["k"] > 1 else []
    return Table("What became of requirements, from the first answer to the last", headers, rows, note, detail=True)


def _causes(report: Report) -> Table | None:
    def cell(status: CountName) -> Cell:
        return lambda arm: str(arm["requirement_totals"][status] or ABSENT)

    def swinging(arm: ArmFigures) -> str:
        totals = arm["requirement_totals"]
        return f"{totals['swinging_episodes']}/{totals['revised_episodes']}" if totals["revised_episodes"] else ABSENT

    columns = {heading(status): cell(status) for status in STATUSES} | {"tasks that swung": swinging}
    note = (
        "In prompt: the model could still see the feedback on that failure, word for word, though it may not have "
        "named the requirement. Summarized: a summary had replaced it. A task swung if an answer or a verdict "
        "changed and then changed back."
    )
    title = "For requirements that still fail: was the feedback still in the prompt?"
    return _by_arm(report, title, columns, note, detail=True) if report["protocol"]["k"] > 1 else None


def _incidents(report: Report) -> Table | None:
    def cell(arm: ArmFigures) -> str:
        found = [f"{name} {count}" for name, count in arm["incidents"].items() if name not in _NOT_INCIDENTS]
        # The stored word would be taken for the history of that name.
        return ", ".join(found).replace("truncated", "cut off") or ABSENT

    return _by_arm(report, "Attempts in which something went wrong", {"what, and how often": cell})
