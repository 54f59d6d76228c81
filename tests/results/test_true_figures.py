"""Figures and sentences that once misled."""

import random

import pytest

import feedback_lab
from feedback_lab import Experiment, Reply
from helpers.lab import word_tasks
from helpers.logs import episode, result_of


def coin_flips(arm, stops_at_a_pass):
    chance, lines = random.Random(arm), []
    for task in range(300):
        marks = [chance.choice("01") for _ in range(4)]
        lines += episode(arm, task, *(marks[: marks.index("1") + 1] if stops_at_a_pass and "1" in marks else marks))
    return lines


def test_samples_after_a_pass_do_not_count_toward_the_last_score(lab):
    result = result_of(lab, coin_flips("loop", True) + coin_flips("independent", False), 4)
    assert abs(result.compare("loop", "independent", metric="last_score").difference) < 0.05


def mends_when_told(messages):
    number = int(messages[0]["content"].split()[-1][:-1])
    told = "Contains" in messages[-1]["content"] or (len(messages) > 1 and number % 8 != 1)
    return "alpha bravo charlie" if told or number % 2 == 0 else "no"


def broken(context):
    raise KeyError("oops")


def test_one_critics_errors_distort_neither_its_own_figure_nor_the_others(lab):
    critics = [broken, "verdict", "diagnostics"]
    result = feedback_lab.run(Experiment(word_tasks(80), [mends_when_told], critics=critics, k=2, independent=False))
    first, last = result.arm("broken").seq
    assert (first["at_least"], first["value"], first["at_most"]) == (0.5, 0.5, 0.5)
    assert last["low"] < last["value"] == 0.5 and last["high"] == 1
    said = " ".join(result.data["conclusions"])
    assert "Ship diagnostics" in said and "100% of 80 tasks" in said
    assert " tie" not in said and "broken 100%" not in said
    for metric in ("seq", "score", "tokens"):
        assert result.compare("broken", "diagnostics", metric=metric).verdict == "inconclusive"


def test_errors_cannot_settle_a_race_as_equivalent(lab):
    experiment = Experiment(word_tasks(400), [mends_when_told], critics=[broken, "diagnostics"], k=2)
    result = feedback_lab.run(experiment, until_decided=["broken", "diagnostics"])
    assert result.compare("broken", "diagnostics").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"revise_note": "Again."}, 'revise_note is "Again."'),
        ({"horizon": True}, "horizon is true"),
        ({"layout": "single"}, 'layout is "single"'),
    ],
)
def test_a_comparison_across_runs_names_both_and_what_differs(lab, change, named):
    for out, settings in (("before", {}), ("after", change)):
        feedback_lab.run(Experiment(word_tasks(4), [mends_when_told], k=2, **settings), out)
    said = lab.cli("compare", "after", "diagnostics", "diagnostics", "--against", "before").words
    assert "in after " in said and "in before " in said and named in said


@pytest.mark.parametrize(("same_wording", "rows"), [(True, {"c1"}), (False, {"t0: c1", "t1: c1", "t2: c1"})])
def test_numbered_ids_are_pooled_only_if_they_are_worded_alike(lab, same_wording, rows):
    def task(n):
        first = {"id": "c1", "contains": "one", "description": f"Rule {0 if same_wording else n}"}
        return {"id": f"t{n}", "prompt": "Go.", "requirements": [first, {"id": "c2", "contains": "two"}]}

    result = feedback_lab.run(Experiment([task(n) for n in range(3)], [lambda m: "two" if len(m) > 1 else "one"], k=2))
    assert {row["requirement"] for row in result.data["breaks_most"]} == rows


def test_a_lone_arm_whose_answers_are_cut_off_gets_a_warning(lab):
    result = feedback_lab.run(Experiment(word_tasks(3), [lambda m: Reply("alp", "truncated")], k=2, independent=False))
    assert any("max_tokens" in warning for warning in result.data["warnings"])


@pytest.mark.parametrize("place", [0, -1])
def test_the_single_layout_keeps_a_strategys_system_message(lab, place):
    def with_rules(context):
        messages = context.replay(context.turns)
        messages.insert(place, {"role": "system", "content": "Be brief."})
        return messages

    result = feedback_lab.run(Experiment(word_tasks(1), [lambda m: "no"], histories=[with_rules], layout="single", k=2))
    system, user = next(result.episodes()).attempts[1].prompt
    assert system == {"role": "system", "content": "Be brief."}
    assert user["role"] == "user" and user["content"].startswith("Task number 1.\n\n<your_earlier_answer>")
