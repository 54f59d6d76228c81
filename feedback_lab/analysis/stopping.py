"""The stopping rule: go on until the interval settles the question, with an interval that allows for the looking.

- While results come in, the interval is sequential. It holds however often it is looked at, and wherever that stops.
- A test whose size was fixed beforehand uses an ordinary interval. If it could also stop earlier, as a gate can, that
  last look has `ALPHA_AT_THE_CAP`.
- To test the same arms again, on more trials, is a later look. Each must be stricter, as `strictness` says.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

ALPHA = 0.05
# A sequential test uses only about half of the alpha that it is given. The other half is left for a look at its cap.
ALPHA_AT_THE_CAP = ALPHA / 2

_ALPHA_OF_LATER_LOOKS = 0.02
_STAKES = np.linspace(0.05, 0.95, 10)
_BISECTIONS = 30


def strictness(look: int, sequential: bool) -> float:
    """What alpha is divided by at a later look. All later looks together may add 2 points to its 5."""
    if look < 2:
        return 1.0
    return look * (look - 1) * ALPHA / _ALPHA_OF_LATER_LOOKS / (2 if sequential else 1)


def log_winnings(gains: NDArray[np.float64]) -> NDArray[np.float64]:
    """For gains of at least -1, with a last axis added for the gamblers."""
    return np.log1p(gains[..., np.newaxis] * _STAKES)


def p_of_wealth(logs: NDArray[np.float64]) -> NDArray[np.float64]:
    wealth = np.logaddexp.reduce(logs, axis=-1) - math.log(len(_STAKES))
    return np.asarray(np.exp(np.minimum(0.0, math.log(2) - wealth)))


@dataclass(frozen=True)
class Bets:
    """The sequential interval of a mean whose values are bounded.

    Gamblers stake fixed shares of their wealth, value after value, that the mean lies above a candidate, and
    others that it lies below. If the candidate is the true mean, the bets are fair, and by Ville's inequality
    either side's average wealth ever reaches 2/alpha with a chance of at most alpha/2.
    """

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
