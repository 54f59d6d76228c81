"""Grades an answer on every requirement of its task."""

import asyncio
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from feedback_lab.checks.check import Check, Kind, Kinds, ModelCheck
from feedback_lab.checks.scoring import score
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.protocols import GradingContext
from feedback_lab.support.fingerprint.snapshots import code_digest
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.secrets import redact_message
from feedback_lab.support.text import start_and_end
from feedback_lab.support.user_code import TIMEOUT, errors_of, guarded, is_built_in
from feedback_lab.types import TEST, Finding, Outcome, Requirement, Task, Verdict, as_text

NO_TEST_RUNS = "no test runs: its tests hold no assert, test_* function or call to one"

_PREPARED_AT_ONCE = 8
_VERDICTS_KEPT = 1000


def runs_no_test(task: Task) -> bool:
    return bool(task.tests.strip()) and not any(each.check == TEST for each in task.requirements)


def kinds_used(kinds: Kinds, tasks: Iterable[Task]) -> Kinds:
    used = {each.check for task in tasks for each in task.requirements}
    return {name: kind for name, kind in kinds.items() if name in used}


def users_kinds(kinds: Kinds) -> set[str]:
    """The names of those that run users' code."""
    return {name for name, kind in kinds.items() if kind.runs_users_code or not is_built_in(kind)}


def wording(requirement: Requirement) -> str:
    """A penalty shown bare would read as something to do."""
    return f"Avoid this: {requirement.description}" if requirement.weight < 0 else requirement.description


class TaskVerifier:
    def __init__(self, kinds: Kinds, timeout: float = TIMEOUT, max_detail: int | None = None) -> None:
        self._timeout, self._max_detail = timeout, max_detail
        self._digests: dict[int, str] = {}
        # Checks that ask a model come last, so that an error in a free check costs no call.
        self._kinds = dict(sorted(kinds.items(), key=lambda pair: isinstance(pair[1], ModelCheck)))
        self._users = users_kinds(kinds)
        self._instant = {name for name, kind in kinds.items() if kind.instant} - self._users
        self._recent: dict[tuple[int, str], tuple[Task, Verdict]] = {}
        """Arms share answers, and a built-in instant check always gives an answer the same verdict."""
        self._started: dict[str, Kind] = {}
        self._starting = asyncio.Lock()

    async def start(self, tasks: Iterable[Task]) -> None:
        """Start each kind that these tasks use, unless it is running, and have it prepare for each of them."""
        tasks = list(tasks)
        used = kinds_used(self._kinds, tasks)
        async with self._starting:
            for name, kind in used.items():
                if name not in self._started:
                    with errors_of(f"the check {name}", InputError):
                        await kind.start()
                    self._started[name] = kind
        for name, kind in used.items():
            if type(kind).prepare is not Check.prepare:
                with errors_of(f"the check {name}", InputError):
                    await _prepare_all(kind, [task for task in tasks if kinds_used({name: kind}, [task])])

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
        if not (context.notes.reruns and all(each.check in self._instant for each in task.requirements)):
            return await self._verdict(context, free_only)
        graded_task, verdict = self._recent.get((id(task), context.answer), (None, None))
        if graded_task is not task or verdict is None:
            if len(self._recent) >= _VERDICTS_KEPT:
                self._recent.clear()
            verdict = await self._verdict(context, free_only)
            self._recent[id(task), context.answer] = task, verdict
        return verdict

    async def _verdict(self, context: GradingContext, free_only: bool) -> Verdict:
        task = context.task
        if runs_no_test(task):
            raise EpisodeError(NO_TEST_RUNS)
        answer = strip_reasoning(context.answer, task.messages)
        context = context if answer == context.answer else replace(context, answer=answer)
        for kind in kinds_used(self._kinds, [task]).values():
            context = kind.with_answer_read(context)
        # With no answer, a repository still has the files of the attempt before.
        gradable = bool(context.edits or context.answer.strip())
        if gradable:
            outcomes = await self._outcomes(context, free_only)
        else:
            # Saying nothing would otherwise satisfy every prohibition, and could pass.
            outcomes = {each.id: Outcome(each.weight < 0, "there is no answer") for each in task.requirements}
        graded = [pair for r in task.requirements for pair in _parts(self._kinds[r.check], r, outcomes[r.id])]
        findings = {each.id: await self._finding(each, outcome, context) for each, outcome in graded}
        requirements = [each for each, _ in graded]
        passed, value = score(task, {name: finding.satisfied for name, finding in findings.items()}, requirements)
        outputs = (outcomes[each.id].output for each in task.requirements if not each.held_out)
        return Verdict(
            passed and gradable and not (context.edits and context.edits.refusal),
            value if gradable else 0.0,
            tuple(findings[each.id] for each in requirements if not each.held_out),
            tuple(findings[each.id] for each in requirements if each.held_out),
            any(outcome.timed_out for outcome in outcomes.values()),
            _without_secrets("\n\n".join(filter(None, outputs)), context),
            context.edits,
            denied=tuple(sorted({what for outcome in outcomes.values() for what in outcome.denied})),
        )

    async def _outcomes(self, context: GradingContext, free_only: bool) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        for name, kind in kinds_used(self._kinds, [context.task]).items():
            group = [each for each in context.task.requirements if each.check == name]
            if free_only and isinstance(kind, ModelCheck):
                outcomes |= {each.id: Outcome(each.weight >= 0) for each in group}
            elif name in self._users:
                label = f"the check {', '.join(each.id for each in group)}"
                outcomes |= await guarded(label, partial(_by_id, kind, group, context), self._timeout)
            else:
                with errors_of(f"the check {name}"):
                    outcomes |= await _by_id(kind, group, context)
        return outcomes

    async def _finding(self, requirement: Requirement, outcome: Outcome, context: GradingContext) -> Finding:
        kind = self._kinds[requirement.check]
        detail = _without_secrets(outcome.detail, context, ours=requirement.check in self._instant)
        if context.notes.reruns and requirement.check in self._users and not isinstance(kind, ModelCheck):
            detail = await self._as_first_worded(requirement, outcome.met, detail, context)
        if (limit := self._max_detail or kind.max_detail) and len(detail) > limit:
            detail = start_and_end(detail, limit)
        satisfied, weight = outcome.met != (requirement.weight < 0), requirement.weight
        return Finding(requirement.id, wording(requirement), satisfied, detail, weight, requirement.critical)

    async def _as_first_worded(self, requirement: Requirement, met: bool, detail: str, context: GradingContext) -> str:
        """Users' code may word a verdict anew on each run, and every later prompt would then be paid for again."""
        code, task = requirement.value if callable(requirement.value) else self._kinds[requirement.check], context.task
        if id(code) not in self._digests:
            self._digests[id(code)] = code_digest(code)
        key: list[object] = [self._digests[id(code)], task.id, task.messages, requirement.id, requirement.description]
        key += [context.answer, task.reference, json.dumps(task.metadata, default=str, skipkeys=True)]
        text = await context.notes.first_wording(
            key, f"the check {requirement.id}", f"{'met' if met else 'not met'}: {detail}"
        )
        return text.partition(": ")[2]


