"""The gate with no setting, and what may be accepted."""

import re

import pytest

from helpers.forked import run_pytest
from helpers.suites import GOOD, coached, git

pytestmark = pytest.mark.slow

DEFAULT = "def test_it(ablation):\n    ablation.assert_matches_baseline(ablation('experiment.toml'))\n"
COLD = {"models": ["m"], "model": {"m": {"id": "openai/gpt-6-luna", "temperature": 0, "effort": "none"}}}


def first_tasks_need_advice(seen, needy):
    """The others pass at once. The advice repeats the prompt's first line, and "lose 2" fails the first 2 tasks."""
    if seen.text.startswith("Coach"):
        return f"{seen.text.partition(':')[0]}. Say all three."
    number, lost = int(re.search(r"number (\d+)", seen.text)[1]), re.search(r"lose (\d+)", seen.text)
    if number > needy:
        return GOOD
    return "alpha bravo" if lost and number <= int(lost[1]) else coached(seen)


def test_it_says_the_cost_first_pays_only_for_what_can_differ_and_accepts_a_loss_only_on_purpose(
    suite, server, monkeypatch
):
    server.respond = lambda seen: first_tasks_need_advice(seen, needy=10)
    suite.prepare(DEFAULT, 50, critics=["coach.j2"], independent=False)
    output = suite.pytest("--feedback-accept", passed=1)
    assert re.search(r"Recording will take about \d+ calls \(\$.* up to 400 trials for each design", output)
    assert len(server.seen) == 400 + 8 * 10 * 2
    assert int(re.search(r"all the rest would take about (\d+) calls", output)[1]) == pytest.approx(7 * 70, rel=0.1)
    git("init", "--initial-branch", "main")
    git("add", "suite")
    git("commit", "--message", "Start")

    server.seen.clear()
    suite.write("coach.j2", "Coach, and lose 10:\n{{ answer }}")
    baseline = {name for name in suite.files() if name.endswith(".baseline")}
    refusal = suite.pytest("--feedback-accept", failed=1)
    assert "coach is worse than the baseline" in refusal and "--feedback-accept --feedback-allow-worse" in refusal
    assert baseline == {name for name in suite.files() if name.endswith(".baseline")}
    assert len(server.seen) <= 2 * 10 * 2, "it stops once the loss is shown, and pays for no first answer"
    review = ("--feedback-base", "main", "--feedback-markdown", "review.md")
    suite.pytest("--feedback-accept", "--feedback-allow-worse", passed=1)
    assert len(server.seen) == 8 * 10 * 2
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "Recording" not in suite.pytest(*review, passed=1)
    text = (suite.pytester.path / "review.md").read_text()
    assert text.startswith("### feedback-lab: 1 arm worse and accepted anyway\n")


def test_an_edit_that_changes_no_transcript_is_paid_for_only_until_it_is_settled(suite, server):
    server.respond = lambda seen: coached(seen) if re.search(r"^Coach|number 1\.", seen.text) else GOOD
    suite.prepare(DEFAULT, 50, critics=["coach.j2"], independent=False)
    suite.pytest("--feedback-accept", passed=1)
    server.seen.clear()
    suite.write("coach.j2", "Coach very well:\n{{ answer }}")
    assert "identical transcripts" in suite.pytest("--feedback-record", passed=1)
    assert 0 < len(server.seen) < 4


def test_three_tasks_that_cannot_be_sampled_still_make_a_gate_that_can_fail(suite, server):
    server.respond = lambda seen: first_tasks_need_advice(seen, needy=3)
    suite.prepare(DEFAULT, 3, critics=["coach.j2"], independent=False, **COLD)
    assert "repeat" not in suite.pytest("--feedback-accept", passed=1) and len(server.seen) == 9
    suite.write("coach.j2", "Coach kindly:\n{{ answer }}")
    assert "within the margin, so it passes" in suite.pytest("--feedback-record", passed=1)
    suite.write("test_loop.py", DEFAULT.replace("toml'", "toml', inconclusive='fail'"))
    suite.pytest(failed=1)
    suite.write("test_loop.py", DEFAULT)
    suite.write("coach.j2", "Coach, and lose 1:\n{{ answer }}")
    output = suite.pytest("--feedback-record", "--feedback-markdown", "review.md", failed=1)
    assert "beyond the margin, so it fails" in output
    title, _, headline, *_ = (suite.pytester.path / "review.md").read_text().splitlines()
    assert title.endswith("1 arm changed, 1 test failed") and "worse" not in headline and "100.0% to 66.7%" in headline


def test_an_unsettled_claim_of_better_fails_and_stops_once_the_arms_are_shown_to_be_alike(suite, server):
    server.respond = lambda seen: GOOD
    suite.prepare(
        "def test_it(ablation):\n    ablation('experiment.toml').compare('coach', 'verdict').assert_better()", 20
    )
    assert "inconclusive: could not show" in suite.pytest("--feedback-record", failed=1)
    assert 20 < len(server.seen) < 200


def test_a_suite_that_was_recorded_with_one_repeat_replays_and_stays_strict(suite, server):
    test = DEFAULT + "    ablation('experiment.toml').compare('coach', 'verdict').assert_better()\n"
    server.respond = lambda seen: first_tasks_need_advice(seen, needy=7)
    suite.prepare(test.replace("toml'", "toml', max_repeats=1"), 12, independent=False)
    suite.pytest("--feedback-accept", passed=1)
    suite.write("test_loop.py", test)
    calls = len(server.seen)
    assert "has 1 repeat, so its gate can sample no further" in suite.pytest(passed=1) and len(server.seen) == calls
    suite.write("coach.j2", "Coach kindly:\n{{ answer }}")
    assert "inconclusive: could not show" in suite.pytest("--feedback-record", failed=1)


def test_allowing_a_loss_needs_something_to_accept(suite):
    outcome = run_pytest("--feedback-allow-worse")
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR and "Add --feedback-accept" in outcome.stderr.str()
