"""Decides which finished trials count while a run is incomplete, without regard to how they turned out.

Quick, cheap and already stored trials are mostly the successes. So trials run in a random order that the seed fixes,
and an arm's results count only as far as they are unbroken in that order.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from feedback_lab.calls.gateway import Gateway
from feedback_lab.calls.stored import StoredReplies
from feedback_lab.errors import EpisodeError
from feedback_lab.models.call import Call
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.session import Session
from feedback_lab.store import NOT_RUN, Manifest, Store
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Episode, Reply, Task

_TO_RUN, _WAITING, _COUNTED = range(3)

_NOT_STORED = "a call is not stored"


def in_random_order(tasks: Iterable[Task], seed: int) -> list[Task]:
    return sorted(tasks, key=lambda task: digest([seed, task.id]))


class Count:
    """Trials are named by their position in `trials`."""

    def __init__(self, store: Store, manifest: Manifest, trials: Sequence[tuple[Task, int]]) -> None:
        self._store, self._manifest, self.trials = store, manifest, trials
        self._states = {arm.name: bytearray(len(trials)) for arm in manifest.arms}
        self._paid = bytearray(len(trials))
        self._unbroken = dict.fromkeys(self._states, 0)
        self._counted = dict.fromkeys(self._states, 0)

    def is_to_run(self, position: int, arm: str) -> bool:
        return self._states[arm][position] == _TO_RUN

    def hold(self, episodes: Sequence[Episode]) -> None:
        self._store.save_episodes(self._manifest, episodes, waiting=True)

    def count_held(self, arm: str, positions: Collection[int], *, to_run_again: Collection[int]) -> None:
        """For results that were a fair sample in an earlier run."""
        self._store.count_episodes(self._manifest, ((*self.name(position), arm) for position in positions))
        for position in positions:
            self._states[arm][position] = _TO_RUN if position in to_run_again else _COUNTED

    def add(self, position: int, episodes: Sequence[Episode], *, paid: bool) -> None:
        self.hold(episodes)
        self._paid[position] |= paid
        for episode in episodes:
            self._states[episode.arm][position] = _WAITING
        if due := [name for episode in episodes for name in self._now_due(episode.arm)]:
            self._store.count_episodes(self._manifest, due)

    def _now_due(self, arm: str) -> Iterator[tuple[str, int, str]]:
        states = self._states[arm]
        while (position := self._unbroken[arm]) < len(states) and states[position] != _TO_RUN:
            self._unbroken[arm] += 1
            # Trials that needed no new call wait for one that did. Alone, they would be the ones solved at once.
            if self._paid[position] or position == len(states) - 1:
                waiting = (each for each in range(self._counted[arm], position + 1) if states[each] == _WAITING)
                yield from ((*self.name(each), arm) for each in waiting)
                self._counted[arm] = position + 1

    def name(self, position: int) -> tuple[str, int]:
        task, repeat = self.trials[position]
        return task.id, repeat


async def _refuse(call: Call) -> Reply:
    raise EpisodeError(_NOT_STORED)


@dataclass
class _Group:
    """One arm's trials that are kept or dropped together."""

    positions: set[int] = field(default_factory=set)
    to_run_again: set[int] = field(default_factory=set)
    whole: bool = True


async def carry_over(session: Session, count: Count, manifest: Manifest, previous: Manifest) -> int:
    """Before any call is sent, rebuilds the last run's results that still hold, so that a stop cannot take them away.

    An arm keeps the trials that counted before, but only if all of them can be rebuilt from stored calls. After an
    edit, the few that can be are those solved at once. Returns the number of episodes that need no more work.
    """
    store, arms = session.store, session.plan.design.arms
    stored_only = Gateway(StoredReplies(store, _refuse, session.calls.elsewhere), session.memory)
    runner = replace(session.runner, gateway=stored_only)
    entries = {entry.name: entry for entry in previous.arms}
    edited = {task for task, content in manifest.tasks.items() if previous.tasks.get(task, content) != content}
    # Edited tasks are a group of their own, so that an edit to one task leaves the rest standing.
    groups = {(arm.name, is_edited): _Group() for arm in arms for is_edited in (False, True)}
    for arm in arms:
        counted = store.counted_trials(previous, arm.name) if previous.fair_sample or previous.sequential else set()
        for position, (task, repeat) in enumerate(count.trials):
            was_planned = task.id in previous.tasks and repeat <= previous.repeats
            if (task.id, repeat) in counted if counted else was_planned:
                groups[arm.name, task.id in edited].positions.add(position)

    def as_before(episode: Episode) -> Episode | None:
        """An episode that stops at a missing call, if the last run took it no further."""
        if episode.arm not in entries:
            return None
        [before] = store.episodes(previous, entries[episode.arm], [(episode.task, episode.repeat)])
        answers, answers_before = ([each.answer for each in side.attempts] for side in (episode, before))
        if before.error == NOT_RUN or answers != answers_before:
            return None
        if before.error or before.out_of_context:
            return replace(episode, error=before.error, out_of_context=before.out_of_context)
        return replace(episode, error=f"not run past attempt {previous.k} yet") if len(answers) == previous.k else None

    async def rebuild(position: int) -> None:
        task, repeat = count.trials[position]
        group_of = {arm.name: groups[arm.name, task.id in edited] for arm in arms}
        wanted = [arm for arm in arms if group_of[arm.name].whole and position in group_of[arm.name].positions]
        kept = []
        for episode in await runner(task, repeat, wanted) if wanted else ():
            if episode.error != _NOT_STORED:
                kept.append(episode)
            elif unfinished := as_before(episode):
                kept.append(unfinished)
                group_of[episode.arm].to_run_again.add(position)
            else:
                group_of[episode.arm].whole = False
        count.hold(kept)

    await for_each(range(len(count.trials)), rebuild, session.concurrency)
    done = 0
    for (name, _), group in groups.items():
        if group.whole and groups[name, False].whole:
            count.count_held(name, group.positions, to_run_again=group.to_run_again)
            done += len(group.positions) - len(group.to_run_again)
    return done
