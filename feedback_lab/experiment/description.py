"""Puts a plan on record: its protocol, its warnings, and digests of its tasks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import cast

from feedback_lab import critics
from feedback_lab.checks.check import Kinds, ModelCheck
from feedback_lab.checks.rubric.judge import Judge
from feedback_lab.checks.verifier import kinds_used
from feedback_lab.experiment.components import BUILT_IN_NAMES
from feedback_lab.experiment.plan import Plan
from feedback_lab.experiment.task_digests import grading_digests, task_digests
from feedback_lab.loop.arm import Arm, NamedCritic, NamedHistory
from feedback_lab.models.model import Model
from feedback_lab.prompts import Template
from feedback_lab.prompts.sealed_figure import sealed_figure
from feedback_lab.store import ArmEntry, Manifest
from feedback_lab.store.manifest import (
    RunProtocol,
    Settings,
    TaskFacts,
    VerifierFacts,
    design_of,
    protocol_without_secrets,
)
from feedback_lab.store.migrations import check_digest
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.fingerprint.snapshots import code_digest
from feedback_lab.support.gold import gold_keys
from feedback_lab.support.settings import field_values
from feedback_lab.support.text import plural
from feedback_lab.support.user_code import is_built_in
from feedback_lab.tasks.copies import copies_among

_NEVER_SHOWN = re.compile(r"^(key|token|sig)$", re.IGNORECASE)


def manifest_of(plan: Plan, flagged: Mapping[str, str]) -> Manifest:
    experiment, used = plan.experiment, kinds_used(plan.design.checks, plan.tasks.tasks)
    arms = [ArmEntry(**vars(arm.id)) for arm in plan.design.arms]
    protocol = protocol_without_secrets(_protocol(plan, used, flagged))
    warnings = [*_flag_warning(plan, flagged), *plan.notes, *_warnings_on_k(plan), *_warnings(plan, used)]
    manifest = Manifest(experiment.k, experiment.repeats, task_digests(plan), arms, protocol, warnings)
    (copies, one_pattern), grading = copies_among(plan.tasks.tasks), grading_digests(plan, used)
    return replace(manifest, fair_sample=True, copies=copies, one_pattern=one_pattern, grading=grading)


def _protocol(plan: Plan, used: Kinds, flagged: Mapping[str, str]) -> RunProtocol:
    experiment, design = plan.experiment, plan.design
    task_facts = {
        "source": plan.tasks.name,
        "count": len(plan.tasks.tasks),
        **plan.tasks.settings,
        "flagged": dict(flagged),
        "keep_flagged": plan.tasks.keep_flagged,
        "hold_out": experiment.hold_out,
    }
    protocol: RunProtocol = {
        "experiment": experiment.name,
        "tasks": cast(TaskFacts, task_facts),
        "verifier": _verifier(plan, used),
        "sandbox": "; ".join(filter(None, (kind.conditions() for kind in used.values()))) or None,
        "feedback": {
            each.name: _component(plan, each.given, blind=each.blind)
            | ({} if each.hide_reference else {"hide_reference": False})
            for each in plan.critics
        },
        "history": {each.name: _component(plan, each.given) for each in plan.histories},
        "models": {str(arm.id.model): arm.model.describe() for arm in design.arms if not arm.recorded},
        "repeats": experiment.repeats,
        "seed": experiment.seed,
        "k": experiment.k,
        "horizon": experiment.horizon,
        "layout": experiment.layout,
        "revise_note": experiment.revise_note,
    }
    if running := {name: each for name, each in plan.designs.items() if any(a.id.design == name for a in design.arms)}:
        protocol["designs"] = {
            name: {axis: each.part(axis) for axis in ("critic", "history")} | each.prompt_settings()
            for name, each in running.items()
        }
    if experiment.first_answers:
        protocol["first_answers"] = Path(experiment.first_answers).name
    elif plan.tasks.first_answers:
        protocol["first_answers"] = plan.tasks.name
    if gold := Counter(r.id for task in plan.tasks.tasks for r in task.requirements if r.gold and not r.held_out):
        protocol["gold_checks"] = dict(gold)
    if keys := sorted({key for task in plan.tasks.tasks for key in gold_keys(task)}):
        protocol["gold_keys"] = keys
    if design.confirmations and design.model_checks:
        protocol["confirmations"] = design.confirmations
    if limits := {name: value for name, value in vars(design.arms[0].limits.request).items() if value}:
        protocol["limits"] = limits
    protocol["file"] = experiment.file.name if experiment.file else None
    return protocol


def arm_key(manifest: Manifest, arm: Arm) -> str:
    """It changes when the arm is edited: its prompts, settings, model or code."""
    code = [code_digest(part) for part in arm.components if not is_built_in(part)]
    provider = arm.model.digest_of_code if arm.model.own_provider else None
    return digest([design_of(manifest, arm.id), arm.model.identity, provider, code])[:16]


def _verifier(plan: Plan, used: Kinds) -> VerifierFacts:
    verifier: dict[str, object] = {"checks": sorted(used), "rule": plan.tasks.rule}
    for name, kind in sorted(used.items(), key=lambda pair: isinstance(pair[1], ModelCheck)):
        code = {"code": check_digest(type(kind))[:8]} if name in plan.experiment.checks else {}
        if settings := _shown_settings(plan, kind.settings()) | code:
            verifier[kind.settings_key or name] = settings
    return cast(VerifierFacts, verifier)


def _component(plan: Plan, given: object, *, blind: bool = False) -> Settings:
    kind = BUILT_IN_NAMES.get(type(given)) or getattr(given, "__name__", type(given).__name__)
    if isinstance(given, critics.Combined):
        # Its parts' settings make it what it is.
        parts = {f"part {n}": _component(plan, part.given, blind=part.blind) for n, part in enumerate(given.parts, 1)}
        return {"type": kind, **_shown_settings(plan, field_values(given)), **parts}
    return {"type": kind, **({"blind": True} if blind else {}), **_shown_settings(plan, field_values(given))}


def _shown_settings(plan: Plan, values: Mapping[str, object]) -> Settings:
    settings: Settings = {}
    for name, value in values.items():
        if isinstance(value, Template):
            settings["prompt"] = f"{value.name} #{digest(value.source)[:6]}"
        elif name == "model" and (model := plan.design.models.get(value)):
            settings["model"] = model.describe()
        elif isinstance(value, str | int | float | Path) and not _NEVER_SHOWN.search(name):
            settings[name] = value.name if isinstance(value, Path) else value
    return settings


def _flag_warning(plan: Plan, flagged: Mapping[str, str]) -> Iterator[str]:
    if flagged:
        reasons = "; ".join(f"{task} ({reason})" for task, reason in list(flagged.items())[:3])
        more = "; the JSON report lists the rest" if len(flagged) > 3 else ""
        fate = "kept" if plan.tasks.keep_flagged else "left out (keep_flagged = true keeps them)"
        yield f"{plural(len(flagged), 'task')} flagged as unsound and {fate}: {reasons}{more}."


def _warnings_on_k(plan: Plan) -> Iterator[str]:
    k, in_matrix = plan.experiment.k, {arm.id.history for arm in plan.design.arms}
    whole = {h.name: h.verbatim_turns for h in plan.histories if h.name in in_matrix and h.verbatim_turns >= k - 1}
    if k == 1 and len(plan.design.arms) > 1:
        yield "K = 1 leaves no revision, so no two designs can differ. Raise k."
    elif len(whole) > 1 and (turns := sorted(whole.values())[-2]) < float("inf"):
        *others, last = whole
        yield (
            f"K = {k} is too small for the histories {', '.join(others)} and {last} to differ: "
            f"{'all' if others[1:] else 'both'} send the same prompts. Raise k to {turns + 2} or more."
        )


def _warnings(plan: Plan, used: Kinds) -> Iterator[str]:
    experiment, design = plan.experiment, plan.design
    for name, model in {arm.id.model: arm.model for arm in design.arms if not arm.recorded}.items():
        if is_repeatable(model) and (experiment.independent or experiment.repeats > 1):
            yield f"{name} has temperature 0 or a fixed seed, so its independent samples and repeats are near copies."
    is_named = "model" in experiment.judge if isinstance(experiment.judge, Mapping) else experiment.judge is not None
    if isinstance(judge := used.get("rubric"), Judge) and not is_named:
        yield f"No judge is set, so {judge.model} grades the rubrics, its own answers included."
    parts: list[NamedCritic | NamedHistory] = [*plan.critics, *plan.histories]
    for part in parts:
        template = getattr(part.given, "template", None)
        if isinstance(template, Template) and (sealed := sealed_figure(template.source)):
            yield f"{part.name}: {sealed} Figures on the tasks that it was tuned on flatter it."
    for defined in (name for name in experiment.design if name not in experiment.designs):
        yield f"[design.{defined}] did not run. To run it, add its name to `designs`."
    for table in (name for name, model in design.models.spare if not model.price):
        yield f"No setting names [model.{table}], so it applies only if a plug-in asks for it."


def is_repeatable(model: Model) -> bool:
    return model.temperature == 0 or "seed" in model.extra
