"""Gates on the difference between two arms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from feedback_lab.analysis.categories import Category
from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.metrics import solved_metric
from feedback_lab.analysis.schema import ComparisonFigures, Reversal
from feedback_lab.analysis.stopping import ALPHA, ALPHA_AT_THE_CAP
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally
from feedback_lab.reports.comparisons import CHECKS_CHANGED, comparison_lines, slices_table, with_range
from feedback_lab.reports.conclusions import reversal_sentence
from feedback_lab.reports.gate_failures import broken_requirements, flipped_tasks
from feedback_lab.reports.next_step import NextStep, to_go_on, to_settle
from feedback_lab.reports.terminal import indented, table_text, wrapped
from feedback_lab.results.gates.outcomes import GatedRun, GateResult, conclude, looks_at, only_warns, outcome_of, weigh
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

    repeats: int = field(default=0, repr=False)
    """Set when a gate that may sample made this comparison."""

    def as_json(self) -> ComparisonFigures:
        slices = [{"value": value, **found.as_json()} for value, found in self.slices.items()]
        by_category = {"by": self.by, "slices": slices, "reversals": list(self.reversals)} if self.by else {}
        return cast(ComparisonFigures, {**super().as_json(), **by_category})

    def assert_not_worse(self, margin: float | None = None) -> None:
        """The interval rules out A being worse than B by more than `margin`."""
        allowed = self.margin if margin is None else margin
        read("margin", allowed, as_share)
        within = f"{allowed * 100:g}{'%' if self.measure.is_spending else ' points'}"
        claim = f"no worse than {self.names[1]} on {self.metric}, within {within}"
        self._gate(claim, lambda found, low, high: found.no_worse(allowed, low, high), may_go_by_estimate=True)

    def assert_better(self) -> None:
        """The interval rules out A being no better than B."""
        if self.checks_changed:
            claim = f"{self.names[0]} is better than {self.names[1]}"
            conclude(GateResult(claim, "failed", "the checks changed"), [CHECKS_CHANGED])
        claim = f"better than {self.names[1]} on {self.metric}"
        self._gate(claim, lambda _, low, high: low > 0 if self.measure.direction > 0 else high < 0)

    def _gate(
        self, claim: str, holds: Callable[["Comparison", float, float], bool], *, may_go_by_estimate: bool = False
    ) -> None:
        for found in each_look(self):
            misses = found.difference is None or not holds(found, found.difference, found.difference)
            # More repeats would hardly save an arm whose estimate misses the bar, once it is shown to be no better.
            hopeless = misses and found.verdict in ("worse", "equivalent")
            settled = hopeless or outcome_of(found.evidence, partial(holds, found)) != "inconclusive"
            if settled or not (found.complete and all(run.complete for run in self.runs)):
                break
        runs, unit = self.runs if found.complete else found.runs, "trial" if found.scope == "these tasks" else "task"
        outcome, advice = weigh(found.evidence, partial(holds, found), runs, "user" if found.live else unit)
        advice = [found.withheld] if found.withheld else advice
        lost_cause = misses and found.verdict == "worse"
        warns = only_warns(outcome, self.runs[0]) and not lost_cause
        if outcome == "inconclusive" and lost_cause:
            outcome, advice = "failed", ["It is shown to be worse. Only the size of the loss is open."]
        elif outcome == "inconclusive" and not warns and isinstance(ours := self.runs[0], GatedRun):
            repeats = found.repeats or min(run.manifest.repeats for run in self.runs)
            if may_go_by_estimate and found.evidence and repeats >= ours.enough_repeats:
                warns = not misses
                ending = "within the margin, so it passes" if warns else "beyond the margin, so it fails"
                advice.insert(0, f"The gate has run all its trials, and goes by the estimate. That is {ending}.")
            elif ours.recorded_once and looks_of(self):
                advice.append("The recording has no further repeats. To sample them, add --feedback-record.")
            elif repeats >= ours.most_repeats and not hopeless:
                advice.append(
                    'To sample further, raise max_repeats in ablation(). To only warn, add inconclusive="warn".'
                )

        def explain() -> Iterator[str]:
            yield from comparison_lines(found)[1:2]
            yield from advice
            lost = yield from flipped_tasks(*tallies_of(found))
            yield from broken_requirements(found.runs[0], self.sides[0].name, first=lost)

        figures = {key: getattr(found, key) for key in ("metric", "tasks", "difference", "low", "high", "p", "verdict")}
        summary = f"{with_range(found)}, {size_of(found)}" + ", shown to be a loss" * lost_cause
        conclude(GateResult(f"{self.names[0]} is {claim}", outcome, summary, figures, warns), explain())

    def __str__(self) -> str:
        lines = comparison_lines(self)
        arms = sum(not arm.independent or arm.name in (self.a, self.b) for arm in self.runs[0].manifest.arms)
        if self.verdict in ("better", "worse") and arms > 2:
            lines.append(f"This tests one pair. To pick the best of all {arms} designs, use the report.")
        lines += [reversal_sentence(each, str(self.by), {}) for each in self.reversals]
        step = self._next_step()
        lines = [wrapped(line) for line in [*lines, step.advice] if line]
        lines += [indented(step.command)] if step.command else []
        lines += ["", printable(self.prompt_diff)] if self.prompt_diff else []
        return "\n".join([*lines, *(["", table_text(slices_table(self.by, self.slices))] if self.by else [])])

    def _next_step(self) -> NextStep:
        if self.verdict != "inconclusive" or not self.complete or not self.runs or self.checks_changed:
            return NextStep("")
        if self.live:
            return to_go_on(self)
        run = self.runs[0]
        if run is self.runs[1] and self.measure == solved_metric(self.sides):
            return to_settle(run, self.sides[0], self.sides[1], self.sides, self.margin)
        if not self.more_tasks:
            return NextStep("")
        advice = (
            f"If they go like these, about {plural(self.more_tasks, 'more task')} would settle it. Add them all at "
            "once, since each further look is another chance of a false winner."
        )
        return NextStep("", advice)


def looks_of(found: Comparison) -> list[int]:
    return looks_at(found.runs) if all(side.arm.repeatable for side in found.sides) else []


def each_look(found: Comparison) -> Iterator[Comparison]:
    """Each costs its trials, so take no more than the question needs."""
    looks = looks_of(found)
    if not looks:
        yield found
    for repeats in looks:
        if repeats > looks[0] and cast(GatedRun, found.runs[0]).recorded_once:
            # Its size was fixed beforehand, so it gets the ordinary interval.
            yield found
            return
        yield at_look(found, repeats)


def at_look(found: Comparison, repeats: int) -> Comparison:
    """As the stopping rule has it at one of a gate's looks."""
    if repeats < looks_at(found.runs)[-1]:
        return at_repeats(found, repeats, sequential=True)
    return at_repeats(found, repeats, ALPHA_AT_THE_CAP)


def at_repeats(found: Comparison, repeats: int, alpha: float = ALPHA, *, sequential: bool = False) -> Comparison:
    """The same comparison, on these very tasks, once each has run this many times."""
    runs = tuple(
        cast(GatedRun, run).grown([side.name], repeats) for run, side in zip(found.runs, found.sides, strict=True)
    )
    first, second = (run.tallies[0].trials_apart(sequential=sequential) for run in runs)
    sampled = Comparison.between(first, second, found.measure, found.margin, alpha)
    unchanged = {name: getattr(found, name) for name in ("a", "b", "tasks", "differences", "sides", "checks_changed")}
    p = None if sampled.p is None else min(1.0, sampled.p * ALPHA / alpha)
    return replace(sampled, **unchanged, p=p, runs=runs, repeats=repeats, scope="these tasks")


def tallies_of(found: Comparison) -> tuple[Tally, Tally]:
    """With every repeat that the comparison rests on."""
    first, second = (run.tally(side.name) for run, side in zip(found.runs, found.sides, strict=True))
    return first, second


def size_of(found: Comparison) -> str:
    size = plural(found.tasks, "user" if found.live else "task")
    return f"{size} run {found.repeats} times" if found.repeats > 1 else size
