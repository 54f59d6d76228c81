"""What snippets and commands share: lines of JSON to and from the run, and a child under the guards.

The server is a process apart from the run, so that it can clean up after a run that was killed.
"""

from __future__ import annotations

import importlib.util
import json
import os
import select
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from ..guards import processes
from ..guards.broker import Broker
from ..guards.confinement import CONFINED, Guards, Platform


class RunGone(Exception):
    """The run has ended, or has cancelled the job."""


def serve(take_jobs: Callable[[Platform], None]) -> None:
    with suppress(RunGone):
        try:
            platform, has_pytest = Platform(), importlib.util.find_spec("pytest") is not None
            guards = {"missing": platform.missing, "has_namespaces": platform.has_namespaces}
            send({**guards, "version": sys.version, "path": sys.path, "lacks_pytest": not has_pytest})
            take_jobs(platform)
        except OSError as error:
            send({"fault": str(error)})


def receive() -> Any:
    line = sys.stdin.buffer.readline()
    if not line.endswith(b"}\n"):
        raise RunGone
    return json.loads(line)


def send(message: dict[str, Any]) -> None:
    # On a line of its own, whatever a start-up hook of the interpreter has printed.
    data = b"\n%s\n" % json.dumps(message).encode()
    try:
        while data:
            data = data[os.write(sys.stdout.fileno(), data) :]
    except BrokenPipeError:
        raise RunGone from None


def read(handle: int) -> bytes:
    try:
        return os.read(handle, 1 << 16)
    except BlockingIOError:
        return b""


class Pipes(NamedTuple):
    """One side's ends. A command has only `output`."""

    orders: int
    """To a snippet: the job itself, then leave to go on after each report."""
    reports: int
    output: int
    events: int
    """From the child: a line with each snippet's process id, then one with its wait status."""


class Child:
    """A process that runs `main` in `folder`. Closing it ends all that it started."""

    def __init__(self, guards: Guards | None, folder: Path, main: Callable[[Pipes], object]) -> None:
        self._filter = guards.filter if guards else None
        with ExitStack() as cleanup:
            with ExitStack() as theirs_only:
                self._news, their_news = socket.socketpair()
                cleanup.enter_context(self._news)
                theirs_only.enter_context(their_news)
                ends = [os.pipe()[::-1], os.pipe(), os.pipe(), os.pipe()]
                self.pipes, theirs = Pipes(*(pair[0] for pair in ends)), Pipes(*(pair[1] for pair in ends))
                for ours, other in ends:
                    os.set_blocking(ours, False)
                    cleanup.callback(os.close, ours)
                    theirs_only.callback(os.close, other)
                self.pid = os.fork()
                if self.pid == 0:
                    _become(guards, folder, main, theirs, their_news)
            cleanup.callback(send, {"group": 0})
            cleanup.callback(processes.end_all, self.pid)
            # Tells the run which processes to end if this server is killed.
            send({"group": self.pid})
            greeting, self._listeners, _, _ = socket.recv_fds(self._news, 2000, 1)
            for listener in self._listeners:
                cleanup.callback(os.close, listener)
            if greeting != (CONFINED if guards else b""):
                raise OSError(greeting.removeprefix(CONFINED).decode(errors="replace") or "its child ended at once")
            self.poller = select.poll()
            for handle in (sys.stdin.fileno(), *self.pipes[1:], *self._listeners):
                self.poller.register(handle, select.POLLIN)
            self.close = cleanup.pop_all().close

    def listen(self, seconds: float, broker: Broker) -> Iterator[tuple[int, bytes]]:
        """Answers the calls that wait for consent, and gives what each pipe has brought: nothing, at its end."""
        for handle, event in self.poller.poll(max(0, 1000 * seconds)):
            if handle == sys.stdin.fileno():
                raise RunGone
            if handle not in self._listeners:
                if not (data := read(handle)):
                    self.poller.unregister(handle)
                yield handle, data
            elif self._filter and event & select.POLLIN:
                self._filter.answer(handle, broker)
            else:
                self.poller.unregister(handle)

    def require_started(self) -> None:
        """For a child that has ended. Starting a program may wait for consent, so it can fail after the greeting."""
        if fault := self._news.recv(2000):
            raise OSError(fault.decode(errors="replace"))


def _become(
    guards: Guards | None, folder: Path, main: Callable[[Pipes], object], pipes: Pipes, news: socket.socket
) -> NoReturn:
    try:
        os.setsid()
        os.chdir(folder)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(pipes.output, 1)
        os.dup2(pipes.output, 2)
        if guards:
            guards.apply(news)
        main(pipes)
    except BaseException as error:
        news.send(f"it could not be started: {error}".encode(errors="replace"))
    finally:
        os._exit(1)
