"""Comparisons within each category, and the categories in which the overall leader loses."""

import math
from collections.abc import Mapping
from dataclasses import replace

from feedback_lab.analysis.categories import Category
from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.metrics import Metric, planned_tasks
from feedback_lab.analysis.schema import Reversal
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Tally


def by_category(
    a: str, b: str, slices: Mapping[Category, tuple[Tally, Tally]], metric: Metric, margin: float, alpha: float = ALPHA
) -> dict[Category, Difference]:
    return {
        value: replace(Difference.between(*sides, metric, margin, alpha), a=a, b=b)
        for value, sides in slices.items()
        if set(planned_tasks(sides[0])) & set(planned_tasks(sides[1]))
    }


def reversals(
    overall: Difference, slices: Mapping[Category, tuple[Tally, Tally]], comparisons: int = 1
) -> list[Reversal]:
    """The categories in which the arm that is ahead overall is behind. The test allows for their number."""
    if not overall.difference:
        return []
    alpha, sign = ALPHA / (len(slices) * comparisons), math.copysign(1, overall.difference)
    ahead, behind = (overall.a, overall.b)[:: int(sign) * overall.measure.direction]
    return [
        {"value": value, "ahead_overall": ahead, "ahead_here": behind, "comparison": found.as_json()}
        for value, found in by_category(overall.a, overall.b, slices, overall.measure, overall.margin, alpha).items()
        if found.low is not None and found.high is not None and max(sign * found.low, sign * found.high) < 0
    ]
