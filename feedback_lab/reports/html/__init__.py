"""The report as an HTML page that works offline: one file, or a page with its transcripts in files beside it."""

import json
import shlex
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from feedback_lab.analysis.categories import Category
from feedback_lab.analysis.schema import ImprovementFigures, Report
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.reports.conclusions import further_conclusions
from feedback_lab.reports.figures import units
from feedback_lab.reports.histories import compression_table, forgetting_table, shown_findings
from feedback_lab.reports.html import assets, summary
from feedback_lab.reports.html.archive import Archive
from feedback_lab.reports.html.outcomes import Outcomes
from feedback_lab.reports.improvement import candidates_table, improvement_notes
from feedback_lab.reports.protocol import protocol_lines, spent_text
from feedback_lab.reports.tables import live_tables, tables
from feedback_lab.reports.terminal import notices
from feedback_lab.support.files.writing import replace_text, writing_to
from feedback_lab.support.garbage import collecting_seldom
from feedback_lab.support.text import plural, printable

_MOST_VALUES_IN_A_FILTER = 30
_REQUIREMENTS_IN_THE_SUMMARY = 8


@collecting_seldom()
def render(run: StoredRun, report: Report) -> str:
    outcomes = Outcomes.ranked(run)
    archive = Archive(run, outcomes.tasks)
    return _filled(run, report, outcomes, archive, list(archive.chunks_for_one_page()))


def write_folder(run: StoredRun, report: Report, folder: Path) -> Path:
    """Returns the page to open. An earlier report in the folder is replaced, and no other file is."""
    page, side_files = folder / "report.html", folder / "transcripts"
    outcomes = Outcomes.ranked(run)
    archive = Archive(run, outcomes.tasks)
    with writing_to(folder, "Choose another --html-folder."):
        # If writing is cut short, no old page is left to show the new files as its own.
        page.unlink(missing_ok=True)
        for old in side_files.glob("chunk-*.js"):
            old.unlink()
        for number, chunk in enumerate(archive.chunks()):
            # A script is the only kind of file that a page on disk may read.
            replace_text(side_files / f"chunk-{number}.js", f'document.currentScript.dataset.packed = "{chunk}";\n')
        replace_text(page, _filled(run, report, outcomes, archive, chunks=None))
    return page


def _filled(run: StoredRun, report: Report, outcomes: Outcomes, archive: Archive, chunks: list[str] | None) -> str:
    """With no `chunks`, the page loads them from files beside it."""
    arms, protocol, scripts = summary.standings(report), report["protocol"], assets.scripts()
    charts = {
        "standings": arms,
        "frontier": summary.frontier(report),
        "ranks": summary.rank_changes(report),
        "histories": summary.history_curve(report),
    }
    order, directory = summary.reading_order(report, arms), _whole_path(run)
    command = directory and shlex.join(
        ["feedback-lab", "report", str(directory), "--html-folder", str(directory / "report")]
    )
    data = {
        "k": protocol["k"],
        "arms": [arm["label"] for arm in report["arms"]],
        "fullNames": [arm["name"] for arm in report["arms"]],
        "independent": [arm["independent"] for arm in report["arms"]],
        "readingOrder": order,
        "requirementTotals": [arm["requirement_totals"] for arm in report["arms"]],
        "worstRequirements": report["arms"][order[0]]["requirements"][:_REQUIREMENTS_IN_THE_SUMMARY],
        "tasks": outcomes.tasks,
        "outcomes": outcomes.as_json(),
        "categories": _categories(run, outcomes.tasks),
        "chunkEnds": archive.ends,
        "sideFiles": chunks is None,
        "folderCommand": command,
        "directory": directory and str(directory),
        **charts,
    }
    live = list(live_tables(report))
    template = _environment().get_template("page.html.j2")
    page = template.render(
        **charts,
        report=report,
        name=protocol.get("experiment") or protocol["tasks"]["source"],
        k=protocol["k"],
        protocol=protocol_lines(report),
        notices=notices(report),
        conclusions=further_conclusions(report),
        improvement=_search(report["improvement"]) if "improvement" in report else None,
        tables=[table for table in tables(report) if table not in live],
        live=live,
        units=units(report),
        compression=compression_table(report),
        forgetting=forgetting_table(report),
        findings=shown_findings(report),
        labels={arm["name"]: arm["label"] for arm in report["arms"]},
        errors={arm["label"]: arm["errors"] for arm in report["arms"]},
        heat_maps=summary.heat_maps(report, arms),
        examples=archive.index.examples,
        kept=archive.tasks,
        tasks=len(outcomes.tasks),
        folder_command=command,
        policy=assets.security_policy(scripts, side_files=chunks is None),
        styles=Markup(assets.styles()),
        scripts=map(Markup, scripts),
        # Without "<", no text can end the script element that holds it.
        data=Markup(json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")),
    )
    # The transcripts come last, so that the summary is on screen while the browser reads them.
    # It reads a template faster than a script, and base64 holds no markup.
    parts = [page]
    for name, packed in [("index", archive.index.packed(report)), *enumerate(chunks or ())]:
        parts += [f'\n<template id="packed-{name}">', packed, "</template>"]
    return "".join([*parts, "\n</body>\n</html>\n"])


def render_improvement(found: ImprovementFigures) -> str:
    """For a directory that holds a search and no run. It needs no script."""
    template = _environment().get_template("improvement-page.html.j2")
    policy = assets.security_policy([], side_files=False)
    return template.render(name=found["arm"], improvement=_search(found), policy=policy, styles=Markup(assets.styles()))


def _search(found: ImprovementFigures) -> dict[str, object]:
    notes, spent = list(improvement_notes(found)), spent_text(found["spent"])
    return {"figures": found, "notes": notes, "spent": spent, "caption": candidates_table(found).note}


def _whole_path(run: StoredRun) -> Path | None:
    """The page does not know where its reader's shell is."""
    directory = run.source if isinstance(run.source, Path) else run.source.directory
    return directory and directory.resolve()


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


@cache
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
