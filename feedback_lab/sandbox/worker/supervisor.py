"""Forks one confined process for a job, holds it to its limits, and collects its results."""

from __future__ import annotations

import os
import select
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NoReturn

from . import processes, scratch
from .guards import MB, Guards

PASSED, FAILED, STOPPED, TIMED_OUT = "passed", "failed", "stopped", "timed out"
Result = tuple[str, str]

_TICK_MS = 25
_DETAIL_CHARACTERS = 2000
_READY = b"+"


class HarnessGone(Exception):
    pass


def supervise(
    guards: Guards, root: Path, work: Callable[[], Iterator[str | None]], count: int
) -> list[Result]:
    """The first `count` results of `work`. The list ends early with the step at which the process ended."""
    folder = root / "scratch"
    folder.mkdir()
    # Only a line that carries this token is a result, so an answer cannot write its own.
    token = os.urandom(16).hex().encode()
    with ExitStack() as cleanup:
        cleanup.callback(scratch.remove, folder)
        channel, child_channel = socket.socketpair()
        cleanup.enter_context(channel)
        output, child_output = os.pipe()
        cleanup.callback(os.close, output)
        ruleset = guards.landlock.ruleset(str(folder)) if guards.landlock else None
        pid = os.fork()
        if pid == 0:
            _be_child(guards, ruleset, folder, child_channel, child_output, token, work)
        child_channel.close()
        os.close(child_output)
        if ruleset is not None:
            os.close(ruleset)
        # Tells the harness which processes to end if this worker is killed.
        marker = root / "job"
        marker.symlink_to(str(pid))
        cleanup.callback(marker.unlink)
        cleanup.callback(processes.reap, pid)
        cleanup.callback(processes.kill, pid)
        greeting, listeners, _, _ = socket.recv_fds(channel, len(_READY), 1)
        for listener in listeners:
            cleanup.callback(os.close, listener)
        if greeting != _READY:
            raise OSError(f"the guards could not be applied: {os.read(output, 500).decode(errors='replace')}")
        return _Watch(guards, pid, folder, token).collect(channel.fileno(), output, listeners, count)


def _be_child(
    guards: Guards,
    ruleset: int | None,
    folder: Path,
    channel: socket.socket,
    output: int,
    token: bytes,
    work: Callable[[], Iterator[str | None]],
) -> NoReturn:
    # Bound now, because the answer can rebind them in their modules.
    read, write, leave, current_pid = os.read, os.write, os._exit, os.getpid
    set_timer, timer = signal.setitimer, signal.ITIMER_PROF
    try:
        pid, reports, timeout = current_pid(), channel.fileno(), guards.settings["timeout"]
        try:
            os.setpgid(0, 0)
            os.chdir(folder)
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(output, 1)
            os.dup2(output, 2)
            listeners = guards.apply(ruleset)
            guards.limit_resources()
            if listeners:
                socket.send_fds(channel, [_READY], listeners)
            else:
                channel.send(_READY)
        except Exception as error:
            write(output, repr(error).encode())
            raise
        os.closerange(3, reports)
        os.closerange(reports + 1, max(output, *listeners, 255) + 1)
        set_timer(timer, timeout)
        for failure in work():
            if current_pid() != pid:
                break
            detail = b"" if failure is None else b"!" + failure[:_DETAIL_CHARACTERS].encode(errors="replace")
            write(reports, b"\n" + token + detail.hex().encode() + b"\n")
            # Waits for the limits to be checked, so that an excess is charged to the right step.
            read(reports, 1)
            set_timer(timer, timeout)
    finally:
        leave(0)


