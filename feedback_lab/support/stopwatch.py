"""Times a piece of work, without its waits for something else."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Self

running: ContextVar["Stopwatch | None"] = ContextVar("stopwatch", default=None)


class Stopwatch:
    """Within a `with` block, it is the one that `off_the_clock` pauses."""

    def __init__(self) -> None:
        self._waits = 0
        self._used, self._since = 0.0, time.monotonic()

    def __enter__(self) -> Self:
        self._token = running.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        running.reset(self._token)

    def used(self) -> float:
        now = time.monotonic()
        self._used, self._since = self._used + (0 if self._waits else now - self._since), now
        return self._used

    def leave_out(self, seconds: float) -> None:
        self._used = max(0.0, self.used() - seconds)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.used()
        self._waits += 1
        try:
            yield
        finally:
            self.used()
            self._waits -= 1


def off_the_clock() -> AbstractContextManager[None]:
    """For a wait that is no part of the latency of the call or the check that is being timed."""
    return stopwatch.paused() if (stopwatch := running.get()) else nullcontext()
