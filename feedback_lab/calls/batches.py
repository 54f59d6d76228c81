"""Sends calls in waves through the batch APIs. A batch is on record before it is sent, and until collected."""

import asyncio
import json
import time
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar, cast

from feedback_lab.calls.budget import Budget, Grant, Seen, SeenCosts
from feedback_lab.calls.ledger import Ledger, cut_by_budget
from feedback_lab.calls.live import LiveSender
from feedback_lab.errors import Deferred, EpisodeError, RunStopped, TransientError
from feedback_lab.models.batch_api import WHOLE_BATCH, BatchClient, QueueFull, Results, expired
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.models.pricing import BATCH_DISCOUNT, prompt_tokens
from feedback_lab.store import Store
from feedback_lab.support.text import plural
from feedback_lab.types import JsonObject, Reply

T = TypeVar("T")

_FIRST_POLL, _LONGEST_POLL = 0.25, 60.0
# A batch whose creation seemed to fail may still appear in the provider's list this much later.
_SECONDS_TO_APPEAR, _MORE_SECONDS_A_CALL = 20.0, 0.01
_FETCHES = 5


class _SentCall(NamedTuple):
    """Stored as a list, in this order."""

    prompt_tokens: int
    reserved: float
    output_cap: int | None


@dataclass
class _Batch:
    id: str | None
    """The provider's. Until it is known, `tag` and `at` serve to find the batch."""
    tag: str
    at: float
    model: str
    calls: dict[str, _SentCall]

    def __post_init__(self) -> None:
        self.calls = {key: _SentCall(*call) for key, call in self.calls.items()}


