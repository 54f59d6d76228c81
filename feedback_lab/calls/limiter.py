"""A host's concurrency limit: halved when the host pushes back, and regained step by step."""

import asyncio
import time
from collections import deque

# Seconds between departures: about twice what a call costs this process.
_WIDEST_GAP = 0.004
_HEADROOM = 0.85


class Limiter:
    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._active = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_cut = self._next_departure = 0.0
        self._gap = _WIDEST_GAP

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
        while self._waiting and self._active < int(self._limit):
            if not (turn := self._waiting.popleft()).done():
                self._active += 1
                turn.set_result(None)

    async def pace(self) -> None:
        """Spaces calls out. Calls sent together return together, and then queue up to be handled."""
        now = time.monotonic()
        self._next_departure = max(now, self._next_departure + self._gap)
        if self._next_departure > now:
            await asyncio.sleep(self._next_departure - now)

    def succeeded(self, sent_at: float) -> None:
        # The gap stays below what the quickest replies would give anyway, so that pacing costs no throughput.
        self._gap = min(self._gap, _HEADROOM * (time.monotonic() - sent_at) / self._most)
        self._limit = min(self._most, self._limit + 1 / self._limit)

    def pushed_back(self, sent_at: float) -> None:
        # Calls sent before the last cut were refused for the old limit, not the new one.
        if sent_at > self._last_cut:
            self._limit = max(1.0, self._limit / 2)
            self._last_cut = time.monotonic()
