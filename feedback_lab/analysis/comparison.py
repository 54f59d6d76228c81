"""Is A better than B, overall and in each category? A difference paired by task, and what it allows one to say."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Self, cast

from feedback_lab.analysis.categories import Category
from feedback_lab.analysis.intervals import Evidence
from feedback_lab.analysis.live import why_no_verdict
from feedback_lab.analysis.metrics import Metric, Paired, comparable, planned_tasks, range_if_finished, spending_metric
from feedback_lab.analysis.schema import ComparisonFigures, Conclusion, Reversal, Scope, ScopedVerdict
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.tally import Tally
from feedback_lab.errors import InputError
from feedback_lab.support.settings import as_margin
from feedback_lab.support.values import read
from feedback_lab.types import MARGIN

# A share of almost no time would make a difference of a few milliseconds.
_UNNOTICED_SECONDS = 0.1


@dataclass(frozen=True)
class Difference:
    """A minus B. "better" means that A is: higher for success, and lower for regressions and cost."""

    a: str
    b: str
    metric: str
    margin: float
    tasks: int = 0
    value_a: float | None = None
    value_b: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    verdict: Conclusion = "inconclusive"
    unfinished: int = 0
    at_least: float | None = None
    at_most: float | None = None
    """Where unfinished episodes could take the difference."""
    sequential: bool = False
    run_a: str | None = None
    run_b: str | None = None
    """The runs that the arms come from, if they are two."""
    differences: dict[str, str] = field(default_factory=dict, hash=False)
    """How those runs differ."""
    scope: Scope = "tasks like these"
    """What the interval and the verdict are about."""
    other_scope: ScopedVerdict | None = field(default=None, hash=False)
    """With repeats, the same for the other scope."""
    look: int = 1
    """From 2 on, the run has grown since these arms were first compared, and the test is stricter."""
    prompt_diff: str = ""
    """From B's prompts to A's, when versions are compared."""
    checks_changed: bool = False
    """The two sides were not graded alike, so neither is called better."""
    live: bool = False
    """The arms served different requests of a `Loop`. `tasks` then counts the users of both."""
    withheld: str | None = None
    """Why a difference between live arms cannot be put down to their designs. It then has no interval."""
    measure: Metric = field(default=Metric("seq"), repr=False)
    evidence: Evidence | None = field(default=None, repr=False, compare=False)
    """For `scope`. Where that is "these tasks", it counts trials."""
    for_new_tasks: Evidence | None = field(default=None, repr=False, compare=False)

    @classmethod
    def between(cls, a: Tally, b: Tally, metric: Metric, margin: float = MARGIN, alpha: float = ALPHA) -> Self:
        read("the margin", margin, as_margin)
        if metric.kind == "cost":
            metric = spending_metric([a, b], metric.k) or metric
        unfinished, sequential = len(a.unfinished) + len(b.unfinished), a.sequential or b.sequential
        result = cls(a.name, b.name, str(metric), margin, unfinished=unfinished, sequential=sequential, measure=metric)
        if a.served or b.served:
            return result._of_live_arms(a, b, alpha)
        shared = sorted(set(planned_tasks(a)) & set(planned_tasks(b)))
        if not shared:
            raise InputError(f"{a.name} and {b.name} have no task in common, so they cannot be paired.")
        if unfinished and metric.kind in ("seq", "confirmed", "score", "last_score"):
            (least_a, most_a), (least_b, most_b) = (range_if_finished(side, metric, shared) for side in (a, b))
            result = replace(result, at_least=least_a - most_b, at_most=most_a - least_b)
        paired = Paired.of([a, b], metric)
        if (found := paired.first_minus_second(alpha)) is None:
            return result
        evidence = found.evidence
        result = replace(result, value_a=found.first, value_b=found.second, difference=evidence.value)
        tasks = min(evidence.tasks, len(paired.tasks))
        result = replace(result, tasks=tasks, look=max(1, evidence.look), for_new_tasks=evidence)
        main, other = result._judged("tasks like these", evidence), None
        if _evenly_repeated(paired) and (here := paired.on_these_tasks().first_minus_second(alpha)):
            by_trial = replace(here.evidence, measured=evidence.value)
            other = result._judged("these tasks", by_trial)
            # A run that went round was stopped by the test on these tasks. The wider claim stands only if it agrees.
            agree = main["verdict"] == other["verdict"] != "inconclusive"
            if a.went_round and b.went_round and not agree:
                main, other, evidence = other, main, by_trial
        return replace(result, evidence=evidence, other_scope=other, **main)

    def _of_live_arms(self, a: Tally, b: Tally, alpha: float) -> Self:
        result = replace(self, live=True, withheld=why_no_verdict(a, b, self.measure))
        if (found := Paired.of([a, b], self.measure).first_minus_second(alpha)) is None:
            return result
        evidence = found.evidence
        result = replace(result, value_a=found.first, value_b=found.second, difference=evidence.value)
        result = replace(result, tasks=evidence.tasks, look=max(1, evidence.look))
        if result.withheld:
            return result
        return replace(
            result, evidence=evidence, for_new_tasks=evidence, **result._judged("tasks like these", evidence)
        )

    def _judged(self, scope: Scope, evidence: Evidence) -> ScopedVerdict:
        low, high = evidence.interval()
        return {"scope": scope, "low": low, "high": high, "p": evidence.p, "verdict": self._verdict(low, high)}

    def _verdict(self, low: float, high: float) -> Conclusion:
        if max(-low, high) <= self._in_units(self.margin):
            return "equivalent"
        if low > 0 or high < 0:
            return "better" if math.copysign(1, low) == self.measure.direction else "worse"
        return "inconclusive"

    def _in_units(self, margin: float) -> float:
        """A margin on spending is a share of the two arms' mean."""
        allowed = margin * (abs((self.value_a or 0) + (self.value_b or 0)) / 2 if self.measure.is_spending else 1)
        return max(allowed, _UNNOTICED_SECONDS) if self.measure.kind == "latency" else allowed

    @cached_property
    def more_tasks(self) -> int | None:
        """If it is open for new tasks: about how many more a fresh run would need, should they go like these."""
        if not (evidence := self.for_new_tasks) or self._verdict(*evidence.interval()) != "inconclusive":
            return None
        return evidence.more_tasks_until(lambda *ends: self._verdict(*ends) != "inconclusive")

    @property
    def names(self) -> tuple[str, str]:
        return (
            f"{self.a} in {self.run_a}" if self.run_a else self.a,
            f"{self.b} in {self.run_b}" if self.run_b else self.b,
        )

    @property
    def complete(self) -> bool:
        return not self.unfinished

    def with_changed_checks(self) -> Self:
        """A looser check would look like a gain."""
        gain = self.verdict == "better" and not self.measure.is_spending
        return replace(self, checks_changed=True, verdict="inconclusive" if gain else self.verdict)

    def is_within(self, margin: float) -> bool:
        return self.low is not None and self.high is not None and max(-self.low, self.high) <= margin

    def no_worse(self, margin: float, low: float, high: float) -> bool:
        """Whether an interval rules out A being worse than B by more than `margin`."""
        return (low if self.measure.direction > 0 else -high) >= -self._in_units(margin)

    def as_json(self) -> ComparisonFigures:
        shown = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        return cast(ComparisonFigures, {**shown, "more_tasks": self.more_tasks, "complete": self.complete})


