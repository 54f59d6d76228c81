"""Figures are of the answer that ships, and a revision is set against the answer that it revised."""

import pytest

import feedback_lab
from feedback_lab import Experiment, Loop

WORDS = [{"id": word, "contains": word} for word in ("apple", "bread", "cheese")]


def saying(*answers):
    """An actor that gives these answers in turn. The critic below tells it the attempt's number."""

    def actor(messages):
        told = [int(word[1:]) for each in messages for word in each["content"].split() if word.startswith("#")]
        return answers[max(told, default=0)]

    return actor


def counting(context):
    return f"Try again. #{context.attempt}"


def run(lab, actor, task, **settings):
    experiment = Experiment([{"id": "t", **task}], [actor], critics=[counting], independent=False, **settings)
    return feedback_lab.run(experiment, "out"), Loop.load(experiment).run(task)


def test_held_out_figures_are_of_the_answer_that_a_loop_returns(lab):
    task = {"prompt": "Shop.", "requirements": [*WORDS, {"contains": "please", "held_out": True}]}
    result, outcome = run(lab, saying("apple bread", "apple please"), task, k=2)
    assert outcome.answer == "apple bread"
    assert result.data["arms"][0]["held_out"]["held_out"]["last"] == 0


@pytest.mark.parametrize("threshold", [{}, {"threshold": 0.5}])
def test_an_answer_that_keeps_a_critical_ban_ships_before_one_that_scores_more(lab, threshold):
    ban = {"id": "ban", "not_contains": "refund", "critical": True}
    task = {"prompt": "Shop.", "requirements": [*WORDS, {"contains": "dates"}, ban], **threshold}
    result, outcome = run(lab, saying("apple", "apple bread cheese refund"), task, k=2)
    assert outcome.answer == "apple" and not outcome.passed
    assert result.data["arms"][0]["shipped_score"]["value"] == pytest.approx(0.4)
    assert lab.report(lab.imported(lab.log(), 2))["arms"][0]["shipped_score"]["value"] == pytest.approx(0.4)


def test_best_so_far_goes_back_to_the_answer_that_keeps_a_critical_ban(lab):
    ban = {"not_contains": "refund", "critical": True}
    task = {"prompt": "Shop.", "requirements": [*WORDS, ban]}
    _, outcome = run(lab, saying("nothing", "apple bread refund", "no"), task, k=3, histories=["best-so-far"])
    assert outcome.attempts[2].prompt[1]["content"] == "nothing"


def quoting_the_first(context):
    first, latest = context.turns[0], context.turns[-1]
    return context.replay([], f"You wrote: {first.answer}\n{first.feedback} (after #{latest.number} )")


def keeping_the_first(context):
    return context.replay(context.turns[:1], f"#{len(context.turns)}")


@pytest.mark.parametrize("history", ["best-so-far", keeping_the_first, quoting_the_first])
@pytest.mark.parametrize("layout", ["chat", "single"])
def test_a_regression_is_counted_against_the_answer_that_was_revised(lab, history, layout):
    answers = iter(["apple bread", "cheese", "apple bread"] * 2)
    task = {"prompt": "Shop.", "requirements": WORDS}
    result, _ = run(lab, lambda messages: next(answers), task, k=3, histories={"back": history}, layout=layout)
    [arm] = result.data["arms"]
    assert (arm["regression"]["count"], arm["regression"]["of"], arm["unchanged"]["count"]) == (2, 4, 1)
    assert "cheese" not in [row["requirement"] for row in arm["breaks_most"]]
    assert arm["requirement_totals"]["relapsed"] == arm["requirement_totals"]["swung"] == 0
    assert "the same as attempt 1" in lab.cli("show", "out", "t").out
    assert lab.report(lab.imported(lab.log(), 3))["arms"][0]["regression"] == arm["regression"]


def test_a_requirement_that_was_repaired_and_broke_again_is_a_relapse(lab):
    result, _ = run(lab, saying("bread", "apple bread", "bread"), {"prompt": "Shop.", "requirements": WORDS}, k=3)
    rows = {row["requirement"]: row for row in result.data["arms"][0]["requirements"]}
    assert (rows["apple"]["relapsed"], rows["apple"]["never_repaired"], rows["cheese"]["relapsed"]) == (1, 0, 0)
    assert "repaired, and broken again at attempt 3" in lab.cli("show", "out", "t").out
