"""Fills in the attempts that an error kept from being made.

A hard task makes more calls, so it meets more errors. Leaving such episodes out would flatter the arm.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from feedback_lab.analysis.intervals import Values
from feedback_lab.analysis.transitions import RATES


class Blocks(NamedTuple):
    """Episodes by attempts."""

    solved: Values
    scores: Values
    costs: Values
    tokens: Values


class Rows(NamedTuple):
    columns: dict[str, Values]
    blocks: Blocks


def _missing(errored: Rows) -> NDArray[np.bool_]:
    after_the_error = np.arange(errored.blocks.solved.shape[1]) >= errored.columns["samples"][:, np.newaxis]
    return np.asarray(after_the_error & (errored.blocks.solved == 0))


def fill_by_chance(errored: Rows, finished: Rows) -> None:
    """Each missing attempt passes as often as that attempt did where it was made (the Kaplan-Meier estimate)."""
    missing = _missing(errored)
    solved_at = np.concatenate([finished.columns["solved_at"], errored.columns["solved_at"]])
    seen_until = np.concatenate([np.full(len(finished.blocks.solved), math.inf), errored.columns["samples"]])
    chances = [
        (solved_at == number).sum() / max(1, ((solved_at >= number) & (seen_until >= number)).sum())
        for number in range(1, missing.shape[1] + 1)
    ]
    errored.blocks.solved[missing] = (1 - np.cumprod(1 - missing * np.array(chances), axis=1))[missing]


def fill_to_extreme(errored: Rows, finished: Rows, *, highest: bool) -> None:
    """Shares go to 0 or 1. Spending and the counts of rates go to nothing, or to the most that the arm has shown."""
    missing, (columns, blocks) = _missing(errored), errored
    blocks.solved[missing] = blocks.scores[missing] = highest
    for spent, seen in ((blocks.costs, finished.blocks.costs), (blocks.tokens, finished.blocks.tokens)):
        spent[missing] = highest * np.nanmax(np.vstack([spent, seen]), initial=0)
    unsolved, k = missing.any(axis=1), missing.shape[1]
    for rate in RATES:
        most = max(1, finished.columns[f"{rate}_of"].max(initial=0))
        columns[f"{rate}_of"][unsolved] += most
        columns[rate][unsolved] += most * highest
    for name, combine in (("context", np.maximum), ("latency", np.add)):
        so_far = np.nan_to_num(columns[name])
        largest = np.nanmax(np.concatenate([so_far, finished.columns[name]]), initial=0)
        columns[name][unsolved] = combine(so_far, highest * largest)[unsolved]
    columns["shipped_score"][unsolved] = highest
    if not np.isnan(finished.columns["held_out_last"]).all():
        columns["held_out_last"][unsolved] = highest
    columns["passes"] += (k - columns["samples"]) * highest
    columns["samples"][:] = k
