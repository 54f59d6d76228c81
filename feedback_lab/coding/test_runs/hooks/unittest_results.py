"""Reports what unittest's runner found, whoever started it: `python -m unittest`, a script or Django."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from . import early_exit, equality
from .report import WORKSPACE, Report, came_from_the_answer, is_wanted

# Both runners leave this module out of their tracebacks.
__tracebackhide__ = __unittest = True

_COMPARING = ("Equal", "AlmostEqual", "In", "CountEqual", "ListEqual", "TupleEqual", "DictEqual", "SequenceEqual")


def adapt(unittest: Any) -> None:
    for name in _COMPARING:
        setattr(unittest.TestCase, f"assert{name}", _guarded(getattr(unittest.TestCase, f"assert{name}")))
    run = unittest.TextTestRunner.run

    @wraps(run)
    def run_and_report(runner: Any, test: Any) -> Any:
        if not is_wanted():
            return run(runner, test)
        early_exit.stop_watching()
        report, tests, watcher = Report("unittest"), list(_flattened(test)), _Watcher(runner)
        result = run(runner, test)
        _fill(report, tests, result, watcher)
        report.finish()
        return result

    unittest.TextTestRunner.run = run_and_report


def _guarded(compare: Callable[..., None]) -> Callable[..., None]:
    @wraps(compare)
    def guarded(case: Any, *values: Any, **options: Any) -> None:
        caller = sys._getframe(1)
        if "__unittest" not in caller.f_globals:
            equality.check(list(values[:2]), caller)
        compare(case, *values, **options)

    return guarded


class _Watcher:
    """A result lists neither the tests that passed, nor where a skip came from."""

    def __init__(self, runner: Any) -> None:
        self.passed: set[str] = set()
        self.skipped_by_the_answer: set[str] = set()
        make_result = runner._makeResult

        def watched_result() -> Any:
            del runner._makeResult
            result = make_result()
            add_success, add_skip = result.addSuccess, result.addSkip

            def succeed(test: Any) -> None:
                self.passed.add(_name(test))
                add_success(test)

            def skip(test: Any, reason: str) -> None:
                if came_from_the_answer(sys.exc_info()[1]):
                    self.skipped_by_the_answer.add(_name(test))
                add_skip(test, reason)

            result.addSuccess, result.addSkip = succeed, skip
            return result

        runner._makeResult = watched_result


def _flattened(suite: Any) -> Iterator[Any]:
    if hasattr(suite, "id"):
        yield suite
    elif hasattr(suite, "__iter__"):
        for part in suite:
            yield from _flattened(part)


def _fill(report: Report, tests: list[Any], result: Any, watcher: _Watcher) -> None:
    def add(test: Any, status: str, **fields: object) -> None:
        test = getattr(test, "test_case", test)
        file = getattr(sys.modules.get(type(test).__module__), "__file__", None) or WORKSPACE
        word = getattr(test, "_testMethodName", "")
        report.add(_name(test), status, file=os.path.relpath(file, WORKSPACE), word=word, **fields)

    for test, trace in (*result.failures, *result.errors):
        # These stand for a module that was not imported, and for the set-up of a class or a module.
        status = "not loaded" if type(test).__name__ in ("_FailedTest", "_ErrorHolder") else "failed"
        add(test, status, message=re.split(r"(?m)^  File .*\n(?:    .*\n)*", trace)[-1].strip(), trace=trace)
    for test in result.unexpectedSuccesses:
        add(test, "failed", message="passed, but is marked as an expected failure")
    for test, _ in (*result.skipped, *result.expectedFailures):
        is_forced = _name(test) in watcher.skipped_by_the_answer or type(test).__name__ == "ModuleSkipped"
        add(test, "skipped", switched_off=not is_forced)
    for test in tests:
        if _name(test) in watcher.passed:
            add(test, "passed")
    if result.shouldStop:
        report.add("unittest", "not loaded", message="it stopped before the last test")


def _name(test: Any) -> str:
    name = str(getattr(test, "test_case", test).id())
    return name if " " in name else "::".join(name.rsplit(".", 1))
