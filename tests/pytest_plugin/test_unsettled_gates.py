"""Gates with too little evidence, which sample further or only warn."""

import random
import re

import pytest

import feedback_lab
from helpers.suites import GOOD, coached

pytestmark = pytest.mark.slow

TASKS, CALLS_IN_A_REPEAT = 20, 60


def baseline_test(margin=0.05, **settings):
    run = f"ablation('experiment.toml', **{settings})"
    return f"def test_it(ablation):\n    ablation.assert_matches_baseline({run}, margin={margin})\n"


@pytest.fixture
def accepted(suite, server):
    """Any wording gives the same results, but "lazily" loses some of them."""
    chance = random.Random(0)

    def respond(seen):
        if seen.text.startswith("Coach"):
            return f"{seen.text.partition(':')[0]}. Say all three."
        if "lazily" in seen.text:
            return "alpha bravo" if int(re.search(r"\d+", seen.text)[0]) <= 7 else GOOD
        return f"{coached(seen)} {chance.random()}"

    def accept(test, **settings):
        server.respond = respond
        suite.prepare(test, TASKS, critics=["coach.j2"], independent=False, **settings)
        return suite.pytest("--feedback-accept", passed=1)

    return accept


def test_a_harmless_edit_is_sampled_until_it_is_settled_and_replays_the_same(suite, server, accepted):
    accepted(baseline_test(max_repeats=10))
    assert len(server.seen) == 10 * CALLS_IN_A_REPEAT
    suite.write("coach.j2", "Coach very well:\n{{ answer }}")
    recording = suite.pytest("--feedback-record", passed=1)
    gate = re.search(r"passed .* 20 tasks run (\d+) times", recording)
    assert 1 < int(gate[1]) < 10
    # First answers are the baseline's, so each trial pays only for its critic and its revision.
    assert len(server.seen) == 10 * CALLS_IN_A_REPEAT + int(gate[1]) * TASKS * 2
    assert gate[0] in suite.pytest("--feedback-prune", passed=1)
    assert "is not recorded" in suite.pytest("--feedback-update", failed=1)
    assert "Measured on 20 tasks run 10 times" in suite.pytest("--feedback-accept", passed=1)
    assert len(server.seen) == 10 * CALLS_IN_A_REPEAT + 10 * TASKS * 2


def test_a_gate_that_stops_early_has_the_interval_of_a_run_with_as_many_repeats(suite, monkeypatch):
    monkeypatch.chdir(suite.folder)
    run = "ablation('experiment.toml', max_repeats=10)"
    suite.prepare(f"def test_it(ablation):\n    {run}.compare('coach', 'verdict').assert_better()", 4)
    low, repeats = re.search(
        r"\[(\S+), .* 4 tasks run (\d+) times", suite.pytest("--feedback-record", passed=1)
    ).groups()
    assert 1 < int(repeats) < 10
    suite.prepare(tasks=4, repeats=int(repeats))
    suite.run(out=suite.folder / "out")
    here = feedback_lab.load(suite.folder / "out").compare("coach", "verdict").other_scope
    assert here["scope"] == "these tasks" and float(low) == pytest.approx(100 * here["low"], abs=0.05)


def test_sampling_stops_at_the_cap_or_at_the_repeats_that_the_baseline_has(suite, server, accepted):
    accepted(baseline_test(max_repeats=2))
    suite.write("coach.j2", "Coach very well:\n{{ answer }}")
    suite.write("test_loop.py", baseline_test(max_repeats=9))
    output = suite.pytest("--feedback-record", failed=1)
    assert re.search(r"inconclusive .* 20 tasks run 2 times", output) and "has 2 repeats" in output
    assert len(server.seen) == 2 * CALLS_IN_A_REPEAT + 2 * TASKS * 2


def test_max_cost_covers_all_the_repeats_together(suite, server):
    price = {"m": {"id": "openai/gpt-6-luna", "max_tokens": 20, "price": {"input": 1000, "output": 0}}}
    test = "def test_it(ablation):\n    result = ablation('experiment.toml', max_repeats=40, max_cost=4)\n"
    suite.prepare(
        test + "    result.compare('coach', 'verdict', metric='seq@1').assert_better()", 5, models=["m"], model=price
    )
    assert "Recording stopped, and what was paid for is kept" in suite.pytest("--feedback-record", failed=1)
    costs = [float(cost) for text in suite.files().values() for cost in re.findall(r'"cost": ([\d.]+)', text)]
    assert len(costs) == len(server.seen) > 5 * 5 and 3 < sum(costs) <= 4


def test_models_that_always_answer_alike_are_not_sampled_again(server, accepted):
    model = {"m": {"id": "openai/gpt-6-luna", "temperature": 0, "effort": "none"}}
    assert "max_repeats is ignored" in accepted(baseline_test(max_repeats=5), models=["m"], model=model)
    assert len(server.seen) == CALLS_IN_A_REPEAT


def test_inconclusive_can_warn_but_a_loss_that_is_shown_still_fails(suite, accepted):
    accepted(baseline_test(margin=0.2, max_repeats=1))
    suite.write("coach.j2", "Coach very well:\n{{ answer }}")
    suite.write("test_loop.py", baseline_test(max_repeats=1))
    assert 'add inconclusive="warn"' in suite.pytest("--feedback-record", failed=1)
    suite.write("test_loop.py", baseline_test(inconclusive="warn"))
    output = suite.pytest(passed=1)
    assert "inconclusive (warns)" in output and "InconclusiveGate: inconclusive: could not show" in output
    suite.write("coach.j2", "Coach lazily:\n{{ answer }}")
    suite.write("test_loop.py", baseline_test(margin=0.2, inconclusive="warn"))
    assert "Only the size of the loss is open" in suite.pytest("--feedback-record", failed=1)


def test_a_bad_setting_costs_no_call(suite, server):
    settings = [{"inconclusive": "warns"}, {"max_repeats": 2.5}]
    suite.prepare("".join(baseline_test(**each).replace("test_it", f"test_{n}") for n, each in enumerate(settings)))
    output = suite.pytest("--feedback-accept", failed=2)
    assert "Did you mean 'warn'?" in output and "max_repeats is 2.5" in output and not server.seen


def test_compare_writes_markdown_and_can_warn(suite, server, monkeypatch):
    monkeypatch.chdir(suite.folder)
    suite.prepare(tasks=TASKS)
    suite.run(out="old")
    suite.write("coach.j2", "Coach badly:\n{{ answer }}")
    suite.run(out="new")
    command = ["compare", "new", "coach", "coach", "--against", "old", "--format", "markdown", "--gate", "not-worse"]
    worse = suite.cli(*command, "--inconclusive", "warn")
    assert worse.status == 1 and worse.out.startswith("### feedback-lab: worse\n")
    expected = ("Seq@2 went from 100.0% to 0.0%", "| Cost of a task", "lost (20)", "-Coach well:\n+Coach badly:")
    assert all(text in worse.out for text in expected)
    command[2:4] = ["verdict", "verdict"]
    assert suite.cli(*command).status == 1
    unsettled = suite.cli(*command, "--inconclusive", "warn")
    assert unsettled.status == 0 and "Warning: inconclusive" in unsettled.err and "| Seq@2" in unsettled.out
