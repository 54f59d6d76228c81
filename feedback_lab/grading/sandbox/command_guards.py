"""The guards of a project's command: those of Python snippets, with room for what compilers and test runners do."""

import os
import resource
import socket
import struct
from contextlib import suppress
from pathlib import Path

from feedback_lab.grading.sandbox import process_tree
from feedback_lab.grading.sandbox.jobs import MB, Job
from feedback_lab.grading.sandbox.worker import kernel, landlock, seccomp
from feedback_lab.grading.sandbox.worker.broker import Broker
from feedback_lab.grading.sandbox.worker.guards import Guards

# Processes are found by their parents, and large files by their size, so none of these escapes a limit.
_ALSO_ALLOWED = ("setsid", "setpgid", "fallocate")
# Landlock does not cover these, so the broker carries them out, and only inside the copy.
_BROKERED = ("chmod", "fchmod", "fchmodat", "utime", "utimes", "futimesat", "utimensat", "truncate")


class _CommandFilter(seccomp.Filter):
    """The snippets' filter, after a few rules that come first."""

    def __init__(self, supervised: bool) -> None:
        super().__init__(supervised)
        column, architecture = seccomp._ARCHITECTURES[os.uname().machine]
        # A start that waits for consent fails if a signal arrives, as they often do in a shell.
        calls = [*(seccomp._REFUSED[name] for name in _ALSO_ALLOWED), *seccomp._STARTS.values()]
        rules = [seccomp._instruction(seccomp._LOAD, 0)]
        rules += seccomp._any_of((numbers[column] for numbers in calls), seccomp._ALLOW)
        if supervised:
            rules += seccomp._any_of((seccomp._BROKERED[name][column] for name in _BROKERED), seccomp._ASK)
        # Rust starts programs with a pair for packets, which like a stream can reach only its other end.
        pairs = (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)
        only_those = seccomp._by_argument(1, pairs, seccomp._ALLOW, seccomp._REFUSE, mask=0xF)
        rules += seccomp._when(seccomp._SOCKETPAIR[column], only_those)
        first = [seccomp._instruction(seccomp._LOAD, 4), *seccomp._when(architecture, rules)]
        program = b"".join(first) + self._program.raw
        self._program = kernel.buffer(program)
        self._header = struct.pack("HP", len(program) // 8, kernel.address(self._program))


class CommandGuards:
    def __init__(self) -> None:
        available = Guards({"readable": []})
        self.missing = available.missing
        self._has_landlock = available.landlock is not None
        self._filter = available.filter and _CommandFilter(available.filter.supervised)

    def apply(self, job: Job) -> list[int]:
        """Confines this process for good. Returns the filter's listener, if there is one."""
        with suppress(OSError):
            # If memory runs out between two checks, the kernel is to end the command and not the run.
            Path("/proc/self/oom_score_adj").write_text("1000")
        if self._filter or self._has_landlock:
            kernel.drop_privileges()
            kernel.die_with_parent()
        if self._has_landlock:
            # Each process needs its own entry in /proc. Of others, Landlock reveals only what `ps` shows anyone.
            landlock.Landlock([*(job.readable or ()), "/proc"]).restrict(job.root)
        # Address space is not limited, since runtimes reserve far more than they use.
        for kind, wanted in (resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, job.size_before + job.disk_mb * MB):
            ceiling = resource.getrlimit(kind)[1]
            limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (limit, limit))
        return self._filter.install() if self._filter else []

    def answer(self, listener: int, job: Job) -> None:
        """Decides on a call that waits for consent."""
        assert self._filter
        broker = Broker(Path(job.root), None, 0, job.size_before + job.disk_mb * MB)
        self._filter.answer(listener, lambda caller: True, process_tree.is_within, broker)
