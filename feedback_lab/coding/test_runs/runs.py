"""Runs a task's command on one state of its files, and reads the results."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from feedback_lab.coding.edits.folder import write_changes
from feedback_lab.coding.sandbox.commands import Prepared
from feedback_lab.coding.sandbox.guards import denials
from feedback_lab.coding.sandbox.pool import CommandResult
from feedback_lab.coding.test_runs import cargo, junit, tap
from feedback_lab.coding.test_runs.masking import masked
from feedback_lab.coding.test_runs.reports import Reports, without_traces
from feedback_lab.coding.test_runs.results import CaseResult, Unreadable, with_unique_names
from feedback_lab.support.text import start_and_end
from feedback_lab.support.user_code import in_thread
from feedback_lab.types import Changes, Task

_LONGEST_OUTPUT = 100_000
_LONGEST_TRACE = 5_000
_SIGN_OF_DENIAL = re.compile(f"{denials.PERMISSION_DENIED}|{denials.NOT_PERMITTED}")


@dataclass(frozen=True)
class Run:
    status: int | None
    timed_out: bool
    output: str
    format: str | None
    """Of the results: "junit", "tap", "cargo" or "reports". None if there are none to read."""
    cases: list[CaseResult]
    unreadable: str = ""
    """Why there are no results, where there should be."""
    denied: Sequence[str] = ()
    """What the sandbox refused a run that failed."""
    denied_paths: Sequence[str] = ()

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
    def succeeded(self) -> bool:
        return self.status == 0 and self.all_loaded and all(case.status != "failed" for case in self.cases)

    @property
    def all_loaded(self) -> bool:
        return not self.unreadable and all(case.status != "not loaded" for case in self.cases)


async def run_tests(prepared: Prepared, task: Task, changes: Changes) -> Run:
    run, result = await _run_once(prepared, task, changes, watched=False)
    if run.succeeded:
        return run
    if _SIGN_OF_DENIAL.search(result.output) and not result.timed_out:
        # Such an error may be the code's own. Only a slower run shows whether it was the sandbox's.
        _, result = await _run_once(prepared, task, changes, watched=True)
    return replace(run, denied=result.denied, denied_paths=result.denied_paths)


async def _run_once(prepared: Prepared, task: Task, changes: Changes, *, watched: bool) -> tuple[Run, CommandResult]:
    async with prepared.fresh_copy() as copy:
        write_changes(copy, changes)
        if task.junit:
            junit.remove_old_results(copy, task.junit)
        line = Reports(copy).ask(str(task.command), changes, needed=not (task.junit or task.results))
        result = await prepared.run(copy, line, watched=watched)
        return await in_thread(lambda: _read(result, task, copy)), result


def _read(result: CommandResult, task: Task, copy: Path) -> Run:
    output, reports = cargo.in_a_fixed_order(masked(without_traces(result.output), copy)), Reports(copy)
    runners = reports.runners()
    found = "junit" if task.junit else task.results or ("reports" if runners else _recognised(output))
    run = Run(result.status, result.timed_out, start_and_end(output, _LONGEST_OUTPUT), found, [])
    try:
        if result.status is None:
            raise Unreadable("the command ran out of time" if result.timed_out else "a limit stopped the command")
        cases = tap.read_tap(output) if found == "tap" else []
        if task.junit:
            cases = _masked(_with_reported_skips(junit.read_results(copy, task.junit), reports), copy)
        elif found == "reports":
            cases = _masked(reports.cases(), copy)
        if found == "cargo" or (found == "reports" and "cargo" in runners):
            cases += cargo.read_cargo(output)
    except Unreadable as fault:
        return replace(run, unreadable=str(fault))
    return replace(run, cases=[_shortened(case) for case in with_unique_names(cases)])


def _recognised(output: str) -> str | None:
    found = [name for name, fits in (("tap", tap.looks_like_tap), ("cargo", cargo.looks_like_cargo)) if fits(output)]
    return found[0] if len(found) == 1 else None


def _with_reported_skips(cases: list[CaseResult], reports: Reports) -> list[CaseResult]:
    """JUnit XML does not say who skipped a test."""
    try:
        reported = reports.cases()
    except Unreadable:
        return cases
    off = {case.word for case in reported if case.switched_off}
    off -= {case.word for case in reported if case.status == "skipped" and not case.switched_off}
    return [
        replace(case, switched_off=True)
        if case.status == "skipped" and any(f" {case.word}".endswith(f" {word}") for word in off)
        else case
        for case in cases
    ]


def _masked(cases: list[CaseResult], copy: Path) -> list[CaseResult]:
    def mask(text: str) -> str:
        return masked(without_traces(text), copy)

    return [
        replace(c, name=mask(c.name), message=mask(c.message), trace=mask(c.trace), file=mask(c.file)) for c in cases
    ]


def _shortened(case: CaseResult) -> CaseResult:
    if case.status == "passed":
        return replace(case, message="", trace="")
    message, trace = (start_and_end(text, _LONGEST_TRACE) for text in (case.message, case.trace))
    return replace(case, message=message, trace=trace)
