"""Seeded simulations of verdicts, advice and winners, through the product's own code."""

import argparse
import statistics
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.decisions import rank
from feedback_lab.analysis.metrics import Metric
from feedback_lab.analysis.model_choice import selection_loss
from feedback_lab.analysis.outlook import outlook
from feedback_lab.analysis.schema import Outlook
from feedback_lab.analysis.tally import Tally
from feedback_lab.runner.race import Race
from feedback_lab.store import ArmEntry
from feedback_lab.types import MARGIN, Attempt, Episode

K = 5
# In log-odds: an attempt's chance of a pass, and how much tasks differ in it.
FIRST_ANSWER, REVISION, TASK_SPREAD = -0.7, -1.7, 1.5
PASSED, FAILED = [Attempt(True, 1.0)], [Attempt(False, 0.0)]
SEQ = Metric("seq", 1)
MOST_TRIALS = 4000

Random = np.random.Generator
Outcomes = np.ndarray[tuple[int, ...], np.dtype[np.bool_]]


class QuickTally(Tally):
    """Every episode is one of two, so their rows are copied. Folding each one would take most of the time."""

    def __init__(self, arm: str, solved: Outcomes, tasks: int, looks: int, racing: bool) -> None:
        kinds = [Episode(arm, "", 1, FAILED), Episode(arm, "", 1, PASSED)]
        entry, names = ArmEntry(arm, None, None, None), map(str, range(looks))
        super().__init__(entry, 1, kinds, sequential=racing, by_trial=racing, looks=names)
        self._load([str(n % tasks) for n in range(len(solved))], self._table[solved.astype(int)])
        self.columns["repeat"][:] = np.arange(len(solved)) // tasks + 1


@dataclass
class World:
    """Arms share attempt 1. Each is ahead of a plain arm by its `lead` in Seq@5, on exactly these tasks."""

    random: Random
    leads: Sequence[float]
    tasks: int
    taste: float = 0.0
    """If set, each arm suits some tasks better, so arms that are equal on new tasks differ on these."""
    rounds: list[Outcomes] = field(default_factory=list)

    def __post_init__(self) -> None:
        difficulty = self.random.normal(0, TASK_SPREAD, self.tasks)
        self.first = expit(FIRST_ANSWER + difficulty)

        def revised(shift: object) -> np.ndarray[tuple[int, ...], np.dtype[np.float64]]:
            return np.asarray(1 - (1 - expit(REVISION + difficulty + np.asarray(shift))) ** (K - 1))

        def shift_for(lead: float) -> float:
            return float(brentq(lambda s: ((1 - self.first) * (revised(s) - revised(0))).mean() - lead, -9, 9))

        tastes = self.random.normal(0, self.taste, (len(self.leads), self.tasks))
        self.later = np.array([revised(shift_for(lead) + t) for lead, t in zip(self.leads, tastes, strict=True)])
        self.arms = [f"arm{index}" for index in range(len(self.leads))]

    def outcomes(self, repeats: int) -> Outcomes:
        """Arms by repeats by tasks. As in a run directory, a trial that has run keeps its result."""
        while len(self.rounds) < repeats:
            at_once = self.random.random(self.tasks) < self.first
            self.rounds.append(at_once | (self.random.random(self.later.shape) < self.later))
        return np.stack(self.rounds[:repeats], axis=1)

    def run(self, tasks: int, looks: int = 1) -> list[Tally]:
        solved = self.outcomes(1)[:, 0, :tasks]
        return [QuickTally(arm, row, tasks, looks, False) for arm, row in zip(self.arms, solved, strict=True)]

    def until_decided(self, repeats: int, looks: int = 1, seen: int = 0) -> list[Tally]:
        race = Race(
            self.arms, self.tasks * repeats, MARGIN, dict.fromkeys(self.arms, tuple(map(str, range(looks)))), seen
        )
        solved = dict(zip(self.arms, self.outcomes(repeats).reshape(len(self.arms), -1), strict=True))
        kinds = {arm: (Episode(arm, "", 1, FAILED), Episode(arm, "", 1, PASSED)) for arm in self.arms}
        while race.running:
            race.add([kinds[arm][int(solved[arm][race.step])] for arm in race.running])
        return [QuickTally(a, solved[a][: race.stopped_after.get(a)], self.tasks, looks, True) for a in self.arms]


def compared(tallies: Sequence[Tally]) -> Difference:
    return Difference.between(tallies[0], tallies[1], SEQ)


def winner(tallies: Sequence[Tally]) -> str | None:
    ranking = rank(tallies)
    return ranking.winner.name if ranking and ranking.winner else None


class Followed(NamedTuple):
    verdict: str
    trials: int
    first_advice: Outlook | None


def follow_the_advice(world: World) -> Followed:
    """One ordinary run, and then the advised command for as long as the verdict is open."""
    a, b = world.run(world.tasks)
    given: list[Outlook] = []
    while (verdict := compared([a, b]).verdict) == "inconclusive" and a.episodes < MOST_TRIALS:
        advice = outlook(a, b, [a, b], MARGIN, answers_vary=True)
        if not advice or advice["remedy"] == "tasks":
            break
        given.append(advice)
        a, b = world.until_decided(advice["max_repeats"], looks=2, seen=world.tasks)
    return Followed(verdict, a.episodes, given[0] if given else None)


