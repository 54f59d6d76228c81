"""Times a whole pytest session that replays at least 1,000 recorded calls, beside one with an empty test.

Run from the repository's root: python -m benchmarks.replay
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.loopback import serving
from benchmarks.measuring import conclude, measure
from benchmarks.workload import write_experiment

FEWEST_CALLS = 1_000
MOST_SECONDS = 3.0
SESSIONS = 5
PYTEST = (sys.executable, "-m", "pytest", "-q")

TEST = """\
def test_feedback(ablation):
    result = ablation("experiment.toml")
    result.arm("diagnostics/full").assert_seq(at_least=0.5)
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=125)
    tasks = parser.parse_args().tasks
    with tempfile.TemporaryDirectory() as name, serving() as server:
        folder = Path(name)
        write_experiment(folder, tasks)
        (folder / "test_feedback.py").write_text(TEST)
        (folder / "test_empty.py").write_text("def test_nothing():\n    pass\n")
        recording = measure([*PYTEST, "test_feedback.py", "--feedback-record"], server, folder)
        replays = [measure([*PYTEST, "test_feedback.py"], server, folder) for _ in range(SESSIONS)]
        empties = [measure([*PYTEST, "test_empty.py"], server, folder) for _ in range(SESSIONS)]
    print(f"recording      {recording}")
    for label, sessions in (("median replay", replays), ("an empty test", empties)):
        print(f"{label:14} {sorted(sessions, key=lambda session: session.seconds)[SESSIONS // 2]}")
    calls, seconds = recording.traffic.calls, statistics.median(replay.seconds for replay in replays)
    return conclude(
        {
            f"{calls:,} calls recorded (at least {FEWEST_CALLS:,})": calls >= FEWEST_CALLS,
            "no replay reaches the server": not any(replay.traffic.calls for replay in replays),
            f"replayed in a median {seconds:.2f} s (under {MOST_SECONDS:g} s)": seconds < MOST_SECONDS,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
