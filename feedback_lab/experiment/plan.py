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
from feedback_lab.coding.repository_tasks import holding_out_tests
from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.test_runs import RepositoryTests
from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.arms import Parts, lay_out_arms
from feedback_lab.experiment.builder import Builder
from feedback_lab.experiment.components import entries, named_critics, named_histories, own_parts, table_name
from feedback_lab.experiment.definition import Experiment
from feedback_lab.experiment.designs import NamedDesign, named_designs
from feedback_lab.experiment.first_answers import with_first_answers
from feedback_lab.experiment.model_inputs import actor_problems, file_problems
from feedback_lab.experiment.models import ModelResolver, Models
from feedback_lab.loop.arm import Arm, NamedCritic, NamedHistory
from feedback_lab.loop.limits import RequestLimits
from feedback_lab.loop.tool_answers import ToolAnswers
from feedback_lab.loop.trial import Trial
from feedback_lab.models.model import Model
from feedback_lab.models.pricing import require_prices
from feedback_lab.prompts import Template
from feedback_lab.support.arm_names import find_arm, short_names
from feedback_lab.support.files.answers import Recorded
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.secrets import keep_secret, secrets_in, secrets_in_environment
from feedback_lab.support.settings import field_values, setting_problems
from feedback_lab.support.user_code import TIMEOUT, is_built_in
from feedback_lab.support.values import read
from feedback_lab.tasks import TaskSet, load_tasks
from feedback_lab.tasks.answer_form import TEXT, AnswerForm, Output, as_tools, form_of
from feedback_lab.tasks.building import TASK_KEYS
from feedback_lab.tasks.datasets import DATASETS
from feedback_lab.tasks.kinds import built_in_checks
from feedback_lab.tasks.requirements import OPTIONS
from feedback_lab.types import TEST_COMMAND, Attempt, Task, as_text

Source = Experiment | str | os.PathLike[str]

MOST_ARMS = 1000
MOST_EPISODES = 5_000_000
# Their faults are reported as their parts are built, with more to say than a type.
_CHECKED_LATER = ("models", "critics", "histories", "designs", "checks", "providers", "first_answers")
_TABLE_KEYS = {"critic": "critics", "history": "histories", "model": "models", "design": "designs"}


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
        return [arm.model, *filter(None, (self.models.get(getattr(part, "model", None)) for part in arm.components))]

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
        trial = Trial(
            task,
            repeat,
            gateway,
            self.models.find,
            conversations[(repeat - 1) % len(conversations)],
            self.given_answers,
            prices=self.models.prices,
        )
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
            critics = (
                self.models.get(getattr(each, "model", None))
                for arm in arms
                if arm.critic
                for each in arm.critic.components
            )
            shown_files = [*actors.values(), *filter(None, critics), *self.judge_models(with_files)]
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
    builder = Builder(experiment)
    builder.found += unknown_keys
    experiment = builder.experiment = _with_sound_settings(builder)
    resolver = ModelResolver(builder, pin=pin)
    actors = resolver.actors()
    designs = dict(named_designs(builder))
    critics = named_critics(builder, {name: design.critic for name, design in designs.items()})
    histories = named_histories(builder, {name: design.history for name, design in designs.items()})
    for axis, listed in (("critic", critics), ("history", histories)):
        for component in listed:
            for reference in (getattr(each, "model", None) for each in component.components):
                if reference is not None:
                    resolver.resolve(reference, (axis, table_name(component.name), "model"))
    if proposer is not None:
        resolver.resolve(proposer, ("proposer",))
    own_checks: Kinds = own_parts(builder, "checks", Check, [*built_in_checks(), *TASK_KEYS.keys, *OPTIONS])
    form = _answer_form(builder)
    tasks = _no_tasks(experiment) if live or not form else _tasks(builder, {**built_in_checks(), **own_checks}, form)
    tasks, recorded, notes = with_first_answers(builder, tasks)
    judge = _judge(builder, tasks, list(actors))
    checks = {**built_in_checks(judge, _sandbox(builder)), **own_checks}
    _require_references(builder, judge, tasks)
    tasks = replace(tasks, tasks=tuple(with_gold_marked(tasks.tasks, checks)))
    used = checks if live or every_check else kinds_used(checks, tasks.tasks)
    for name, kind in checks.items():
        if isinstance(kind, ModelCheck):
            _resolve_model_of(builder, resolver, name, kind, needed=name in used)
    all_critics = [each for critic in critics for each in critic.components]
    _require_metadata(builder, [judge, *all_critics], tasks)
    in_use = len(resolver.models.known)
    for name in experiment.model:
        resolver.resolve(name)
    matrix = _matrix(experiment, critics, histories)
    size = len(actors) * (len(matrix) + len(designs) + experiment.independent)
    episodes = size * len(tasks.tasks) * experiment.repeats
    if size > MOST_ARMS or episodes > MOST_EPISODES:
        limits = f"{MOST_ARMS:,} arms and {MOST_EPISODES:,} episodes"
        builder.add(("models",), f"{size:,} arms and {episodes:,} episodes pass the limit of {limits}. Split it.")
    request_limits = _limits(builder, [model for _, model in resolver.models.known[:in_use]])
    builder.raise_any()
    parts = Parts({c.name: c for c in critics}, {h.name: h for h in histories}, matrix, designs)
    arms = lay_out_arms(experiment, actors, parts, recorded, request_limits, live=live)
    models = Models(resolver.models.known[:in_use], resolver.models.known[in_use:])
    design = Design(tuple(arms), used, models, experiment.timeout or TIMEOUT, experiment.max_detail, recorded)
    openings = {(a.id.model, a.conversation.system, a.conversation.horizon and bool(a.critic)) for a in arms}
    design = replace(
        design,
        confirmations=confirmations_of(experiment, len(arms)),
        first_answers_differ=not recorded and len(openings) > 1,
    )
    _learn_secrets(design, [*all_critics, *(each.given for each in histories)], tasks.tasks)
    for problem in design.input_problems(tasks.tasks, arms):
        builder.add(("models",), problem)
    builder.raise_any()
    return Plan(experiment, design, tasks, critics, histories, designs, notes, form or TEXT)


