"""The built-ins and the top-level lab meet the contracts, and the contracts can fail."""

import itertools
import re
from dataclasses import dataclass

import pytest
from hypothesis import given, settings

import feedback_lab
from feedback_lab import critics, history_strategies
from feedback_lab.support.plugins import load_object
from feedback_lab.tasks.datasets import DATASETS
from feedback_lab.testing import check_critic, check_history_strategy, verdicts
from helpers.lab import ROOT, word_tasks

pytestmark = pytest.mark.slow

Escalating = load_object("critics/escalating.py:Escalating", ROOT)
Distinct = load_object("history_strategies/distinct.py:Distinct", ROOT)
PROMPTS = sorted((ROOT / "prompts").glob("*.j2"))


@pytest.mark.parametrize(
    "critic",
    [
        *(kind() for name, kind in critics.BUILT_IN.items() if name not in ("template", "combined")),
        critics.Templated("{{ failed | length }} failed."),
        critics.Combined([critics.KeepPassing(), critics.LLMRubric()], limit=1),
        Escalating(),
        *(critics.LLMRubric(path) for path in PROMPTS),
    ],
)
def test_critics_meet_the_contract(critic):
    check_critic(critic, examples=20)


@pytest.mark.parametrize(
    "strategy",
    [
        *(kind() for kind in history_strategies.BUILT_IN.values()),
        history_strategies.Truncated(max_tokens=50),
        history_strategies.Truncated(last=2, max_tokens=400),
        history_strategies.Summarized(last=1),
        history_strategies.Hybrid(budget=50),
        Distinct(),
    ],
)
def test_strategies_meet_the_contract(strategy):
    check_history_strategy(strategy, examples=30)


@dataclass(frozen=True)
class Peeking:
    blind = True

    async def __call__(self, context):
        return (await context.ask(f"Review, given {context.findings}")).text


def test_the_contracts_catch_breaches():
    counter = itertools.count()
    for breach, check in {
        "reveals a requirement": lambda: check_critic(Peeking()),
        "not feedback": lambda: check_critic(lambda context: ""),
        "a rerun would pay again": lambda: check_critic(lambda context: f"Note {next(counter)}"),
        "dropped the task": lambda: check_history_strategy(lambda context: context.replay(context.turns)[-2:]),
        "end with a user message": lambda: check_history_strategy(lambda context: context.replay(context.turns)[:-1]),
        "over its 5": lambda: check_history_strategy(history_strategies.Full(), max_tokens=5),
    }.items():
        with pytest.raises(AssertionError, match=breach):
            check()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(verdicts())
def test_generated_verdicts_are_consistent(verdict):
    assert verdict.passed == all(finding.satisfied for finding in verdict.findings) == (verdict.score == 1)


def third_prompt(tmp_path, critic, history):
    """After an attempt that has alpha and bravo, and one that has only charlie."""

    def actor(messages):
        return "alpha bravo" if len(messages) == 1 else "just charlie"

    experiment = feedback_lab.Experiment(
        word_tasks(1), [actor], critics=[critic], histories=[history], k=3, independent=False
    )
    [episode] = feedback_lab.run(experiment, tmp_path).episodes()
    return [message["content"] for message in episode.attempts[2].prompt]


def test_one_at_a_time_names_one_failure_and_owns_up_to_regressions(tmp_path):
    _, _, first, _, second = third_prompt(tmp_path, "one-at-a-time", "full")
    assert "charlie" in first
    assert second.startswith("Your last change broke this") and "alpha" in second and "bravo" not in second


def test_best_so_far_returns_to_the_better_attempt(tmp_path):
    assert third_prompt(tmp_path, "diagnostics", "best-so-far")[1::2] == ["alpha bravo"]


def test_changes_shows_the_last_edit(tmp_path):
    _, answer, feedback = third_prompt(tmp_path, "verdict", "changes")
    assert answer == "just charlie"
    assert "\n-alpha bravo\n+just charlie\n" in feedback


def test_the_ledger_lists_what_to_keep_and_what_was_lost(tmp_path):
    _, answer, feedback = third_prompt(tmp_path, "verdict", "ledger")
    assert answer == "just charlie"
    assert re.search(
        r'keep it that way:\n- Contains "charlie"\n\n.*since lost:\n- Contains "alpha"\n- Contains "bravo"', feedback
    )


@pytest.mark.parametrize("name", ["critic-prompts", "histories"])
def test_the_labs_experiments_run(lab, server, name):
    settings = {**vars(feedback_lab.Experiment.load(ROOT / "experiments" / f"{name}.toml")), "repeats": 1}
    settings["tasks"] = {"path": settings["tasks"], "limit": 2}
    result = feedback_lab.run(feedback_lab.Experiment(**settings), "out")
    assert result.complete and len(result.arms) == {"critic-prompts": 6, "histories": 9}[name]
    assert len({each.attempts[2].prompt.__repr__() for each in result.episodes(task="refund")}) >= 5


@pytest.mark.parametrize(
    "path",
    [ROOT / "experiments" / f"{name}.toml" for name in DATASETS],
    ids=lambda path: path.stem,
)
def test_each_benchmarks_experiment_follows_the_studys_protocol(lab, server, path):
    settings = {**vars(feedback_lab.Experiment.load(path)), "tasks": word_tasks(1)}
    protocol = feedback_lab.run(feedback_lab.Experiment(**settings), "out").data["protocol"]
    assert (protocol["k"], protocol["horizon"], protocol["layout"]) == (5, True, "single")


def test_the_contracts_take_the_names_that_an_experiment_takes(lab):
    lab.write("coach.j2", "Mend this: {{ answer }}")
    check_critic("coach.j2", examples=3)
    check_history_strategy("truncated", examples=3)
    with pytest.raises(AssertionError, match="over its 1"):
        check_history_strategy("full", max_tokens=1, examples=10)
    with pytest.raises(feedback_lab.InputError, match=r"lost\.j2"):
        check_critic("lost.j2")
