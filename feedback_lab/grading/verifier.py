"""Grades an answer on every requirement of its task."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.grading.check import Kind, Kinds, ModelCheck
from feedback_lab.grading.checks.python_tests.splitting import TEST
from feedback_lab.grading.scoring import score
from feedback_lab.protocols import GradingContext
from feedback_lab.support.fingerprint.snapshots import snapshot
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.secrets import redact
from feedback_lab.support.user_code import TIMEOUT, errors_of, guarded, is_built_in
from feedback_lab.types import Finding, Outcome, Requirement, Task, Verdict

NO_TEST_RUNS = "no test runs: its tests hold no assert, test_* function or call to one"


def runs_no_test(task: Task) -> bool:
    return bool(task.tests.strip()) and not any(each.check == TEST for each in task.requirements)


def kinds_used(kinds: Kinds, tasks: Iterable[Task]) -> Kinds:
    used = {each.check for task in tasks for each in task.requirements}
    return {name: kind for name, kind in kinds.items() if name in used}


def wording(requirement: Requirement) -> str:
    """A penalty shown bare would read as something to do."""
    return f"Avoid this: {requirement.description}" if requirement.weight < 0 else requirement.description


class TaskVerifier:
    def __init__(self, kinds: Kinds, timeout: float = TIMEOUT) -> None:
        self._timeout = timeout
        self._digests: dict[int, str] = {}
        # Checks that ask a model come last, so that an error in a free check costs no call.
        self._kinds = dict(sorted(kinds.items(), key=lambda pair: isinstance(pair[1], ModelCheck)))
        self._started: dict[str, Kind] = {}
        self._starting = asyncio.Lock()

    async def start(self, tasks: Iterable[Task]) -> None:
        """Start each kind that these tasks use, unless it is running."""
        async with self._starting:
            for name, kind in kinds_used(self._kinds, tasks).items():
                if name not in self._started:
                    with errors_of(f"the check {name}", InputError):
                        await kind.start()
                    self._started[name] = kind

    async def close(self) -> None:
        for name, kind in self._started.items():
            with errors_of(f"the check {name}"):
                await kind.close()

    def flaw(self, task: Task) -> str | None:
        if runs_no_test(task):
            return NO_TEST_RUNS
        with errors_of(f"a check of task {task.id}", InputError):
            return next(filter(None, (kind.flaw(task) for kind in kinds_used(self._kinds, [task]).values())), None)

    async def __call__(self, context: GradingContext, *, free_only: bool = False) -> Verdict:
        """With `free_only`, requirements that a model would grade count as satisfied."""
        task = context.task
        if runs_no_test(task):
            raise EpisodeError(NO_TEST_RUNS)
        answer = strip_reasoning(context.answer, task.messages)
        if answer.strip():
            outcomes = await self._outcomes(replace(context, answer=answer), free_only)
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

    async def _outcomes(self, context: GradingContext, free_only: bool) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        for name, kind in kinds_used(self._kinds, [context.task]).items():
            group = [each for each in context.task.requirements if each.check == name]
            if free_only and isinstance(kind, ModelCheck):
                outcomes |= {each.id: Outcome(each.weight >= 0) for each in group}
            elif kind.runs_users_code or not is_built_in(kind):
                outcomes |= await self._users_outcomes(kind, group, context)
            else:
                with errors_of(f"the check {name}"):
                    outcomes |= await _by_id(kind, group, context)
        return outcomes

    async def _users_outcomes(
        self, kind: Kind, group: list[Requirement], context: GradingContext
    ) -> dict[str, Outcome]:
        label = f"the check {', '.join(each.id for each in group)}"
        outcomes = await guarded(label, partial(_by_id, kind, group, context), self._timeout)
        for each in () if isinstance(kind, ModelCheck) else group:
            code = each.value if callable(each.value) else kind
            if id(code) not in self._digests:
                self._digests[id(code)] = snapshot(code).digest
            key = [
                self._digests[id(code)],
                context.task.id,
                context.task.messages,
                each.id,
                each.description,
                context.answer,
            ]
            outcome = outcomes[each.id]
            text = f"{'met' if outcome.met else 'not met'}: {redact(outcome.detail)}"
            text = await context.notes.steady(key, f"the check {each.id}", text)
            outcomes[each.id] = replace(outcome, detail=text.partition(": ")[2])
        return outcomes


async def _by_id(kind: Kind, group: list[Requirement], context: GradingContext) -> dict[str, Outcome]:
    return dict(zip((each.id for each in group), await kind.grade(group, context), strict=True))


def _finding(requirement: Requirement, outcome: Outcome) -> Finding:
    satisfied = outcome.met != (requirement.weight < 0)
    return Finding(requirement.id, wording(requirement), satisfied, redact(outcome.detail), requirement.weight)
