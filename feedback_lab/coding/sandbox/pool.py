"""Our side of the servers in `worker/`: starts them as they are needed, and lets work wait for a free core.

The work is done in threads, so that it belongs to no event loop.
"""

import asyncio
import atexit
import json
import math
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from feedback_lab.coding.sandbox.guards import scratch
from feedback_lab.support import stopwatch
from feedback_lab.support.machine import cores
from feedback_lab.types import JsonObject

T = TypeVar("T")

FOLDER_PREFIX = "feedback-lab-sandbox-"
_WORKER = Path(__file__).with_name("worker") / "__main__.py"
_PATIENCE_SECONDS = 60
_cancelled: ContextVar[threading.Event] = ContextVar("cancelled")


@dataclass(frozen=True)
class Machine:
    """What a server finds as it starts."""

    missing: dict[str, str] = field(default_factory=dict)
    """The reason for each guard that it lacks."""
    has_namespaces: bool = False
    lacks_pytest: bool = False
    version: str = ""
    path: Sequence[str] = ()


@dataclass(frozen=True)
class Limits:
    seconds: float = math.inf
    output_mb: int = 0
    """With no limit, only the end of the output is kept."""
    disk_mb: int = 0
    memory_mb: int = 0
    processes: int = 0


@dataclass(frozen=True)
class Job:
    """A program for the server of commands to run."""

    words: Sequence[str]
    environment: dict[str, str]
    root: str
    """The one folder that may be written to. It is removed if the run has gone."""
    folder: str
    limits: Limits = Limits()
    readable: list[str] | None = None
    """None for a program that runs with no guards and no limit on memory or processes."""
    watched: bool = False
    """Note each file and call that is denied, which is slow."""
    input_file: str = ""
    stopper: Sequence[str] = ()
    """A program to run if this one had to be killed."""


@dataclass(frozen=True)
class CommandResult:
    status: int | None
    """None if a limit stopped the command."""
    output: str
    """Standard output and error, merged."""
    excess: str = ""
    """The limit that stopped it, in words."""
    timed_out: bool = False
    denied: Sequence[str] = ()
    """What the sandbox refused it. Files and system calls are noted only in a run that is `watched`."""
    denied_paths: Sequence[str] = ()


async def in_turn(workers: int | None, work: Callable[[], T]) -> T:
    """Runs `work` once fewer than `workers` others are running. If cancelled, waits until its job has ended."""
    context, cancelled = copy_context(), threading.Event()
    context.run(_cancelled.set, cancelled)
    queued = time.monotonic()

    def after_a_wait() -> tuple[float, T]:
        return time.monotonic() - queued, work()

    future = _threads(workers or cores()).submit(context.run, after_a_wait)
    try:
        waited, result = await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        cancelled.set()
        if not future.cancel():
            await asyncio.to_thread(future.exception)
        raise
    if timing := stopwatch.running.get():
        timing.leave_out(waited)
    return result


def stop_if_cancelled() -> None:
    if _cancelled.get().is_set():
        raise CancelledError


@cache
def _threads(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, "feedback-lab-sandbox")


class Pool:
    """Servers of snippets, which get `settings` and a folder each, or else of commands. Use it inside `in_turn`."""

    def __init__(self, python: str, environment: Mapping[str, str], settings: JsonObject | None = None) -> None:
        self._start = partial(_Server, python, environment, settings)
        self._idle: list[_Server] = []
        self._machine: Machine | None = None

    def machine(self) -> Machine:
        if self._machine is None:
            self._idle.append(self._take())
        assert self._machine
        return self._machine

    def run(self, job: JsonObject) -> JsonObject:
        """Raises OSError if the sandbox itself fails."""
        idle, server = self._idle, self._take()
        reply = server.exchange(job)
        idle.append(server)
        if idle is not self._idle:
            # The pool was closed meanwhile.
            _stop_all(idle)
        return reply

    def close(self) -> None:
        idle, self._idle = self._idle, []
        _stop_all(idle)

    def forget(self) -> None:
        """In a fork of this process, the servers are still the parent's."""
        self._idle = []

    def _take(self) -> "_Server":
        with suppress(IndexError):
            while (server := self._idle.pop()).process.poll() is not None:
                server.stop()
            return server
        server = self._start()
        machine = Machine(**server.exchange(server.settings, _PATIENCE_SECONDS))
        self._machine = self._machine or machine
        if lost := machine.missing.keys() - self._machine.missing.keys():
            server.stop()
            raise OSError(f"a new server lacks a guard that the first one had: {machine.missing[min(lost)]}")
        return server


