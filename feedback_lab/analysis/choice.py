"""Which arm to ship, and how sure that is. `choose` has the rules, in the order in which they count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.decisions import against, best_design, stopped_early, value_of
from feedback_lab.analysis.metrics import Metric, solved_metric
from feedback_lab.analysis.schema import Best, Certainty, Reason
from feedback_lab.analysis.shortlist import HELD_OUT, SCORE, Shortlist, compared, shown_losses
from feedback_lab.analysis.tally import Tally
from feedback_lab.store import NOT_RUN
from feedback_lab.types import MARGIN

_FEW_SOLVED = 0.5


@dataclass(frozen=True)
class Choice:
    arm: Tally
    certainty: Certainty
    measures: Sequence[Metric]
    """What was weighed before regressions and cost. The first is the share of tasks solved."""
    best: Best | None = None
    """How the arms that can run in production rank on that share alone."""
    runner_up: Tally | None = None
    comparisons: Sequence[Difference] = ()
    """Of `arm` against each other arm, on that share."""
    deciding: Difference | None = None
    """Against the runner-up, if it is a later measure that settles the choice or keeps it open."""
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
    """None if no arm can run in production, or if none solved anything and nothing else tells them apart."""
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
    if (best := best_design(arms, solved)) is None:
        return Choice(started[0], "unsettled", [solved, *later]) if most else None

    shortlist = Shortlist(started, solved, margin)
    shortlist.drop_those_that_lose_more_than_they_solve(HELD_OUT)
    # What is shown counts first, on any of these measures. Only then does a lead that could still be chance.
    shortlist.drop_the_beaten(best)
    for measure in later:
        shortlist.drop_those_shown_behind(measure)
    for measure in (solved, *later):
        shortlist.keep_those_level_with_the_leader(measure)
    if not most and "score" not in shortlist.passed_over.values():
        return None
    # However many they solve, no saving is worth answers that are shown to be worse. 5. Regressions and cost.
    shortlist.drop_those_shown_behind(SCORE)
    shortlist.drop_the_far_dearer()
    shortlist.drop_those_shown_behind(Metric("regression"))
    return _with_certainty(shortlist.last(), arms, best, [solved, *later], shortlist.passed_over, margin)


def _with_certainty(
    arm: Tally,
    arms: Sequence[Tally],
    best: Best,
    measures: Sequence[Metric],
    passed_over: Mapping[str, Reason],
    margin: float,
) -> Choice:
    """A choice is settled when each rival is beaten on some measure, or is shown to be no better on any."""
    (solved, *later), named = measures, {tally.name: tally for tally in arms}
    ranked = [named[name] for name in (best["leader"], *best["contenders"], *best["beaten"])]
    from_the_leader = [Difference.from_json(each, solved) for each in best["comparisons"]]
    comparisons = from_the_leader if arm is ranked[0] else against(arm, [t for t in ranked if t.episodes], solved)
    on_solved = {each.b: each for each in comparisons}
    tied = [ranked[0], *(named[each.b] for each in from_the_leader if each.is_within(margin))]
    unbeaten = [tally for tally in ranked if tally is not arm and tally.name not in best["beaten"]]
    rivals = [tally for tally in ranked if tally is not arm and (tally in unbeaten or tally in tied)]
    on_later = {t.name: [found for each in later if (found := compared(arm, t, each, margin))] for t in rivals}

    def outdone_on(rival: Tally) -> Difference | None:
        """A later measure settles it only if the arm solved about as many. One lucky task is no lead."""
        found = on_solved.get(rival.name)
        close = found and found.tasks and (found.difference or 0) >= -max(margin, 1 / found.tasks) - 1e-9
        return next((each for each in on_later[rival.name] if close and each.verdict == "better"), None)

    def doubts(rival: Tally) -> list[Difference | None]:
        found = [on_solved.get(rival.name), *on_later[rival.name]]
        return [each for each in found if each is None or each.low is None or each.low < -margin]

    standing = [rival for rival in rivals if not outdone_on(rival)]
    doubtful = [rival for rival in standing if doubts(rival)]
    certainty: Certainty = "unsettled"
    if standing and arm in tied and any(rival in tied for rival in standing) and not doubtful:
        certainty = "tie"
    elif not standing or best["winner"] == arm.name:
        certainty, doubtful = "shown", []
    early = stopped_early(arms)
    set_aside = [tally for tally in unbeaten if tally in early and tally not in tied]
    # An arm that was set aside is in doubt for its few trials, and not for being close.
    nearest = sorted(
        [*doubtful, *(t for t in standing if certainty == "tie" and t in tied), *ranked], key=lambda t: t in set_aside
    )
    if certainty == "shown" and rivals and not standing:
        gaps = {rival: found.difference or 0 for rival in rivals if (found := outdone_on(rival))}
        nearest = sorted(gaps, key=gaps.__getitem__)
    runner_up = next(tally for tally in nearest if tally is not arm and tally.episodes)
    deciding = None
    if runner_up in rivals:
        deciding = outdone_on(runner_up) if certainty == "shown" else next(iter(doubts(runner_up)), None)
    if passed_over.get(runner_up.name) == "held_out" and certainty == "unsettled":
        deciding = next((each for each in on_later.get(runner_up.name, ()) if each.verdict == "better"), deciding)
    # However many more tasks it solves, a shown loss on held-out requirements is for the user to weigh.
    if HELD_OUT in later and (losses := shown_losses(arm, [t for t in ranked if t.episodes], HELD_OUT, margin)):
        certainty, deciding = "unsettled", min(losses, key=lambda each: each.difference or 0)
        runner_up = named[deciding.b]
    # Stopping a run when it looks good, and going on when it does not, would find too many winners.
    if not arm.sequential and any(tally.errors[NOT_RUN] for tally in arms):
        certainty = "unsettled"
    deciding = deciding if deciding and deciding.measure != solved else None
    return Choice(
        arm, certainty, measures, best, runner_up, comparisons, deciding, passed_over, tied, unbeaten, set_aside
    )
