"""Gathers what each test did, from xdist workers too, into one table at the end of the session."""

import contextlib
from collections.abc import Generator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pytest

from feedback_lab.pytest_plugin.files import orphans
from feedback_lab.support.text import plural, printable

_NAME = "feedback_lab"


@dataclass
class Activity:
    gates: list[list[str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    replayed: int = 0
    recorded: int = 0
    unused: int = 0
    baselines_written: int = 0
    passed: bool = False


ACTIVITY = pytest.StashKey[Activity]()


class Summary:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._collected: list[pytest.Item] = []
        self._orphans: set[str] = set()
        self._tests: dict[str, Activity] = {}
        self._pruned = False

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected.append(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if activity := item.stash.get(ACTIVITY, None):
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

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._tests or self._orphans:
            terminalreporter.section("feedback-lab")
            terminalreporter.write_line(printable("\n".join(self._lines())))

    def _lines(self) -> list[str]:
        from tabulate import tabulate

        tests = dict(sorted(self._tests.items()))
        rows = [[test.rpartition("::")[2], *gate] for test, activity in tests.items() for gate in activity.gates]
        lines = [tabulate(rows, ["test", "outcome", "gate", "figures"], disable_numparse=True)] if rows else []
        lines += dict.fromkeys(f"Warning: {text}" for activity in tests.values() for text in activity.warnings)
        replayed, recorded, unused, baselines = (
            sum(getattr(activity, name) for activity in tests.values())
            for name in ("replayed", "recorded", "unused", "baselines_written")
        )
        written = f", {plural(baselines, 'baseline')} written" if baselines else ""
        lines.append(f"{plural(replayed, 'call')} replayed, {recorded:,} recorded{written}.")
        pruning = self._config.getoption("feedback_prune")
        advice = "Delete with --feedback-prune, in a session that passes."
        if unused:
            lines.append(
                f"Pruned {plural(unused, 'unused call')}." if pruning else f"{plural(unused, 'unused call')}. {advice}"
            )
        for file in sorted(self._orphans):
            name = Path(file).relative_to(Path(file).parents[2])
            lines.append(f"Pruned unused {name}." if self._pruned else f"Unused: {name}. {advice}")
        return lines
