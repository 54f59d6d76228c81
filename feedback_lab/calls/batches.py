"""Sends calls in waves through the batch APIs. A batch is on record before it is sent, and until collected."""

import asyncio
import json
import time
import uuid
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from feedback_lab.calls.budget import Budget, Grant
from feedback_lab.calls.gateway import Call
from feedback_lab.calls.ledger import Ledger, cut_by_budget, prompt_tokens
from feedback_lab.calls.live import LiveSender, cut_off
from feedback_lab.calls.model import HOSTED
from feedback_lab.calls.pricing import BATCH_DISCOUNT
from feedback_lab.calls.providers import Model
from feedback_lab.calls.providers.http_errors import PassingFault
from feedback_lab.calls.store import Store
from feedback_lab.errors import EpisodeError, RunStopped
from feedback_lab.support.text import plural
from feedback_lab.types import Reply

if TYPE_CHECKING:
    from feedback_lab.calls.providers.batch_api import BatchApi, Results
    from feedback_lab.calls.providers.sdk_client import HostedClient

T = TypeVar("T")
Record = dict[str, Any]

_FIRST_POLL, _LONGEST_POLL = 0.25, 60.0


class Deferred(BaseException):
    """The call joined the next wave. Not an Exception, so that a plug-in's handler cannot swallow it."""


def is_batched(model: Model) -> bool:
    return model.provider in HOSTED and model.batch


