"""Assertions on a run. Too little evidence fails as inconclusive, and an incomplete run never passes."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.intervals import Evidence
from feedback_lab.analysis.metrics import Metric, of_arm, spending_metric
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.summary import summarise
from feedback_lab.analysis.tally import Tally
from feedback_lab.analysis.transitions import regressions
from feedback_lab.errors import InputError, suggestion
from feedback_lab.reports.decisions import comparison_lines, figure
from feedback_lab.reports.explanations import broken_requirements, flipped_tasks, unsolved_tasks
from feedback_lab.reports.figures import amount
from feedback_lab.reports.terminal import wrapped
from feedback_lab.text import plural, printable

__tracebackhide__ = True

Holds = Callable[[float, float], bool]


class GateFailed(AssertionError):
    def __init__(self, message: str, outcome: str = "failed") -> None:
        super().__init__(printable(message))
        self.outcome = outcome


@dataclass(frozen=True)
class GateResult:
    gate: str
    outcome: str
    summary: str
    figures: dict[str, Any]


listener: ContextVar[Callable[[GateResult], None] | None] = ContextVar("gate listener", default=None)


def conclude(result: GateResult, explain: Callable[[], Iterable[str]]) -> None:
    if hear := listener.get():
        hear(result)
    if result.outcome != "passed":
        raise GateFailed("\n".join([f"{result.outcome}: {result.gate}", *explain()]), result.outcome)


def incompleteness(run: StoredRun) -> str | None:
    for tally in run.tallies:
        if tally.unfinished:
            cause = run.manifest.stopped or tally.errors.most_common(1)[0][0]
            return f"{plural(len(tally.unfinished), 'episode')} of {tally.name} did not finish: {cause}"
    return None


def _weigh(evidence: Evidence | None, holds: Holds, runs: tuple[StoredRun, ...]) -> tuple[str, list[str]]:
    """`holds` says whether an interval proves the claim. Returns the outcome and what to do about it."""
    if problems := [problem for run in runs if (problem := incompleteness(run))]:
        return "incomplete", problems[:1]
    if evidence is None:
        return "inconclusive", ["The run has nothing to measure this on. Add tasks that need revising."]
    low, high = evidence.interval()
    if holds(low, high):
        return "passed", []
    if not (holds(low, low) or holds(high, high)):
        return "failed", []
    if more := evidence.more_tasks_until(holds):
        return "inconclusive", [
            f"It needs about {plural(more, 'more task')} like these ({evidence.tasks + more:,} in all) to pass."
        ]
    more = evidence.more_tasks_until(lambda low, high: not (holds(low, low) or holds(high, high)))
    outlook = (
        f"about {plural(more, 'more task')} like these would show that it fails"
        if more
        else "no number of tasks like these would settle it"
    )
    return "inconclusive", [f"The estimate itself does not clear the bar: {outlook}."]


def _require_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise InputError(f"{name} is {value}. It is a share, so write 0.7 for 70%.")


@dataclass(frozen=True)
class Comparison(Difference):
    """A minus B, paired by task. It has the fields of `compare --format json`."""

    runs: tuple[StoredRun, ...] = field(default=(), repr=False, compare=False)
    sides: tuple[Tally, ...] = field(default=(), repr=False, compare=False)

    def assert_not_worse(self, margin: float | None = None) -> None:
        """The interval rules out A being worse than B by more than `margin`."""
        allowed = self.margin if margin is None else margin
        _require_share("margin", allowed)
        claim = f"no worse than {self.b} on {self.metric}, within {allowed:g}"
        self._gate(claim, lambda low, high: self.no_worse(allowed, low, high))

    def assert_better(self) -> None:
        """The interval rules out A being no better than B."""
        self._gate(
            f"better than {self.b} on {self.metric}",
            lambda low, high: low > 0 if self.measure.direction > 0 else high < 0,
        )

    def _gate(self, claim: str, holds: Holds) -> None:
        outcome, advice = _weigh(self.evidence, holds, self.runs)
        difference, low, high = (figure(self, each, signed=True) for each in (self.difference, self.low, self.high))
        figures = {key: getattr(self, key) for key in ("metric", "tasks", "difference", "low", "high", "p", "verdict")}

        def explain() -> Iterator[str]:
            yield from comparison_lines(self)[1:2]
            yield from advice
            lost = yield from flipped_tasks(*self.sides)
            yield from broken_requirements(self.runs[0], self.a, first=lost)

        summary = f"{difference} [{low}, {high}], {plural(self.tasks, 'task')}"
        conclude(GateResult(f"{self.a} is {claim}", outcome, summary, figures), explain)

    def __str__(self) -> str:
        return "\n".join(map(wrapped, comparison_lines(self)))


class ArmResult:
    """One arm of a result. The keys of its entry in the JSON report are attributes."""

    def __init__(self, run: StoredRun, tally: Tally) -> None:
        self._run, self._tally = run, tally
        self.figures = summarise(tally)

    def __getattr__(self, name: str) -> Any:
        figures = vars(self).get("figures", {})
        if name not in figures:
            raise AttributeError(f"an arm has no {name!r}. {suggestion(name, [*figures, *dir(type(self))])}")
        return figures[name]

    def __repr__(self) -> str:
        return f"<ArmResult {self._tally.name}>"

    def assert_seq(self, at_least: float, k: int | None = None) -> None:
        """The whole interval of Seq@k is at or above `at_least`."""
        _require_share("at_least", at_least)
        metric = Metric.named("seq" if k is None else f"seq@{k}", self._tally.k)
        self._gate(metric, f"{metric} of at least {at_least:g}", lambda low, _: low >= at_least)

    def assert_regression_rate(self, at_most: float) -> None:
        """The whole interval of the regression rate is at or below `at_most`."""
        _require_share("at_most", at_most)
        self._gate(Metric("regression"), f"a regression rate of at most {at_most:g}", lambda _, high: high <= at_most)

    def assert_never_regresses(self, requirement: str) -> None:
        """No revision in this run broke the requirement with this id, and at least one could have."""
        known: set[str] = set()
        broken = 0
        for episode in self._run.episodes(self._tally.arm):
            known.update(name for attempt in episode.attempts[:1] for name in attempt.requirements)
            broken += sum(name == requirement for _, name in regressions(episode))
        if requirement not in known and self._run.complete:
            raise InputError(f"no task shows a requirement {requirement!r}. {suggestion(requirement, sorted(known))}")
        chances = sum(
            n for label, n in self._tally.at_risk.items() if label == requirement or label.endswith(f": {requirement}")
        )
        summary = f"broken in {broken} of {plural(chances, 'revision')} that started with it satisfied"
        self._fact(
            f"never regresses on {requirement}",
            not broken if chances else None,
            summary,
            {"count": broken, "of": chances},
            requirement,
        )

    def assert_cost(self, at_most: float | None = None, *, tokens: float | None = None) -> None:
        """The mean cost of an episode, as if the arm ran alone, is within `at_most` USD and `tokens` tokens."""
        if at_most is None and tokens is None:
            raise InputError("assert_cost needs a ceiling: at_most= in USD, or tokens=, for an episode.")
        for kind, ceiling in (("cost", at_most), ("tokens", tokens)):
            if ceiling is not None:
                evidence = of_arm(self._tally, Metric(kind, self._tally.k))
                unknown = (
                    "set the model's price, or gate on tokens="
                    if spending_metric([self._tally])
                    else "no usage is recorded"
                )
                summary = f"{amount(evidence.value, kind)} an episode" if evidence else f"unknown: {unknown}"
                holds = evidence.value <= ceiling if evidence else None
                self._fact(
                    f"costs at most {amount(ceiling, kind)}",
                    holds,
                    summary,
                    {kind: evidence and evidence.value},
                )

    def _gate(self, metric: Metric, claim: str, holds: Holds) -> None:
        evidence, name = of_arm(self._tally, metric), self._tally.name
        outcome, advice = _weigh(evidence, holds, (self._run,))
        figures: dict[str, Any] = (
            {"metric": str(metric), "tasks": evidence.tasks, **evidence.as_json()} if evidence else {}
        )
        summary = "{value:.1%} [{low:.1%}, {high:.1%}], {tasks} tasks".format(**figures) if figures else "no figure"

        def explain() -> Iterator[str]:
            yield from (f"{metric} is {summary}.", *advice)
            if metric.kind == "seq":
                yield from unsolved_tasks(self._tally, metric)
            yield from broken_requirements(self._run, name)

        conclude(GateResult(f"{name} has {claim}", outcome, summary, figures), explain)

    def _fact(
        self, claim: str, holds: bool | None, summary: str, figures: dict[str, Any], broken: str | None = None
    ) -> None:
        """A claim about what this run did, which needs no interval."""
        problem = incompleteness(self._run)
        outcome = "incomplete" if problem else {True: "passed", False: "failed", None: "inconclusive"}[holds]

        def explain() -> Iterator[str]:
            yield problem or f"It is {summary}."
            yield from broken_requirements(self._run, self._tally.name, only=broken) if broken else ()

        conclude(GateResult(f"{self._tally.name} {claim}", outcome, summary, figures), explain)
