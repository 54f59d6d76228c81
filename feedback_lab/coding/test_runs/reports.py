"""Has the test runners that we know report on each test, however the command starts them, and reads their reports."""

import json
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from feedback_lab.coding.sandbox.copies import SCRATCH
from feedback_lab.coding.test_runs import tap
from feedback_lab.coding.test_runs.results import (
    CaseResult,
    Status,
    Unreadable,
    before_the_stack,
    content_of,
    files_within,
    is_script,
)
from feedback_lab.types import Changes

_SOURCE = Path(__file__).with_name("hooks")
_HOME = ".feedback-lab"
_TOOLS = ("python", "python3", "pytest", "node", "cargo")
_SITECUSTOMIZE = """import sys
if sys.version_info >= (3, 7):
    __import__("_feedback_lab.startup").startup.start()
"""
# What the runners print because of us.
_TRACES = re.compile(
    rf"^(?:Test results written to:|JSON report written to) .*{_HOME}/.*\n"
    rf"|^  File \".*/{_HOME}/.*\n(?:    .*\n)*|^ +at .*/{_HOME}/.*\n",
    re.MULTILINE,
)
_JEST_STATUSES: dict[str, Status] = {"passed": "passed", "failed": "failed"}


@cache
def _case_reader() -> Callable[[object], list[CaseResult]]:
    # pydantic takes a tenth of a second to load, which a run with no repository need not wait for.
    from pydantic import TypeAdapter

    return TypeAdapter(list[CaseResult]).validate_python


def without_traces(text: str) -> str:
    return _TRACES.sub("", text) if _HOME in text else text


@dataclass(frozen=True)
class Reports:
    copy: Path

    @property
    def _home(self) -> Path:
        return self.copy.parent / SCRATCH / _HOME

    def ask(self, command: str, changes: Changes, *, needed: bool) -> str:
        """Returns the line to run. Reports are not `needed` if the task says where its results are."""
        package = self._home / "_feedback_lab"
        shutil.copytree(_SOURCE, package, ignore=shutil.ignore_patterns("__pycache__"), copy_function=shutil.copyfile)
        package.chmod(0o700)
        (package / "results").mkdir()
        (package / "tool.sh").chmod(0o700)
        (package / "files.json").write_text(json.dumps([f"{self.copy}/", *(str(self.copy / name) for name in changes)]))
        (self._home / "sitecustomize.py").write_text(_SITECUSTOMIZE)
        (self._home / "bin").mkdir()
        for tool in _TOOLS:
            (self._home / "bin" / tool).symlink_to("../_feedback_lab/tool.sh")
        # On the command's own first line, since the shell numbers lines in its errors.
        return (
            f'FEEDBACK_LAB_HOOKS="$HOME/{_HOME}"; . "$FEEDBACK_LAB_HOOKS/_feedback_lab/start.sh"; '
            f'export FEEDBACK_LAB_REPORT={"needed" if needed else "welcome"} PATH="$FEEDBACK_LAB_HOOKS/bin:$PATH"; '
            f"{command}"
        )

    def _files(self) -> list[Path]:
        return files_within(self.copy.parent, sorted(self._home.glob("_feedback_lab/results/*")))

    def runners(self) -> set[str]:
        return {file.suffix[1:] for file in self._files()}

    def cases(self) -> list[CaseResult]:
        """Cargo's are not among them: it has only its output."""
        cases: list[CaseResult] = []
        for file in self._files():
            if (runner := file.suffix[1:]) == "cargo":
                continue
            if not (data := content_of(file, f"the report of {runner}")):
                raise Unreadable(f"the process ended before {runner} had finished")
            try:
                if runner == "node":
                    cases += map(_whole_file_as_a_test, tap.read_tap(data.decode(errors="replace")))
                elif runner in ("jest", "vitest"):
                    cases += (case for each in json.loads(data)["testResults"] for case in self._of_jest(each))
                else:
                    # Python writes text that is not valid Unicode as it is, which pydantic's own parser refuses.
                    cases += _case_reader()(json.loads(data))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise Unreadable(f"the report of {runner} is malformed") from None
        return cases

    def _of_jest(self, results: dict[str, Any]) -> list[CaseResult]:
        """One file's tests. Vitest writes the same format."""
        file, cases = os.path.relpath(results["name"], self.copy), []
        for test in results["assertionResults"]:
            status, said = _JEST_STATUSES.get(test["status"], "skipped"), test.get("failureMessages") or []
            name = " > ".join(filter(None, [*test["ancestorTitles"], test["title"]]))
            message, is_off = "\n".join(map(before_the_stack, said)), status == "skipped"
            cases.append(CaseResult(f"{file}::{name}", status, message, "\n".join(said), file, test["title"], is_off))
        if results["status"] == "failed" and all(case.status != "failed" for case in cases):
            said = results.get("message") or ""
            cases.append(CaseResult(file, "not loaded", before_the_stack(said), said, file))
        return cases


def _whole_file_as_a_test(case: CaseResult) -> CaseResult:
    """Node runs a file of plain asserts as one test. Our preload fails such a file if the answer ends it early."""
    return CaseResult(f"{case.name} as a whole", "passed") if case.status == "passed" and is_script(case.name) else case
