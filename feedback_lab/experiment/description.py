"""Puts a plan on record: its protocol, its warnings, and digests of its tasks."""

import dataclasses
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

from feedback_lab import critics, history_strategies
from feedback_lab.calls.providers import Model
from feedback_lab.calls.store import ArmEntry, Manifest
from feedback_lab.experiment.plan import Plan
from feedback_lab.loop.episode import Component
from feedback_lab.prompts import Template
from feedback_lab.support.fingerprint import SECRET_NAME, digest, fingerprint
from feedback_lab.support.text import plural
from feedback_lab.types import Task

_BUILT_IN_NAMES = {kind: name for name, kind in (critics.BUILT_IN | history_strategies.BUILT_IN).items()}


def manifest_of(plan: Plan, flagged: Mapping[str, str], sandbox: str | None) -> Manifest:
    experiment, design = plan.experiment, plan.design
    protocol = {
        "experiment": experiment.name,
        "tasks": {
            "source": plan.tasks.name,
            "count": len(plan.tasks.tasks),
            **plan.tasks.settings,
            "flagged": dict(flagged),
            "keep_flagged": plan.tasks.keep_flagged,
            "hold_out": experiment.hold_out,
        },
        "verifier": _verifier(plan),
        "sandbox": sandbox,
        "feedback": {arm.critic.name: _component(plan, arm.critic) for arm in design.arms if arm.critic},
        "history": {arm.history.name: _component(plan, arm.history) for arm in design.arms if arm.history},
        "models": {arm.model_name: arm.model.describe() for arm in design.arms},
        "repeats": experiment.repeats,
        "seed": experiment.seed,
        **dataclasses.asdict(design.conversation),
    }
    arms = [ArmEntry(arm.name, *arm.parts) for arm in design.arms]
    checks: dict[int, str] = {}
    tasks = {task.id: _task_digest(task, checks) for task in plan.tasks.tasks}
    warnings = [*_flag_warning(plan, flagged), *_warnings(plan)]
    return Manifest(experiment.k, experiment.repeats, tasks, arms, protocol, warnings)


def _task_digest(task: Task, checks: dict[int, str]) -> str:
    """Baselines store it, so that a change to it needs a migration."""

    def value_of(value: Any) -> Any:
        if callable(value) and id(value) not in checks:
            checks[id(value)] = fingerprint(value)
        return checks[id(value)] if callable(value) else value

    requirements = [
        [each.id, each.check, value_of(each.value), float(each.weight), each.held_out, each.critical]
        for each in task.requirements
    ]
    return digest([task.id, task.messages, requirements, task.tests, task.threshold, task.scoring])


def _verifier(plan: Plan) -> dict[str, Any]:
    checks = sorted({each.check for task in plan.tasks.tasks for each in task.requirements})
    verifier: dict[str, Any] = {"checks": checks, "rule": plan.tasks.rule}
    if "test" in checks:
        verifier["tests"] = {
            "timeout": plan.design.sandbox.timeout,
            "memory_mb": plan.design.sandbox.memory_mb,
        }
    if "rubric" in checks:
        verifier["judge"] = _settings(plan, plan.design.judge)
    return verifier


def _component(plan: Plan, component: Component) -> dict[str, Any]:
    run = component.run
    kind = _BUILT_IN_NAMES.get(type(run)) or getattr(run, "__name__", type(run).__name__)
    blind = {"blind": True} if getattr(run, "blind", False) else {}
    return {"type": kind, **blind, **_settings(plan, run)}


def _settings(plan: Plan, component: Any) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for each in dataclasses.fields(component) if dataclasses.is_dataclass(component) else ():
        value = getattr(component, each.name, None)
        if isinstance(value, Template):
            settings["prompt"] = f"{value.name} #{digest(value.source)[:6]}"
        elif each.name == "model" and (model := plan.design.models.get(value)):
            settings["model"] = model.describe()
        elif isinstance(value, str | int | float | Path) and not SECRET_NAME.search(each.name):
            settings[each.name] = value.name if isinstance(value, Path) else value
    return settings


def _flag_warning(plan: Plan, flagged: Mapping[str, str]) -> Iterator[str]:
    if flagged:
        reasons = "; ".join(f"{task} ({reason})" for task, reason in list(flagged.items())[:3])
        more = "; the JSON report lists the rest" if len(flagged) > 3 else ""
        fate = "kept" if plan.tasks.keep_flagged else "left out (keep_flagged = true keeps them)"
        yield f"{plural(len(flagged), 'task')} flagged as unsound and {fate}: {reasons}{more}."


def _warnings(plan: Plan) -> Iterator[str]:
    experiment, design = plan.experiment, plan.design
    histories = {arm.history.name: getattr(arm.history.run, "verbatim_turns", 0) for arm in design.arms if arm.history}
    if experiment.k == 1 and len(design.arms) > 1:
        yield "K = 1 leaves no revision, so no two designs can differ. Raise k."
    else:
        for (one, same_until), (other, other_same_until) in combinations(histories.items(), 2):
            if experiment.k - 1 <= (turns := min(same_until, other_same_until)) < float("inf"):
                yield (
                    f"K = {experiment.k} is too small for the histories {one} and {other} to differ: "
                    f"both send the same prompts. Raise k to {turns + 2} or more."
                )
    for name, model in {arm.model_name: arm.model for arm in design.arms}.items():
        if _is_repeatable(model) and (experiment.independent or experiment.repeats > 1):
            yield f"{name} has temperature 0 or a fixed seed, so its independent samples and repeats are near copies."
    if plan.uses("rubric") and experiment.judge is None:
        yield f"No judge is set, so {design.judge.model} grades the rubrics, its own answers included."
    for name, _ in design.models.spare:
        yield f"No setting names [model.{name}], so it applies only if a plug-in asks for it."


def _is_repeatable(model: Model) -> bool:
    return model.temperature == 0 or "seed" in model.extra
