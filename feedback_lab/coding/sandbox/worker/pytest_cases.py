"""Hands tests that use fixtures or marks to pytest itself, as a plug-in that takes over its loop."""

from __future__ import annotations

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from .cases import Target, Witness
from .recorder import Recorder

_OPTIONS = (
    *("-c", os.devnull, "--noconftest", "--assert=plain", "--capture=no", "--tb=no", "--quiet"),
    *(f"-pno:{plugin}" for plugin in ("cacheprovider", "stepwise", "faulthandler")),
)


class PytestCases:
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
        self._pytest.main([*_OPTIONS, f"--rootdir={here}", f"--basetemp={here / 'pytest'}"], plugins=[self])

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
