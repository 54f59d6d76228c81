"""Runs test functions and methods one at a time, inside the set-up that their class and module share."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import wraps
from importlib import import_module
from pathlib import Path
from sys import modules
from types import CoroutineType, GeneratorType, ModuleType
from typing import Any

from .recorder import Recorder
from .tampering import LibraryWatch

Target = Sequence[str]
"""The name of a test function, or those of a class and its method."""
_PYTEST_OPTIONS = (
    *("-c", os.devnull, "--noconftest", "--assert=plain", "--capture=no", "--tb=no", "--quiet"),
    *(f"-pno:{plugin}" for plugin in ("cacheprovider", "stepwise", "faulthandler")),
)


class Witness:
    """Sees how a test's own body ends, so that no pass rests on a runner's word alone."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.returned = self.raised = False

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            # Worded now, before any clean-up changes the values that the words show.
            self.raised = True
            self._recorder.escaped(error)
            raise
        self.returned = True

    def plain(self, test: Callable[..., Any], false_fails: bool = True) -> Callable[..., None]:
        @wraps(test)
        def witnessed(*arguments: Any, **named: Any) -> None:
            with self._watching():
                result = test(*arguments, **named)
                if isinstance(result, CoroutineType):
                    import_module("asyncio").run(result)
                elif isinstance(result, GeneratorType) or (false_fails and result is False):
                    raise AssertionError(f"the test returned {'False' if result is False else 'a generator'}")

        return witnessed

    def awaited(self, test: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(test)
        async def witnessed() -> None:
            with self._watching():
                await test()

        return witnessed

    def conclude(self, failed_as_expected: bool) -> None:
        if failed_as_expected and self.raised:
            self._recorder.forgive()
        elif not self.returned:
            self._recorder.fail("the test did not run to its end")


class _Result:
    """What unittest tells of one test. With no `addSubTest` here, a test stops at its first failing subtest."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self.failed_as_expected = False
        self.errors: list[BaseException] = []

    def startTest(self, case: object, *details: object) -> None:
        pass

    stopTest = addSuccess = addDuration = startTest

    def addError(self, case: object, error: Any) -> None:
        self.errors.append(error[1])
        self._recorder.escaped(error[1])

    addFailure = addError

    def addSkip(self, case: object, reason: str) -> None:
        self.addError(case, (None, modules["unittest"].SkipTest(reason)))

    def addExpectedFailure(self, case: object, error: object) -> None:
        self.failed_as_expected = True

    def addUnexpectedSuccess(self, case: object) -> None:
        self._recorder.fail("the test is marked as an expected failure, and it passed")


def is_test_case(owner: object) -> bool:
    return hasattr(owner, "setUpClass")


class Cases:
    """unittest runs a TestCase. Other tests are simply called, so that they need no pytest."""

    def __init__(
        self, scope: dict[str, Any], hooks: Sequence[str], recorder: Recorder, libraries: LibraryWatch
    ) -> None:
        self._scope, self._hooks, self._recorder, self._libraries = scope, hooks, recorder, libraries
        self._module: ExitStack | None = None
        self._class: ExitStack | None = None

    def run(self, owner: Any, method: str | None) -> None:
        if self._module is None:
            self._module = self._entered(self._set_up_module)
        if method is None:
            _call(owner, self._hook("setup_function"), self._hook("teardown_function"), self._recorder)
            return
        if self._class is None:
            self._class = self._entered(lambda undo: _set_up_class(owner, undo))
        if is_test_case(owner):
            _run_test_case(owner(method), method, self._recorder)
        else:
            instance = owner()
            set_up, tear_down = getattr(instance, "setup_method", None), getattr(instance, "teardown_method", None)
            _call(getattr(instance, method), set_up, tear_down, self._recorder)

    def leave(self, module_too: bool) -> None:
        """Undo the set-up of the class, after its last test."""
        with ExitStack() as undo:
            if module_too and self._module:
                undo.enter_context(self._own_changes())
                undo.push(self._module)
                self._module = None
            if self._class:
                undo.enter_context(self._own_changes())
                undo.push(self._class)
                self._class = None

    def _hook(self, *names: str) -> Any:
        return next((self._scope.get(name) for name in names if name in self._hooks), None)

    def _entered(self, set_up: Callable[[ExitStack], None]) -> ExitStack:
        """A set-up that fails is undone, and fails again for the next test."""
        with self._own_changes(), ExitStack() as undo:
            set_up(undo)
            return undo.pop_all()

    @contextmanager
    def _own_changes(self) -> Iterator[None]:
        """Shared set-up may patch a library for several tests. That is not the answer's doing, unless it was called."""
        self._libraries.require_unchanged(self._recorder)
        before = self._recorder.last_result
        yield
        if self._recorder.last_result is before:
            self._libraries.accept()

    def _set_up_module(self, undo: ExitStack) -> None:
        if "unittest.case" in modules:
            undo.callback(modules["unittest.case"].doModuleCleanups)
        _call_hook(self._hook("setUpModule", "setup_module"), modules["__main__"])
        undo.callback(_call_hook, self._hook("tearDownModule", "teardown_module"), modules["__main__"])


def _set_up_class(owner: Any, undo: ExitStack) -> None:
    if not is_test_case(owner):
        _call_hook(getattr(owner, "setup_class", None), owner)
        undo.callback(_call_hook, getattr(owner, "teardown_class", None), owner)
    elif not getattr(owner, "__unittest_skip__", False):
        undo.callback(_clean_up_class, owner)
        owner.setUpClass()
        undo.callback(owner.tearDownClass)


def _clean_up_class(owner: Any) -> None:
    owner.doClassCleanups()
    for _, error, _ in owner.tearDown_exceptions:
        raise error


def _run_test_case(case: Any, method: str, recorder: Recorder) -> None:
    witness, result, test = Witness(recorder), _Result(recorder), getattr(case, method)
    has_own_loop = hasattr(case, "asyncSetUp") and import_module("inspect").iscoroutinefunction(test)
    setattr(case, method, witness.awaited(test) if has_own_loop else witness.plain(test, false_fails=False))
    case.run(result)
    witness.conclude(result.failed_as_expected and not result.errors)


def _call(test: Any, set_up: Any, tear_down: Any, recorder: Recorder) -> None:
    _call_hook(set_up, test)
    try:
        Witness(recorder).plain(test)()
    finally:
        _call_hook(tear_down, test)


def _call_hook(hook: Any, optional_argument: Any) -> None:
    if hook:
        wanted = hook.__code__.co_argcount - hasattr(hook, "__self__")
        hook(*[optional_argument][:wanted])


class PytestCases:
    """Hands tests that use fixtures or marks to pytest itself, as a plug-in that takes over its loop."""

    def __init__(self, scope: dict[str, Any], recorder: Recorder) -> None:
        self._scope, self._recorder = scope, recorder
        self._pytest = import_module("pytest")
        self._items: dict[tuple[str, ...], list[Any]] | None = None
        self._failed_as_expected = self._erred = False

    def around(self, work: Callable[[], None]) -> None:
        """Do all of `work` inside one session."""
        self._work = work
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        here = Path.cwd()
        self._pytest.main([*_PYTEST_OPTIONS, f"--rootdir={here}", f"--basetemp={here / 'pytest'}"], plugins=[self])

    def forget(self) -> None:
        """A statement has run, and may have defined more tests."""
        self._items = None

    def items(self, target: Target) -> list[Any]:
        """One for each set of parameters."""
        if self._items is None:
            self._items = {}
            module = ModuleType("tests")
            vars(module).update(self._scope)
            collector = self._pytest.Module.from_parent(self._session, path=self._session.path / "tests.py")
            collector.obj = module
            for item in self._session.genitems(collector):
                owner = () if item.parent is collector else (item.parent.name,)
                self._items.setdefault((*owner, item.originalname), []).append(item)
        return self._items.get(tuple(target), [])

    def run(self, target: Target, following: Target | None) -> None:
        """Stops at the first set of parameters that fails. Fixtures that `following` shares are kept for it."""
        items = self.items(target)
        after = next(iter(self.items(following)), None) if following else None
        for at, item in enumerate(items):
            _drop_skips(item)
            self._run_item(item, after if item is items[-1] else items[at + 1])
            if self._recorder.failure is not None and item is not items[-1]:
                # Skipping the last one still tears down what the next test does not share.
                items[-1].add_marker("skip")
                self._run_item(items[-1], after)
                break

    def _run_item(self, item: Any, following: Any) -> None:
        earlier = self._recorder.failure
        self._witness, self._failed_as_expected, self._erred = Witness(self._recorder), False, False
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        self._witness.conclude(self._failed_as_expected and not self._erred and earlier is None)

    def pytest_collection(self, session: Any) -> bool:
        self._session = session
        return True

    def pytest_runtestloop(self) -> bool:
        self._work()
        return True

    def pytest_pyfunc_call(self, pyfuncitem: Any) -> None:
        # An answer could call pytest.xfail() itself, so only the tests' own mark counts.
        self._is_marked_xfail = pyfuncitem.get_closest_marker("xfail") is not None
        pyfuncitem.obj = self._witness.plain(pyfuncitem.obj)

    def pytest_runtest_makereport(self, call: Any) -> None:
        if call.excinfo:
            self._erred |= call.when != "call"
            self._recorder.escaped(call.excinfo.value)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" and report.skipped and hasattr(report, "wasxfail"):
            self._failed_as_expected = self._is_marked_xfail
        elif report.failed:
            self._recorder.fail(str(report.longrepr))


def _drop_skips(item: Any) -> None:
    """A skipped test could only fail, so it is given the chance to pass."""
    for node in item.listchain():
        skips = [mark for mark in node.own_markers if mark.name in ("skip", "skipif")]
        if any("empty parameter set" in mark.kwargs.get("reason", "") for mark in skips):
            raise AssertionError("the test has no parameters to run with")
        node.own_markers[:] = [mark for mark in node.own_markers if mark.name not in ("skip", "skipif")]
