"""Makes a task of one live input, as the experiment makes one of a line or a row."""

import uuid
from collections.abc import Mapping
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.grading.check import Kinds
from feedback_lab.support.files import Record
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import as_mapping, as_name, read, shown
from feedback_lab.tasks.building import build_task, task_fields, task_layout
from feedback_lab.tasks.each import Each
from feedback_lab.tasks.requirements import RequirementReader
from feedback_lab.types import Task

_PLACE = "the task"


class LiveTasks:
    def __init__(self, source: object, base: Path, kinds: Kinds) -> None:
        """`source` is the experiment's `tasks`. No file of it is read."""
        table = source if isinstance(source, Mapping) else {"path": source}
        path, each = table.get("path"), table.get("each")
        tasks_folder = (base / path).parent if isinstance(path, str | Path) else base
        self._reader = RequirementReader(kinds, tasks_folder if each is None else base, tasks_folder)
        self._layout = task_layout(self._reader)
        self._each = None if each is None else Each(read("tasks: each", each, as_mapping), self._layout)

    def __call__(self, given: Task | Mapping[str, object]) -> Task:
        if not isinstance(given, Task | Mapping):
            example = '{"prompt": "...", "max_words": 60}'
            raise InputError(f"{shown(given)} is not a task. Give a prompt and its checks, as in {example}.")
        problems, task = Problems(), None
        with problems.at(_PLACE):
            fields = task_fields(given) if isinstance(given, Task) else dict(given)
            if self._each and not isinstance(given, Task) and self._each.is_row(fields):
                fields = self._each.live_task(Record(_PLACE, fields))
            if record := self._layout.record(_PLACE, {"id": uuid.uuid4().hex, **fields}, problems):
                task = build_task(record.need("id", as_name), record, self._reader, problems)
        problems.raise_any()
        assert task
        return task
