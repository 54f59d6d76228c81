"""The temporary folders in which commands run. Each holds a copy of a workspace and the command's scratch space."""

import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from feedback_lab.coding.sandbox.guards import kernel, scratch
from feedback_lab.errors import InputError

WORK, CACHE, SCRATCH = "work", "cache", "scratch"
"""The workspace; what tools keep outside it, such as Go's builds; and the home and temporary folder."""

_PREFIX = "feedback-lab-copy-"
_SECONDS_TO_TAKE_A_LOCK = 60
_OTHER_TEMPORARY_FOLDERS = ("/tmp", "/var/tmp")
_SETTINGS_OF_A_PROJECT = re.compile(
    r"\.?pytest\.(?:ini|toml)|pyproject\.toml|tox\.ini|setup\.(?:py|cfg)|conftest\.py|uv\.toml"
    r"|package\.json|pnpm-workspace\.yaml|[jt]sconfig\.json|\.(?:babel|mocha|postcss|swc|browserslist)rc(?:\.\w+)?"
    r"|(?:jest|vite|vitest|babel|postcss)\.(?:config|workspace)\.\w+"
    r"|Cargo\.toml|\.cargo|rust-toolchain(?:\.toml)?|go\.(?:mod|work)|\.mvn|pom\.xml|settings\.gradle(?:\.kts)?"
)


def temporary_folder() -> Path:
    """Test runners look for settings in every folder above the copy, so it has to be one with none."""
    found = []
    for folder in (Path(name).resolve() for name in (tempfile.gettempdir(), *_OTHER_TEMPORARY_FOLDERS)):
        if os.access(folder, os.W_OK | os.X_OK):
            if not (settings := _settings_at_or_above(folder)):
                return folder
            found.append(settings)
    raise InputError(
        f"{found[0] if found else 'the temporary folder'} would affect the tests, which run in a folder below it. "
        "Move it, or set TMPDIR to a folder that has no project's files in it or above it."
    )


def _settings_at_or_above(folder: Path) -> Path | None:
    for place in folder, *folder.parents:
        with suppress(OSError):
            if names := sorted(filter(_SETTINGS_OF_A_PROJECT.fullmatch, (entry.name for entry in place.iterdir()))):
                return place / names[0]
    return None


class Copy:
    def __init__(self, root: Path) -> None:
        self.root, self.work, self.cache, self.scratch = root, root / WORK, root / CACHE, root / SCRATCH


@contextmanager
def new_copy(parent: Path, preferred: Path | None = None) -> Iterator[Copy]:
    """An empty one, at the path `preferred` if that is free. It is removed on leaving.

    The paths of all copies are equally long, so one can replace another even inside a compiled file.
    """
    copy = Copy(_claim(preferred, parent) or Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent)))
    with kernel.closing(os.open(copy.root, os.O_RDONLY)) as handle:
        try:
            with suppress(OSError):
                _lock(handle, wait=True)
            for folder in copy.work, copy.cache, copy.scratch:
                folder.mkdir()
            yield copy
        finally:
            _remove(copy.root, handle)


def _remove(root: Path, handle: int) -> None:
    """Someone else may have removed the folder that `handle` is open on, and another copy have taken its path."""
    with suppress(OSError):
        if os.path.samestat(root.lstat(), os.fstat(handle)):
            scratch.remove(root)


def _lock(handle: int, *, wait: bool) -> None:
    # Imported here, since Windows lacks it and must still be able to import the package.
    import fcntl

    fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))


def _claim(folder: Path | None, parent: Path) -> Path | None:
    if folder and folder.parent == parent:
        with suppress(FileExistsError):
            folder.mkdir(0o700)
            return folder
    return None


def remove_abandoned(folder: Path) -> None:
    """A run that was killed leaves its copies behind, and holds their locks no longer."""
    for root in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError), kernel.closing(os.open(root, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)) as handle:
            status = os.fstat(handle)
            # A copy is locked before anything is put in it.
            was_locked = any(root.iterdir()) or time.time() - status.st_mtime > _SECONDS_TO_TAKE_A_LOCK
            if status.st_uid == os.getuid() and was_locked:
                _lock(handle, wait=False)
                _remove(root, handle)
