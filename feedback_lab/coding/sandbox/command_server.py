"""A process that starts each command that it is sent, holds it to its limits, and ends all that it started.

It is apart from the run so that it can clean up after a run that was killed. Jobs and replies are lines of JSON.
"""

import json
import math
import os
import re
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import NoReturn

from feedback_lab.coding.sandbox.guards import denials, scratch
from feedback_lab.coding.sandbox.guards.broker import Broker
from feedback_lab.coding.sandbox.guards.confinement import CONFINED, MB, Guards, Platform
from feedback_lab.coding.sandbox.jobs import Ending, Job
from feedback_lab.support import process_tree

_SECONDS_BETWEEN_CHECKS = 0.1
# Measuring a large folder takes a while, and may use only this share of the time.
_SHARE_FOR_MEASURING = 0.02
_PATIENCE_SECONDS = 30


class _Cancelled(Exception):
    pass


@cache
def _child_ended() -> int:
    """A pipe that can be read whenever a child has ended."""
    ended, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    return ended


def serve() -> None:
    platform = Platform()
    _child_ended()
    _send(platform.missing)
    while line := sys.stdin.buffer.readline().strip():
        job = Job(**json.loads(line))
        try:
            _send(_run(job, platform)._asdict())
        except (_Cancelled, BrokenPipeError):
            with suppress(OSError):
                scratch.remove(Path(job.root))
            return


def _send(message: object) -> None:
    sys.stdout.write(json.dumps(message) + "\n")
    sys.stdout.flush()


def _run(job: Job, platform: Platform) -> Ending:
    limits = job.memory_mb, job.size_before + job.disk_mb * MB
    guards = Guards(platform, Path(job.root), job.readable or (), *limits, for_command=True, watched=job.watched)
    with ExitStack() as cleanup:
        output, their_output = os.pipe()
        cleanup.callback(os.close, output)
        news, their_news = map(cleanup.enter_context, socket.socketpair())
        pid = os.fork()
        if pid == 0:
            _become(job, guards, their_output, their_news)
        os.close(their_output)
        their_news.close()
        watch = _Watch(job, guards, pid, output)
        try:
            _send(pid)
            # The socket closes as the program starts. Before that, it brings the filter's listener, or a fault.
            message, listeners, _, _ = socket.recv_fds(news, 2000, 1)
            for listener in listeners:
                cleanup.callback(os.close, listener)
                watch.listen(listener)
            # Even starting the program may wait for our consent.
            watch.wait()
        finally:
            process_tree.end_all(pid)
            if job.stopper and watch.status is None:
                with suppress(OSError, subprocess.SubprocessError):
                    subprocess.run(
                        job.stopper,
                        env=job.environment,
                        stdin=subprocess.DEVNULL,
                        capture_output=True,
                        timeout=_PATIENCE_SECONDS,
                    )
        if fault := (message + news.recv(2000)).removeprefix(CONFINED):
            return Ending(fault=fault.decode(errors="replace"))
        return watch.ending()


def _become(job: Job, guards: Guards, output: int, news: socket.socket) -> NoReturn:
    try:
        os.setsid()
        os.chdir(job.folder)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        # Python ignores these, and a program would inherit that.
        for number in signal.SIGPIPE, signal.SIGXFSZ:
            signal.signal(number, signal.SIG_DFL)
        if job.readable is not None:
            with suppress(OSError):
                # If memory runs out between two checks, the kernel is to end the command and not the run.
                Path("/proc/self/oom_score_adj").write_text("1000")
            guards.apply(news)
        os.execve(job.words[0], job.words, job.environment)
    except BaseException as error:
        news.send(f"the command could not be started: {error}".encode(errors="replace"))
    finally:
        os._exit(1)


class _Watch:
    def __init__(self, job: Job, guards: Guards, pid: int, output: int) -> None:
        self._job, self._guards, self._pid, self._output = job, guards, pid, output
        self._broker = Broker(guards)
        self._printed = bytearray()
        self._excess = ""
        self._timed_out = False
        self._next_measuring = time.monotonic() + _SECONDS_BETWEEN_CHECKS
        self._listeners: list[int] = []
        self._handles = [sys.stdin.fileno(), output, _child_ended()]
        self.status: int | None = None
        os.set_blocking(output, False)

    def listen(self, listener: int) -> None:
        self._listeners.append(listener)

    def wait(self) -> None:
        poller = select.poll()
        for handle in (*self._handles, *self._listeners):
            poller.register(handle, select.POLLIN)
        deadline, next_check = time.monotonic() + self._job.seconds, time.monotonic() + _SECONDS_BETWEEN_CHECKS
        while self.status is None and not self._excess:
            for handle, event in poller.poll(max(0, 1000 * (next_check - time.monotonic()))):
                if handle == sys.stdin.fileno():
                    raise _Cancelled
                if not event & select.POLLIN:
                    poller.unregister(handle)
                elif handle == _child_ended():
                    self._reap()
                elif self._guards.filter and handle in self._listeners:
                    self._guards.filter.answer(handle, lambda caller: True, process_tree.is_within, self._broker)
                elif not self._read():
                    poller.unregister(handle)
            if self.status is None and time.monotonic() >= next_check:
                self._timed_out = time.monotonic() >= deadline
                self._excess = self._excess or self._limit_exceeded()
                next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS

    def ending(self) -> Ending:
        while not self._excess and self._read():
            pass
        status = None if self._excess else self.status
        output = self._printed.decode(errors="replace")
        return Ending(status, output, self._excess, self._timed_out, "", *_denied(self._broker, output))

    def _reap(self) -> None:
        os.read(_child_ended(), 4096)
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._pid:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self.status = code if code >= 0 else 128 - code

    def _read(self) -> bool:
        try:
            data = os.read(self._output, 1 << 16)
        except BlockingIOError:
            return False
        self._printed += data
        if len(self._printed) > (most := self._job.output_mb * MB):
            if self._job.may_print_more:
                del self._printed[: most // 2]
            else:
                del self._printed[most:]
                self._excess = f"printed more than {self._job.output_mb} MB"
        return bool(data)

    def _limit_exceeded(self) -> str:
        job = self._job
        if self._timed_out:
            return f"did not finish within {job.seconds:g} s"
        if job.readable is not None:
            running = process_tree.descendants()
            if sum(process.memory for process in running) > job.memory_mb * MB:
                return f"used more than {job.memory_mb} MB of memory"
            if sum(process.threads for process in running) > job.processes:
                return f"started more than {job.processes} processes and threads"
        if job.disk_mb and (started := time.monotonic()) >= self._next_measuring:
            # A test of permissions may make a folder that cannot be measured for a moment.
            if self._guards.largest_file < scratch.size(Path(job.root)) < math.inf:
                return f"wrote more than {job.disk_mb} MB of files"
            self._next_measuring = started + (time.monotonic() - started) / _SHARE_FOR_MEASURING
        return ""


def _denied(broker: Broker, output: str) -> tuple[list[str], list[str]]:
    """The kinds and the paths. Tools try files and calls unasked, so those count only if an error tells of them."""
    broker.end_step(output)
    paths = denials.named_in_errors(list(broker.denied_paths), output)
    kinds = broker.all_denied() - {denials.FILES} | ({denials.FILES} if paths else set())
    if not re.search(denials.NOT_PERMITTED, output):
        kinds.discard(denials.OTHER)
    return sorted(kinds), sorted(paths)


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        serve()
