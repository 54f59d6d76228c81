"""Returns a stored reply, joins an identical call in flight, or has the call sent."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, Protocol, TypeVar

from feedback_lab.calls.steady_text import change_warning, first_text, is_volatile, text_name
from feedback_lab.errors import EpisodeError
from feedback_lab.models.call import Call
from feedback_lab.protocols import Notes
from feedback_lab.store import Store
from feedback_lab.types import Reply

T = TypeVar("T")


Sender = Callable[[Call], Awaitable[Reply]]
"""How a call that is not stored gets its reply: live, in a batch, or from a recording."""


class Gateway(Notes):
    """What a trial needs from outside: replies to its calls, and a place for results worth keeping."""

    async def reply(self, call: Call) -> Reply:
        raise NotImplementedError

    async def discard(self, keys: Sequence[str], reason: str) -> None:
        """These replies cannot be used, so a later run must ask again."""

    async def recall(self, key: str) -> object:
        return None

    async def remember(self, key: str, value: object) -> None:
        pass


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


class Elsewhere(Protocol):
    """Another run directory, or a recording."""

    @property
    def memo(self) -> Callable[[str], object]: ...

    def reply(self, call: Call) -> Reply | None: ...


class StoredCalls(Gateway):
    def __init__(
        self, store: Store, send: Sender, keys_of: Callable[[Call], list[str]], elsewhere: Sequence[Elsewhere] = ()
    ) -> None:
        self.elsewhere, self.reused = elsewhere, 0
        self.earlier_texts = [source.memo for source in elsewhere]
        self.store, self.stored_format, self._keys_of = store, store.format, keys_of
        self.warnings: dict[str, str] = {}
        self.volatile_texts: dict[str, str] = {}
        """The memos that a recording needs in order to give the same prompts again."""
        self._send = send
        self._in_flight = OncePerKey[Reply](keep_results=False)
        self.sent: Counter[tuple[str, int]] = Counter()
        self.unclaimed: dict[str, Call] = {}
        """Calls that a batch has answered, until their trials come back for them."""
        # For this run only, so that each arm does not sit through the same failure again.
        self.failures: dict[str, str] = {}

    async def reply(self, call: Call) -> Reply:
        if call.key in self.failures:
            raise EpisodeError(self.failures[call.key])
        if call.key not in self._in_flight.running:
            if found := self._paid_for(call):
                return found
            self.sent[call.task, call.repeat] += 1
        try:
            return await self._in_flight(call.key, lambda: self._send(call))
        except EpisodeError as error:
            self.failures[call.key] = str(error)
            raise

    def _paid_for(self, call: Call) -> Reply | None:
        for key in self._keys_of(call):
            if stored := self.store.reply(key):
                self.unclaimed.pop(call.key, None)
                return stored
        for source in self.elsewhere:
            if reused := source.reply(call):
                self.store.save_reply(reused, call.model.identity, charged=0, discount=0)
                self.reused += 1
                return reused
        return None

    async def discard(self, keys: Sequence[str], reason: str) -> None:
        self.store.retire(keys)
        self.failures.update(dict.fromkeys(keys, reason))

    async def recall(self, key: str) -> object:
        return self.store.memo(key)

    async def remember(self, key: str, value: object) -> None:
        self.store.save_memo(key, value)

    async def steady(self, key: object, source: str, text: str) -> str:
        name = text_name(key)
        first, text = self.store.memo(name), first_text([self.store.memo, *self.earlier_texts], name, text)
        if text != first:
            self.store.save_memo(name, text)
            if isinstance(first, str):
                await self.warn(source, change_warning(source, first, text))
        if is_volatile(text):
            self.volatile_texts[name] = text
        return text

    async def warn(self, topic: str, warning: str) -> None:
        self.warnings.setdefault(topic, warning)

    async def finish(self, patience: float | None = None) -> None:
        """Let calls in flight reach the store, since they are paid for."""
        if running := list(self._in_flight.running.values()):
            try:
                await asyncio.wait(running, timeout=patience)
            finally:
                for call in running:
                    call.cancel()
                await asyncio.wait(running)
