"""Fills the page's template."""

import json
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from feedback_lab.results.analysis.categories import Category
from feedback_lab.results.reports.html import assets, summary
from feedback_lab.results.reports.html.archive import Archive
from feedback_lab.results.reports.html.outcomes import Outcomes
from feedback_lab.results.reports.protocol import protocol_lines
from feedback_lab.results.reports.tables import tables
from feedback_lab.results.reports.terminal import notices
from feedback_lab.results.schema import Report
from feedback_lab.results.stored_run import StoredRun
from feedback_lab.support.text import plural, printable

_MOST_VALUES_IN_A_FILTER = 30


def render(run: StoredRun, report: Report) -> str:
    outcomes = Outcomes.ranked(run)
    archive = Archive(run, outcomes.tasks)
    arms, protocol, scripts = summary.standings(report), report["protocol"], assets.scripts()
    charts = {"standings": arms, "frontier": summary.frontier(report), "ranks": summary.rank_changes(report)}
    data = {
        "k": protocol["k"],
        "arms": [arm["label"] for arm in report["arms"]],
        "tasks": outcomes.tasks,
        "outcomes": outcomes.as_json(),
        "categories": _categories(run, outcomes.tasks),
        **charts,
        **archive.as_json(),
    }
    template = _environment().get_template("page.html.j2")
    return template.render(
        **charts,
        report=report,
        name=protocol.get("experiment") or protocol["tasks"]["source"],
        k=protocol["k"],
        protocol=protocol_lines(report),
        notices=notices(report),
        tables=list(tables(report)),
        errors={arm["label"]: arm["errors"] for arm in report["arms"]},
        heat_maps=summary.heat_maps(report, arms),
        examples=archive.examples,
        kept=len(archive.transcripts),
        tasks=len(outcomes.tasks),
        policy=assets.security_policy(scripts),
        styles=Markup(assets.styles()),
        scripts=map(Markup, scripts),
        # Without "<", no text can end the script element that holds it.
        data=Markup(json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")),
    )


def _categories(run: StoredRun, tasks: list[str]) -> list[dict[str, object]]:
    """For the filter: each value of the keys that sort the tasks into a few groups, with its tasks' positions."""
    groups: dict[str, dict[Category, list[int]]] = {}
    for position, task in enumerate(tasks):
        for key, values in run.categories.get(task, {}).items():
            for value in values:
                groups.setdefault(key, {}).setdefault(value, []).append(position)
    most = min(_MOST_VALUES_IN_A_FILTER, len(tasks) - 1)
    return [
        {"label": f"{key}: {value}", "tasks": found[value]}
        for key, found in groups.items()
        for value in (sorted(found, key=str) if 1 < len(found) <= most else ())
    ]


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(assets.FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"link": _link, "plural": plural}
    return environment


def _link(**place: object) -> str:
    """An address that scripts/router.js understands."""
    return f"#{urlencode(place, errors='replace')}"
