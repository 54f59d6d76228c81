"""Gates on one arm."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NoReturn

from feedback_lab.analysis.metrics import Metric, of_arm, spending_metric
from feedback_lab.analysis.schema import (
    Broken,
    CostPoint,
    HeldOut,
    Interval,
    Point,
    Rate,
    RequirementRow,
    RequirementTotals,
)
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.summary import summarise
from feedback_lab.analysis.tally import Tally
from feedback_lab.analysis.transitions import regressions
from feedback_lab.errors import InputError, suggestion
from feedback_lab.reports.figures import amount
from feedback_lab.reports.gate_failures import broken_requirements, unsolved_tasks
from feedback_lab.results.gates.outcomes import GateResult, Holds, conclude, incompleteness, only_warns, weigh
from feedback_lab.support.settings import as_share
from feedback_lab.support.text import plural
from feedback_lab.support.values import read

__tracebackhide__ = True


class ArmResult:
    """One arm of a result. The keys of its entry in the JSON report are attributes."""

    name: str
    label: str
    model: str | None
    critic: str | None
    history: str | None
    independent: bool
    shown_gold: bool
    tasks: int
    episodes: int
    errors: int
    seq: list[Point]
    confirmed: list[Point]
    score: list[Point]
    last_score: list[Point]
    shipped_score: Interval | None
    regression: Rate
    repair: Rate
    relapse: Rate
    unchanged: Rate
    fixed_but_broke: Rate
    first_repair: Rate
    first_breakage: Rate
    recited: Rate
    gain: float | None
    egs: float | None
    lgs: float | None
    held_out: HeldOut | None
    cost: list[CostPoint]
    context: Interval | None
    latency: Interval | None
    attempts: int
    incidents: dict[str, int]
    breaks_most: list[Broken]
    requirements: list[RequirementRow]
    requirement_totals: RequirementTotals

    def __init__(self, run: StoredRun, tally: Tally) -> None:
        self._run, self._tally = run, tally
        self.figures = summarise(tally, run.short_names[tally.name])
        vars(self).update(self.figures)

    # Hidden from type checkers, so that they report a misspelt attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            raise AttributeError(f"an arm has no {name!r}. {suggestion(name, dir(self))}")

    def __repr__(self) -> str:
        return f"<ArmResult {self._tally.name}>"

    def assert_seq(self, at_least: float, k: int | None = None) -> None:
        """The whole interval of Seq@k is at or above `at_least`."""
        read("at_least", at_least, as_share)
        metric = Metric.named("seq" if k is None else f"seq@{k}", self._tally.k)
        self._gate(metric, f"{metric} of at least {at_least:g}", lambda low, _: low >= at_least)

    def assert_regression_rate(self, at_most: float) -> None:
        """The whole interval of the regression rate is at or below `at_most`."""
        read("at_most", at_most, as_share)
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
        chances = sum(count for key, count in self._tally.at_risk.items() if key.id == requirement)
        summary = f"broken in {broken} of {plural(chances, 'revision')} that started with it satisfied"
        holds = not broken if chances else None
        self._fact(f"never regresses on {requirement}", holds, summary, {"count": broken, "of": chances}, requirement)

    def assert_cost(self, at_most: float | None = None, *, tokens: float | None = None) -> None:
        """The mean cost of an episode, as if the arm ran alone, is within `at_most` USD and `tokens` tokens."""
        if at_most is None and tokens is None:
            raise InputError("assert_cost needs a ceiling: at_most= in USD, or tokens=, for an episode.")
        for kind, ceiling in (("cost", at_most), ("tokens", tokens)):
            if ceiling is None:
                continue
            claim = f"costs at most {amount(ceiling, kind)}"
            if found := of_arm(self._tally, Metric(kind, self._tally.k)):
                summary = f"{amount(found.value, kind)} an episode"
                self._fact(claim, found.value <= ceiling, summary, {kind: found.value})
            elif spending_metric([self._tally]):
                self._fact(claim, None, "unknown: set the model's price, or gate on tokens=", {kind: None})
            else:
                self._fact(claim, None, "unknown: no usage is recorded", {kind: None})

    def _gate(self, metric: Metric, claim: str, holds: Holds) -> None:
        evidence, name = of_arm(self._tally, metric), self._tally.name
        outcome, advice = weigh(evidence, holds, (self._run,))
        figures: dict[str, object] = {}
        summary = "no figure"
        if evidence:
            found = evidence.as_json()
            figures = {"metric": str(metric), "tasks": evidence.tasks, **found}
            summary = f"{found['value']:.1%} [{found['low']:.1%}, {found['high']:.1%}], {evidence.tasks} tasks"

        def explain() -> Iterator[str]:
            yield from (f"{metric} is {summary}.", *advice)
            if metric.kind == "seq":
                yield from unsolved_tasks(self._tally, metric)
            yield from broken_requirements(self._run, name)

        warns = only_warns(outcome, self._run)
        conclude(GateResult(f"{name} has {claim}", outcome, summary, figures, warns), explain())

    def _fact(
        self, claim: str, holds: bool | None, summary: str, figures: dict[str, object], broken: str | None = None
    ) -> None:
        """A claim about what this run did, which needs no interval."""
        problem = incompleteness(self._run)
        outcome = "incomplete" if problem else {True: "passed", False: "failed", None: "inconclusive"}[holds]

        def explain() -> Iterator[str]:
            yield problem or f"It is {summary}."
            yield from broken_requirements(self._run, self._tally.name, only=broken) if broken else ()

        gate = f"{self._tally.name} {claim}"
        conclude(GateResult(gate, outcome, summary, figures, only_warns(outcome, self._run)), explain())
