"""A host's concurrency limit. Each call that the host refuses gives up its slot, and a moment later all come back."""

import asyncio
import math
from collections import deque

# Seconds between departures: about twice what a call costs this process.
_WIDEST_GAP = 0.004
# Close to 1, the calls that pile up in any pause, such as a write to the disk, would take long to clear.
_HEADROOM = 0.6
_SHORTEST_PAUSE, _LONGEST_PAUSE = 1.0, 8.0
# A host that refuses a call this soon after the slots came back is at its limit, and not just in a bad moment.
_SECONDS_ON_TRIAL = 2.0
# Long enough for a call that was waiting to retry when the slots came back.
_SECONDS_TO_ANSWER_FOR = 40.0


class Limiter:
    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._active = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._next_departure = 0.0
        self._gap = _WIDEST_GAP
        self._pause, self._is_paused, self._restored_at = _SHORTEST_PAUSE, False, -math.inf

    async def __aenter__(self) -> None:
        if self._active < int(self._limit) and not self._waiting:
            self._active += 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._active -= 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self._active < int(self._limit):
            if not (turn := self._waiting.popleft()).done():
                self._active += 1
                turn.set_result(None)

    async def pace(self) -> None:
        """Spaces calls out. Calls sent together return together, and then queue up to be handled."""
        now = asyncio.get_running_loop().time()
        self._next_departure = max(now, self._next_departure + self._gap)
        if self._next_departure > now:
            await asyncio.sleep(self._next_departure - now)

    def succeeded(self, seconds: float) -> None:
        # The gap stays below what the quickest replies would give anyway, so that pacing costs no throughput.
        self._gap = min(self._gap, _HEADROOM * seconds / self._most)
        self._limit = min(self._most, self._limit + 1 / self._limit)

    def pushed_back(self) -> bool:
        """Returns whether we provoked the refusal, by trying the full limit again while other calls are in flight."""
        loop = asyncio.get_running_loop()
        on_trial = loop.time() < self._restored_at + _SECONDS_ON_TRIAL
        # A limit far above the calls in flight would take too many refusals to have any effect.
        self._limit = max(1.0, min(self._limit, 2 * self._active) - 1)
        if not self._is_paused:
            self._is_paused = True
            self._pause = min(_LONGEST_PAUSE, 2 * self._pause) if on_trial else _SHORTEST_PAUSE
            loop.call_later(self._pause, self._restore)
        return loop.time() < self._restored_at + _SECONDS_TO_ANSWER_FOR and self._active > 1

    def _restore(self) -> None:
        self._limit, self._is_paused, self._restored_at = self._most, False, asyncio.get_running_loop().time()
        self._admit()
