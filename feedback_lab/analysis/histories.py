"""How far the history can be compressed."""

import math
from collections.abc import Iterator, Sequence

from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.costs import cost_ratio
from feedback_lab.analysis.decisions import success
from feedback_lab.analysis.metrics import Metric, Paired, solved_metric
from feedback_lab.analysis.schema import HistoryAdvice, HistoryOption, Interaction
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Tally
from feedback_lab.types import MARGIN


def history_advice(tallies: Sequence[Tally], recommended: Tally | None) -> HistoryAdvice | None:
    """Judged under the recommended critic and model, or else the best: feedback that says little has little to lose."""
    with_full = [tally for tally in tallies if tally.arm.history == "full" and tally.episodes and not tally.shown_gold]
    if not with_full:
        return None
    full = min(with_full, key=lambda t: (not (recommended and _same_critic(t, recommended)), -success(t), t.name))
    others = [tally for tally in tallies if tally is not full and _same_critic(tally, full)]
    options = [option for other in others if (option := _against_full(other, full))]
    if not options:
        return None
    options.sort(key=lambda option: (-option["share_saved"], option["history"]))
    return {
        "full": full.name,
        "margin": MARGIN,
        "cheapest_no_worse": next(
            (each["history"] for each in options if each["no_worse"] and each["share_saved"] > 0), None
        ),
        "options": options,
        "interactions": list(_interactions(tallies, full, others)),
    }


def _same_critic(one: Tally, other: Tally) -> bool:
    return (one.arm.critic, one.arm.model) == (other.arm.critic, other.arm.model)


def _against_full(other: Tally, full: Tally) -> HistoryOption | None:
    if not other.episodes or set(other.tasks).isdisjoint(full.tasks):
        return None
    found = Difference.between(other, full, solved_metric([other, full]))
    if found.evidence is None or found.for_new_tasks is None:
        return None
    tokens = Paired.of([other, full], Metric("tokens", full.k)).first_minus_second()
    ratio, unit = cost_ratio(other, full) or (1.0, "unknown")
    no_worse = found.no_worse(MARGIN, *found.evidence.interval())
    more = None if no_worse else found.evidence.more_tasks_until(lambda low, _: low >= -MARGIN)
    return {
        "history": str(other.arm.history),
        "no_worse": no_worse,
        # The evidence may count trials.
        "more_tasks": more and math.ceil(more * found.for_new_tasks.tasks / found.evidence.tasks),
        "tokens_saved": tokens.second - tokens.first if tokens else 0.0,
        "unit": unit,
        "share_saved": 1 - ratio,
        "comparison": found.as_json(),
    }


def _interactions(tallies: Sequence[Tally], full: Tally, others: Sequence[Tally]) -> Iterator[Interaction]:
    """For each history, the critic under which its effect differs most, if that is more than chance."""
    cells = {(t.arm.critic, t.arm.history): t for t in tallies if t.arm.model == full.arm.model and not t.errored}
    critics = sorted({critic for critic, history in cells if critic and history == "full"} - {full.arm.critic})
    for other in others if not full.errored else ():
        found: list[tuple[float, dict[str, float]]] = []
        for critic in critics:
            if other.errored or (there := cells.get((critic, other.arm.history))) is None:
                continue
            four = [other, full, there, cells[critic, "full"]]
            paired = Paired.of(four, solved_metric(four))
            if not paired.tasks:
                continue
            ours, theirs = paired.means(0) - paired.means(1), paired.means(2) - paired.means(3)
            # Halved, so that it lies between -1 and 1 like any other difference.
            p = paired.difference(ours / 2, theirs / 2).p
            found.append((p, {str(full.arm.critic): float(ours.mean()), str(critic): float(theirs.mean())}))
        if found and (clearest := min(found, key=lambda each: each[0]))[0] < ALPHA / (len(critics) * len(others)):
            yield {"history": str(other.arm.history), "effects": clearest[1]}
