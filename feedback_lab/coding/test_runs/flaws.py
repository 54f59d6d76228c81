"""Finds the tasks whose tests cannot tell a right answer from a wrong one, before any answer is paid for."""

import re
from pathlib import Path

from feedback_lab.coding.edits.editable import editable_names, matches
from feedback_lab.coding.test_runs.results import has_word, without_parameters
from feedback_lab.coding.test_runs.runs import Run
from feedback_lab.coding.test_runs.suite import Suite
from feedback_lab.errors import InputError
from feedback_lab.support.text import start_and_end
from feedback_lab.types import Workspace

_RAN_TESTS = re.compile(r"\b[1-9]\d* (?:passed|failed)\b|^Ran [1-9]\d* tests?\b", re.MULTILINE)
# The last lines of pytest, unittest, Jest, Vitest, Node.js and cargo.
_KNOWN_SUMMARY = re.compile(
    r"\b\d+ (?:passed|failed|errors?)\b.* in <time>|^Ran \d+ tests? in <time>|^Test Suites: .* total$"
    r"|^ Test Files  \d|^\u2139 tests \d|^test result: \w+\. \d+ passed",
    re.MULTILINE,
)
_NO_RUNNER = re.compile(
    r"\A.*(?:python[\d.]*: No module named \S+|: (?:command )?not found|no such command: .*)$"
    r"|^\S+: error: unrecognized arguments: .*",
    re.MULTILINE,
)
_CRASHES = (
    r"^INTERNALERROR>|^ImportError while loading conftest|^(?:ImportError|ERROR): Error importing plugin",  # pytest
    r"^ERROR: (?:file or directory not found|Unknown config|Missing required plugins|while parsing the following)",
    r"^ERROR: \S*(?:pytest\.\w+|pyproject\.toml|setup\.cfg|tox\.ini):",
    r"^ImportError: Start directory is not importable",  # unittest
    r"^npm (?:error|ERR!) Missing script|node: bad option|^Could not find '\S+'$",  # npm and Node.js
    r"^\u25cf (?:Validation Error|Multiple configs)|^Error: Jest: |the process ended before jest",  # Jest
    r"^failed to load config|\WStartup Error\W|the process ended before vitest",  # Vitest
    r"^error: (?:failed to (?:parse|load) manifest|no matching package|could not find `Cargo.toml`)",  # cargo
)
_CRASH = re.compile("|".join(_CRASHES), re.MULTILINE)
_FRAME_OF_A_LIBRARY = re.compile(r"^.*(?:<packages>|<python>|node_modules)/.*\n(?:(?:INTERNALERROR> )?    .*\n)*", re.M)
_MISSING_PACKAGE = re.compile(r"(?:No module named|Cannot find (?:module|package)) '(\w[\w-]*)'")
_LONGEST_ERROR = 500


def require_a_runner(run: Run, workspace: Workspace) -> None:
    """A program that the answer is to write may be missing."""
    missing = _NO_RUNNER.search(run.output.strip()) if run.status and not run.cases else None
    if missing and _stems(workspace).isdisjoint(re.findall(r"[\w-]+", missing[0])):
        raise InputError(f"its command cannot start ({missing[0]}). Install what is missing, or add it to `setup`.")


