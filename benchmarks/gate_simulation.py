"""How often the baseline gate blocks a harmless edit, how often it stops a 10-point loss, and what an edit costs.

It runs the gate's own code on simulated episodes. Tasks differ in difficulty, K = 3, and an edit changes every revision
but no first answer. A harmless edit leaves each task's chances as they were. Each revision takes a critic's call and
the actor's. Run from the repository's root:

    python -m benchmarks.gate_simulation
"""

import argparse
import sys
import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from benchmarks.measuring import conclude
from feedback_lab.pytest_plugin.baseline import Baseline, require_match
from feedback_lab.results.gates.outcomes import (
    MOST_TRIALS,
    GatedRun,
    GateFailed,
    GateResult,
    InconclusiveGate,
    default_repeats,
    listener,
)
from feedback_lab.store import ArmEntry, Manifest
from feedback_lab.store.in_memory import MemoryStore
from feedback_lab.store.manifest import RunProtocol
from feedback_lab.types import MARGIN, Attempt, Episode, Usage

K = 3
LOSS = 0.10
CHANCE_OF_A_BREAK = 0.1
SIZES = ((50, None), (200, None), (201, None), (50, 20))
"""Tasks, and max_repeats. With 201 tasks the default has the fewest trials."""
ARM = ArmEntry("coach/full@model", "model", "coach", "full")

Chances = NDArray[np.float64]

_PASSED = Attempt(True, 1.0, {"hard": True, "easy": True})
_FAILED, _BROKE = (Attempt(False, easy / 2, {"hard": False, "easy": easy}) for easy in (True, False))


def solved_share(first: Chances, repair: Chances) -> float:
    return float(np.mean(1 - (1 - first) * (1 - repair) ** (K - 1)))


def weakened(first: Chances, repair: Chances, loss: float) -> Chances:
    """Every task's chance of a repair is scaled down, until Seq@K on these tasks has lost this much."""
    scales = np.linspace(0, 1, 101)
    losses = [solved_share(first, repair) - solved_share(first, repair * scale) for scale in scales]
    return np.asarray(repair * np.interp(-loss, np.negative(losses), scales))


def simulated(chance: np.random.Generator, passes_at_once: NDArray[np.bool_], repair: Chances) -> GatedRun:
    repeats, tasks = passes_at_once.shape
    repaired = chance.random((repeats, tasks, K - 1)) < repair[:, np.newaxis]
    broke = chance.random((repeats, tasks, K - 1)) < CHANCE_OF_A_BREAK
    episodes = []
    for trial in np.ndindex(repeats, tasks):
        made = [_PASSED if passes_at_once[trial] else _FAILED]
        for repairs, breaks in zip(repaired[trial], broke[trial], strict=True):
            if not made[-1].passed:
                made.append(_PASSED if repairs else _BROKE if breaks else _FAILED)
        episodes.append(Episode(ARM.name, f"t{trial[1]}", trial[0] + 1, made))
    protocol: RunProtocol = {"tasks": {"source": "simulated", "count": tasks}, "k": K, "repeats": 1}
    protocol["verifier"] = {"checks": ["contains"], "rule": None}
    manifest = Manifest(K, 1, {f"t{task}": "" for task in range(tasks)}, [ARM], protocol)
    store = MemoryStore()

    def sample(wanted: Manifest, first: int) -> None:
        store.save_episodes(manifest, episodes[(first - 1) * tasks : wanted.repeats * tasks])

    sample(manifest, 1)
    return GatedRun(
        store, manifest, Usage(), most_repeats=repeats, sample=sample, enough_repeats=default_repeats(tasks)
    )


def one_gate(seed: list[int], tasks: int, repeats: int, loss: float) -> tuple[bool, bool, int]:
    """Whether it passes by default, whether it does if inconclusive fails, and how many new calls it took."""
    chance = np.random.default_rng(seed)
    ease = chance.normal(0, 1.2, tasks)
    first, repair = expit(ease - 0.8), expit(ease - 0.3)
    passes_at_once = chance.random((repeats, tasks)) < first
    before, after = (simulated(chance, passes_at_once, each) for each in (repair, weakened(first, repair, loss)))
    heard: list[GateResult] = []
    listener.set(heard.append)
    try:
        require_match(after, ARM, Baseline(before, {}), MARGIN)
        passes = True
    except GateFailed:
        passes = False
    # First answers are the baseline's, so only revisions are paid for.
    sampled = after.grown([ARM.name], after.sampled(ARM.name))
    calls = sum(2 * (len(episode.attempts) - 1) for episode in sampled.episodes(ARM))
    return passes, all(each.outcome == "passed" for each in heard), calls


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=200)
    runs = parser.parse_args().runs
    warnings.simplefilter("ignore", InconclusiveGate)
    print("tasks  max_repeats  inconclusive  blocks harmless  stops the loss  median calls (harmless, loss)")
    targets = {}
    for tasks, most in SIZES:
        repeats = most or default_repeats(tasks)
        harmless, harmful = (
            np.array([one_gate([tasks, repeats, bool(loss), run], tasks, repeats, loss) for run in range(runs)])
            for loss in (0.0, LOSS)
        )
        blocked, stopped = ((runs - each[:, :2].sum(axis=0)) / runs for each in (harmless, harmful))
        calls = ", ".join(f"{np.median(each[:, 2]):.0f}" for each in (harmless, harmful))
        for column, choice in enumerate(("default", "fail")):
            rates = f"{blocked[column]:15.1%}  {stopped[column]:14.1%}"
            print(f"{tasks:5}  {most or 'default':>11}  {choice:>12}  {rates}  {calls}", flush=True)
        if tasks * repeats == MOST_TRIALS:
            targets[f"{tasks} tasks: the default blocks at most 5% of harmless edits"] = blocked[0] <= 0.05
            targets[f"{tasks} tasks: the default stops at least 90% of the losses"] = stopped[0] >= 0.9
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
