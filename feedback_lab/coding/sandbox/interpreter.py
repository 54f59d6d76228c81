"""Finds the sandbox's interpreter, and fingerprints what it can import."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from feedback_lab.errors import InputError

_PROBE = "import sys; print(sys.version_info >= (3, 9)); print(sys.executable)"
_FIX = 'Set python = "/path/to/python" under [sandbox], or remove it to use the running interpreter.'


def locate(python: str | None) -> str:
    """The real program behind a name, since a version manager's shim needs the user's environment."""
    if python is None:
        return sys.executable
    found = shutil.which(Path(python).expanduser())
    if found is None:
        raise InputError(f"the sandbox's interpreter {python} does not exist or is not executable. {_FIX}")
    try:
        probe = subprocess.run(
            [found, "-c", _PROBE], stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True
        )
        recent, executable = os.fsdecode(probe.stdout).splitlines()[-2:]
    except (OSError, ValueError, subprocess.SubprocessError):
        raise InputError(f"the sandbox's interpreter {python} does not run Python. {_FIX}") from None
    if recent != "True":
        raise InputError(f"the sandbox's interpreter {python} is not Python 3.9 or later. {_FIX}")
    return executable


def fingerprint(version: str, search_path: Iterable[str], readable: Iterable[str]) -> str:
    """Changes with the interpreter, its packages, the files that tests may read, and the sandbox's code."""
    facts: list[object] = [version]
    for folder in map(Path, search_path):
        with suppress(OSError):
            if folder.name in ("site-packages", "dist-packages"):
                # A package's version is in the name of its metadata folder. A lone module has none.
                entries = sorted(entry for entry in folder.iterdir() if entry.name != "__pycache__")
                facts += [_stamp(entry) if entry.suffix == ".py" else entry.name for entry in entries]
    for path in map(Path, readable):
        files = [file for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
        facts += [_stamp(file) for file in files if file.suffix != ".pyc"]
    for part in "guards", "worker":
        facts += [file.read_bytes() for file in sorted(Path(__file__).with_name(part).glob("*.py"))]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _stamp(file: Path) -> tuple[str, int, int]:
    status = file.stat()
    return file.name, status.st_size, status.st_mtime_ns
