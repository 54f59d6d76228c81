"""A process that is confined once and then forks for each job, since confining costs more than forking."""

from __future__ import annotations

import fcntl
import marshal
import os
import signal
import socket
from contextlib import ExitStack
from typing import NamedTuple, NoReturn

from ..guards import kernel, processes, scratch
from ..guards.confinement import CONFINED, Guards
from . import execution

READY, DONE = b"+", b"."
LONGEST_DETAIL = 2000


class Pipes(NamedTuple):
    """One side's ends."""

    orders: int
    """To a job: the job itself, then leave to go on after each report."""
    reports: int
    output: int
    events: int
    """From the confined process: a line with each job's process id, then one with its wait status."""


class ConfinedProcess:
    """The worker's handle on it. It leads the process group of everything that its jobs start."""

    def __init__(self, guards: Guards, timeout: float) -> None:
        self.folder = guards.folder
        with ExitStack() as cleanup, ExitStack() as theirs_only:
            self.folder.mkdir()
            cleanup.callback(scratch.remove, self.folder)
            ends = [os.pipe()[::-1], os.pipe(), os.pipe(), os.pipe()]
            self.pipes, theirs = Pipes(*(pair[0] for pair in ends)), Pipes(*(pair[1] for pair in ends))
            for ours, other in ends:
                os.set_blocking(ours, False)
                cleanup.callback(os.close, ours)
                theirs_only.callback(os.close, other)
            greetings, their_greetings = socket.socketpair()
            with greetings:
                with their_greetings:
                    self.pid = os.fork()
                    if self.pid == 0:
                        _serve(guards, timeout, theirs, their_greetings)
                # Tells the harness which processes to end if this worker is killed.
                marker = self.folder.with_name("group")
                marker.symlink_to(str(self.pid))
                cleanup.callback(marker.unlink)
                cleanup.callback(processes.reap, self.pid)
                cleanup.callback(processes.kill, self.pid)
                greeting, self.listeners, _, _ = socket.recv_fds(greetings, 500, 1)
            for listener in self.listeners:
                cleanup.callback(os.close, listener)
            if greeting != CONFINED:
                raise OSError(f"the guards could not be applied: {greeting.decode(errors='replace')}")
            self.close = cleanup.pop_all().close


def order(token: bytes, *arguments: object) -> bytes:
    """A job as the confined process reads it. The arguments are those of `execution.run`."""
    payload = marshal.dumps((token, arguments))  # type: ignore[arg-type]
    return READY + len(payload).to_bytes(8, "big") + payload


def _serve(guards: Guards, timeout: float, pipes: Pipes, greetings: socket.socket) -> NoReturn:
    try:
        try:
            os.setpgid(0, 0)
            os.chdir(guards.folder)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(pipes.output, 1)
            os.dup2(pipes.output, 2)
            guards.apply(greetings)
        except Exception as error:
            greetings.send(repr(error).encode())
            raise
        kept = [2, *sorted(pipes), max(*pipes, greetings.fileno(), 1023) + 1]
        for at in range(len(kept) - 1):
            os.closerange(kept[at] + 1, kept[at + 1])
        while True:
            # Flags that a job sets on a pipe would outlive it.
            for handle in pipes:
                fcntl.fcntl(handle, fcntl.F_SETFL, 0)
            _read_exactly(pipes.orders, len(READY))
            pid = os.fork()
            if pid == 0:
                _run_job(guards, timeout, pipes)
            os.write(pipes.events, b"%d\n" % pid)
            os.write(pipes.events, b"%d\n" % os.waitpid(pid, 0)[1])
    finally:
        os._exit(1)


def _read_exactly(handle: int, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := os.read(handle, size - len(data))):
            raise EOFError
        data += more
    return data


def _run_job(guards: Guards, timeout: float, pipes: Pipes) -> NoReturn:
    # Bound now, because the answer can rebind them in their modules.
    read, write, leave, current_pid = os.read, os.write, os._exit, os.getpid
    set_timer, timer = signal.setitimer, signal.ITIMER_PROF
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
