"""The demo: a real experiment on a small local model, told as it runs."""

import time
from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from feedback_lab import api
from feedback_lab.cli.run import finish
from feedback_lab.loop.attempts import until_solved
from feedback_lab.runner.progress import TerminalProgress
from feedback_lab.types import ArmId, Episode

_DEMO = Path(__file__).parent / "labs" / "demo" / "experiment.toml"
_OPENING = """\
A 360M-parameter model writes slogans, in up to 3 attempts. The first run downloads it (725 MB).
Each task has 2 house rules that its prompt leaves out: include a certain name or word, and use at
most 12 words. Only feedback reveals them, and a name can hardly be guessed, so asking again cannot
win here. A model wrote the tasks, for this demo.

  verdict      says only that the slogan did not pass
  diagnostics  lists the rules that it broke
  independent  asks again, with no feedback

The model sees only the latest feedback, so it may fix one rule and forget the other.
One more check, for a word of the trade, is held out: it is graded, but never mentioned.
Each cell below gives how many of the 2 rules each attempt met.
"""


def demo(arguments: Namespace) -> int:
    progress = _Narration()
    progress.tell(_OPENING)
    return finish(api.run(_DEMO, arguments.out, progress=progress, concurrency=8))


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
            row("task", (arm.critic or arm.design for arm in arms))
        row(episodes[0].task, map(path, episodes))
        self._printed = time.monotonic()
        super().advance(episodes, new_calls)