def confirmations_of(experiment: Experiment, arms: int) -> int:
    return CONFIRMATIONS * (arms > 1) if experiment.confirmations is None else experiment.confirmations


def _matrix(
    experiment: Experiment, critics: Sequence[NamedCritic], histories: Sequence[NamedHistory]
) -> list[tuple[NamedCritic, NamedHistory]]:
    """Leaves out the parts that only a design names."""
    if not experiment.has_matrix:
        return []
    # With a builder of its own, since the lists' faults are reported already.
    listed = {key: dict(entries(Builder(experiment), key)) for key in ("critics", "histories")}

    def is_listed(name: str, key: str) -> bool:
        return name in listed[key] or table_name(name) in listed[key]

    return [
        (c, h) for c in critics if is_listed(c.name, "critics") for h in histories if is_listed(h.name, "histories")
    ]


def _no_tasks(experiment: Experiment) -> TaskSet:
    name = experiment.tasks.get("benchmark") if isinstance(experiment.tasks, Mapping) else None
    return TaskSet((), "", judging=dict(DATASETS[name].judging) if name in DATASETS else {})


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
    texts = [
        text for task in tasks for text in (as_text(task.messages), *(each.description for each in task.requirements))
    ]
    keep_secret(secret for secret in found if not any(secret in text for text in texts))
    keep_secret(secret for model in models for secret in model.secrets)


def _with_sound_settings(builder: Builder) -> Experiment:
    """Faulty values are reported and reset, so that checking can go on."""
    experiment, defaults = builder.experiment, Experiment(None, ())
    for key, problem in setting_problems(experiment).items():
        if key in _TABLE_KEYS:
            problem = f"{key} holds tables, written [{key}.NAME]. Did you mean {_TABLE_KEYS[key]} = [...]?"
        if key not in _CHECKED_LATER:
            builder.add((key,), problem)
            experiment = replace(experiment, **{key: getattr(defaults, key)})
    return experiment


