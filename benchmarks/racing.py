"""Races a 12-arm matrix in seeded, simulated worlds, beside running every arm in full, each alone.

The product's own code decides which arms run and what is recommended. Only the attempts' results are simulated.
Run from the repository's root: python -m benchmarks.racing
"""

import argparse
import statistics
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.measuring import conclude
from feedback_lab.analysis.choice import choose
from feedback_lab.analysis.metrics import Metric, of_arm
from feedback_lab.analysis.tally import Tally
from feedback_lab.runner.race import Race
from feedback_lab.store import ArmEntry
from feedback_lab.types import MARGIN, ArmId, Attempt, Episode, Usage

K = 5
CRITICS = ("llm-rubric", "diagnostics", "llm-blind", "verdict")
HISTORIES = ("full", "truncated", "summarized")
ARMS = [f"{critic}/{history}" for critic, history in product(CRITICS, HISTORIES)]

BEST = 0.8
# Points of Seq@5 behind the best arm on new tasks, for each critic under each history. The leaders are 1.5 apart.
WORLDS = {
    # As in the Seq@K study: blind and verdict feedback are far behind, and summarising costs up to 14 points.
    "study": ((0, 1.5, 14), (6, 8, 17), (21, 22, 26), (23, 24, 27)),
    # The leaders have different critics, so they share only attempt 1.
    "rivals": ((0, 5, 12), (1.5, 7, 14), (21, 22, 26), (23, 24, 27)),
    "crowded": ((0, 1.5, 9), (5, 6, 12), (8, 10, 14), (11, 13, 15)),
}
# Worlds that tempt a race to a false winner or a false tie.
TRAPS = {
    "12 equal arms": ((0, 0, 0),) * 4,
    "2 equal leaders": ((0, 5, 12), (0, 7, 14), (21, 22, 26), (23, 24, 27)),
    "4 equal leaders": ((0, 0, 12), (0, 0, 14), (21, 22, 26), (23, 24, 27)),
    "11 cheaper arms just beyond the margin": ((5.1, 5.1, 0), *((5.1, 5.1, 5.1),) * 3),
}
TASKS_IN_A_TRAP = 1000
# In log-odds: the chance of a first pass, how much tasks differ, and how much a critic suits some better than others.
FIRST_ANSWER, TASK_SPREAD, TASTE = -0.7, 1.5, 0.5
TASK_TOKENS, ANSWER_TOKENS, FEEDBACK_TOKENS = 300, 300, 100
UNSOLVED = K + 1

Random = np.random.Generator
Odds = NDArray[np.float64]
Gaps = tuple[tuple[float, ...], ...]


def owner(arm: str, attempt: int) -> str:
    """Whose call gives this attempt. All arms share the first, and a truncated history is whole at the second."""
    return "all" if attempt == 1 else arm.replace("truncated", "full") if attempt == 2 else arm


@cache
def calls_of(arm: str, solved_at: int) -> frozenset[tuple[object, ...]]:
    """Two arms' calls are equal here when the product would send them only once."""
    critic, attempts = arm.partition("/")[0], range(1, min(solved_at, K) + 1)
    calls: set[tuple[object, ...]] = {("actor", n, owner(arm, n)) for n in attempts}
    calls |= {(critic, n, owner(arm, n)) for n in attempts[:-1] if critic.startswith("llm")}
    return frozenset(calls | {("summary", n, arm) for n in attempts[:-1] if arm.endswith("summarized")})


@cache
def episode_of(arm: str, solved_at: int) -> Episode:
    def attempt(number: int) -> Attempt:
        turns, turn = number - 1, ANSWER_TOKENS + FEEDBACK_TOKENS
        shown = turns if arm.endswith("full") else min(turns, 1)
        usage = {"actor": Usage(1, TASK_TOKENS + shown * turn, ANSWER_TOKENS, None)}
        if turns and arm.startswith("llm"):
            usage["critic"] = Usage(1, TASK_TOKENS + ANSWER_TOKENS, FEEDBACK_TOKENS, None)
        if turns and arm.endswith("summarized"):
            usage["history"] = Usage(1, TASK_TOKENS + turns * turn, ANSWER_TOKENS, None)
        return Attempt(number == solved_at, float(number == solved_at), usage=usage)

    return Episode(arm, "", 1, [attempt(number) for number in range(1, min(solved_at, K) + 1)])


