"""Runs an experiment on a test's recording: the real loop, with recorded replies in place of models."""

import copy
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pytest

from feedback_lab.calls.reuse import CallSource, from_recording, opened_sources
from feedback_lab.checks.second_opinions import SECOND_OPINION
from feedback_lab.errors import InputError, NoSecondOpinion, RunStopped
from feedback_lab.experiment.plan import Plan
from feedback_lab.models.call import Call
from feedback_lab.models.model_rules import check_available
from feedback_lab.models.pricing import at_own_price
from feedback_lab.pytest_plugin.costs import Costs
from feedback_lab.runner.execution import add_repeats, budget_of, execute
from feedback_lab.runner.options import Options
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.session import Session
from feedback_lab.runner.trials import TrialRunner
from feedback_lab.store import Manifest
from feedback_lab.store.in_memory import MemoryStore
from feedback_lab.store.recording import Entry, Part, Recording, files_of, read_part, stems_of
from feedback_lab.support.secrets import redact
from feedback_lab.types import Episode, Reply, Task, Usage

_UNCONFIRMED = (
    "The recording lacks the calls that grade the judge's passes again, so a lucky pass counts as solved. "
    "Add them with --feedback-record."
)


@lru_cache(maxsize=256)
def _for_reading(path: Path, size: int) -> Part:
    """Each test that records looks through all the other tests' files, which at most grow."""
    return read_part(path)


