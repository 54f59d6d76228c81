"""A trial's way to the outside: replies to its calls, and a memory for results that are worth keeping."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar, final

from feedback_lab.calls.memory import Memory
from feedback_lab.errors import EpisodeError
from feedback_lab.models.call import Call
from feedback_lab.types import Reply

T = TypeVar("T")

Source = Callable[[Call], Awaitable[Reply]]
"""Answers a call: from a model, a batch, a store or a recording, or with a placeholder. One may wrap another."""


@final
class Gateway:
    """Ways of running differ only in the source and the memory that they give it."""

    def __init__(self, source: Source, memory: Memory | None = None) -> None:
        self.source, self.memory = source, memory or Memory()
        self.discarded: dict[str, str] = {}

    async def reply(self, call: Call) -> Reply:
        if call.key in self.discarded:
            raise EpisodeError(self.discarded[call.key])
        return await self.source(call)

    async def discard(self, keys: Sequence[str], reason: str) -> None:
        """These replies cannot be used. Other arms get the same error, and a later run asks again."""
        self.discarded.update(dict.fromkeys(keys, reason))
        await self.memory.forget_replies(keys, reason)


class OncePerKey(Generic[T]):
    """Runs one computation per key at a time. A waiter that is cancelled leaves it running for the rest."""

    def __init__(self, *, keep_results: bool) -> None:
        self._keep_results = keep_results
        self.running: dict[str, asyncio.Future[T]] = {}

    async def __call__(self, key: str, compute: Callable[[], Awaitable[T]]) -> T:
        if key not in self.running:
            self.running[key] = asyncio.ensure_future(compute())
            self.running[key].add_done_callback(lambda done: self._finish(key, done))
        return await asyncio.shield(self.running[key])

    def _finish(self, key: str, done: asyncio.Future[T]) -> None:
        if not done.cancelled():
            # Marks the error as seen, in case every waiter has gone.
            done.exception()
        if not self._keep_results:
            del self.running[key]
