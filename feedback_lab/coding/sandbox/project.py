"""Gets a workspace ready for its command: runs `setup` unless the cache has its result, and checks the tools."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import closing
from dataclasses import astuple, replace
from pathlib import Path

from feedback_lab.coding.sandbox.command_pool import stop_if_cancelled
from feedback_lab.coding.sandbox.container_runner import ContainerRunner
from feedback_lab.coding.sandbox.copies import WORK, Copy, remove_abandoned, temporary_folder
from feedback_lab.coding.sandbox.host_runner import HostRunner
from feedback_lab.coding.sandbox.jobs import Ending
from feedback_lab.coding.sandbox.runner import Limits, Runner
from feedback_lab.coding.sandbox.settings import Sandbox
from feedback_lab.coding.sandbox.shell_lines import invocations
from feedback_lab.coding.sandbox.snapshots import Snapshot
from feedback_lab.coding.sandbox.workspace_files import WorkspaceFiles
from feedback_lab.errors import InputError
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.secrets import REDACTED, secrets_in_environment

_CACHE_FORMAT = 2
_NPM_INSTALL = re.compile(r"npm (ci|install)( --[\w=-]+)* --ignore-scripts( --[\w=-]+)*")
_NPM_INPUTS = ("package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc")
_USES_LOCAL_PACKAGES = re.compile(r'"workspaces"|"(file:|link:|\.\.?/)')
# These may be on PATH and yet have no toolchain behind them.
_TRIAL_RUNS = {"cargo": "-V", "rustc": "-V", "go": "version", "java": "-version", "node": "-v"}
_FINDS_A_MODULE = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
_SECONDS_FOR_CHECKS = 120
_LINES_SHOWN = 20


class Project:
    def __init__(self, sandbox: Sandbox, workspace: Path, command: str, setup: str | None) -> None:
        if not workspace.is_dir():
            raise InputError(f"the workspace {workspace} is not a folder.")
        self._workspace, self._limits = workspace, Limits.of(sandbox)
        self._parent = temporary_folder()
        remove_abandoned(self._parent)
        needed = invocations(command, workspace)
        names = [words[0] for words in (*needed, *invocations(setup or "", workspace))]
        self.runner: Runner = ContainerRunner(sandbox) if sandbox.container else HostRunner(sandbox, workspace, names)
        files = WorkspaceFiles.of(workspace)
        if setup and _depends_only_on_manifest(setup, files):
            manifest = replace(files, names=tuple(name for name in files.names if name in _NPM_INPUTS))
            self._snapshots = [self._snapshot(manifest, setup), self._snapshot(files, None)]
        else:
            self._snapshots = [self._snapshot(files, setup)]
        keys = [snapshot.folder.name for snapshot in self._snapshots]
        self.fingerprint = digest([keys, self.runner.tools, self.runner.packages, astuple(self._limits)])
        self._check(needed)

    def new_copy(self, private: bool = False) -> Copy:
        copy = Copy(self._parent, self._snapshots[-1].made_in)
        try:
            for snapshot in self._snapshots:
                snapshot.copy_into(copy, private)
        except BaseException:
            copy.close()
            raise
        return copy

    def run(self, copy: Copy, line: str, seconds: float | None, watched: bool = False) -> Ending:
        copy.date_edits()
        linked = [folder for snapshot in self._snapshots for folder in snapshot.linked]
        ending = self.runner.run(copy, line, seconds or self._limits.seconds, linked, watched)
        # The output reads as if linked packages were in the copy, and names no folder of this machine but the copy.
        output = ending.output.replace(str(copy.scratch), "/tmp")
        for stored in (snapshot.folder / WORK for snapshot in self._snapshots):
            output = output.replace(f"{os.path.relpath(stored, copy.work)}/", "").replace(str(stored), str(copy.work))
        return ending._replace(output=output)

    def _snapshot(self, files: WorkspaceFiles, setup: str | None) -> Snapshot:
        content = files.digest()

        def fill(copy: Copy) -> list[str]:
            files.copy_to(copy.work)
            if files.digest() != content:
                raise InputError(f"{self._workspace} changed while it was being copied. Run again.")
            if setup and (ending := self.runner.set_up(copy, setup)).status != 0:
                how = ending.excess or f"ended with status {ending.status}"
                raise InputError(
                    f"the setup of {self._workspace}, `{setup}`, {how}. Make it work in a fresh copy of that folder."
                    f"{_last_lines(ending.output)}"
                )
            return self.runner.downloads() if setup else []

        path_length = len(os.fsencode(self._parent))
        key = digest([_CACHE_FORMAT, content, setup, setup and self.runner.tools, path_length])
        # If a tool's downloads are gone, `setup` runs again. It gets a new key, since another run may use the old one.
        while not (snapshot := Snapshot(key, self._parent, fill, stop_if_cancelled)).is_whole:
            key = digest([key, "again"])
        return snapshot

    def _check(self, needed: list[list[str]]) -> None:
        """Looks for the tools from inside the sandbox, which also shows that the sandbox works."""
        checks = dict(check for words in needed for check in _checks(words))
        lines = [f"{{ {line}; }} 2>&1 || exit {number}" for number, line in enumerate(checks.values(), 10)]
        with closing(self.new_copy()) as copy:
            ending = self.run(copy, "\n".join([*lines, "exit 9"]), _SECONDS_FOR_CHECKS)
        if ending.status is not None and 0 <= ending.status - 10 < len(checks):
            tool = list(checks)[ending.status - 10]
            raise InputError(
                f"the command of {self._workspace} needs {tool}, which the sandbox cannot find or run. "
                f"{self.runner.how_to_add(tool)}{_last_lines(ending.output)}"
            )
        if ending.status != 9:
            raise OSError(f"a trial command {ending.excess or 'failed'}.{_last_lines(ending.output)}")


def _checks(words: list[str]) -> Iterator[tuple[str, str]]:
    """The name of each thing that a command needs, and a line that fails without it."""
    name, program = words[0], shlex.quote(words[0])
    if name in _TRIAL_RUNS:
        yield name, f'said=$({program} {_TRIAL_RUNS[name]} 2>&1) || ! echo "$said"'
    else:
        yield name, f'found=$(command -v {program}) && case "$found" in */*) test -x "$found" && true <"$found";; esac'
    if Path(name).name.startswith("python") and words[1:2] == ["-m"] and words[2:]:
        module = words[2].partition(".")[0]
        yield module, shlex.join([name, "-c", _FINDS_A_MODULE, module])


def _depends_only_on_manifest(setup: str, files: WorkspaceFiles) -> bool:
    """Then workspaces with the same dependencies can share one installation."""
    if not _NPM_INSTALL.fullmatch(setup.strip()) or "package.json" not in files.names or "node_modules" in files.names:
        return False
    return not _USES_LOCAL_PACKAGES.search((files.folder / "package.json").read_text(errors="replace"))


def _last_lines(output: str) -> str:
    for secret in secrets_in_environment():
        output = output.replace(secret, REDACTED) if len(secret) >= 8 else output
    return "".join(f"\n  {line[:300]}" for line in output.strip().splitlines()[-_LINES_SHOWN:])
