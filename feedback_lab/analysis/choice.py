"""Which arm to ship, and how sure that is. `choose` has the rules, in the order in which they count."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from feedback_lab.analysis import costs
from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.decisions import Pairs, Ranking, in_order, rank, stopped_early, value_of
from feedback_lab.analysis.histories import possible_loss
from feedback_lab.analysis.live import split_is_unsound
from feedback_lab.analysis.metrics import HELD_OUT, LATENCY, SCORE, Metric, solved_metric
from feedback_lab.analysis.schema import Certainty, Reason
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Tally
from feedback_lab.store import NOT_RUN
from feedback_lab.types import MARGIN, RECORDED

_FEW_SOLVED = 0.5

_REASONS: dict[str, Reason] = {"held_out": "held_out", "shipped_score": "score", "regression": "regressions"}
_FAR_DEARER, _SAME_COST = 2.0, 1.02
_FAR_SLOWER = 2.0
# On a busy machine, our own work can add tenths of a second to an episode, even if the server answers at once.
_SECONDS_THAT_MATTER = 0.5
# Of the distance from a difference to the end of its 95% interval, so about one standard error.
_INSIDE_THE_NOISE = 0.5
_STRONGEST_RIVALS = 3


@dataclass(frozen=True)
class Choice:
    arm: Tally
    certainty: Certainty
    measures: Sequence[Metric]
    """What was weighed before regressions, cost and latency. The first is the share of tasks solved."""
    ranking: Ranking | None = None
    """How the arms that can run in production rank on that share alone."""
    runner_up: Tally | None = None
    comparisons: Sequence[Difference] = ()
    """Of `arm` against each other arm, on that share."""
    deciding: Difference | None = None
    """Against the runner-up, if a later measure or a stricter test settles the choice or keeps it open."""
    passed_over: Mapping[str, Reason] = field(default_factory=dict)
    tied: Sequence[Tally] = ()
    """The leader, and those shown to be within the margin of it."""
    open: Sequence[Tally] = ()
    """The other arms that are not beaten."""
    set_aside: Sequence[Tally] = ()
    """Those of them that a race stopped early, as unlikely to be the best."""

    def against(self, other: Tally | None) -> Difference | None:
        return next((each for each in self.comparisons if other and each.b == other.name and each.p is not None), None)


def choose(tallies: Sequence[Tally], margin: float = MARGIN) -> Choice | None:
    """None if no arm can run in production, or if nothing can tell them apart, as when none solved anything."""
    if split_is_unsound(tallies) or nothing_was_revised(tallies):
        return None
    # 1. An arm that was shown the gold answer cannot run in production.
    arms = [tally for tally in tallies if not tally.shown_gold]
    if not (started := [tally for tally in arms if tally.episodes]):
        return None
    # 2. Tasks solved, without the passes that a judge took back. 3. Held-out requirements. 4. Partial credit.
    solved = solved_metric(started)
    most = max(value_of(tally, solved) or 0 for tally in started)
    later = [HELD_OUT] if any(value_of(tally, HELD_OUT) is not None for tally in started) else []
    if most < _FEW_SOLVED:
        later.append(SCORE)
    pairs = Pairs(margin)
    if (ranking := rank(arms, solved, pairs)) is None:
        return Choice(started[0], "unsettled", [solved, *later]) if most else None

    shortlist = _Shortlist(started, solved, pairs)
    shortlist.drop_those_that_lose_more_than_they_solve(HELD_OUT)
    # What is shown counts first, on any of these measures. Only then does a lead that could still be chance.
    shortlist.drop_the_beaten(ranking)
    for measure in later:
        shortlist.drop_those_shown_behind(measure)
    for measure in (solved, *later):
        shortlist.keep_those_level_with_the_leader(measure)
    if not most and "score" not in shortlist.passed_over.values():
        return None
    # However many they solve, no saving is worth answers that are shown to be worse. 5. What they cost and break.
    shortlist.drop_those_shown_behind(SCORE)
    shortlist.drop_the_far_dearer()
    shortlist.drop_the_slower(_FAR_SLOWER)
    shortlist.drop_those_shown_behind(Metric("regression"))
    arm, passed_over = shortlist.last(), shortlist.passed_over
    return _Rivals(arm, ranking, [solved, *later], passed_over, pairs).choice()


def nothing_was_revised(tallies: Sequence[Tally]) -> bool:
    """Whether the arms share their first answers, and all of those passed."""
    shared = len({tally.arm.model for tally in tallies} - {None}) == 1 and all(
        tally.arm.critic or tally.independent or tally.name == RECORDED for tally in tallies
    )
    return shared and len(tallies) > 1 and all(t.episodes and (t.columns["solved_at"] == 1).all() for t in tallies)


def shown_losses(arm: Tally, arms: Sequence[Tally], measure: Metric, pairs: Pairs) -> list[Difference]:
    """Each other arm is one more chance of a loss by luck, and the test allows for that."""
    found = (pairs.compared(arm, other, measure, ALPHA / max(1, len(arms) - 1)) for other in _strongest(arms, measure))
    return [each for each in found if each and each.verdict == "worse"]


def _strongest(arms: Iterable[Tally], measure: Metric) -> list[Tally]:
    values = {tally: value for tally in arms if (value := value_of(tally, measure)) is not None}
    return sorted(values, key=lambda tally: -measure.direction * values[tally])[:_STRONGEST_RIVALS]


class _Shortlist:
    """The steps that narrow the arms down to one. Each remembers why it passed an arm over."""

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

    def drop_the_slower(self, times: float = 1.0) -> None:
        """Timings are noisy as prices are not, so an arm must also be shown to be slower by enough to matter."""
        quickest, alpha = _strongest(self._arms, LATENCY), ALPHA / max(1, math.comb(len(self._arms), 2))

        def is_slower(tally: Tally, other: Tally) -> bool:
            if not (found := self._pairs.compared(tally, other, LATENCY, alpha)):
                return False
            slow, quick = found.value_a or 0, found.value_b or 0
            return (found.low or 0) > max(_SECONDS_THAT_MATTER, MARGIN * quick) and slow >= times * quick

        self._drop([tally for tally in self._arms if any(is_slower(tally, other) for other in quickest)], "latency")

    def last(self) -> Tally:
        """The leader, unless others tie with it. Then the cheapest, the quickest, and the one that breaks least."""

        def ties(tally: Tally) -> bool:
            found = self._pairs.compared(self._arms[0], tally, self._solved)
            return not found or found.is_within(self._margin) or abs(found.difference or 0) < 1e-12

        self._drop([tally for tally in self._arms if not ties(tally)], "solved")
        prices = costs.for_ranking(self._arms)
        self._drop([tally for tally in self._arms if prices[tally.name] > _SAME_COST * min(prices.values())], "cost")
        self.drop_the_slower()
        breaks = {tally: value_of(tally, Metric("regression")) or 0 for tally in self._arms}
        arm = min(self._arms, key=lambda tally: (breaks[tally], prices[tally.name]))
        for tally in self._arms:
            if tally is not arm:
                self.passed_over[tally.name] = "regressions" if breaks[tally] > breaks[arm] else "cost"
        return arm


def _reason(measure: Metric) -> Reason:
    return _REASONS.get(measure.kind, "solved")


class _Rivals:
    """How the chosen arm stands against those that are not beaten on tasks solved, or that tie with the leader."""

    def __init__(
        self, arm: Tally, ranking: Ranking, measures: Sequence[Metric], passed_over: Mapping[str, Reason], pairs: Pairs
    ) -> None:
        self._arm, self._ranking, self._measures = arm, ranking, measures
        self._passed_over, self._pairs, self._margin = passed_over, pairs, pairs.margin
        self._started = [tally for tally in ranking.arms if tally.episodes]
        self._tied = ranking.tied(pairs.margin)
        self._unbeaten = [tally for tally in (ranking.leader, *ranking.contenders) if tally is not arm]
        self._rivals = [t for t in ranking.arms if t is not arm and (t in self._unbeaten or t in self._tied)]
        early = stopped_early(ranking.arms)
        self._set_aside = [tally for tally in self._unbeaten if tally in early and tally not in self._tied]
        self._comparisons = (
            ranking.comparisons if arm is ranking.leader else pairs.against(arm, self._started, ranking.solved)
        )
        self._on_solved = {each.b: each for each in self._comparisons}
        self._standing = [rival for rival in self._rivals if not self._outdone_on(rival)]

    def choice(self) -> Choice:
        certainty = self._certainty()
        runner_up = self._runner_up(certainty)
        deciding = self._deciding(runner_up, certainty)
        # Of many histories, one may tie by luck. The table of histories allows for that, so a tie must too.
        doubt = possible_loss(self._arm, self._started, self._margin) if certainty == "tie" else None
        # However many more tasks it solves, a shown loss on held-out requirements is for the user to weigh.
        if HELD_OUT in self._measures and (losses := shown_losses(self._arm, self._started, HELD_OUT, self._pairs)):
            doubt = min(losses, key=lambda each: each.difference or 0)
        if doubt:
            certainty, deciding = "unsettled", doubt
            runner_up = next(tally for tally in self._started if tally.name == doubt.b)
        # Stopping a run when it looks good, and going on when it does not, would find too many winners.
        if not self._arm.sequential and any(tally.errors[NOT_RUN] for tally in self._ranking.arms):
            certainty = "unsettled"
        choice = Choice(self._arm, certainty, self._measures, self._ranking, runner_up, self._comparisons, deciding)
        return replace(
            choice, passed_over=self._passed_over, tied=self._tied, open=self._unbeaten, set_aside=self._set_aside
        )

    def _certainty(self) -> Certainty:
        """A choice is settled when each rival is beaten on some measure, or is shown to be no better on any."""
        ties = self._arm in self._tied and any(rival in self._tied for rival in self._standing)
        if ties and not any(map(self._doubts, self._standing)):
            return "tie"
        return "shown" if not self._standing or self._ranking.winner is self._arm else "unsettled"

    def _runner_up(self, certainty: Certainty) -> Tally:
        if self._rivals and not self._standing:
            gaps = {rival: found.difference or 0 for rival in self._rivals if (found := self._outdone_on(rival))}
            return min(gaps, key=gaps.__getitem__)
        close = [rival for rival in self._standing if certainty == "unsettled" and self._doubts(rival)]
        close += [rival for rival in self._standing if certainty == "tie" and rival in self._tied]
        others = [tally for tally in (*close, *self._started) if tally is not self._arm and tally.episodes]
        # An arm that was set aside is in doubt for its few trials, and not for being close.
        return min(others, key=lambda tally: tally in self._set_aside)

    def _deciding(self, runner_up: Tally, certainty: Certainty) -> Difference | None:
        if runner_up not in self._rivals:
            return None
        found = self._outdone_on(runner_up) if certainty == "shown" else next(iter(self._doubts(runner_up)), None)
        if self._passed_over.get(runner_up.name) == "held_out" and certainty == "unsettled":
            found = next((each for each in self._on_later(runner_up) if each.verdict == "better"), found)
        return found if found and found.measure != self._ranking.solved else None

    def _on_later(self, rival: Tally) -> list[Difference]:
        return [found for each in self._measures[1:] if (found := self._pairs.compared(self._arm, rival, each))]

    def _outdone_on(self, rival: Tally) -> Difference | None:
        """A later measure settles it only if the arm solved about as many. One lucky task is no lead."""
        found = self._on_solved.get(rival.name)
        close = found and found.tasks and (found.difference or 0) >= -max(self._margin, 1 / found.tasks) - 1e-9
        return next((each for each in self._on_later(rival) if close and each.verdict == "better"), None)

    def _doubts(self, rival: Tally) -> list[Difference | None]:
        """The measures on which the rival could be more than the margin ahead."""
        found = [self._on_solved.get(rival.name), *self._on_later(rival)]
        return [each for each in found if each is None or each.low is None or each.low < -self._margin]
