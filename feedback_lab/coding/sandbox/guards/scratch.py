"""Measures and removes a folder that an answer may have made awkward on purpose."""

from __future__ import annotations

import math
import os
import stat
from contextlib import ExitStack, suppress
from pathlib import Path

from . import kernel

_BLOCK = 4096


def size(folder: Path) -> float:
    """Bytes used. An empty file counts as a block, and a folder that cannot be measured as too large."""
    total = 0
    pending = [str(folder)]
    with ExitStack() as locks:
        while pending:
            current = pending.pop()
            try:
                if not os.access(current, os.R_OK | os.X_OK):
                    _unlock(current, folder, locks)
                with os.scandir(current) as entries:
                    for entry in entries:
                        with suppress(FileNotFoundError):
                            total += max(entry.stat(follow_symlinks=False).st_size, _BLOCK)
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                return math.inf
    return total


def _unlock(path: str, inside: Path, locks: ExitStack) -> None:
    """Tests lock folders to provoke errors. This opens one until `locks` closes."""
    if hasattr(os, "O_PATH"):
        # The path could have become a link to somewhere else.
        handle = locks.enter_context(kernel.pinned(path, os.O_DIRECTORY))
        if handle.readlink().is_relative_to(inside):
            mode = stat.S_IMODE(handle.stat().st_mode)
            handle.chmod(mode | stat.S_IRUSR | stat.S_IXUSR)
            locks.callback(handle.chmod, mode)


def remove(folder: Path) -> None:
    """Unlike shutil.rmtree, this copes with folders that deny access or nest without end."""
    try:
        folder.rmdir()
    except FileNotFoundError:
        return
    except OSError:
        folder.chmod(0o700)
        pending = [folder]
        while pending:
            current = pending.pop()
            for entry in list(current.iterdir()):
                if entry.is_symlink() or not entry.is_dir():
                    entry.unlink()
                else:
                    entry.chmod(0o700)
                    pending.append(entry.rename(folder / os.urandom(8).hex()))
            if current != folder:
                current.rmdir()
        folder.rmdir()
