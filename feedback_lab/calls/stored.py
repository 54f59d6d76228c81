"""The source of a run's replies. It returns a stored reply, joins an identical call in flight, or has the call sent."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from feedback_lab.calls.gateway import OncePerKey, Source
from feedback_lab.calls.reuse import CallSource
from feedback_lab.errors import EpisodeError
from feedback_lab.models.call import Call
from feedback_lab.store import Store
from feedback_lab.types import Reply


class StoredReplies:
    def __init__(self, store: Store, send: Source, elsewhere: Sequence[CallSource] = ()) -> None:
        self._store, self.send, self.elsewhere = store, send, elsewhere
        self.reused = 0
        self.sent: Counter[tuple[str, int]] = Counter()
        self.unclaimed: dict[str, Call] = {}
        """Calls that a batch has answered, until their trials come back for them."""
        self._in_flight = OncePerKey[Reply](keep_results=False)
        # For this run only, so that each arm does not sit through the same failure again.
        self._failures: dict[str, str] = {}

    async def __call__(self, call: Call) -> Reply:
        if call.key in self._failures:
            raise EpisodeError(self._failures[call.key])
        if call.key not in self._in_flight.running:
            if found := self._paid_for(call):
                return found
            self.sent[call.task, call.repeat] += 1
        try:
            return await self._in_flight(call.key, lambda: self.send(call))
        except EpisodeError as error:
            self._failures[call.key] = str(error)
            raise

    def _paid_for(self, call: Call) -> Reply | None:
        if stored := self._store.claim(call):
            self.unclaimed.pop(call.key, None)
            return stored
        for source in self.elsewhere:
            if reused := source.reply(call):
                self._store.save_reply(reused, call.model.identity, charged=0, discount=0, call=call)
                self.reused += 1
                return reused
        return None

    async def finish(self, patience: float | None = None) -> None:
        """Let calls in flight reach the store, since they are paid for."""
        if running := list(self._in_flight.running.values()):
            try:
                await asyncio.wait(running, timeout=patience)
            finally:
                for call in running:
                    call.cancel()
                await asyncio.wait(running)
