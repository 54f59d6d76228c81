"""Keeps each version of an arm in the run directory, so that an edit can be compared with what it replaced."""

from datetime import date

from feedback_lab.experiment.description import arm_key
from feedback_lab.experiment.plan import Plan
from feedback_lab.loop.arm import Arm
from feedback_lab.prompts import Template
from feedback_lab.store import Manifest, Store
from feedback_lab.store.versions import ArmVersion


def keys_of_arms(plan: Plan, manifest: Manifest) -> dict[str, str]:
    """Taken before the run, since a critic or an agent may change its own state."""
    return {arm.name: arm_key(manifest, arm) for arm in plan.design.arms}


def record_versions(store: Store, plan: Plan, manifest: Manifest, keys: dict[str, str]) -> None:
    versions = store.versions()
    for arm in plan.design.arms:
        if not (finished := len(store.counted_trials(manifest, arm.name))):
            continue
        known, run, key = versions.setdefault(arm.name, []), manifest.run, keys[arm.name]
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
