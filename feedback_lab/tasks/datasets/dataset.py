"""What a public data set is: where its files are, and how a row becomes a task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from feedback_lab.support.files import Layout, Record
from feedback_lab.support.values import Reader, as_choice, as_mapping, as_names
from feedback_lab.types import Task

Settings = dict[str, Any]
"""The experiment's `tasks` table. Each value has the type that its reader gave it."""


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

    def hub_file(self, settings: Settings) -> str | None:
        return self.files[settings["subset"]] if "subset" in settings else next(iter(self.files.values()), None)


@dataclass(frozen=True)
class Checkout:
    """A data set that is a tree of folders in a Git repository, which the user clones."""

    repository: str
    read: Callable[[Path, Settings], list[tuple[str, Task]]]
    options: Mapping[str, Reader]
    judging: Mapping[str, bool] = field(default_factory=dict)


def as_record(value: object) -> Record:
    return Record("", as_mapping(value))
