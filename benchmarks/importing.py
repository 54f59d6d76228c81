"""Times `feedback-lab import` on an attempt log of 100,000 lines, beside the same command at an earlier commit.

Run from the repository's root, in a clone with its history: python -m benchmarks.importing
"""

import argparse
import json
import math
import random
import sys
import tempfile
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

from benchmarks.loopback import SENTENCES, SENTENCES_IN_A_REPLY, TOPICS, Server, serving
from benchmarks.measuring import Measurement, conclude, measure, median
from benchmarks.released import released
from benchmarks.workload import COMMAND, CRITICS, HISTORIES, K

EARLIER = "a8b1646"
LEAST_SPEEDUP = 2
ARMS = [f"{critic}/{history}@model" for critic in CRITICS for history in HISTORIES]

_CHANCE_OF_EACH_REQUIREMENT = 0.7
_SENTENCES_IN_FEEDBACK = 3


def episode_lines(arm: str, task: str) -> Iterator[dict[str, object]]:
    """No two answers are the same. Feedback names some of what failed, in among prose of its own."""
    chance = random.Random(f"{arm} {task}")
    for attempt in range(1, K + 1):
        met = {topic: chance.random() < _CHANCE_OF_EACH_REQUIREMENT for topic in TOPICS}
        passed = all(met.values())
        answer = " ".join(chance.choices(SENTENCES, k=chance.randint(*SENTENCES_IN_A_REPLY)))
        complaints = [f"Mention the {topic}." for topic in TOPICS if not met[topic] and chance.random() < 0.8]
        feedback = " ".join([*chance.choices(SENTENCES, k=_SENTENCES_IN_FEEDBACK), *complaints])
        line = {"arm": arm, "task": task, "attempt": attempt, "passed": passed, "requirements": met, "answer": answer}
        yield line if passed or attempt == K else line | {"feedback": feedback}
        if passed:
            return


def write_log(path: Path, fewest_lines: int) -> int:
    """Every arm runs every task, so the last task may add a few lines. Returns their number."""
    written, tasks = 0, count()
    with path.open("w") as file:
        while written < fewest_lines:
            task = f"task-{next(tasks)}"
            lines = [json.dumps(line) + "\n" for arm in ARMS for line in episode_lines(arm, task)]
            file.writelines(lines)
            written += len(lines)
    return written


def measure_import(log: Path, out: str, server: Server, variables: Mapping[str, str]) -> Measurement:
    """The whole command: start-up, reading, storing and the printed report."""
    return measure([*COMMAND, "import", log, "--k", K, "--out", out], server, log.parent, variables)


def seq_values(run: Path, server: Server, variables: Mapping[str, str]) -> dict[tuple[str, int], float]:
    """By arm and attempt."""
    report = json.loads(measure([*COMMAND, "report", run, "--format", "json"], server, run.parent, variables).output)
    return {(arm["name"], k): each["value"] for arm in report["arms"] for k, each in enumerate(arm["seq"], 1)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, serving() as server, released(EARLIER) as earlier:
        folder = Path(name)
        log = folder / "log.jsonl"
        print(f"{write_log(log, arguments.lines):,} lines, {log.stat().st_size / 1e6:.0f} MB, {len(ARMS)} arms")
        ours, theirs = [], []
        for number in range(arguments.rounds):
            ours.append(measure_import(log, f"now-{number}", server, {}))
            theirs.append(measure_import(log, f"earlier-{number}", server, earlier))
        seq, earlier_seq = seq_values(folder / "now-0", server, {}), seq_values(folder / "earlier-0", server, earlier)
    for label, runs in (("now", ours), (EARLIER, theirs)):
        print(f"{label:8} {median(runs)}  (median of {arguments.rounds})")
    same = seq.keys() == earlier_seq.keys() and all(math.isclose(seq[key], earlier_seq[key]) for key in seq)
    speedup = median(theirs).seconds / median(ours).seconds
    return conclude(
        {
            f"both give the same Seq@1 to Seq@{K} for every arm": same,
            f"{speedup:.2f}x as fast as at {EARLIER} (at least {LEAST_SPEEDUP}x)": speedup >= LEAST_SPEEDUP,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
