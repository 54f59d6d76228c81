"""Runs a project's own command in a fresh copy of its workspace, in the sandbox."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path

from feedback_lab.grading.sandbox.settings import Sandbox


@dataclass(frozen=True)
class CommandResult:
    status: int | None
    """None if a limit stopped the command. The output's last line then says which."""
    output: str
    """Standard output and error, merged."""
    timed_out: bool


class Prepared:
    """A workspace whose `setup` has run. It holds nothing that needs closing, and suits any event loop."""

    fingerprint: str
    """Changes with the workspace's content, `setup`, the tools and the limits. Stored verdicts depend on it."""

    def fresh_copy(self, *, private: bool = False) -> AbstractAsyncContextManager[Path]:
        """A copy of the workspace with what `setup` made, removed on leaving.

        Installed packages are links into the cache, which a sandboxed command cannot write to. Ask for a `private`
        copy, which has no such links, if a program outside the sandbox will work in it.
        """
        raise NotImplementedError

    async def run(self, copy: Path, command: str, timeout: float | None = None) -> CommandResult:
        """Runs a shell line in a copy. Raises EpisodeError if the sandbox itself fails."""
        raise NotImplementedError

    def conditions(self) -> str:
        """A phrase for the report. It is the same for every workspace."""
        raise NotImplementedError


async def prepare(sandbox: Sandbox, workspace: Path, command: str, setup: str | None) -> Prepared:
    """Raises InputError if a tool is missing or `setup` fails. What `setup` made is kept on disk for later runs."""
    raise NotImplementedError
