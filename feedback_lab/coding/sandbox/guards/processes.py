"""Looks at a job's processes, and ends them. Without /proc, none is found, and only their group is ended.

A snippet's all stay in one process group. A command's are the server's descendants, since test runners start groups.
"""

from __future__ import annotations

import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_PATIENCE_SECONDS = 30


class Process(NamedTuple):
    pid: int
    parent: int
    group: int
    threads: int
    memory: int


def members(group: int) -> list[Process]:
    """Apart from its leader."""
    return [process for pid in _all_pids() if pid != group and belongs(pid, group) and (process := _read(pid))]


def descendants() -> list[Process]:
    if Path("/proc/thread-self/children").exists():
        children = _listed_children
    else:
        # Far slower, but not every kernel lists children.
        everyone = [process for pid in _all_pids() if (process := _read(pid))]

        def children(pid: int) -> list[Process]:
            return [process for process in everyone if process.parent == pid]

    found = children(os.getpid())
    for process in found:
        found += children(process.pid)
    return found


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


def is_within(target: int) -> bool:
    """Whether a signal for `target`, as kill(2) reads it, can reach only descendants."""
    if target == -1:
        return False
    if target < 0:
        return any(process.group == -target for process in descendants()) or not _exists(target)
    process = _read(target)
    if process is None:
        # The kernel's own answer is the one that a caller who waits for a process to end expects.
        return target == 0 or not _exists(target)
    while process and process.parent != os.getpid():
        process = _read(process.parent)
    return process is not None


def end_all(group: int) -> None:
    """Orphans become this process's children, so it has no descendant once it has no child."""
    _kill_group(group)
    # Only a program that `setup` started as another user can outlast this.
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with suppress(ChildProcessError):
        while time.monotonic() < deadline:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for process in descendants():
                    with suppress(OSError):
                        os.kill(process.pid, signal.SIGKILL)
                    if process.group != os.getpgrp():
                        _kill_group(process.group)
                time.sleep(0.001)


def _kill_group(group: int) -> None:
    # macOS refuses to signal a group that holds only dead processes.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def _exists(target: int) -> bool:
    try:
        os.kill(target, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True


def _all_pids() -> list[int]:
    return [int(entry.name) for entry in Path("/proc").glob("[0-9]*")]


def _listed_children(pid: int) -> list[Process]:
    pids = []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                pids += (thread / "children").read_bytes().split()
    return [process for child in pids if (process := _read(int(child))) and process.parent == pid]


def _read(pid: int) -> Process | None:
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        return Process(
            pid, int(fields[1]), int(fields[2]), int(fields[17]), int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
        )
    except (OSError, IndexError):
        return None
