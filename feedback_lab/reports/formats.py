"""The report formats by name."""

import json
from html import escape

from tabulate import tabulate

from feedback_lab.analysis.schema import Report
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.errors import InputError, suggestion
from feedback_lab.reports import markdown, spreadsheet, terminal
from feedback_lab.reports.conclusions import further_conclusions
from feedback_lab.reports.histories import history_tables
from feedback_lab.reports.json_report import with_usual_slices
from feedback_lab.reports.protocol import protocol_lines
from feedback_lab.reports.tables import grid_tables, live_tables, tables


def render(name: str, run: StoredRun, report: Report) -> str:
    formats = {
        "table": lambda: terminal.render(with_usual_slices(report, run)),
        "brief": lambda: terminal.render(report, detail=False),
        "markdown": lambda: markdown.render(with_usual_slices(report, run)),
        "csv": lambda: spreadsheet.render(report),
        "html": lambda: _page(run, report),
        "json": lambda: json.dumps(report, indent=2, allow_nan=False),
    }
    if name not in formats:
        raise InputError(f"there is no format {name!r}. {suggestion(name, formats)}")
    return formats[name]()


def _page(run: StoredRun, report: Report) -> str:
    from feedback_lab.reports import html

    return html.render(run, report)


def notebook_html(report: Report) -> str:
    advice = report["recommendation"]
    parts = [f"<p><b>{escape(advice['text'])}</b></p>"]
    if advice["command"]:
        parts.append(f"<pre>{escape(advice['command'])}</pre>")
    texts = [*terminal.notes(report), *terminal.notices(report), *further_conclusions(report)]
    parts += [f"<p>{escape(text)}</p>" for text in texts]
    if ship := report["ship"]:
        parts.append(f"<p>{escape(ship['title'])}</p><pre>{escape(ship['code'])}</pre>")
    for table in (*live_tables(report), *grid_tables(report), *history_tables(report), *tables(report)):
        if not table.detail:
            parts.append(f"<p><b>{escape(table.title)}</b></p>")
            parts.append(tabulate(table.rows, table.headers, tablefmt="html", disable_numparse=True))
    protocol = "<br>".join(escape(f"{label}: {text}") for label, text in protocol_lines(report))
    # These classes keep a notebook from typesetting text between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}<p><small>{protocol}</small></p></div>'
