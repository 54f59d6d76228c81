"""The report as plain text that fits 100 columns."""

import textwrap

from tabulate import tabulate

from feedback_lab.results.reports.protocol import protocol_lines
from feedback_lab.results.reports.tables import Table, tables
from feedback_lab.results.schema import Report
from feedback_lab.support.text import plural, printable

WIDTH = 100

_NARROWEST_COLUMN = 14


def render(report: Report, *, detail: bool = True) -> str:
    protocol = [wrapped(text, f"{label:<9} ") for label, text in protocol_lines(report)]
    blocks = [
        "\n".join(protocol),
        *(table_text(table) for table in tables(report) if detail or not table.detail),
        "\n".join(wrapped(text, "! ") for text in notices(report)),
        "\n".join(wrapped(sentence, "* ") for sentence in report["conclusions"]),
        f"{wrapped(ship['title'])}\n{indented(ship['code'])}" if (ship := report["ship"]) else "",
    ]
    return "\n\n".join(filter(None, blocks))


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
    rows = [[" ".join(printable(cell).split()) for cell in row] for row in table.rows]
    widths = [max(len(header) + 2, *map(len, column)) for header, *column in zip(table.headers, *rows, strict=True)]
    # Only names and free text run long, so the widest column gives way.
    widest = widths.index(max(widths))
    room = max(_NARROWEST_COLUMN, WIDTH - (sum(widths) - widths[widest]) - 2 * (len(widths) - 1))
    for row in rows:
        if len(row[widest]) > room:
            row[widest] = "\n".join(textwrap.wrap(row[widest].replace("@", " @", 1), room, break_on_hyphens=False))
    body = tabulate(rows, table.headers, disable_numparse=True)
    return "\n".join(filter(None, [wrapped(table.title), body, wrapped(table.note)]))
