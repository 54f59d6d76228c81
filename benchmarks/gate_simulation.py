"""How often the baseline gate blocks a harmless edit, and passes a 10-point loss, under each choice that a team has.

It runs the gate's own code on simulated episodes. Tasks differ in difficulty, K = 3, and an edit changes every revision
but no first answer. A harmless edit leaves each task's chances as they were. Run from the repository's root:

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
from feedback_lab.results.gates.outcomes import GatedRun, GateFailed, GateResult, InconclusiveGate, listener
from feedback_lab.store import ArmEntry, Manifest
from feedback_lab.store.in_memory import MemoryStore
from feedback_lab.store.manifest import RunProtocol
from feedback_lab.types import MARGIN, Attempt, Episode, Usage

K = 3
LOSS = 0.10
CHANCE_OF_A_BREAK = 0.1
SIZES = ((200, 1), (200, 2), (200, 5), (200, 10), (50, 1), (50, 8), (50, 20))
"""Tasks, and max_repeats."""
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
    return GatedRun(store, manifest, Usage(), warns=True, most_repeats=repeats, sample=sample)


def one_gate(seed: list[int], tasks: int, repeats: int, loss: float) -> tuple[bool, bool, int]:
    """Whether it passes if inconclusive fails, whether it does if that warns, and how many repeats it took."""
    chance = np.random.default_rng(seed)
    ease = chance.normal(0, 1.2, tasks)
    first, repair = expit(ease - 0.8), expit(ease - 0.3)
    passes_at_once = chance.random((repeats, tasks)) < first
    before, after = (simulated(chance, passes_at_once, each) for each in (repair, weakened(first, repair, loss)))
    heard: list[GateResult] = []
    listener.set(heard.append)
    try:
        require_match(after, ARM, Baseline(before, {}), MARGIN)
    except GateFailed:
        return False, False, after.sampled(ARM.name)
    return all(each.outcome == "passed" for each in heard), True, after.sampled(ARM.name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=300)
    runs = parser.parse_args().runs
    warnings.simplefilter("ignore", InconclusiveGate)
    print("tasks  max_repeats  inconclusive  blocks harmless  passes the loss  mean repeats (harmless, loss)")
    targets = {}
    for tasks, repeats in SIZES:
        harmless, harmful = (
            np.mean([one_gate([tasks, repeats, bool(loss), run], tasks, repeats, loss) for run in range(runs)], axis=0)
            for loss in (0.0, LOSS)
        )
        for column, choice in enumerate(("fail", "warn")):
            rates = f"{1 - harmless[column]:15.1%}  {harmful[column]:15.1%}"
            print(f"{tasks:5}  {repeats:11}  {choice:>12}  {rates}  {harmless[2]:.1f}, {harmful[2]:.1f}", flush=True)
        targets[f"{tasks} tasks, {repeats} repeats: a strict gate passes the loss in under 2.5%"] = harmful[0] < 0.025
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
