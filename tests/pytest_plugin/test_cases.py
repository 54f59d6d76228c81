"""Cases and pins, in real pytest sessions."""

import json
import os
import textwrap

import pytest

from feedback_lab import Loop
from helpers.lab import CLAUDE, GPT, word_tasks
from helpers.server import Say
from helpers.suites import GOOD, coached

RECORD = "--feedback-record"
BAD_COACH = "Coach badly:\n{{ answer }}"
CASE = 'ablation.case("experiment.toml", "coach", task="t1", answers=["alpha bravo"], samples=4)'


def suite_of(*assertions, case=CASE):
    return f"def test_it(ablation):\n    case = {case}\n" + "".join(f"    case.{each}\n" for each in assertions)


def each_of(*assertions, case=CASE):
    return "\n".join(
        suite_of(each, case=case).replace("test_it", f"test_{number}") for number, each in enumerate(assertions)
    )


@pytest.fixture
def no_keys(monkeypatch):
    return lambda: [monkeypatch.delenv(name, raising=False) for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY")]


def test_a_case_goes_from_red_to_green_by_an_edit_of_the_prompt_and_replays_with_no_key(suite, server, no_keys):
    suite.prepare(suite_of('assert_repairs("charlie")', "assert_breaks_nothing()", 'assert_feedback(contains="three")'))
    suite.write("coach.j2", BAD_COACH)
    red = suite.pytest(RECORD, failed=1)
    assert "the revision repairs charlie. That holds in only 0 of 4 samples, and must hold in 4." in red
    assert "Drop a word." in red
    assert "-alpha bravo" in red.replace(" +", "+").replace("- ", "-")
    assert "Sample 2" not in red, "samples that are the same are shown once"
    assert "case.py" not in red
    assert len(server.seen) == 8, "the given answer costs nothing"

    suite.write("coach.j2", "Coach well:\n{{ answer }}")
    assert "--feedback-record" in suite.pytest(failed=1)
    suite.pytest(RECORD, passed=1)
    no_keys()
    server.seen.clear()
    assert "4 of 4 samples" in suite.pytest(passed=1)
    assert not server.seen


def test_at_least_is_a_share_of_the_samples(suite, server):
    advice = iter(["Say all three."] * 7 + ["Drop a word."] * 3)
    server.respond = lambda seen: next(advice) if seen.text.startswith("Coach") else coached(seen)
    claims = ("assert_repairs(at_least=0.7)", "assert_repairs(at_least=0.71)", "assert_breaks_nothing(at_least=0.7)")
    suite.prepare(each_of(*claims, case=CASE.replace("=4", "=10")))
    out = suite.pytest(RECORD, passed=2, failed=1)
    assert "repairs every failure. That holds in only 7 of 10 samples, and must hold in 8." in out
    assert len(server.seen) == 20, "tests of one case share its calls"


def test_a_case_starts_at_any_depth_and_shows_what_the_history_keeps(suite, server):
    case = 'ablation.case("experiment.toml", "coach/{}", task="t1", answers=["zulu", "yankee", "alpha"], samples=1)'
    tests = [
        suite_of('assert_prompt(contains="zulu", max_tokens=500)', case=case.format("full")),
        suite_of('assert_prompt(contains="alpha", not_contains="zulu")', case=case.format("truncated")),
        suite_of('assert_prompt(contains="zulu")', case=case.format("truncated")),
        suite_of("assert_prompt(max_tokens=3)", case=case.format("full")),
    ]
    source = "\n".join(each.replace("test_it", f"test_{n}") for n, each in enumerate(tests))
    suite.prepare(source, histories=["full", "truncated"])
    out = suite.pytest(RECORD, passed=2, failed=2)
    assert "the prompt meets contains='zulu'. That holds in only 0 of 1 sample" in out
    assert "the prompt meets max_tokens=3. That holds in only 0 of 1 sample" in out
    assert "Task number 1." in out


def test_feedback_can_be_judged_by_a_rubric_and_by_a_function(suite, server, no_keys):
    def respond(seen):
        if "Is polite" in seen.text or "Is rude" in seen.text:
            assert "Say all three." in seen.text
            return json.dumps({"reason": "So it reads.", "met": "Is polite" in seen.text})
        return coached(seen)

    server.respond = respond
    claims = ('assert_feedback(rubric="Is polite")', 'assert_feedback(rubric="Is rude")')
    suite.prepare(each_of(*claims, "assert_feedback(python=lambda answer: 'three' in answer)"), judge={"model": GPT})
    assert "rubric='Is rude'" in suite.pytest(RECORD, passed=2, failed=1)
    assert len(server.seen) == 8 + 2, "the same feedback is judged once"
    no_keys()
    suite.pytest(passed=2, failed=1)


@pytest.mark.parametrize(("advice", "outcome"), [("Say all three.", "passed"), ("It is 4,812 euros.", "failed")])
def test_a_leak_of_the_reference_fails(suite, server, advice, outcome):
    server.respond = lambda seen: advice if seen.text.startswith("Coach") else "No idea."
    task = {"id": "t1", "prompt": "What is the total?", "reference": "4,812 euros", "contains": "4,812"}
    suite.prepare(suite_of("assert_no_leak()"), tasks=[task])
    out = suite.pytest(RECORD, **{outcome: 1})
    assert ("it quotes what is hidden" in out) == (outcome == "failed")


def test_cases_take_their_own_tasks_and_work_with_parametrize_and_xdist(suite, server):
    source = """
        import pytest

        @pytest.mark.parametrize("word", ["alpha", "bravo", "charlie"])
        def test_it(ablation, word):
            task = {"prompt": "Say it.", "requirements": [{"id": "word", "contains": word}]}
            ablation.case("experiment.toml", "coach", task=task, answers=["zulu"], samples=2).assert_repairs("word")
    """
    suite.prepare(textwrap.dedent(source))
    suite.pytest(RECORD, "-n", "2", new_interpreter=True, passed=3)
    assert len(server.seen) == 4, "the three cases send the same requests"
    assert suite.pytest("-n", "2", new_interpreter=True, passed=3).count("2 of 2 samples") == 3
    assert len(server.seen) == 4


def test_models_that_never_vary_are_sampled_once(suite, server):
    suite.prepare(
        suite_of("assert_repairs()", case=CASE.replace("coach", "coach@cold")),
        models=["cold", CLAUDE],
        model={"cold": {"id": GPT, "temperature": 0, "effort": "none"}},
    )
    assert "1 of 1 sample" in suite.pytest(RECORD, passed=1)
    assert len(server.seen) == 2


def test_after_a_rollback_the_feedback_is_what_the_actor_saw(suite):
    case = 'ablation.case("experiment.toml", task="t1", answers=["alpha bravo", "zulu"], samples=1)'
    claim = 'assert_feedback(contains="charlie", not_contains="bravo")'
    suite.prepare(suite_of(claim, case=case), critics=["diagnostics"], histories=["rollback"])
    suite.pytest(RECORD, passed=1)


def test_to_trade_one_finding_for_another_is_no_repair_and_its_pin_can_be_mended(suite, server):
    def respond(seen):
        if seen.text.startswith("Coach"):
            return "Remove it." if "well" in seen.text else "Reword it."
        return "TODO" if len(seen.messages) == 1 else "Done." if "Remove" in seen.text else "FIXME"

    server.respond = respond
    suite.write(
        "lint.py", 'def lint(answer):\n    return {w: False for w in ("TODO", "FIXME") if w in answer} or True\n'
    )
    task = {"id": "t1", "prompt": "Write.", "requirements": [{"id": "lint", "python": "lint.py:lint"}]}
    suite.prepare("", tasks=[task])
    suite.write("coach.j2", BAD_COACH)
    os.chdir(suite.folder)
    suite.run()
    suite.write("test_loop.py", suite.cli("pin", "out", "t1", "--arm", "coach").out)
    assert "fails lint/FIXME" in suite.pytest(RECORD, failed=1)
    suite.write("coach.j2", "Coach well:\n{{ answer }}")
    suite.pytest(RECORD, passed=1)


def test_plain_text_in_place_of_a_structured_output_is_no_valid_call(suite, server):
    server.respond = lambda seen: Say(None, calls=[("answer", "{}")])
    case = 'ablation.case("experiment.toml", task="t1", answers=["junk"], samples=1)'
    suite.write("schema.json", '{"type": "object"}')
    settings = {"critics": ["diagnostics"], "output": {"schema": "schema.json"}}
    suite.prepare(suite_of('assert_repairs("valid-call")', case=case), [{"id": "t1", "prompt": "Go."}], **settings)
    suite.pytest(RECORD, passed=1)


def test_a_budget_stops_a_case(suite, server):
    suite.prepare(suite_of("assert_repairs()", case=CASE.replace("=4", "=200, max_cost=0.001")))
    assert "what was paid for is kept. The budget (max_cost=0.001)" in suite.pytest(RECORD, failed=1)
    assert len(server.seen) < 2 * 200


def test_a_case_that_could_not_fail_or_makes_no_sense_is_refused(suite, server):
    refused = {
        (CASE.replace('"t1"', '"t11"'), "samples"): "has no task 't11'",
        (CASE.replace('"coach", ', ""), "samples"): "has several arms",
        (CASE.replace('["alpha bravo"]', '"alpha"'), "samples"): "answers must list the attempts so far",
        (CASE.replace("alpha bravo", GOOD), "samples"): "answer 1 counts as a pass",
        (CASE.replace("=4", "=0"), "samples"): "samples is 0. Keep it",
        (CASE, "assert_feedback()"): "assert_feedback needs a check",
        (CASE, "assert_feedback(contain='x')"): "there is no check 'contain'. Did you mean 'contains'?\n",
        (CASE, "assert_feedback(max_words='few')"): "the assertion, check max_words",
        (CASE, "assert_repairs('alpha')"): "'alpha bravo', meets alpha",
        (CASE, "assert_repairs('charly')"): "no requirement 'charly'",
        (CASE, "assert_repairs(at_least=90)"): "It is a share of the samples.",
        (CASE, "assert_repairs(['alpha'])"): "Give each requirement by itself",
        (CASE, "assert_feedback(contains=None, max_words=9)"): "contains is None",
        (CASE, "assert_feedback(requirements=[{'contains': 'a'}, {'contains': 'z', 'held_out': True}])"): "held_out",
        (CASE, "assert_prompt(max_tokens='9')"): "max_tokens is",
        (CASE, "assert_no_leak()"): "nothing to leak",
    }
    tests = (suite_of(claim, case=case).replace("test_it", f"test_{n}") for n, (case, claim) in enumerate(refused))
    suite.prepare("\n".join(tests))
    out = suite.pytest(RECORD, failed=len(refused))
    assert [message for message in refused.values() if message not in out] == []
    assert "Traceback" not in out
    assert "feedback_lab/" not in out


def test_a_pin_of_a_run_fails_for_nothing_and_passes_once_the_design_is_mended(suite, server, no_keys):
    suite.prepare("", repeats=2)
    suite.write("coach.j2", BAD_COACH)
    os.chdir(suite.folder)
    suite.run()
    printed = suite.cli("pin", "out", "t2", "--arm", "coach", "--attempt", "2").out
    assert printed.splitlines()[0].endswith("pytest --feedback-record --feedback-reuse out")
    suite.write("test_loop.py", printed)
    server.seen.clear()
    assert "the revision breaks nothing" in suite.pytest(RECORD, "--feedback-reuse", "out", failed=1)
    assert len(server.seen) == 2 * (10 - 2), "the run's own two samples are not paid for again"

    suite.write("coach.j2", "Coach well:\n{{ answer }}")
    suite.pytest(RECORD, passed=1)
    no_keys()
    suite.pytest(passed=1)


def test_a_pin_of_a_production_log_carries_its_task(suite, server):
    awkward = "alpha bravo '''\"\"\" \\N{x} {0} \x1b[31m\u2028é " + "long " * 60
    server.respond = lambda seen: awkward if seen.text == "A live request." else coached(seen)
    suite.prepare("")
    suite.write("coach.j2", BAD_COACH)
    os.chdir(suite.folder)
    task = word_tasks(1)[0] | {"id": "-live/1", "prompt": "A live request."}
    Loop.load("experiment.toml", "coach", log="live.jsonl").run(task)
    assert suite.cli("import", "live.jsonl", "--k", "2", "--out", "live").status == 0

    suite.write("test_loop.py", suite.cli("pin", "--", "live", "-live/1").out)
    server.seen.clear()
    assert "fails alpha" in suite.pytest(RECORD, failed=1)
    assert awkward.strip() in server.seen[0].text
    suite.write("coach.j2", "Coach well:\n{{ answer }}")
    suite.pytest(RECORD, passed=1)


def test_a_pin_of_another_tools_log_runs_the_experiments_task_and_design(suite):
    suite.prepare("", critics=["coach.j2"])
    os.chdir(suite.folder)
    lines = [
        {"arm": "prod", "task": "t1", "attempt": n, "passed": False, "answer": answer, "input": "Task number 1."}
        | {"requirements": {word: word in answer for word in GOOD.split()}}
        for n, answer in enumerate(["alpha bravo", "bravo"], 1)
    ]
    suite.write("test_loop.py", suite.cli("pin", suite.imported(lines, 2), "t1").out)
    suite.pytest(RECORD, passed=1)
    assert "input" not in json.dumps(suite.log("imported"))


def test_a_pin_says_what_it_cannot_find(suite):
    suite.prepare("")
    os.chdir(suite.folder)
    suite.run()
    for flags, message in [
        (["t11", "--arm", "coach"], "there is no task 't11'"),
        (["t1"], "Name the arm that made the revision"),
        (["t1", "--arm", "coach", "--attempt", "1"], "Give --attempt from 2 to 2."),
        (["t1", "--arm", "coach", "--repeat", "9"], "no such repeat"),
    ]:
        output = suite.cli("pin", "out", *flags)
        assert (output.status, output.out) == (2, "")
        assert message in output.words
