"""Across models: does sampling well predict revising well, and which trial picks the right one?"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from feedback_lab.analysis.decisions import corrected_alpha, rank, success
from feedback_lab.analysis.distributions import t_reach
from feedback_lab.analysis.intervals import AROUND_A_SHARE, Evidence, Values, scaled
from feedback_lab.analysis.metrics import Metric, Paired, of_arm, solved_metric, spending_metric
from feedback_lab.analysis.schema import Amount, Interval, Rankings, Selection, SelectionRule
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Tally
from feedback_lab.errors import InputError
from feedback_lab.support.arm_names import find_arm

_SPLITS, _RESAMPLES, _SPLITS_PER_RESAMPLE = 200, 100, 10
_FEW_TASKS = 10


@dataclass(frozen=True)
class _Lineup:
    """Each model's arm under one design, beside its independent arm."""

    design: str
    models: list[str]
    revising: list[Tally]
    sampling: list[Tally]


def _lineup(tallies: Sequence[Tally], design: str | None = None) -> _Lineup | None:
    cells = {(t.arm.design, t.arm.model): t for t in tallies if t.arm.model and t.episodes and not t.shown_gold}
    sampling = {m: t for (_, m), t in cells.items() if t.independent and of_arm(t, Metric("pass", t.k))}
    models = sorted(sampling)
    designs = sorted({d for (d, _), t in cells.items() if not t.independent and all((d, m) in cells for m in models)})
    if len(models) < 2 or not designs:
        return None

    if design:
        design = find_arm([cells[name, models[0]].arm for name in designs], design).design
    design = design or max(designs, key=lambda name: sum(success(cells[name, model]) for model in models))
    return _Lineup(design, models, [cells[design, m] for m in models], [sampling[m] for m in models])


def _scores(lineup: _Lineup, paired: Paired, metric: Metric) -> Values:
    """Models by tasks."""
    offset = len(lineup.models) if metric.kind == "pass" else 0
    arms = list(zip(paired.tallies, paired.rows, strict=True))[offset : offset + len(lineup.models)]
    return np.array([tally.means(metric.per_episode(tally), paired.tasks, rows) for tally, rows in arms])


def rankings(tallies: Sequence[Tally]) -> Rankings | None:
    if not (lineup := _lineup(tallies)) or any(tally.errored for tally in lineup.revising + lineup.sampling):
        return None
    k = tallies[0].k
    paired = Paired.of(lineup.revising + lineup.sampling, Metric("seq", k))
    if not paired.tasks:
        return None
    sampled, revised = (
        _scores(lineup, paired, Metric(kind, k)) for kind in ("pass", solved_metric(lineup.revising).kind)
    )
    by_pass, by_seq = sampled.mean(axis=1).round(12), revised.mean(axis=1).round(12)

    def beats(scores: Values, one: int, other: int) -> bool:
        return paired.difference(scores[one], scores[other], corrected_alpha(len(lineup.models))).interval()[0] > 0

    pass_rank, seq_rank = _ranks(by_pass), _ranks(by_seq)
    varied = np.ptp(pass_rank) and np.ptp(seq_rank)
    rows = zip(lineup.models, by_pass.tolist(), pass_rank.tolist(), by_seq.tolist(), seq_rank.tolist(), strict=True)
    return {
        "design": lineup.design,
        "tasks": len(paired.tasks),
        "models": [{"model": m, "pass": p, "pass_rank": pr, "seq": s, "seq_rank": sr} for m, p, pr, s, sr in rows],
        "correlation": round(float(np.corrcoef(pass_rank, seq_rank)[0, 1]), 12) if varied else None,
        "pass_gap": float(np.ptp(by_pass)),
        "seq_gap": float(np.ptp(by_seq)),
        "reversals": [
            {"better_sampler": lineup.models[one], "better_reviser": lineup.models[other]}
            for one, other in permutations(range(len(lineup.models)), 2)
            if beats(sampled, one, other) and beats(revised, other, one)
        ],
    }


def _ranks(values: Values) -> Values:
    """1 is best, and ties share the mean of their places."""
    return np.array([(values > value).sum() + ((values == value).sum() + 1) / 2 for value in values])