@contextmanager
def with_stand_in_keys() -> Iterator[None]:
    """An agent's own client wants a key, though a replay sends nothing."""
    unset = [name for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY") if not os.environ.get(name)]
    with pytest.MonkeyPatch.context() as patch:
        for name in unset:
            patch.setenv(name, "no-key-in-a-replay")
        yield


class Replay:
    """One test's use of its recording, over all its runs."""

    def __init__(
        self, recording: Recording, pruned: Sequence[Recording], *, record: bool, tell: Callable[[str], None]
    ) -> None:
        """`pruned` has the calls that earlier tests of this session let go, which may be this test's now."""
        self.recording, self._pruned = recording, pruned
        self.record, self.tell = record, tell
        self.used: set[str] = set()
        self.paid: set[str] = set()
        self.missing: list[Call] = []
        self.warnings: list[str] = []
        self.texts: dict[str, str] = {}

    def has_repeats_after(self, repeat: int) -> bool:
        return any(entry.repeat > repeat for entry in self.recording.entries.values())

    def neighbours(self) -> list[Recording]:
        """Other tests' calls, so that a renamed test, or a second one on the same experiment, pays nothing."""
        own = self.recording.stem
        stems = stems_of(own.parents[1].glob("*/*")) if self.record else []
        others = (
            Recording(stem, (_for_reading(file, file.stat().st_size) for file in files_of(stem)))
            for stem in stems
            if stem != own
        )
        return [*others, *(each for each in self._pruned if self.record and each.stem.parents[1] == own.parents[1])]

    def prune(self) -> Recording:
        """Returns the calls that were dropped."""
        dropped = copy.copy(self.recording)
        dropped.entries = {key: entry for key, entry in dropped.entries.items() if key not in self.used}
        if "texts" in self.recording.notes:
            self.recording.notes = {**self.recording.notes, "texts": self.texts}
        self.recording.prune(self.used)
        return dropped


class _RecordedReplies:
    """Answers a session's calls from the recording, then from `others`, and only then from a model."""

    def __init__(self, replay: Replay, session: Session, others: Sequence[CallSource], costs: Costs | None) -> None:
        self._replay, self._own, self._session, self._others = replay, replay.recording, session, others
        self._costs = costs
        self.served: dict[str, Reply] = {}
        session.intercept(self._reply, self._send_and_record)
        session.memory.earlier = [self._own.notes.get("texts", {}).get, *(source.memo for source in others)]

    async def _reply(self, call: Call) -> Reply:
        if call.request.http:
            call = replace(call, model=call.model.unpinned())
        recorded = self._own.find(call) or self._copied(call)
        reply = at_own_price(call.model, recorded) if recorded else await self._session.calls(call)
        self.served[reply.key] = reply
        return reply

    def _copied(self, call: Call) -> Reply | None:
        for source in self._others:
            if reply := source.reply(call):
                # A copy costs nothing to make again, so it can wait until the recording is saved.
                self._own.entries[reply.key] = Entry.of(call, reply)
                return reply
        return None

    async def _send_and_record(self, call: Call) -> Reply:
        if call.model.this_run:
            # It runs each time. What is recorded is the calls that it makes.
            return await self._session.live(call)
        if not self._replay.record:
            if call.sample >= SECOND_OPINION:
                self._replay.warnings.append(_UNCONFIRMED)
                raise NoSecondOpinion
            self._replay.missing.append(call)
            raise RunStopped("A call is not recorded.")
        if not self._replay.paid:
            check_available(self._session.plan.design.models.in_use())
        if self._costs:
            self._costs.before_paying(call.repeat)
        reply = await self._session.set_up(call)
        self._replay.paid.add(call.key)
        self._own.add(Entry.of(call, reply))
        return reply


class ReplayedRun:
    """One experiment, whose results a gate may add repeats to."""

    def __init__(self, replay: Replay, plan: Plan, options: Options, most_repeats: int | None = None) -> None:
        """A case has no `most_repeats`. It takes a few calls, which are not forecast."""
        self._replay, self._plan, self._options = replay, plan, options
        self.store = MemoryStore(replay.recording.identities())
        self.spent = Usage()
        self._costs = Costs(most_repeats, replay.tell) if most_repeats and replay.record else None

    async def start(self) -> Manifest:
        async with self._session() as session:
            manifest = await execute(session)
        self._raise_if_stopped(manifest.stopped)
        return manifest

    async def repeat(self, manifest: Manifest, first: int) -> None:
        async with self._session(manifest) as session:
            stopped = await add_repeats(session, manifest, first)
        self._raise_if_stopped(stopped)

    async def sampled(self, samples: int) -> list[Episode]:
        """The episodes of a plan with one task and one arm. A case needs no more, and has no report."""
        [task] = self._plan.tasks.tasks

        async def episode(runner: TrialRunner, repeat: int) -> Episode:
            [only] = await runner(task, repeat, self._plan.design.arms)
            return only

        return await self._each(episode, samples, task)

    async def graded(self, task: Task, texts: Sequence[str]) -> list[Episode]:
        """The same text is graded once."""
        distinct = list(dict.fromkeys(texts))
        episodes = await self._each(lambda runner, n: runner.grade(task, distinct[n - 1]), len(distinct), task)
        return [episodes[distinct.index(text)] for text in texts]

    async def _each(
        self, work: Callable[[TrialRunner, int], Awaitable[Episode]], count: int, task: Task
    ) -> list[Episode]:
        found: dict[int, Episode] = {}
        async with self._session() as session:
            await session.verifier.start([task])

            async def one(number: int) -> None:
                found[number] = await work(session.runner, number)

            if self._options.has_budget:
                session.live.budget = budget_of(session)
            try:
                await for_each(range(1, count + 1), one, lambda in_flight: in_flight < session.concurrency)
            except RunStopped as stop:
                self._raise_if_stopped(redact(str(stop)))
        return [found[number] for number in sorted(found)]

    def _raise_if_stopped(self, reason: str | None) -> None:
        if reason and not self._replay.missing:
            reason = reason.replace("--max-new-cost ", "max_cost=").replace("--max-new-cost", "max_cost")
            raise InputError(f"Recording stopped, and what was paid for is kept. {reason}")

    @asynccontextmanager
    async def _session(self, repeating: Manifest | None = None) -> AsyncIterator[Session]:
        replay = self._replay
        with opened_sources(self._options.reuse if replay.record else ()) as reused:
            others = [*reused, *(from_recording(each) for each in replay.neighbours())]
            session = Session(self._plan, self.store, self._options, Progress())
            recorded = _RecordedReplies(replay, session, others, self._costs)
            try:
                async with session.opened():
                    if self._costs:
                        await self._costs.look_ahead(session, [from_recording(replay.recording), *others], repeating)
                    yield session
            finally:
                self._take_stock(session, recorded.served)

    def _take_stock(self, session: Session, served: Mapping[str, Reply]) -> None:
        replay, memory = self._replay, session.memory
        usage = {call.key: call.usage for reply in served.values() for call in reply.own_calls}
        replay.used.update(served, usage)
        replay.texts |= memory.volatile_texts
        replay.warnings += memory.warnings.values()
        billed = {key: r for key, r in served.items() if r.is_a_call and r.stop != "out_of_context"}
        usage |= {key: Usage(1, r.input_tokens, r.output_tokens, r.cost) for key, r in billed.items()}
        self.spent = sum(usage.values(), self.spent)
        if (budget := session.live.budget) and (limit := self._options.max_new_cost) is not None:
            left = max(0.0, limit - (budget.spent - budget.spent_before))
            self._options = replace(self._options, max_new_cost=left)
        if replay.record:
            self._keep(unusable=served.keys() & session.gateway.discarded.keys())

    def _keep(self, unusable: set[str]) -> None:
        own = self._replay.recording
        texts = own.notes.get("texts", {}) | self._replay.texts
        own.notes = {"texts": texts} if texts else {}
        # A judge's unreadable replies must be asked for again, and not replayed here or copied by another test.
        if unusable:
            own.entries = {key: entry for key, entry in own.entries.items() if key not in unusable}
            own.save()
