"""The two ways to run a project's command: with this machine's own tools, or in a container.

Making a runner raises InputError if it cannot work here. Its methods raise OSError if the sandbox itself fails.
"""

import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from feedback_lab.coding.sandbox import pool, toolchains
from feedback_lab.coding.sandbox.copies import Copy
from feedback_lab.coding.sandbox.pool import CommandResult, Job, Limits, launch
from feedback_lab.coding.sandbox.settings import Sandbox, guards_in_words, readable_paths, require_guards
from feedback_lab.errors import InputError

_FOR_SETUP = Limits(seconds=3600)
_ENVIRONMENT = {
    "TZ": "UTC",
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "NO_COLOR": "1",
    "CI": "true",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    # Bytecode is dated to the second, and so can outlive a quick edit.
    "PYTHONDONTWRITEBYTECODE": "1",
    # Our plug-in would only slow the project's tests, and its source may be unreadable.
    "PYTEST_ADDOPTS": "-p no:feedback_lab",
    "GIT_CONFIG_NOSYSTEM": "1",
    # Told that there is no network, tools fail at once and say why.
    "CARGO_NET_OFFLINE": "true",
    "RUSTUP_AUTO_INSTALL": "0",
    "GOPROXY": "off",
    "MAVEN_ARGS": "--offline",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}
"""Of every command. It is the same on each run, so that the output is too."""

_SHELL = "/bin/sh"
_TOOLS_OF_A_PROJECT = (".venv/bin", "venv/bin", "node_modules/.bin")
# With these, `setup` would build outside its copy.
_NOT_FOR_SETUP = ("VIRTUAL_ENV", "CARGO_TARGET_DIR", "UV_PROJECT_ENVIRONMENT")
_JAVAS_NOTICE = re.compile(r"^Picked up JAVA_TOOL_OPTIONS: .*\n", re.MULTILINE)
_find_python = cache(toolchains.find_python)

# What `setup` downloads must outlast its container. The path is fixed, since cargo builds again if it changes.
_CACHE = "/var/cache/feedback-lab"
_KEPT_IN_THE_CACHE = {
    "CARGO_HOME": f"{_CACHE}/cargo",
    "GOCACHE": f"{_CACHE}/go",
    "GOMODCACHE": f"{_CACHE}/go-modules",
    "MAVEN_OPTS": f"-Dmaven.repo.local={_CACHE}/maven",
    "PYTHONUSERBASE": f"{_CACHE}/python",
}
# Both engines pass these on unasked, and a proxy's address may hold a password.
_PROXIES = [case(f"{kind}_proxy") for kind in ("http", "https", "ftp", "all") for case in (str.lower, str.upper)]
# An engine's exit status cannot be told from the command's, so the command's is printed after a mark.
_WRAPPER = (
    'PATH="$PWD/.venv/bin:$PWD/venv/bin:$PWD/node_modules/.bin:$PYTHONUSERBASE/bin:$PATH"; '
    '/bin/sh -c "$1" 2>&1; echo "$0 $?"'
)


class HostRunner:
    def __init__(self, sandbox: Sandbox, workspace: Path, programs: Iterable[str]) -> None:
        self._missing = pool.commands.machine().missing
        advice = 'To run commands in a container, set container = "docker" and an image under [sandbox]. '
        require_guards(sandbox, self._missing, advice)
        readable = [str(path) for path in readable_paths(sandbox)]
        self._python = _find_python(sandbox.python)
        self._tools = toolchains.Toolchains(self._python, programs, workspace)
        self._readable = [*sorted(map(str, self._tools.readable)), *readable]
        self._editable = toolchains.editable_folders(self._python, workspace)
        stamps = {str(file): file.stat().st_mtime_ns for file in self._tools.programs}
        self.tools: object = [sys.platform, stamps, self._tools.environment]
        """JSON that changes when the tools do, and with them what `setup` would make."""
        packages = map(str, toolchains.site_packages(self._python))
        self.packages: object = toolchains.fingerprint(self._python, packages, readable)
        """The same for anything else that a command can read."""

    def set_up(self, copy: Copy, line: str) -> CommandResult:
        """Runs the user's own line, with the network."""
        environment = {name: value for name, value in os.environ.items() if name not in _NOT_FOR_SETUP}
        environment |= self._environment(copy)
        environment["PATH"] += os.pathsep + os.environ.get("PATH", "")
        return launch(Job([_SHELL, "-c", line], environment, str(copy.root), str(copy.work), _FOR_SETUP))

    def run(self, copy: Copy, line: str, limits: Limits, linked: Sequence[Path], watched: bool) -> CommandResult:
        """Runs a line under the guards. It can also read the folders in `linked`."""
        home, readable = str(copy.scratch), [*self._readable, *map(str, linked)]
        environment = {
            **_ENVIRONMENT,
            **self._environment(copy),
            "HOME": home,
            "TMPDIR": home,
            # Java takes neither folder from the usual variables.
            "JAVA_TOOL_OPTIONS": f'-Djava.io.tmpdir="{home}" -Duser.home="{home}" -XX:-UsePerfData',
        }
        words = [_SHELL, "-c", line]
        result = launch(Job(words, environment, str(copy.root), str(copy.work), limits, readable, watched))
        return replace(result, output=_JAVAS_NOTICE.sub("", result.output))

    def downloads(self) -> list[str]:
        """The files outside a copy that `setup` may have fetched."""
        return [str(path) for folder, pattern in self._tools.stores for path in folder.glob(pattern)]

    def how_to_add(self, tool: str) -> str:
        if tool == "pytest":
            return f"Run: {self._python} -m pip install pytest"
        return "Install it and put it on PATH, or install it into the workspace with the task's `setup`."

    def conditions(self, limits: Limits) -> str:
        words = [f"{limits.seconds:g} s", *[f"{limits.memory_mb} MB of memory"] * ("memory" not in self._missing)]
        return f"commands in a sandbox: {', '.join(words)}; {guards_in_words(self._missing)}"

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


