"""The report as a pull-request comment: the recommendation first, and the detail folded away."""

import re

from tabulate import tabulate

from feedback_lab.results.reports.conclusions import further_conclusions
from feedback_lab.results.reports.protocol import protocol_lines
from feedback_lab.results.reports.tables import Table, tables
from feedback_lab.results.reports.terminal import indented, notes, notices
from feedback_lab.results.schema import Report
from feedback_lab.support.text import printable

_MARKUP = re.compile(r"[\\`*_\[\]|~#!$]")
_OPEN_TABLES = 2


def render(report: Report) -> str:
    every = [_table(table) for table in tables(report)]
    blocks = [
        "### feedback-lab" + (f": {_text(name)}" if (name := report["protocol"].get("experiment")) else ""),
        _text(report["recommendation"]["text"]),
        indented(command) if (command := report["recommendation"]["command"]) else "",
        "\n".join(f"- {_text(note)}" for note in notes(report)),
        *(f"> **Note:** {_text(notice)}" for notice in notices(report)),
        *every[:_OPEN_TABLES],
        "\n".join(f"- {_text(sentence)}" for sentence in further_conclusions(report)),
        f"{_text(ship['title'])}\n\n{indented(ship['code'])}" if (ship := report["ship"]) else "",
        "<details><summary>The protocol, and more figures</summary>",
        "\n".join(f"- **{label}:** {_text(text)}" for label, text in protocol_lines(report)),
        *every[_OPEN_TABLES:],
        "</details>",
    ]
    return "\n\n".join(filter(None, blocks))


def _table(table: Table) -> str:
    rows = [[_text(cell) for cell in row] for row in table.rows]
    body = tabulate(rows, table.headers, tablefmt="github", disable_numparse=True)
    return f"**{_text(table.title)}**\n\n{body}\n\n{_text(table.note)}".strip()


def _text(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # A word joiner keeps "@name" from notifying whoever has that account.
    return re.sub(r"(?<!\w)@(?=\w)", "@&#8288;", text)
