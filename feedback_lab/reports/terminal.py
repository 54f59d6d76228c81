"""The report as plain text that fits 100 columns."""

import re
import textwrap
from typing import Any

from tabulate import tabulate

from feedback_lab.analysis.schema import ImprovementFigures, Point, Report
from feedback_lab.reports import ranking
from feedback_lab.reports.conclusions import further_conclusions, judge_noise
from feedback_lab.reports.histories import compression_table, history_tables
from feedback_lab.reports.improvement import candidates_table, diff_lines, improvement_notes
from feedback_lab.reports.protocol import protocol_lines, spent_text
from feedback_lab.reports.tables import Table, grid_tables, live_tables, tables
from feedback_lab.support.text import plural, printable, printable_line

WIDTH = 100

_NARROWEST_COLUMN = 14
_ARMS_ON_A_SCREEN = 7
_BAR = 21
# Where a name may break: after its critic, before its model, before the settings of a sweep, or between words.
_JOINT = re.compile(r"(?=@|\(\w+=)|(?<=[/:_])")
# A tab marks such a place while a cell is wrapped. No cell has a tab of its own.
_KEEP_TABS: dict[str, Any] = {"expand_tabs": False, "replace_whitespace": False, "break_on_hyphens": False}


def render(report: Report, *, detail: bool = True) -> str:
    """Without `detail`, it fits one screen."""
    advice = report["recommendation"]
    cut = len(advice["standings"]) > _ARMS_ON_A_SCREEN
    blocks = [
        wrapped(advice["text"]),
        # The whole report ends with the code that ships it.
        indented(code) if (code := advice["command"] if detail else _next_code(report)) else "",
        _ranking(report, most=len(report["arms"]) if detail else _ARMS_ON_A_SCREEN),
        *map(table_text, grid_tables(report) if detail or cut else ()),
        "\n".join(wrapped(note, "* ") for note in [*notes(report), *(() if detail else judge_noise(report))]),
        *map(table_text, live_tables(report)),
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
        printable("\n".join(diff_lines(found))),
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


def _ranking(report: Report, most: int) -> str:
    advice, arms = report["recommendation"], ranking.ranked(report)
    if not arms:
        return ""
    marks = (">" if arm["name"] == advice["arm"] else " " for arm in arms)
    names = ["  design", *(f"{mark} {printable_line(arm['label'])}" for mark, arm in zip(marks, arms, strict=True))]
    bars = [f"0{'100%':>{_BAR - 1}}", *(_bar(advice["standings"][arm["name"]]["solved"]) for arm in arms)]
    table = [cells[: most + 1] for cells in (names, bars, *([c.heading, *c.cells] for c in ranking.columns(report)))]
    # A name is never cut short. The bars give way first, and then a long name gets a line of its own.
    if sum(max(map(len, cells)) + 2 for cells in table) - 2 > WIDTH:
        del table[1]
    widths = [max(map(len, cells)) for cells in table]
    widths[0] = min(widths[0], WIDTH - sum(width + 2 for width in widths[1:]))
    lines = []
    for name, *cells in zip(*table, strict=True):
        alone = len(name) > widths[0]
        lines += [*[name] * alone, "  ".join(map(str.ljust, ["" if alone else name, *cells], widths)).rstrip()]
    lines += [f"  and {len(arms) - most} more"] * (len(arms) > most)
    return "\n".join([*lines, wrapped(ranking.key(report), "  ")])


def _histories_in_brief(report: Report) -> list[str]:
    """The notes have said all that there is to say of a single history."""
    table = compression_table(report, brief=True)
    return [table_text(table)] if table and len(table.rows) > 2 else []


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
                lines = textwrap.wrap(_JOINT.sub("\t", row[widest]), room, subsequent_indent="  ", **_KEEP_TABS)
                row[widest] = "\n".join(lines).replace("\t", "")
    body = tabulate(rows, table.headers, disable_numparse=True)
    return "\n".join(filter(None, [wrapped(table.title), body, wrapped(table.note)]))
