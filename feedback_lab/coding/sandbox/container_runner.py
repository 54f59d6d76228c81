"""Runs each command in a container of its own, with Docker or Podman."""

import os
import re
import secrets
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from feedback_lab.coding.sandbox import interpreter
from feedback_lab.coding.sandbox.command_pool import launch
from feedback_lab.coding.sandbox.copies import Copy
from feedback_lab.coding.sandbox.jobs import Ending, Job
from feedback_lab.coding.sandbox.runner import ENVIRONMENT, SECONDS_FOR_SETUP, Limits
from feedback_lab.coding.sandbox.settings import Sandbox, readable_paths
from feedback_lab.errors import InputError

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


class ContainerRunner:
    def __init__(self, sandbox: Sandbox) -> None:
        self._name, self._image, self._limits = str(sandbox.container), str(sandbox.image), Limits.of(sandbox)
        self._readable = readable_paths(sandbox)
        if not (engine := shutil.which(self._name)):
            raise InputError(f"container under [sandbox] is {self._name}, which is not on PATH. Install it.")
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
        self.packages: object = interpreter.fingerprint("", (), map(str, self._readable))

    def set_up(self, copy: Copy, line: str) -> Ending:
        job = self._job(copy, SECONDS_FOR_SETUP)._replace(may_print_more=True)
        return self._launch(job, copy, line, [], {}, self._readable)

    def run(self, copy: Copy, line: str, seconds: float, linked: Sequence[Path], watched: bool) -> Ending:
        limits = self._limits
        options = [
            "--network=none",
            "--read-only",
            "--tmpfs=/tmp:rw,exec,mode=1777",
            f"--pids-limit={limits.processes}",
        ]
        options += [f"--memory={limits.memory_mb}m", f"--memory-swap={limits.memory_mb}m"]
        job = self._job(copy, seconds)._replace(disk_mb=limits.disk_mb, size_before=copy.size)
        environment = {**ENVIRONMENT, **dict.fromkeys(_PROXIES, "")}
        return self._launch(job, copy, line, options, environment, [*self._readable, *linked])

    def downloads(self) -> list[str]:
        return []

    def how_to_add(self, tool: str) -> str:
        return f"Choose an image that has it in place of {self._image}, or install it with the task's `setup`."

    def conditions(self) -> str:
        limits = f"{self._limits.seconds:g} s, {self._limits.memory_mb} MB of memory, no network"
        return f"commands in a {self._name} container of {self._image}: {limits}"

    def _job(self, copy: Copy, seconds: float) -> Job:
        # The engine's client needs the user's environment. The container gets none of it.
        return Job([], dict(os.environ), str(copy.root), str(copy.work), seconds, self._limits.output_mb)

    def _launch(
        self, job: Job, copy: Copy, line: str, options: list[str], given: Mapping[str, str], readable: Iterable[Path]
    ) -> Ending:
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
        ending = launch(job._replace(words=words, stopper=[self._engine, "rm", "--force", name]))
        if ending.status is None:
            return ending
        if ending.status == 0 and (marks := list(re.finditer(rf"{name} (\d+)\n", ending.output))):
            return Ending(int(marks[-1][1]), ending.output[: marks[-1].start()])
        raise OSError(f"{self._name} ended with status {ending.status}: {ending.output.strip()[-500:]}")

    def _ask(self, words: list[str], problem: str, fix: str) -> str:
        try:
            reply = subprocess.run([self._engine, *words], stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        except (OSError, subprocess.SubprocessError) as error:
            raise InputError(f"{problem} ({error}). {fix}") from None
        if reply.returncode:
            raise InputError(f"{problem} ({' '.join(reply.stderr.decode(errors='replace').split())[:300]}). {fix}")
        return reply.stdout.decode(errors="replace").strip()


def _mount(source: Path, target: Path) -> str:
    # The value is a row of CSV, so a path with a comma needs quotes.
    fields = (f"{key}={path}".replace('"', '""') for key, path in (("source", source), ("target", target)))
    return "--mount=type=bind," + ",".join(f'"{field}"' if set(field) & set(',"') else field for field in fields)
