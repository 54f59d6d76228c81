"""How figures are written."""

import math
from collections.abc import Sequence

from feedback_lab.analysis.schema import Figure, Point, Rate, Report
from feedback_lab.support.text import dollars, plural

ABSENT = "-"

_SAME_COST = 0.02


def whole_percent(share: float) -> str:
    """Only all and none are written as 100 and 0."""
    # Rounded first, or else two equal shares that were summed in another order could be written differently.
    text = f"{round(share * 100, 6):.0f}"
    return {"0": "<1", "100": ">99"}.get(text, text) if 1e-9 < share < 1 - 1e-9 else text


def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{whole_percent(share)}%"


def points(difference: float) -> str:
    return f"{round(difference * 100, 1) + 0:+.1f}"


def span(low: float, high: float) -> str:
    """The ends of a difference's interval, in points."""
    return f"{points(low)} to {points(high)}"


def in_points(share: float, *, up: bool = False) -> str:
    """A bound is rounded `up`, so that it still holds."""
    return plural(max(1, math.ceil(round(share * 100, 6))) if up else round(share * 100), "point")


def rounded(estimate: float) -> int:
    """To two digits, so that it does not look exact."""
    return int(float(f"{estimate:.2g}"))


def gains_or_loses(change: float) -> str:
    return f"{'loses' if change < 0 else 'gains'} {in_points(abs(change))}"


def with_interval(figure: Figure) -> str:
    if figure["low"] is None or figure["high"] is None:
        return ABSENT
    return f"{percent(figure['value'])} [{figure['low'] * 100:.0f}-{figure['high'] * 100:.0f}]"


def with_counts(rate: Rate, *, interval: bool = False) -> str:
    share = with_interval(rate) if interval else percent(rate["value"])
    return f"{share} ({rate['count']}/{rate['of']})" if rate["of"] else ABSENT


def amount(value: float, unit: str) -> str:
    if unit == "recorded_amount":
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if unit == "latency":
        return f"{value:,.{1 if value >= 10 else 2}f} s"
    return dollars(value) if unit == "cost" else f"{value:,.0f} tokens"


def measured(value: float | None, unit: str | None, *, signed: bool = False) -> str:
    """With no unit, it is a share, or if `signed` a difference of shares."""
    if value is None:
        return "unknown"
    if unit:
        return ("-" if value < 0 else "+" * signed) + amount(abs(value), unit)
    return points(value) if signed else f"{value:.1%}"


def cost_words(ratio: float, unit: str) -> str:
    """How one arm's spending stands to another's. It follows "it"."""
    priced = unit == "cost"
    if abs(ratio - 1) < _SAME_COST:
        return "costs the same" if priced else "uses as many tokens"
    if ratio >= 1.95:
        return f"costs {ratio:.1f} times as much" if priced else f"uses {ratio:.1f} times the tokens"
    change = percent(abs(ratio - 1))
    if priced:
        return f"costs {change} {'more' if ratio > 1 else 'less'}"
    return f"uses {change} {'more' if ratio > 1 else 'fewer'} tokens"


def listed(names: Sequence[str], most: int = 6) -> str:
    names = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else names
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def seq_text(point: Point) -> str:
    """With its interval, or else the range that unfinished episodes leave open."""
    return share_solved(point) if "at_least" in point else with_interval(point)


def share_solved(point: Point) -> str:
    if "at_least" in point:
        return f"{whole_percent(point['at_least'])} to {percent(point['at_most'])}"
    return percent(point["value"])


def units(report: Report) -> str:
    """What the intervals are taken over."""
    return "users" if "live" in report and report["protocol"]["sequential"] else "tasks"
