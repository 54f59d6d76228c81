"""Estimates each candidate's merit from the results of all of them.

A candidate is its parent plus one edit, so its result says something about its relatives too. A ridge regression gives
each edit an effect and each case a difficulty. It pulls effects towards zero, so a lucky few cases count for little.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtr

from feedback_lab.analysis.intervals import Values

# Standard deviations, on a scale where an episode's result is between 0 and 1.
_EDIT, _WHAT_EDITS_SHARE, _CASE, _NOISE = 0.1, 0.04, 0.2, 0.3


class Estimates:
    def __init__(self, parents: Sequence[int | None], results: Sequence[Mapping[int, float]]) -> None:
        """Candidate 0 is the user's prompt. `results` has each candidate's, by case."""
        edits = np.zeros((len(parents), len(parents)))
        for child, parent in enumerate(parents):
            if parent is not None:
                edits[child] = edits[parent]
                edits[child, child] = 1
        # Column 0 is what all edits have in common: a good proposer's mostly help.
        edits[:, 0] = edits.sum(axis=1)
        rows = [(candidate, case, value) for candidate, found in enumerate(results) for case, value in found.items()]
        who, cases, values = (np.array(column) for column in zip(*rows, strict=True))
        difficulty = np.equal.outer(cases, np.unique(cases))
        design = np.hstack([edits[who], difficulty, np.ones((len(rows), 1))])
        spreads = np.array([_WHAT_EDITS_SHARE, *[_EDIT] * (len(parents) - 1), *[_CASE] * difficulty.shape[1], 10])
        covariance = np.linalg.inv(design.T @ design / _NOISE**2 + np.diag(spreads**-2.0))[: len(parents)]
        self.gains: Values = (edits @ covariance @ design.T @ values / _NOISE**2).round(9)
        """Over the user's prompt."""
        self._covariance = edits @ covariance[:, : len(parents)] @ edits.T

    def chance_ahead(self, one: int, other: int) -> float:
        spread = self._covariance[one, one] + self._covariance[other, other] - 2 * self._covariance[one, other]
        return float(ndtr((self.gains[one] - self.gains[other]) / np.sqrt(max(spread, 1e-12))))
