"""Times `feedback-lab run` on a server with no latency, beside a bare SDK loop and the same matrix in Inspect AI.

Inspect AI gets an environment of its own. From the repository's root:

    python -m venv ../inspect && ../inspect/bin/pip install inspect-ai openai
    python -m benchmarks.overhead --inspect-python ../inspect/bin/python

The target is against Inspect's defaults with output redirected: its display, its live log and its .eval logs are
on. It is also timed lean, with the display and the live log off. Without --inspect-python, Inspect is left out.
"""

import argparse
import json
import math
import sys
import tempfile
from pathlib import Path

import feedback_lab
from benchmarks.loopback import CHARACTERS_IN_A_TOKEN, Server, Traffic, serving
from benchmarks.measuring import Measurement, conclude, measure, median
from benchmarks.workload import MODEL, K, measure_run, write_experiment

CONCURRENCY = 64
ROUNDS = 5
LEAST_SPEEDUP = 12
MOST_CPU_RATIO = 1.0

_HERE = Path(__file__).parent


def measure_bare_loop(like: Traffic, server: Server, folder: Path) -> Measurement:
    """As many calls, each with a prompt of the mean size."""
    command: list[object] = [sys.executable, _HERE / "bare_loop.py", "--model", MODEL.partition("/")[2]]
    command += ["--calls", like.calls, "--concurrency", CONCURRENCY, "--messages", like.messages // like.calls]
    return measure([*command, "--characters", like.input_tokens * CHARACTERS_IN_A_TOKEN // like.calls], server, folder)


def measure_inspect(python: Path, server: Server, folder: Path, *flags: str) -> Measurement:
    # -P keeps this folder's modules from hiding any of Inspect's.
    command = [python.absolute(), "-P", _HERE / "inspect_matrix.py", "tasks.jsonl", "--model", MODEL]
    return measure([*command, "--k", K, "--concurrency", CONCURRENCY, *flags], server, folder)


def against_inspect(python: Path, ours: Measurement, server: Server, folder: Path) -> dict[str, bool]:
    """Prints Inspect's figures, and returns the targets that need them."""
    inspect = measure_inspect(python, server, folder)
    print(f"Inspect AI       {inspect}", flush=True)
    lean = measure_inspect(python, server, folder, "--lean")
    print(f"Inspect AI, lean {lean}  ({lean.seconds / ours.seconds:.1f}x the time of feedback-lab)")
    arms = feedback_lab.load(folder / "run-0").data["arms"]
    theirs = json.loads(inspect.output.splitlines()[-1])
    seq = {arm["name"].partition("@")[0]: arm["seq"][-1]["value"] or 0.0 for arm in arms}
    print(f"Seq@{K} in feedback-lab: {seq}\nSeq@{K} in Inspect AI {theirs['version']}: {theirs['seq']}")
    speedup = inspect.seconds / ours.seconds
    return {
        "both give the same figures": all(math.isclose(seq[arm], theirs["seq"][arm]) for arm in seq),
        f"{speedup:.1f}x as fast as Inspect AI (at least {LEAST_SPEEDUP}x)": speedup >= LEAST_SPEEDUP,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--inspect-python", type=Path, help="a Python that has inspect-ai and openai")
    parser.add_argument("--tasks", type=int, default=500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, serving() as server:
        folder = Path(name)
        experiment = write_experiment(folder, arguments.tasks)
        runs, loops = [], []
        for number in range(ROUNDS):
            runs.append(measure_run(experiment, server, CONCURRENCY, out=f"run-{number}"))
            loops.append(measure_bare_loop(runs[-1].traffic, server, folder))
        ours, bare = median(runs), median(loops)
        print(f"feedback-lab     {ours}  (median of {ROUNDS})\nbare AsyncOpenAI {bare}  (median of {ROUNDS})")
        cpu = ours.cpu_seconds / bare.cpu_seconds
        targets = {f"{cpu:.2f}x the CPU of the bare loop (at most {MOST_CPU_RATIO}x)": cpu <= MOST_CPU_RATIO}
        if arguments.inspect_python:
            targets |= against_inspect(arguments.inspect_python, ours, server, folder)
        else:
            print("Inspect AI was not timed. Give --inspect-python for that.")
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
