"""Chooses the cache marks of a model that caches nothing unasked, so that they never cost more than they save.

A mark on new text costs a quarter extra, and pays off only if another call reads it. So new text is marked only if a
call that shares it is already waiting, or if earlier savings would cover the loss.
"""

import asyncio
import hashlib
import random
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from feedback_lab.models.cache_points import likely_points, prompt_length, system_length
from feedback_lab.parts import Attachment, of_kind
from feedback_lab.types import CACHE_FROM_CHARACTERS, Reply, Request

Send = Callable[[Request], Awaitable[Reply]]

_WRITE_SURCHARGE, _READ_SAVING = 0.25, 0.9
# Of the most that has been saved, this share is never put at risk.
_SHARE_KEPT = 0.5
# The provider keeps a text for five minutes after its last use.
_SECONDS_CACHED = 270.0
# A text can be read once the reply to it has begun, which a call that is not streamed cannot see.
_SECONDS_TO_BE_WRITTEN = 30.0
_SECONDS_TO_GATHER = 0.02, 0.05
_MOST_MARKS = 4


@dataclass
class _Cached:
    used_at: float
    written: asyncio.Event


class CacheAccount:
    """One model's. Amounts are in characters at the plain input price."""

    def __init__(self) -> None:
        self._saved = self._most_saved = self._staked = 0.0
        self._waiting: Counter[bytes] = Counter()
        self._cached: dict[bytes, _Cached] = {}
        self._longest_ignored = CACHE_FROM_CHARACTERS - 1
        """Each model has its own least length, below which it ignores a mark."""
        self._shortest_cached = float("inf")
        self._is_reliable = True

    @asynccontextmanager
    async def queued(self, request: Request, send: Send) -> AsyncIterator[Send]:
        """Entered before the call waits for its turn. Gives a `send` that chooses the marks."""
        starts = self._starts_of(request)
        unsent = set(starts.values())
        self._waiting.update(unsent)
        try:
            if starts:
                # Calls that are made together get to see each other. Chance picks the one that pays for the write,
                # or else the first arm would always look dearer than the rest.
                await asyncio.sleep(random.uniform(*_SECONDS_TO_GATHER))
            yield partial(self._send, send, starts, unsent)
        finally:
            self._leave_queue(unsent)

    def _leave_queue(self, names: set[bytes]) -> None:
        while names:
            self._waiting[name := names.pop()] -= 1
            if not self._waiting[name]:
                del self._waiting[name]

    def _starts_of(self, request: Request) -> dict[int, bytes]:
        """A name for the text up to each point. A schema, tools and files are part of what is cached."""
        # Any earlier message may end a shared start: arms share the answer that they revise, and tasks their examples.
        ends = accumulate(len(message["content"]) for message in request.messages[:-1])
        system = system_length(request)
        points = {*likely_points(request), *(end for end in ends if end >= system)} if self._is_reliable else ()
        if not (wanted := sorted(point for point in points if point > self._longest_ignored)):
            return {}
        text = "".join(message["content"] for message in request.messages)
        so_far, starts = hashlib.sha256(str((request.schema, request.tools)).encode(errors="replace")), {}
        files = "".join(
            file.digest for each in request.messages for file in of_kind(Attachment, each.get("parts", ()))
        ).encode()
        for start, end in zip([0, *wanted], wanted, strict=False):
            so_far.update(text[start:end].encode(errors="replace"))
            starts[end] = so_far.digest() + (files if end > system else b"")
        return starts

    async def _longest_cached(self, starts: dict[int, bytes]) -> int:
        """Waits for a write that is under way."""
        while True:
            now = asyncio.get_running_loop().time()
            while self._cached and self._cached[oldest := next(iter(self._cached))].used_at < now - _SECONDS_CACHED:
                del self._cached[oldest]
            point = max((point for point, name in starts.items() if name in self._cached), default=0)
            if not point or (cached := self._cached[starts[point]]).written.is_set():
                return point
            with suppress(TimeoutError):
                await asyncio.wait_for(cached.written.wait(), cached.used_at + _SECONDS_TO_BE_WRITTEN - now)
            cached.written.set()

    def _reach(self, request: Request, starts: dict[int, bytes], read: int) -> tuple[int, float]:
        """How far to mark, and what is staked on the part that no waiting call shares."""
        safe = max([read, *(point for point, name in starts.items() if self._waiting[name])])
        hoped = max([safe, *(point for point in likely_points(request) if point in starts)])
        stake = _WRITE_SURCHARGE * (hoped - (safe if safe >= self._shortest_cached else 0))
        spare = self._saved - _SHARE_KEPT * self._most_saved - self._staked
        return (hoped, stake) if hoped > safe and stake <= spare else (safe, 0.0)

    async def _send(self, send: Send, starts: dict[int, bytes], unsent: set[bytes], request: Request) -> Reply:
        read = await self._longest_cached(starts)
        self._leave_queue(unsent)
        starts = {point: name for point, name in starts.items() if self._is_reliable and point > self._longest_ignored}
        reach, stake = self._reach(request, starts, read if read in starts else 0)
        # The mark that reads comes first, since the provider looks back only a little way from each.
        new = [point for point in starts if read < point <= reach][1 - _MOST_MARKS :]
        marks = [read] * (read in starts) + new
        if not marks:
            return await send(replace(request, cache_points=()))
        written, now = asyncio.Event(), asyncio.get_running_loop().time()
        for point in marks:
            before = self._cached.pop(starts[point], None)
            self._cached[starts[point]] = _Cached(now, before.written if before else written)
        self._staked += stake
        was_cached = False
        try:
            reply = await send(replace(request, cache_points=tuple(marks)))
            was_cached = bool(reply.cache_read_tokens or reply.cache_write_tokens)
            self._learn(request, reply, marks[-1], should_have_read=read >= self._shortest_cached)
            return reply
        finally:
            self._staked -= stake
            for point in () if was_cached else new:
                self._cached.pop(starts[point], None)
            written.set()

    def _learn(self, request: Request, reply: Reply, reach: int, *, should_have_read: bool) -> None:
        if reply.cache_read_tokens or reply.cache_write_tokens:
            self._shortest_cached = min(self._shortest_cached, reach)
            tokens = _READ_SAVING * reply.cache_read_tokens - _WRITE_SURCHARGE * reply.cache_write_tokens
            self._saved += tokens * prompt_length(request) / max(1, reply.input_tokens)
            self._most_saved = max(self._most_saved, self._saved)
            # A gateway that spreads calls over several hosts may charge for every write and never read one.
            if should_have_read and not reply.cache_read_tokens and self._saved < 0:
                self._is_reliable = False
        elif reply.stop == "done" and reach < self._shortest_cached:
            self._longest_ignored = max(self._longest_ignored, reach)
