"""Grades an answer on every requirement of its task."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from feedback_lab.errors import EpisodeError
from feedback_lab.grading.checks.text import run_check
from feedback_lab.grading.scoring import score
from feedback_lab.protocols import GradingContext
from feedback_lab.support.plugins import in_thread
from feedback_lab.support.text import strip_reasoning
from feedback_lab.types import Finding, Outcome, Requirement, Task, Verdict

Grader = Callable[[Sequence[Requirement], GradingContext], Awaitable[list[Outcome]]]

_INSTANT_CHECKS = {"contains", "not_contains", "equals", "min_words", "max_words"}

NO_TEST_RUNS = "no test runs: its tests hold no assert, test_* function or call to one"


def runs_no_test(task: Task) -> bool:
    return bool(task.tests.strip()) and not any(each.check == "test" for each in task.requirements)


@dataclass(frozen=True)
class TaskVerifier:
    tests: Grader
    rubric: Grader

    async def __call__(self, context: GradingContext) -> Verdict:
        task = context.task
        if runs_no_test(task):
            raise EpisodeError(NO_TEST_RUNS)
        answer = strip_reasoning(context.answer, task.messages)
        if answer.strip():
            outcomes = await self._outcomes(GradingContext(task, answer, context.ask, context.memo))
        else:
            # Saying nothing would otherwise satisfy every prohibition, and could pass.
            outcomes = {each.id: Outcome(each.weight < 0, "there is no answer") for each in task.requirements}
        findings = {each.id: _finding(each, outcomes[each.id]) for each in task.requirements}
        passed, value = score(task, {name: finding.satisfied for name, finding in findings.items()})
        return Verdict(
            passed and bool(answer.strip()),
            value if answer.strip() else 0.0,
            tuple(findings[each.id] for each in task.requirements if not each.held_out),
            tuple(findings[each.id] for each in task.requirements if each.held_out),
            any(outcome.timed_out for outcome in outcomes.values()),
        )

    async def _outcomes(self, context: GradingContext) -> dict[str, Outcome]:
        # The judge comes last, so that a fault in a free check costs no call.
        graders: dict[str, Grader] = {"": _run_checks, "test": self.tests, "rubric": self.rubric}
        outcomes: dict[str, Outcome] = {}
        for kind, grader in graders.items():
            group = [r for r in context.task.requirements if (r.check if r.check in graders else "") == kind]
            if group:
                outcomes |= zip((each.id for each in group), await grader(group, context), strict=True)
        return outcomes


async def _run_checks(requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
    def run() -> list[Outcome]:
        return [run_check(requirement, context.answer, context.task) for requirement in requirements]

    if all(requirement.check in _INSTANT_CHECKS for requirement in requirements):
        return run()
    # These may be slow or noisy, so arms share one result. It is not kept: a user's check may read data.
    outcomes: list[Outcome] = await context.memo(["checks", context.answer], lambda: in_thread(run), keep=False)
    return outcomes


def _finding(requirement: Requirement, outcome: Outcome) -> Finding:
    penalty = requirement.weight < 0
    description = wording(requirement)
    return Finding(requirement.id, description, outcome.met != penalty, outcome.detail, requirement.weight)


def wording(requirement: Requirement) -> str:
    """A penalty shown bare would read as something to do."""
    return f"Avoid this: {requirement.description}" if requirement.weight < 0 else requirement.description
