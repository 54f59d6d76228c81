"""`run` and `improve`, which run an experiment's loop."""

import shlex
import sys
from argparse import Namespace
from pathlib import Path

from feedback_lab import api
from feedback_lab.cli import DONE, INCOMPLETE, given_flags
from feedback_lab.reports.comparisons import comparison_lines
from feedback_lab.reports.next_step import from_here
from feedback_lab.reports.terminal import wrapped
from feedback_lab.results.improvement import Improvement
from feedback_lab.results.result import Result
from feedback_lab.runner.options import Options
from feedback_lab.support.files.writing import replace_text
from feedback_lab.support.text import printable


def run(arguments: Namespace) -> int:
    options = given_flags(arguments, Options)
    if arguments.dry_run:
        from feedback_lab.cli.dry_run import preview

        return preview(arguments.experiment, arguments.out, Options(**options), arguments.format)
    result = api.run(arguments.experiment, arguments.out, progress=True, **options)
    status = finish(result, "json" if arguments.format == "json" else "brief")
    if arguments.until_decided and arguments.format != "json":
        found = result.compare(*arguments.until_decided, margin=Options(**options).margin)
        print("", *map(wrapped, comparison_lines(found)[:2]), sep="\n")
    return status


def finish(result: Result, report_format: str = "brief") -> int:
    print(result.report(report_format), flush=True)
    directory = Path(from_here(result.directory or Path()))
    page = directory / "report.html"
    quoted, task = shlex.quote(str(directory)), shlex.quote(next(result.episodes(prompts=False)).task)
    lines = ["", f"All figures:    feedback-lab report {quoted}", f"One task:       feedback-lab show {quoted} {task}"]
    try:
        replace_text(page, result.report("html"))
        lines.append(f"In a browser:   {page}")
    except OSError as error:
        lines.append(f"Cannot write {page} ({error.strerror}).")
    stopped = result.data["stopped"]
    if stopped or not result.complete:
        lines.append(
            f"Incomplete. {stopped or 'Mend any error above.'} Then run again to continue: stored calls are reused."
        )
    print(printable("\n".join(lines)), file=sys.stderr)
    return DONE if result.complete and not stopped else INCOMPLETE


def improve(arguments: Namespace) -> int:
    from feedback_lab.improving import SearchSettings

    found = api.improve(arguments.experiment, arguments.out, progress=True, **given_flags(arguments, SearchSettings))
    print(found.report(arguments.format), flush=True)
    whole = Improvement.without_a_run(found.directory) or api.load(found.directory)
    replace_text(page := found.directory / "report.html", whole.report("html"))
    print(printable(f"\nIn a browser:  {page}"), file=sys.stderr)
    return DONE if found.data["complete"] else INCOMPLETE
