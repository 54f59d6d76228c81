"""Fails a script of tests that the answer's code ends with status 0, which would look like a pass."""

from __future__ import annotations

import os
import re
import sys
from types import FrameType
from typing import Any

from .report import EDITED, WORKSPACE

_leave = os._exit


def watch() -> None:
    if EDITED:
        sys.settrace(_find_the_script)


def stop_watching() -> None:
    """A runner's report tells more, and tracing is slow."""
    if sys.gettrace() is _ignore:
        sys.settrace(None)


def _ignore(frame: FrameType, event: str, argument: Any) -> None:
    """Python traces the script's own frame only while some function traces new ones."""


def _find_the_script(frame: FrameType, event: str, argument: Any) -> Any:
    if frame.f_globals.get("__name__") != "__main__":
        return None
    script = os.path.realpath(frame.f_code.co_filename)
    is_ours = script.startswith(WORKSPACE) and script not in EDITED
    if not (is_ours and re.search("test|spec|check", script[len(WORKSPACE) :])) and "/unittest/" not in script:
        sys.settrace(None)
        return None
    sys.settrace(_ignore)
    process, exit_at = os.getpid(), {}

    def leave(status: int) -> None:
        if status == 0 and os.getpid() == process:
            _fail_if_edited(sys._getframe(1).f_code.co_filename)
        _leave(status)

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "exception" and isinstance(argument[1], SystemExit) and not argument[1].code:
            exit_at[frame.f_lasti] = argument[2]
        elif event == "return" and os.getpid() == process:
            # If the script had caught the exit, it would have moved on from there.
            step = exit_at.get(frame.f_lasti)
            while step:
                _fail_if_edited(step.tb_frame.f_code.co_filename)
                step = step.tb_next
        return trace

    vars(os)["_exit"] = leave
    return trace


def _fail_if_edited(file: str) -> None:
    if os.path.realpath(file) in EDITED:
        print(f"{file} ended the process before the tests had finished.", flush=True)
        _leave(1)
