"""What the command server is asked to do, and what it replies."""

from collections.abc import Sequence
from typing import NamedTuple


class Job(NamedTuple):
    words: list[str]
    environment: dict[str, str]
    root: str
    """The one folder that may be written to. It is removed if the run has gone."""
    folder: str
    seconds: float
    output_mb: int
    may_print_more: bool = False
    """Past `output_mb`, drop the oldest output instead of stopping."""
    disk_mb: int = 0
    size_before: int = 0
    readable: list[str] | None = None
    """None for a program that runs with no guards and no limit on memory or processes."""
    memory_mb: int = 0
    processes: int = 0
    stopper: list[str] | None = None
    """A program to run if this one had to be killed."""
    watched: bool = False
    """Note each file and call that is denied, which is slow."""


class Ending(NamedTuple):
    status: int | None = None
    output: str = ""
    excess: str = ""
    """The limit that stopped the program, in words."""
    timed_out: bool = False
    fault: str = ""
    """What went wrong with the sandbox itself."""
    denied: Sequence[str] = ()
    denied_paths: Sequence[str] = ()