def add_tasks_and_look_again(world: World, tasks: int) -> str:
    for look in range(1, 100):
        found = compared(world.run(tasks, look))
        if found.verdict != "inconclusive" or tasks == world.tasks:
            break
        tasks = min(world.tasks, tasks + max(10, min(found.more_tasks or tasks, tasks)))
    return found.verdict


def selection_coverage(random: Random, leads: Sequence[float], tasks: int, runs: int) -> float:
    """The true loss is how far the rule's choice is behind the best model on new tasks, on average."""

    def scores(count: int) -> tuple[Outcomes, Outcomes]:
        odds = np.add.outer(np.multiply(leads, 5.5), random.normal(0, TASK_SPREAD, count))
        luck = random.random(odds.shape)
        return luck < expit(odds - 0.5), luck < expit(odds)

    trial, goal = scores(200_000)
    short = trial.reshape(len(leads), -1, 10).mean(axis=2)
    chosen = short == short.max(axis=0)
    truth = goal.mean(axis=1) if any(leads) else np.zeros(len(leads))
    loss = float((truth.max() - truth) @ (chosen / chosen.sum(axis=0)).mean(axis=1))
    samples = (np.array(scores(tasks), dtype=float) for _ in range(runs))
    found = (selection_loss(each[0], each[1], 10, seed)[0] for seed, each in enumerate(samples))
    return statistics.mean(each["low"] <= loss <= each["high"] for each in found)


def false(verdicts: Sequence[str]) -> float:
    return statistics.mean(verdict in ("better", "worse") for verdict in verdicts)


def going_round(random: Random, runs: int) -> Iterator[tuple[str, bool]]:
    planted = [World(random, (0.07, 0), 50).until_decided(20) for _ in range(runs)]
    right = statistics.mean(compared(each).verdict == "better" for each in planted)
    median = statistics.median(each[0].episodes for each in planted)
    yield (
        f"50 tasks, 7 points, up to 20 repeats: found in {right:.1%}, median {median:g} trials",
        (right >= 0.9 and median <= 350),
    )
    wrong = false([compared(World(random, (0, 0), 50).until_decided(20)).verdict for _ in range(runs)])
    yield f"The same with equal designs: a winner in {wrong:.1%}", wrong <= 0.05
    found = [compared(World(random, (0, 0), 50, taste=1.5).until_decided(20)) for _ in range(runs)]
    wide = false([each.verdict if each.scope == "tasks like these" else "" for each in found])
    yield f"Equal on new tasks, but not on these: a winner for new tasks in {wide:.1%}", wide <= 0.05
    wrong = statistics.mean(bool(winner(World(random, (0,) * 4, 50).until_decided(20))) for _ in range(runs // 5))
    yield f"A race of 4 equal designs: a winner in {wrong:.1%}", wrong <= 0.05


def advice(random: Random, runs: int) -> Iterator[tuple[str, bool]]:
    for tasks in (30, 50, 200):
        wrong = false([follow_the_advice(World(random, (0, 0), tasks)).verdict for _ in range(runs)])
        yield f"Following the advice from {tasks} tasks, equal designs: a winner in {wrong:.1%}", wrong <= 0.06
    wrong = false([add_tasks_and_look_again(World(random, (0, 0), 1000), 30) for _ in range(runs)])
    yield f"Adding tasks from 30 to 1,000, equal designs: a winner in {wrong:.1%}", wrong <= 0.06
    leads = random.uniform(0, 0.15, runs).tolist()
    followed = [follow_the_advice(World(random, (lead, 0), 50)) for lead in leads]
    advised = [(each, each.first_advice) for each in followed if each.first_advice]
    ratio = statistics.median((each.trials - 50) / said["more_trials"] for each, said in advised)
    yield f"Leads of 0 to 15 points: trials needed over trials forecast, median {ratio:.2f}", 0.5 < ratio < 2


def winners(random: Random, runs: int) -> Iterator[tuple[str, bool]]:
    named = statistics.mean(winner(World(random, (0.11, *[0] * 6), 300).run(300)) == "arm0" for _ in range(runs))
    yield f"7 arms, 300 tasks, one 11 points ahead: named in {named:.1%}", named >= 0.88
    for leaders in (2, 4):
        leads = (*[0.11] * leaders, *[0] * (7 - leaders))
        found = [best for _ in range(runs) if (best := rank(World(random, leads, 300).run(300)))]
        wrong = statistics.mean(any(int(arm.name[3:]) < leaders for arm in each.beaten) for each in found)
        yield f"The same with {leaders} equal leaders: one of them is called beaten in {wrong:.1%}", wrong <= 0.065


def selection(random: Random, runs: int) -> Iterator[tuple[str, bool]]:
    for leads in ((0, 0), (0,) * 6, (0.1, 0), (0.2, 0.15, 0.05, 0)):
        for tasks in (30, 200):
            covered = selection_coverage(random, leads, tasks, runs // 5)
            yield f"select, models at {leads}, {tasks} tasks: the loss is covered in {covered:.1%}", covered >= 0.92


PARTS = {each.__name__: each for each in (going_round, advice, winners, selection)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="simulated runs for each figure")
    parser.add_argument("--only", choices=PARTS)
    arguments, missed = parser.parse_args(), False
    for name in [arguments.only] if arguments.only else PARTS:
        for line, met in PARTS[name](np.random.default_rng(0), arguments.runs):
            print(line + ("" if met else "  MISSED"), flush=True)
            missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
