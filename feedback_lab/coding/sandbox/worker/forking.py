"""The child that is confined once and then forks for each snippet, since confining costs more than forking."""

from __future__ import annotations

import fcntl
import marshal
import os
import signal
from typing import NoReturn

from ..guards import kernel
from ..guards.confinement import Guards
from . import execution
from .server import Pipes

READY, DONE = b"+", b"."
LONGEST_DETAIL = 2000


def order(token: bytes, *arguments: object) -> bytes:
    """A job as the child reads it. The arguments are those of `execution.run`."""
    payload = marshal.dumps((token, arguments))  # type: ignore[arg-type]
    return READY + len(payload).to_bytes(8, "big") + payload


def fork_jobs(guards: Guards, pipes: Pipes) -> NoReturn:
    # The pipes were made last, so none of the server's own descriptors is above them.
    kept = [2, *sorted(pipes), max(*pipes, 1023) + 1]
    for at in range(len(kept) - 1):
        os.closerange(kept[at] + 1, kept[at + 1])
    while True:
        # Flags that a job sets on a pipe would outlive it.
        for handle in pipes:
            fcntl.fcntl(handle, fcntl.F_SETFL, 0)
        _read_exactly(pipes.orders, len(READY))
        pid = os.fork()
        if pid == 0:
            _run_job(guards, pipes)
        os.write(pipes.events, b"%d\n" % pid)
        os.write(pipes.events, b"%d\n" % os.waitpid(pid, 0)[1])


def _read_exactly(handle: int, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := os.read(handle, size - len(data))):
            raise EOFError
        data += more
    return data


def _run_job(guards: Guards, pipes: Pipes) -> NoReturn:
    # Bound now, because the answer can rebind them in their modules.
    read, write, leave, current_pid = os.read, os.write, os._exit, os.getpid
    set_timer, timer, timeout = signal.setitimer, signal.ITIMER_PROF, guards.settings["timeout"]
    try:
        os.close(pipes.events)
        if guards.filter:
            kernel.die_with_parent()
        pid = current_pid()
        size = int.from_bytes(_read_exactly(pipes.orders, 8), "big")
        token, arguments = marshal.loads(_read_exactly(pipes.orders, size))

        def report(failure: str | None) -> None:
            if current_pid() != pid:
                leave(0)
            detail = b"" if failure is None else b"!" + failure[:LONGEST_DETAIL].encode(errors="replace")
            write(pipes.reports, b"\n" + token + detail.hex().encode() + b"\n")
            # Waits for the limits to be checked, so that an excess is charged to the right step.
            read(pipes.orders, 1)
            set_timer(timer, timeout)

        set_timer(timer, timeout)
        execution.run(report, *arguments)
        write(pipes.reports, b"\n" + token + DONE + b"\n")
    finally:
        leave(0)
