"""Runs an experiment on a test's recording: the real loop, with recorded replies in place of models."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path

from feedback_lab.calls.gateway import Call, Sender
from feedback_lab.calls.model_history import ModelHistory
from feedback_lab.calls.model_rules import check_available
from feedback_lab.calls.pricing import at_own_price
from feedback_lab.calls.recording import Entry, Recording
from feedback_lab.calls.reuse import CallSource, from_recording, opened_sources
from feedback_lab.calls.store import Store
from feedback_lab.errors import InputError, RunStopped
from feedback_lab.experiment.plan import Plan
from feedback_lab.results.stored_run import StoredRun
from feedback_lab.runner.execution import execute
from feedback_lab.runner.options import Options
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.session import Session
from feedback_lab.types import RECORDING, Reply


@lru_cache(maxsize=256)
def _for_reading(path: Path, content: bytes) -> Recording:
    """Each test that records looks through all the other tests' files, which seldom change in between."""
    return Recording(path)


class Replay:
    def __init__(self, recording: Recording, *, record: bool) -> None:
        self.recording = recording
        self.record = record
        self.used: set[str] = set()
        self.paid: set[str] = set()
        self.missing: list[Call] = []
        self.warnings: list[str] = []
        self.texts: dict[str, str] = {}

    @cached_property
    def _neighbours(self) -> list[Recording]:
        """Other tests' calls, so that a renamed test, or a second one on the same experiment, pays nothing."""
        paths = set(self.recording.path.parents[1].glob(f"*/*{RECORDING}")) - {self.recording.path}
        return [_for_reading(path, path.read_bytes()) for path in sorted(paths)] if self.record else []

    async def run(self, plan: Plan, options: Options) -> StoredRun:
        models = plan.design.models.every()
        with opened_sources(options.reuse if self.record else (), models) as others:
            return await self._run(
                plan,
                replace(options, reuse=()),
                [*(from_recording(each, models) for each in self._neighbours), *others],
            )

    async def _run(self, plan: Plan, options: Options, others: Sequence[CallSource]) -> StoredRun:
        store, own, models = Store(), self.recording, plan.design.models.every()
        store.format = own.format
        history = ModelHistory(models, own.notes.get("models"), own.identities(), own.format)
        served: set[str] = set()
        before = set(own.entries), copy.deepcopy(own.notes)

        def recorded(call: Call) -> Entry | None:
            entries = filter(None, map(own.entries.get, history.keys(call)))
            copies = (Entry.of(call, reply) for source in others if (reply := source.reply(call)))
            return next(chain(entries, copies), None)

        async def replay_or_send(send: Sender, call: Call) -> Reply:
            if entry := recorded(call):
                reply = at_own_price(call.model, entry.reply)
                if store.reply(reply.key) is None:
                    store.save_reply(reply, call.model.identity, reply.cost)
            elif self.record:
                if not self.paid:
                    check_available(plan.design.models.in_use())
                reply = await send(call)
                self.paid.add(call.key)
            else:
                self.missing.append(call)
                raise RunStopped("A call is not recorded.")
            if entry:
                # A copy costs nothing to make again, so it can wait until the file is written at the end.
                own.entries.setdefault(reply.key, entry)
            elif reply.key not in own.entries:
                own.add(Entry.of(call, reply))
            served.add(reply.key)
            return reply

        session = Session(plan, store, options, Progress(), lambda send: partial(replay_or_send, send))
        session.calls.earlier_texts = [own.notes.get("texts", {}).get, *(source.memo for source in others)]
        self.warnings = session.history.warnings = history.warnings
        try:
            async with session.opened():
                manifest = await execute(session)
        finally:
            self.used |= served
            self.texts |= session.calls.volatile_texts
            if self.record:
                notes = {"models": history.notes} if any(history.notes.values()) else {}
                texts = own.notes.get("texts", {}) | self.texts
                own.notes = notes | ({"texts": texts} if texts else {})
                # A judge's unreadable replies must be asked for again, not replayed.
                unusable = {key for key in served if store.reply(key) is None}
                if unusable or before != (set(own.entries), own.notes):
                    own.keep(own.entries.keys() - unusable)
        if manifest.stopped and not self.missing:
            raise InputError(f"Recording stopped, and what was paid for is kept. {manifest.stopped}")
        return StoredRun(store, manifest, store.spent())

    def prune(self) -> None:
        if "texts" in self.recording.notes:
            self.recording.notes["texts"] = self.texts
        self.recording.keep(self.used)
