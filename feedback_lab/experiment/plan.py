"""Checks a whole experiment before anything is spent, and lays out its arms."""

import os
import re
import typing
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from feedback_lab.errors import InputError
from feedback_lab.experiment.components import ModelResolver, Models, components
from feedback_lab.experiment.definition import Experiment
from feedback_lab.experiment.settings import Builder
from feedback_lab.grading.checks.rubric.judge import Judge
from feedback_lab.grading.sandbox import Sandbox
from feedback_lab.loop.conversation import Conversation
from feedback_lab.loop.episode import Arm
from feedback_lab.support.fingerprint import digest
from feedback_lab.tasks import TaskSet, load_tasks
from feedback_lab.types import Task

Source = Experiment | str | os.PathLike[str]

MOST_ARMS = 1000
MOST_EPISODES = 5_000_000
_RANGES = {"k": (1, 100), "repeats": (1, 1000), "hold_out": (0, 0.9)}
_PLAIN_KEYS = (*_RANGES, "independent", "horizon", "layout", "revise_note", "seed", "name")


@dataclass(frozen=True)
class Design:
    """All that a trial needs besides its task. It travels whole to cluster workers."""

    arms: tuple[Arm, ...]
    conversation: Conversation
    judge: Judge
    sandbox: Sandbox
    models: Models


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    design: Design
    tasks: TaskSet

    @property
    def directory(self) -> Path:
        """Beside the experiment file, so that a run from another folder finds what was paid for."""
        name = re.sub(r"[^\w.-]+", "-", self.experiment.name).strip(".")
        return self.experiment.folder / "runs" / (name or "experiment")

    def uses(self, check: str) -> bool:
        return any(each.check == check for task in self.tasks.tasks for each in task.requirements)


def make_plan(source: Source, *, pin: bool = True) -> Plan:
    """Raises one InputError with every fault in the experiment, its tasks and its prompts."""
    experiment, problems = (source, []) if isinstance(source, Experiment) else Experiment.read(Path(source))
    builder = Builder(experiment, problems)
    experiment = builder.experiment = _with_sound_settings(builder)
    resolver = ModelResolver(builder, pin=pin)
    actors = resolver.actors()
    critics, histories = components(builder, "critic"), components(builder, "history")
    for axis, listed in (("critic", critics), ("history", histories)):
        for component in listed:
            if (reference := getattr(component.run, "model", None)) is not None:
                resolver.resolve(reference, axis, component.name, "model")
    tasks = _tasks(builder)
    judge = _judge(builder, resolver, tasks, next(iter(actors), None))
    sandbox = _sandbox(builder)
    in_use = len(resolver.models.known)
    for name in experiment.model:
        resolver.resolve(name)
    size = len(actors) * (len(critics) * len(histories) + experiment.independent)
    episodes = size * len(tasks.tasks) * experiment.repeats
    if size > MOST_ARMS or episodes > MOST_EPISODES:
        limits = f"{MOST_ARMS:,} arms and {MOST_EPISODES:,} episodes"
        builder.add(("models",), f"{size:,} arms and {episodes:,} episodes pass the limit of {limits}. Split it.")
    if problems:
        raise InputError(*dict.fromkeys(problems))
    arms: list[Arm] = []
    for name, model in actors.items():
        arms += [Arm(name, model, critic, history) for critic in critics for history in histories]
        arms += [Arm(name, model)] * experiment.independent
    conversation = Conversation(experiment.k, experiment.horizon, experiment.layout, experiment.revise_note)
    models = Models(resolver.models.known[:in_use], resolver.models.known[in_use:])
    return Plan(experiment, Design(tuple(arms), conversation, judge, sandbox, models), tasks)


def _with_sound_settings(builder: Builder) -> Experiment:
    """Faulty values are reported and reset, so that checking can go on."""
    hints = typing.get_type_hints(Experiment)
    defaults = Experiment(None, ())
    sound = {key: getattr(defaults, key) for key in (*_PLAIN_KEYS, "critic", "history", "model")}
    for key in sound:
        value = getattr(builder.experiment, key)
        with builder.at(key):
            if key in _PLAIN_KEYS:
                builder.checked(key, value, hints[key])
            elif not (isinstance(value, Mapping) and all(isinstance(each, Mapping) for each in value.values())):
                plural = {"critic": "critics", "history": "histories", "model": "models"}[key]
                raise InputError(f"{key} holds tables, written [{key}.NAME]. Did you mean {plural} = [...]?")
            if key in _RANGES and not _RANGES[key][0] <= value <= _RANGES[key][1]:
                raise InputError(f"{key} is {value}. Keep it from {_RANGES[key][0]} to {_RANGES[key][1]}.")
            sound[key] = value
    return replace(builder.experiment, **sound)


def _tasks(builder: Builder) -> TaskSet:
    experiment = builder.experiment
    try:
        loaded = load_tasks(experiment.tasks, experiment.folder)
    except InputError as error:
        for problem in error.problems:
            if problem.startswith(("tasks:", "tasks must")):
                builder.add(("tasks",), problem)
            else:
                builder.problems.append(problem)
        return TaskSet((), "")
    if not experiment.hold_out:
        return loaded
    return replace(loaded, tasks=tuple(_hold_out(t, experiment.hold_out, experiment.seed) for t in loaded.tasks))


def _hold_out(task: Task, share: float, seed: int) -> Task:
    shown = sorted(
        (each for each in task.requirements if not each.held_out), key=lambda r: digest([seed, task.id, r.id])
    )
    # Rounded at random, so that tasks with few requirements still hold out the share on average.
    count = int(share * len(shown) + int(digest([seed, task.id]), 16) % 1000 / 1000)
    always_shown = next((each for each in reversed(shown) if each.weight > 0), shown[-1] if shown else None)
    hidden = [each.id for each in shown if each is not always_shown][:count]
    return replace(
        task,
        requirements=tuple(replace(r, held_out=True) if r.id in hidden else r for r in task.requirements),
    )


def _judge(builder: Builder, resolver: ModelResolver, tasks: TaskSet, first_actor: str | None) -> Judge:
    given = builder.experiment.judge
    if not isinstance(given, Judge):
        given = builder.construct(Judge, given if isinstance(given, Mapping) else {"model": given}, "judge")
    judge: Judge = given or Judge()
    defaults: dict[str, Any] = {
        "model": first_actor,
        "per_criterion": True,
        "sees_task": True,
        **tasks.judging,
    }
    judge = replace(judge, **{key: value for key, value in defaults.items() if getattr(judge, key) is None})
    needed = any(each.check == "rubric" for task in tasks.tasks for each in task.requirements)
    if judge.model is not None and not resolver.models.get(judge.model):
        # A judge with no rubric to grade is checked, but needs no key.
        (resolver if needed else ModelResolver(builder, pin=False)).resolve(judge.model, "judge")
    return judge


def _sandbox(builder: Builder) -> Sandbox:
    given = builder.experiment.sandbox
    if isinstance(given, Sandbox):
        return given
    if not isinstance(given, Mapping | None):
        builder.add(("sandbox",), "sandbox is a table. Write [sandbox], with its settings below.")
        given = None
    sandbox: Sandbox = builder.construct(Sandbox, given or {}, "sandbox") or Sandbox()

    def beside_the_file(path: str) -> str:
        # Not resolved: a virtual environment's interpreter is a link, and works only by that name.
        return str((builder.experiment.folder / Path(path).expanduser()).absolute())

    python = beside_the_file(sandbox.python) if sandbox.python and "/" in sandbox.python else sandbox.python
    return replace(sandbox, python=python, readable=tuple(map(beside_the_file, sandbox.readable)))
