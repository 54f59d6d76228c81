"""An interval that holds however often it is looked at.

Gamblers stake fixed shares of their wealth, task after task, that the mean lies above a candidate, and
others that it lies below. If the candidate is the true mean, the bets are fair, and by Ville's inequality
either side's average wealth ever reaches 2/alpha with a chance of at most alpha/2.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

_STAKES = np.linspace(0.05, 0.95, 10)
_BISECTIONS = 30


def log_winnings(gains: NDArray[np.float64]) -> NDArray[np.float64]:
    """For gains of at least -1, with a last axis added for the gamblers."""
    return np.log1p(gains[..., np.newaxis] * _STAKES)


def p_of_wealth(logs: NDArray[np.float64]) -> NDArray[np.float64]:
    wealth = np.logaddexp.reduce(logs, axis=-1) - math.log(len(_STAKES))
    return np.asarray(np.exp(np.minimum(0.0, math.log(2) - wealth)))


@dataclass(frozen=True)
class Bets:
    values: NDArray[np.float64]
    counts: NDArray[np.float64]
    bounds: tuple[float, float]

    @classmethod
    def on(cls, values: NDArray[np.float64], bounds: tuple[float, float], copies: float = 1.0) -> Self:
        distinct, counts = np.unique(values, return_counts=True)
        return cls(distinct, np.multiply(counts, copies, dtype=np.float64), bounds)

    def p_beyond(self, mean: float, side: int) -> float:
        """Small when the true mean lies above `mean` (side 1) or below it (side -1)."""
        worst_loss = mean - self.bounds[0] if side > 0 else self.bounds[1] - mean
        return float(p_of_wealth(self.counts @ log_winnings(side * (self.values - mean) / max(worst_loss, 1e-12))))

    def p(self, mean: float) -> float:
        return min(self.p_beyond(mean, 1), self.p_beyond(mean, -1))

    def interval(self, alpha: float) -> tuple[float, float]:
        return self._edge(1, alpha), self._edge(-1, alpha)

    def _edge(self, side: int, alpha: float) -> float:
        excluded, kept = self.bounds[::side]
        for _ in range(_BISECTIONS):
            middle = (excluded + kept) / 2
            excluded, kept = (middle, kept) if self.p_beyond(middle, side) < alpha else (excluded, middle)
        return excluded
