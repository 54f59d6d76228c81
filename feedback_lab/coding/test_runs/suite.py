"""Which tests a task expects. They are known before attempt 1, from runs on the reference and on the workspace."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from feedback_lab.coding.edits.editable import editable_names, matches
from feedback_lab.coding.sandbox.guards import denials
from feedback_lab.coding.test_runs.results import CaseResult, has_word, without_parameters
from feedback_lab.coding.test_runs.runs import Run
from feedback_lab.coding.test_runs.sources import is_example, is_rewritten, source_of
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Changes, Workspace

_MISSING_PACKAGE = re.compile(r"could not import '(\w+)[\w.]*': No module named '\1'")
_FILE_OF_TESTS = re.compile(r"(?:^|[/_.-])(?:tests?|spec)[/_.-]")
_REWRITTEN = "the answer changed this test. Put the test back as it was, and change the code"


@dataclass(frozen=True)
class Suite:
    workspace: Workspace
    untouched: Run
    reference: Run | None
    reference_changes: Changes
    settings: Mapping[str, Any]
    """The requirement's value, which says what to hold out."""
    id: str
    """The requirement's, with which each test's id starts."""
    repeated: Run | None = None
    """The run that gives the expected tests, made again to see whether their names are the same."""
    refusal_of_reference: str = ""

    @cached_property
    def is_complete(self) -> bool:
        """Without a reference that builds, more tests may come to light as an answer makes more of the code load."""
        return bool(self.reference and self.reference.all_loaded and self.reference.ran)

    @cached_property
    def expected(self) -> list[str]:
        if self.reference and self.is_complete:
            return sorted(case.name for case in self.reference.ran if not self.is_own(case, self.reference_changes))
        return sorted(case.name for case in self.untouched.ran)

    @cached_property
    def has_results(self) -> bool:
        """Whether the command is known to report on each test."""
        return any(run and run.format for run in (self.reference, self.untouched))

    @cached_property
    def exit_status_only(self) -> bool:
        return not self.has_results and self.reference is not None and self.reference.status == 0

    @cached_property
    def _at_first(self) -> dict[str, str]:
        return {case.name: case.status for case in self.untouched.cases}

    def may_be_skipped(self, case: CaseResult) -> bool:
        """Of a test that is not among the expected ones."""
        return self.is_complete or case.switched_off or self._at_first.get(case.name) == "skipped"

    def cases_of(self, run: Run, seen: Collection[str] = ()) -> dict[str, CaseResult]:
        """By the names that they are expected under. A test with other values stands in for one that is missing."""
        # Only a command that is known to fail when a test does can vouch for a retry.
        trusts_retries = run.status == 0 and bool(self.untouched.status)
        known, present = {*self.expected, *seen}, {case.name for case in run.cases}
        missing: dict[str, list[str]] = {}
        for name in sorted(known - present, reverse=True):
            missing.setdefault(without_parameters(name), []).append(name)
        cases = {}
        for case in run.cases:
            places = missing.get(without_parameters(case.name)) if missing and case.name not in known else None
            name = places.pop() if places else case.name
            is_mended = (case.passed_at_last and trusts_retries) or self._ran_as_far_as_it_can(case)
            cases[name] = replace(case, name=name, status="passed" if is_mended else case.status)
        for name in known - cases.keys():
            # A test that once failed before its first subtest is reported as its subtests now.
            if inner := [case for case in run.ran if case.name.startswith(f"{name} > ")]:
                cases[name] = replace(min(inner, key=lambda case: case.status == "passed"), name=name)
        return cases

    def _is_skipped_past_its_failure(self, case: CaseResult) -> bool:
        """The test's own source skips it, at a line that the untouched workspace did not reach."""
        return case.switched_off and not self.is_complete and self._at_first.get(case.name) == "failed"

    def _ran_as_far_as_it_can(self, case: CaseResult) -> bool:
        """No answer can supply an optional package."""
        missing = self._is_skipped_past_its_failure(case) and _MISSING_PACKAGE.search(case.message)
        return bool(missing and not any(missing[1] in re.split("[/.]", n) for n in editable_names(self.workspace)))

    def doubtful_skip(self, run: Run, changes: Changes) -> str | None:
        """A skip that alone would fail the answer, though it may be the machine's doing. Only a reference can tell."""
        cases = self.cases_of(run)
        unmet = [cases.get(name) for name in self.expected if name not in cases or cases[name].status != "passed"]
        skipped = [case for case in unmet if case and self._is_skipped_past_its_failure(case)]
        if not (run.succeeded and skipped and skipped == unmet):
            return None
        if any(case.file in changes or source_of(case, changes) for case in skipped):
            return None
        return f"{skipped[0].name} failed before the edit, and now skips itself. Give the task a reference"

    def unless_rewritten(self, case: CaseResult, changes: Changes) -> CaseResult:
        """A pass counts only for the test as the task has it, unless changing the test may be part of the task."""
        files = self.workspace.files
        if case.status != "passed" or not is_rewritten(case, files, changes):
            return case
        if self.reference:
            may_change = is_rewritten(case, files, self.reference_changes)
        else:
            named = {name: files.get(name) for name in self.workspace.editable if _FILE_OF_TESTS.search(name)}
            may_change = self._at_first.get(case.name) == "passed" or bool(source_of(case, named))
        return case if may_change else replace(case, status="failed", message=_REWRITTEN)

    def denial(self, run: Run, changes: Changes) -> str | None:
        """What a run that failed was denied, unless the answer must have brought that on itself."""
        if self.reference and self.reference.succeeded:
            kinds, paths = [kind for kind in run.denied if kind in denials.NEED_NAMESPACES], []
        else:
            written = "\n".join(filter(None, changes.values())) if run is not self.reference else ""
            given = "\n".join(self.workspace.files.values())
            paths = [path for path in run.denied_paths if path not in written or path in given]
            is_own = {
                denials.FILES: not paths,
                denials.NETWORK: any(address not in given for address in re.findall(denials.ADDRESS, written)),
            }
            kinds = [kind for kind in run.denied if not is_own.get(kind)]
        return denials.in_words(kinds, paths) if kinds else None

    def is_own(self, case: CaseResult, changes: Changes) -> bool:
        """Whether an answer wrote this test itself. Other answers need not have it, and it earns nothing."""
        if case.name in self._at_first or not matches(case.file, self.workspace.editable):
            return False
        if is_example(case):
            return not source_of(case, self.workspace.files)
        was, now = (
            any(has_word(t or "", case.word) for t in each.values()) for each in (self.workspace.files, changes)
        )
        return now and not was

    def is_held_out(self, name: str) -> bool:
        return name in self._drawn or any(self.is_named_by(pattern, name) for pattern in self.settings["held_out"])

    @property
    def holds_out_any(self) -> bool:
        return bool(self._drawn or self.settings["held_out"])

    def is_named_by(self, pattern: str, name: str) -> bool:
        """A pattern gives a test's id, or the end of it."""
        written = ".*".join(map(re.escape, pattern.split("*")))
        return bool(re.search(rf"(?:^|::| > |[./]){written}(?:\[.*\])?$", f"{self.id}/{name}"))

    @cached_property
    def _drawn(self) -> frozenset[str]:
        """The experiment's `hold_out` share, rounded at random. One test is always left."""
        seed = self.settings.get("seed")
        named = self.settings["held_out"]
        shown = [name for name in self.expected if not any(self.is_named_by(pattern, name) for pattern in named)]
        count = int(self.settings.get("share", 0) * len(shown) + int(digest([seed, shown]), 16) % 1000 / 1000)
        return frozenset(sorted(shown, key=lambda name: digest([seed, name]))[: min(count, len(shown) - 1)])
