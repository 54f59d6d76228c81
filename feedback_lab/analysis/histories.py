"""How far the history can be compressed."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.costs import cost_ratio
from feedback_lab.analysis.decisions import success, value_of
from feedback_lab.analysis.metrics import HELD_OUT, SCORE, Metric, Paired, solved_metric
from feedback_lab.analysis.schema import HistoryAdvice, HistoryOption, Interaction, Safety
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Tally
from feedback_lab.types import MARGIN

FULL = "full"

_CONTEXT = Metric("context")


class Group(NamedTuple):
    """The arms of one critic and model, which differ only in their history."""

    full: Tally
    """Without a history named "full", the one with the largest context stands in."""
    others: list[Tally]

    @property
    def stands_in(self) -> bool:
        return self.full.arm.history != FULL

    @property
    def comparisons(self) -> int:
        """The results choose a stand-in, since unlucky episodes run longer. So any of the arms might have been it."""
        return len(self.others) * (len(self.others) + 1 if self.stands_in else 1)


def history_groups(tallies: Sequence[Tally]) -> list[Group]:
    groups = []
    for arms in _by_critic(tallies):
        usable = [tally for tally in arms if tally.episodes and not tally.shown_gold]
        if (full := _full_history(arms)) and full in usable:
            others = [tally for tally in usable if tally is not full and not set(tally.tasks).isdisjoint(full.tasks)]
            groups += [Group(full, others)] if others else []
    return groups


def lacks_a_full_history(tallies: Sequence[Tally]) -> bool:
    """Whether histories could be compared, if only one of them were known to be the largest."""
    return any(len(arms) > 1 and _full_history(arms) is None for arms in _by_critic(tallies))


def _by_critic(tallies: Sequence[Tally]) -> list[list[Tally]]:
    found = defaultdict(list)
    for tally in tallies:
        if tally.arm.history and not tally.served:
            found[tally.arm.critic, tally.arm.model].append(tally)
    return list(found.values())


def _full_history(arms: Sequence[Tally]) -> Tally | None:
    if named := [tally for tally in arms if tally.arm.history == FULL]:
        return named[0]
    sizes = {tally: value_of(tally, _CONTEXT) or 0 for tally in arms}
    return max(arms, key=sizes.__getitem__) if all(sizes.values()) else None


def _corrected_alpha(groups: Sequence[Group]) -> float:
    """The results choose the critic too, so each history under each critic is one more chance to look safe by luck."""
    return ALPHA / sum(each.comparisons for each in groups)


def possible_loss(arm: Tally, tallies: Sequence[Tally], margin: float) -> Difference | None:
    """The arm against its full history, if that could be more than `margin` ahead."""
    groups = history_groups(tallies)
    for full in (group.full for group in groups if arm in group.others):
        found = Difference.between(arm, full, solved_metric([arm, full]), margin, _corrected_alpha(groups))
        if (found.low or 0) < -margin:
            return found
    return None


def history_advice(
    tallies: Sequence[Tally],
    groups: Sequence[Group],
    recommended: Tally | None,
    winner: str | None = None,
    margin: float = MARGIN,
) -> HistoryAdvice | None:
    """Judged under the recommended critic and model, or else the best: feedback that says little has little to lose."""
    if not groups:
        return None
    group = min(
        groups, key=lambda g: (not (recommended and _alike(g.full, recommended)), -success(g.full), g.full.name)
    )
    # An arm that beats every other needs no correction, as in the ranking.
    alphas = {other: ALPHA if other.name == winner else _corrected_alpha(groups) for other in group.others}
    options = [found for other, alpha in alphas.items() if (found := _against_full(other, group.full, alpha, margin))]
    if not options:
        return None
    options.sort(key=lambda option: (-option["share_saved"], option["history"]))
    cheaper = [each["history"] for each in options if each["no_worse"] and each["share_saved"] > 0]
    return {
        "full": group.full.name,
        "stands_in": group.stands_in,
        "margin": margin,
        "cheapest_no_worse": next(iter(cheaper), None),
        "smallest_safe": _smallest_safe(options),
        "options": options,
        "interactions": list(_interactions(tallies, *group)),
    }


def _alike(one: Tally, other: Tally) -> bool:
    return (one.arm.critic, one.arm.model) == (other.arm.critic, other.arm.model)


def saving(option: HistoryOption) -> float:
    """The share of the context that it saves, or of the cost if a log does not give the context."""
    return option["share_saved"] if option["context_saved"] is None else option["context_saved"]


def _smallest_safe(options: Sequence[HistoryOption]) -> str | None:
    smaller = [option for option in options if option["safety"] == "safe" and saving(option) > 0]
    return max(smaller, key=saving)["history"] if smaller else None


def _against_full(other: Tally, full: Tally, alpha: float, margin: float) -> HistoryOption | None:
    solved = solved_metric([other, full])
    found = Difference.between(other, full, solved, alpha=alpha)
    if found.evidence is None or found.for_new_tasks is None:
        return None
    tokens, context = (Paired.of([other, full], m).first_minus_second() for m in (Metric("tokens", full.k), _CONTEXT))
    ratio, unit = cost_ratio(other, full) or (1.0, "unknown")
    change = found.evidence.as_json()
    no_worse = found.no_worse(margin, change["low"], change["high"])
    more = None if no_worse else found.evidence.more_tasks_until(lambda low, _: low >= -margin)
    safety: Safety = "safe" if no_worse else "solves fewer" if change["high"] < -margin else "not shown"
    # To solve as many, which may be none, is not enough if the answers that ship are worse.
    later = (Difference.between(other, full, measure, alpha=alpha) for measure in (HELD_OUT, SCORE))
    if no_worse and any(each.verdict == "worse" for each in later):
        safety = "worse answers"
    return {
        "history": str(other.arm.history),
        "arm": other.name,
        "safety": safety,
        "no_worse": no_worse,
        "change": change,
        # The evidence may count trials.
        "more_tasks": more and math.ceil(more * found.for_new_tasks.tasks / found.evidence.tasks),
        "tokens_saved": tokens.second - tokens.first if tokens else 0.0,
        "unit": unit,
        "share_saved": 1 - ratio,
        "context_saved": 1 - context.first / context.second if context and context.second else None,
        "comparison": Difference.between(other, full, solved).as_json(),
    }


def _interactions(tallies: Sequence[Tally], full: Tally, others: Sequence[Tally]) -> Iterator[Interaction]:
    """For each history, the critic under which its effect differs most, if that is more than chance."""
    cells = {(t.arm.critic, t.arm.history): t for t in tallies if t.arm.model == full.arm.model and not t.errored}
    critics = sorted({c for c, history in cells if c and history == full.arm.history} - {full.arm.critic})
    for other in others if not full.errored else ():
        found: list[tuple[float, dict[str, float]]] = []
        for critic in critics:
            if other.errored or (there := cells.get((critic, other.arm.history))) is None:
                continue
            four = [other, full, there, cells[critic, full.arm.history]]
            paired = Paired.of(four, solved_metric(four))
            if not paired.tasks:
                continue
            ours, theirs = paired.means(0) - paired.means(1), paired.means(2) - paired.means(3)
            # Halved, so that it lies between -1 and 1 like any other difference.
            p = paired.difference(ours / 2, theirs / 2).p
            found.append((p, {str(full.arm.critic): float(ours.mean()), str(critic): float(theirs.mean())}))
        if found and (clearest := min(found, key=lambda each: each[0]))[0] < ALPHA / (len(critics) * len(others)):
            yield {"history": str(other.arm.history), "effects": clearest[1]}
