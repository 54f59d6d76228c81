"""A seeded simulation of live A/B tests that are looked at every 100 requests, judged by the product's own rule."""

import argparse
import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tabulate import tabulate

from feedback_lab.analysis.intervals import AROUND_A_SHARE, Evidence, Values
from feedback_lab.analysis.live import is_lopsided
from feedback_lab.analysis.metrics import Metric, unpaired
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Mask

Users = NDArray[np.intp]

REQUESTS, STEP = 10_000, 100
LOOKS = REQUESTS // STEP
# Users' own chances of a pass spread widely, so two requests of one user correlate at one third.
CONCENTRATION = 2
SOLVED = Metric("seq")


@dataclass(frozen=True)
class World:
    name: str
    users: int | None = None
    """Their traffic follows Zipf's law. With None, each request has a user of its own."""
    share: float = 0.5
    solved: float = 0.7
    metric: Metric = SOLVED


WORLDS = (
    World("no users"),
    World("no users, split 90/10, 94% solved", share=0.1, solved=0.94),
    World("2,000 users, of whom 10 send 59%", users=2000),
    World("the same, split 90/10", users=2000, share=0.1),
    World("30 users, of whom 3 send 58%", users=30),
    World("skewed cost, 2,000 users, split 90/10", users=2000, share=0.1, metric=Metric("cost")),
)


def traffic(world: World, gain: float, random: np.random.Generator) -> tuple[Users, Mask, Values]:
    """For each request, its user, whether it went to arm A, and its result. Users are numbered as they first come."""
    users: Users = np.arange(REQUESTS, dtype=np.intp)
    if world.users:
        weights = np.arange(1, world.users + 1) ** -1.25
        drawn = random.choice(world.users, REQUESTS, p=weights / weights.sum())
        _, first, users = np.unique(drawn, return_index=True, return_inverse=True)
        users = np.argsort(np.argsort(first))[users]
    in_a = random.random(users.max() + 1) < world.share
    if world.metric.is_spending:
        return users, in_a[users], random.lognormal(0, 0.7, len(in_a))[users] * random.lognormal(0, 0.7, REQUESTS)
    mean = world.solved + gain * in_a
    chances = random.beta(CONCENTRATION * mean, CONCENTRATION * (1 - mean))
    return users, in_a[users], (random.random(REQUESTS) < chances[users]).astype(float)


def looks(users: Users, in_a: Mask, results: Values) -> Iterator[tuple[Values, Values]]:
    """At each look, the mean of each user who has come so far, for arm A and for arm B."""
    counts, sums, arm = np.zeros((3, users.max() + 1))
    arm[users] = in_a
    for step in np.arange(REQUESTS).reshape(LOOKS, STEP):
        np.add.at(counts, users[step], 1)
        np.add.at(sums, users[step], results[step])
        seen = np.count_nonzero(counts)
        means = sums[:seen] / counts[:seen]
        yield means[arm[:seen] == 1], means[arm[:seen] == 0]


def interval(a: Values, b: Values, metric: Metric) -> tuple[float, float]:
    """What `compare` gives for these users, as a test checks."""
    bounds = 0, math.inf if metric.is_spending else 1
    first, second = (Evidence(each, AROUND_A_SHARE, bounds, sequential=True) for each in (a, b))
    return unpaired(first, second, metric).evidence.interval()


def first_winner(world: World, gain: float, random: np.random.Generator) -> tuple[float, bool]:
    """After how many requests a winner is first called, and whether the split raised an alarm by then."""
    alarm = False
    for look, (a, b) in enumerate(looks(*traffic(world, gain, random)), 1):
        if len(a) and len(b):
            alarm = alarm or (not gain and is_lopsided(len(a), len(b), world.share))
            low, high = interval(a, b, world.metric)
            if low > 0 or (high < 0 and not gain):
                return look * STEP, alarm
    return math.inf, alarm


def simulate(world: World, gain: float, runs: int, seed: int = 0) -> tuple[Values, Values]:
    random = np.random.default_rng(seed)
    sizes, alarms = np.array([first_winner(world, gain, random) for _ in range(runs)]).T
    return sizes, alarms


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    runs, rows, worst = parser.parse_args().runs, [], 0.0
    for world in WORLDS:
        sizes, alarms = simulate(world, 0.0, runs)
        worst = max(worst, false_winners := np.isfinite(sizes).mean())
        rows.append([world.name, f"{false_winners:.1%}", f"{alarms.mean():.1%}"])
        if not world.metric.is_spending:
            sizes, _ = simulate(world, 0.05, runs // 2, seed=1)
            needed = np.quantile(sizes, [0.5, 0.8], method="higher")
            rows[-1] += [f"{np.isfinite(sizes).mean():.0%}", *(f"{n:,.0f}" if n < math.inf else "more" for n in needed)]
    headers = ["traffic", "false winners", "false alarms", "finds 5 points", "requests: half", "4 in 5"]
    print(tabulate(rows, headers, disable_numparse=True))
    return int(worst > ALPHA)


if __name__ == "__main__":
    sys.exit(main())
