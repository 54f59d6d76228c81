"""Folders that are costly to make, kept between runs in the user's cache."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from feedback_lab.errors import InputError

_SECONDS_KEPT_UNUSED = 30 * 24 * 3600


def cached_folder(
    kind: str, key: str, make: Callable[[Path], None], while_waiting: Callable[[], None] = lambda: None
) -> Path:
    """The folder for `key`. If there is none, `make` fills one, and other runs that want it wait.

    A folder gets its name only when it is complete, so a run that is killed leaves nothing that counts.
    """
    from filelock import FileLock, Timeout

    shelf = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "feedback-lab" / kind
    folder, partial, lock = shelf / key, shelf / f"{key}.partial", FileLock(shelf / f"{key}.lock")
    try:
        shelf.mkdir(parents=True, exist_ok=True, mode=0o700)
        while not lock.is_locked:
            while_waiting()
            with suppress(Timeout):
                lock.acquire(timeout=0.2)
    except OSError as error:
        raise InputError(f"cannot write to {shelf}: {error.strerror}. Set XDG_CACHE_HOME to another folder.") from None
    try:
        if not folder.exists():
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            make(partial)
            partial.rename(folder)
        os.utime(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        lock.release()
    _remove_unused(shelf)
    return folder


@cache
def _remove_unused(shelf: Path) -> None:
    from filelock import FileLock

    def is_unused(folder: Path) -> bool:
        return folder.is_dir() and time.time() - folder.stat().st_mtime > _SECONDS_KEPT_UNUSED

    for folder in list(shelf.iterdir()):
        with suppress(OSError):
            if is_unused(folder):
                with FileLock(folder.with_suffix(".lock"), timeout=0):
                    if is_unused(folder):
                        shutil.rmtree(folder.rename(folder.with_suffix(".partial")))
