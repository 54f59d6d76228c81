"""Runs an experiment on a test's recording: the real loop, with recorded replies in place of models."""

from dataclasses import replace
from functools import cached_property, partial

from feedback_lab.calls.gateway import Call, Sender
from feedback_lab.calls.model_rules import check_available
from feedback_lab.calls.pricing import price_of_tokens
from feedback_lab.calls.store import Store
from feedback_lab.errors import InputError, RunStopped
from feedback_lab.experiment.plan import Plan
from feedback_lab.pytest_plugin.files import RECORDING
from feedback_lab.pytest_plugin.recording import Entry, Recording
from feedback_lab.results.stored_run import StoredRun
from feedback_lab.runner.execution import execute
from feedback_lab.runner.options import Options
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.session import Session
from feedback_lab.types import Reply


class Replay:
    def __init__(self, recording: Recording, *, record: bool) -> None:
        self.recording = recording
        self.record = record
        self.used: set[str] = set()
        self.paid: set[str] = set()
        self.missing: list[Call] = []

    @cached_property
    def _neighbours(self) -> dict[str, Entry]:
        """Other tests' calls, so that a renamed test, or a second one on the same experiment, pays nothing."""
        paths = sorted(set(self.recording.path.parents[1].glob(f"*/*{RECORDING}")) - {self.recording.path})
        return {key: entry for path in paths for key, entry in Recording(path).entries.items()}

    async def run(self, plan: Plan, options: Options) -> StoredRun:
        store = Store()
        served: set[str] = set()
        known = set(self.recording.entries)

        async def replay_or_send(send: Sender, call: Call) -> Reply:
            entry = self.recording.entries.get(call.key) or (self._neighbours.get(call.key) if self.record else None)
            if entry:
                reply = entry.reply
                if call.model.price and not reply.estimated:
                    reply = replace(reply, cost=price_of_tokens(call.model, reply))
                store.save_reply(reply, call.model.identity, reply.cost)
            elif self.record:
                if not self.paid:
                    check_available(plan.design.models.in_use())
                reply = await send(call)
                self.paid.add(call.key)
            else:
                self.missing.append(call)
                raise RunStopped("A call is not recorded.")
            if call.key not in self.recording.entries:
                self.recording.add(entry or Entry.of(call, reply, session.ledger.redact))
            served.add(call.key)
            return reply

        session = Session(plan, store, options, Progress(), lambda send: partial(replay_or_send, send))
        try:
            async with session.opened():
                manifest = await execute(session)
        finally:
            self.used |= served
            # A judge's unreadable replies must be asked for again, not replayed.
            unusable = {key for key in served if store.reply(key) is None} if self.record else set()
            if unusable or known != self.recording.entries.keys():
                self.recording.keep(self.recording.entries.keys() - unusable)
        if manifest.stopped and not self.missing:
            raise InputError(f"Recording stopped, and what was paid for is kept. {manifest.stopped}")
        return StoredRun(store, manifest, store.spent())
