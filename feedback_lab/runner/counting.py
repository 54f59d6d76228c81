"""Decides which finished trials count while a run is incomplete, without regard to how they turned out.

Quick, cheap and already stored trials are mostly the successes. So trials run in a random order that the seed fixes,
and an arm's results count only as far as they are unbroken in that order.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from feedback_lab.store import Manifest, Store
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Episode, Task

_TO_RUN, _WAITING, _COUNTED = range(3)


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
        self._store.count_episodes(self._manifest, (self._name(position, arm) for position in positions))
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
                yield from (self._name(each, arm) for each in waiting)
                self._counted[arm] = position + 1

    def _name(self, position: int, arm: str) -> tuple[str, int, str]:
        task, repeat = self.trials[position]
        return task.id, repeat, arm