class BatchSender:
    def __init__(
        self,
        store: Store,
        ledger: Ledger,
        live: LiveSender,
        models: Iterable[Model],
        tell: Callable[[str], None],
    ) -> None:
        self._store, self._ledger, self._live, self._tell = store, ledger, live, tell
        self._models = {model.identity: model for model in models}
        state = store.note("batches") or {"open": [], "collected": []}
        self.open: list[Record] = state["open"]
        self._collected: list[str] = state["collected"]
        self._wave: dict[str, Call] = {}
        self._tries: Counter[str] = Counter()
        self._failed: dict[str, str] = {}
        self._wandering: set[tuple[str, int]] = set()
        self._most_calls: int | None = None

    async def __call__(self, call: Call) -> Reply:
        if not is_batched(call.model):
            return await self._live(call)
        if call.key in self._failed:
            raise EpisodeError(self._failed[call.key])
        if (call.task, call.repeat) in self._wandering:
            raise EpisodeError("--batch needs checks and components that give the same text for the same input")
        self._wave[call.key] = call
        raise Deferred

    async def send_wave(self, budget: Budget | None, unclaimed: dict[str, Call]) -> None:
        # A trial that did not ask again for what the last wave answered would go on paying for ever.
        self._wandering |= {(call.task, call.repeat) for call in unclaimed.values()}
        unclaimed.clear()
        for key, call in list(self._wave.items()):
            if (call.task, call.repeat) in self._wandering:
                del self._wave[key]
        by_model: dict[str, list[tuple[Call, Grant]]] = {}
        for call in list(self._wave.values())[: self._most_calls]:
            if (grant := budget.try_reserve(call, BATCH_DISCOUNT) if budget else Grant()) is None:
                break
            by_model.setdefault(call.model.identity, []).append((call, grant))
        wave, self._wave = self._wave, {}
        for identity, granted in by_model.items():
            api = self._api(identity)
            for chunk in _within_limits(api, granted):
                calls = {c.key: [prompt_tokens(c.request), g.amount, g.output_cap] for c, g, _ in chunk}
                record = {
                    "id": None,
                    "tag": uuid.uuid4().hex,
                    "at": time.time(),
                    "model": identity,
                    "calls": calls,
                }
                self.open.append(record)
                self._save()
                await self._submit(api, record, [item for _, _, item in chunk])
        await self.collect(budget, wave)
        unclaimed |= {key: call for key, call in wave.items() if self._store.reply(key)}

    async def _submit(self, api: "BatchApi", record: Record, items: list[Any]) -> None:
        unsure = False

        async def once() -> str:
            nonlocal unsure
            # A failed request may still have made the batch, and sending it again would pay twice.
            found = await self._find(api, record) if unsure else None
            unsure = True
            return found or await api.submit(items, record["tag"])

        try:
            record["id"] = await self._patiently(api, once)
        except RunStopped as stop:
            if not isinstance(stop.__cause__, PassingFault):
                self.open.remove(record)
            raise
        finally:
            self._save()

    async def collect(self, budget: Budget | None = None, wave: dict[str, Call] | None = None) -> None:
        """Wait for every open batch of this experiment's models, and store its replies."""
        waiting = [record for record in self.open if record["model"] in self._models]
        if waiting:
            calls = plural(sum(len(record["calls"]) for record in waiting), "call")
            self._tell(f"Waiting for a batch of {calls}. You can stop now: the same command picks it up later.")
        delay, stops = _FIRST_POLL, list[RunStopped]()
        while waiting:
            for record in list(waiting):
                if (results := await self._poll(record)) is not None:
                    stops += self._take(record, results, budget, wave or {})
                    waiting.remove(record)
                    self.open.remove(record)
                    self._collected.append(record["id"])
                    self._save()
            if waiting:
                await asyncio.sleep(delay)
                delay = min(_LONGEST_POLL, delay * 1.5)
        if stops:
            raise stops[0]

    async def _poll(self, record: Record) -> "Results | None":
        api = self._api(record["model"])
        record["id"] = record["id"] or await self._patiently(api, lambda: self._find(api, record))
        return await self._patiently(api, lambda: api.results(record["id"])) if record["id"] else {}

    def _take(
        self, record: Record, results: "Results", budget: Budget | None, wave: dict[str, Call]
    ) -> Iterator[RunStopped]:
        from feedback_lab.calls.providers.batch_api import QueueFull

        model = self._models[record["model"]]
        whole_batch = results.get("", PassingFault(f"{model.id}: the request expired in its batch"))
        if isinstance(whole_batch, QueueFull) and len(record["calls"]) > 1:
            self._most_calls = len(record["calls"]) // 2
        for key, (tokens, amount, output_cap) in record["calls"].items():
            grant, charged = Grant(amount, output_cap), 0.0
            result = results.get(key, whole_batch)
            if isinstance(result, Reply):
                reply, charged = self._ledger.record(key, model, result, tokens, grant, BATCH_DISCOUNT)
                if budget and key in wave:
                    budget.learn(wave[key], reply)
                if cut_by_budget(reply, grant):
                    yield cut_off(model, grant)
            elif isinstance(result, RunStopped):
                yield result
            elif not (isinstance(result, QueueFull) and len(record["calls"]) > 1):
                self._tries[key] += 1
                if isinstance(result, EpisodeError) or self._tries[key] > model.retries:
                    self._failed[key] = str(result)
            if budget:
                budget.settle(grant, charged)

    async def _patiently(self, api: "BatchApi", action: Callable[[], Awaitable[T]]) -> T:
        tries = 0
        while True:
            try:
                async with api.faults():
                    return await action()
            except PassingFault as fault:
                tries += 1
                if tries > 2 * api.model.retries:
                    raise RunStopped(f"The batch API does not answer. Sent batches are on record. {fault}") from fault
                await asyncio.sleep(min(_LONGEST_POLL, fault.retry_after or _FIRST_POLL * 2 ** (tries - 1)))

    async def _find(self, api: "BatchApi", record: Record) -> str | None:
        known = {*self._collected, *(each["id"] for each in self.open)}
        return await api.find(record["tag"], len(record["calls"]), record["at"], known)

    def _api(self, identity: str) -> "BatchApi":
        from feedback_lab.calls.providers.batch_api import batch_api

        return batch_api(cast("HostedClient", self._live.client(self._models[identity])))

    def _save(self) -> None:
        self._store.save_note("batches", {"open": self.open, "collected": self._collected})


def _within_limits(api: "BatchApi", granted: list[tuple[Call, Grant]]) -> Iterator[list[tuple[Call, Grant, Any]]]:
    chunk: list[tuple[Call, Grant, Any]] = []
    size = 0
    for call, grant in granted:
        item = api.item(call.key, replace(call.request, output_cap=grant.output_cap))
        length = len(json.dumps(item)) + 1
        if chunk and (len(chunk) >= api.most_requests or size + length > api.most_bytes):
            yield chunk
            chunk, size = [], 0
        chunk.append((call, grant, item))
        size += length
    yield chunk
