"""The guards of a project's command: those of Python snippets, with room for what compilers and test runners do."""

import os
import re
import resource
import socket
import struct
from contextlib import suppress
from pathlib import Path

from feedback_lab.coding.sandbox.jobs import MB, Job
from feedback_lab.coding.sandbox.worker import denials, kernel, landlock, namespaces, seccomp
from feedback_lab.coding.sandbox.worker.broker import MOVES, Broker
from feedback_lab.coding.sandbox.worker.guards import Guards
from feedback_lab.support import process_tree

# Processes are found by their parents, and large files by their size, so none of these escapes a limit.
_ALSO_ALLOWED = ("setsid", "setpgid", "fallocate")
# Landlock does not cover these, so the broker carries them out, and only inside the copy.
_BROKERED = ("chmod", "fchmod", "fchmodat", "utime", "utimes", "futimesat", "utimensat", "truncate")
_ON_SOCKETS = ("socket", "bind", "connect")


class _CommandFilter(seccomp.Filter):
    """The snippets' filter, after a few rules that come first."""

    def __init__(self, supervised: bool, brokered: tuple[str, ...], watched: bool) -> None:
        super().__init__(supervised, brokered=supervised and watched)
        column, architecture = seccomp._ARCHITECTURES[os.uname().machine]
        # A start that waits for consent fails if a signal arrives, as they often do in a shell.
        calls = [*(seccomp._REFUSED[name] for name in _ALSO_ALLOWED), *seccomp._STARTS.values()]
        rules = [seccomp._instruction(seccomp._LOAD, 0)]
        rules += seccomp._any_of((numbers[column] for numbers in calls), seccomp._ALLOW)
        if supervised:
            rules += seccomp._any_of((seccomp._BROKERED[name][column] for name in brokered), seccomp._ASK)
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
        self._available = available = Guards({"readable": []})
        self.missing = available.missing
        moves = MOVES if available.landlock and available.landlock.forbids_moves else ()
        brokered = (*_BROKERED, *_ON_SOCKETS, *moves)
        self._filters = {
            watched: available.filter and _CommandFilter(available.filter.supervised, brokered, watched)
            for watched in (False, True)
        }

    def apply(self, job: Job) -> list[int]:
        """Confines this process for good. Returns the filter's listener, if there is one."""
        own_filter, needed = self._filters[job.watched], [job.root, *(job.readable or ())]
        shared = namespaces.enter(job.memory_mb, needed) if self._available.has_namespaces else []
        with suppress(OSError):
            # If memory runs out between two checks, the kernel is to end the command and not the run.
            Path("/proc/self/oom_score_adj").write_text("1000")
        if own_filter or self._available.landlock:
            kernel.drop_privileges()
            kernel.die_with_parent()
        if self._available.landlock:
            _landlock(job).restrict(job.root, *shared)
        # Address space is not limited, since runtimes reserve far more than they use.
        for kind, wanted in (resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, job.size_before + job.disk_mb * MB):
            ceiling = resource.getrlimit(kind)[1]
            limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
            resource.setrlimit(kind, (limit, limit))
        return own_filter.install() if own_filter else []

    def broker(self, job: Job) -> Broker:
        readable = _landlock(job).real_paths() if job.watched and self._available.landlock else None
        return Broker(self._available, Path(job.root), readable, 0, job.size_before + job.disk_mb * MB)

    def answer(self, listener: int, job: Job, broker: Broker) -> None:
        """Decides on a call that waits for consent."""
        own_filter = self._filters[job.watched]
        assert own_filter
        own_filter.answer(listener, lambda caller: True, process_tree.is_within, broker)


def _landlock(job: Job) -> landlock.Landlock:
    # Each process needs its own entry in /proc. Of others, Landlock reveals only what `ps` shows anyone.
    return landlock.Landlock([*(job.readable or ()), "/proc"])


def denied(broker: Broker, output: str) -> tuple[list[str], list[str]]:
    """The kinds and the paths. Tools try files and calls unasked, so those count only if an error tells of them."""
    broker.end_step(output)
    paths = denials.named_in_errors(list(broker.denied_paths), output)
    kinds = broker.all_denied() - {denials.FILES} | ({denials.FILES} if paths else set())
    if not re.search(denials.NOT_PERMITTED, output):
        kinds.discard(denials.OTHER)
    return sorted(kinds), sorted(paths)
