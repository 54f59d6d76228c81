"""Times a run, a replay and `verify` beside those of the last release, to catch a change that slows them.

Run from the repository's root: python -m benchmarks.last_release
"""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.loopback import Server, serving
from benchmarks.measuring import conclude, measure
from benchmarks.released import released
from benchmarks.replay import PYTEST, TEST
from benchmarks.verify_speed import make_experiment
from benchmarks.workload import COMMAND, write_experiment

RELEASE = "8e30aa1"
MOST_RATIO = 1.1
TASKS, ANSWERS = 300, 1000


def prepare(folder: Path, server: Server, variables: Mapping[str, str]) -> None:
    write_experiment(folder, TASKS)
    (folder / "test_feedback.py").write_text(TEST)
    measure([*PYTEST, "--feedback-record"], server, folder, variables)
    (folder / "code").mkdir()
    make_experiment(folder / "code", ANSWERS)


def cpu_for_each_call(number: int, folder: Path, variables: Mapping[str, str]) -> float:
    with serving() as server:
        options = ["--out", f"run-{number}", "--concurrency", 64]
        run = measure([*COMMAND, "run", "experiment.toml", *options], server, folder, variables)
    return run.cpu_seconds / run.traffic.calls


def waits(folder: Path, server: Server, variables: Mapping[str, str]) -> dict[str, float]:
    verify = [*COMMAND, "verify", "experiment.toml", "--answers", "answers.jsonl"]
    return {
        "a replay": measure(PYTEST, server, folder, variables).seconds,
        "verify": measure(verify, server, folder / "code", variables).seconds,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    ratios: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as name, serving() as server, released(RELEASE) as earlier:
        versions = {Path(name, "today"): {}, Path(name, RELEASE): earlier}
        for folder, variables in versions.items():
            prepare(folder, server, variables)
        for number in range(rounds):
            # Both at once, since a shared machine's speed drifts by more than the gap that is looked for.
            with ThreadPoolExecutor() as pool:
                ours, theirs = pool.map(cpu_for_each_call, [number] * 2, versions, versions.values())
            ratios["CPU for each call"].append(ours / theirs)
            now, then = (waits(folder, server, variables) for folder, variables in versions.items())
            for job in now:
                ratios[job].append(now[job] / then[job])
    targets = {}
    for job, found in ratios.items():
        middle = statistics.median(found)
        spread = f"{min(found):.2f} to {max(found):.2f}"
        targets[f"{job}: {middle:.2f}x that of {RELEASE}, from {spread} (at most {MOST_RATIO}x)"] = middle <= MOST_RATIO
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
