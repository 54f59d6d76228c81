"""The `ablation` fixture. Pytest loads this in every suite, so it imports nothing heavy until it is used."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from feedback_lab.pytest_plugin.summary import ACTIVITY, Activity, Summary

if TYPE_CHECKING:
    from feedback_lab.pytest_plugin.fixture import Ablation


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("feedback-lab")
    group.addoption("--feedback-record", action="store_true", help="call models for whatever is not yet recorded")
    group.addoption(
        "--feedback-reuse",
        action="append",
        default=[],
        metavar="DIR",
        help="while recording, copy calls from this run directory",
    )
    group.addoption("--feedback-update", action="store_true", help="accept each result as its test's new baseline")
    group.addoption("--feedback-prune", action="store_true", help="delete recordings that no test uses")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Summary(config), "feedback-lab-summary")


@pytest.fixture
def ablation(request: pytest.FixtureRequest) -> Iterator["Ablation"]:
    """Runs an experiment from its recorded calls: `result = ablation("experiment.toml")`."""
    from feedback_lab.pytest_plugin.fixture import Ablation
    from feedback_lab.results.gates.outcomes import listener

    activity = request.node.stash[ACTIVITY] = Activity()
    fixture = Ablation(request.node, activity)
    listening = listener.set(fixture.note_gate)
    yield fixture
    listener.reset(listening)
    fixture.finish()
