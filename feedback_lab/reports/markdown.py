"""The report as a pull-request comment: the recommendation first, and the detail folded away."""

import re

from tabulate import tabulate

from feedback_lab.analysis.schema import Report
from feedback_lab.reports import ranking
from feedback_lab.reports.conclusions import further_conclusions
from feedback_lab.reports.histories import history_tables
from feedback_lab.reports.protocol import protocol_lines
from feedback_lab.reports.tables import Table, grid_tables, live_tables, tables
from feedback_lab.reports.terminal import indented, notes, notices
from feedback_lab.support.text import fence_for, printable, printable_line

_MARKUP = re.compile(r"[\\`*_\[\]|~#!$]")
# GitHub links addresses, accounts and issues by itself. A word joiner, which is not drawn, prevents that.
_STARTS_A_LINK = re.compile(r":(?=//)|\bwww(?=\.)|(?<!\w)@(?=\w)|@(?=[\w-]+\.\w)|\\#(?=\d)", re.IGNORECASE)
_OPEN_TABLES = 2


def render(report: Report) -> str:
    columns = ranking.columns(report)
    labels = (arm["label"] for arm in ranking.ranked(report))
    rows = list(map(list, zip(labels, *(each.cells for each in columns), strict=True)))
    first = Table("", ["design", *(each.heading for each in columns)], rows, ranking.key(report))
    every = list(map(table, tables(report)))
    blocks = [
        "### feedback-lab" + (f": {escaped(name)}" if (name := report["protocol"].get("experiment")) else ""),
        escaped(report["recommendation"]["text"]),
        indented(command) if (command := report["recommendation"]["command"]) else "",
        table(first) if rows else "",
        "\n".join(f"- {escaped(note)}" for note in notes(report)),
        *(f"> **Note:** {escaped(notice)}" for notice in notices(report)),
        *map(table, (*live_tables(report), *grid_tables(report))),
        *every[:_OPEN_TABLES],
        *map(table, history_tables(report)),
        "\n".join(f"- {escaped(sentence)}" for sentence in further_conclusions(report)),
        f"{escaped(ship['title'])}\n\n{indented(ship['code'])}" if (ship := report["ship"]) else "",
        "<details><summary>How the run was set up, and more figures</summary>",
        "\n".join(f"- **{label}:** {escaped(text)}" for label, text in protocol_lines(report)),
        *every[_OPEN_TABLES:],
        "</details>",
    ]
    return "\n\n".join(filter(None, blocks))


def table(cells: Table) -> str:
    rows = [[escaped(cell) for cell in row] for row in cells.rows]
    body = tabulate(rows, cells.headers, tablefmt="github", disable_numparse=True)
    return "\n\n".join(filter(None, [cells.title and f"**{escaped(cells.title)}**", body, escaped(cells.note)]))


def fenced(text: str, language: str = "text") -> str:
    fence = fence_for(text)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", printable_line(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _STARTS_A_LINK.sub(r"\g<0>&#8288;", text)
