"""Runs a task's command on one state of its files, and reads the results."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from feedback_lab.grading.checks.repository import cargo, junit, tap
from feedback_lab.grading.checks.repository.masking import masked
from feedback_lab.grading.checks.repository.results import CaseResult, Unreadable, with_unique_names
from feedback_lab.grading.sandbox.commands import CommandResult, Prepared
from feedback_lab.support.text import start_and_end
from feedback_lab.support.user_code import in_thread
from feedback_lab.support.workspace.folder import write_changes
from feedback_lab.types import Changes, Task

_LONGEST_OUTPUT = 100_000
_LONGEST_TRACE = 5_000


@dataclass(frozen=True)
class Run:
    status: int | None
    timed_out: bool
    output: str
    format: str | None
    """Of the results: "junit", "tap" or "cargo". None if there are none to read."""
    cases: list[CaseResult]
    unreadable: str = ""
    """Why there are no results, where there should be."""

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        return cls(**{**fields, "cases": [CaseResult(**case) for case in fields["cases"]]})

    @property
    def ran(self) -> list[CaseResult]:
        return [case for case in self.cases if case.status in ("passed", "failed")]

    @property
    def all_loaded(self) -> bool:
        return not self.unreadable and all(case.status != "not loaded" for case in self.cases)


async def run_tests(prepared: Prepared, task: Task, changes: Changes) -> Run:
    async with prepared.fresh_copy() as copy:
        write_changes(copy, changes)
        if task.junit:
            junit.remove_old_results(copy, task.junit)
        result = await prepared.run(copy, str(task.command))
        return await in_thread(lambda: _read(result, task, copy))


def _read(result: CommandResult, task: Task, copy: Path) -> Run:
    output = cargo.in_a_fixed_order(masked(result.output, copy))
    found = "junit" if task.junit else task.results or _recognised(output)
    run = Run(result.status, result.timed_out, start_and_end(output, _LONGEST_OUTPUT), found, [])
    try:
        if result.status is None:
            raise Unreadable("the command ran out of time" if result.timed_out else "a limit stopped the command")
        if task.junit:
            cases = [_masked_case(case, copy) for case in junit.read_results(copy, task.junit)]
        else:
            cases = {"tap": tap.read_tap, "cargo": cargo.read_cargo}[found](output) if found else []
    except Unreadable as fault:
        return replace(run, unreadable=str(fault))
    return replace(run, cases=[_shortened(case) for case in with_unique_names(cases)])


def _recognised(output: str) -> str | None:
    found = [name for name, fits in (("tap", tap.looks_like_tap), ("cargo", cargo.looks_like_cargo)) if fits(output)]
    return found[0] if len(found) == 1 else None


def _masked_case(case: CaseResult, copy: Path) -> CaseResult:
    name, message, trace, file = (masked(text, copy) for text in (case.name, case.message, case.trace, case.file))
    return replace(case, name=name, message=message, trace=trace, file=file)


def _shortened(case: CaseResult) -> CaseResult:
    if case.status == "passed":
        return replace(case, message="", trace="")
    message, trace = (start_and_end(text, _LONGEST_TRACE) for text in (case.message, case.trace))
    return replace(case, message=message, trace=trace)
