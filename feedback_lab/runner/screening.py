"""Finds unsound tasks before the run, using only checks that cost nothing."""

from collections.abc import Sequence

from feedback_lab.grading.checks.python_tests.splitting import unknown_names
from feedback_lab.grading.verifier import NO_TEST_RUNS, runs_no_test
from feedback_lab.protocols import GradingContext
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.trials import TrialRunner
from feedback_lab.types import Outcome, Requirement, Task

_AT_ONCE = 32


async def flag_unsound(tasks: Sequence[Task], runner: TrialRunner) -> dict[str, str]:
    reasons: dict[str, str] = {}

    async def screen(task: Task) -> None:
        if reason := flaw_in_tests(task) or await _flaw_in_reference(task, runner):
            reasons[task.id] = reason

    await for_each((task for task in tasks if task.tests or task.reference), screen, lambda busy: busy < _AT_ONCE)
    return {task.id: reasons[task.id] for task in tasks if task.id in reasons}


def flaw_in_tests(task: Task) -> str | None:
    if runs_no_test(task):
        return NO_TEST_RUNS
    # Feedback would get the credit for merely revealing the name.
    if task.tests and (names := unknown_names(task)):
        return f"the tests call {', '.join(names)}, which the prompt never names"
    return None


async def _flaw_in_reference(task: Task, runner: TrialRunner) -> str | None:
    if not task.reference or all(each.check == "rubric" for each in task.requirements):
        return None
    graded = await runner.grade(task, task.reference, rubric=_assume_satisfied)
    if graded.error:
        # A check's fault says nothing about the task, and leaving it out would quietly change the task set.
        return None
    [attempt] = graded.attempts
    verdicts = {**({} if attempt.passed else attempt.requirements), **attempt.held_out}
    failed = [name for name, satisfied in verdicts.items() if not satisfied]
    return f"the reference fails {', '.join(failed)}" if failed else None


async def _assume_satisfied(requirements: Sequence[Requirement], _: GradingContext) -> list[Outcome]:
    return [Outcome(requirement.weight >= 0) for requirement in requirements]
