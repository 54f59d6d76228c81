"""Writes a file whole or not at all, and with no secret in it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from feedback_lab.errors import CannotWrite, InputError
from feedback_lab.support.secrets import redact

_MAKE_ROOM = "Free some space or mend its permissions, and run again. What was saved before is safe."


@contextmanager
def writing_to(folder: Path, fix: str | None = None) -> Iterator[None]:
    """With a `fix`, the folder was a bad choice of the user's. Without one, the fault stops a run."""
    try:
        yield
    except OSError as error:
        problem = f"Cannot write to {folder} ({error.strerror}). {fix or _MAKE_ROOM}"
        raise (InputError if fix else CannotWrite)(problem) from error


def append_whole(path: Path, lines: bytes) -> None:
    """In one write, so that processes that share the file do not mix their lines."""
    with path.open("a+b", buffering=0) as file:
        # A writer that was killed may have left half a line.
        if file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n":
            lines = b"\n" + lines
        if (written := file.write(lines)) < len(lines):
            # Half a line would spoil the next one, and with it the whole file.
            file.truncate(file.tell() - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def replace_text(path: Path, text: str) -> None:
    replace_bytes(path, redact(text).encode())


def replace_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
