"""What the two ways of running a command, on this machine and in a container, have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from feedback_lab.coding.sandbox.copies import Copy
from feedback_lab.coding.sandbox.jobs import Ending
from feedback_lab.coding.sandbox.settings import Sandbox

SECONDS_FOR_SETUP = 3600
# Compilers and the Java runtime start threads by the number of cores.
_FEWEST_PROCESSES = 1024

ENVIRONMENT = {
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


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_mb: int
    disk_mb: int
    output_mb: int
    processes: int

    @classmethod
    def of(cls, sandbox: Sandbox) -> "Limits":
        return cls(
            sandbox.command_timeout or 180,
            sandbox.command_memory_mb or 4096,
            sandbox.command_disk_mb or 4096,
            sandbox.output_mb,
            max(sandbox.processes, _FEWEST_PROCESSES),
        )


class Runner(Protocol):
    """Making one raises InputError if it cannot work here. Its methods raise OSError if the sandbox itself fails."""

    tools: object
    """JSON that changes when the tools do, and with them what `setup` would make."""
    packages: object
    """The same for anything else that a command can read."""

    def set_up(self, copy: Copy, line: str) -> Ending:
        """Runs the user's own line, with the network."""

    def run(self, copy: Copy, line: str, seconds: float, linked: Sequence[Path], watched: bool) -> Ending:
        """Runs a line under the guards. It can read the folders in `linked`. See `Job` for `watched`."""

    def downloads(self) -> list[str]:
        """The files outside a copy that `setup` may have fetched."""

    def how_to_add(self, tool: str) -> str:
        """The fix for a missing tool."""

    def conditions(self) -> str: ...
