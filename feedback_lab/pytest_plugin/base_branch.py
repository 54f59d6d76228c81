"""Reads files as they are on the branch that a pull request would be merged into."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pytest

from feedback_lab.errors import InputError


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
