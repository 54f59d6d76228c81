"""A host's concurrency limit: halved when the host pushes back, and regained step by step."""

import asyncio
import time
from collections import deque


class Limiter:
    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._active = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._last_cut = 0.0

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

    def succeeded(self) -> None:
        self._limit = min(self._most, self._limit + 1 / self._limit)

    def pushed_back(self, sent_at: float) -> None:
        # Calls sent before the last cut were refused for the old limit, not the new one.
        if sent_at > self._last_cut:
            self._limit = max(1.0, self._limit / 2)
            self._last_cut = time.monotonic()
