"""The demo: it writes a small lab, and runs it on a real local model."""

import time
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from feedback_lab import api
from feedback_lab.cli.run import finish
from feedback_lab.errors import InputError
from feedback_lab.loop.attempts import until_solved
from feedback_lab.runner.progress import TerminalProgress
from feedback_lab.support.files.writing import writing_to
from feedback_lab.types import ArmId, Episode

_LAB = Path(__file__).parent / "labs" / "demo"
_EXPERIMENT, _TASKS = "demo.toml", "demo-tasks.jsonl"
_OPENING = """\
A small model writes 36 slogans, in up to 4 attempts each. The first run downloads it (725 MB).
A slogan must include a certain name or word, and have at most 12 words. The prompt mentions
neither rule, so only feedback can reveal them. A model wrote these tasks for the demo.

The demo tries each critic (what the feedback says) with each history (what the model then sees).
  Critics     verdict        says only that the slogan did not pass
              diagnostics    lists the rules that it broke
  Histories   full           every earlier slogan, with its feedback
              feedback-only  the latest feedback, and no earlier slogan
For comparison, independent just asks again, with no feedback.

Each cell below gives the attempt that passed, or a dash if none did.
"""


def demo(arguments: Namespace) -> int:
    _write_lab()
    progress = _Narration()
    progress.tell(_OPENING)
    status = finish(api.run(_EXPERIMENT, arguments.out, progress=progress, concurrency=8))
    progress.tell(f"\nTo try your own ideas, edit {_EXPERIMENT} or {_TASKS}, then: feedback-lab run {_EXPERIMENT}")
    return status


def _write_lab() -> None:
    """A file that is there already may hold the user's work, or name a model that costs money."""
    files = {Path(name): (_LAB / name).read_bytes() for name in (_EXPERIMENT, _TASKS)}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(
                f"{path} is here already, and differs from the demo's. To run it as it is: feedback-lab run "
                f"{_EXPERIMENT}. For a fresh demo, move it away or use another folder."
            )
    with writing_to(Path(), "Run the demo in another folder."):
        for path, content in files.items():
            path.write_bytes(content)


class _Narration(TerminalProgress):
    def advance(self, episodes: Sequence[Episode], new_calls: int) -> None:
        def row(label: str, cells: Iterable[str]) -> None:
            self.tell(f"{label:<10}{''.join(f'{cell:<15}' for cell in cells)}".rstrip())

        def outcome(episode: Episode) -> str:
            return "error" if episode.error else str(len(until_solved(episode))) if episode.solved else "-"

        if self._done == self._replayed:
            arms = [ArmId.parse(episode.arm) for episode in episodes]
            row("", (arm.critic or arm.design for arm in arms))
            row("task", (arm.history or "" for arm in arms))
        row(episodes[0].task, map(outcome, episodes))
        self._printed = time.monotonic()
        super().advance(episodes, new_calls)
