"""Loads an answer and runs the steps of its tests, inside the confined process."""

from __future__ import annotations

import builtins
import math
import random
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import product
from types import CodeType, CoroutineType, GeneratorType, ModuleType
from typing import Any

from .recorder import ANSWER_FILE, Recorder
from .tampering import Snapshot, forbid_introspection

_BUILTINS = dict(vars(builtins))

ANSWER_MODULE = "solution"
RECORDER = "__recorder__"


class _Names(dict[str, Any]):
    """The tests' builtins. The answer's names come last, so it cannot redefine `abs` or `sorted` for them."""

    def __init__(self, answer: dict[str, Any]) -> None:
        super().__init__(_BUILTINS, math=math)
        self._answer = answer
        self.missed: list[str] = []

    def __missing__(self, name: str) -> Any:
        if name not in self._answer:
            self.missed.append(name)
        return self._answer[name]


def run(job: Mapping[str, Any], steps: Sequence[CodeType | str], skip: set[int]) -> Iterator[str | None]:
    """Yields what went wrong, or None: for loading the answer, then for each step."""
    recorder = Recorder(job)
    answer = sys.modules[ANSWER_MODULE] = sys.modules["__main__"] = ModuleType(ANSWER_MODULE)
    names = _Names(vars(answer))
    names.update({RECORDER: recorder, "__call_test__": _call_test})
    for name in job["redefined"]:
        names.pop(name, None)
    scope: dict[str, Any] = {"__name__": "__main__", "__builtins__": names}
    snapshot = Snapshot(job["modules"], job["attributes"], job["patched"])
    _seed(job)
    forbid_introspection()
    try:
        # The answer must not inherit this file's __future__ imports.
        code = compile(job["code"], ANSWER_FILE, "exec", dont_inherit=True)
        answer.__dict__["__builtins__"] = vars(builtins)
        exec(code, vars(answer))
    except BaseException as error:
        yield f"raised {recorder.explain(error)}"
        return
    vars(builtins).update(_BUILTINS)
    snapshot.restore()
    yield None

    for index, step in enumerate(job["steps"]):
        recorder.reset()
        names.missed.clear()
        if index not in skip:
            _run_step(steps[index], scope, recorder)
        if changed := snapshot.restore():
            recorder.fail(f"the answer replaced {changed}, which the tests rely on")
        if step["test"] and names.missed:
            recorder.failure = f"NameError: the answer does not define {names.missed[0]}"
        if step["must_assert"] and not recorder.asserts_run:
            recorder.fail("none of this test's asserts ran")
        for name in step["binds"]:
            # A value left from an earlier statement could pass the next test.
            if not step["test"] and (index in skip or recorder.failure is not None):
                scope.pop(name, None)
            elif name in job["shared"] and name in scope:
                vars(answer).setdefault(name, scope[name])
        yield recorder.failure


def _seed(job: Mapping[str, Any]) -> None:
    random.seed(0)
    text = job["code"] + " ".join(job["modules"] + job["attributes"])
    if "numpy" in text and "random" in text:
        with suppress(ImportError):
            import_module("numpy.random").seed(0)


def _run_step(step: CodeType | str, scope: dict[str, Any], recorder: Recorder) -> None:
    if isinstance(step, str):
        recorder.fail(step)
        return
    try:
        exec(step, scope)
    except BaseException as error:
        recorder.escaped(error)


def _call_test(target: Any, method: str | None = None) -> None:
    if method is None:
        _call_with_parameters(target)
    elif hasattr(target, "setUpClass"):
        case = target(method)
        target.setUpClass()
        try:
            case.debug()
        finally:
            target.tearDownClass()
    else:
        instance = target()
        test = getattr(instance, method)
        _call_hook(target, "setup_class", target)
        _call_hook(instance, "setup_method", test)
        try:
            _call_with_parameters(test)
        finally:
            _call_hook(instance, "teardown_method", test)


def _call_hook(owner: Any, name: str, optional_argument: Any) -> None:
    if hook := getattr(owner, name, None):
        wanted = hook.__code__.co_argcount - hasattr(hook, "__self__")
        hook(*[optional_argument][:wanted])


def _call_with_parameters(test: Callable[..., Any]) -> None:
    tables = [_rows(*mark.args[:2]) for mark in getattr(test, "pytestmark", ()) if mark.name == "parametrize"]
    if not all(tables):
        raise AssertionError("the test has no parameters to run with")
    for rows in product(*tables):
        result = test(**{name: value for row in rows for name, value in row.items()})
        if isinstance(result, CoroutineType):
            import_module("asyncio").run(result)
        elif isinstance(result, GeneratorType) or result is False:
            raise AssertionError(f"the test returned {'False' if result is False else 'a generator'}")


def _rows(names: str | Sequence[str], rows: Sequence[Any]) -> list[dict[str, Any]]:
    columns = names.replace(",", " ").split() if isinstance(names, str) else names
    bare = isinstance(names, str) and len(columns) == 1
    cells = [row.values if type(row).__name__ == "ParameterSet" else [row] if bare else row for row in rows]
    return [{name: row[at] for at, name in enumerate(columns)} for row in cells]
