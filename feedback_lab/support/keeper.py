"""A process that runs one program, and ends all that it started once it exits or our own process is gone.

No handler of ours runs after `kill -9`, so this has to be a process apart.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from feedback_lab.support import process_tree

_ADOPT_ORPHANS = 36
_SECONDS_BETWEEN_LOOKS = 0.1
_START = f"import sys; sys.path.insert(0, sys.argv.pop(1)); import {__name__} as keeper; keeper.keep(*sys.argv[1:])"


def kept(words: Sequence[str], scratch: str) -> list[str]:
    """The words that run `words` under a keeper, which SIGTERM stops. If we are gone by then, it removes `scratch`."""
    return [sys.executable, "-I", "-S", "-c", _START, str(Path(__file__).parents[2]), str(os.getpid()), scratch, *words]


def keep(owner: str, scratch: str, *words: str) -> None:
    stops: list[int] = []
    for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
        signal.signal(number, lambda number, frame: stops.append(number))
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_ADOPT_ORPHANS, *map(ctypes.c_long, (1, 0, 0, 0)))
    try:
        program = subprocess.Popen(words, start_new_session=True)
    except OSError as error:
        sys.exit(f"it did not start ({error})")
    while program.returncode is None and not stops and os.getppid() == int(owner):
        with suppress(subprocess.TimeoutExpired):
            program.wait(_SECONDS_BETWEEN_LOOKS)
    status = -signal.SIGKILL if program.returncode is None else program.returncode
    process_tree.end_all(program.pid)
    if os.getppid() != int(owner):
        shutil.rmtree(scratch, ignore_errors=True)
    sys.exit(status if status >= 0 else 128 - status)
