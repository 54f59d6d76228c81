"""Finds unsound tasks before the run, using only checks that cost nothing."""

from dataclasses import replace

from feedback_lab.errors import InputError
from feedback_lab.experiment.plan import Plan
from feedback_lab.runner.pool import for_each
from feedback_lab.runner.session import Session
from feedback_lab.runner.trials import TrialRunner
from feedback_lab.support.text import shortened
from feedback_lab.types import DENIED, Task

_AT_ONCE = 32
_LONGEST_REASON = 300


async def screened(session: Session) -> tuple[Plan, dict[str, str]]:
    """The plan without its unsound tasks, unless it keeps them, and what is wrong with each."""
    plan, runner, tasks = session.plan, session.runner, session.plan.tasks.tasks

    async def flaw_in(task: Task) -> str | None:
        return runner.verifier.flaw(task) or await _flaw_in_reference(task, runner)

    flaws = await for_each(tasks, flaw_in, _AT_ONCE)
    flagged = {task.id: flaw for task, flaw in zip(tasks, flaws, strict=True) if flaw}
    if plan.tasks.keep_flagged or not flagged:
        return plan, flagged
    if not (sound := tuple(task for task in tasks if task.id not in flagged)):
        raise InputError(
            f"Every task of {plan.tasks.name} is flagged as unsound. Mend them, or set keep_flagged = true.",
            *(f"{task}: {reason}" for task, reason in flagged.items()),
        )
    return replace(plan, tasks=replace(plan.tasks, tasks=sound)), flagged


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