def _evenly_repeated(paired: Paired) -> bool:
    """Only then does the mean over trials stand for the mean over these tasks."""
    repeated = all(t.arm.repeatable and (t.went_round or t.episodes > len(t.tasks)) for t in paired.tallies)
    if not (paired.metric.is_solved and repeated):
        return False
    counts = Counter(task for task, _ in paired.by_trial()).values()
    if all(tally.went_round for tally in paired.tallies):
        return bool(counts)
    return len(set(counts)) == 1 and min(counts) > 1


def by_category(
    a: str, b: str, slices: Mapping[Category, tuple[Tally, Tally]], metric: Metric, margin: float, alpha: float = ALPHA
) -> dict[Category, Difference]:
    return {
        value: replace(Difference.between(*sides, metric, margin, alpha), a=a, b=b)
        for value, sides in slices.items()
        if comparable(*sides)
    }


def reversals(
    overall: Difference, slices: Mapping[Category, tuple[Tally, Tally]], comparisons: int = 1
) -> list[Reversal]:
    """The categories in which the arm that is ahead overall is behind. The test allows for their number."""
    if not overall.difference or overall.withheld:
        return []
    alpha, sign = ALPHA / (len(slices) * comparisons), math.copysign(1, overall.difference)
    ahead, behind = (overall.a, overall.b)[:: int(sign) * overall.measure.direction]
    return [
        {"value": value, "ahead_overall": ahead, "ahead_here": behind, "comparison": found.as_json()}
        for value, found in by_category(overall.a, overall.b, slices, overall.measure, overall.margin, alpha).items()
        if found.low is not None and found.high is not None and max(sign * found.low, sign * found.high) < 0
    ]
