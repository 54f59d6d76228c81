"""Grades a task that is a repository: its own command runs on the edited files, and each test is a requirement."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from feedback_lab.calls.gateway import OncePerKey
from feedback_lab.checks.check import Check
from feedback_lab.coding.edits.applying import apply_answer
from feedback_lab.coding.edits.folder import read_workspace
from feedback_lab.coding.sandbox import Sandbox, commands
from feedback_lab.coding.test_runs.findings import outcome_of
from feedback_lab.coding.test_runs.flaws import flaw_of, require_a_runner
from feedback_lab.coding.test_runs.results import without_parameters
from feedback_lab.coding.test_runs.runs import Run, run_tests
from feedback_lab.coding.test_runs.suite import Suite
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.protocols import GradingContext
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.user_code import in_thread
from feedback_lab.types import TEST_COMMAND, CopyMaker, Edits, Outcome, Requirement, Task, Workspace

# Part of the key of stored runs. Change it when their reading or masking changes, so that answers are graded again.
_READER_VERSION = 3
# A live loop meets new workspaces for as long as it runs.
_MOST_TASKS_KEPT = 2000


class _Ready(NamedTuple):
    prepared: commands.Prepared
    suite: Suite


class RepositoryTests(Check[object]):
    settings_key = "command"
    max_detail = 1000

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self._ready: dict[str, _Ready] = {}
        self._getting_ready = OncePerKey[_Ready](keep_results=False)

    def __reduce__(self) -> tuple[type, tuple[Sandbox]]:
        # A cluster's worker gets the settings, and prepares the workspaces itself.
        return RepositoryTests, (self.sandbox,)

    def settings(self) -> Mapping[str, object]:
        return {"timeout": self.sandbox.command_timeout, "image": self.sandbox.image}

    def conditions(self) -> str | None:
        return next((each.prepared.conditions() for each in self._ready.values()), None)

    def describe_part(self, requirement: Requirement, name: str) -> str:
        return f"Passes {name}"

    async def prepare(self, task: Task) -> None:
        try:
            await self._ready_for(task)
        except (InputError, EpisodeError) as error:
            raise InputError(f"task {task.id}: {error}") from None

    async def close(self) -> None:
        running = list(self._getting_ready.running.values())
        for each in running:
            each.cancel()
        await asyncio.gather(*running, return_exceptions=True)

    def flaw(self, task: Task) -> str | None:
        ready = self._ready.get(_key(task))
        only_check = all(each.check == TEST_COMMAND or each.held_out for each in task.requirements)
        return flaw_of(ready.suite, only_check=only_check) if ready else None

    def with_answer_read(self, context: GradingContext) -> GradingContext:
        """A repository's checks are about its files, so they get the patch of all the edits so far as the answer."""
        before = context.earlier[-1].edits if context.earlier else None
        edits = apply_answer(_workspace(context.task), before or Edits(), context.answer)
        return replace(context, answer=edits.patch, edits=edits)

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        [requirement], task, edits = requirements, context.task, context.edits or Edits()
        (prepared, suite), changes = await self._ready_for(task), edits.changes

        async def run() -> str:
            known = suite.reference if changes == suite.reference_changes else None
            known = known if changes else suite.untouched
            found = known or await run_tests(prepared, task, changes)
            if doubt := suite.denial(found, changes) or suite.doubtful_skip(found, changes):
                raise EpisodeError(f"the answer cannot be graded, since {doubt}.")
            return found.as_json()

        # The two runs show a change in the machine, such as a package that was missing and is now installed.
        facts = [
            [each.status, sorted(without_parameters(c.name) + c.status for c in each.cases)]
            for each in (suite.untouched, suite.reference)
            if each
        ]
        command = [task.command, task.junit, task.results]
        key = [TEST_COMMAND, _READER_VERSION, suite.workspace.digest, prepared.fingerprint, command, facts, changes]
        stored = Run.from_json(await context.memo(key, run, keep=True))
        ids = (each.id for verdict in context.earlier for each in (*verdict.findings, *verdict.held_out))
        seen = {name.removeprefix(f"{requirement.id}/") for name in ids if name.startswith(f"{requirement.id}/")}
        return [outcome_of(stored, suite, edits, seen)]

    def first_output(self, task: Task) -> str:
        """What a critic would get of the tests' output before any edit. Empty until the task is prepared."""
        ready = self._ready.get(_key(task))
        return outcome_of(ready.suite.untouched, ready.suite, Edits(), ()).output if ready else ""

    def copy_maker(self, task: Task) -> CopyMaker:
        """For an agent that works outside the sandbox. It can be sent to another process."""
        return partial(_private_copy, self.sandbox, _workspace(task).folder, str(task.command), task.setup)

    async def _ready_for(self, task: Task) -> _Ready:
        if (ready := self._ready.get(key := _key(task))) is None:
            ready = self._ready[key] = await self._getting_ready(key, partial(self._get_ready, task))
            if len(self._ready) > _MOST_TASKS_KEPT:
                del self._ready[next(iter(self._ready))]
        return ready

    async def _get_ready(self, task: Task) -> _Ready:
        workspace, requirement = _workspace(task), _requirement(task)
        folder = Path(workspace.folder)
        if not folder.is_dir():
            raise InputError(f"this machine has no folder {folder}. A cluster's workers need it at the same path.")
        if (await in_thread(lambda: read_workspace(folder, task.editable, task.junit))).digest != workspace.digest:
            raise InputError(f"{folder} has changed since the task was loaded. Leave it unchanged during a run.")
        prepared = await commands.prepare(self.sandbox, folder, str(task.command), task.setup)
        untouched = await run_tests(prepared, task, {})
        answer = strip_reasoning(task.reference or "", task.messages)
        edits = apply_answer(workspace, Edits(), answer) if answer.strip() else Edits()
        reference = await run_tests(prepared, task, edits.changes) if edits.changes else None
        require_a_runner(reference or untouched, workspace)
        suite = Suite(workspace, untouched, reference, edits.changes, requirement.value, requirement.id)
        if suite.expected and not (suite.is_complete and set(suite.expected) <= {c.name for c in untouched.cases}):
            repeated = await run_tests(prepared, task, edits.changes if suite.is_complete else {})
            suite = replace(suite, repeated=repeated)
        return _Ready(prepared, replace(suite, refusal_of_reference=edits.refusal))


@asynccontextmanager
async def _private_copy(sandbox: Sandbox, folder: str, command: str, setup: str | None) -> AsyncIterator[Path]:
    prepared = await commands.prepare(sandbox, Path(folder), command, setup)
    async with prepared.fresh_copy(private=True) as copy:
        yield copy


def _workspace(task: Task) -> Workspace:
    assert isinstance(task.workspace, Workspace)
    return task.workspace


def _requirement(task: Task) -> Requirement:
    return next(each for each in task.requirements if each.check == TEST_COMMAND)


def _key(task: Task) -> str:
    return digest([_workspace(task).folder, _requirement(task).id, _requirement(task).value])
