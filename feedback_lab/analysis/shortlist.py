"""The steps by which `choose` narrows the arms down to one. Each remembers why it passed an arm over."""

from collections.abc import Collection, Iterable, Sequence

from feedback_lab.analysis import costs
from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.decisions import Pairs, Ranking, in_order, rank, stopped_early, value_of
from feedback_lab.analysis.metrics import Metric
from feedback_lab.analysis.schema import Reason
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Tally

HELD_OUT, SCORE = Metric("held_out"), Metric("shipped_score")

_REASONS: dict[str, Reason] = {"held_out": "held_out", "shipped_score": "score", "regression": "regressions"}
_FAR_DEARER, _SAME_COST = 2.0, 1.02
# Of the distance from a difference to the end of its 95% interval, so about one standard error.
_INSIDE_THE_NOISE = 0.5
_STRONGEST_RIVALS = 3


def shown_losses(arm: Tally, arms: Sequence[Tally], measure: Metric, pairs: Pairs) -> list[Difference]:
    """Each other arm is one more chance of a loss by luck, and the test allows for that."""
    found = (pairs.compared(arm, other, measure, ALPHA / max(1, len(arms) - 1)) for other in _strongest(arms, measure))
    return [each for each in found if each and each.verdict == "worse"]


def _strongest(arms: Iterable[Tally], measure: Metric) -> list[Tally]:
    values = {tally: value for tally in arms if (value := value_of(tally, measure)) is not None}
    return sorted(values, key=lambda tally: -measure.direction * values[tally])[:_STRONGEST_RIVALS]


class Shortlist:
    def __init__(self, arms: Sequence[Tally], solved: Metric, pairs: Pairs) -> None:
        self._arms, self._solved, self._pairs, self._margin = in_order(arms, solved), solved, pairs, pairs.margin
        self.passed_over: dict[str, Reason] = {}

    def _drop(self, arms: Collection[Tally], reason: Reason) -> None:
        if len(arms) < len(self._arms):
            self.passed_over |= {tally.name: reason for tally in arms}
            self._arms = [tally for tally in self._arms if tally not in arms]

    def drop_those_that_lose_more_than_they_solve(self, measure: Metric) -> None:
        """An arm that passes the checks by wrecking what they do not check must not knock out the others."""
        totals = {
            tally: value + (value_of(tally, self._solved) or 0)
            for tally in self._arms
            if (value := value_of(tally, measure)) is not None
        }
        top, alpha = max(totals, key=totals.__getitem__, default=None), ALPHA / max(1, len(totals) - 1)
        losses = {tally: self._pairs.compared(tally, top, measure, alpha) for tally in totals} if top else {}
        self._drop([tally for tally, found in losses.items() if found and found.verdict == "worse"], _reason(measure))

    def drop_the_beaten(self, among_all: Ranking) -> None:
        """A sure lead that is too small to matter beats nobody."""
        if ranking := rank(self._arms, self._solved, self._pairs) if self.passed_over else among_all:
            self._drop({*ranking.beaten}.difference(ranking.tied(self._margin)), "solved")

    def drop_those_shown_behind(self, measure: Metric) -> None:
        # The independent arm revises nothing, so its regressions are no fault, and no standard for the others.
        arms = [tally for tally in self._arms if not (measure.is_rate and tally.independent)]
        self._drop([tally for tally in arms if shown_losses(tally, arms, measure, self._pairs)], _reason(measure))

    def keep_those_level_with_the_leader(self, measure: Metric) -> None:
        """Level is a tie, or a gap that is well inside the noise."""
        leader = self._arms[0] if measure is self._solved else next(iter(_strongest(self._arms, measure)), None)
        early = stopped_early(self._arms)

        def is_level(tally: Tally) -> bool:
            if not (leader and (found := self._pairs.compared(leader, tally, measure))):
                return tally is leader or measure is not self._solved
            # An arm with few trials has much noise to hide in.
            same_trials = tally not in early and tally.unfinished == leader.unfinished
            gap, reach = found.difference or 0, ((found.high or 0) - (found.low or 0)) / 2
            return found.is_within(self._margin) or (same_trials and gap <= _INSIDE_THE_NOISE * reach)

        self._drop([tally for tally in self._arms if not is_level(tally)], _reason(measure))

    def drop_the_far_dearer(self) -> None:
        prices = costs.for_ranking(self._arms)
        limit = _FAR_DEARER * min(prices.values())
        self._drop([tally for tally in self._arms if prices[tally.name] >= limit and prices[tally.name] > 0], "cost")

    def last(self) -> Tally:
        """The leader, unless others tie with it. Then the cheapest, and at the same cost the one that breaks least."""

        def ties(tally: Tally) -> bool:
            found = self._pairs.compared(self._arms[0], tally, self._solved)
            return not found or found.is_within(self._margin) or abs(found.difference or 0) < 1e-12

        self._drop([tally for tally in self._arms if not ties(tally)], "solved")
        prices = costs.for_ranking(self._arms)
        self._drop([tally for tally in self._arms if prices[tally.name] > _SAME_COST * min(prices.values())], "cost")
        breaks = {tally: value_of(tally, Metric("regression")) or 0 for tally in self._arms}
        arm = min(self._arms, key=lambda tally: (breaks[tally], prices[tally.name]))
        for tally in self._arms:
            if tally is not arm:
                self.passed_over[tally.name] = "regressions" if breaks[tally] > breaks[arm] else "cost"
        return arm


def _reason(measure: Metric) -> Reason:
    return _REASONS.get(measure.kind, "solved")
