"""The baselines on the branch that a pull request would be merged into, so that none can change or vanish unseen."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pytest

from feedback_lab.errors import InputError
from feedback_lab.pytest_plugin.files import FOLDER, module_of
from feedback_lab.types import BASELINE_ENDINGS

if TYPE_CHECKING:
    from feedback_lab.reports.review import Change


@dataclass(frozen=True)
class BaseBranch:
    name: str
    commit: str

    @classmethod
    def named(cls, name: str, folder: Path) -> Self:
        """Where the work left that branch, so that what others have merged since is not shown as its change."""
        try:
            tip = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()
        except InputError as error:
            raise pytest.UsageError(
                f"--feedback-base cannot find {name!r} ({error}). Check the name, and fetch that branch. "
                "In GitHub Actions, give actions/checkout `fetch-depth: 0`."
            ) from None
        try:
            return cls(name, _git(folder, "merge-base", tip, "HEAD").decode().strip())
        except InputError:
            # A shallow clone lacks the history.
            return cls(name, tip)

    def files(self, anchor: Path, folder: Path, wanted: Callable[[Path], object]) -> dict[Path, bytes]:
        """The `wanted` files at any depth in a folder, which is `anchor` or lies below it. It need not exist now."""
        listing = _git(anchor, "ls-tree", "-rz", self.commit, "--", f"{folder.relative_to(anchor).as_posix()}/")
        rows = (row.decode(errors="replace").split("\t", 1) for row in listing.split(b"\0")[:-1])
        blobs = {anchor / path: facts.split()[2] for facts, path in rows}
        return {file: _git(anchor, "cat-file", "blob", blob) for file, blob in blobs.items() if wanted(file)}


BASE = pytest.StashKey[BaseBranch]()


def _git(folder: Path, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", "--literal-pathspecs", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError as error:
        raise InputError(f"git cannot be run: {error.strerror}") from error
    if done.returncode:
        raise InputError(f"git, in {folder}: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout


def unchecked(config: pytest.Config, base: BaseBranch, checked: Sequence[str]) -> Iterator[tuple[str, "list[Change]"]]:
    """Those that no test of this session was compared with, by the test that had them.

    `checked` has the paths, or the starts of paths, that tests have accounted for.
    """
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
        from feedback_lab.pytest_plugin.baseline import gone_arms, read_baselines
        from feedback_lab.results.changes import plain_change

        try:
            baselines = read_baselines({f"{base.name}:{file.name}": files[file] for file in its_files})
        except InputError as damage:
            yield test, [plain_change(test, "gone", str(damage))]
        else:
            yield test, list(gone_arms(baselines, (), f"is no longer checked against its baseline in {test}"))
