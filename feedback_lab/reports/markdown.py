"""The report as a pull-request comment: the recommendation first, and the detail folded away."""

import re

from tabulate import tabulate

from feedback_lab.analysis.schema import Report
from feedback_lab.reports.conclusions import further_conclusions
from feedback_lab.reports.figures import ranked
from feedback_lab.reports.histories import history_tables
from feedback_lab.reports.protocol import protocol_lines
from feedback_lab.reports.tables import Table, tables
from feedback_lab.reports.terminal import indented, notes, notices, ranking_columns
from feedback_lab.support.text import fence_for, printable, printable_line

_MARKUP = re.compile(r"[\\`*_\[\]|~#!$]")
_OPEN_TABLES = 2


def render(report: Report) -> str:
    arms = ranked(report)
    columns = ranking_columns(report, arms)
    rows = [[arm["label"], *cells] for arm, *cells in zip(arms, *columns.values(), strict=True)]
    # With Seq@K and regressions alone, the tables that follow say it all.
    weighed = [Table("What the recommendation weighed", ["arm", *columns], rows)] * (len(columns) > 2)
    every = [table(each) for each in (*weighed, *tables(report))]
    blocks = [
        "### feedback-lab" + (f": {escaped(name)}" if (name := report["protocol"].get("experiment")) else ""),
        escaped(report["recommendation"]["text"]),
        indented(command) if (command := report["recommendation"]["command"]) else "",
        "\n".join(f"- {escaped(note)}" for note in notes(report)),
        *(f"> **Note:** {escaped(notice)}" for notice in notices(report)),
        *every[:_OPEN_TABLES],
        *map(table, history_tables(report)),
        "\n".join(f"- {escaped(sentence)}" for sentence in further_conclusions(report)),
        f"{escaped(ship['title'])}\n\n{indented(ship['code'])}" if (ship := report["ship"]) else "",
        "<details><summary>The protocol, and more figures</summary>",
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
    # A word joiner keeps "@name" from notifying whoever has that account.
    return re.sub(r"(?<!\w)@(?=\w)", "@&#8288;", text)
