"""Shows how far a run is, the time left and the spend, on standard error."""

import sys
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from feedback_lab.support.text import dollars, plural, printable
from feedback_lab.types import Episode, Usage

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

_SECONDS_BETWEEN_LINES = 15


class Progress:
    """Shows nothing."""

    def start(self, episodes: int, finished: int, spent: Callable[[], Usage]) -> None:
        """Of all the `episodes`, so many were `finished` by an earlier run."""

    def advance(self, episodes: Sequence[Episode], new_calls: int) -> None: ...

    def tell(self, message: str) -> None: ...

    def close(self) -> None: ...


class TerminalProgress(Progress):
    """A live bar on a terminal, and an occasional line in a log."""

    def __init__(self) -> None:
        self._live: Live | None = None
        self._total = self._done = self._errors = self._replayed = self._calls_of_done = 0

    def start(self, episodes: int, finished: int, spent: Callable[[], Usage]) -> None:
        self._done = self._replayed = finished
        self._total, self._spent, self._calls_before = episodes, spent, spent().calls
        self._started = self._printed = time.monotonic()
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live

            self._live = Live(get_renderable=self._bar, console=Console(stderr=True), transient=True)
            self._live.start()

    def advance(self, episodes: Sequence[Episode], new_calls: int) -> None:
        self._done += len(episodes)
        self._errors += sum(episode.error is not None for episode in episodes)
        self._calls_of_done += new_calls
        # Stored results replay at once, and say nothing about the pace of the rest.
        self._replayed += 0 if new_calls else len(episodes)
        if not self._live and time.monotonic() - self._printed > _SECONDS_BETWEEN_LINES:
            self._printed = time.monotonic()
            self.tell(self._status())

    def tell(self, message: str) -> None:
        print(printable(message), file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._live:
            self._live.stop()
        elif self._total:
            self.tell(self._status(ended=True))

    def _status(self, *, ended: bool = False) -> str:
        spent = self._spent()
        fresh, made = self._done - self._replayed, spent.calls - self._calls_before
        tokens = spent.input_tokens + spent.output_tokens
        parts = [f"{self._done:,}/{self._total:,} episodes"]
        parts += [plural(self._errors, "error")] if self._errors else []
        parts += [plural(made, "new call")]
        parts += [f"{dollars(spent.cost)} spent in all" if spent.cost else f"{tokens:,} tokens"]
        # Easy tasks finish first, so the pace is known only once finished episodes made most of the calls.
        if made and self._calls_of_done > made / 2 and not ended:
            # Counted in calls, since many episodes are part done at any moment.
            expected = self._calls_of_done / fresh * (self._total - self._replayed)
            left = (time.monotonic() - self._started) * (expected - made) / made
            parts += [f"{timedelta(seconds=round(left))} left"] * (left >= 1)
        return ", ".join(parts)

    def _bar(self) -> "Table":
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(self._total, self._done, width=20), self._status())
        return row
