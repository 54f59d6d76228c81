"""A pytest plug-in. Tests get the names that pytest's JUnit XML gives them. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import random
from contextlib import suppress
from typing import Any

from . import early_exit, equality
from .report import EDITED, Report, came_from_the_answer, is_of_the_project, is_wanted

_FORCED = ("skipped by", "the code under test")


def add_plugin(config: Any) -> None:
    config.default_plugins = (*config.default_plugins, __name__)


def guard_asserts(rewriting: Any) -> None:
    rewrite = rewriting.rewrite_asserts

    def rewrite_and_guard(tree: Any, source: bytes, path: str = "", *rest: Any, **options: Any) -> None:
        rewrite(tree, source, path, *rest, **options)
        if is_of_the_project(str(path)):
            equality.guard_comparisons(tree)

    rewriting.rewrite_asserts = rewrite_and_guard


def pytest_configure(config: Any) -> None:
    early_exit.stop_watching()
    # Random parameters become part of a test's name.
    random.seed(0)
    if is_wanted() and not config.option.collectonly:
        config.pluginmanager.register(_Reporter(), "feedback-lab-results")


def pytest_runtest_makereport(item: Any, call: Any) -> None:
    """Notes a skip that the answer brought about. The note survives the way back from an xdist worker."""
    error = call.excinfo.value if call.excinfo else None
    is_skip = type(error).__name__ in ("Skipped", "SkipTest", "XFailed")
    if is_skip and (came_from_the_answer(error) or "empty parameter set" in str(error)):
        item.user_properties.append(_FORCED)


# As `pytest.hookimpl(tryfirst=True)` would, since pytest's own hook replaces a SkipTest.
vars(pytest_runtest_makereport)["pytest_impl"] = {"tryfirst": True}


class _Reporter:
    def __init__(self) -> None:
        self._report = Report("pytest")
        self._unfinished: set[str] = set()

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._add(report.nodeid, "not loaded", message="collection failure", trace=str(report.longrepr))
        elif report.skipped:
            self._add(report.nodeid, "skipped", switched_off=report.longrepr[0] not in EDITED)

    def pytest_collection_finish(self, session: Any) -> None:
        self._unfinished.update(item.nodeid for item in session.items)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            message = crash.message if crash else str(report.longrepr)
            self._add(report.nodeid, "failed", message=message, trace=str(report.longrepr))
        elif report.skipped and _FORCED in map(tuple, report.user_properties):
            self._add(report.nodeid, "skipped")
        elif hasattr(report, "context"):
            # A subtest that passed or was skipped says nothing of the whole test.
            return
        elif report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else ""
            self._add(report.nodeid, "skipped", switched_off=True, message=reason)
        elif report.passed and report.when == "call":
            self._add(report.nodeid, "passed")
        else:
            return
        self._unfinished.discard(report.nodeid)

    def pytest_unconfigure(self) -> None:
        if self._unfinished:
            self._report.add("pytest", "not loaded", message="it stopped before the last test")
        with suppress(OSError):
            self._report.finish()

    def _add(self, test: str, status: str, **fields: object) -> None:
        address, bracket, parameters = test.partition("[")
        file, *names = address.split("::")
        *holders, own = [file.rpartition(".py")[0].replace("/", ".") or file, *names]
        name = f"{'.'.join(holders)}::{own}{bracket}{parameters}" if holders else own
        self._report.add(name, status, file=file, word=own, **fields)
