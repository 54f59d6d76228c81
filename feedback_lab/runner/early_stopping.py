"""Decides, step by step in a fixed random order, which arms still need to run. A step is a task, or one trial."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from feedback_lab.results.analysis.betting import log_winnings, p_of_wealth
from feedback_lab.results.analysis.decisions import corrected_alpha
from feedback_lab.results.analysis.intervals import ALPHA, strictness
from feedback_lab.types import Episode


class Race:
    def __init__(
        self, arms: Sequence[str], margin: float, looks: Mapping[str, Sequence[str]] | None = None, least: int = 0
    ) -> None:
        """No arm stops within the `least` steps, so that trials which were paid for and seen are not set aside."""
        self.running = list(arms)
        self.stopped_after: dict[str, int] = {}
        self.steps = 0
        self._least = least
        # For each pair of running arms, the bets that the first is ahead, and that it is at most the margin behind.
        self._claims = np.array([0.0, -margin])[:, np.newaxis, np.newaxis]
        self._wealth = log_winnings(np.zeros((2, len(arms), len(arms))))
        seen = [set((looks or {}).get(arm, ())) for arm in arms]
        self._strictness = np.array([[strictness(len(a & b), sequential=True) for b in seen] for a in seen])

    def add(self, episodes: Sequence[Episode]) -> None:
        """Take all of the next step's episodes."""
        self.steps += 1
        least, most = dict.fromkeys(self.running, 0), dict.fromkeys(self.running, 0)
        for episode in episodes:
            solved = any(attempt.passed for attempt in episode.attempts)
            least[episode.arm] += solved
            most[episode.arm] += solved or bool(episode.error)
        # The least that each arm can be ahead of each other one. An unfinished episode counts against it.
        leads = np.subtract.outer([*least.values()], [*most.values()]) / len({each.repeat for each in episodes})
        self._wealth += log_winnings((leads - self._claims) / np.maximum(1 + self._claims, 1e-12))
        if self.steps >= self._least and not (stays := self._undecided()).all():
            self.stopped_after |= dict.fromkeys(compress(self.running, ~stays), self.steps)
            self.running = list(compress(self.running, stays))
            self._wealth, self._strictness = self._wealth[:, stays][:, :, stays], self._strictness[stays][:, stays]

    def _undecided(self) -> NDArray[np.bool_]:
        """By the same rules as the report's winner and its list of beaten arms."""
        ahead, close = p_of_wealth(self._wealth) * self._strictness
        count, alpha = len(self.running), corrected_alpha(len(self.running))
        np.fill_diagonal(close, 0)
        left = (ahead >= alpha).all(axis=0)
        has_winner = (ahead < ALPHA).sum(axis=1).max() == count - 1
        return np.asarray(left & (not has_winner and not (close[left][:, left] < alpha).all()))
