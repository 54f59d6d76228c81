"""Loads an answer and runs the steps of its tests, inside the confined process."""

from __future__ import annotations

import builtins
import math
import os
import random
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from .cases import Cases, PytestCases, Target, is_test_case
from .recorder import ANSWER_FILE, SCRIPT_FILE, Recorder, is_answers
from .tampering import LibraryWatch, forbid_introspection

_BUILTINS = dict(vars(builtins))

ANSWER_MODULE = "solution"
RECORDER = "__recorder__"

_USES_PROCESSES = re.compile(r"\b(?:multiprocessing|ProcessPoolExecutor)\b")
_MOST_CORES = 4

Report = Callable[["str | None"], None]


class _Names(dict[str, Any]):
    """The tests' builtins. The answer's names come last, so it cannot redefine `abs` or `sorted` for them."""

    def __init__(self, answer: dict[str, Any], job: Mapping[str, Any]) -> None:
        super().__init__(_BUILTINS, math=math)
        self._answer = answer
        self._patched = set(job["patched_builtins"]).intersection(_BUILTINS).difference(job["redefined"])
        for name in (*job["redefined"], *self._patched):
            self.pop(name, None)
        self.missed: list[str] = []

    def __missing__(self, name: str) -> Any:
        if name in self._patched:
            return self._as_patched(name)
        if name not in self._answer:
            self.missed.append(name)
        return self._answer[name]

    def _as_patched(self, name: str) -> Any:
        """Tests see their own patch of a builtin, whether it is in the answer's module or in `builtins`."""
        if type(self._answer.get(name)).__module__ == "unittest.mock":
            return self._answer[name]
        value = vars(builtins).get(name, _BUILTINS[name])
        return _BUILTINS[name] if is_answers(getattr(value, "__code__", None)) else value


def run(report: Report, job: Mapping[str, Any], steps: Sequence[CodeType | str], skip: set[int]) -> None:
    """Reports what went wrong, or None: for loading the answer, then for each step."""
    execution = _Execution(job, steps, skip)
    if execution.pytest:
        execution.pytest.around(lambda: execution.run(report))
    else:
        execution.run(report)


