"""Runs a project's own command in a fresh copy of its workspace, in the sandbox."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from feedback_lab.coding.sandbox.command_pool import in_turn
from feedback_lab.coding.sandbox.settings import Sandbox
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.support.machine import cores

if TYPE_CHECKING:
    from feedback_lab.coding.sandbox.copies import Copy
    from feedback_lab.coding.sandbox.project import Project


@dataclass(frozen=True)
class CommandResult:
    status: int | None
    """None if a limit stopped the command. The output's last line then says which."""
    output: str
    """Standard output and error, merged."""
    timed_out: bool
    denied: tuple[str, ...] = ()
    """What the sandbox refused it. Files and system calls are noted only in a run that is `watched`."""
    denied_paths: tuple[str, ...] = ()


class Prepared:
    """A workspace whose `setup` has run. It holds nothing that needs closing, and suits any event loop."""

    def __init__(self, project: "Project", workers: int) -> None:
        self._project, self._workers = project, workers
        self._copies: dict[Path, Copy] = {}
        self.fingerprint = project.fingerprint
        """Changes with the workspace's content, `setup`, the tools and the limits. Stored verdicts depend on it."""

    @asynccontextmanager
    async def fresh_copy(self, *, private: bool = False) -> AsyncIterator[Path]:
        """A copy of the workspace with what `setup` made, removed on leaving.

        Installed packages are links into the cache, which a sandboxed command cannot write to. Ask for a `private`
        copy, which has no such links, if a program outside the sandbox will work in it.
        """
        made: list[Copy] = []
        try:
            try:
                await in_turn(self._workers, lambda: made.append(self._project.new_copy(private)))
            except OSError as error:
                raise EpisodeError(f"the sandbox could not copy the workspace: {error}") from None
            self._copies[made[0].work] = made[0]
            yield made[0].work
        finally:
            for copy in made:
                self._copies.pop(copy.work, None)
                await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, copy.close))

    async def run(
        self, copy: Path, command: str, timeout: float | None = None, *, watched: bool = False
    ) -> CommandResult:
        """Runs a shell line in a copy. Raises EpisodeError if the sandbox itself fails."""
        if (own := self._copies.get(copy)) is None:
            raise ValueError(f"{copy} is not an open copy from fresh_copy()")
        try:
            ending = await in_turn(self._workers, lambda: self._project.run(own, command, timeout, watched))
        except OSError as error:
            raise EpisodeError(f"the sandbox failed: {error}") from None
        last_line = f"\nThe command was stopped: it {ending.excess}.\n" if ending.excess else ""
        return CommandResult(
            ending.status, ending.output + last_line, ending.timed_out, tuple(ending.denied), tuple(ending.denied_paths)
        )

    def conditions(self) -> str:
        """A phrase for the report. It is the same for every workspace."""
        return self._project.runner.conditions()


async def prepare(sandbox: Sandbox, workspace: Path, command: str, setup: str | None) -> Prepared:
    """Raises InputError if a tool is missing or `setup` fails. What `setup` made is kept on disk for later runs."""
    if os.name != "posix":
        raise InputError(f"the sandbox cannot run commands on {sys.platform}. On Windows, use WSL 2.")
    # Imported here, since Windows lacks modules that it needs.
    from feedback_lab.coding.sandbox.project import Project

    workers = sandbox.workers or cores()
    try:
        return Prepared(await in_turn(workers, lambda: Project(sandbox, workspace.resolve(), command, setup)), workers)
    except OSError as error:
        raise InputError(f"the sandbox could not prepare {workspace}: {error}") from None
