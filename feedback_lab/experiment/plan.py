"""Checks a whole experiment before anything is spent, and lays out its arms."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from feedback_lab.calls.gateway import Gateway
from feedback_lab.calls.own import hook
from feedback_lab.checks.check import Check, Kinds, ModelCheck
from feedback_lab.checks.gold_checks import with_gold_marked
from feedback_lab.checks.rubric.judge import Judge
from feedback_lab.checks.second_opinions import CONFIRMATIONS, judged_part
from feedback_lab.checks.verifier import TaskVerifier, kinds_used, users_kinds
from feedback_lab.coding.environment import Repository
from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.test_runs import RepositoryTests
from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.arms import Parts
from feedback_lab.experiment.builder import Builder
from feedback_lab.experiment.definition import Experiment
from feedback_lab.experiment.designs import NamedDesign
from feedback_lab.experiment.model_inputs import actor_problems, file_problems
from feedback_lab.experiment.models import ModelResolver, Models
from feedback_lab.experiment.sweeps import table_name
from feedback_lab.experiment.task_set import answer_form, loaded_tasks, no_tasks, with_first_answers
from feedback_lab.loop.arm import Arm, NamedCritic, NamedHistory
from feedback_lab.loop.limits import RequestLimits
from feedback_lab.loop.tool_answers import ToolAnswers
from feedback_lab.loop.trial import Trial
from feedback_lab.models.model import Model
from feedback_lab.models.pricing import require_prices
from feedback_lab.prompts import Template
from feedback_lab.support.arm_names import find_arm, short_names
from feedback_lab.support.files.answers import Recorded
from feedback_lab.support.secrets import keep_secret, secrets_in, secrets_in_environment
from feedback_lab.support.settings import field_values
from feedback_lab.support.user_code import TIMEOUT, is_built_in
from feedback_lab.tasks import TaskSet
from feedback_lab.tasks.answer_form import TEXT, AnswerForm
from feedback_lab.tasks.building import TASK_KEYS
from feedback_lab.tasks.kinds import built_in_checks
from feedback_lab.tasks.requirements import OPTIONS
from feedback_lab.types import TEST_COMMAND, Attempt, Task, as_text

Source = Experiment | str | os.PathLike[str]

MOST_ARMS = 1000
MOST_EPISODES = 5_000_000


@dataclass(frozen=True)
class Design:
    """All that a trial needs besides its task. It travels whole to cluster workers."""

    arms: tuple[Arm, ...]
    checks: Kinds
    """The kinds of check that the tasks use."""
    models: Models
    timeout: float
    max_detail: int | None
    recorded: Recorded
    confirmations: int = 0
    first_answers_differ: bool = False
    given_answers: int = 1
    """How many of a recorded conversation's answers an arm takes before its model answers."""

    def models_of(self, arm: Arm) -> list[Model]:
        """The actor's, and those that its critic and its history name."""
        return [arm.model, *self._named_by(arm.components)]

    def _named_by(self, components: Iterable[object]) -> list[Model]:
        return [model for each in components if (model := self.models.get(getattr(each, "model", None)))]

    def to_grade_again(self, task: Task, attempts: Sequence[Attempt]) -> tuple[Task, int] | None:
        """The part of the task on which the answer that ships is graded again, and at most how many times."""
        if not (self.confirmations and attempts and (part := judged_part(task, self.model_checks))):
            return None
        if attempts[-1].passed:
            # A first answer that all arms share decides nothing.
            return (part, self.confirmations) if len(attempts) > 1 or self.first_answers_differ else None
        # The best of several noisy scores is a lucky one too.
        has_partial_credit = len(attempts[-1].requirements) > 1
        return (part, 1) if has_partial_credit and len({each.answer for each in attempts}) > 1 else None

    def trial(self, task: Task, repeat: int, gateway: Gateway) -> Trial:
        conversations = self.recorded.get(task.id, [()])
        tests = self.checks.get(TEST_COMMAND)
        recorded, models = conversations[(repeat - 1) % len(conversations)], self.models
        trial = Trial(task, repeat, gateway, models.find, recorded, self.given_answers, prices=models.prices)
        if self.has_users_designs or any(each.check in self._users_checks for each in task.requirements):
            hook.install()
        if task.workspace and isinstance(tests, RepositoryTests):
            trial.environment_of = partial(Repository, tests.copy_maker(task), tests.first_output(task))
        elif task.tools:
            trial.environment_of = ToolAnswers
        return trial

    @cached_property
    def has_users_designs(self) -> bool:
        return not all(is_built_in(each) for arm in self.arms for each in arm.components)

    @cached_property
    def _users_checks(self) -> set[str]:
        return users_kinds(self.checks)

    def input_problems(self, tasks: Sequence[Task], arms: Sequence[Arm]) -> list[str]:
        """The tasks' tools and files that a model of these arms cannot take."""
        actors = {arm.model.identity: arm.model for arm in arms}
        problems = [problem for model in actors.values() for problem in actor_problems(model, tasks)]
        if with_files := [task for task in tasks if task.attachments]:
            critics = self._named_by(each for arm in arms if arm.critic for each in arm.critic.components)
            shown_files = [*actors.values(), *critics, *self.judge_models(with_files)]
            problems += [problem for model in shown_files for problem in file_problems(model, with_files)]
        return list(dict.fromkeys(problems))

    def judge_models(self, tasks: Iterable[Task]) -> list[Model]:
        """Those that grading these tasks would call."""
        judges = self.model_checks
        return [self.models.find(judges[name].model) for name in kinds_used(judges, tasks)]

    def verifier(self) -> TaskVerifier:
        return TaskVerifier(self.checks, self.timeout, self.max_detail)

    @property
    def model_checks(self) -> dict[str, ModelCheck[object]]:
        return {name: kind for name, kind in self.checks.items() if isinstance(kind, ModelCheck)}


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    design: Design
    tasks: TaskSet
    critics: Sequence[NamedCritic]
    histories: Sequence[NamedHistory]
    designs: Mapping[str, NamedDesign] = field(default_factory=dict)
    notes: Sequence[str] = ()
    form: AnswerForm = TEXT

    def arm(self, name: str | None) -> Arm:
        """With no name, the only one that gives feedback."""
        arms = {each.id: each for each in self.design.arms}
        designs = [each.id for each in self.design.arms if each.critic]
        if name is None and len(designs) > 1:
            names = ", ".join(short_names(list(arms)).values())
            raise InputError(f"{self.experiment.name} has several arms. Name the one to run: {names}.")
        return arms[designs[0] if name is None else find_arm(list(arms), name)]

    @property
    def directory(self) -> Path:
        """Beside the experiment file, so that a run from another folder finds what was paid for."""
        name = re.sub(r"[^\w.-]+", "-", self.experiment.name).strip(".")
        return self.experiment.folder / "runs" / (name or "experiment")


