"""Baselines on the base branch that no test of this session was compared with, so that none can vanish unseen."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from feedback_lab.errors import InputError
from feedback_lab.pytest_plugin.base_branch import BaseBranch
from feedback_lab.pytest_plugin.files import FOLDER, module_of
from feedback_lab.types import BASELINE_ENDINGS

if TYPE_CHECKING:
    from feedback_lab.reports.review import Change


def unchecked(config: pytest.Config, base: BaseBranch, checked: Sequence[str]) -> Iterator[tuple[str, "list[Change]"]]:
    """By the test that had them. `checked` has the paths, or the starts of paths, that tests have accounted for."""
    here = config.invocation_params.dir
    asked_for = [(here / argument).resolve() for argument in config.args]

    def is_left(file: Path) -> bool:
        if file.parent.parent.name != FOLDER or not file.name.endswith(BASELINE_ENDINGS):
            return False
        module = module_of(file).resolve()
        in_this_session = not module.exists() or any(map(module.is_relative_to, asked_for))
        return in_this_session and not str(file).startswith(tuple(checked))

    def owner(file: Path) -> str:
        return f"{module_of(file).relative_to(here).as_posix()}::{file.name.partition('.')[0]} on {base.name}"

    files = base.files(here, here, is_left)
    for test, its_files in groupby(sorted(files), owner):
        from feedback_lab.pytest_plugin.baseline import read_baselines
        from feedback_lab.pytest_plugin.matching import gone_arms
        from feedback_lab.results.changes import plain_change

        try:
            baselines = read_baselines({f"{base.name}:{file.name}": files[file] for file in its_files})
        except InputError as damage:
            yield test, [plain_change(test, "gone", str(damage))]
        else:
            yield test, list(gone_arms(baselines, (), f"is no longer checked against its baseline in {test}"))
