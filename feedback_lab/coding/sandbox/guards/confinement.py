"""Finds the guards that this platform offers, and applies them to a process."""

from __future__ import annotations

import array  # noqa: F401 (send_fds imports it, and could not before its listener has been handed over)
import os
import resource
import socket
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from . import kernel, landlock, namespaces, scratch, seccomp

MB = 1 << 20
CONFINED = b"+"
_OPEN_FILES = 256


class Platform:
    """What this machine offers, found by trying it. From then on, this process adopts its descendants' orphans."""

    def __init__(self) -> None:
        self.missing: dict[str, str] = {}
        """The reason for each guard that it lacks."""
        self.has_filter = self.has_notifications = False
        self.has_namespaces = False
        """Without them the guards hold all the same, but there are no sockets and no shared memory."""
        self.landlock_version = 0
        if not sys.platform.startswith("linux"):
            self.missing["memory"] = f"it needs Linux, and this is {sys.platform}"
        try:
            kernel.adopt_orphans()
            _try_filter(supervised=False)
            self.has_filter = True
        except OSError as error:
            self.missing.update(dict.fromkeys(("files", "network", "processes"), f"no seccomp filter: {error}"))
        else:
            try:
                _try_filter(supervised=True)
                self.has_notifications = True
            except OSError as error:
                self.missing["processes"] = f"no seccomp notifications: {error}"
        try:
            self.landlock_version = landlock.version()
        except OSError as error:
            self.missing["files"] = str(error)
        self.forbids_moves = self.landlock_version == 1
        """Landlock's first version lets no file be renamed or linked into another folder."""
        if self.has_notifications:
            with suppress(OSError):
                os.close(kernel.descriptor(os.getpid(), 0))
                _try_in_child(lambda: namespaces.enter(1, ()))
                self.has_namespaces = True


class Guards:
    """Confine a process to writing in `folder`, and to reading that, the system's files and what is `readable`."""

    def __init__(self, platform: Platform, folder: Path, settings: Mapping[str, Any], *, for_command: bool) -> None:
        """`settings` has `readable` and the limits. Where it says `watched`, each denial is noted, which is slow."""
        self.platform, self.folder, self.settings = platform, folder, settings
        readable, watched = settings["readable"] or (), settings["watched"]
        self._needed = [str(folder), *readable]
        self.most_bytes: int = int(scratch.size(folder)) + settings["disk_mb"] * MB
        """What the folder may grow to."""
        self._limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: self.most_bytes}
        if for_command:
            # Each process needs its own entry in /proc. Of others, Landlock reveals only what `ps` shows anyone.
            readable = [*readable, "/proc"]
        else:
            # A command gets neither limit, since runtimes reserve far more than they use.
            self._limits[resource.RLIMIT_NOFILE] = _OPEN_FILES
            if "memory" not in platform.missing:
                self._limits[resource.RLIMIT_AS] = settings["memory_mb"] * MB
        self.landlock = landlock.Landlock(platform.landlock_version, readable) if platform.landlock_version else None
        self.filter: seccomp.Filter | None = None
        if platform.has_filter:
            self.filter = seccomp.Filter(platform.has_notifications, watched, for_command, platform.forbids_moves)

    @cached_property
    def real_readable(self) -> list[str] | None:
        """What may be read outside the folder. None where denied files are not to be noted."""
        return self.landlock.real_paths() if self.landlock and self.settings["watched"] else None

    def apply(self, parent: socket.socket) -> None:
        """Confines this process for good, and sends `parent` CONFINED with the filter's listener, if there is one."""
        with suppress(OSError):
            # If memory runs out between two checks, the kernel is to end this process and not the run.
            Path("/proc/self/oom_score_adj").write_text("1000")
        shared = namespaces.enter(self.settings["memory_mb"], self._needed) if self.platform.has_namespaces else []
        if self.filter or self.landlock:
            kernel.drop_privileges()
            kernel.die_with_parent()
        if self.landlock:
            self.landlock.restrict(str(self.folder), *shared)
        for kind, wanted in self._limits.items():
            ceiling = resource.getrlimit(kind)[1]
            limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (limit, limit))
        if self.filter and (listeners := self.filter.install()):
            socket.send_fds(parent, [CONFINED], listeners)
            os.close(*listeners)
        else:
            parent.send(CONFINED)


def _try_filter(supervised: bool) -> None:
    candidate = seccomp.Filter(supervised)

    def attempt() -> None:
        kernel.drop_privileges()
        candidate.install()

    _try_in_child(attempt)
    # Letting a call go ahead came after notifications themselves, and cannot be probed without making one.
    if supervised and [int(part) for part in os.uname().release.replace("-", ".").split(".")[:2]] < [5, 5]:
        raise OSError("they need Linux 5.5")


def _try_in_child(action: Callable[[], object]) -> None:
    pid = os.fork()
    if pid == 0:
        status = 1
        try:
            action()
            status = 0
        except OSError as error:
            status = error.errno or 1
        finally:
            os._exit(status)
    if status := os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]):
        raise OSError(os.strerror(status) if status > 0 else f"the attempt was killed by signal {-status}")
