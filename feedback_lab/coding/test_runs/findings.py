"""Turns a run into a finding for each test. In any doubt, the answer does not pass."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from feedback_lab.coding.test_runs.results import CaseResult, is_script
from feedback_lab.coding.test_runs.runs import Run
from feedback_lab.coding.test_runs.suite import Suite
from feedback_lab.support.trimming import trimmed
from feedback_lab.types import Edits, Outcome

_WHOLE_COMMAND = ""
"""The finding on the command as a whole. Where there are tests, it is given only if it fails and they do not."""

# Only these lines of a build's errors: the lines around them quote the source, which may be a held-out test's.
_BUILD_ERROR = re.compile(
    r"^(?:[E#] +)?(?:(?:Syntax|Indentation|Tab|Import|ModuleNotFound|Name|Reference)Error\b|error\[E\d+\]: "
    r"|error: (?:expected|unexpected|mismatched|unclosed|this file|could not compile)).*",
    re.MULTILINE,
)
_LONGEST_CAUSE = 900


def outcome_of(run: Run, suite: Suite, edits: Edits, seen: Collection[str]) -> Outcome:
    """`seen` holds the tests that earlier attempts of the episode had a verdict on."""
    has_results = suite.has_results or bool(seen) or (bool(run.format) and not suite.exit_status_only)
    cases = suite.cases_of(run, seen) if has_results else {}
    cases = {name: suite.unless_rewritten(case, edits.changes) for name, case in cases.items()}
    cause = _cause(run, suite, has_results=has_results)
    parts = {name: _finding(cases.get(name), suite, cause) for name in _required(cases, suite, edits, seen)}
    parts = {name: replace(part, held_out=suite.is_held_out(name)) for name, part in parts.items()}
    shown = {name: part for name, part in parts.items() if not part.held_out}
    if all(part.met for part in shown.values()):
        if fault := cause or _fault(run, cases, parts, suite, has_results=has_results):
            parts[_WHOLE_COMMAND] = shown[_WHOLE_COMMAND] = Outcome(False, fault, critical=True)
        elif not has_results:
            parts[_WHOLE_COMMAND] = Outcome(True)
    output = _without_held_out(shown, cause) if suite.holds_out_any else run.output
    if edits.refusal:
        parts = {name: part if part.met else replace(part, detail=edits.refusal) for name, part in parts.items()}
    met = all(part.met for part in shown.values())
    return Outcome(
        met, timed_out=run.timed_out and not edits.refusal, parts=parts, output=output, denied=tuple(run.denied)
    )


def _required(cases: Mapping[str, CaseResult], suite: Suite, edits: Edits, seen: Collection[str]) -> list[str]:
    if suite.is_complete:
        return suite.expected
    found = (
        case.name
        for case in cases.values()
        if case.status in ("passed", "failed") and not is_script(case.name) and not suite.is_own(case, edits.changes)
    )
    return sorted({*suite.expected, *seen, *found})


def _finding(case: CaseResult | None, suite: Suite, cause: str) -> Outcome:
    if case is None:
        return Outcome(False, f"did not run: {cause or 'the results no longer hold it'}")
    if case.status == "skipped":
        return Outcome(False, "was skipped, but it has to run and pass")
    # A trace quotes the test's source, and with it the values of its held-out twins.
    said = case.message or ("" if suite.holds_out_any else case.trace)
    return Outcome(case.status == "passed", "" if case.status == "passed" else said or "failed")


def _cause(run: Run, suite: Suite, *, has_results: bool) -> str:
    """Why tests may be missing from the results."""
    broken = [case for case in run.cases if case.status == "not loaded"]
    headline = run.unreadable or (f"{broken[0].name} did not load or finish" if broken else "")
    if has_results and not run.format:
        headline = headline or "the output holds no results"
    if not headline:
        return ""
    if suite.holds_out_any:
        texts = "\n".join([run.output, *(case.trace for case in broken)])
        lines = [headline, *dict.fromkeys(_BUILD_ERROR.findall(texts))]
        return "\n".join(lines)[:_LONGEST_CAUSE]
    return f"{headline}\n{trimmed(run.output, _LONGEST_CAUSE)}".strip()


def _fault(
    run: Run, cases: Mapping[str, CaseResult], parts: Mapping[str, Outcome], suite: Suite, *, has_results: bool
) -> str:
    """What is wrong with a run in which no test that counts has failed."""
    ending = "" if suite.holds_out_any else f"\n{trimmed(run.output, _LONGEST_CAUSE)}".rstrip()
    if has_results and all(part.held_out for part in parts.values()):
        return f"no test ran{ending}"
    failed = [name for name, case in cases.items() if case.status == "failed"]
    if others := [name for name in failed if name not in parts and not suite.is_held_out(name)]:
        return f"other tests failed: {', '.join(others)}{ending}"
    skipped = [name for name, case in cases.items() if case.status == "skipped" and not suite.may_be_skipped(case)]
    if others := [name for name in skipped if name not in parts and not suite.is_held_out(name)]:
        return f"these were skipped, but have to run and pass: {', '.join(others)}"
    # A held-out test's failure explains the status, and must not decide the pass.
    return f"the command exited with status {run.status}{ending}" if run.status and not failed else ""


def _without_held_out(shown: Mapping[str, Outcome], cause: str) -> str:
    """A runner's output cannot be cut safely, so this is put together from the tests that are not held out."""
    failed = {name: part.detail for name, part in shown.items() if not part.met}
    blocks = [
        f"FAILED {name or 'the command'}" + ("" if cause and cause in detail else f"\n{detail}")
        for name, detail in failed.items()
    ]
    return "\n\n".join(filter(None, [cause, *blocks, f"{len(failed)} failed, {len(shown) - len(failed)} passed"]))
