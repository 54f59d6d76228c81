"""The `ablation` fixture. Pytest loads this in every suite, so it imports nothing heavy until it is used."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from feedback_lab.pytest_plugin.activity import ACTIVITY, Activity
from feedback_lab.pytest_plugin.base_branch import BASE, BaseBranch
from feedback_lab.pytest_plugin.summary import Summary
from feedback_lab.support.garbage import collecting_seldom

if TYPE_CHECKING:
    from feedback_lab.pytest_plugin.fixture import Ablation


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("feedback-lab").addoption
    add("--feedback-record", action="store_true", help="call models for whatever is not yet recorded")
    add("--feedback-reuse", action="append", default=[], metavar="DIR", help="while recording, copy this run's calls")
    add("--feedback-update", action="store_true", help="accept each result as its test's new baseline")
    add("--feedback-prune", action="store_true", help="delete recordings that no test uses")
    add("--feedback-accept", action="store_true", help="record, update and prune: after an edit, or after a merge")
    add("--feedback-allow-worse", action="store_true", help="accept a result even if it is shown to be worse")
    add("--feedback-base", metavar="BRANCH", help="show how each result differs from this branch's baseline")
    add("--feedback-markdown", type=Path, metavar="FILE", help="write a summary for reviewers here")


def pytest_configure(config: pytest.Config) -> None:
    options = config.option
    if options.feedback_accept:
        options.feedback_record = options.feedback_update = options.feedback_prune = True
    if options.feedback_allow_worse and not options.feedback_update:
        raise pytest.UsageError("--feedback-allow-worse lets a loss become the baseline. Add --feedback-accept.")
    if options.feedback_base is not None:
        config.stash[BASE] = BaseBranch.named(options.feedback_base, config.invocation_params.dir)
    config.pluginmanager.register(Summary(config), "feedback-lab-summary")


@contextmanager
def _importing_plainly(config: pytest.Config) -> Iterator[None]:
    """pytest would rewrite the asserts of every module in a plug-in's package, which only slows their import."""
    finders = sys.meta_path
    hook: object = config.pluginmanager.rewrite_hook
    places = [(place, finder) for place, finder in enumerate(finders) if finder is hook]
    finders[:] = [finder for finder in finders if finder is not hook]
    try:
        yield
    finally:
        for place, finder in places:
            finders.insert(place, finder)


@pytest.fixture
def ablation(request: pytest.FixtureRequest) -> Iterator["Ablation"]:
    """Runs an experiment from its recorded calls: `result = ablation("experiment.toml")`."""
    with collecting_seldom(), _importing_plainly(request.config):
        from feedback_lab.pytest_plugin.fixture import Ablation
        from feedback_lab.results.gates.outcomes import listener

    activity = request.node.stash[ACTIVITY] = Activity()
    fixture = Ablation(request.node, activity)
    listening = listener.set(fixture.note_gate)
    yield fixture
    listener.reset(listening)
    fixture.finish()
