"""Times whole pytest sessions that record and replay 20,000 calls, beside those of the first release.

Run from the repository's root: python -m benchmarks.replay
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.loopback import serving
from benchmarks.measuring import Measurement, conclude, measure, median
from benchmarks.released import released
from benchmarks.workload import write_experiment

RELEASE = "a8b1646"
FEWEST_CALLS = 20_000
LEAST_SPEEDUP = {"record": 4, "replay": 2}
PYTEST = (sys.executable, "-m", "pytest", "-q")

TEST = """\
def test_feedback(ablation):
    arm = ablation("experiment.toml").arm("diagnostics/full")
    arm.assert_seq(at_least=0.5)
    open("figures.txt", "w").write(str([point["value"] for point in arm.seq]))
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=2350)
    parser.add_argument("--rounds", type=int, default=5, help="of replaying; recording takes minutes, and runs once")
    arguments = parser.parse_args()
    times: dict[tuple[str, str], list[Measurement]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as name, serving() as server, released(RELEASE) as earlier:
        versions = {"today": {}, RELEASE: earlier}
        for version, variables in versions.items():
            write_experiment(Path(name, version), arguments.tasks)
            Path(name, version, "test_feedback.py").write_text(TEST)
            # Pytest compiles a plug-in's modules for itself, the first time that it meets them.
            write_experiment(warm_up := Path(name, "warm-up", version), 5)
            (warm_up / "test_feedback.py").write_text(TEST.replace("0.5", "0"))
            measure([*PYTEST, "--feedback-record"], server, warm_up, variables)
        for version, variables in versions.items():
            recording = measure([*PYTEST, "--feedback-record"], server, Path(name, version), variables)
            times["record", version].append(recording)
        for _ in range(arguments.rounds):
            for version, variables in versions.items():
                times["replay", version].append(measure(PYTEST, server, Path(name, version), variables))
        figures = {Path(name, version, "figures.txt").read_text() for version in versions}
        for version in versions:
            size = sum(file.stat().st_size for file in Path(name, version).glob("__feedback__/*/*"))
            print(f"{version}: a recording of {size / 1e6:.1f} MB")
    medians = {key: median(sessions) for key, sessions in sorted(times.items())}
    for (job, version), session in medians.items():
        print(f"{job} {version:8} {session}  (median of {len(times[job, version])})")
    calls = medians["record", "today"].traffic.calls
    targets = {
        f"{calls:,} calls recorded (at least {FEWEST_CALLS:,})": calls >= FEWEST_CALLS,
        "no replay reaches the server": not any(session.traffic.calls for session in times["replay", "today"]),
        "both give the same figures": len(figures) == 1,
    }
    for job, least in LEAST_SPEEDUP.items():
        speedup = medians[job, RELEASE].seconds / medians[job, "today"].seconds
        targets[f"{job}s {speedup:.1f}x as fast as {RELEASE} (at least {least}x)"] = speedup >= least
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
