"""The commands that call models."""

import shlex
import sys
import time
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import cast

from feedback_lab import api
from feedback_lab.cli.status import DONE, INCOMPLETE
from feedback_lab.results.analysis.transitions import until_solved
from feedback_lab.results.result import Result
from feedback_lab.runner.options import Options
from feedback_lab.runner.progress import TerminalProgress
from feedback_lab.support.files.writing import replace_text
from feedback_lab.support.text import printable
from feedback_lab.types import ArmId, Episode

_DEMO = Path(__file__).parent / "labs" / "demo" / "experiment.toml"


def run(arguments: Namespace) -> int:
    given = {each.name: getattr(arguments, each.name) for each in fields(Options)}
    options = cast(api.RunOptions, {name: value for name, value in given.items() if value is not None})
    if arguments.dry_run:
        from feedback_lab.cli.dry_run import preview

        return preview(arguments.experiment, arguments.out, Options(**options), arguments.format)
    result = api.run(arguments.experiment, arguments.out, progress=True, **options)
    status = _finish(result, "json" if arguments.format == "json" else "brief")
    if arguments.until_decided and arguments.format != "json":
        print(f"\n{result.compare(*arguments.until_decided, margin=Options(**options).margin)}")
    return status


def demo(arguments: Namespace) -> int:
    progress = _Narration()
    progress.tell("A 360M-parameter model answers, gets feedback and revises. The first run downloads it (725 MB).")
    progress.tell("Each cell gives how many of the 4 requirements each attempt met.\n")
    return _finish(api.run(_DEMO, arguments.out, progress=progress, concurrency=8))


def _finish(result: Result, report_format: str = "brief") -> int:
    print(result.report(report_format), flush=True)
    directory = result.directory or Path()
    directory = directory.relative_to(Path.cwd()) if directory.is_relative_to(Path.cwd()) else directory
    page = directory / "report.html"
    quoted, task = shlex.quote(str(directory)), shlex.quote(next(result.episodes(prompts=False)).task)
    lines = ["", f"All figures:  feedback-lab report {quoted}", f"One task:  feedback-lab show {quoted} {task}"]
    try:
        replace_text(page, result.report("html"))
        lines.append(f"Charts and transcripts:  {page}")
    except OSError as error:
        lines.append(f"Cannot write {page} ({error.strerror}).")
    stopped = result.data["stopped"]
    if stopped or not result.complete:
        lines.append(
            f"Incomplete. {stopped or 'Mend any error above.'} Then run again to continue: stored calls are reused."
        )
    print(printable("\n".join(lines)), file=sys.stderr)
    return DONE if result.complete and not stopped else INCOMPLETE


class _Narration(TerminalProgress):
    def advance(self, episodes: Sequence[Episode], new_calls: int) -> None:
        def row(label: str, cells: Iterable[str]) -> None:
            self.tell(f"{label:<10}{''.join(f'{cell:<13}' for cell in cells)}".rstrip())

        def path(episode: Episode) -> str:
            attempts = until_solved(episode)
            met = " ".join(str(sum(attempt.requirements.values())) for attempt in attempts)
            return f"{met} pass" if attempts and attempts[-1].passed else met

        if self._done == self._replayed:
            arms = [ArmId.parse(episode.arm) for episode in episodes]
            row("", (arm.critic or arm.design for arm in arms))
            row("task", (arm.history or "" for arm in arms))
        row(episodes[0].task, map(path, episodes))
        self._printed = time.monotonic()
        super().advance(episodes, new_calls)
