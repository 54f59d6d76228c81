"""The temporary folders in which commands run. Each holds a copy of a workspace and the command's scratch space."""

import fcntl
import os
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from feedback_lab.grading.sandbox.worker import scratch

WORK, CACHE, SCRATCH = "work", "cache", "scratch"
"""The workspace; what tools keep outside it, such as Go's builds; and the home and temporary folder."""

_PREFIX = "feedback-lab-copy-"
_SECONDS_TO_TAKE_A_LOCK = 60


def temporary_folder() -> Path:
    return Path(tempfile.gettempdir()).resolve()


class Copy:
    """The paths of all copies are equally long, so one can replace another even inside a compiled file."""

    def __init__(self, preferred: Path | None = None) -> None:
        """It takes the path `preferred` if that is free."""
        _remove_abandoned(temporary_folder())
        self.root = _claim(preferred) or Path(tempfile.mkdtemp(prefix=_PREFIX, dir=temporary_folder()))
        self.work, self.cache, self.scratch = self.root / WORK, self.root / CACHE, self.root / SCRATCH
        self.size = 0
        self._lock = os.open(self.root, os.O_RDONLY)
        with suppress(OSError):
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        for folder in self.work, self.cache, self.scratch:
            folder.mkdir()
        self._made = self.root.stat().st_mtime_ns
        self._stamps: dict[str, tuple[int, int, int]] = {}

    def note(self, file: str) -> None:
        """Remembers a file as it was copied."""
        status = os.lstat(file)
        self._stamps[file] = _stamp(status)
        self.size += max(status.st_size, 4096)

    def date_edits(self) -> None:
        """Build tools go by dates, and would miss an edit that kept an old one, as `mv` and `cp -p` do."""
        for file, stamp in self._stamps.items():
            with suppress(OSError):
                status = os.lstat(file)
                if _stamp(status) != stamp and status.st_mtime_ns < self._made:
                    os.utime(file, follow_symlinks=False)

    def close(self) -> None:
        with suppress(OSError):
            # The server removes the copy of a cancelled command, and another copy may have its path by now.
            if os.path.samestat(self.root.lstat(), os.fstat(self._lock)):
                scratch.remove(self.root)
        os.close(self._lock)


def _claim(folder: Path | None) -> Path | None:
    if folder and folder.parent == temporary_folder():
        with suppress(FileExistsError):
            folder.mkdir(0o700)
            return folder
    return None


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_ctime_ns


@cache
def _remove_abandoned(folder: Path) -> None:
    """A run that was killed leaves its copies behind, and holds their locks no longer."""
    for root in folder.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            handle = os.open(root, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                status = os.fstat(handle)
                if status.st_uid == os.getuid() and time.time() - status.st_mtime > _SECONDS_TO_TAKE_A_LOCK:
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    scratch.remove(root)
            finally:
                os.close(handle)
