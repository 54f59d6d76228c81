"""Decides, step by step in a fixed random order, which arms still need to run. A step is a task, or one trial.

An arm runs only while its results could change the recommendation. One that is well behind the leader is set aside,
and goes on from the same step if the leader changes, or if its results are all that a verdict still lacks.

To set an arm aside proves nothing, and the report never takes it for proof. Each pair of arms is tested on the steps
that both have run, by bets that hold wherever either one stops.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from feedback_lab.analysis.distributions import NORMAL
from feedback_lab.analysis.intervals import Values
from feedback_lab.analysis.stopping import ALPHA, log_winnings, p_of_wealth, strictness
from feedback_lab.analysis.tally import Mask
from feedback_lab.types import Episode

# In Seq@K. An arm is set aside while passing it over is expected to lose less than this.
_NEGLIGIBLE_LOSS = 0.001
_STEPS_BEFORE_SETTING_ASIDE = 10
# The report averages over tasks and breaks ties by cost, so it may take an arm this close for the leader.
_LEVEL_WITH_THE_LEADER = 0.01
# What runs ahead of a decision keeps the connections busy, but may be paid for and never used.
_EPISODES_AHEAD, _STEPS_FOR_ONE_MORE_AHEAD = 32, 8


class Race:
    def __init__(
        self,
        arms: Sequence[str],
        most: int,
        margin: float,
        looks: Mapping[str, Sequence[str]] | None = None,
        least: int = 0,
        attempts: int | None = None,
    ) -> None:
        """Each arm takes up to `most` steps. None stops within `least`, so that trials already seen still count.

        With `attempts`, only a pass within that many counts.
        """
        self._attempts = attempts
        self.running = list(arms)
        """The arms that take the next step. It is empty once the race is over."""
        self.step = 0
        """Which step that is, from 0. It goes back when an arm that was set aside catches up."""
        self._arms, self._most, self._least = list(arms), most, least
        self._steps = np.zeros(len(arms), dtype=np.intp)
        self._wanted = np.ones(len(arms), dtype=bool)
        # For each step, the least and the most that each arm solved. They differ by its unfinished episodes.
        self._results: list[Values] = []
        # For each pair of arms, the bets that the first is ahead, and that it is at most the margin behind.
        self._claims = np.array([[0.0], [-margin]])
        self._wealth = log_winnings(np.zeros((2, len(arms), len(arms))))
        self._p = np.ones((2, len(arms), len(arms)))
        self._leads, self._squares = np.zeros((2, len(arms), len(arms)))
        self._solved = np.zeros(len(arms))
        seen = [set((looks or {}).get(arm, ())) for arm in arms]
        self._strictness = np.array([[strictness(len(a & b), sequential=True) for b in seen] for a in seen])

    @property
    def stopped_after(self) -> dict[str, int]:
        """The steps of each arm that has stopped short, for now or for good."""
        end = self._steps.max() if self.running else self._most
        return dict(compress(zip(self._arms, self._steps.tolist(), strict=True), self._steps < end))

    @property
    def allowed(self) -> dict[str, int]:
        """For each arm that is wanted, how many steps may have started by now."""
        ahead = math.ceil(_EPISODES_AHEAD / len(self._arms)) + self._steps // _STEPS_FOR_ONE_MORE_AHEAD
        limits = np.minimum(self._steps + ahead, self._most)
        return dict(compress(zip(self._arms, limits.tolist(), strict=True), self._wanted))

    def add(self, episodes: Sequence[Episode]) -> None:
        """Take all the episodes of the running arms' next step."""
        if self.step == len(self._results):
            self._results.append(np.zeros((2, len(self._arms))))
        least, most = results = self._results[self.step]
        repeats = len({episode.repeat for episode in episodes})
        for episode in episodes:
            solved = episode.confirmed and any(each.passed for each in episode.attempts[: self._attempts])
            results[:, self._arms.index(episode.arm)] += solved / repeats, (solved or bool(episode.error)) / repeats
        ran = self._wanted & (self._steps == self.step)
        self._steps += ran
        self._solved += least * ran
        reached = self._steps > self.step
        first, second = np.nonzero(np.outer(ran, reached) | np.outer(reached, ran))
        # The least that one arm can be ahead of the other. An unfinished episode counts against it.
        self._bet(first, second, least[first] - most[second])
        self._wanted = self._arms_wanted() & (self._steps < self._most)
        # Those that are furthest back go first, since a pair is compared only as far as both have run.
        self.step = int(self._steps[self._wanted].min(initial=self._most))
        self.running = list(compress(self._arms, self._wanted & (self._steps == self.step)))

    def _bet(self, first: NDArray[np.intp], second: NDArray[np.intp], leads: Values) -> None:
        self._leads[first, second] += leads
        self._squares[first, second] += leads**2
        self._wealth[:, first, second] += log_winnings((leads - self._claims) / np.maximum(1 + self._claims, 1e-12))
        self._p[:, first, second] = p_of_wealth(self._wealth[:, first, second]) * self._strictness[first, second]

    def _arms_wanted(self) -> Mask:
        """Those whose next steps the report needs for a winner or a tie."""
        if self._steps.max() < self._least:
            return np.ones(len(self._arms), dtype=bool)
        shares = np.where(self._steps == self._steps.max(), self._solved / self._steps, -1)
        leader = int(shares.argmax())
        unbeaten = self._p[0, leader] >= ALPHA
        unbeaten[leader] = False
        close = (self._p[1] < ALPHA) | np.eye(len(self._arms), dtype=bool)
        ties = close & close.T
        if ties[leader].sum() == 1:
            pairs = np.zeros_like(close)
            pairs[leader] = self._challengers(leader, unbeaten)
            return self._shorter_sides(pairs)
        # Any of these may be the cheapest, so each must be shown to be at most the margin behind every other arm.
        tied = ties[shares >= shares[leader] - _LEVEL_WITH_THE_LEADER].any(axis=0)
        pairs = tied[:, np.newaxis] & ~close
        # Each rival that is left has its own chance to tie with the leader by luck.
        pairs[:, leader] |= tied & (self._p[1, :, leader] >= ALPHA / max(1, unbeaten.sum()))
        pairs[leader, leader] = False
        # Their costs are compared on the same steps.
        return np.asarray(self._shorter_sides(pairs) | (tied & (self._steps < self._steps[leader])))

    def _challengers(self, leader: int, unbeaten: Mask) -> Mask:
        """The unbeaten arms that may well be the best, or else the likeliest one.

        If that one has no steps left, nothing can settle the race, and the others are not worth paying for.
        """
        if self._steps[leader] < _STEPS_BEFORE_SETTING_ASIDE:
            return unbeaten
        lead = self._leads[leader] / self._steps
        # One more disagreement is assumed, so that a few steps with none do not look like certainty.
        error = np.sqrt((self._squares[leader] - self._steps * lead**2 + 1) / (self._steps + 1) / self._steps)
        z = lead / error
        # How far each arm is expected to be ahead of the leader, counting nothing where it is behind.
        shortfall = np.array([NORMAL.pdf(each) - each * NORMAL.cdf(-each) for each in z])
        loss = np.where(unbeaten, error * shortfall, -1)
        return np.asarray(unbeaten & (loss >= min(_NEGLIGIBLE_LOSS, loss.max())))

    def _shorter_sides(self, pairs: Mask) -> Mask:
        """Of each pair, the arm that has run fewer steps, or both if they are level."""
        return np.asarray(((pairs | pairs.T) & np.less_equal.outer(self._steps, self._steps)).any(axis=1))