class BatchSender:
    def __init__(
        self, store: Store, ledger: Ledger, live: LiveSender, models: Iterable[Model], tell: Callable[[str], None]
    ) -> None:
        self._store, self._ledger, self._live, self._tell = store, ledger, live, tell
        self._models = {model.identity: model for model in models}
        state = store.note("batches") or {"open": [], "collected": []}
        self.open = [_Batch(**batch) for batch in state["open"]]
        self._collected: list[str | None] = state["collected"]
        self.seen = SeenCosts({identity: Seen(**seen) for identity, seen in state.get("seen", {}).items()})
        self._gathering = False
        self._wave: dict[str, Call] = {}
        self._tries: Counter[str] = Counter()
        self._failed: dict[str, str] = {}
        self._unrepeatable_trials: set[tuple[str, int]] = set()
        self._most_calls: int | None = None
        self._refusals_in_a_row = 0

    @property
    def reserved(self) -> float:
        """The most that the open batches can cost."""
        return sum(call.reserved for batch in self.open for call in batch.calls.values())

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Calls made in this block form the next wave. Any other call goes live, since no wave would send it."""
        self._gathering = True
        try:
            yield
        finally:
            self._gathering = False

    async def __call__(self, call: Call) -> Reply:
        if not (self._gathering and call.model.uses_batches):
            return await self._live(call)
        if call.key in self._failed:
            raise EpisodeError(self._failed[call.key])
        if (call.task, call.repeat) in self._unrepeatable_trials:
            raise EpisodeError("--batch needs checks and components that give the same text for the same input")
        self._wave[call.key] = call
        raise Deferred

    async def send_wave(
        self, budget: Budget | None, unclaimed: dict[str, Call], waiting: Collection[tuple[str, int]]
    ) -> None:
        # A trial that did not ask again for what the last wave answered would go on paying for ever.
        self._unrepeatable_trials |= {
            trial for call in unclaimed.values() if (trial := (call.task, call.repeat)) in waiting
        }
        unclaimed.clear()
        wave = {key: c for key, c in self._wave.items() if (c.task, c.repeat) not in self._unrepeatable_trials}
        self._wave = {}
        by_model: dict[str, list[tuple[Call, Grant]]] = {}
        calls_to_send = list(wave.values())[: self._most_calls]
        grants = budget.reserve_wave(calls_to_send) if budget else [Grant()] * len(calls_to_send)
        if self._refusals_in_a_row:
            await asyncio.sleep(min(_LONGEST_POLL, _FIRST_POLL * 2**self._refusals_in_a_row))
        for call, grant in zip(calls_to_send, grants, strict=False):
            by_model.setdefault(call.model.identity, []).append((call, grant))
        for identity, granted in by_model.items():
            for calls, items in _within_limits(self._client(identity), granted):
                self.open.append(batch := _Batch(None, uuid.uuid4().hex, time.time(), identity, calls))
                self._save()
                await self._submit(batch, items)
        await self.collect(budget)
        unclaimed |= {key: call for key, call in wave.items() if self._store.reply(key)}

    async def _submit(self, batch: _Batch, items: list[JsonObject]) -> None:
        client = self._client(batch.model)
        failed_at: float | None = None

        async def once() -> str:
            nonlocal failed_at
            # No kind of failure proves that the batch was not made, and sending it again would pay twice.
            if failed_at and (found := await self._find(batch, failed_at)):
                return found
            if failed_at:
                self._tell(
                    "A batch could not be created, and is sent again. If it appears after all, it is billed twice."
                )
            try:
                with client.batch_errors():
                    if made := await client.submit_batch(items, batch.tag):
                        return made
                raise TransientError(f"{client.model.id}: the batch API's reply names no batch")
            except TransientError:
                failed_at = time.time()
                raise

        try:
            batch.id = await _with_retries(client, once)
        except RunStopped:
            if not failed_at:
                self.open.remove(batch)
            raise
        finally:
            self._save()

    async def collect(self, budget: Budget | None = None) -> None:
        """Wait for every open batch of this experiment's models, and store its replies."""
        waiting = [batch for batch in self.open if batch.model in self._models]
        if waiting:
            calls = plural(sum(len(batch.calls) for batch in waiting), "call")
            self._tell(f"Waiting for a batch of {calls}. You can stop now: the same command picks it up later.")
        delay, stops = _FIRST_POLL, list[RunStopped]()
        while waiting:
            for batch in list(waiting):
                if (results := await self._poll(batch)) is not None:
                    stops += self._take(batch, results, budget)
                    waiting.remove(batch)
                    self.open.remove(batch)
                    self._collected.append(batch.id)
                    self._save()
            if waiting:
                await asyncio.sleep(delay)
                delay = min(_LONGEST_POLL, delay * 1.5)
        if stops:
            raise stops[0]

    async def _poll(self, batch: _Batch) -> Results | None:
        client = self._client(batch.model)
        batch.id = batch.id or await _with_retries(client, partial(self._find, batch, batch.at))
        if not batch.id:
            return {}
        results: Results = {}
        for fetch in range(_FETCHES):
            if (fetched := await _with_retries(client, partial(client.batch_results, batch.id))) is None:
                return None
            if fetched and not fetched.keys() & {WHOLE_BATCH, *batch.calls}:
                # Someone else's batch was taken for ours, which may still be in the list.
                self._collected.append(batch.id)
                batch.id = None
                return None
            results |= fetched
            if not (lost := batch.calls.keys() - results.keys()) or (WHOLE_BATCH in results and fetch):
                return results
            if isinstance(results.get(WHOLE_BATCH), QueueFull | RunStopped):
                return results
            await asyncio.sleep(_FIRST_POLL * 2**fetch * (fetch < _FETCHES - 1))
        self._tell(
            f"Warning: the provider no longer has {plural(len(lost), 'result')} of the batch {batch.id}, so it is "
            "dropped. Those calls are made again, and what they cost the first time is not counted."
        )
        return results

    def _take(self, batch: _Batch, results: Results, budget: Budget | None) -> Iterator[RunStopped]:
        model, whole_batch = self._models[batch.model], results.get(WHOLE_BATCH)
        refused = isinstance(whole_batch, QueueFull)
        # The account's queue may have been full only for a moment, so the size grows back.
        self._refusals_in_a_row = self._refusals_in_a_row + 1 if refused else 0
        self._most_calls = max(1, len(batch.calls) // 2) if refused else self._most_calls and 4 * self._most_calls
        cut_off = []
        for key, sent in batch.calls.items():
            grant, charged = Grant(sent.reserved, sent.output_cap), 0.0
            result = results.get(key) or whole_batch or expired(model)
            if isinstance(result, Reply):
                reply, charged = self._ledger.record(key, model, result, sent.prompt_tokens, grant, BATCH_DISCOUNT)
                self.seen.learn(model, reply, sent.prompt_tokens, grant)
                cut_off += [grant] * cut_by_budget(reply, grant)
            elif isinstance(result, RunStopped):
                yield result
            elif not (refused and len(batch.calls) > 1):
                self._tries[key] += 1
                if isinstance(result, EpisodeError) or self._tries[key] > model.retries:
                    self._failed[key] = str(result)
            if budget:
                budget.settle(grant, charged)
        if budget:
            yield from (budget.cut_off(model, grant) for grant in cut_off if not budget.could_allow_more(model, grant))

    async def _find(self, batch: _Batch, since: float) -> str | None:
        known = set(filter(None, [*self._collected, *(each.id for each in self.open)]))
        client, delay = self._client(batch.model), _FIRST_POLL
        while not (found := await client.find_batch(batch.tag, len(batch.calls), batch.at, known)):
            if time.time() > since + _SECONDS_TO_APPEAR + _MORE_SECONDS_A_CALL * len(batch.calls):
                break
            await asyncio.sleep(delay := min(2.0, 2 * delay))
        return found

    def _client(self, identity: str) -> BatchClient:
        return cast(BatchClient, self._live.clients.of(self._models[identity]))

    def _save(self) -> None:
        seen = {identity: vars(each) for identity, each in self.seen.items()}
        self._store.save_note(
            "batches", {"open": [vars(each) for each in self.open], "collected": self._collected, "seen": seen}
        )


async def _with_retries(client: BatchClient, action: Callable[[], Awaitable[T]]) -> T:
    tries = 0
    while True:
        try:
            with client.batch_errors():
                return await action()
        except TransientError as error:
            tries += 1
            if tries > 2 * client.model.retries:
                fix = "Run the same command later, which collects any batches that were sent."
                raise RunStopped(f"The batch API does not answer. {fix} {error}") from error
            await asyncio.sleep(min(_LONGEST_POLL, error.retry_after or _FIRST_POLL * 2 ** (tries - 1)))


def _within_limits(
    client: BatchClient, granted: list[tuple[Call, Grant]]
) -> Iterator[tuple[dict[str, _SentCall], list[JsonObject]]]:
    calls: dict[str, _SentCall] = {}
    items, size = list[JsonObject](), 0
    for call, grant in granted:
        item = client.batch_item(call.key, call.capped(grant.output_cap).request)
        length = len(json.dumps(item)) + 1
        if items and (len(items) >= client.most_requests or size + length > client.most_bytes):
            yield calls, items
            calls, items, size = {}, [], 0
        calls[call.key] = _SentCall(prompt_tokens(call.request), grant.amount, grant.output_cap)
        items.append(item)
        size += length
    yield calls, items
