"""Starts each command that the server is sent, and holds it to its limits. `Job` in `pool.py` lists a job's keys."""

from __future__ import annotations

import math
import os
import re
import signal
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ..guards import denials, processes, scratch
from ..guards.broker import Broker
from ..guards.confinement import MB, Guards, Platform
from .server import Child, RunGone, read, receive, send

_SECONDS_BETWEEN_CHECKS = 0.1
# Measuring a large folder takes a while, and may use only this share of the time.
_SHARE_FOR_MEASURING = 0.02


def take_jobs(platform: Platform) -> None:
    # This pipe can be read whenever a child has ended.
    child_ended, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    while True:
        job = receive()
        try:
            send(_Command(job, platform).run(child_ended))
        except RunGone:
            with suppress(OSError):
                scratch.remove(Path(job["root"]))
            raise


class _Command:
    def __init__(self, job: dict[str, Any], platform: Platform) -> None:
        self._job, self._limits = job, job["limits"]
        self._guards = Guards(platform, Path(job["root"]), {**job, **self._limits}, for_command=True)
        self._broker = Broker(self._guards)
        self._printed = bytearray()
        self._status: int | None = None
        self._excess = ""
        self._timed_out = False
        self._next_measuring = time.monotonic() + _SECONDS_BETWEEN_CHECKS

    def run(self, child_ended: int) -> dict[str, Any]:
        guards = None if self._job["readable"] is None else self._guards
        try:
            with closing(Child(guards, Path(self._job["folder"]), self._become)) as child:
                child.poller.register(child_ended)
                self._wait(child, child_ended)
                processes.end_all(child.pid)
                child.require_started()
                while not self._excess and (data := read(child.pipes.output)):
                    self._note_output(data)
        finally:
            if (stopper := self._job["stopper"]) and self._status is None:
                with suppress(OSError, subprocess.SubprocessError):
                    subprocess.run(stopper, env=self._job["environment"], input=b"", capture_output=True, timeout=30)
        output = self._printed.decode(errors="replace")
        ending = {"status": None if self._excess else self._status, "excess": self._excess, "output": output}
        return {**ending, "timed_out": self._timed_out, **_denied(self._broker, output)}

    def _become(self, pipes: object) -> None:
        # Python ignores these, and a program would inherit that.
        for number in signal.SIGPIPE, signal.SIGXFSZ:
            signal.signal(number, signal.SIG_DFL)
        if self._job["input_file"]:
            os.dup2(os.open(self._job["input_file"], os.O_RDONLY), 0)
        os.execvpe(self._job["words"][0], self._job["words"], self._job["environment"])

    def _wait(self, child: Child, child_ended: int) -> None:
        deadline, next_check = time.monotonic() + self._limits["seconds"], time.monotonic() + _SECONDS_BETWEEN_CHECKS
        while self._status is None and not self._excess:
            for handle, data in child.listen(next_check - time.monotonic(), self._broker):
                if handle == child_ended:
                    self._reap(child.pid)
                else:
                    self._note_output(data)
            if self._status is None and time.monotonic() >= next_check:
                self._timed_out = time.monotonic() >= deadline
                self._excess = self._excess or self._limit_exceeded()
                next_check = time.monotonic() + _SECONDS_BETWEEN_CHECKS

    def _reap(self, pid: int) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == pid:
                    code = os.waitstatus_to_exitcode(ended[1])
                    self._status = code if code >= 0 else 128 - code

    def _note_output(self, data: bytes) -> None:
        self._printed += data
        if not (most := self._limits["output_mb"] * MB):
            del self._printed[:-MB]
        elif len(self._printed) > most:
            del self._printed[most:]
            self._excess = f"printed more than {self._limits['output_mb']} MB"

    def _limit_exceeded(self) -> str:
        limits = self._limits
        if self._timed_out:
            return f"did not finish within {limits['seconds']:g} s"
        if self._job["readable"] is not None:
            running = processes.descendants()
            if sum(process.memory for process in running) > limits["memory_mb"] * MB:
                return f"used more than {limits['memory_mb']} MB of memory"
            if sum(process.threads for process in running) > limits["processes"]:
                return f"started more than {limits['processes']} processes and threads"
        if limits["disk_mb"] and (started := time.monotonic()) >= self._next_measuring:
            # A test of permissions may make a folder that cannot be measured for a moment.
            if self._guards.most_bytes < scratch.size(self._guards.folder) < math.inf:
                return f"wrote more than {limits['disk_mb']} MB of files"
            self._next_measuring = started + (time.monotonic() - started) / _SHARE_FOR_MEASURING
        return ""


def _denied(broker: Broker, output: str) -> dict[str, list[str]]:
    """Tools try files and calls unasked, so those count only if an error tells of them."""
    broker.end_step(output)
    paths = denials.named_in_errors(list(broker.denied_paths), output)
    kinds = broker.all_denied() - {denials.FILES} | ({denials.FILES} if paths else set())
    if not re.search(denials.NOT_PERMITTED, output):
        kinds.discard(denials.OTHER)
    return {"denied": sorted(kinds), "denied_paths": sorted(paths)}
