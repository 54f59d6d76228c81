"""The fork server: reads jobs as JSON lines, and answers each with a result for every step."""

from __future__ import annotations

import errno
import gc
import importlib
import importlib.util
import json
import os
import sys
import warnings
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

from ..guards import scratch
from ..guards.confinement import MB, Guards, Platform
from ..guards.denials import OTHER
from . import execution
from .supervisor import FAILED, MORE_DISK, MORE_MEMORY, PASSED, HarnessGone, Result, Supervisor

# Most answers import one of these, and a fork gets them for nothing.
_PRELOADED = ("bisect", "collections", "functools", "heapq", "itertools", "re", "string", "typing")


def serve() -> None:
    root = Path.cwd()
    try:
        with suppress(HarnessGone, BrokenPipeError):
            settings, platform = _receive(), Platform()
            limits = settings["memory_mb"], settings["disk_mb"] * MB
            guards = Guards(platform, root / "scratch", settings["readable"], *limits, for_command=False, watched=True)
            for name in _PRELOADED:
                importlib.import_module(name)
            warnings.simplefilter("ignore", SyntaxWarning)
            sys.argv = [execution.ANSWER_MODULE]
            has_pytest = importlib.util.find_spec("pytest") is not None
            machine = {"missing": platform.missing, "namespaces": platform.has_namespaces}
            _send({**machine, "version": sys.version, "path": sys.path, "pytest": has_pytest})
            # The collector would otherwise touch, and so copy, every page in each fork.
            gc.freeze()
            with closing(Supervisor(guards, settings)) as supervisor:
                while True:
                    supervisor.denied.clear()
                    supervisor.denied_paths.clear()
                    reply = _grade(supervisor, {**_receive(), "memory_mb": settings["memory_mb"]})
                    denied = supervisor.denied | _denied_by_kernel([reply["load"], *reply["steps"]], guards)
                    _send({**reply, "denied": sorted(denied), "denied_paths": sorted(supervisor.denied_paths)})
    finally:
        scratch.remove(root)


def _receive() -> Any:
    line = sys.stdin.buffer.readline()
    if not line.endswith(b"\n"):
        raise HarnessGone
    return json.loads(line)


def _send(message: Any) -> None:
    data = json.dumps(message).encode() + b"\n"
    while data:
        data = data[os.write(sys.stdout.fileno(), data) :]


@lru_cache(maxsize=1024)
def _compile(source: str) -> CodeType | str:
    try:
        return compile(source, "tests.py", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"the test is not valid Python: {error.msg}"


def _denied_by_kernel(results: list[Result], guards: Guards) -> set[str]:
    """The denials that never reach the broker show only in the errors that they cause."""
    signs = {"MemoryError: the limit is": MORE_MEMORY, f"[Errno {errno.EFBIG}]": MORE_DISK}
    if "processes" in guards.platform.missing and (guards.filter or guards.landlock):
        signs["PermissionError: [Errno"] = OTHER
    return {what for sign, what in signs.items() for _, detail in results if sign in detail}


def _grade(supervisor: Supervisor, job: dict[str, Any]) -> dict[str, Any]:
    """A step that ends the process is skipped in a new one, which repeats the others for their effects."""
    steps = [_compile(step["source"]) for step in job["steps"]]
    skip = set(job["skip"])
    results: list[Result] = []
    while True:
        load, *attempt = supervisor.run(len(steps) + 1, job, steps, skip)
        if load[0] != PASSED:
            return {"load": load, "steps": results}
        results += attempt[len(results) :]
        if len(results) == len(steps):
            return {"load": load, "steps": results}
        if len(attempt) - 1 in skip:
            return {"load": (FAILED, "ended the process between two tests"), "steps": results}
        skip.add(len(attempt) - 1)
