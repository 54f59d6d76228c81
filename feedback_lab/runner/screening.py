"""Finds unsound tasks before the run, using only checks that cost nothing."""

from collections.abc import Sequence

from feedback_lab.runner.pool import for_each
from feedback_lab.runner.trials import TrialRunner
from feedback_lab.support.text import shortened
from feedback_lab.types import DENIED, Task

_AT_ONCE = 32
_LONGEST_REASON = 300


async def flag_unsound(tasks: Sequence[Task], runner: TrialRunner) -> dict[str, str]:
    reasons: dict[str, str] = {}

    async def screen(task: Task) -> None:
        if reason := runner.verifier.flaw(task) or await _flaw_in_reference(task, runner):
            reasons[task.id] = reason

    await for_each(tasks, screen, lambda busy: busy < _AT_ONCE)
    return {task.id: reasons[task.id] for task in tasks if task.id in reasons}


async def _flaw_in_reference(task: Task, runner: TrialRunner) -> str | None:
    if not task.reference or all(each.check in runner.design.model_checks for each in task.requirements):
        return None
    graded = await runner.grade(task, task.reference, free_only=True)
    if graded.error:
        # A check's fault says nothing about the task, and leaving it out would quietly change the task set.
        return None
    [attempt] = graded.attempts
    verdicts = {**({} if attempt.passed else attempt.requirements), **attempt.held_out}
    failed = [name for name, satisfied in verdicts.items() if not satisfied]
    if task.workspace and failed:
        # A repository can have hundreds of tests, which then mostly fail for one reason.
        more = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
        why = shortened(" ".join(attempt.details.get(failed[0], "").split()), _LONGEST_REASON)
        return f"the reference fails {failed[0]}{more}: {why}"
    denials = "".join(f"; the {incident}" for incident in attempt.incidents if incident.startswith(DENIED))
    return f"the reference fails {', '.join(failed)}{denials}" if failed else None
