"""Runs an experiment on a test's recording: the real loop, with recorded replies in place of models."""

import copy
import os
import sys
import tempfile
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Annotated, TypeVar

import pytest

from feedback_lab.api import run_blocking
from feedback_lab.calls.budget import Budget
from feedback_lab.calls.reuse import CallSource, from_recording, opened_sources
from feedback_lab.checks.second_opinions import SECOND_OPINION
from feedback_lab.errors import NoSecondOpinion, RunStopped
from feedback_lab.experiment.plan import Plan
from feedback_lab.models.call import Call
from feedback_lab.models.model_rules import check_available
from feedback_lab.models.pricing import at_own_price, require_prices
from feedback_lab.pytest_plugin.activity import Activity
from feedback_lab.pytest_plugin.costs import cost_notice
from feedback_lab.pytest_plugin.failing import command, failing_plainly, refuse
from feedback_lab.pytest_plugin.files import mark_as_generated, stem_of
from feedback_lab.runner.execution import execute
from feedback_lab.runner.options import Options
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.scheduler import Schedule, Scheduler
from feedback_lab.runner.session import Session
from feedback_lab.store import Manifest
from feedback_lab.store.in_memory import MemoryStore
from feedback_lab.store.recording import Entry, Part, Recording, explain_absence, files_of, read_part, stems_of
from feedback_lab.support.files.writing import writing_to
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.secrets import redact
from feedback_lab.support.settings import Range, checked
from feedback_lab.support.text import printable
from feedback_lab.types import Episode, Reply, Task, Usage

__tracebackhide__ = True

T = TypeVar("T")

_UNCONFIRMED = (
    "The recording lacks the calls that grade the judge's passes again, so a lucky pass counts as solved. "
    "Add them with --feedback-record."
)
# The calls that earlier tests of this session let go, which may be a later test's now.
_PRUNED = pytest.StashKey[list[Recording]]()


@lru_cache(maxsize=256)
def _for_reading(path: Path, size: int) -> Part:
    """Each test that records looks through all the other tests' files, which at most grow."""
    return read_part(path)


