"""Gates on the difference between two arms."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from feedback_lab.results.analysis.categories import Category
from feedback_lab.results.analysis.comparison import Difference
from feedback_lab.results.analysis.metrics import Metric
from feedback_lab.results.analysis.tally import Tally
from feedback_lab.results.gates.outcomes import GateResult, Holds, conclude, weigh
from feedback_lab.results.reports.comparisons import comparison_lines, figure, slices_text
from feedback_lab.results.reports.conclusions import reversal_sentence
from feedback_lab.results.reports.gate_failures import broken_requirements, flipped_tasks
from feedback_lab.results.reports.next_step import NextStep, to_settle
from feedback_lab.results.reports.terminal import indented, wrapped
from feedback_lab.results.schema import ComparisonFigures, Reversal
from feedback_lab.results.stored_run import StoredRun
from feedback_lab.support.settings import as_share
from feedback_lab.support.text import plural, printable
from feedback_lab.support.values import read

__tracebackhide__ = True


@dataclass(frozen=True)
class Comparison(Difference):
    """A minus B, paired by task. It has the fields of `compare --format json`."""

    runs: tuple[StoredRun, ...] = field(default=(), repr=False, compare=False)
    sides: tuple[Tally, ...] = field(default=(), repr=False, compare=False)

    by: str | None = field(default=None, repr=False)
    slices: Mapping[Category, Difference] = field(default_factory=dict, repr=False, compare=False)
    reversals: Sequence[Reversal] = field(default=(), repr=False, compare=False)

    def as_json(self) -> ComparisonFigures:
        slices = [{"value": value, **found.as_json()} for value, found in self.slices.items()]
        by_category = {"by": self.by, "slices": slices, "reversals": list(self.reversals)} if self.by else {}
        return cast(ComparisonFigures, {**super().as_json(), **by_category})

    def assert_not_worse(self, margin: float | None = None) -> None:
        """The interval rules out A being worse than B by more than `margin`."""
        allowed = self.margin if margin is None else margin
        read("margin", allowed, as_share)
        claim = f"no worse than {self.names[1]} on {self.metric}, within {allowed:g}"
        self._gate(claim, lambda low, high: self.no_worse(allowed, low, high))

    def assert_better(self) -> None:
        """The interval rules out A being no better than B."""
        self._gate(
            f"better than {self.names[1]} on {self.metric}",
            lambda low, high: low > 0 if self.measure.direction > 0 else high < 0,
        )

    def _gate(self, claim: str, holds: Holds) -> None:
        outcome, advice = weigh(self.evidence, holds, self.runs)
        difference, low, high = (figure(self, each, signed=True) for each in (self.difference, self.low, self.high))
        figures = {key: getattr(self, key) for key in ("metric", "tasks", "difference", "low", "high", "p", "verdict")}

        def explain() -> Iterator[str]:
            yield from comparison_lines(self)[1:2]
            yield from advice
            lost = yield from flipped_tasks(*self.sides)
            yield from broken_requirements(self.runs[0], self.sides[0].name, first=lost)

        summary = f"{difference} [{low}, {high}], {plural(self.tasks, 'task')}"
        conclude(GateResult(f"{self.names[0]} is {claim}", outcome, summary, figures), explain)

    def __str__(self) -> str:
        lines = comparison_lines(self)
        if self.verdict in ("better", "worse") and (arms := len(self.runs[0].manifest.arms)) > 2:
            lines.append(f"This holds for a comparison planned beforehand. To pick among {arms} arms, use the report.")
        lines += [reversal_sentence(each, str(self.by), {}) for each in self.reversals]
        step = self._next_step()
        lines = [
            *map(wrapped, filter(None, [*lines, step.advice])),
            *([indented(step.command)] if step.command else []),
        ]
        lines += ["", printable(self.prompt_diff)] if self.prompt_diff else []
        return "\n".join([*lines, *(["", slices_text(self.by, self.slices)] if self.by else [])])

    def _next_step(self) -> NextStep:
        if self.verdict != "inconclusive" or not self.complete or not self.runs:
            return NextStep("")
        run = self.runs[0]
        if run is self.runs[1] and self.measure == Metric("seq", run.manifest.k):
            return to_settle(run, self.sides[0], self.sides[1], self.sides, self.margin)
        if not self.more_tasks:
            return NextStep("")
        advice = (
            f"A fresh run with about {plural(self.more_tasks, 'more task')} would settle it, if they go like these. "
            "Choose the number first and look once: each further look is another chance of a false winner."
        )
        return NextStep("", advice)
