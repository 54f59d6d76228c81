"""A judge that slips must not make each attempt a lottery ticket."""

import random
import re
import threading

import pytest

from helpers.lab import CLAUDE, GPT
from helpers.suites import Suite

TASKS = [{"id": f"t{n}", "prompt": f"Task {n}.", "rubric": "Is right"} for n in range(60)]


class World:
    """The judge passes a quarter of wrong answers. "reword" never mends one, and "mend" mends a third of the tasks."""

    def __init__(self):
        self.asked, self.lock = {}, threading.Lock()

    def __call__(self, seen):
        if "<criterion" in seen.text:
            answer = re.search(r"<answer>\n(.*)", seen.text)[1]
            with self.lock:
                time = self.asked[answer] = self.asked.get(answer, 0) + 1
            met = answer.startswith("right") or random.Random(f"{answer} {time}").random() < 0.25
            return f'{{"reason": "so it seems", "met": {str(met).lower()}}}'
        task, told = int(re.search(r"Task (\d+)", seen.text)[1]), seen.messages[-1]["content"]
        if "Reword" in told:
            return f"wrong {task}, wording {len(seen.messages)}"
        return f"right {task}" if "Mend" in told and task % 3 == 0 else f"wrong {task}"


def lottery(lab, server, tasks=TASKS, **settings):
    server.respond = world = World()
    lab.write("critics.py", "def reword(context):\n    return 'Reword.'\ndef mend(context):\n    return 'Mend.'\n")
    usual = {"critics": ["critics.py:reword", "critics.py:mend"], "k": 5, "independent": False, "judge": CLAUDE}
    lab.experiment(tasks, **{**usual, **settings})
    return world


@pytest.mark.parametrize("flags", [(), ("--until-decided",), ("--batch",)])
def test_a_design_that_only_rewords_is_not_named(lab, server, flags):
    lottery(lab, server)
    said = lab.run(*flags).words
    report = lab.report()
    reword, mend = report["arms"]
    assert reword["seq"][-1]["value"] > mend["seq"][-1]["value"]
    assert report["recommendation"]["arm"] == mend["name"]
    assert (
        "reword passed more often, but many of its passes failed when they were graded again" in said
        and "confirmed" in said
    )
    assert lab.cli("compare", "out", "reword", "mend", "--format", "json").json["difference"] < 0
    assert lab.report(lab.imported(lab.log(), 5))["recommendation"]["arm"] == mend["name"]


def test_the_best_of_several_noisy_scores_is_not_taken_for_partial_credit(lab, server):
    def respond(seen):
        if "<criterion" not in seen.text:
            return f"wording {len(seen.messages)}" if "Reword" in seen.text else "mended" * ("Mend" in seen.text) + "."
        with world.lock:
            time = world.asked[seen.text] = world.asked.get(seen.text, 0) + 1
        met = ("mended" in seen.text and "Rule 0" in seen.text) or random.Random(f"{seen.text}{time}").random() < 0.25
        return f'{{"reason": "so it seems", "met": {str(met).lower()}}}'

    world = lottery(lab, server, [task | {"rubric": [f"Rule {n}" for n in range(8)]} for task in TASKS[:15]])
    server.respond = respond
    lab.run()
    reword, mend = lab.report()["arms"]
    assert reword["score"][-1]["value"] > mend["score"][-1]["value"]
    assert reword["shipped_score"]["value"] < mend["shipped_score"]["value"]
    assert lab.report()["recommendation"]["arm"] != reword["name"]


def test_only_passes_that_decide_are_graded_again_once_and_for_all(lab, server):
    world = lottery(lab, server)
    lab.run()
    log, calls = lab.log(), len(server.seen)
    for line in log:
        times = {None: [1], True: [3], False: [2, 3]}[line.get("confirmed")]
        assert world.asked[line["answer"]] in times
        assert ("confirmed" in line) == (line["passed"] and line["attempt"] > 1)
    assert lab.report()["spent"]["calls"] == calls
    # A loop in production would not make these calls.
    assert all(line["usage"].get("judge", {"calls": 0})["calls"] <= 1 for line in log)
    lab.run()
    assert len(server.seen) == calls


@pytest.mark.parametrize("settings", [{"confirmations": 0}, {"critics": ["critics.py:mend"]}])
def test_nothing_is_graded_again_when_it_is_switched_off_or_nothing_is_compared(lab, server, settings):
    world = lottery(lab, server, TASKS[:9], **settings)
    lab.run()
    assert set(world.asked.values()) == {1}


def test_the_forecast_and_the_budget_count_the_second_opinions(lab, server):
    def forecast():
        return lab.run("--dry-run", "--format", "json").json["new_calls"]

    lottery(lab, server, TASKS[:12], confirmations=0)
    without = forecast()
    world = lottery(lab, server, TASKS[:12])
    assert forecast()["value"] > without["value"] and forecast()["high"] == without["high"] + 12 * 2 * 2
    lottery(lab, server, TASKS[:12], confirmations=0)
    lab.run()
    before = len(server.seen)
    lottery(lab, server, TASKS[:12])
    server.respond, expected = world, forecast()
    lab.run("--max-new-cost", 0, expect=3)
    assert len(server.seen) == before
    lab.run()
    assert 0 < len(server.seen) - before <= expected["high"] and forecast()["high"] == 0


def test_a_judge_that_fails_the_second_time_gives_an_error_and_no_score(lab, server):
    world = lottery(lab, server, TASKS[:1], critics=["critics.py:mend"], confirmations=1)
    server.respond = lambda seen: "No idea." if "right 0" in world.asked else world(seen)
    lab.run(expect=3)
    assert lab.report()["arms"][0]["errors"] == 1


def test_comparing_models_on_rubrics_needs_a_named_judge(lab, server):
    lab.experiment(TASKS[:2], models=[GPT, CLAUDE])
    assert 'judge = "PROVIDER/MODEL"' in lab.run(expect=2).words and not server.seen


def test_models_have_their_first_answers_graded_again(lab, server):
    lottery(lab, server, TASKS[:12], models=[GPT, "openai/gpt-6-sol"], k=1)
    lab.run()
    assert {"confirmed" in line for line in lab.log() if line["passed"]} == {True}


@pytest.mark.slow
def test_a_recording_without_second_opinions_still_replays_and_says_so(pytester, server):
    suite = Suite(pytester)
    suite.write("test_loop.py", "def test_it(ablation):\n    assert ablation('experiment.toml').complete\n")
    lottery(suite, server, TASKS[:6], confirmations=0)
    suite.pytest("--feedback-record", passed=1)
    lottery(suite, server, TASKS[:6])
    assert "lacks the calls that grade" in " ".join(suite.pytest(passed=1).split())
    suite.pytest("--feedback-record", passed=1)
    assert "lacks the calls" not in " ".join(suite.pytest(passed=1).split())