class _Execution:
    def __init__(self, job: Mapping[str, Any], steps: Sequence[CodeType | str], skip: set[int]) -> None:
        self._job, self._code, self._skip = job, steps, skip
        self._recorder = Recorder(job)
        answer = sys.modules[ANSWER_MODULE] = sys.modules["__main__"] = ModuleType(ANSWER_MODULE)
        self._answer = vars(answer)
        self._from_prompt: dict[str, Any] = {}
        self._names = _Names(self._answer, job)
        self._names[RECORDER] = self._recorder
        self._scope: dict[str, Any] = {"__name__": "__main__", "__builtins__": self._names}
        if job["script"]:
            _install_script(job["script"], is_loaded=bool(job["code"]), is_reloaded=job["reloads"])
        self._libraries = LibraryWatch(job["modules"], job["attributes"], job["patched"])
        self._cases = Cases(self._scope, job["hooks"], self._recorder, self._libraries)
        self.pytest = PytestCases(self._scope, self._recorder) if job["pytest"] else None

    def run(self, report: Report) -> None:
        _seed(self._job)
        if self._job["starts_processes"] or _USES_PROCESSES.search(" ".join([self._job["code"], *self._job["given"]])):
            _start_processes_by_forking()
        if self._job["starts_processes"]:
            self._answer["__getattr__"] = self._defined_by_tests
        forbid_introspection()
        report(failure := self._load())
        if failure is None:
            for index, step in enumerate(self._job["steps"]):
                report(self._take(index, step))

    def _defined_by_tests(self, name: str) -> Any:
        """A pool sends a function or a class by its name in `__main__`, which is the answer's module."""
        if getattr(self._scope.get(name), "__module__", None) != "__main__":
            raise AttributeError(f"module {ANSWER_MODULE!r} has no attribute {name!r}")
        return self._scope[name]

    def _load(self) -> str | None:
        self._answer["__builtins__"] = vars(builtins)
        for source in self._job["given"]:
            # If the answer does need a statement of the prompt that fails, it gets a NameError.
            with suppress(Exception):
                exec(compile(source, "prompt.py", "exec", dont_inherit=True), self._answer)
        self._from_prompt = dict(self._answer)
        try:
            # The answer must not inherit this file's __future__ imports.
            exec(compile(self._job["code"], ANSWER_FILE, "exec", dont_inherit=True), self._answer)
        except BaseException as error:
            return f"raised {self._recorder.explain(error)}"
        vars(builtins).update(_BUILTINS)
        self._libraries.restore()
        return None

    def _take(self, index: int, step: Mapping[str, Any]) -> str | None:
        recorder, skipped = self._recorder, index in self._skip
        recorder.reset()
        self._names.missed.clear()
        if not skipped:
            if isinstance(code := self._code[index], str):
                recorder.fail(code)
            else:
                self._attempt(exec, code, self._scope)
            self._run_targets(index, step["targets"])
        self._libraries.require_unchanged(recorder)
        if step["test"] and self._names.missed:
            recorder.failure = f"NameError: the answer does not define {self._names.missed[0]}"
        if step["must_assert"] and not recorder.asserts_run and not recorder.forgiven:
            recorder.fail("none of this test's asserts ran")
        for name in step["binds"]:
            # A value left from an earlier statement could pass the next test.
            if not step["test"] and (skipped or recorder.failure is not None):
                self._scope.pop(name, None)
            elif name in self._job["shared"] and name in self._scope:
                self._share(name)
        return recorder.failure

    def _share(self, name: str) -> None:
        """The tests' version of a name comes before the prompt's, and after the answer's own."""
        if name in self._from_prompt and self._answer.get(name) is self._from_prompt[name]:
            del self._answer[name]
        self._answer.setdefault(name, self._scope[name])

    def _run_targets(self, index: int, targets: Sequence[Target]) -> None:
        if self.pytest and not targets:
            self.pytest.forget()
        steps = self._job["steps"]
        later = [steps[at]["targets"] for at in range(index + 1, len(steps)) if at not in self._skip] if targets else []
        for at, target in enumerate(targets):
            following = next(iter([*targets[at + 1 :], *(later[0] if later else ())]), None)
            self._attempt(self._run_target, target, following)
            if following is None or following[0] != target[0]:
                self._attempt(self._cases.leave, following is None and not any(later))

    def _run_target(self, target: Target, following: Target | None) -> None:
        owner = eval(target[0], self._scope)
        if self.pytest and not is_test_case(owner) and self.pytest.items(target):
            is_pytests = following and not is_test_case(self._scope.get(following[0]))
            self.pytest.run(target, following if is_pytests else None)
        else:
            self._cases.run(owner, target[1] if len(target) > 1 else None)

    def _attempt(self, action: Callable[..., object], *arguments: Any) -> None:
        try:
            action(*arguments)
        except BaseException as error:
            self._recorder.escaped(error)


def _install_script(script: str, is_loaded: bool, is_reloaded: bool) -> None:
    """Puts the answer in a file, for tests that run it as a program."""
    file = Path(SCRIPT_FILE).resolve()
    file.write_text(script, encoding="utf-8")
    sys.path.insert(0, str(file.parent))
    spec = spec_from_file_location(ANSWER_MODULE, file)
    assert spec
    vars(sys.modules[ANSWER_MODULE]).update(vars(module_from_spec(spec)))
    if not is_loaded and not is_reloaded:
        # Importing it is then one of the ways to run it.
        del sys.modules[ANSWER_MODULE]


def _start_processes_by_forking() -> None:
    """A new interpreter could not import the answer or the tests, and a process for each core could pass the limits."""
    contexts = import_module("multiprocessing.context")
    fork = contexts._default_context._default_context = contexts._concrete_contexts["fork"]
    contexts._concrete_contexts.update(spawn=fork, forkserver=fork)
    cores = min(os.cpu_count() or 1, _MOST_CORES)
    vars(os).update({name: lambda: cores for name in ("cpu_count", "process_cpu_count") if hasattr(os, name)})


def _seed(job: Mapping[str, Any]) -> None:
    random.seed(0)
    text = job["code"] + " ".join(job["modules"] + job["attributes"] + job["given"])
    if "numpy" in text and "random" in text:
        with suppress(ImportError):
            import_module("numpy.random").seed(0)