def make_plan(
    source: Source, *, pin: bool = True, live: bool = False, every_check: bool = False, proposer: object = None
) -> Plan:
    """Raises one InputError with every fault in the experiment, its tasks and its prompts.

    A `live` plan gets its tasks later, one by one. It reads no task file, and is ready for any kind of check.
    """
    experiment, unknown_keys = (source, []) if isinstance(source, Experiment) else Experiment.read(Path(source))
    builder = Builder(experiment, unknown_keys)
    experiment, resolver = builder.experiment, ModelResolver(builder, pin=pin)
    actors, parts = resolver.actors(), Parts(builder)
    critics, histories = list(parts.critics.values()), list(parts.histories.values())
    _resolve_models_of(parts, proposer, resolver)

    own_checks: Kinds = builder.own_kinds("checks", Check, [*built_in_checks(), *TASK_KEYS.keys, *OPTIONS])
    form, tasks = answer_form(builder), no_tasks(experiment.tasks)
    # If the form has faults, the tasks are not read, since they may lack only the check that it brings.
    if form and not live:
        tasks = loaded_tasks(builder, {**built_in_checks(), **own_checks}, form)
    tasks, recorded, notes = with_first_answers(builder, tasks)
    judge = _judge(builder, tasks, list(actors))
    checks = {**built_in_checks(judge, _sandbox(builder)), **own_checks}
    tasks = replace(tasks, tasks=tuple(with_gold_marked(tasks.tasks, checks)))
    used = checks if live or every_check else kinds_used(checks, tasks.tasks)
    _resolve_judges(builder, resolver, checks, used)
    all_critics = [each for critic in critics for each in critic.components]
    _require_metadata(builder, [judge, *all_critics], tasks)

    models = resolver.with_spare_tables()
    _require_a_bounded_size(builder, len(actors) * parts.arms_per_model, len(tasks.tasks))
    limits = builder.table("limits", RequestLimits) or RequestLimits()
    if limits.max_cost:
        with builder.at(("limits", "max_cost")):
            require_prices(models.in_use())
    builder.raise_any()

    arms = tuple(parts.arms(actors, recorded, limits, live=live))
    openings = {(a.id.model, a.conversation.system, a.conversation.horizon and bool(a.critic)) for a in arms}
    timeout, confirmations = experiment.timeout or TIMEOUT, confirmations_of(experiment, len(arms))
    first_answers_differ = not recorded and len(openings) > 1
    design = Design(arms, used, models, timeout, experiment.max_detail, recorded, confirmations, first_answers_differ)
    _learn_secrets(design, [*all_critics, *(each.given for each in histories)], tasks.tasks)
    for problem in design.input_problems(tasks.tasks, arms):
        builder.add(("models",), problem)
    builder.raise_any()
    return Plan(experiment, design, tasks, critics, histories, parts.designs, notes, form or TEXT)


def confirmations_of(experiment: Experiment, arms: int) -> int:
    return CONFIRMATIONS * (arms > 1) if experiment.confirmations is None else experiment.confirmations