def flaw_of(suite: Suite, *, only_check: bool) -> str | None:
    """`only_check` says that the tests alone decide whether an answer passes."""
    run, best, again = suite.untouched, suite.reference or suite.untouched, suite.repeated
    if suite.refusal_of_reference:
        return f"the reference cannot be applied: {suite.refusal_of_reference.partition(': ')[2].rstrip('.')}"
    for test in filter(suite.is_held_out, suite.expected) if suite.workspace.read_only else ():
        name = re.split(r"::| > ", without_parameters(test))[-1]
        if holders := [file for file, text in suite.workspace.read_only.items() if has_word(text, name)]:
            return f"read_only shows {holders[0]}, which holds the held-out test {name}"
    if denial := suite.denial(best, {}):
        return denial + ("" if suite.reference else ". If a right answer passes even so, give it as the reference")
    if not suite.has_results and _KNOWN_SUMMARY.search(best.output):
        return "its test runner gave no results by test. Have the command write JUnit XML, and set junit to that file"
    if again and again.all_loaded and (lost := sorted(set(suite.expected) - suite.cases_of(again).keys())):
        return f"the names of its tests change from run to run, as {lost[0]!r} did. Give them fixed names"
    if run.unreadable and run.status is not None and (run.status == 0 or _RAN_TESTS.search(run.output)):
        return f"its tests run, but {run.unreadable}"
    if not suite.reference and (crash := _crash_of_the_runner(run, suite.workspace)):
        return f"its test runner stops before any test ({crash}). Fix that, or give a reference that fixes it"
    if not suite.reference and (package := _missing_package(run, suite.workspace)):
        return f"its tests need the package {package}. Install it, or give a reference that supplies it"
    if run.format and run.succeeded and not run.ran and not suite.expected:
        return "its command runs no test"
    if only_check and run.succeeded and {case.name for case in run.ran} >= set(suite.expected):
        return "its tests pass with no edit"
    if suite.is_complete or run.ran or not suite.has_results:
        for pattern in suite.settings["held_out"]:
            if not any(suite.is_named_by(pattern, name) for name in suite.expected):
                return f"held_out names no test {pattern!r}"
    return "every test is held out" if suite.expected and all(map(suite.is_held_out, suite.expected)) else None


def _crash_of_the_runner(run: Run, workspace: Workspace) -> str | None:
    """What a known runner said as it stopped before any test, unless that points to an editable file."""
    if run.ran or not run.status or not _CRASH.search(f"{run.output}\n{run.unreadable}"):
        return None
    said = _FRAME_OF_A_LIBRARY.sub("", run.output).replace("INTERNALERROR>", "")
    if _points_to_an_editable_file(said, workspace):
        return None
    said = re.sub(r"(?m)^ +at .*", "", said)
    return start_and_end(" ".join(said.split()), _LONGEST_ERROR)


def _missing_package(run: Run, workspace: Workspace) -> str | None:
    """One that a file of tests imports, and that no answer could write or do without."""
    for case in (each for each in run.cases if each.status == "not loaded"):
        said = _FRAME_OF_A_LIBRARY.sub("", f"{case.message}\n{case.trace}\n")
        missing = _MISSING_PACKAGE.search(said)
        if missing and not _points_to_an_editable_file(said, workspace):
            return missing[1]
    return None


def _points_to_an_editable_file(said: str, workspace: Workspace) -> bool:
    if any(re.search(rf"(?<![\w-]){re.escape(Path(name).name)}\b", said) for name in editable_names(workspace)):
        return True
    if missing := re.search(r"(?:No module named|Cannot find module) '(?:\.+/)*([\w./-]+)'", said):
        # An answer can write a module that is absent. It cannot put one that exists on the path.
        path = missing[1].replace(".", "/")
        absent = (name for name in editable_names(workspace) if name not in workspace.files)
        if any(f"/{path}/" in f"/{Path(name).with_suffix('')}/" for name in absent):
            return True
        files = [f"{top}{path}{end}" for top in ("", "src/") for end in (".py", "/__init__.py", ".js", ".ts")]
        return workspace.files.keys().isdisjoint(files) and any(matches(f, workspace.editable) for f in files)
    quoted = re.findall(r"['\"`](?:[\w./-]*[./])?([\w-]+)['\"`]", said)
    return not _stems(workspace).isdisjoint(quoted)


def _stems(workspace: Workspace) -> set[str]:
    paths = map(Path, editable_names(workspace))
    return {path.parent.name if path.stem == "__init__" else path.stem for path in paths}
