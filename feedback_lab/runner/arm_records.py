"""What a run directory remembers of each arm: its versions, and the looks at each version.

A version is kept so that an edit can be compared with what it replaced. A look is one set of trials, judged at a fixed
size or by a sequential test. Every look is another chance of a false winner, but to run one again is no new look.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date
from itertools import takewhile
from typing import TypedDict

from feedback_lab.experiment.description import arm_key
from feedback_lab.experiment.plan import Plan
from feedback_lab.loop.arm import Arm
from feedback_lab.prompts import Template
from feedback_lab.store import Manifest, Store
from feedback_lab.store.versions import ArmVersion
from feedback_lab.support.fingerprint import digest

# A smaller run, such as a first try-out, can hardly name a false winner.
_FEWEST_TRIALS = 15
_TASKS_KEPT = 30


def keys_of_arms(plan: Plan, manifest: Manifest) -> dict[str, str]:
    """Taken before the run, since a critic or an agent may change its own state."""
    return {arm.name: arm_key(manifest, arm) for arm in plan.design.arms}


def record_versions(
    store: Store, plan: Plan, manifest: Manifest, keys: dict[str, str], changed_agents: Collection[str]
) -> None:
    """An agent's key says nothing of its code, so it has a new version when it has done something else."""
    versions = store.versions()
    for arm in plan.design.arms:
        if not (finished := len(store.counted_trials(manifest, arm.name))):
            continue
        known, run, key = versions.setdefault(arm.name, []), manifest.run, keys[arm.name]
        for earlier in (each for each in known if each["key"] == key and arm.model.identity in changed_agents):
            earlier["key"] = f"{key} before run {run}"
        if (same := next((each for each in known if each["key"] == key), None)) is None:
            same = ArmVersion(key=key, date=str(date.today()), prompts=_prompts(arm), last_run=run, finished=0, run=run)
            known.append(same)
        same["last_run"] = run
        # A smaller run of the same tasks, or one that was cut short, does not replace a larger one.
        if finished >= same["finished"] or not _is_part_of(manifest, store.manifest(same["run"])):
            same.update({"finished": finished, "run": run})
    store.save_versions(versions, manifest)


def _is_part_of(manifest: Manifest, earlier: Manifest | None) -> bool:
    return bool(earlier and earlier.k == manifest.k and manifest.tasks.items() <= earlier.tasks.items())


def _prompts(arm: Arm) -> dict[str, str]:
    templates = {
        part: getattr(getattr(getattr(arm, part), "given", None), "template", None) for part in ("critic", "history")
    }
    return {part: template.source for part, template in templates.items() if isinstance(template, Template)}


class _Look(TypedDict):
    name: str
    trials: int
    tasks: list[str]
    """A few of them, to tell a run that has grown from one with all new tasks."""


class Looks:
    def __init__(self, store: Store, manifest: Manifest, keys: Mapping[str, str]) -> None:
        """`keys` tell each arm from its earlier versions."""
        self._store = store
        self._stored: dict[str, list[_Look]] = store.note("looks") or {}
        self._keys = keys
        # A sequential test that is allowed more rounds is still the same test.
        size = [
            1 if manifest.by_trial else manifest.repeats,
            manifest.protocol["seed"] if manifest.sequential else None,
        ]
        self._name = digest([sorted(manifest.tasks), size])[:8]
        self._earlier: dict[str, list[_Look]] = {}
        for arm, key in self._keys.items():
            before = takewhile(lambda look: look["name"] != self._name, self._stored.get(key, ()))
            self._earlier[arm] = [look for look in before if not manifest.tasks.keys().isdisjoint(look["tasks"])]

    def noted_in(self, manifest: Manifest) -> Manifest:
        this = [self._name] * (len(manifest.tasks) * manifest.repeats >= _FEWEST_TRIALS)
        looks = {arm: [*(look["name"] for look in earlier), *this] for arm, earlier in self._earlier.items()}
        return replace(manifest, looks=looks)

    @property
    def trials_seen(self) -> int:
        """The most trials that an earlier look at all these arms had."""
        each_arm = [{look["name"]: look["trials"] for look in earlier} for earlier in self._earlier.values()]
        shared = set.intersection(*map(set, each_arm))
        return max((min(seen[name] for seen in each_arm) for name in shared), default=0)

    def record(self, manifest: Manifest) -> None:
        tasks = sorted(manifest.tasks, key=digest)[:_TASKS_KEPT]
        for arm in manifest.arms:
            looks, trials = self._stored.setdefault(self._keys[arm.name], []), len(manifest.planned(arm))
            if trials >= _FEWEST_TRIALS and all(look["name"] != self._name for look in looks):
                looks.append({"name": self._name, "trials": trials, "tasks": tasks})
        self._store.save_note("looks", self._stored)
