"""Loads tasks from a file, a public data set or Python objects, and checks them all before anything is spent."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from feedback_lab.checks.check import Kinds
from feedback_lab.errors import InputError
from feedback_lab.support.files import Layout, Record, read_records
from feedback_lab.support.files.answers import Recorded
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import as_name, shown
from feedback_lab.tasks.answer_form import TEXT, AnswerForm
from feedback_lab.tasks.building import build_task, task_fields, task_layout
from feedback_lab.tasks.choosing import chosen_ids, read_settings
from feedback_lab.tasks.datasets import DATASETS, read_dataset
from feedback_lab.tasks.datasets.dataset import Settings
from feedback_lab.tasks.each import Each
from feedback_lab.tasks.kinds import built_in_checks
from feedback_lab.tasks.requirements import RequirementReader
from feedback_lab.types import Task

__all__ = ["TaskSet", "load_tasks"]

_PROBLEMS_BEFORE_ADVICE = 20


@dataclass(frozen=True)
class TaskSet:
    tasks: tuple[Task, ...]
    name: str
    settings: Settings = field(default_factory=dict)
    """How the tasks were chosen, as JSON."""
    rule: str | None = None
    """A data set's scoring rule: "official" or "study"."""
    keep_flagged: bool = False
    judging: dict[str, bool] = field(default_factory=dict)
    """A data set's defaults for the judge: `per_criterion` and `sees_task`."""
    first_answers: Recorded | None = None
    """From `first_answer` in `[tasks.each]`, if it has that key."""


def load_tasks(source: object, base: Path, kinds: Kinds | None = None, form: AnswerForm = TEXT) -> TaskSet:
    """`source` is a path relative to `base`, an experiment's `tasks` table, or Tasks and dicts."""
    kinds = kinds or built_in_checks()
    if isinstance(source, str | os.PathLike):
        return _load_table({"path": source}, base, kinds, form)
    if isinstance(source, Mapping):
        return _load_table(source, base, kinds, form)
    if not isinstance(source, Iterable):
        raise InputError(f"tasks must be a path, a table or a list of tasks, not {shown(source)}.")
    problems, reader = Problems(), RequirementReader(kinds, base, form=form)
    tasks = _build_all(_object_records(source, task_layout(reader), problems), reader, "tasks", problems)
    return TaskSet(tuple(tasks), "Python objects")


def _load_table(table: Mapping[str, object], base: Path, kinds: Kinds, form: AnswerForm) -> TaskSet:
    problems, settings = Problems(), read_settings(table)
    name, each = settings.pop("benchmark", None), settings.pop("each", None)
    path = base / settings.pop("path") if "path" in settings else None
    # A team's gold answer need not meet every check, such as a limit on length.
    keep_flagged = settings.pop("keep_flagged", each is not None)
    if name:
        rule = settings.pop("rule", "official")
        # Only the chosen rows are built, so that `exclude` can get round a faulty one upstream.
        rows = read_dataset(name, path, {**settings, "rule": rule})
        chosen = chosen_ids([task.id for _, task in rows], settings, name)
        records = (Record(place, task_fields(task)) for place, task in rows if task.id in chosen)
        tasks = _build_all(records, RequirementReader(kinds, base, form=form), name, problems)
        return TaskSet(tuple(tasks), name, settings, rule, keep_flagged, dict(DATASETS[name].judging))
    if path is None:
        raise InputError('tasks: name a file with `path = "tasks.jsonl"`, or a `benchmark`.')
    if str(table.get("path")) in DATASETS and not path.is_file():
        raise InputError(f'tasks: for a public data set, write tasks = {{ benchmark = "{path.name}" }}.')
    reader = RequirementReader(kinds, path.parent if each is None else base, path.parent, form)
    layout = replace(task_layout(reader), sheet=settings.get("sheet"), encoding=settings.get("encoding"))
    first_answers: Recorded | None = None
    if each is not None:
        rows_as_tasks = Each(each, layout)
        tasks = _build_all(rows_as_tasks.records(path, problems), reader, path.name, problems)
        first_answers = rows_as_tasks.first_answers
    else:
        try:
            tasks = _build_all(read_records(path, layout, problems), reader, path.name, problems)
        except InputError as error:
            if not (advice := _advice_on_columns(path, base, layout)):
                raise
            raise InputError(*error.problems[:_PROBLEMS_BEFORE_ADVICE], advice) from None
    chosen = chosen_ids([task.id for task in tasks], settings, path.name)
    kept = tuple(task for task in tasks if task.id in chosen)
    return TaskSet(kept, path.name, settings, None, keep_flagged, first_answers=first_answers)


def _advice_on_columns(path: Path, base: Path, layout: Layout) -> str | None:
    """For a file that has columns of its own."""
    from feedback_lab.tasks.column_roles import BY_HAND, columns_of, has_other_columns, roles_of, tasks_table

    columns = columns_of(path, layout.of_any_columns(), Problems())
    if not has_other_columns(columns, layout):
        return None
    written = {"path": Path(os.path.relpath(path, base)).as_posix(), "sheet": layout.sheet, "encoding": layout.encoding}
    try:
        table = tasks_table({key: value for key, value in written.items() if value}, roles_of(columns))
    except InputError:
        return BY_HAND
    return f"To keep these columns, remove `tasks` from the experiment and put this at its end:\n\n{table}\n"


def _object_records(items: Iterable[object], layout: Layout, problems: Problems) -> Iterator[Record]:
    for index, item in enumerate(items):
        fields = task_fields(item) if isinstance(item, Task) else item
        if record := layout.record(f"tasks[{index}]", fields, problems):
            yield record


def _build_all(records: Iterable[Record], reader: RequirementReader, name: str, problems: Problems) -> list[Task]:
    tasks = []
    first_place: dict[str, str] = {}
    for record in records:
        task_id = ""
        with problems.at(record.place):
            task_id = record.need("id", as_name)
            if task_id in first_place:
                raise InputError(f"the id {shown(task_id)} is a duplicate of {first_place[task_id]}. Rename one.")
            first_place[task_id] = record.place
        if task := build_task(task_id, record, reader, problems):
            tasks.append(task)
    problems.raise_any()
    if not tasks:
        raise InputError(f'{name} holds no tasks. Add one such as {{"id": "t1", "prompt": "...", "contains": "..."}}.')
    return tasks