class ContainerRunner:
    def __init__(self, sandbox: Sandbox) -> None:
        self._name, self._image = str(sandbox.container), str(sandbox.image)
        self._readable = readable_paths(sandbox)
        if not (engine := shutil.which(self._name)):
            raise InputError(
                f"the container setting under [sandbox] names {self._name}, which is not on PATH. Install it."
            )
        self._engine = engine
        options = "{{.Host.Security.Rootless}}" if self._name == "podman" else "{{.SecurityOptions}}"
        security = self._ask(["info", "--format", options], f"{self._name} is not running", "Start it.")
        self._is_rootless = "rootless" in security or security == "true"
        self._image_id = self._ask(
            ["image", "inspect", "--format", "{{.Id}}", self._image],
            f"{self._name} has no image {self._image}",
            f"Run: {self._name} pull {self._image}",
        )
        self.tools: object = self._image_id
        self.packages: object = toolchains.fingerprint("", (), map(str, self._readable))

    def set_up(self, copy: Copy, line: str) -> CommandResult:
        return self._launch(copy, line, _FOR_SETUP, [], {}, self._readable)

    def run(self, copy: Copy, line: str, limits: Limits, linked: Sequence[Path], watched: bool) -> CommandResult:
        options = ["--network=none", "--read-only", "--tmpfs=/tmp:rw,exec,mode=1777"]
        options += [f"--pids-limit={limits.processes}", f"--memory={limits.memory_mb}m"]
        options += [f"--memory-swap={limits.memory_mb}m"]
        environment = {**_ENVIRONMENT, **dict.fromkeys(_PROXIES, "")}
        return self._launch(copy, line, limits, options, environment, [*self._readable, *linked])

    def downloads(self) -> list[str]:
        return []

    def how_to_add(self, tool: str) -> str:
        return f"Choose an image that has it in place of {self._image}, or install it with the task's `setup`."

    def conditions(self, limits: Limits) -> str:
        words = f"{limits.seconds:g} s, {limits.memory_mb} MB of memory, no network"
        return f"commands in a {self._name} container of {self._image}: {words}"

    def _launch(
        self, copy: Copy, line: str, limits: Limits, options: list[str], given: Mapping[str, str], readable: list[Path]
    ) -> CommandResult:
        name = f"feedback-lab-{secrets.token_hex(8)}"
        environment = {**given, **_KEPT_IN_THE_CACHE, "HOME": str(copy.scratch), "TMPDIR": str(copy.scratch)}
        words = [
            *(self._engine, "run", "--rm", f"--name={name}", "--pull=never", "--log-driver=none", *options),
            *("--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable"),
            # Files must belong to the user. A rootless engine maps the container's root to them.
            "--user=0:0" if self._is_rootless else f"--user={os.getuid()}:{os.getgid()}",
            # One by one, so that a command cannot swap a folder for a link that the next mount would follow.
            *(_mount(folder, folder) for folder in (copy.work, copy.scratch)),
            _mount(copy.cache, Path(_CACHE)),
            *(f"{_mount(path, path)},readonly" for path in readable),
            *(f"--env={key}={value}" for key, value in environment.items()),
            *(f"--workdir={copy.work}", "--entrypoint=/bin/sh", self._image_id, "-c", _WRAPPER, name, line),
        ]
        # The engine's client needs the user's environment. The container gets none of it.
        stopper = [self._engine, "rm", "--force", name]
        result = launch(Job(words, dict(os.environ), str(copy.root), str(copy.work), limits, stopper=stopper))
        if result.status is None:
            return result
        if result.status == 0 and (marks := list(re.finditer(rf"{name} (\d+)\n", result.output))):
            return CommandResult(int(marks[-1][1]), result.output[: marks[-1].start()])
        raise OSError(f"{self._name} ended with status {result.status}: {result.output.strip()[-500:]}")

    def _ask(self, words: list[str], problem: str, fix: str) -> str:
        try:
            return toolchains.ask([self._engine, *words])
        except OSError as error:
            raise InputError(f"{problem} ({error}). {fix}") from None


def _mount(source: Path, target: Path) -> str:
    # The value is a row of CSV, so a path with a comma needs quotes.
    fields = (f"{key}={path}".replace('"', '""') for key, path in (("source", source), ("target", target)))
    return "--mount=type=bind," + ",".join(f'"{field}"' if set(field) & set(',"') else field for field in fields)
