"""What a public data set is: where its files are, and how a row becomes a task."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.files import Layout, Record, read_records
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import Reader, as_choice, as_mapping, as_names
from feedback_lab.tasks.datasets.hub import download
from feedback_lab.types import Task

Settings = dict[str, Any]
"""The experiment's `tasks` table. Each value has the type that its reader gave it."""
Rows = list[tuple[str, Task]]
"""The place and the task, not yet checked, of each row."""


@dataclass(frozen=True)
class Dataset:
    repository: str
    files: Mapping[str, str]
    """File names on the hub by `subset`, the default first. With none, the repository is searched."""
    layout: Layout
    task: Callable[[Record, Settings], Task]
    filters: Mapping[str, Callable[[Record], list[str]]] = field(default_factory=dict)
    """For each setting that filters rows, a row's labels. A row is kept if one of them is asked for."""
    includes: Callable[[Record], bool] = lambda record: True
    judging: Mapping[str, bool] = field(default_factory=dict)

    @property
    def options(self) -> dict[str, Reader]:
        options: dict[str, Reader] = dict.fromkeys(self.filters, as_names)
        if len(self.files) > 1:
            options["subset"] = lambda value: as_choice(value, tuple(self.files))
        return options

    def read(self, name: str, path: Path | None, settings: Settings) -> Rows:
        """The rows that pass the filters in `settings`."""
        file = self.files.get(settings.get("subset", "")) or next(iter(self.files.values()), None)
        paths = [path] if path else download(self.repository, file)
        wanted = {key: _folded(settings[key]) for key in self.filters if settings.get(key)}
        seen = {key: set[str]() for key in wanted}
        problems, rows, by_id = Problems(), Rows(), dict[str, Task]()
        for record in (record for each in paths for record in read_records(each, self.layout, problems)):
            with problems.at(record.place):
                if not self.includes(record):
                    continue
                labels = {key: self.filters[key](record) for key in wanted}
                for key in wanted:
                    seen[key].update(labels[key])
                passes = all(wanted[key] & _folded(labels[key]) for key in wanted)
                # A row that is repeated whole counts once. Rows that only share an id are reported later.
                if passes and (task := self.task(record, settings)) != by_id.get(task.id):
                    by_id[task.id] = task
                    rows.append((record.place, task))
        problems.raise_any()
        for key, known in seen.items():
            for label in (each for each in settings[key] if known and each.casefold() not in _folded(known)):
                problems.add("tasks", f"{key}: no row of {name} has {label!r}. {suggestion(label, sorted(known))}")
        problems.raise_any()
        if not rows:
            raise InputError(f"{paths[0].name} has no row of {name}{' that passes the filters' if wanted else ''}.")
        return rows


def _folded(labels: Iterable[str]) -> set[str]:
    return {label.casefold() for label in labels}


def as_record(value: object) -> Record:
    return Record("", as_mapping(value))
