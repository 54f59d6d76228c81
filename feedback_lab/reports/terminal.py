"""The report as plain text that fits 100 columns."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace

from tabulate import tabulate

from feedback_lab.analysis.schema import ArmFigures, ImprovementFigures, Point, Report, Standing
from feedback_lab.reports.conclusions import further_conclusions, judge_noise
from feedback_lab.reports.figures import percent, ranked, trials_of_a_race
from feedback_lab.reports.histories import compression_table, history_tables
from feedback_lab.reports.improvement import candidates_table, improvement_notes
from feedback_lab.reports.protocol import protocol_lines, spent_text
from feedback_lab.reports.tables import Table, live_tables, seq_text, tables
from feedback_lab.support.text import plural, printable, printable_line, shortened

WIDTH = 100

_NARROWEST_COLUMN = 14
_ARMS_ON_A_SCREEN = 7
_BAR = 21
# Where an arm's name may break: before its model, or before the settings of a sweep.
_JOINT = re.compile(r"(?=@|\(\w+=)")


def render(report: Report, *, detail: bool = True) -> str:
    """Without `detail`, it fits one screen."""
    advice = report["recommendation"]
    blocks = [
        wrapped(advice["text"]),
        # The whole report ends with the code that ships it.
        indented(code) if (code := advice["command"] if detail else _next_code(report)) else "",
        "\n".join(wrapped(note, "* ") for note in [*notes(report), *(() if detail else judge_noise(report))]),
        _ranking(report),
        *(() if detail else map(table_text, live_tables(report))),
        *(map(table_text, history_tables(report)) if detail else _histories_in_brief(report)),
        "\n".join(wrapped(text, "! ") for text in notices(report)),
    ]
    if detail:
        blocks += [
            "\n".join(wrapped(sentence, "* ") for sentence in further_conclusions(report)),
            *map(table_text, tables(report)),
            f"The latest search for a better prompt:\n\n{render_improvement(found)}"
            if (found := report.get("improvement"))
            else "",
        ]
    protocol = [line for line in protocol_lines(report) if detail or line[0] == "Spent"]
    blocks.append("\n".join(wrapped(text, f"{name:<9} ") for name, text in protocol))
    if detail and (ship := report["ship"]):
        blocks.append(f"{wrapped(ship['title'])}\n{indented(ship['code'])}")
    return "\n\n".join(filter(None, blocks))


def render_improvement(found: ImprovementFigures) -> str:
    candidates = candidates_table(found)
    blocks = [
        wrapped(found["text"]),
        printable(f"To use it, make this file the prompt of {found['name']}:\n    {found['prompt']}")
        if found["prompt"]
        else "",
        "\n".join(wrapped(note, "* ") for note in improvement_notes(found)),
        printable(found["diff"]),
        table_text(candidates) if candidates.rows else "",
        wrapped(spent_text(found["spent"]), "Spent     "),
    ]
    return "\n\n".join(filter(None, blocks))


def notes(report: Report) -> list[str]:
    """What follows the recommendation on the first screen."""
    return [note for note in (report["recommendation"]["advice"], *report["recommendation"]["notes"]) if note]


def _next_code(report: Report) -> str | None:
    """The command that the recommendation asks for, or else the code that ships it."""
    return report["recommendation"]["command"] or (report["ship"] and report["ship"]["code"])


def ranking_columns(report: Report, shown: Sequence[ArmFigures]) -> dict[str, list[str]]:
    """The figures that the recommendation weighed, by heading."""
    advice, k = report["recommendation"], report["protocol"]["k"]
    standings, sizes = advice["standings"], trials_of_a_race(report)
    measure, _, within = advice["measure"].partition("@")

    def column(cell: Callable[[Standing, ArmFigures], str]) -> list[str]:
        return [cell(standings[arm["name"]], arm) for arm in shown]

    columns = {
        f"Seq@{within}" if measure == "seq" else measure: column(lambda standing, _: seq_text(standing["solved"])),
        f"Seq@{k} ": column(lambda _, arm: percent(arm["seq"][-1]["value"]) * (advice["measure"] != f"seq@{k}")),
        "held out": column(lambda standing, _: "" if standing["held_out"] is None else percent(standing["held_out"])),
        "score": column(lambda standing, _: "" if standing["score"] is None else f"{standing['score']:.2f}"),
        "regressions": column(lambda _, arm: percent(arm["regression"]["value"])),
        "trials": column(lambda _, arm: f"{sizes[arm['name']]:,}" if sizes else ""),
        "": column(lambda _, arm: "saw gold" * arm["shown_gold"]),
    }
    return {header.strip(): cells for header, cells in columns.items() if any(cells)}


def _ranking(report: Report) -> str:
    advice, arms = report["recommendation"], ranked(report)
    chosen, within = advice["arm"], advice["measure"].partition("@")[2]
    if not (shown := [arm for place, arm in enumerate(arms) if place < _ARMS_ON_A_SCREEN or arm["name"] == chosen]):
        return ""
    bars = [f"0{'100%':>{_BAR - 1}}", *(_bar(advice["standings"][arm["name"]]["solved"]) for arm in shown)]
    table = [bars, *([header, *cells] for header, cells in ranking_columns(report, shown).items())]
    room = WIDTH - 2 - sum(max(map(len, cells)) + 2 for cells in table)
    labels = (shortened(printable_line(arm["label"]), max(room, _NARROWEST_COLUMN)) for arm in shown)
    names = [f"{'>' if arm['name'] == chosen else ' '} {label}" for arm, label in zip(shown, labels, strict=True)]
    table.insert(0, [f"  Solved by attempt {within}", *names])
    widths = [max(map(len, cells)) for cells in table]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*table, strict=True)]
    return "\n".join(lines + [f"  and {len(arms) - len(shown)} more"] * (len(arms) > len(shown)))


def _histories_in_brief(report: Report) -> list[str]:
    """The notes have said all that there is to say of a single history."""
    table = compression_table(report)
    return [table_text(replace(table, note=""))] if table and len(table.rows) > 2 else []


def _bar(point: Point) -> str:
    """The 95% interval with its value, or the range that unfinished episodes leave open."""
    low, high = point.get("at_least", point["low"]), point.get("at_most", point["high"])
    first, value, last = (round((share or 0) * (_BAR - 1)) for share in (low, point["value"], high))
    cells = ["-" if first <= cell <= last else "." for cell in range(_BAR)]
    if "at_least" not in point:
        cells[value] = "o"
    return "".join(cells)


def notices(report: Report) -> list[str]:
    errors = [f"Unfinished, {plural(each['episodes'], 'episode')}: {each['error']}" for each in report["errors"][:5]]
    return [*([f"Stopped. {report['stopped']}"] if report["stopped"] else []), *errors, *report["warnings"]]


def wrapped(text: str, lead: str = "") -> str:
    return textwrap.fill(
        printable(text), WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )


def indented(code: str) -> str:
    return textwrap.indent(printable(code), "    ")


def table_text(table: Table) -> str:
    rows = [[printable_line(cell) for cell in row] for row in table.rows]
    widths = [max(len(header) + 2, *map(len, column)) for header, *column in zip(table.headers, *rows, strict=True)]
    # Only names and free text run long, so the widest columns give way.
    for widest in sorted(range(len(widths)), key=lambda column: -widths[column])[:2]:
        room = max(_NARROWEST_COLUMN, WIDTH - (sum(widths) - widths[widest]) - 2 * (len(widths) - 1))
        widths[widest] = min(room, widths[widest])
        for row in rows:
            if len(row[widest]) > room:
                text = _JOINT.sub(" ", row[widest])
                row[widest] = "\n".join(textwrap.wrap(text, room, break_on_hyphens=False))
    body = tabulate(rows, table.headers, disable_numparse=True)
    return "\n".join(filter(None, [wrapped(table.title), body, wrapped(table.note)]))
