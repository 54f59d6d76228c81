"""An experiment's tasks, with the form of their answers, what they hold out, and their recorded first answers."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from feedback_lab.checks.check import Kinds
from feedback_lab.coding.repository_tasks import holding_out_tests
from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.builder import Builder
from feedback_lab.support.files.answers import Recorded, read_conversations
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.text import plural
from feedback_lab.support.values import read, shown
from feedback_lab.tasks import TaskSet, load_tasks
from feedback_lab.tasks.answer_form import AnswerForm, Output, as_tools, form_of
from feedback_lab.tasks.datasets import DATASETS
from feedback_lab.types import Columns, Task

_SELECTORS = {"ids", "exclude", "sample", "limit"}


def answer_form(builder: Builder) -> AnswerForm | None:
    """None if it has faults."""
    experiment = builder.experiment
    with builder.at(("tools",) if experiment.output is None else ("output",)):
        if experiment.output is None:
            return AnswerForm(read("tools", experiment.tools or (), partial(as_tools, folder=experiment.folder)))
        if experiment.tools is not None:
            raise InputError("an experiment has tools or an [output], not both. Remove one.")
        if output := builder.table("output", Output, short_for="schema"):
            return form_of(output, experiment.folder)
    return None


def no_tasks(source: object) -> TaskSet:
    """It still has a data set's defaults for the judge."""
    name = source.get("benchmark") if isinstance(source, Mapping) else None
    return TaskSet((), "", judging=dict(DATASETS[name].judging) if isinstance(name, str) and name in DATASETS else {})


def loaded_tasks(builder: Builder, kinds: Kinds, form: AnswerForm) -> TaskSet:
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
    visible = sorted((r for r in task.requirements if not r.held_out), key=lambda r: digest([seed, task.id, r.id]))
    # Rounded at random, so that tasks with few requirements still hold out the share on average.
    count = int(share * len(visible) + int(digest([seed, task.id]), 16) % 1000 / 1000)
    always_visible = ([each for each in visible if each.weight > 0] or visible)[-1:]
    hidden = [each.id for each in visible if each not in always_visible][:count]
    requirements = (replace(each, held_out=True) if each.id in hidden else each for each in task.requirements)
    return replace(task, requirements=tuple(requirements))


def with_first_answers(builder: Builder, tasks: TaskSet) -> tuple[TaskSet, Recorded, list[str]]:
    """The tasks that have a first answer, their conversations, and what the report should say of the rest."""
    experiment, given = builder.experiment, builder.experiment.first_answers
    if (given is None and tasks.first_answers is None) or not tasks.tasks:
        return tasks, {}, []
    recorded = tasks.first_answers or {}
    with builder.at(("first_answers",)):
        if given is None:
            if not recorded:
                raise InputError("first_answer in [tasks.each] is empty in every row. Remove it.")
        elif tasks.first_answers is not None:
            raise InputError("first_answers names a file, and [tasks.each] has a first_answer too. Keep one.")
        elif isinstance(given, str | os.PathLike):
            path = experiment.folder / Path(given).expanduser()
            # One table often holds both the tasks and their answers.
            reading = tasks.settings if path.name == tasks.name else {}
            recorded = read_conversations(path, reading.get("sheet"), reading.get("encoding"))
        else:
            raise InputError('first_answers is a path, as in first_answers = "failures.jsonl".')
    ids = dict.fromkeys(task.id for task in tasks.tasks)
    unknown = [] if _SELECTORS & tasks.settings.keys() else [task for task in recorded if task not in ids]
    for task in unknown[: InputError.SHOWN]:
        builder.add(recorded[task][0][0].place, f"there is no task {shown(task)}. {suggestion(task, ids)}")
    kept = tuple(task for task in tasks.tasks if task.id in recorded)
    if recorded and not kept and not unknown:
        builder.add(("first_answers",), "none of the chosen tasks has a first answer. Choose others.")
    recorded = {task.id: recorded[task.id] for task in kept}
    for each in kept:
        # In a table of failures, the column `answer` is the product's own, and not the right one.
        if isinstance(each.metadata, Columns) and each.metadata.get("answer") == recorded[each.id][0][0].answer:
            each.metadata.holding_gold -= {"answer"}
    notes = []
    if left_out := len(tasks.tasks) - len(kept):
        notes.append(f"Left out {plural(left_out, 'task')} with no first answer.")
    if (most := max(map(len, recorded.values()), default=0)) > experiment.repeats:
        notes.append(f"Each repeat takes one of a task's first answers. To use them all, set repeats = {most}.")
    return replace(tasks, tasks=kept), recorded, notes
