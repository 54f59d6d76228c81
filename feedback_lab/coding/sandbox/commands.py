"""Gets a workspace ready for its command, and runs that command in fresh copies of it."""

import asyncio
import os
import re
import shlex
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import astuple, replace
from pathlib import Path

from feedback_lab.coding.sandbox.copies import WORK, Copy, new_copy, remove_abandoned, temporary_folder
from feedback_lab.coding.sandbox.pool import CommandResult, Limits, in_turn
from feedback_lab.coding.sandbox.runners import ContainerRunner, HostRunner
from feedback_lab.coding.sandbox.settings import Sandbox
from feedback_lab.coding.sandbox.shell_lines import invocations
from feedback_lab.coding.sandbox.snapshots import Snapshot, WorkspaceFiles
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.secrets import redact_message

_CACHE_FORMAT = 2
_NPM_INSTALL = re.compile(r"npm (ci|install)( --[\w=-]+)* --ignore-scripts( --[\w=-]+)*")
_NPM_INPUTS = ("package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc")
_USES_LOCAL_PACKAGES = re.compile(r'"workspaces"|"(file:|link:|\.\.?/)')
# These may be on PATH and yet have no toolchain behind them.
_TRIAL_RUNS = {"cargo": "-V", "rustc": "-V", "go": "version", "java": "-version", "node": "-v"}
_FINDS_A_MODULE = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"
_SECONDS_FOR_CHECKS = 120
# Compilers and the Java runtime start threads by the number of cores.
_FEWEST_PROCESSES = 1024
_LINES_SHOWN = 20


