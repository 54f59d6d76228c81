"""Runs commands with this machine's own tools, under the kernel's guards."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from feedback_lab.coding.sandbox import interpreter, toolchains
from feedback_lab.coding.sandbox.command_pool import launch, missing_guards
from feedback_lab.coding.sandbox.copies import Copy
from feedback_lab.coding.sandbox.jobs import Ending, Job
from feedback_lab.coding.sandbox.runner import ENVIRONMENT, SECONDS_FOR_SETUP, Limits
from feedback_lab.coding.sandbox.settings import Sandbox, dangers_not_allowed, guards_in_words, readable_paths
from feedback_lab.errors import InputError

_SHELL = "/bin/sh"
_TOOLS_OF_A_PROJECT = (".venv/bin", "venv/bin", "node_modules/.bin")
# With these, `setup` would build outside its copy.
_NOT_FOR_SETUP = ("VIRTUAL_ENV", "CARGO_TARGET_DIR", "UV_PROJECT_ENVIRONMENT")
_JAVAS_NOTICE = re.compile(r"^Picked up JAVA_TOOL_OPTIONS: .*\n", re.MULTILINE)
_locate = cache(interpreter.locate)


class HostRunner:
    def __init__(self, sandbox: Sandbox, workspace: Path, programs: Iterable[str]) -> None:
        self._limits, self._missing = Limits.of(sandbox), missing_guards()
        if dangers := dangers_not_allowed(sandbox, self._missing):
            raise InputError(
                *dangers,
                'To run commands in a container, set container = "docker" and an image under [sandbox]. '
                f"To go on without guards, set allow_missing = {json.dumps(sorted(self._missing))} there.",
            )
        readable = [str(path) for path in readable_paths(sandbox)]
        self._python = _locate(sandbox.python)
        self._tools = toolchains.find_toolchains(self._python, programs, workspace)
        self._readable = [*sorted(map(str, self._tools.readable)), *readable]
        self._editable = toolchains.editable_folders(self._python, workspace)
        stamps = {str(file): file.stat().st_mtime_ns for file in self._tools.programs}
        self.tools: object = [sys.platform, stamps, self._tools.environment]
        packages = map(str, toolchains.site_packages(self._python))
        self.packages: object = interpreter.fingerprint(self._python, packages, readable)

    def set_up(self, copy: Copy, line: str) -> Ending:
        environment = {name: value for name, value in os.environ.items() if name not in _NOT_FOR_SETUP}
        environment |= self._environment(copy)
        environment["PATH"] += os.pathsep + os.environ.get("PATH", "")
        words, limits = [_SHELL, "-c", line], (SECONDS_FOR_SETUP, self._limits.output_mb)
        return launch(Job(words, environment, str(copy.root), str(copy.work), *limits, may_print_more=True))

    def run(self, copy: Copy, line: str, seconds: float, linked: Sequence[Path], watched: bool) -> Ending:
        limits, home = self._limits, str(copy.scratch)
        environment = {
            **ENVIRONMENT,
            **self._environment(copy),
            "HOME": home,
            "TMPDIR": home,
            # Java takes neither folder from the usual variables.
            "JAVA_TOOL_OPTIONS": f'-Djava.io.tmpdir="{home}" -Duser.home="{home}" -XX:-UsePerfData',
        }
        job = Job(
            [_SHELL, "-c", line],
            environment,
            str(copy.root),
            str(copy.work),
            seconds,
            limits.output_mb,
            disk_mb=limits.disk_mb,
            size_before=copy.size,
            readable=[*self._readable, *map(str, linked)],
            memory_mb=limits.memory_mb,
            processes=limits.processes,
            watched=watched,
        )
        ending = launch(job)
        return ending._replace(output=_JAVAS_NOTICE.sub("", ending.output))

    def downloads(self) -> list[str]:
        return [str(path) for folder, pattern in self._tools.stores for path in folder.glob(pattern)]

    def how_to_add(self, tool: str) -> str:
        if tool == "pytest":
            return f"Run: {self._python} -m pip install pytest"
        return "Install it and put it on PATH, or install it into the workspace with the task's `setup`."

    def conditions(self) -> str:
        limits, missing = self._limits, self._missing
        words = [f"{limits.seconds:g} s", *[f"{limits.memory_mb} MB of memory"] * ("memory" not in missing)]
        return f"commands in a sandbox: {', '.join(words)}; {guards_in_words(missing)}"

    def _environment(self, copy: Copy) -> dict[str, str]:
        """What `setup` and the command must agree on, for the builds of one to serve the other."""
        own_tools = [str(copy.work / folder) for folder in _TOOLS_OF_A_PROJECT]
        environment = {
            **self._tools.environment,
            "PATH": os.pathsep.join([*own_tools, *self._tools.path]),
            "GOCACHE": str(copy.cache / "go"),
        }
        if self._editable:
            environment["PYTHONPATH"] = os.pathsep.join(str(copy.work / folder) for folder in self._editable)
        return environment
