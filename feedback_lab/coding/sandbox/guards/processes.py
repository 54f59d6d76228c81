"""Looks at a job's processes, which all stay in one process group, and ends them."""

from __future__ import annotations

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Usage(NamedTuple):
    tasks: int
    memory: int
    pids: list[int]


def usage(group: int) -> Usage:
    """Of a group's members, apart from its leader. Nothing, on a system without /proc."""
    tasks, pages, pids = 0, 0, []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(entry.name) != group and os.getpgid(int(entry.name)) == group:
                fields = (entry / "stat").read_bytes().rpartition(b")")[2].split()
                tasks += int(fields[17])
                pages += int(fields[21])
                pids.append(int(entry.name))
    return Usage(tasks, pages * os.sysconf("SC_PAGE_SIZE"), pids)


def deleted_file_bytes(pid: int) -> int:
    """Files that are deleted but still open take up space that no folder shows."""
    sizes = {}
    with suppress(OSError):
        for handle in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                if (status := handle.stat()).st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def seconds_queued(pid: int) -> float:
    """How long the process has waited for a core, where the system says."""
    try:
        return int(Path(f"/proc/{pid}/schedstat").read_bytes().split()[1]) / 1e9
    except (OSError, IndexError):
        return 0.0


def belongs(target: int, group: int) -> bool:
    """Whether a signal for `target`, as kill(2) reads it, stays within the group."""
    try:
        return target in (0, -group) or (target > 0 and os.getpgid(target) == group)
    except OSError:
        return False


def kill(group: int) -> None:
    # macOS refuses to signal a group that holds only dead processes.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def reap(group: int) -> None:
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-group, 0)
