"""The order in which trials run, and how many at once: for a run, for a gate's further repeats and for a search."""

import math
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress, count, takewhile

from feedback_lab.calls.budget import Budget
from feedback_lab.errors import Deferred, RunStopped
from feedback_lab.loop.arm import Arm
from feedback_lab.runner.counting import Count
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.session import Session
from feedback_lab.runner.stand_in import placeholder_calls
from feedback_lab.store import Manifest
from feedback_lab.types import RECORDED, Episode, Task

Trial = tuple[Task, int]
RunTrial = Callable[[Task, int, Sequence[Arm]], Awaitable[list[Episode]]]

# Trials differ in cost, so the next ones are assumed to cost this much more than the mean so far.
_CAUTION = 2.5

# With spare trials, connections stay busy while the last ones work through their attempts.
_TRIALS_PER_CONNECTION = 2

_RERUN_UNFINISHED = (
    "A later run has not finished. These figures are from the run before it, so they do not show any edit made since."
)


class Decided(RunStopped):
    """Ends the trials that ran ahead of a decision."""


@dataclass
class Scheduler:
    """Starts trials as fast as the connections and the budget allow."""

    session: Session
    run_trial: RunTrial
    _paid_trials: int = field(default=0, init=False)

    @property
    def budget(self) -> Budget | None:
        return self.session.live.budget

    async def all_of(self, trials: Sequence[Trial], arms: Sequence[Arm]) -> list[list[Episode]]:
        """All of them or none, so that what counts never depends on which finished first."""
        return await for_each(trials, lambda trial: self._run(*trial, arms), self._has_room)

    async def _run(self, task: Task, repeat: int, arms: Sequence[Arm]) -> list[Episode]:
        episodes = await self.run_trial(task, repeat, arms)
        self._paid_trials += bool(self.budget and self.budget.seen and self.session.ledger.new_calls)
        return episodes

    def _has_room(self, in_flight: int) -> bool:
        if in_flight >= _TRIALS_PER_CONNECTION * self.session.concurrency:
            return False
        if not (budget := self.budget):
            return True
        # Money spread over many half-done trials would buy no result.
        if in_flight >= 2 * self._paid_trials:
            return False
        mean = (budget.spent - budget.spent_before) / self._paid_trials
        return not mean or in_flight + 1 <= (budget.limit - budget.spent) / (mean * _CAUTION)


