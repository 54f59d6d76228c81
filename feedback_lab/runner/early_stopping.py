"""Decides, task by task in a fixed random order, which arms still need to run."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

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
        self._differences: dict[tuple[str, str], Counter[float]] = {p: Counter() for p in combinations(arms, 2)}

    def add(self, episodes: Sequence[Episode]) -> None:
        """Take all of the next task's episodes."""
        self.tasks += 1
        solved: dict[str, dict[int, bool]] = {arm: {} for arm in self.running}
        for episode in episodes:
            if episode.arm in solved and not episode.error:
                solved[episode.arm][episode.repeat] = any(attempt.passed for attempt in episode.attempts)
        beaten, equivalent = set(), set()
        for a, b in combinations(self.running, 2):
            seen = self._differences[a, b]
            if repeats := solved[a].keys() & solved[b].keys():
                seen[sum(solved[a][each] - solved[b][each] for each in repeats) / len(repeats)] += 1
            bets = Bets(np.array([*seen], dtype=float), np.array([*seen.values()], dtype=float), (-1, 1))
            beaten |= {arm for arm, side in ((b, 1), (a, -1)) if bets.p_beyond(0, side) < self._alpha}
            if max(bets.p_beyond(-self._margin, 1), bets.p_beyond(self._margin, -1)) < self._alpha:
                equivalent.add((a, b))
        left = [arm for arm in self.running if arm not in beaten]
        if equivalent.issuperset(combinations(left, 2)):
            left = []
        self.stopped_after |= {arm: self.tasks for arm in self.running if arm not in left}
        self.running = left
