"""How well a judge agrees with a team's own labels. Labels on one task are alike, so intervals are over tasks."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from feedback_lab.analysis.intervals import AROUND_A_DIFFERENCE, Evidence, Values, linearised, pooled_rate, rate_figures
from feedback_lab.analysis.schema import ArmFigures, Interval, Rate
from feedback_lab.analysis.stopping import ALPHA

_RESAMPLES = 2000


class Judged(NamedTuple):
    """One label, and the judge's verdict on the same thing. `requirement` is "" for a whole answer."""

    task: str
    answer: str
    requirement: str
    label: bool
    verdict: bool
    reason: str = ""


class Agreement(TypedDict):
    labels: int
    agreement: float | None
    agreement_interval: tuple[float, float] | None
    kappa: float | None
    kappa_interval: tuple[float, float] | None
    false_pass: Rate
    false_fail: Rate


def _by_task(verdicts: Sequence[Judged]) -> NDArray[np.float64]:
    """Counts, by task, label and verdict."""
    position = {task: index for index, task in enumerate(sorted({each.task for each in verdicts}))}
    table = np.zeros((len(position), 2, 2))
    for each in verdicts:
        table[position[each.task], int(each.label), int(each.verdict)] += 1
    return table


def _kappa(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Cohen's, of each 2 by 2 table. NaN where both sides always say the same one thing."""
    total = counts.sum(axis=(-2, -1))
    by_chance = (counts.sum(axis=-1) * counts.sum(axis=-2)).sum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray((np.trace(counts, axis1=-2, axis2=-1) * total - by_chance) / (total**2 - by_chance))


def _rate(counts: Values, totals: Values) -> Rate:
    return rate_figures(int(counts.sum()), int(totals.sum()), pooled_rate(counts, totals))


def agreement(verdicts: Sequence[Judged]) -> Agreement:
    table = _by_task(verdicts)
    agreed, kappa = _rate(table[:, 0, 0] + table[:, 1, 1], table.sum(axis=(1, 2))), float(_kappa(table.sum(axis=0)))
    return {
        "labels": len(verdicts),
        "agreement": agreed["value"],
        "agreement_interval": (agreed["low"] or 0.0, agreed["high"] or 0.0) if verdicts else None,
        "kappa": None if math.isnan(kappa) else kappa,
        "kappa_interval": None if math.isnan(kappa) else _kappa_interval(table, kappa),
        "false_pass": _rate(table[:, 0, 1], table[:, 0].sum(axis=1)),
        "false_fail": _rate(table[:, 1, 0], table[:, 1].sum(axis=1)),
    }


def _kappa_interval(table: NDArray[np.float64], kappa: float) -> tuple[float, float]:
    """A Bayesian bootstrap over tasks. Half a label in each cell keeps it open when the judge never slips."""
    random = np.random.default_rng(0)
    counts = np.tensordot(random.exponential(size=(_RESAMPLES, len(table))), table, 1)
    low, high = np.quantile(_kappa(counts + random.gamma(0.5, size=counts.shape)), [ALPHA / 2, 1 - ALPHA / 2])
    return min(float(low), kappa), max(float(high), kappa)


def agreement_gap(ours: Sequence[Judged], theirs: Sequence[Judged]) -> Interval | None:
    """One judge's agreement minus another's, on the labels that both graded."""
    right = {each[:4]: each.label == each.verdict for each in theirs}
    gains: dict[str, list[int]] = {}
    for each in (each for each in ours if each[:4] in right):
        gains.setdefault(each.task, []).append((each.label == each.verdict) - right[each[:4]])
    if not gains:
        return None
    sums, totals = (np.array([measure(each) for each in gains.values()], dtype=float) for measure in (sum, len))
    return Evidence(linearised(sums, totals), AROUND_A_DIFFERENCE, (-1, 1)).as_json()


def at_each_end(rate: Rate, effect: Callable[[float], float]) -> Interval | None:
    if rate["value"] is None or rate["low"] is None or rate["high"] is None:
        return None
    return {"value": effect(rate["value"]), "low": effect(rate["low"]), "high": effect(rate["high"])}


def solved_by_a_slip(false_pass: float, arm: ArmFigures) -> float:
    """The part of an arm's Seq@K that false passes could account for.

    For each wrong answer that the judge failed, it passed about false_pass / (1 - false_pass) others.
    """
    seq = [point["value"] or 0.0 for point in arm["seq"]]
    return (
        min(seq[-1], sum(1 - solved for solved in seq) * false_pass / (1 - false_pass)) if false_pass < 1 else seq[-1]
    )
