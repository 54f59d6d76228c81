"""Which arm to ship, how sure that is, and how many attempts it needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from feedback_lab.calls.store import NOT_RUN
from feedback_lab.results.analysis.comparison import Difference
from feedback_lab.results.analysis.decisions import against, stopped_early, success
from feedback_lab.results.analysis.intervals import AROUND_A_SHARE, Evidence
from feedback_lab.results.analysis.metrics import Metric, Paired, spending_metric
from feedback_lab.results.analysis.tally import Tally
from feedback_lab.results.schema import Attempts, Best, Certainty, ComparisonFigures
from feedback_lab.types import MARGIN

_WORTH_AN_ATTEMPT = 0.02


@dataclass(frozen=True)
class Choice:
    arm: Tally
    certainty: Certainty
    runner_up: Tally | None = None
    comparisons: Sequence[Difference] = ()
    """Of `arm` against each other arm."""
    tied: Sequence[Tally] = ()
    """The leader, and those shown to be within the margin of it."""
    open: Sequence[Tally] = ()
    """The other arms that are not beaten."""
    set_aside: Sequence[Tally] = ()
    """Those of them that a race stopped early, as unlikely to be the best."""

    def against(self, other: Tally | None) -> Difference | None:
        return next((each for each in self.comparisons if other and each.b == other.name and each.p is not None), None)


def choose(tallies: Sequence[Tally], best: Best | None, margin: float = MARGIN) -> Choice | None:
    """The cheapest of the arms that tie with the leader. None if no arm has solved anything."""
    solving = [tally for tally in tallies if tally.episodes and success(tally) > 0]
    if not solving:
        return None
    if best is None:
        return Choice(solving[0], "unsettled")
    named = {tally.name: tally for tally in tallies}

    def ties(found: ComparisonFigures) -> bool:
        return found["low"] is not None and found["high"] is not None and max(-found["low"], found["high"]) <= margin

    tied = [named[best["leader"]], *(named[each["b"]] for each in best["comparisons"] if ties(each))]
    spending = spending_metric(tied)
    arm = min(tied, key=lambda tally: round(float(spending.per_episode(tally).mean()), 12) if spending else 0)
    ranked = [named[name] for name in (best["leader"], *best["contenders"], *best["beaten"]) if named[name].episodes]
    if arm is tied[0]:
        comparisons = [Difference.from_json(each, Metric("seq", arm.k)) for each in best["comparisons"]]
    else:
        comparisons = against(arm, ranked)
    still_open = [named[name] for name in (best["leader"], *best["contenders"]) if name != arm.name]
    safe_against = {each.b for each in comparisons if each.low is not None and each.low >= -margin}
    doubtful = [tally for tally in still_open if tally.name not in safe_against]
    certainty: Certainty = "unsettled"
    if len(tied) > 1 and not doubtful:
        certainty = "tie"
    elif best["winner"] == arm.name:
        certainty = "shown"
    # Stopping a run when it looks good, and going on when it does not, would find too many winners.
    if not arm.sequential and any(tally.errors[NOT_RUN] for tally in tallies):
        certainty = "unsettled"
    nearest = [*doubtful, *(tied if certainty == "tie" else ()), *ranked]
    early = stopped_early(tallies)
    set_aside = [tally for tally in still_open if tally in early and tally not in tied]
    # An arm that was set aside is in doubt for its few trials, and not for being close.
    nearest.sort(key=lambda tally: tally in set_aside)
    runner_up = next(tally for tally in nearest if tally is not arm and tally.episodes)
    return Choice(arm, certainty, runner_up, comparisons, tied, still_open, set_aside)


def cost_ratio(one: Tally, other: Tally) -> tuple[float, str] | None:
    """What an episode of one arm costs over one of the other, and the unit that was compared."""
    spending = spending_metric([one, other])
    spent = Paired.of([one, other], spending).first_minus_second() if spending else None
    return (spent.first / spent.second, spending.kind) if spending and spent and spent.second else None


def enough_attempts(tally: Tally) -> Attempts | None:
    """The fewest attempts after which all the rest added under 2 points."""
    if tally.k == 1 or tally.errored:
        return None
    solved = [tally.means(Metric("seq", k).per_episode(tally)) for k in range(1, tally.k + 1)]
    enough = next(k for k, each in enumerate(solved, 1) if (solved[-1] - each).mean() < _WORTH_AN_ATTEMPT - 1e-9)
    before = min(enough, tally.k - 1)
    gain = Evidence(solved[-1] - solved[before - 1], AROUND_A_SHARE, (0, 1), sequential=tally.sequential)
    share = None
    if spending := spending_metric([tally]):
        share = 1 - float(Metric(spending.kind, before).per_episode(tally).sum() / spending.per_episode(tally).sum())
    return {"enough": enough, "gain": gain.as_json(), "share_of_cost": share}
