"""Measures a command from start to exit, and ends a benchmark by its targets."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.loopback import Server, Traffic

_BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    traffic: Traffic
    output: str

    def __str__(self) -> str:
        times = f"{self.seconds:7.2f} s wall {self.cpu_seconds:7.2f} s CPU"
        return f"{times} {self.peak_mb:6.0f} MB {self.traffic.calls:8,} calls"


def measure(
    command: Sequence[object], server: Server, folder: Path, variables: Mapping[str, str] | None = None
) -> Measurement:
    """`variables` are added to the command's environment."""
    environment = {**server.environment, **(variables or {})}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        words = [str(word) for word in command]
        started = time.perf_counter()
        process = subprocess.Popen(
            words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        )
        # Unlike getrusage, this gives the peak memory of one child, and not of the largest so far.
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{output.read()}{errors.read()}")
        peak_mb = usage.ru_maxrss * _BYTES_IN_MAXRSS / 1e6
        return Measurement(seconds, usage.ru_utime + usage.ru_stime, peak_mb, server.take_traffic(), output.read())


def median(runs: Sequence[Measurement]) -> Measurement:
    """By wall time."""
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def conclude(targets: Mapping[str, bool]) -> int:
    """Prints whether each target is met, and returns the exit status."""
    for target, met in targets.items():
        print(f"{'met   ' if met else 'MISSED'} {target}")
    return int(not all(targets.values()))