class Prepared:
    """A workspace whose `setup` has run. It holds nothing that needs closing, and suits any event loop."""

    def __init__(self, sandbox: Sandbox, workspace: Path, command: str, setup: str | None) -> None:
        if not workspace.is_dir():
            raise InputError(f"the workspace {workspace} is not a folder.")
        self._workspace, self._workers = workspace, sandbox.workers
        self._limits = Limits(
            seconds=sandbox.command_timeout or 180,
            output_mb=sandbox.output_mb,
            disk_mb=sandbox.command_disk_mb or 4096,
            memory_mb=sandbox.command_memory_mb or 4096,
            processes=max(sandbox.processes, _FEWEST_PROCESSES),
        )
        self._parent = temporary_folder()
        remove_abandoned(self._parent)
        needed = invocations(command, workspace)
        names = [words[0] for words in (*needed, *invocations(setup or "", workspace))]
        self._runner = ContainerRunner(sandbox) if sandbox.container else HostRunner(sandbox, workspace, names)
        files = WorkspaceFiles.of(workspace)
        if setup and _depends_only_on_manifest(setup, files):
            manifest = replace(files, names=tuple(name for name in files.names if name in _NPM_INPUTS))
            self._snapshots = [self._snapshot(manifest, setup), self._snapshot(files, None)]
        else:
            self._snapshots = [self._snapshot(files, setup)]
        keys = [snapshot.folder.name for snapshot in self._snapshots]
        self.fingerprint = digest([keys, self._runner.tools, self._runner.packages, astuple(self._limits)])
        """Changes with the workspace's content, `setup`, the tools and the limits. Stored verdicts depend on it."""
        self._check(needed)

    @asynccontextmanager
    async def fresh_copy(self, *, private: bool = False) -> AsyncIterator[Path]:
        """A copy of the workspace with what `setup` made, removed on leaving.

        Installed packages are links into the cache, which a sandboxed command cannot write to. Ask for a `private`
        copy, which has no such links, if a program outside the sandbox will work in it.
        """
        cleanup = ExitStack()
        try:
            try:
                copy = await in_turn(self._workers, lambda: self._new_copy(cleanup, private))
            except OSError as error:
                raise EpisodeError(f"the sandbox could not copy the workspace: {error}") from None
            yield copy.work
        finally:
            await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, cleanup.close))

    async def run(self, copy: Path, command: str, *, watched: bool = False) -> CommandResult:
        """Runs a shell line in a copy from `fresh_copy`. Raises EpisodeError if the sandbox itself fails."""
        try:
            result = await in_turn(self._workers, lambda: self._run(Copy(copy.parent), command, self._limits, watched))
        except OSError as error:
            raise EpisodeError(f"the sandbox failed: {error}") from None
        last_line = f"\nThe command was stopped: it {result.excess}.\n" if result.excess else ""
        return replace(result, output=result.output + last_line)

    def conditions(self) -> str:
        """A phrase for the report. It is the same for every workspace."""
        return self._runner.conditions(self._limits)

    def _new_copy(self, cleanup: ExitStack, private: bool = False) -> Copy:
        copy = cleanup.enter_context(new_copy(self._parent, self._snapshots[-1].made_in))
        for snapshot in self._snapshots:
            snapshot.copy_into(copy, private)
        return copy

    def _run(self, copy: Copy, line: str, limits: Limits, watched: bool = False) -> CommandResult:
        linked = [folder for snapshot in self._snapshots for folder in snapshot.linked]
        result = self._runner.run(copy, line, limits, linked, watched)
        # The output reads as if linked packages were in the copy, and names no folder of this machine but the copy.
        output = result.output.replace(str(copy.scratch), "/tmp")
        for stored in (snapshot.folder / WORK for snapshot in self._snapshots):
            output = output.replace(f"{os.path.relpath(stored, copy.work)}/", "").replace(str(stored), str(copy.work))
        return replace(result, output=output)

    def _snapshot(self, files: WorkspaceFiles, setup: str | None) -> Snapshot:
        content = files.digest()

        def fill(copy: Copy) -> list[str]:
            files.copy_to(copy.work)
            if files.digest() != content:
                raise InputError(f"{self._workspace} changed while it was being copied. Run again.")
            if setup and (result := self._runner.set_up(copy, setup)).status != 0:
                how = result.excess or f"ended with status {result.status}"
                raise InputError(
                    f"the setup of {self._workspace}, `{setup}`, {how}. Make it work in a fresh copy of that folder."
                    f"{_last_lines(result.output)}"
                )
            return self._runner.downloads() if setup else []

        path_length = len(os.fsencode(self._parent))
        key = digest([_CACHE_FORMAT, content, setup, setup and self._runner.tools, path_length])
        # If a tool's downloads are gone, `setup` runs again. It gets a new key, since another run may use the old one.
        while not (snapshot := Snapshot(key, self._parent, fill)).is_whole:
            key = digest([key, "again"])
        return snapshot

    def _check(self, needed: list[list[str]]) -> None:
        """Looks for the tools from inside the sandbox, which also shows that the sandbox works."""
        checks = dict(check for words in needed for check in _checks(words))
        # The exit status says which check failed: 10 for the first, and so on. With 9, none did.
        lines = [f"{{ {line}; }} 2>&1 || exit {number}" for number, line in enumerate(checks.values(), 10)]
        with ExitStack() as cleanup:
            limits = replace(self._limits, seconds=_SECONDS_FOR_CHECKS)
            result = self._run(self._new_copy(cleanup), "\n".join([*lines, "exit 9"]), limits)
        if result.status is not None and 0 <= result.status - 10 < len(checks):
            tool = list(checks)[result.status - 10]
            raise InputError(
                f"the command of {self._workspace} needs {tool}, which the sandbox cannot find or run. "
                f"{self._runner.how_to_add(tool)}{_last_lines(result.output)}"
            )
        if result.status != 9:
            raise OSError(f"a trial command {result.excess or 'failed'}.{_last_lines(result.output)}")


async def prepare(sandbox: Sandbox, workspace: Path, command: str, setup: str | None) -> Prepared:
    """Raises InputError if a tool is missing or `setup` fails. What `setup` made is kept on disk for later runs."""
    if os.name != "posix":
        raise InputError(f"the sandbox cannot run commands on {sys.platform}. On Windows, use WSL 2.")
    try:
        return await in_turn(sandbox.workers, lambda: Prepared(sandbox, workspace.resolve(), command, setup))
    except OSError as error:
        raise InputError(f"the sandbox could not prepare {workspace}: {error}") from None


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
    return "".join(f"\n  {line[:300]}" for line in redact_message(output).strip().splitlines()[-_LINES_SHOWN:])
