"""The report as an HTML page that works offline: one file, or a page with its transcripts in files beside it."""

import json
import shlex
from pathlib import Path

from markupsafe import Markup

from feedback_lab.analysis.categories import groupings
from feedback_lab.analysis.schema import ImprovementFigures, Report
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.reports import ranking
from feedback_lab.reports.conclusions import further_conclusions
from feedback_lab.reports.failures import descriptions
from feedback_lab.reports.figures import units
from feedback_lab.reports.histories import compression_table, forgetting_table, shown_findings
from feedback_lab.reports.html import assets, summary
from feedback_lab.reports.html.archive import Archive
from feedback_lab.reports.html.markup import template
from feedback_lab.reports.html.outcomes import Outcomes
from feedback_lab.reports.improvement import candidates_table, diff_lines, improvement_notes
from feedback_lab.reports.json_report import with_usual_slices
from feedback_lab.reports.protocol import protocol_lines, spent_text
from feedback_lab.reports.tables import live_tables, tables
from feedback_lab.reports.terminal import notices
from feedback_lab.support.files.writing import replace_text, writing_to
from feedback_lab.support.garbage import collecting_seldom
from feedback_lab.types import JsonObject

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
    report, categories = with_usual_slices(report, run), _categories(run, outcomes.tasks)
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
        "categories": categories,
        "chunkEnds": archive.ends,
        "sideFiles": chunks is None,
        "folderCommand": command,
        "directory": directory and str(directory),
        **charts,
    }
    page = template("page.html.j2").render(
        **charts,
        report=report,
        name=protocol.get("experiment") or protocol["tasks"]["source"],
        k=protocol["k"],
        protocol=protocol_lines(report),
        notices=notices(report),
        conclusions=further_conclusions(report),
        improvement=_search(report["improvement"]) if "improvement" in report else None,
        tables=list(tables(report)),
        live=list(live_tables(report)),
        key=ranking.key(report),
        in_words=descriptions(report),
        units=units(report),
        compression=compression_table(report),
        forgetting=forgetting_table(report),
        findings=shown_findings(report),
        labels={arm["name"]: arm["label"] for arm in report["arms"]},
        errors={arm["label"]: arm["errors"] for arm in report["arms"]},
        heat_maps=summary.heat_maps(report),
        by_category=summary.category_map(report, [each["label"] for each in categories]),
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
    page, policy = template("improvement-page.html.j2"), assets.security_policy([], side_files=False)
    return page.render(name=found["arm"], improvement=_search(found), policy=policy, styles=Markup(assets.styles()))


def _search(found: ImprovementFigures) -> dict[str, object]:
    notes, spent = list(improvement_notes(found)), spent_text(found["spent"])
    return {
        "figures": found,
        "diff": diff_lines(found),
        "notes": notes,
        "spent": spent,
        "caption": candidates_table(found).note,
    }


def _whole_path(run: StoredRun) -> Path | None:
    """The page does not know where its reader's shell is."""
    directory = run.source if isinstance(run.source, Path) else run.source.directory
    return directory and directory.resolve()


def _categories(run: StoredRun, tasks: list[str]) -> list[JsonObject]:
    """For the filter: each category, with its tasks' positions."""
    position = {task: at for at, task in enumerate(tasks)}
    return [
        {"label": f"{key}: {value}", "tasks": sorted(position[task] for task in members if task in position)}
        for key, groups in groupings(run.categories).items()
        for value, members in groups.items()
        if value is not None
    ]