class Replay:
    """One test's use of its recording, over all its runs."""

    def __init__(self, item: pytest.Item, activity: Activity) -> None:
        self._item, self._flags, self._stem = item, item.config.option, stem_of(item)
        self._pruned = item.config.stash.setdefault(_PRUNED, [])
        self.activity, self.record = activity, bool(self._flags.feedback_record)
        self.reuse = [item.config.invocation_params.dir / path for path in self._flags.feedback_reuse if self.record]
        self.used: set[str] = set()
        self.paid: set[str] = set()
        self.missing: list[Call] = []
        self.warnings: list[str] = []
        self.texts: dict[str, str] = {}

    @cached_property
    def recording(self) -> Recording:
        with self._one_recorder_at_a_time():
            return Recording(self._stem)

    def neighbours(self) -> list[Recording]:
        """Other tests' calls, so that a renamed test, or a second one on the same experiment, pays nothing."""
        if not self.record:
            return []
        folder = self._stem.parents[1]
        others = (
            Recording(stem, (_for_reading(file, file.stat().st_size) for file in files_of(stem)))
            for stem in stems_of(folder.glob("*/*"))
            if stem != self._stem
        )
        return [*others, *(each for each in self._pruned if each.stem.parents[1] == folder)]

    def run(self, work: Coroutine[object, object, T]) -> T:
        """Fails the test if a call is not recorded, or if the run stops."""
        try:
            with failing_plainly(), self._one_recorder_at_a_time(), self.stand_in_keys():
                done = run_blocking(work)
        except RunStopped as stop:
            self._require_every_call()
            lead = "Recording stopped, and what was paid for is kept." if self.record else "The replay stopped."
            refuse(f"{lead} {redact(str(stop))}")
        self._require_every_call()
        self.activity.warnings += self.warnings
        return done

    def _require_every_call(self) -> None:
        if self.missing:
            first = min(self.missing, key=lambda call: (call.attempt, call.task, call.repeat, call.key))
            absence = "\n".join([explain_absence(first, self.recording.entries.values(), self.used), *self.warnings])
            flags = "--feedback-record" + " --feedback-update" * self._flags.feedback_update
            flags += " --feedback-allow-worse" * self._flags.feedback_allow_worse
            refuse(f"{absence}\n\nTo call the model for what is missing: {command(self._item, flags)}")

    @contextmanager
    def stand_in_keys(self) -> Iterator[None]:
        """An agent's own client wants a key, though a replay sends nothing."""
        with pytest.MonkeyPatch.context() as patch:
            for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
                if not (self.record or os.environ.get(name)):
                    patch.setenv(name, "no-key-in-a-replay")
            yield

    def tell(self, message: str) -> None:
        """At once, so that there is time to stop it. Of an xdist worker's output, only standard error is shown."""
        config = self._item.config
        capture = config.pluginmanager.getplugin("capturemanager")
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            stream = sys.stderr if hasattr(config, "workerinput") else sys.stdout
            print(printable(f"\n{self._item.name}: {message}"), file=stream, flush=True)

    def finish(self) -> None:
        """Saves what was recorded, and prunes what was not used."""
        if "recording" not in vars(self):
            return
        activity, recording = self.activity, self.recording
        activity.replayed, activity.recorded = len(self.used - self.paid), len(self.paid)
        with failing_plainly(), writing_to(self._stem.parent), self._one_recorder_at_a_time():
            if self.record:
                recording.save()
            # A test that failed may have stopped before it reached the rest of its calls.
            # One that differs from its baseline may have too, and will need their first answers when it is accepted.
            if activity.passed and activity.is_its_baseline:
                activity.unused = recording.spare_calls(self.used)
            if pruning := activity.unused and self._flags.feedback_prune:
                self._pruned.append(dropped := copy.copy(recording))
                dropped.entries = {key: entry for key, entry in recording.entries.items() if key not in self.used}
                if "texts" in recording.notes:
                    recording.notes = {**recording.notes, "texts": self.texts}
                recording.prune(self.used)
            if self.record or pruning:
                mark_as_generated(self._item)

    def _one_recorder_at_a_time(self) -> AbstractContextManager[object]:
        """xdist workers, or two sessions, that record the same experiment would each pay for it."""
        if not self.record:
            return nullcontext()
        from filelock import FileLock

        return FileLock(Path(tempfile.gettempdir(), f"feedback-lab-{digest(str(self._item.path.parent))}.lock"))


