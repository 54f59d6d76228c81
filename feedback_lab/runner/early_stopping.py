"""Decides, task by task in a fixed random order, which arms still need to run."""

from collections import Counter
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from feedback_lab.results.analysis.betting import Bets
from feedback_lab.results.analysis.decisions import corrected_alpha
from feedback_lab.types import Episode


class Race:
    def __init__(self, arms: Sequence[str], margin: float) -> None:
        self.running = list(arms)
        self.stopped_after: dict[str, int] = {}
        self.tasks = 0
        self._margin = margin
        self._alpha = corrected_alpha(len(arms))
        # The least that the first arm can be ahead of the second. An unfinished episode counts against it.
        self._leads: dict[tuple[str, str], Counter[float]] = {pair: Counter() for pair in permutations(arms, 2)}

    def add(self, episodes: Sequence[Episode]) -> None:
        """Take all of the next task's episodes."""
        self.tasks += 1
        least, most, repeats = Counter[str](), Counter[str](), len({episode.repeat for episode in episodes})
        for episode in episodes:
            solved = any(attempt.passed for attempt in episode.attempts)
            least[episode.arm] += solved
            most[episode.arm] += solved or bool(episode.error)
        beaten, no_worse = set(), set()
        for a, b in permutations(self.running, 2):
            seen = self._leads[a, b]
            seen[(least[a] - most[b]) / repeats] += 1
            bets = Bets(np.array([*seen], dtype=float), np.array([*seen.values()], dtype=float), (-1, 1))
            if bets.p_beyond(0, 1) < self._alpha:
                beaten.add(b)
            if bets.p_beyond(-self._margin, 1) < self._alpha:
                no_worse.add((a, b))
        left = [arm for arm in self.running if arm not in beaten]
        if no_worse.issuperset(permutations(left, 2)):
            left = []
        self.stopped_after |= {arm: self.tasks for arm in self.running if arm not in left}
        self.running = left
