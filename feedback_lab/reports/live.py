"""The part of the report that only a `Loop`'s log has."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.decisions import corrected_alpha
from feedback_lab.analysis.metrics import Metric, comparable, recorded_metrics, solved_metric, spending_metric
from feedback_lab.analysis.schema import Live, LiveComparison, Traffic
from feedback_lab.analysis.tally import Tally
from feedback_lab.support.text import plural

_MOST_ERRORS = 3


def live_figures(tallies: Sequence[Tally], chosen: Tally) -> Live:
    usual = [solved_metric(tallies), Metric("regression"), spending_metric(tallies), Metric("latency")]
    found = (
        Difference.between(chosen, other, metric, alpha=corrected_alpha(len(tallies)))
        for other in tallies
        if other is not chosen and comparable(chosen, other)
        for metric in filter(None, [*usual, *recorded_metrics(tallies)])
    )
    comparisons = [_figures(each) for each in found if each.difference is not None or each.measure.outcome]
    return {"traffic": [_traffic(tally) for tally in tallies], "comparisons": comparisons}


def _figures(found: Difference) -> LiveComparison:
    unit = found.measure.kind if found.measure.is_spending else None
    return cast(LiveComparison, {**found.as_json(), "unit": unit, "recorded": bool(found.measure.outcome)})


def _traffic(tally: Tally) -> Traffic:
    requests = tally.served.values()
    errors = Counter(each.error for each in requests if each.error).most_common(_MOST_ERRORS)
    return {
        "arm": tally.name,
        "share": tally.share,
        "requests": len(requests),
        "users": len({each.user or each.id for each in requests}),
        "stopped": dict(Counter(each.stopped for each in requests).most_common()),
        "errors": [{"error": error, "episodes": count} for error, count in errors],
        "recorded": dict(sorted(Counter(name for each in requests for name in each.recorded).items())),
    }


def live_warnings(live: Live, labels: Mapping[str, str]) -> Iterator[str]:
    yield from dict.fromkeys(each["withheld"] for each in live["comparisons"] if each["withheld"])
    for each in live["comparisons"]:
        if each["recorded"] and each["verdict"] in ("better", "worse"):
            yield (
                f"{labels[each['a']]} is shown to be {'higher' if each['verdict'] == 'better' else 'lower'} than "
                f"{labels[each['b']]} on {each['metric']}. The recommendation does not weigh what you record."
            )
    for arm in live["traffic"]:
        if failed := arm["stopped"].get("error"):
            first = f" The commonest error: {arm['errors'][0]['error']}" if arm["errors"] else ""
            yield f"{plural(failed, 'request')} failed under {labels[arm['arm']]}.{first}"