class ReplayedRun:
    """One experiment or case. A gate may add repeats to its results, and `max_cost` covers them all."""

    def __init__(self, replay: Replay, plan: Plan, concurrency: int, max_cost: float | None, most_repeats: int) -> None:
        """A case has no `most_repeats`, which is then 0. It takes a few calls, which are not forecast."""
        checked("concurrency", concurrency, Annotated[int, Range(1, 1000)])
        checked("max_cost", max_cost, Annotated[float | None, Range(0)])
        self._replay, self._plan, self._most_repeats = replay, plan, most_repeats
        self._options, self._max_cost = Options(concurrency), max_cost if replay.record else None
        if self._max_cost is not None:
            require_prices(plan.design.models.every())
        self.store = MemoryStore(replay.recording.identities())
        self.spent = Usage()
        """On all the calls that it used, recorded ones too."""
        self._charged = 0.0
        # What recording will cost, until that has been said. By the arms that a gate repeats, or by none at first.
        self._notices: dict[tuple[str, ...], Callable[[int], str] | None] = {}
        self._repeating: tuple[str, ...] = ()

    async def start(self) -> Manifest:
        async with self._session() as session:
            manifest = await execute(session)
        if manifest.stopped:
            raise RunStopped(manifest.stopped)
        return manifest

    async def repeat(self, manifest: Manifest, first: int) -> None:
        """Takes the run on, from repeat `first` to as many as `manifest` plans."""
        self._repeating = tuple(arm.name for arm in manifest.arms)
        tasks = [task for task in self._plan.tasks.tasks if task.id in manifest.tasks]
        async with self._session() as session:
            await Schedule(session, session.runner, manifest, tasks, first).everything()

    async def sampled(self, samples: int) -> list[Episode]:
        """The episodes of a plan with one task and one arm. A case needs no more, and has no report."""
        trials = [(self._plan.tasks.tasks[0], repeat) for repeat in range(1, samples + 1)]
        async with self._session() as session:
            return [only for [only] in await Scheduler(session, session.runner).all_of(trials, self._plan.design.arms)]

    async def graded(self, task: Task, texts: Sequence[str]) -> list[Episode]:
        """The same text is graded once."""
        distinct = list(dict.fromkeys(texts))
        async with self._session() as session:
            await session.verifier.start([task])
            episodes = await for_each(distinct, partial(session.runner.grade, task), session.concurrency)
        return [episodes[distinct.index(text)] for text in texts]

    @asynccontextmanager
    async def _session(self) -> AsyncIterator[Session]:
        """Its calls are answered from the recording, then from other tests and runs, and only then by a model."""
        replay, own = self._replay, self._replay.recording
        session = Session(self._plan, self.store, self._options, Progress())
        if (limit := self._max_cost) is not None:
            session.live.budget = Budget(limit, self._charged, session.batches.seen, f"max_cost={limit:g}")
        served: dict[str, Reply] = {}

        async def reply(call: Call) -> Reply:
            if call.request.http:
                call = replace(call, model=call.model.unpinned())
            recorded = own.find(call) or self._copied(call, others)
            found = at_own_price(call.model, recorded) if recorded else await session.calls(call)
            served[found.key] = found
            return found

        with opened_sources(replay.reuse) as reused:
            others = [*reused, *map(from_recording, replay.neighbours())]
            session.intercept(reply, partial(self._send_and_record, session))
            session.memory.earlier = [source.memo for source in (from_recording(own), *others)]
            try:
                async with session.opened():
                    if replay.record and self._most_repeats and (arms := self._repeating) not in self._notices:
                        sources = [from_recording(own), *others]
                        self._notices[arms] = await cost_notice(session, sources, arms, self._most_repeats)
                    yield session
            finally:
                self._take_stock(session, served)

    def _copied(self, call: Call, others: Sequence[CallSource]) -> Reply | None:
        if reply := next(filter(None, (source.reply(call) for source in others)), None):
            # A copy costs nothing to make again, so it can wait until the recording is saved.
            self._replay.recording.entries[reply.key] = Entry.of(call, reply)
        return reply

    async def _send_and_record(self, session: Session, call: Call) -> Reply:
        replay = self._replay
        if call.model.this_run:
            # It runs each time. What is recorded is the calls that it makes.
            return await session.live(call)
        if not replay.record:
            if call.sample >= SECOND_OPINION:
                replay.warnings.append(_UNCONFIRMED)
                raise NoSecondOpinion
            replay.missing.append(call)
            raise RunStopped("A call is not recorded.")
        if not replay.paid:
            check_available(self._plan.design.models.in_use())
        if notice := self._notices.get(self._repeating):
            self._notices[self._repeating] = None
            replay.tell(notice(call.repeat))
        reply = await session.set_up(call)
        replay.paid.add(call.key)
        replay.recording.add(Entry.of(call, reply))
        return reply

    def _take_stock(self, session: Session, served: Mapping[str, Reply]) -> None:
        replay, own = self._replay, self._replay.recording
        usage = {call.key: call.usage for reply in served.values() for call in reply.own_calls}
        replay.used.update(served, usage)
        replay.texts |= session.memory.volatile_texts
        replay.warnings += session.memory.warnings.values()
        billed = {key: r for key, r in served.items() if r.is_a_call and r.stop != "out_of_context"}
        usage |= {key: Usage(1, r.input_tokens, r.output_tokens, r.cost) for key, r in billed.items()}
        self.spent = sum(usage.values(), self.spent)
        if session.live.budget:
            self._charged = session.live.budget.spent
        if replay.record:
            texts = own.notes.get("texts", {}) | replay.texts
            own.notes = {"texts": texts} if texts else {}
            # A judge's unreadable replies must be asked for again, and not replayed here or copied by another test.
            if unusable := served.keys() & session.gateway.discarded.keys():
                own.entries = {key: entry for key, entry in own.entries.items() if key not in unusable}
                own.save()
