"""Loads tasks from a file, a public data set or Python objects, and checks them all before anything is spent."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from feedback_lab.checks.check import Kinds
from feedback_lab.errors import InputError
from feedback_lab.support.files import Layout, Record, read_records
from feedback_lab.support.files.answers import Recorded
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import shown
from feedback_lab.tasks.answer_form import TEXT, AnswerForm
from feedback_lab.tasks.building import TaskBuilder, task_fields
from feedback_lab.tasks.choosing import chosen_ids, read_settings
from feedback_lab.tasks.datasets import DATASETS
from feedback_lab.tasks.datasets.dataset import Settings
from feedback_lab.tasks.each import Each
from feedback_lab.tasks.kinds import built_in_checks
from feedback_lab.types import Task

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
    if isinstance(source, str | os.PathLike | Mapping):
        settings = read_settings(source if isinstance(source, Mapping) else {"path": source})
        if "benchmark" in settings:
            return _of_dataset(settings, base, TaskBuilder(kinds, form, base, base))
        return _of_file(settings, base, kinds, form)
    if not isinstance(source, Iterable):
        raise InputError(f"tasks must be a path, a table or a list of tasks, not {shown(source)}.")
    problems, builder = Problems(), TaskBuilder(kinds, form, base, base)
    items = (task_fields(item) if isinstance(item, Task) else item for item in source)
    records = (builder.layout.record(f"tasks[{index}]", item, problems) for index, item in enumerate(items))
    return TaskSet(tuple(builder.build_all(filter(None, records), "tasks", problems)), "Python objects")


def _of_dataset(settings: Settings, base: Path, builder: TaskBuilder) -> TaskSet:
    name, rule = settings.pop("benchmark"), settings.pop("rule", "official")
    path, keep_flagged = settings.pop("path", None), settings.pop("keep_flagged", False)
    rows = DATASETS[name].read(name, path and base / path, {**settings, "rule": rule})
    # Only the chosen rows are built, so that `exclude` can get round a faulty one upstream.
    chosen = chosen_ids([task.id for _, task in rows], settings, name)
    records = (Record(place, task_fields(task)) for place, task in rows if task.id in chosen)
    tasks = builder.build_all(records, name, Problems())
    return TaskSet(tuple(tasks), name, settings, rule, keep_flagged, dict(DATASETS[name].judging))


def _of_file(settings: Settings, base: Path, kinds: Kinds, form: AnswerForm) -> TaskSet:
    if (written := settings.pop("path", None)) is None:
        raise InputError('tasks: name a file with `path = "tasks.jsonl"`, or a `benchmark`.')
    path, table = base / written, settings.pop("each", None)
    if str(written) in DATASETS and not path.is_file():
        raise InputError(f'tasks: for a public data set, write tasks = {{ benchmark = "{path.name}" }}.')
    # A team's gold answer need not meet every check, such as a limit on length.
    keep_flagged = settings.pop("keep_flagged", table is not None)
    problems, builder = Problems(), TaskBuilder(kinds, form, path.parent if table is None else base, path.parent)
    layout = replace(builder.layout, sheet=settings.get("sheet"), encoding=settings.get("encoding"))
    each = None if table is None else Each(table, layout)
    records = each.records(path, problems) if each else read_records(path, layout, problems)
    try:
        tasks = builder.build_all(records, path.name, problems)
    except InputError as error:
        if each or not (advice := _advice_on_columns(path, base, layout)):
            raise
        raise InputError(*error.problems[:_PROBLEMS_BEFORE_ADVICE], advice) from None
    chosen = chosen_ids([task.id for task in tasks], settings, path.name)
    kept = tuple(task for task in tasks if task.id in chosen)
    return TaskSet(kept, path.name, settings, None, keep_flagged, first_answers=each.first_answers if each else None)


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
