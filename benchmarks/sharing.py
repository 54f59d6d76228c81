"""Counts the calls and tokens that the server sees for a 12-arm matrix, run together and an arm at a time.

Run from the repository's root: python -m benchmarks.sharing
"""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

from benchmarks.loopback import serving
from benchmarks.measuring import conclude, measure
from benchmarks.workload import COMMAND, measure_run, write_experiment

CRITICS = ("verdict", "diagnostics", "llm-blind", "llm-rubric")
HISTORIES = ("full", "truncated", "summarized")
CONCURRENCY = 64


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=200)
    tasks = parser.parse_args().tasks
    with tempfile.TemporaryDirectory() as name, serving() as server:

        def run(label: str, critics: tuple[str, ...], histories: tuple[str, ...]) -> tuple[list[int], list[str]]:
            folder = Path(name, label)
            traffic = measure_run(write_experiment(folder, tasks, critics, histories), server, CONCURRENCY).traffic
            log = measure([*COMMAND, "export", "run"], server, folder).output.splitlines()
            return [traffic.calls, traffic.input_tokens, traffic.output_tokens], log

        shared, shared_log = run("matrix", CRITICS, HISTORIES)
        arms = [run(f"{c}-{h}", (c,), (h,)) for c, h in itertools.product(CRITICS, HISTORIES)]
    alone = [sum(column) for column in zip(*(counts for counts, _ in arms), strict=True)]
    alone_log = [line for _, log in arms for line in log]
    print(f"{tasks} tasks, {len(arms)} arms\n{'':14}{'each alone':>12}{'shared':>12}{'saved':>8}")
    for label, without, with_sharing in zip(("calls", "input tokens", "output tokens"), alone, shared, strict=True):
        print(f"{label:14}{without:12,}{with_sharing:12,}{1 - with_sharing / without:8.1%}")
    return conclude(
        {
            "sharing saves calls and tokens": all(a < b for a, b in zip(shared, alone, strict=True)),
            f"both ways log the same {len(shared_log):,} attempts": sorted(shared_log) == sorted(alone_log),
        }
    )


if __name__ == "__main__":
    sys.exit(main())
