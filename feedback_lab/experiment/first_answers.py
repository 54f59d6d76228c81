"""Matches the user's recorded answers to the experiment's tasks."""

import os
from dataclasses import replace
from pathlib import Path

from feedback_lab.errors import InputError, suggestion
from feedback_lab.experiment.builder import Builder
from feedback_lab.support.files.answers import Recorded, read_conversations
from feedback_lab.support.text import plural
from feedback_lab.support.values import shown
from feedback_lab.tasks import TaskSet
from feedback_lab.types import Columns

_SELECTORS = {"ids", "exclude", "sample", "limit"}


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
