"""Measures and removes a folder that an answer may have made awkward on purpose."""

from __future__ import annotations

import math
import os
from contextlib import suppress
from pathlib import Path

_BLOCK = 4096


def size(folder: Path) -> float:
    """Bytes used. An empty file counts as a block, and a folder that cannot be measured as too large."""
    total = 0
    pending = [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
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


def remove(folder: Path) -> None:
    """Unlike shutil.rmtree, this copes with folders that deny access or nest without end."""
    try:
        folder.rmdir()
    except FileNotFoundError:
        return
    except OSError:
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
