"""Gathers what each test did, from xdist workers too, into one table at the end of the session."""

import contextlib
from collections.abc import Generator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from feedback_lab.pytest_plugin.activity import ACTIVITY, GATE_COLUMNS, Activity, gate_rows
from feedback_lab.pytest_plugin.base_branch import BASE, unchecked
from feedback_lab.pytest_plugin.files import orphans, stem_of_file
from feedback_lab.support.text import plural, printable

if TYPE_CHECKING:
    from feedback_lab.reports.review import Change

_NAME = "feedback_lab"


class Summary:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._collected: list[pytest.Item] = []
        self._orphans: set[str] = set()
        self._tests: dict[str, Activity] = {}
        self._pruned = False
        self._is_worker = hasattr(config, "workeroutput")

    def pytest_sessionstart(self) -> None:
        # So that a path that cannot be written costs no call, and a crash leaves no older summary behind.
        self._write_markdown("")

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected.append(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if activity := item.stash.get(ACTIVITY, None):
            if report.failed and call.excinfo:
                activity.failure = activity.failure or str(call.excinfo.value) or call.excinfo.typename
            if report.when == "call":
                activity.passed = report.passed
            elif report.when == "teardown":
                setattr(report, _NAME, asdict(activity))
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if activity := getattr(report, _NAME, None):
            self._tests[report.nodeid] = Activity(**activity)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: object) -> None:
        self._orphans.update(getattr(node, "workeroutput", {}).get(_NAME, ()))

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self._orphans.update(orphans(self._config, self._collected))
        if (to_controller := getattr(self._config, "workeroutput", None)) is not None:
            to_controller[_NAME] = sorted(self._orphans)
        # After a failure, a renamed test may still need the calls recorded under its old name.
        elif self._config.getoption("feedback_prune") and exitstatus == 0 and not self._config.option.collectonly:
            self._pruned = True
            for file in map(Path, self._orphans):
                file.unlink()
                with contextlib.suppress(OSError):
                    file.parent.rmdir()
        base = self._config.stash.get(BASE, None)
        if base and not self._is_worker and not self._config.option.collectonly:
            checked = [path for activity in self._tests.values() for path in activity.checked]
            self._tests |= {test: Activity(changes=gone) for test, gone in unchecked(self._config, base, checked)}
        if self._config.option.feedback_markdown and not self._is_worker:
            from feedback_lab.pytest_plugin.review import review_of

            self._write_markdown(review_of(dict(sorted(self._tests.items())), base, passed=exitstatus == 0) + "\n")

    def _write_markdown(self, text: str) -> None:
        if (path := self._config.option.feedback_markdown) and not self._is_worker:
            try:
                (self._config.invocation_params.dir / path).write_text(text, encoding="utf-8")
            except OSError as error:
                raise pytest.UsageError(f"--feedback-markdown cannot write {path} ({error.strerror}).") from None

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._tests or self._orphans:
            terminalreporter.section("feedback-lab")
            terminalreporter.write_line(printable("\n".join(self._lines()).lstrip("\n")))

    def _lines(self) -> list[str]:
        from tabulate import tabulate

        tests = dict(sorted(self._tests.items()))
        lines = [tabulate(rows, GATE_COLUMNS, disable_numparse=True)] if (rows := gate_rows(tests)) else []
        for test, activity in tests.items():
            lines += _section(f"Accepted as the baseline of {test}:", activity.accepted)
            if BASE in self._config.stash and _figures(activity.changes) != _figures(activity.accepted):
                lines += _section(f"Changes in {test}:", activity.changes)
        lines += dict.fromkeys(f"Warning: {text}" for activity in tests.values() for text in activity.warnings)
        replayed, recorded, unused, baselines = (
            sum(getattr(activity, name) for activity in tests.values())
            for name in ("replayed", "recorded", "unused", "baselines_written")
        )
        written = f", {plural(baselines, 'baseline')} written" if baselines else ""
        lines.append(f"{plural(replayed, 'call')} replayed, {recorded:,} recorded{written}.")
        advice = "Delete with --feedback-prune, in a session that passes."
        if unused:
            calls = plural(unused, "unused call")
            lines.append(f"Pruned {calls}." if self._config.option.feedback_prune else f"{calls}. {advice}")
        for stem in sorted({stem_of_file(Path(file)) for file in self._orphans}):
            name = f"{stem.relative_to(stem.parents[2])}.*"
            lines.append(f"Pruned unused {name}" if self._pruned else f"Unused: {name}  {advice}")
        return lines


def _figures(changes: "list[Change]") -> list[object]:
    return [[change["rows"] or change["headline"], change["prompt_diff"]] for change in changes]


def _section(title: str, changes: "list[Change]") -> list[str]:
    if not changes:
        return []
    from feedback_lab.reports.review import changes_text

    return ["", title, changes_text(changes), ""]