def draw_tasks(random: Random, count: int) -> tuple[Odds, Odds]:
    """The log-odds of a first pass, and for each critic those of a repair, before its arms' skill is added."""
    ease = random.normal(0, TASK_SPREAD, count)
    return FIRST_ANSWER + ease, ease + random.normal(0, TASTE, (len(CRITICS), count))


@cache
def skills(gaps: Gaps) -> dict[str, float]:
    """The log-odds that put each arm at its Seq@5 over a great many tasks."""
    first, repairs = draw_tasks(np.random.default_rng(0), 50_000)
    fails_first, found = expit(-first), dict[str, float]()

    def surplus(skill: float, arm: str, repair: Odds, gap: float) -> float:
        second = found.get(owner(arm, 2), skill)
        unsolved = fails_first * expit(-repair - second) * expit(-repair - skill) ** (K - 2)
        return float(1 - unsolved.mean() - (BEST - gap / 100))

    for index, (arm, gap) in enumerate(zip(ARMS, np.ravel(gaps), strict=True)):
        found[arm] = brentq(surplus, -9, 9, (arm, repairs[index // len(HISTORIES)], gap), xtol=1e-5)
    return found


def draw_results(gaps: Gaps, tasks: int, random: Random) -> dict[str, list[int]]:
    """For each arm and task, the attempt that passes."""
    first, repairs = draw_tasks(random, tasks)
    passes = {("all", 1): random.random(tasks) < expit(first)}
    for (index, arm), number in product(enumerate(ARMS), range(2, K + 1)):
        passes[arm, number] = random.random(tasks) < expit(repairs[index // len(HISTORIES)] + skills(gaps)[arm])
    attempts = {arm: [*(passes[owner(arm, n), n] for n in range(1, K + 1)), np.ones(tasks)] for arm in ARMS}
    return {arm: (np.argmax(each, axis=0) + 1).tolist() for arm, each in attempts.items()}


class QuickTally(Tally):
    """Every episode is one of a few, so their rows are copied. Folding each one would take most of the time."""

    def __init__(self, arm: str, solved_at: Sequence[int], racing: bool) -> None:
        kinds = [episode_of(arm, number) for number in range(1, UNSOLVED + 1)]
        super().__init__(ArmEntry(**vars(ArmId.parse(arm))), K, kinds, sequential=racing)
        self._load([f"{n:05}" for n in range(len(solved_at))], self._table[np.subtract(solved_at, 1)])


class Ending(NamedTuple):
    arm: str
    certainty: str
    calls: int
    beaten: Sequence[str]
    tallies: Sequence[Tally]


def ending(results: Mapping[str, Sequence[int]], calls: int, *, racing: bool) -> Ending:
    tallies = [QuickTally(arm, solved_at, racing) for arm, solved_at in results.items()]
    choice = choose(tallies)
    assert choice and choice.ranking
    return Ending(choice.arm.name, choice.certainty, calls, [each.name for each in choice.ranking.beaten], tallies)


def each_alone(results: Mapping[str, Sequence[int]]) -> Ending:
    calls = sum(len(calls_of(arm, number)) for arm, solved_at in results.items() for number in solved_at)
    return ending(results, calls, racing=False)


def raced(results: Mapping[str, Sequence[int]]) -> Ending:
    """The calls are the most that a run could make: all that may run ahead of a decision does so, to its end."""
    race, started = Race(ARMS, len(results[ARMS[0]]), MARGIN), dict.fromkeys(ARMS, 0)
    while race.running:
        started |= race.allowed
        race.add([episode_of(arm, results[arm][race.step]) for arm in race.running])
    calls = {(task, call) for arm in ARMS for task in range(started[arm]) for call in calls_of(arm, results[arm][task])}
    return ending({arm: results[arm][: race.stopped_after.get(arm)] for arm in ARMS}, len(calls), racing=True)


def compare(world: str, tasks: int, runs: int) -> Iterator[tuple[str, bool]]:
    """A recommendation is right if it is one of the two leaders. How often it is the very best is given too."""
    gaps = WORLDS[world]
    leaders = [ARMS[index] for index in np.argsort(np.ravel(gaps))[:2]]
    drawn = [draw_results(gaps, tasks, np.random.default_rng([tasks, run])) for run in range(runs)]
    alone, races = [each_alone(each) for each in drawn], [raced(each) for each in drawn]
    print(f"{world}, {tasks} tasks, {runs} runs")
    for label, endings in (("each alone", alone), ("race", races)):
        right, best = (statistics.mean(each.arm in leaders[:count] for each in endings) for count in (2, 1))
        certainties = sorted(Counter(each.certainty for each in endings).items())
        print(
            f"  {label:10} {statistics.mean(each.calls for each in endings):7,.0f} calls, a leader in {right:.1%}, "
            f"the very best in {best:.1%}; {', '.join(f'{name} {count / runs:.0%}' for name, count in certainties)}"
        )
    pairs = list(zip(races, alone, strict=True))
    shares = [race.calls / full.calls for race, full in pairs]
    share, within = statistics.mean(shares), statistics.mean(each <= 0.25 for each in shares)
    changes = Counter((race.arm in leaders) - (full.arm in leaders) for race, full in pairs)
    print(f"  {share:.1%} of the calls, and at most a quarter in {within:.0%} of runs")
    print(f"  only the race was right in {changes[1]} runs, and only the full runs in {changes[-1]}", flush=True)
    yield f"{world}, {tasks} tasks: at most a quarter of the calls", share <= 0.25
    yield f"{world}, {tasks} tasks: right as often, to within 1 point", changes[-1] - changes[1] <= runs / 100


def false_claims(trap: str, runs: int) -> Iterator[tuple[str, bool]]:
    behind = dict(zip(ARMS, np.ravel(TRAPS[trap]) / 100, strict=True))
    races = [raced(draw_results(TRAPS[trap], TASKS_IN_A_TRAP, np.random.default_rng(run))) for run in range(runs)]
    beaten = statistics.mean(any(behind[arm] == 0 for arm in each.beaten) for each in races)
    tie = statistics.mean(bool(each.certainty == "tie" and behind[each.arm] > MARGIN) for each in races)
    settled = statistics.mean(each.certainty != "unsettled" for each in races)
    print(f"{trap}, {TASKS_IN_A_TRAP:,} tasks, {runs} runs, settled in {settled:.0%}")
    print(f"  a best arm is called beaten in {beaten:.1%}, and a tie is false in {tie:.1%}")
    early = [
        (found, BEST - behind[tally.name])
        for each in races
        for tally in each.tallies
        if tally.episodes < max(other.episodes for other in each.tallies) and (found := of_arm(tally, Metric("seq", K)))
    ]
    bias = statistics.mean(found.value - truth for found, truth in early)
    held = statistics.mean(bool(np.clip(truth, *found.interval()) == truth) for found, truth in early)
    print(f"  arms that stopped early: Seq@5 is off by {bias * 100:+.1f} points, and covered in {held:.1%}", flush=True)
    yield f"{trap}: false claims in at most 5%, and coverage of 95%", max(beaten, tie, 1 - held) <= 0.05


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300, help="simulated runs for each figure")
    parser.add_argument("--tasks", type=int, nargs="+", default=[200, 500])
    parser.add_argument("--worlds", choices=WORLDS, nargs="+", default=list(WORLDS))
    parser.add_argument("--traps", action="store_true", help="count false winners and ties instead")
    given = parser.parse_args()
    if given.traps:
        return conclude(dict(target for trap in TRAPS for target in false_claims(trap, given.runs)))
    cells = product(given.worlds, given.tasks)
    return conclude(dict(target for world, tasks in cells for target in compare(world, tasks, given.runs)))


if __name__ == "__main__":
    sys.exit(main())
