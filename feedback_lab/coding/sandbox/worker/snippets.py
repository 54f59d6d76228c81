"""Runs each snippet that the server is sent, holds it to its limits, and replies with a result for every step."""

from __future__ import annotations

import errno
import gc
import importlib
import os
import signal
import sys
import time
import warnings
from contextlib import closing, suppress
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

from ..guards import processes, scratch
from ..guards.broker import Broker
from ..guards.confinement import MB, Guards, Platform
from ..guards.denials import MORE_DISK, MORE_MEMORY, MORE_OUTPUT, OTHER
from .execution import ANSWER_MODULE
from .forking import DONE, LONGEST_DETAIL, READY, fork_jobs, order
from .server import Child, read, receive, send

PASSED, FAILED, STOPPED, TIMED_OUT = "passed", "failed", "stopped", "timed out"
Result = tuple[str, str]

_TICK_SECONDS = 0.025
# Most answers import one of these, and a fork gets them for nothing.
_PRELOADED = ("bisect", "collections", "functools", "heapq", "itertools", "re", "string", "typing")


def take_jobs(platform: Platform) -> None:
    root = Path.cwd()
    try:
        for name in _PRELOADED:
            importlib.import_module(name)
        warnings.simplefilter("ignore", SyntaxWarning)
        sys.argv = [ANSWER_MODULE]
        # The collector would otherwise touch, and so copy, every page in each fork.
        gc.freeze()
        guards = Guards(platform, root / "scratch", {**receive(), "watched": True}, for_command=False)
        with closing(_Supervisor(guards)) as supervisor:
            while True:
                send(supervisor.grade(receive()))
    finally:
        scratch.remove(root)


class _Supervisor:
    def __init__(self, guards: Guards) -> None:
        self._guards = guards
        self._child: Child | None = None

    def grade(self, job: dict[str, Any]) -> dict[str, Any]:
        """A step that ends the process is skipped in a new one, which repeats the others for their effects."""
        job["memory_mb"] = self._guards.settings["memory_mb"]
        steps, skip = [_compile(step["source"]) for step in job["steps"]], set(job["skip"])
        results: list[Result] = []
        denied: set[str] = set()
        paths: set[str] = set()
        while True:
            (load, *attempt), broker = self._run(job, steps, skip)
            denied |= broker.all_denied()
            paths |= broker.denied_paths
            results += attempt[len(results) :] if load[0] == PASSED else []
            if load[0] != PASSED or len(results) == len(steps):
                break
            if len(attempt) - 1 in skip:
                load = FAILED, "ended the process between two tests"
                break
            skip.add(len(attempt) - 1)
        denied |= _denied_by_kernel([load, *results], self._guards)
        return {"load": load, "steps": results, "denied": sorted(denied), "denied_paths": sorted(paths)}

    def close(self) -> None:
        """End every process of the last job, and remove its files."""
        child, self._child = self._child, None
        if child:
            child.close()
            scratch.remove(self._guards.folder)

    def _run(self, job: dict[str, Any], steps: list[CodeType | str], skip: set[int]) -> tuple[list[Result], Broker]:
        """A result for loading the answer, then one for each step. They end early with a step that ended the job."""
        guards = self._guards
        if self._child is None:
            guards.folder.mkdir()
            self._child = Child(guards, guards.folder, partial(fork_jobs, guards))
        watch = _Watch(self._child, guards, job, steps, skip)
        results = watch.collect()[: len(steps) + 1]
        watch.broker.end_step(_failure(results[-1]))
        if not watch.left_no_trace():
            self.close()
        return results, watch.broker


class _Watch:
    """One run of a job in the child. The arguments are those of `execution.run`."""

    def __init__(self, child: Child, guards: Guards, *arguments: object) -> None:
        self._child, self._folder, self._limits = child, guards.folder, guards.settings
        self.broker = Broker(guards, child.pid)
        # Only a line that carries this token is a result, so an answer cannot write its own.
        self._token = os.urandom(16).hex().encode()
        self._unsent = order(self._token, *arguments)
        self._unfinished_line = b""
        self._events: list[int] = []
        self._done = False
        self._printed = 0
        self._step_started = time.monotonic()
        self._queued_before_step: float | None = None

    def collect(self) -> list[Result]:
        """The list ends with how the process did, which is of interest only if that was in a step."""
        results: list[Result] = []
        next_check = time.monotonic() + _TICK_SECONDS
        while len(self._events) < 2:
            fresh = self._exchange()
            due = time.monotonic() >= next_check
            if (fresh or due) and (excess := self._excess(thorough=due)):
                return [*results, (STOPPED, excess)]
            if fresh:
                results += fresh
                self.broker.end_step(_failure(fresh[-1]))
                self._unsent += READY
                self._step_started, self._queued_before_step, self._printed = time.monotonic(), None, 0
            if due:
                if self._is_overdue():
                    return [*results, (TIMED_OUT, "")]
                next_check = time.monotonic() + _TICK_SECONDS
        return [*results, _cause_of_death(self._events[1])]

    def left_no_trace(self) -> bool:
        """Whether the child is as good as new, and so can take the next job."""
        has_ended = self._done and len(self._events) >= 2 and not self._unsent
        if not has_ended or self.broker.may_have_company or self.broker.left_traces:
            return False
        while read(self._child.pipes.output):
            pass
        return not scratch.size(self._folder)

    def _exchange(self) -> list[Result]:
        """Sends what the child will take, and returns the results that have come."""
        if self._unsent:
            with suppress(BlockingIOError, BrokenPipeError):
                self._unsent = self._unsent[os.write(self._child.pipes.orders, self._unsent) :]
        fresh: list[Result] = []
        for handle, data in self._child.listen(0.001 if self._unsent else _TICK_SECONDS, self.broker):
            if handle == self._child.pipes.events:
                self._note_event(data)
            else:
                self._printed += len(data)
                fresh += self._parse(data) if handle == self._child.pipes.reports else []
        return fresh

    def _note_event(self, data: bytes) -> None:
        if data:
            self._events += map(int, data.split())
        elif self._events and self.broker.may_have_company:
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

    def _excess(self, thorough: bool) -> str | None:
        limits = self._limits
        if self._printed > limits["output_mb"] * MB:
            self.broker.denied.add(MORE_OUTPUT)
            return f"printed more than {limits['output_mb']} MB"
        used = scratch.size(self._folder)
        if thorough:
            pids = self._events[:1]
            if self.broker.may_have_company:
                members = processes.members(self._child.pid)
                pids = [process.pid for process in members]
                if sum(process.memory for process in members) > limits["memory_mb"] * MB:
                    self.broker.denied.add(MORE_MEMORY)
                    return f"used more than {limits['memory_mb']} MB of memory"
            used += sum(map(processes.deleted_file_bytes, pids))
        if used > limits["disk_mb"] * MB:
            self.broker.denied.add(MORE_DISK)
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


@lru_cache(maxsize=1024)
def _compile(source: str) -> CodeType | str:
    try:
        return compile(source, "tests.py", "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"the test is not valid Python: {error.msg}"


def _denied_by_kernel(results: list[Result], guards: Guards) -> set[str]:
    """The denials that never reach the broker show only in the errors that they cause."""
    signs = {"MemoryError: the limit is": MORE_MEMORY, f"[Errno {errno.EFBIG}]": MORE_DISK}
    if "processes" in guards.platform.missing and (guards.filter or guards.landlock):
        signs["PermissionError: [Errno"] = OTHER
    return {what for sign, what in signs.items() for _, detail in results if sign in detail}
