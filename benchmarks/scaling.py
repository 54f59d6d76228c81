"""Measures how time and memory grow with ten times the tasks, and how soon `--help` answers.

Run from the repository's root: python -m benchmarks.scaling
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.loopback import serving
from benchmarks.measuring import conclude, measure
from benchmarks.workload import COMMAND, measure_run, write_experiment

CRITICS = ("verdict", "diagnostics")
HISTORIES = ("full",)
K = 3
CONCURRENCY = 64
GROWTH = 10
MOST_TIME_RATIO = 11
MOST_MEMORY_RATIO = 2
HELP_RUNS = 9
MOST_HELP_SECONDS = 0.3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=2_000, help="in the smaller run")
    fewest = parser.parse_args().tasks
    runs = []
    with tempfile.TemporaryDirectory() as name, serving() as server:
        helps = [measure([*COMMAND, "--help"], server, Path(name)).seconds for _ in range(HELP_RUNS)]
        for tasks in (fewest, fewest * GROWTH):
            experiment = write_experiment(Path(name, str(tasks)), tasks, CRITICS, HISTORIES, K)
            runs.append(measure_run(experiment, server, CONCURRENCY))
            print(f"{tasks:7,} tasks {runs[-1]}", flush=True)
    small, large = runs
    time, memory, help_seconds = large.seconds / small.seconds, large.peak_mb / small.peak_mb, statistics.median(helps)
    return conclude(
        {
            f"{time:.2f}x the time (at most {MOST_TIME_RATIO}x)": time <= MOST_TIME_RATIO,
            f"{memory:.2f}x the peak memory (at most {MOST_MEMORY_RATIO}x)": memory <= MOST_MEMORY_RATIO,
            f"--help in a median {help_seconds:.3f} s (under {MOST_HELP_SECONDS} s)": help_seconds < MOST_HELP_SECONDS,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