def select(
    tallies: Sequence[Tally], design: str | None, k: int | None, calibration: int | None, seed: int
) -> Selection:
    if not (lineup := _lineup(tallies, design)):
        raise InputError("select needs two or more models that ran the same design, each with its independent arm.")
    most = tallies[0].k
    paired = Paired.of(lineup.revising + lineup.sampling, Metric("seq", most))
    solved = solved_metric(lineup.revising)
    goal = np.array([*map(paired.once_each, _scores(lineup, paired, solved))])
    half = goal.shape[1] // 2
    calibration = min(_FEW_TASKS, half) if calibration is None else calibration
    if not 1 <= calibration <= half:
        raise InputError(f"cannot calibrate on {calibration} tasks: each half of this run has {half}.")
    rules: list[SelectionRule] = []
    for metric in (Metric.named(f"seq@{min(3, most) if k is None else k}", most), Metric("pass", most)):
        trial = np.array([*map(paired.once_each, _scores(lineup, paired, metric))])
        loss, chosen = selection_loss(trial, goal, calibration, seed)
        rules.append(
            {
                "by": str(metric),
                "choice": lineup.models[int(chosen.argmax())],
                "chosen": dict(zip(lineup.models, chosen.tolist(), strict=True)),
                "loss": loss,
                "calibration_cost": _calibration_cost(lineup, paired, metric, calibration),
            }
        )
    ranking = rank(lineup.revising)
    assert ranking, "a lineup has two or more models"
    return {
        "complete": not any(tally.unfinished for tally in paired.tallies),
        "design": lineup.design,
        "metric": str(solved),
        "tasks": len(paired.tasks),
        "calibration": calibration,
        "model": str(ranking.leader.arm.model),
        "contenders": [str(tally.arm.model) for tally in ranking.contenders],
        "rules": rules,
    }


def selection_loss(trial: Values, goal: Values, calibration: int, seed: int) -> tuple[Interval, Values]:
    """How far the chosen model falls short of the best on tasks that had no part in the choice."""
    random = np.random.default_rng(abs(seed))
    tasks = goal.shape[1]

    def over_splits(copies: NDArray[np.int64], splits: int) -> tuple[Values, Values]:
        losses, shares = [], []
        for _ in range(splits):
            # Copies of a task stay on one side, or the choice would be tested on what it saw.
            halves = [np.repeat(half, copies[half]) for half in np.array_split(random.permutation(tasks), 2)]
            results = [goal[:, half].mean(axis=1) for half in halves if len(half)]
            for side in (0, 1) if len(results) == 2 else ():
                scores = trial[:, random.permutation(halves[side])[:calibration]].mean(axis=1)
                tied, seen, unseen = scores >= scores.max() - 1e-9, results[side], results[1 - side]
                # The half's own best model is partly lucky, so it overstates the loss. The other half's understates it.
                bests = np.array([unseen[seen >= seen.max() - 1e-9].mean(), unseen.max()])
                losses.append(bests - unseen[tied].mean())
                shares.append(tied / tied.sum())
        return (np.mean(losses, axis=0), np.mean(shares, axis=0)) if losses else (np.full(2, math.nan), np.zeros(0))

    (least, loss), chosen = over_splits(np.ones(tasks, dtype=int), _SPLITS)
    draws = random.multinomial(tasks, np.full(tasks, 1 / tasks), _RESAMPLES)
    spreads = np.nanstd([over_splits(copies, _SPLITS_PER_RESAMPLE)[0] for copies in draws], axis=0)
    # One pseudo-observation keeps the interval open when no resample disagrees.
    below, above = t_reach(ALPHA, tasks - 1) * np.hypot(spreads, 1 / (tasks + 2))
    low, high = max(0.0, float(least - below)), min(1.0, float(loss + above))
    return {"value": float(loss), "low": low, "high": high}, chosen


def _calibration_cost(lineup: _Lineup, paired: Paired, metric: Metric, calibration: int) -> Amount | None:
    if not (spending := spending_metric(paired.tallies, metric.k)):
        return None
    if metric.kind == "pass":
        # pass@K takes all K samples, and does not stop at a pass.
        spent = [(t.costs if spending.kind == "cost" else t.tokens).sum(axis=1) for t in lineup.sampling]
        arms = zip(lineup.sampling, spent, paired.rows[len(lineup.models) :], strict=True)
        per_task = np.sum([tally.means(values, paired.tasks, rows) for tally, values, rows in arms], axis=0)
    else:
        per_task = _scores(lineup, paired, spending).sum(axis=0)
    totals = per_task * calibration
    evidence = Evidence(totals, scaled(AROUND_A_SHARE, value=2 * totals.mean()), (0, math.inf))
    return {"unit": spending.kind, **evidence.as_json()}
