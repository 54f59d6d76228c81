"""Times a run against a slow server, beside the ideal in which every connection is always busy.

Run from the repository's root: python -m benchmarks.latency
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.loopback import serving
from benchmarks.measuring import conclude
from benchmarks.workload import measure_run, write_experiment

LATENCY = 1.0
CONCURRENCY = 256
SHORTEST_SECONDS = 60
MOST_EXCESS = 0.15


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=2_000)
    tasks = parser.parse_args().tasks
    with tempfile.TemporaryDirectory() as name, serving(LATENCY) as server:
        run = measure_run(write_experiment(Path(name), tasks), server, CONCURRENCY)
    ideal = run.traffic.calls * LATENCY / CONCURRENCY
    excess = run.seconds / ideal - 1
    print(f"{tasks:,} tasks, {LATENCY:g} s latency, concurrency {CONCURRENCY}")
    print(f"feedback-lab {run}")
    print(f"ideal        {ideal:7.2f} s wall")
    return conclude(
        {
            f"the run lasts at least {SHORTEST_SECONDS} s": run.seconds >= SHORTEST_SECONDS,
            f"{excess:.1%} over the ideal (at most {MOST_EXCESS:.0%})": excess <= MOST_EXCESS,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