class _Watch:
    def __init__(self, guards: Guards, pid: int, folder: Path, token: bytes) -> None:
        self._filter, self._limits = guards.filter, guards.settings
        self._pid, self._folder, self._token = pid, folder, token
        self._tasks = 1
        self._has_started_tasks = False
        self._printed = 0
        self._unfinished_line = b""
        self._step_started = time.monotonic()
        self._queued_before_step = 0.0

    def collect(self, channel: int, output: int, listeners: list[int], count: int) -> list[Result]:
        poller = select.poll()
        for handle in (sys.stdin.fileno(), channel, output, *listeners):
            poller.register(handle, select.POLLIN)
        results: list[Result] = []
        next_check = time.monotonic() + _TICK_MS / 1000
        status, closed = None, False
        while len(results) < count:
            events = poller.poll(1 if closed else _TICK_MS)
            fresh: list[Result] = []
            for handle, event in events:
                if handle == sys.stdin.fileno():
                    raise HarnessGone
                if handle in listeners:
                    if self._filter and event & select.POLLIN:
                        self._filter.answer(
                            handle, self._may_start, lambda pid: processes.belongs(pid, self._pid)
                        )
                    else:
                        poller.unregister(handle)
                elif data := _read(handle):
                    self._printed += len(data)
                    fresh += self._parse(data) if handle == channel else []
                else:
                    poller.unregister(handle)
                    closed = closed or handle == channel
            due = time.monotonic() >= next_check
            if fresh or due:
                if excess := self._excess(thorough=due):
                    return [*results, (STOPPED, excess)]
                results += fresh
            if fresh and len(results) < count:
                with suppress(ConnectionError):
                    os.write(channel, _READY)
                self._step_started, self._printed = time.monotonic(), 0
            elif status is not None and not events:
                return [*results, _cause_of_death(status)]
            if status is None and (due or closed) and len(results) < count:
                ended, code = os.waitpid(self._pid, os.WNOHANG)
                if ended:
                    status = code
                    processes.kill(self._pid)
                elif self._is_overdue():
                    return [*results, (TIMED_OUT, "")]
            if due:
                next_check = time.monotonic() + _TICK_MS / 1000
        return results[:count]

    def _parse(self, data: bytes) -> list[Result]:
        *lines, rest = (self._unfinished_line + data).split(b"\n")
        self._unfinished_line = rest[: 10 * _DETAIL_CHARACTERS]
        details = [line[len(self._token) :] for line in lines if line.startswith(self._token)]
        return [_decode(detail) for detail in details]

    def _may_start(self) -> bool:
        # Ends are not reported, so the tally is an upper bound until it is counted afresh.
        if self._tasks >= self._limits["processes"]:
            self._tasks = processes.usage(self._pid).tasks
        if self._tasks >= self._limits["processes"]:
            return False
        self._tasks += 1
        self._has_started_tasks = True
        return True

    def _excess(self, thorough: bool) -> str | None:
        limits = self._limits
        if self._printed > limits["output_mb"] * MB:
            return f"printed more than {limits['output_mb']} MB"
        used = scratch.size(self._folder)
        if thorough:
            pids = [self._pid]
            if self._has_started_tasks:
                _, memory, pids = processes.usage(self._pid)
                if memory > limits["memory_mb"] * MB:
                    return f"used more than {limits['memory_mb']} MB of memory"
            used += sum(map(processes.deleted_file_bytes, pids))
        return f"wrote more than {limits['disk_mb']} MB of files" if used > limits["disk_mb"] * MB else None

    def _is_overdue(self) -> bool:
        """The processor timer misses a process that sleeps. Time spent waiting for a core is excused."""
        elapsed, queued = time.monotonic() - self._step_started, processes.seconds_queued(self._pid)
        if elapsed < 2 * _TICK_MS / 1000:
            self._queued_before_step = queued
        return bool(elapsed - (queued - self._queued_before_step) > 2 * self._limits["timeout"] + 1)


def _read(handle: int) -> bytes:
    with suppress(ConnectionError):
        return os.read(handle, 1 << 16)
    return b""


def _decode(detail: bytes) -> Result:
    if not detail:
        return PASSED, ""
    try:
        return FAILED, bytes.fromhex(detail.decode())[1:].decode(errors="replace")
    except ValueError:
        return FAILED, "the answer wrote over the result"


def _cause_of_death(status: int) -> Result:
    code = os.waitstatus_to_exitcode(status)
    if code == -signal.SIGPROF:
        return TIMED_OUT, ""
    if code < 0:
        return STOPPED, f"crashed the interpreter ({signal.strsignal(-code)})"
    return STOPPED, f"ended the process (exit status {code})"