def _without_secrets(message: str, context: GradingContext, *, ours: bool = False) -> str:
    task = context.task

    def public() -> str:
        described = (each.description for each in task.requirements)
        return "\n".join([as_text(task.messages), context.answer, task.reference or "", task.tests, *described])

    return redact_message(message, public, quotes_code=bool(task.tests or task.workspace), ours=ours)


async def _prepare_all(kind: Kind, tasks: list[Task]) -> None:
    waiting = iter(tasks)

    async def work() -> None:
        for task in waiting:
            await kind.prepare(task)

    async with asyncio.TaskGroup() as group:
        for _ in tasks[:_PREPARED_AT_ONCE]:
            group.create_task(work())


async def _by_id(kind: Kind, group: list[Requirement], context: GradingContext) -> dict[str, Outcome]:
    return dict(zip((each.id for each in group), await kind.grade(group, context), strict=True))


def _parts(kind: Kind, requirement: Requirement, outcome: Outcome) -> list[tuple[Requirement, Outcome]]:
    """A requirement for each of the check's findings. One verdict on the whole answer applies to every known part."""
    parts = outcome.parts or dict.fromkeys(kind.known_parts(requirement.value), outcome) or {"": outcome}
    graded = []
    for name, part in parts.items():
        own = requirement
        if name:
            own = replace(own, id=f"{requirement.id}/{name}", description=kind.describe_part(requirement, name))
        if part.held_out or part.critical:
            held_out, critical = bool(own.held_out or part.held_out), bool(own.critical or part.critical)
            own = replace(own, held_out=held_out, critical=critical)
        graded.append((own, part))
    return graded
