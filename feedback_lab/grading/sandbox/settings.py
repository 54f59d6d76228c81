"""The experiment file's [sandbox] table."""

import math
from dataclasses import dataclass

from feedback_lab.errors import suggestion

GUARDS = {
    "files": "read and change your files, keys included",
    "network": "use the network and local sockets",
    "processes": "start processes without limit, leave them running and signal yours",
    "memory": "use any amount of memory",
}
"""The guards that a platform may lack, and what an answer can do without each."""


@dataclass(frozen=True, slots=True)
class Sandbox:
    python: str | None = None
    """The interpreter whose packages the tests see. By default, the one that is running."""
    timeout: float = 10.0
    """Seconds of processor time for each test."""
    memory_mb: int = 1024
    workers: int | None = None
    """How many answers are graded at once. By default, one for each core."""
    allow_missing: tuple[str, ...] = ()
    """Guards to go without, on a platform that lacks them. A guard that is available always applies."""
    disk_mb: int = 64
    output_mb: int = 16
    processes: int = 64
    """Processes and threads alive at once, the answer's own included."""
    readable: tuple[str, ...] = ()
    """More files and folders that tests may read, such as the source of an editable install."""

    def __post_init__(self) -> None:
        if self.python is not None and not (isinstance(self.python, str) and self.python.strip()):
            raise ValueError(f"python must be an interpreter's name or path, not {self.python!r}")
        if type(self.timeout) not in (int, float) or not 0 < self.timeout < math.inf:
            raise ValueError(f"timeout must be a number of seconds above 0, not {self.timeout!r}")
        for name, least in (
            ("memory_mb", 64),
            ("workers", 1),
            ("disk_mb", 1),
            ("output_mb", 1),
            ("processes", 1),
        ):
            value = getattr(self, name)
            if (type(value) is not int or value < least) and (name, value) != ("workers", None):
                raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
        for name in "allow_missing", "readable":
            value = getattr(self, name)
            if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
                raise ValueError(f"{name} must be a list of strings, not {value!r}")
            object.__setattr__(self, name, tuple(value))
        for guard in self.allow_missing:
            if guard not in GUARDS:
                raise ValueError(f"allow_missing names no guard {guard!r}. {suggestion(guard, GUARDS)}")
