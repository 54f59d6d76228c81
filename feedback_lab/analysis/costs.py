"""What arms cost beside each other, also where some calls have no price."""

from collections.abc import Sequence

import numpy as np

from feedback_lab.analysis.metrics import Metric, Paired, spending_metric
from feedback_lab.analysis.tally import Tally
from feedback_lab.types import RECORDED


def unpriced_roles(tally: Tally) -> set[str]:
    return {role for step in tally.usage for role, used in step.items() if used.cost is None}


def has_prices(tally: Tally) -> bool:
    return bool(np.nansum(tally.columns["known_cost"]) > 0)


def for_ranking(tallies: Sequence[Tally]) -> dict[str, float]:
    """By arm, what an episode costs. A token with no price counts as the cheapest token that has one."""
    priced = (used for tally in tallies for step in tally.usage for used in step.values() if used.cost)
    rate = min((used.cost / max(1, used.input_tokens + used.output_tokens) for used in priced if used.cost), default=0)

    def per_episode(tally: Tally) -> float:
        known, unpriced = tally.columns["known_cost"], tally.columns["unpriced_tokens"]
        spent = known + rate * unpriced if rate else Metric("tokens").per_episode(tally)
        return round(float(np.nan_to_num(spent).mean()), 12)

    return {tally.name: per_episode(tally) for tally in tallies}


def cost_ratio(one: Tally, other: Tally) -> tuple[float, str] | None:
    """What an episode of one arm costs over one of the other, and the unit that was compared."""
    # A recording does not show what its feedback cost, so it would look cheap beside the very same design.
    if RECORDED in (one.name, other.name):
        return None
    spending = spending_metric([one, other])
    if has_prices(one) and has_prices(other) and unpriced_roles(one) == unpriced_roles(other):
        spending = Metric("known_cost")
    spent = Paired.of([one, other], spending).first_minus_second() if spending else None
    unit = "tokens" if spending and spending.kind == "tokens" else "cost"
    return (spent.first / spent.second, unit) if spent and spent.second else None