def _stop_all(servers: list["_Server"]) -> None:
    with suppress(IndexError):
        while True:
            servers.pop().stop()


class _Server:
    def __init__(self, python: str, environment: Mapping[str, str], settings: JsonObject | None) -> None:
        self.settings = settings
        self._root = Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX)).resolve() if settings else None
        self._unread = b""
        self._group = 0
        home = dict.fromkeys(("HOME", "TMPDIR"), str(self._root / "scratch")) if self._root else {}
        try:
            # In a session of its own, the server outlives a killed run for long enough to clean up.
            self.process = subprocess.Popen(
                [python, "-B", _WORKER, "snippets" if settings else "commands"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=self._root or "/",
                env={**environment, **passed_on("LD_LIBRARY_PATH"), **home, "PYTHONUTF8": "1"},
                start_new_session=True,
            )
        except BaseException:
            self._remove_folder()
            raise

    def exchange(self, message: JsonObject | None, seconds: float = math.inf) -> JsonObject:
        """Stops the server if anything goes wrong."""
        assert self.process.stdin
        try:
            # If the server has ended, its last words say why.
            with suppress(BrokenPipeError):
                self.process.stdin.write(json.dumps(message).encode() + b"\n" if message else b"")
                self.process.stdin.flush()
            while "group" in (reply := self._receive(time.monotonic() + seconds)):
                self._group = reply["group"]
            if "fault" in reply:
                raise OSError(reply["fault"])
            return reply
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        with suppress(OSError):
            try:
                # A line, since a fork of this process may hold the pipe open.
                self.process.communicate(b"\n", timeout=_PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.communicate()
        # Only a server that was killed leaves its processes and its folder.
        if self.process.returncode and self._group:
            with suppress(OSError):
                os.killpg(self._group, signal.SIGKILL)
        self._remove_folder()

    def _remove_folder(self) -> None:
        if self._root:
            with suppress(OSError):
                scratch.remove(self._root)

    def _receive(self, deadline: float) -> JsonObject:
        last_words = ""
        # The interpreter may print lines of its own, from a start-up hook or as it crashes.
        while not (line := self._read_line(deadline)).startswith(b'{"'):
            if not line:
                raise OSError(f"its server ended unexpectedly{last_words}")
            last_words = f": {line.decode(errors='replace').strip()}" if line.strip() else last_words
        return dict(json.loads(line))

    def _read_line(self, deadline: float) -> bytes:
        assert self.process.stdout
        poller, parts = select.poll(), [self._unread]
        poller.register(self.process.stdout, select.POLLIN)
        while b"\n" not in parts[-1]:
            while not poller.poll(100):
                stop_if_cancelled()
                if time.monotonic() > deadline:
                    raise OSError(f"its server did not start within {_PATIENCE_SECONDS} s")
            if not (data := os.read(self.process.stdout.fileno(), 1 << 16)):
                break
            parts.append(data)
        line, end, self._unread = b"".join(parts).partition(b"\n")
        return line + end


def passed_on(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


commands = Pool(sys.executable, passed_on("PYTHONHOME"))
atexit.register(commands.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=commands.forget)
    os.register_at_fork(after_in_child=_threads.cache_clear)


def launch(job: Job) -> CommandResult:
    return CommandResult(**commands.run(asdict(job)))
