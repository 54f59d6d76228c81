"""The experiment's `tasks` table: where the tasks are, and which of them run."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, get_type_hints

from feedback_lab.errors import InputError
from feedback_lab.support.files import Layout, Record
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import (
    as_bool,
    as_choice,
    as_count,
    as_filled_text,
    as_mapping,
    as_name,
    as_names,
    shown,
)
from feedback_lab.tasks.datasets import DATASETS
from feedback_lab.tasks.datasets.dataset import Settings

Ids = Annotated[list[str | int] | str | None, as_names]
Count = Annotated[int | None, as_count]

_ONLY_FOR_A_FILE = ("each", "sheet", "encoding")


def _as_path(value: object) -> Path:
    return Path(os.path.expanduser(value if isinstance(value, os.PathLike) else as_filled_text(value)))  # noqa: PTH111


@dataclass(frozen=True)
class TasksTable:
    """Its keys, each with its reader. A public data set adds its own `options`."""

    benchmark: Annotated[str | None, partial(as_choice, choices=tuple(DATASETS))] = None
    """A public data set."""
    path: Annotated[str | None, _as_path] = None
    """The file of tasks, or your copy of the data set."""
    keep_flagged: Annotated[bool | None, as_bool] = None
    """Also runs the tasks that are flagged as unsound."""
    ids: Ids = None
    """Keeps only these tasks."""
    exclude: Ids = None
    """Drops these tasks."""
    sample: Count = None
    """Picks this many tasks at random. A larger sample includes every task of a smaller one."""
    seed: Count = 0
    """Seeds `sample`."""
    limit: Count = None
    """Keeps only the first this many tasks."""
    rule: Annotated[Literal["official", "study"], partial(as_choice, choices=("official", "study"))] = "official"
    """Whose rule scores a public data set: its own, or the Seq@K study's."""
    each: Annotated[Mapping[str, object] | None, as_mapping] = None
    """Makes a task of every row of your own table. It takes a task's keys, with {{ COLUMN }} for a cell."""
    sheet: Annotated[str | None, as_name] = None
    """The sheet of an Excel file."""
    encoding: Annotated[str | None, as_name] = None
    """The file's encoding if it is not UTF-8, such as "cp1252"."""


def read_settings(table: Mapping[str, object]) -> Settings:
    """Only the keys that are set."""
    readers = {key: hint.__metadata__[0] for key, hint in get_type_hints(TasksTable, include_extras=True).items()}
    problems = Problems()
    name = Record("tasks", table).read_all({"benchmark": readers["benchmark"]}, problems).get("benchmark")
    problems.raise_any()
    readers = {key: reader for key, reader in readers.items() if key not in (_ONLY_FOR_A_FILE if name else ("rule",))}
    readers |= DATASETS[name].options if name else {}
    record = Layout(optional=tuple(readers), closed=True).record("tasks", table, problems)
    settings = record.read_all(readers, problems) if record else {}
    for key in ("sample", "limit", "ids"):
        if key in settings and not settings[key]:
            problems.add("tasks", f"{key} = {settings[key]} leaves no task. Remove it to run them all.")
    problems.raise_any()
    return {**settings, "seed": settings.get("seed", 0)} if "sample" in settings else settings


def chosen_ids(ids: Sequence[str], settings: Settings, name: str) -> set[str]:
    wanted, excluded = set(settings.get("ids", ids)), set(settings.get("exclude", ()))
    if unknown := sorted((wanted | excluded).difference(ids)):
        raise InputError(f"tasks: {name} has no task {shown(unknown)}. Its ids are like {shown(ids[0])}.")
    kept = [task_id for task_id in ids if task_id in wanted and task_id not in excluded]
    if not kept:
        raise InputError(f"tasks: exclude leaves no task of {name}.")
    if "sample" in settings:
        # Ranked by hash, so that a larger sample holds a smaller one whatever the file's order.
        ranked = sorted(kept, key=lambda task_id: hashlib.sha256(f"{settings['seed']}:{task_id}".encode()).digest())
        sampled = set(ranked[: settings["sample"]])
        kept = [task_id for task_id in kept if task_id in sampled]
    return set(kept[: settings.get("limit")])