def _answer_form(builder: Builder) -> AnswerForm | None:
    """None if it has faults. The tasks are then not read, since they may lack only the check that it brings."""
    experiment, given = builder.experiment, builder.experiment.output
    with builder.at(("tools",) if given is None else ("output",)):
        if given is None:
            return AnswerForm(read("tools", experiment.tools or (), partial(as_tools, folder=experiment.folder)))
        if experiment.tools is not None:
            raise InputError("an experiment has tools or an [output], not both. Remove one.")
        output = builder.construct(Output, given if isinstance(given, Mapping) else {"schema": given}, ("output",))
        return form_of(output, experiment.folder) if output else None
    return None


def _tasks(builder: Builder, kinds: Kinds, form: AnswerForm) -> TaskSet:
    experiment = builder.experiment
    try:
        loaded = load_tasks(experiment.tasks, experiment.folder, kinds, form)
    except InputError as error:
        for problem in error.problems:
            if problem.startswith(("tasks:", "tasks must")):
                builder.add(("tasks",), problem)
            else:
                builder.found.append(problem)
        return TaskSet((), "")
    if not experiment.hold_out:
        return loaded
    return replace(loaded, tasks=tuple(_hold_out(t, experiment.hold_out, experiment.seed) for t in loaded.tasks))


def _hold_out(task: Task, share: float, seed: int) -> Task:
    if task.workspace:
        return holding_out_tests(task, share, seed)
    shown = sorted(
        (each for each in task.requirements if not each.held_out), key=lambda r: digest([seed, task.id, r.id])
    )
    # Rounded at random, so that tasks with few requirements still hold out the share on average.
    count = int(share * len(shown) + int(digest([seed, task.id]), 16) % 1000 / 1000)
    always_shown = next((each for each in reversed(shown) if each.weight > 0), shown[-1] if shown else None)
    hidden = [each.id for each in shown if each is not always_shown][:count]
    return replace(
        task, requirements=tuple(replace(r, held_out=True) if r.id in hidden else r for r in task.requirements)
    )


def _judge(builder: Builder, tasks: TaskSet, actors: Sequence[str]) -> Judge:
    given = builder.experiment.judge
    table = given if isinstance(given, Mapping) else {"model": given}
    judge = given if isinstance(given, Judge) else builder.construct(Judge, table, ("judge",)) or Judge()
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


def _resolve_model_of(
    builder: Builder, resolver: ModelResolver, name: str, kind: ModelCheck[object], *, needed: bool
) -> None:
    keys = ("judge",) if isinstance(kind, Judge) else ("checks", name)
    if kind.model is None and keys[0] == "checks":
        builder.add(keys, f"the check {name} asks a model, so it needs a `model` setting. Add one.")
    elif kind.model is not None and not resolver.models.get(kind.model):
        # A model with nothing to grade is checked, but needs no key.
        (resolver if needed else ModelResolver(builder, pin=False)).resolve(kind.model, keys)


def _limits(builder: Builder, models: Sequence[Model]) -> RequestLimits:
    if not isinstance(given := builder.experiment.limits, Mapping | None):
        builder.add(("limits",), "limits is a table. Write [limits], with deadline or max_cost below.")
        given = None
    limits = builder.construct(RequestLimits, given or {}, ("limits",)) or RequestLimits()
    if limits.max_cost:
        with builder.at(("limits", "max_cost")):
            require_prices(models)
    return limits


def _sandbox(builder: Builder) -> Sandbox:
    given = builder.experiment.sandbox
    if isinstance(given, Sandbox):
        return given
    if not isinstance(given, Mapping | None):
        builder.add(("sandbox",), "sandbox is a table. Write [sandbox], with its settings below.")
        given = None
    sandbox = builder.construct(Sandbox, given or {}, ("sandbox",)) or Sandbox()

    def beside_the_file(path: str) -> str:
        # Not resolved: a virtual environment's interpreter is a link, and works only by that name.
        return str((builder.experiment.folder / Path(path).expanduser()).absolute())

    python = beside_the_file(sandbox.python) if sandbox.python and "/" in sandbox.python else sandbox.python
    return replace(sandbox, python=python, readable=tuple(map(beside_the_file, sandbox.readable)))
