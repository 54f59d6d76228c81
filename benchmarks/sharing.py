"""Counts the calls and tokens that the server sees for a matrix and for a sweep, together and an arm at a time.

Run from the repository's root: python -m benchmarks.sharing
"""

import argparse
import itertools
import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.loopback import Server, serving
from benchmarks.measuring import conclude, measure
from benchmarks.workload import COMMAND, measure_run, write_experiment

CRITICS = ("verdict", "diagnostics", "llm-blind", "llm-rubric")
HISTORIES = ("full", "truncated", "summarized")
SIZES, SWEEP_K, MOST_OF_THE_CALLS = (1, 2, 3, 4, 5, 6), 8, 0.6
CONCURRENCY = 64


def run(experiment: Path, server: Server) -> tuple[list[int], list[str]]:
    traffic = measure_run(experiment, server, CONCURRENCY).traffic
    log = measure([*COMMAND, "export", "run"], server, experiment.parent).output.splitlines()
    # Separate runs make their own calls, which never take just as long.
    untimed = [json.dumps(json.loads(line) | {"latency": None}) for line in log]
    return [traffic.calls, traffic.input_tokens, traffic.output_tokens], untimed


def compare(title: str, together: Path, each_alone: list[Path], server: Server) -> tuple[float, bool]:
    """The share of the calls that are still made, and whether both ways log the same attempts."""
    (shared, log), arms = run(together, server), [run(each, server) for each in each_alone]
    alone = [sum(column) for column in zip(*(counts for counts, _ in arms), strict=True)]
    print(f"{title}\n{'':14}{'each alone':>12}{'shared':>12}{'saved':>8}")
    for label, without, with_sharing in zip(("calls", "input tokens", "output tokens"), alone, shared, strict=True):
        print(f"{label:14}{without:12,}{with_sharing:12,}{1 - with_sharing / without:8.1%}")
    return shared[0] / alone[0], sorted(log) == sorted(line for _, its_log in arms for line in its_log)


def sweep(folder: Path, tasks: int, sizes: Sequence[int]) -> Path:
    experiment = write_experiment(folder, tasks, ["diagnostics"], ["truncated"], SWEEP_K)
    experiment.write_text(f"{experiment.read_text()}history.truncated.last = {list(sizes)}\n")
    return experiment


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=200)
    tasks = parser.parse_args().tasks
    with tempfile.TemporaryDirectory() as name, serving() as server:
        arms = [
            write_experiment(Path(name, f"{c}-{h}"), tasks, [c], [h]) for c, h in itertools.product(CRITICS, HISTORIES)
        ]
        matrix = write_experiment(Path(name, "matrix"), tasks, CRITICS, HISTORIES)
        of_matrix, same_matrix = compare(f"{tasks} tasks, {len(arms)} arms", matrix, arms, server)
        sizes = [sweep(Path(name, str(size)), tasks, [size]) for size in SIZES]
        title = f"{len(SIZES)} history sizes at K = {SWEEP_K}"
        of_sweep, same_sweep = compare(title, sweep(Path(name, "sweep"), tasks, SIZES), sizes, server)
    return conclude(
        {
            "the matrix saves calls": of_matrix < 1,
            f"the sweep makes {of_sweep:.0%} of the calls (at most {MOST_OF_THE_CALLS:.0%})": of_sweep
            <= MOST_OF_THE_CALLS,
            "both ways log the same attempts": same_matrix and same_sweep,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