@dataclass
class Schedule(Scheduler):
    """Runs the trials that a manifest plans, and stores those that count."""

    manifest: Manifest
    tasks: Sequence[Task]
    """In running order."""
    first_repeat: int = 1
    previous: Manifest | None = None
    """The run that the directory's reports have shown until now."""

    def __post_init__(self) -> None:
        planned = {arm.name for arm in self.manifest.arms}
        self._arms = [arm for arm in self.session.plan.design.arms if arm.name in planned]
        self._repeats = range(self.first_repeat, self.manifest.repeats + 1)
        trials = [(task, repeat) for repeat in self._repeats for task in self.tasks]
        self.count = Count(self.session.store, self.manifest, trials)

    def save_manifest(self, *, finished: bool = False) -> bool:
        """Makes this the run that reports read, unless it is unfinished and would hide results. Returns whether it did.

        An agent runs afresh each time, so the last run's results cannot be carried over from stored calls.
        """
        store, last = self.session.store, self.previous

        def results(run: Manifest) -> int:
            return sum(len(store.counted_trials(run, arm.name)) for arm in self._arms)

        has_an_agent = any(model.this_run for model in self.session.plan.design.models.in_use())
        if last and has_an_agent and not finished and results(self.manifest) < results(last):
            store.save_manifest(replace(last, warnings=list(dict.fromkeys([_RERUN_UNFINISHED, *last.warnings]))))
            return False
        store.save_manifest(self.manifest)
        return True

    def _to_run(self, arms: Sequence[Arm]) -> Iterator[int]:
        return (at for at in range(len(self.count.trials)) if any(self.count.is_to_run(at, arm.name) for arm in arms))

    async def _finish(self, position: int, arms: Sequence[Arm]) -> None:
        wanted = [arm for arm in arms if self.count.is_to_run(position, arm.name)]
        episodes = await self._run(*self.count.trials[position], wanted)
        self.count.add(position, episodes, paid=bool(self._show(episodes)))

    def _show(self, episodes: Sequence[Episode]) -> int:
        """Returns the number of new calls that these episodes took."""
        sent = sum(self.session.calls.sent.pop((each.task, each.repeat), 0) for each in episodes)
        self.session.progress.advance(episodes, sent)
        return sent

    async def everything(self) -> None:
        """Each host's arms advance at their own pace, unless a budget needs whole trials."""
        lanes: dict[str, list[Arm]] = {}
        for arm in self._arms:
            lanes.setdefault("" if self.budget else arm.model.host, []).append(arm)

        async def lane(arms: list[Arm]) -> None:
            waiting = deque(self._to_run(arms))

            def has_room(in_flight: int) -> bool:
                # The last trials start together, or else their later attempts would leave most connections idle.
                are_last = len(waiting) < _TRIALS_PER_CONNECTION * self.session.concurrency
                return (are_last and not self.budget) or self._has_room(in_flight)

            positions = (waiting.popleft() for _ in range(len(waiting)))
            await for_each(positions, partial(self._finish, arms=arms), has_room)

        await for_each(lanes.values(), lane, len(lanes))

    async def until_decided(self, trials_seen: int) -> None:
        from feedback_lab.analysis.attempts import recorded_attempts
        from feedback_lab.runner.race import Race

        if self.manifest.by_trial:
            trials, in_a_step = self.count.trials, 1
        else:
            trials, in_a_step = [(task, n) for task in self.tasks for n in self._repeats], len(self._repeats)
        most, names = len(trials) // in_a_step, [arm.name for arm in self._arms]
        recorded = self.session.plan.design.recorded.values() if RECORDED in names else ()
        attempts = recorded_attempts([len(each) for of_a_task in recorded for each in of_a_task], self.manifest.k)
        race = Race(
            names, most, self.manifest.margin, self.manifest.looks, min(trials_seen // in_a_step, most), attempts
        )
        started = dict.fromkeys(names, 0)
        # Results are counted in order. Counting them as they finish would favour easy tasks, which finish first.
        waiting: dict[tuple[int, str], list[Episode]] = {}

        def startable() -> dict[str, int]:
            """The position of each arm's next trial, if that may start now."""
            return {name: started[name] for name, steps in race.allowed.items() if started[name] < steps * in_a_step}

        def start_next(_: object) -> Coroutine[object, object, None]:
            # Not itself a coroutine, since the trial must count as started before room is sought for another.
            ready = startable()
            position = min(ready.values(), default=0)
            arms = [arm for arm in self._arms if ready.get(arm.name) == position]
            started.update((arm.name, position + 1) for arm in arms)
            return work(position, arms)

        async def work(position: int, arms: Sequence[Arm]) -> None:
            for episode in await self._run(*trials[position], arms) if arms else ():
                waiting.setdefault((position // in_a_step, episode.arm), []).append(episode)
            while race.running and all(len(waiting.get((race.step, name), ())) == in_a_step for name in race.running):
                settled = [episode for name in race.running for episode in waiting.pop((race.step, name))]
                self.session.store.save_episodes(self.manifest, settled)
                self._show(settled)
                race.add(settled)
                self._note_stops(race.stopped_after)
            if not race.running:
                self.session.live.stop(Decided())

        def has_room(in_flight: int) -> bool:
            return self._has_room(in_flight) and bool(startable())

        try:
            await for_each(takewhile(lambda _: race.running, count()), start_next, has_room)
        except RunStopped:
            if race.running:
                raise
        await self.session.calls.finish()
        self.session.live.resume()

    def _note_stops(self, stopped_after: Mapping[str, int]) -> None:
        if any(arm.stopped_after != stopped_after.get(arm.name) for arm in self.manifest.arms):
            entries = [replace(arm, stopped_after=stopped_after.get(arm.name)) for arm in self.manifest.arms]
            self.manifest = replace(self.manifest, arms=entries)
            self.save_manifest()

    async def in_batches(self) -> None:
        """Each pass runs the loop until every episode waits for a reply. The next pass finds them stored."""
        positions, design, batches = list(self._to_run(self._arms)), self.session.plan.design, self.session.batches
        if live := ", ".join(each.id for each in design.models.in_use() if each.url and not each.service.has_batches):
            self.session.progress.tell(f"Warning: {live} cannot use batches, and will be called at full price.")
        a_trial = await placeholder_calls(design, self.tasks[0]) if self.budget else []

        async def is_deferred(position: int) -> bool:
            try:
                await self._finish(position, self._arms)
            except Deferred:
                return True
            return False

        while positions:
            affordable = self.budget.trials_in_batches(a_trial) if self.budget else math.inf
            size = max(1, int(min(len(positions), affordable)))
            with batches.gathering():
                deferred = await for_each(positions[:size], is_deferred, self.session.concurrency)
            waiting = list(compress(positions, deferred))
            positions = waiting + positions[size:]
            if waiting:
                await batches.send_wave(self.budget, self.session.calls.unclaimed, set(map(self.count.name, waiting)))