def _resolve_models_of(parts: Parts, proposer: object, resolver: ModelResolver) -> None:
    for axis, components in (("critic", parts.critics), ("history", parts.histories)):
        for name, component in components.items():
            for each in component.components:
                if (reference := getattr(each, "model", None)) is not None:
                    resolver.resolve(reference, (axis, table_name(name), "model"))
    if proposer is not None:
        resolver.resolve(proposer, ("proposer",))


def _resolve_judges(builder: Builder, resolver: ModelResolver, checks: Kinds, used: Kinds) -> None:
    for name, kind in checks.items():
        if not isinstance(kind, ModelCheck) or resolver.models.get(kind.model):
            continue
        keys = ("judge",) if isinstance(kind, Judge) else ("checks", name)
        if kind.model is not None:
            # A model with nothing to grade is checked, but needs no key.
            (resolver if name in used else ModelResolver(builder, pin=False)).resolve(kind.model, keys)
        elif not isinstance(kind, Judge):
            builder.add(keys, f"the check {name} asks a model, so it needs a `model` setting. Add one.")


def _require_a_bounded_size(builder: Builder, arms: int, tasks: int) -> None:
    if (episodes := arms * tasks * builder.experiment.repeats) > MOST_EPISODES or arms > MOST_ARMS:
        limits = f"{MOST_ARMS:,} arms and {MOST_EPISODES:,} episodes"
        builder.add(("models",), f"{arms:,} arms and {episodes:,} episodes exceed the limit of {limits}. Split it.")


def _require_metadata(builder: Builder, components: Sequence[object], tasks: TaskSet) -> None:
    for template in (getattr(each, "template", None) for each in components):
        for key in sorted(template.metadata_keys()) if isinstance(template, Template) and tasks.tasks else ():
            if not any(key in task.metadata for task in tasks.tasks):
                known = dict.fromkeys(name for task in tasks.tasks for name in task.metadata)
                fix = suggestion(key, known) if known else "The tasks have no metadata."
                builder.add(getattr(template, "name", ""), f"no task has the metadata {key!r}. {fix}")


def _require_references(builder: Builder, judge: Judge, tasks: TaskSet) -> None:
    lacking = [task for task in tasks.tasks if not task.reference]
    if judge.sees_reference and 0 < len(lacking) == len(tasks.tasks):
        builder.add(("judge", "sees_reference"), "sees_reference is set, but no task has a reference. Give them one.")
        return
    for task in lacking[: InputError.SHOWN]:
        for each in judge.asking_for_the_reference(task)[:1]:
            builder.add(
                ("tasks",),
                f"task {task.id} has no reference, which its requirement {each.id} asks the judge about. Fill it in, "
                'or have the requirement skip such rows with when = "{{ COLUMN }}".',
            )


def _learn_secrets(design: Design, components: Sequence[object], tasks: Sequence[Task]) -> None:
    models = design.models.every()
    settings = [field_values(each) for each in (*components, *design.checks.values())]
    found = secrets_in_environment().union(secrets_in([*settings, *([each.url, each.extra] for each in models)]))
    # A task may plant a password to test whether the model gives it away, and its check must then be able to see it.
    texts = [as_text(task.messages) for task in tasks] + [r.description for task in tasks for r in task.requirements]
    keep_secret(secret for secret in found if not any(secret in text for text in texts))
    keep_secret(secret for model in models for secret in model.secrets)


def _judge(builder: Builder, tasks: TaskSet, actors: Sequence[str]) -> Judge:
    judge = builder.table("judge", Judge, short_for="model") or Judge()
    _require_references(builder, judge, tasks)
    if judge.model is None and len(actors) > 1 and kinds_used({"rubric": judge}, tasks.tasks):
        builder.add(
            ("models",),
            "several models are compared on rubrics, and a model tends to favour its own answers. Name one judge for "
            'all of them, best another model: add judge = "PROVIDER/MODEL" above any [table].',
        )
    return replace(
        judge,
        model=next(iter(actors), None) if judge.model is None else judge.model,
        per_criterion=tasks.judging.get("per_criterion", True) if judge.per_criterion is None else judge.per_criterion,
        sees_task=tasks.judging.get("sees_task", True) if judge.sees_task is None else judge.sees_task,
    )


def _sandbox(builder: Builder) -> Sandbox:
    sandbox = builder.table("sandbox", Sandbox) or Sandbox()
    if sandbox is builder.experiment.sandbox:
        return sandbox

    def beside_the_file(path: str) -> str:
        # Not resolved: a virtual environment's interpreter is a link, and works only by that name.
        return str((builder.experiment.folder / Path(path).expanduser()).absolute())

    python = beside_the_file(sandbox.python) if sandbox.python and "/" in sandbox.python else sandbox.python
    return replace(sandbox, python=python, readable=tuple(map(beside_the_file, sandbox.readable)))
