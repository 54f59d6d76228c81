"""A seeded simulation of how often intervals hold the true value, through the product's own code."""

import argparse
import itertools
import sys
from collections.abc import Iterator

import numpy as np
from scipy.special import expit
from tabulate import tabulate

from feedback_lab.analysis.metrics import Metric, Paired, of_arm
from feedback_lab.analysis.tally import Tally
from feedback_lab.store import ArmEntry
from feedback_lab.types import Attempt, Episode

LEAST_COVERAGE = 0.93
# Tasks differ in difficulty, which correlates their repeats, and each arm suits some tasks better than others.
TASK_SPREAD, ARM_BY_TASK_SPREAD = 1.5, 0.7
# Log-odds of two arms: rates near one half, near one, and (as regression rates mostly are) low.
LEVELS = {"0.5": (0.2, -0.2), "1": (4.5, 3.6), "0.1": (-2.6, -3.0)}
SEQ, REGRESSION = Metric("seq", 2), Metric("regression")
PASSED, FAILED = [Attempt(True, 1.0)], [Attempt(False, 0.0)] * 2

Random = np.random.Generator


def true_rate(log_odds: float) -> float:
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    return float(expit(log_odds + np.hypot(TASK_SPREAD, ARM_BY_TASK_SPREAD) * nodes) @ weights / weights.sum())


def revision(satisfied: int, broken: int) -> list[Attempt]:
    before = {f"r{n}": True for n in range(satisfied)}
    return [Attempt(False, 0.0, before), Attempt(False, 0.0, {name: n >= broken for n, name in enumerate(before)})]


def simulate(random: Random, metric: Metric, arms: tuple[float, ...], tasks: int, repeats: int) -> list[Tally]:
    difficulty = random.normal(0, TASK_SPREAD, tasks)
    sizes = random.integers(1, 13, tasks) if metric is REGRESSION else np.ones(tasks, dtype=int)
    tallies = []
    for index, log_odds in enumerate(arms):
        chances = expit(log_odds + difficulty + random.normal(0, ARM_BY_TASK_SPREAD, tasks))
        counts = random.binomial(sizes, chances, (repeats, tasks)).tolist()
        episodes = (
            Episode(
                "", str(task), repeat, revision(sizes[task], n) if metric is REGRESSION else PASSED if n else FAILED
            )
            for repeat, row in enumerate(counts)
            for task, n in enumerate(row)
        )
        tallies.append(Tally(ArmEntry(f"arm{index}", None, None, None), 2, episodes))
    return tallies


def coverage(random: Random, runs: int) -> Iterator[tuple[str, str, int, int, float, float]]:
    for metric, level, tasks, repeats in itertools.product((SEQ, REGRESSION), LEVELS, (12, 30, 200), (1, 3)):
        a, b = map(true_rate, LEVELS[level])
        single = paired = 0
        for _ in range(runs):
            tallies = simulate(random, metric, LEVELS[level], tasks, repeats)
            alone, both = of_arm(tallies[0], metric), Paired.of(tallies, metric).first_minus_second()
            assert alone and both
            (low, high), (least, most) = alone.interval(), both[2].interval()
            single, paired = single + (low <= a <= high), paired + (least <= a - b <= most)
        yield str(metric), level, tasks, repeats, single / runs, paired / runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="simulated runs in each cell")
    runs, random = parser.parse_args().runs, np.random.default_rng(0)

    rows = list(coverage(random, runs))
    print(tabulate(rows, ["metric", "rate near", "tasks", "repeats", "single", "paired"], floatfmt=".3f"))
    lowest = min(min(row[-2:]) for row in rows)
    print(f"\nLowest coverage: {lowest:.1%}")
    return int(lowest < LEAST_COVERAGE)


if __name__ == "__main__":
    sys.exit(main())
