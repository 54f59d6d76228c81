"""The report of a run of any size: a page, and beside it the files of transcripts that it loads when asked."""

from pathlib import Path

from feedback_lab.analysis.schema import Report
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.reports.html.archive import Archive
from feedback_lab.reports.html.outcomes import Outcomes
from feedback_lab.reports.html.page import filled
from feedback_lab.support.files.writing import replace_text, writing_to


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
        replace_text(page, filled(run, report, outcomes, archive, chunks=None))
    return page
