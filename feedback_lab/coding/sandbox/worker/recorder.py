"""What instrumented tests call: it notes each assert that runs, and words the first failure."""

from __future__ import annotations

from collections.abc import Mapping
from types import TracebackType
from typing import Any, TypeVar

from .always_equal import contains_anything, find_always_equal, find_loose_match

ANSWER_FILE, SCRIPT_FILE = "answer.py", "solution.py"
_SHOWN = 300

Value = TypeVar("Value")


def is_answers(code: object) -> bool:
    file = getattr(code, "co_filename", "")
    return file in (ANSWER_FILE, SCRIPT_FILE) or file.endswith(f"/scratch/{SCRIPT_FILE}")


def shorten(text: str, start: int = 0) -> str:
    return ("..." if start else "") + text[start : start + _SHOWN] + ("..." if len(text) > start + _SHOWN else "")


def _represent(value: object) -> str:
    try:
        return repr(value)
    except Exception:
        return f"<{type(value).__name__} that cannot be shown>"


def _contrast(actual: object, expected: object) -> tuple[str, str]:
    """Both values, cut so that their first difference shows."""
    first, second = _represent(actual), _represent(expected)
    if first == second:
        return f"{shorten(first)} ({type(actual).__name__})", f"{shorten(second)} ({type(expected).__name__})"
    shorter = min(len(first), len(second))
    common = next((at for at in range(shorter) if first[at] != second[at]), shorter)
    start = common - _SHOWN // 3 if common >= _SHOWN else 0
    return shorten(first, start), shorten(second, start)


class Recorder:
    def __init__(self, job: Mapping[str, Any]) -> None:
        self._job = job
        self.reset()

    def reset(self) -> None:
        self.failure: str | None = None
        self._met_loose_match = self.forgiven = False
        self.asserts_run = 0
        self.open: list[Assertion] = []
        self.last_result: tuple[str, Any] | None = None
        self.refutations: list[AssertionError] = []
        self.excused: tuple[BaseException, str] | None = None
        """An exception that the test looked ready to catch, and what to say if it does not."""

    def fail(self, detail: str) -> None:
        """Noted here as well as raised, so that a test's own ``except`` cannot turn it into a pass."""
        if self.failure is None:
            self.failure = detail

    def forgive(self) -> None:
        """The test was expected to fail."""
        if not self._met_loose_match:
            self.failure, self.forgiven = None, True

    def asserting(self, site: int) -> Assertion:
        return Assertion(self, self._job["sites"][site])

    def refute(self, *message: object) -> AssertionError:
        """The error of an assert that is false, as opposed to one that the answer raised."""
        error = AssertionError(*message)
        self.refutations.append(error)
        return error

    def watch(self, value: Value, source: str, role: str) -> Value:
        """Pass on a value that may come from the answer, unless any comparison would accept it."""
        loose_type = find_always_equal(value, self._is_matcher if role != "result" else lambda kind: False)
        if loose_type is None and role == "container" and contains_anything(value):
            loose_type = type(value)
        self._reject(loose_type, source)
        if role == "result":
            self.last_result = (source, value)
        return self.note(value, source)

    def confirm_equality(self, source: str, actual: object, expected: object) -> None:
        self._reject(find_loose_match(actual, expected, self._is_matcher), source)

    def _reject(self, loose_type: type | None, source: str) -> None:
        if loose_type is not None:
            self._met_loose_match = True
            self.fail(f"{shorten(source)} gave an object ({loose_type.__name__}) that matches other values too")
            raise AssertionError(self.failure)

    def note(self, value: Value, source: str) -> Value:
        for assertion in self.open[-1:]:
            assertion.values[source] = value
        return value

    def _is_matcher(self, kind: type) -> bool:
        """Whether the tests themselves use this type to match loosely."""
        if kind.__module__ == "unittest.mock":
            return kind.__name__ == "_ANY" and "ANY" in self._job["words"]
        if kind.__module__.startswith("_pytest."):
            return "approx" in self._job["words"]
        return kind.__module__ == "__main__" and kind.__name__ in self._job["classes"]

    def escaped(self, error: BaseException) -> None:
        """Fail the step for an exception that nothing caught."""
        if self.excused and self.excused[0] is error:
            self.fail(self.excused[1])
        elif self.failure is None and isinstance(error, AssertionError) and self.last_result:
            source, value = self.last_result
            self.fail(f"{self.explain(error)}, after {shorten(source)} returned {shorten(_represent(value))}")
        else:
            self.fail(self.explain(error))

    def explain(self, error: BaseException) -> str:
        """The exception, and the answer's line that raised it."""
        try:
            message = shorten(str(error))
        except Exception:
            message = ""
        line = None
        if isinstance(error, SyntaxError) and error.filename == ANSWER_FILE:
            message, line = error.msg, error.lineno
        elif isinstance(error, MemoryError):
            message = f"the limit is {self._job['memory_mb']} MB"
        trace = error.__traceback__
        while trace:
            if trace.tb_frame.f_code.co_filename == ANSWER_FILE:
                line = trace.tb_lineno
            trace = trace.tb_next
        text = "".join(self._job["code"].split("\n")[line - 1 : line]).strip() if line else ""
        return type(error).__name__ + (f": {message}" if message else "") + (f" (at `{shorten(text)}`)" if text else "")


class Assertion:
    """One run of one assert statement."""

    def __init__(self, recorder: Recorder, site: Mapping[str, Any]) -> None:
        self._recorder = recorder
        self._site = site
        self.values: dict[str, Any] = {}

    def __enter__(self) -> None:
        self._recorder.open.append(self)

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        recorder, site = self._recorder, self._site
        recorder.open = [other for other in recorder.open if other is not self]
        recorder.asserts_run += 1
        if error is None and site["actual"] in self.values and site["expected"] in self.values:
            recorder.confirm_equality(site["actual"], self.values[site["actual"]], self.values[site["expected"]])
        if error is None or trace is None or recorder.failure is not None:
            return
        refuted = any(error is other for other in recorder.refutations)
        if site["may_fail"] if refuted else site["may_raise"]:
            recorder.excused = (error, self._describe(error, trace, refuted))
        else:
            recorder.fail(self._describe(error, trace, refuted))

    def _describe(self, error: BaseException, trace: TracebackType, refuted: bool) -> str:
        site, values = self._site, self.values
        actual, expected = site["actual"], site["expected"]
        scope = trace.tb_frame.f_locals
        shown = {name: scope[name] for name in site["arguments"] if name in scope and not callable(scope[name])}
        if not refuted:
            detail = f"{shorten(actual)} raised {self._recorder.explain(error)}"
            detail += f", expected {shorten(expected)}" if expected else ""
        elif actual in values and expected in values:
            got, wanted = _contrast(values[actual], values[expected])
            detail = f"{shorten(actual)} {'returned' if actual.endswith(')') else 'is'} {got}, expected {wanted}"
        else:
            detail = f"assert {shorten(actual)} failed"
            shown.update((source, value) for source, value in values.items() if source in site["parts"])
        if shown:
            detail += ", where " + ", ".join(
                f"{shorten(name)} = {shorten(_represent(value))}" for name, value in shown.items()
            )
        if refuted and error.args:
            detail += f": {shorten(str(error))}"
        return detail
