"""Writes a file whole or not at all, and with no secret in it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from feedback_lab.errors import CannotWrite
from feedback_lab.support.secrets import redact


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Free some space or mend its permissions, and run again. What was saved before is safe."
        raise CannotWrite(f"Cannot write to {folder} ({error.strerror}). {fix}") from error


def append_whole(path: Path, lines: bytes) -> None:
    """In one write, so that processes that share the file do not mix their lines."""
    with path.open("ab", buffering=0) as file:
        if (written := file.write(lines)) < len(lines):
            # Half a line would spoil the next one, and with it the whole file.
            file.truncate(file.tell() - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def replace_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.write_text(redact(text), encoding="utf-8", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
