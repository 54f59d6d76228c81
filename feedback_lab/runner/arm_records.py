"""What a run directory remembers of each arm: its versions, and the looks at each version.

A version is kept so that an edit can be compared with what it replaced. A look is one set of trials, judged at a fixed
size or by a sequential test. Every look is another chance of a false winner, but to run one again is no new look.
"""

import heapq
from collections.abc import Collection, Sequence
from datetime import date
from itertools import takewhile
from typing import TypedDict

from feedback_lab.experiment.description import arm_key
from feedback_lab.loop.arm import Arm
from feedback_lab.prompts import Template
from feedback_lab.store import Manifest, Store
from feedback_lab.store.manifest import ArmVersion
from feedback_lab.support.fingerprint import digest

# A smaller run, such as a first try-out, can hardly name a false winner.
_FEWEST_TRIALS = 15
_TASKS_KEPT = 30


class _Look(TypedDict):
    name: str
    trials: int
    tasks: list[str]
    """A few of them, to tell a run that has grown from one with all new tasks."""


class ArmRecords:
    """Made before the run, since a critic or an agent may change its own state, and so its arm's key."""

    def __init__(self, store: Store, arms: Sequence[Arm], manifest: Manifest) -> None:
        self._store, self._arms = store, arms
        self._keys = {arm.name: arm_key(manifest, arm) for arm in arms}
        self._looks_by_key: dict[str, list[_Look]] = store.note("looks") or {}
        # A sequential test that is allowed more rounds is still the same test.
        repeats = 1 if manifest.by_trial else manifest.repeats
        seed = manifest.protocol["seed"] if manifest.sequential else None
        self._this_look = digest([sorted(manifest.tasks), [repeats, seed]])[:8]
        this = [self._this_look] * (len(manifest.tasks) * manifest.repeats >= _FEWEST_TRIALS)
        earlier = {arm: self._earlier_looks(key, manifest) for arm, key in self._keys.items()}
        self.looks = {arm: [*trials, *this] for arm, trials in earlier.items()}
        """For each arm, the names of the looks at it, up to this run's."""
        shared = set.intersection(*map(set, earlier.values()))
        self.trials_seen = max((min(trials[name] for trials in earlier.values()) for name in shared), default=0)
        """The most trials that an earlier look at all these arms had."""

    def _earlier_looks(self, key: str, manifest: Manifest) -> dict[str, int]:
        """The number of trials in each that shares a task with this run."""
        before = takewhile(lambda look: look["name"] != self._this_look, self._looks_by_key.get(key, ()))
        return {look["name"]: look["trials"] for look in before if manifest.tasks.keys() & look["tasks"]}

    def earlier_repeats(self, manifest: Manifest) -> int:
        """The most repeats of these tasks that an earlier look at two of these arms had, if that is more than now."""
        by_arm = (self._looks_by_key.get(key, ()) for key in self._keys.values())
        trials = (
            max((look["trials"] for look in looks if manifest.tasks.keys() >= {*look["tasks"]}), default=0)
            for looks in by_arm
        )
        repeats = min(heapq.nlargest(2, trials)) // len(manifest.tasks)
        return repeats if repeats > manifest.repeats else 0

    def save_look(self, manifest: Manifest) -> None:
        tasks = sorted(manifest.tasks, key=digest)[:_TASKS_KEPT]
        for arm in manifest.arms:
            looks, trials = self._looks_by_key.setdefault(self._keys[arm.name], []), len(manifest.planned(arm))
            if trials >= _FEWEST_TRIALS and all(look["name"] != self._this_look for look in looks):
                looks.append({"name": self._this_look, "trials": trials, "tasks": tasks})
        self._store.save_note("looks", self._looks_by_key)

    def save_versions(self, manifest: Manifest, changed_agents: Collection[str]) -> None:
        """An agent's key says nothing of its code, so it has a new version when it has done something else."""
        store, versions, run = self._store, self._store.versions(), manifest.run
        for arm in self._arms:
            if not (finished := len(store.counted_trials(manifest, arm.name))):
                continue
            known, key = versions.setdefault(arm.name, []), self._keys[arm.name]
            same = next((each for each in known if each["key"] == key), None)
            if same and arm.model.identity in changed_agents:
                same["key"], same = f"{key} before run {run}", None
            if same is None:
                today = str(date.today())
                same = ArmVersion(key=key, date=today, prompts=_prompts(arm), last_run=run, finished=0, run=run)
                known.append(same)
            same["last_run"] = run
            # A smaller run of the same tasks, or one that was cut short, does not replace a larger one.
            if finished >= same["finished"] or not _is_part_of(manifest, store.manifest(same["run"])):
                same.update({"finished": finished, "run": run})
        store.save_versions(versions, manifest)


def _is_part_of(manifest: Manifest, earlier: Manifest | None) -> bool:
    return bool(earlier and earlier.k == manifest.k and manifest.tasks.items() <= earlier.tasks.items())


def _prompts(arm: Arm) -> dict[str, str]:
    parts = {"critic": arm.critic, "history": arm.history}
    templates = {name: getattr(part.given, "template", None) for name, part in parts.items() if part}
    return {name: template.source for name, template in templates.items() if isinstance(template, Template)}
