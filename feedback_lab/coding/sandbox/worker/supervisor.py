"""Runs a job in a confined process, holds it to its limits, and collects its results."""

from __future__ import annotations

import os
import select
import signal
import sys
import time
from contextlib import suppress
from typing import Any

from ..guards import processes, scratch
from ..guards.broker import Broker
from ..guards.confinement import MB, Guards
from ..guards.denials import PROCESSES
from .confined_process import DONE, LONGEST_DETAIL, READY, ConfinedProcess, order

PASSED, FAILED, STOPPED, TIMED_OUT = "passed", "failed", "stopped", "timed out"
Result = tuple[str, str]
MORE_MEMORY, MORE_DISK, MORE_OUTPUT = "more memory", "more disk space", "more output"

_TICK_SECONDS = 0.025


class HarnessGone(Exception):
    pass


class Supervisor:
    def __init__(self, guards: Guards, limits: dict[str, Any]) -> None:
        self._guards, self._limits = guards, limits
        self._confined: ConfinedProcess | None = None
        self.denied: set[str] = set()
        self.denied_paths: set[str] = set()
        """What jobs have been denied since these were last emptied."""

    def run(self, count: int, *arguments: object) -> list[Result]:
        """The `count` results of `execution.run`. The list ends early with a step that ended the job."""
        self._confined = self._confined or ConfinedProcess(self._guards, self._limits["timeout"])
        broker = Broker(self._guards, self._confined.pid)
        watch = _Watch(self._guards, self._limits, self._confined, broker, arguments)
        results = watch.collect()
        broker.end_step(_failure(results[:count][-1]))
        self.denied |= broker.all_denied()
        self.denied_paths |= broker.denied_paths
        if not watch.left_no_trace():
            self.close()
        return results[:count]

    def close(self) -> None:
        """End every process of the last job, and remove its files."""
        if self._confined:
            confined, self._confined = self._confined, None
            confined.close()


class _Watch:
    def __init__(
        self,
        guards: Guards,
        limits: dict[str, Any],
        confined: ConfinedProcess,
        broker: Broker,
        arguments: tuple[object, ...],
    ) -> None:
        self._broker = broker
        self._filter, self._limits, self._confined = guards.filter, limits, confined
        # Only a line that carries this token is a result, so an answer cannot write its own.
        self._token = os.urandom(16).hex().encode()
        self._unsent = order(self._token, *arguments)
        self._unfinished_line = b""
        self._events: list[int] = []
        self._tasks = 1
        self._may_have_company = not confined.listeners
        self._done = False
        self._printed = 0
        self._step_started = time.monotonic()
        self._queued_before_step: float | None = None
        self._poller = select.poll()
        for handle in (sys.stdin.fileno(), *confined.pipes[1:], *confined.listeners):
            self._poller.register(handle, select.POLLIN)

    def collect(self) -> list[Result]:
        results: list[Result] = []
        next_check = time.monotonic() + _TICK_SECONDS
        while len(self._events) < 2:
            self._send()
            fresh = self._receive()
            due = time.monotonic() >= next_check
            if (fresh or due) and (excess := self._excess(thorough=due)):
                return [*results, (STOPPED, excess)]
            if fresh:
                results += fresh
                self._broker.end_step(_failure(fresh[-1]))
                self._unsent += READY
                self._step_started, self._queued_before_step, self._printed = time.monotonic(), None, 0
            if due:
                if self._is_overdue():
                    return [*results, (TIMED_OUT, "")]
                next_check = time.monotonic() + _TICK_SECONDS
        return [*results, _cause_of_death(self._events[1])]

    def left_no_trace(self) -> bool:
        """Whether the confined process is as good as new, and so can take the next job."""
        if (
            not self._done
            or len(self._events) < 2
            or self._may_have_company
            or self._unsent
            or self._broker.left_traces
        ):
            return False
        while _read(self._confined.pipes.output):
            pass
        return not scratch.size(self._confined.folder)

    def _send(self) -> None:
        if self._unsent:
            with suppress(BlockingIOError, BrokenPipeError):
                self._unsent = self._unsent[os.write(self._confined.pipes.orders, self._unsent) :]

    def _receive(self) -> list[Result]:
        pipes = self._confined.pipes
        fresh: list[Result] = []
        for handle, event in self._poller.poll(1 if self._unsent else 1000 * _TICK_SECONDS):
            if handle == sys.stdin.fileno():
                raise HarnessGone
            if handle == pipes.events:
                self._note_event()
            elif handle not in self._confined.listeners:
                data = _read(handle)
                self._printed += len(data)
                fresh += self._parse(data) if handle == pipes.reports else []
            elif self._filter and event & select.POLLIN:
                self._filter.answer(handle, self._may_start, self._may_signal, self._broker)
        return fresh

    def _note_event(self) -> None:
        if data := _read(self._confined.pipes.events):
            self._events += map(int, data.split())
        elif self._events and self._may_have_company:
            # The answer signalled its whole process group.
            self._events.append(signal.SIGKILL)
        else:
            raise OSError("the confined process ended unexpectedly")

    def _parse(self, data: bytes) -> list[Result]:
        *lines, rest = (self._unfinished_line + data).split(b"\n")
        self._unfinished_line = rest[: 10 * LONGEST_DETAIL]
        details = [line[len(self._token) :] for line in lines if line.startswith(self._token)]
        self._done = self._done or DONE in details
        return [_decode(detail) for detail in details if detail != DONE]

    def _may_start(self, caller: int) -> bool:
        if caller == self._confined.pid:
            return True
        self._may_have_company = True
        # Ends are not reported, so the tally is an upper bound until it is counted afresh.
        if self._tasks >= self._limits["processes"]:
            self._tasks = processes.usage(self._confined.pid).tasks
        if self._tasks >= self._limits["processes"]:
            self._broker.denied.add(PROCESSES)
            return False
        self._tasks += 1
        return True

    def _may_signal(self, target: int) -> bool:
        self._may_have_company = True
        allowed = target != self._confined.pid and processes.belongs(target, self._confined.pid)
        if not allowed:
            self._broker.denied.add(PROCESSES)
        return allowed

    def _excess(self, thorough: bool) -> str | None:
        limits = self._limits
        if self._printed > limits["output_mb"] * MB:
            self._broker.denied.add(MORE_OUTPUT)
            return f"printed more than {limits['output_mb']} MB"
        used = scratch.size(self._confined.folder)
        if thorough:
            pids = self._events[:1]
            if self._may_have_company:
                _, memory, pids = processes.usage(self._confined.pid)
                if memory > limits["memory_mb"] * MB:
                    self._broker.denied.add(MORE_MEMORY)
                    return f"used more than {limits['memory_mb']} MB of memory"
            used += sum(map(processes.deleted_file_bytes, pids))
        if used > limits["disk_mb"] * MB:
            self._broker.denied.add(MORE_DISK)
            return f"wrote more than {limits['disk_mb']} MB of files"
        return None

    def _is_overdue(self) -> bool:
        """The processor timer misses a process that sleeps. Time spent waiting for a core is excused."""
        # A job that opens a file waits for this process too.
        queued = sum(map(processes.seconds_queued, (os.getpid(), *self._events[:1])))
        if self._queued_before_step is None:
            self._queued_before_step = queued
        elapsed = time.monotonic() - self._step_started - (queued - self._queued_before_step)
        return bool(elapsed > 2 * self._limits["timeout"] + 1)


def _failure(result: Result) -> str | None:
    return None if result[0] == PASSED else result[1]


def _read(handle: int) -> bytes:
    try:
        return os.read(handle, 1 << 16)
    except BlockingIOError:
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
