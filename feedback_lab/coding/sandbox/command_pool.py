"""Our side of the command servers: starts them as they are needed, and lets work wait for a free core.

The work is done in threads, so that it belongs to no event loop and nothing needs closing.
"""

import asyncio
import atexit
import json
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from feedback_lab.coding.sandbox.jobs import Ending, Job

T = TypeVar("T")

_PATIENCE_SECONDS = 60
_cancelled: ContextVar[threading.Event] = ContextVar("cancelled")
_idle: list["_Server"] = []


async def in_turn(workers: int, work: Callable[[], T]) -> T:
    """Runs `work` once fewer than `workers` others are running. If cancelled, waits until its command has ended."""
    context, cancelled = copy_context(), threading.Event()
    context.run(_cancelled.set, cancelled)
    future = _threads(workers).submit(context.run, work)
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        cancelled.set()
        if not future.cancel():
            await asyncio.to_thread(future.exception)
        raise


def stop_if_cancelled() -> None:
    if _cancelled.get().is_set():
        raise CancelledError


def launch(job: Job) -> Ending:
    """Raises OSError if the sandbox itself fails."""
    with _server() as server:
        ending = server.run(job)
    if ending.fault:
        raise OSError(ending.fault)
    return ending


def missing_guards() -> dict[str, str]:
    """The reason for each guard that this platform lacks."""
    with _server() as server:
        return server.missing


@cache
def _threads(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, "feedback-lab-command")


@contextmanager
def _server() -> Iterator["_Server"]:
    try:
        while (server := _idle.pop()).process.poll() is not None:
            server.stop()
    except IndexError:
        server = _Server()
    try:
        yield server
    except BaseException:
        server.stop()
        raise
    _idle.append(server)


class _Server:
    def __init__(self) -> None:
        folders = [str(Path(__file__).parents[3]), *(str(Path(folder).absolute()) for folder in sys.path if folder)]
        environment = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONHOME") if name in os.environ}
        pipe = subprocess.PIPE
        # In a session of its own, the server outlives a killed run for long enough to clean up.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "feedback_lab.coding.sandbox.command_server"],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd="/",
            env={**environment, "PYTHONPATH": os.pathsep.join(folders), "PYTHONUTF8": "1"},
            start_new_session=True,
        )
        self._unread = bytearray()
        self._group: int | None = None
        try:
            self.missing: dict[str, str] = self._receive()
        except BaseException:
            self.stop()
            raise

    def run(self, job: Job) -> Ending:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(job._asdict()).encode() + b"\n")
        self.process.stdin.flush()
        self._group = self._receive()
        ending = Ending(**self._receive())
        self._group = None
        return ending

    def stop(self) -> None:
        with suppress(OSError):
            try:
                # A line, since a fork of this process may hold the pipe open.
                self.process.communicate(b"\n", timeout=_PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.communicate()
        if self.process.returncode and self._group:
            with suppress(OSError):
                os.killpg(self._group, signal.SIGKILL)

    def _receive(self) -> Any:
        assert self.process.stdout and self.process.stderr
        poller = select.poll()
        poller.register(self.process.stdout, select.POLLIN)
        data = bytes(self._unread)
        while b"\n" not in data:
            while not poller.poll(100):
                stop_if_cancelled()
            if not (data := os.read(self.process.stdout.fileno(), 1 << 20)):
                last_words = self.process.stderr.read().decode(errors="replace").strip().splitlines()[-1:]
                raise OSError(f"its server ended unexpectedly{': ' if last_words else ''}{''.join(last_words)}")
            self._unread += data
        line, _, self._unread = self._unread.partition(b"\n")
        # A start-up hook of the interpreter may print lines of its own.
        return json.loads(line) if line.startswith(b"{") or line.isdigit() else self._receive()


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


def _forget_the_parents() -> None:
    _threads.cache_clear()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_the_parents)
