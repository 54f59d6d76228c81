"""Finds the guards that this platform offers, and applies them to a process."""

from __future__ import annotations

import os
import resource
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from . import callers, kernel, landlock, namespaces, seccomp

MB = 1 << 20
_OPEN_FILES = 256


class Guards:
    def __init__(self, settings: dict[str, Any], brokered: bool = False) -> None:
        self.settings = settings
        self.missing: dict[str, str] = {}
        self.landlock: landlock.Landlock | None = None
        self.filter: seccomp.Filter | None = None
        if not sys.platform.startswith("linux"):
            self.missing["memory"] = f"it needs Linux, and this is {sys.platform}"
        try:
            kernel.adopt_orphans()
            self.filter = _working_filter(supervised=False)
        except OSError as error:
            self.missing.update(dict.fromkeys(("files", "network", "processes"), f"no seccomp filter: {error}"))
        else:
            try:
                self.filter = _working_filter(supervised=True, brokered=brokered)
            except OSError as error:
                self.missing["processes"] = f"no seccomp notifications: {error}"
        try:
            self.landlock = landlock.Landlock(settings["readable"])
        except OSError as error:
            self.missing["files"] = str(error)
        self.has_namespaces = False
        """Without them the guards hold all the same, but there are no sockets and no shared memory."""
        if self.filter and self.filter.supervised:
            with suppress(OSError):
                os.close(callers.descriptor(os.getpid(), 0))
                _try_in_child(lambda: namespaces.enter(1, ()))
                self.has_namespaces = True

    def apply(self, scratch: str) -> list[int]:
        """Confine this process for good. Returns the filter's listener, if there is one."""
        needed = [scratch, *self.settings["readable"]]
        shared = namespaces.enter(self.settings["memory_mb"], needed) if self.has_namespaces else []
        if self.filter or self.landlock:
            kernel.drop_privileges()
            kernel.die_with_parent()
        if self.landlock:
            self.landlock.restrict(scratch, *shared)
        self._limit_resources()
        return self.filter.install() if self.filter else []

    def _limit_resources(self) -> None:
        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_NOFILE: _OPEN_FILES,
            resource.RLIMIT_FSIZE: self.settings["disk_mb"] * MB,
        }
        if "memory" not in self.missing:
            limits[resource.RLIMIT_AS] = self.settings["memory_mb"] * MB
        for kind, wanted in limits.items():
            ceiling = resource.getrlimit(kind)[1]
            limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (limit, limit))


def _working_filter(supervised: bool, brokered: bool = False) -> seccomp.Filter:
    candidate = seccomp.Filter(supervised, brokered)

    def attempt() -> None:
        kernel.drop_privileges()
        candidate.install()

    _try_in_child(attempt)
    # Letting a call go ahead came after notifications themselves, and cannot be probed without making one.
    if supervised and tuple(int(part) for part in os.uname().release.replace("-", ".").split(".")[:2]) < (
        5,
        5,
    ):
        raise OSError("they need Linux 5.5")
    return candidate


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
