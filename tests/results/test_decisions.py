"""Comparisons, conclusions and the choice of a model."""

import random

import pytest

import feedback_lab
from feedback_lab import InputError
from helpers.lab import GPT, word_tasks
from helpers.logs import episode, result_of, solving


@pytest.mark.parametrize(
    ("solved", "tasks", "verdict"),
    [((40, 20), 50, "better"), ((20, 40), 50, "worse"), ((90, 90), 200, "equivalent"), ((3, 3), 5, "inconclusive")],
)
def test_verdicts(lab, solved, tasks, verdict):
    out = lab.imported(solving("a", solved[0], tasks) + solving("b", solved[1], tasks), 2)
    found = lab.cli("compare", out, "a", "b", "--format", "json").json
    assert (found["metric"], found["tasks"], found["verdict"]) == ("seq@2", tasks, verdict)
    assert found["difference"] == pytest.approx((solved[0] - solved[1]) / tasks)
    assert lab.cli("compare", out, "a", "b").out.startswith(verdict)


def test_the_tasks_said_to_settle_it_do_settle_it(lab):
    def tied(tasks):
        return result_of(lab, solving("a", 0, tasks) + solving("b", 0, tasks), 2).compare("a", "b")

    needed = 5 + tied(5).more_tasks
    assert (tied(needed - 1).verdict, tied(needed).verdict) == ("inconclusive", "equivalent")


def test_fewer_regressions_and_lower_cost_are_better(lab):
    lines = []
    for task in range(30):
        for arm, second, tokens in (("careful", "110", 10), ("careless", "010", 30)):
            usage = {"actor": {"calls": 1, "input_tokens": tokens + task % 3, "output_tokens": 0, "cost": None}}
            lines += episode(arm, task, "100", second, usage=usage)
    result = result_of(lab, lines, 2)
    regression, cost = (result.compare("careful", "careless", metric=name) for name in ("regression", "cost"))
    assert (regression.difference, regression.verdict) == (-1, "better")
    assert (cost.metric, cost.difference, cost.verdict) == ("tokens@2", -40, "better")


def test_unfinished_episodes_leave_both_sides(lab):
    lines = solving("a", 10, 10) + solving("b", 0, 8) + episode("b", 8, "10") + episode("b", 9, "10")
    found = result_of(lab, lines, 2).compare("a", "b")
    assert (found.tasks, found.difference, found.complete) == (8, 1, False)
    assert (found.at_least, found.at_most) == (pytest.approx(0.8), 1)
    assert "anywhere from +80.0 to +100.0" in " ".join(str(found).split())


@pytest.mark.parametrize(
    ("change", "aspect", "named"),
    [
        ({"tasks": 2}, "tasks", "1 in one run only (t3)"),
        ({"tasks": [{**task, "prompt": "Other."} for task in word_tasks(3)]}, "tasks", "3 with another prompt"),
        ({"k": 2}, "k", "K is 3 against 2"),
        ({"model": {GPT: {"max_tokens": 7}}}, "decoding", "max_tokens is unset against 7"),
    ],
)
def test_two_runs_are_never_silently_compared_across_protocols(lab, server, change, aspect, named):
    lab.experiment(3)
    lab.run()
    lab.experiment(3, critics=["verdict"])
    lab.run(out="alike")
    assert lab.cli("compare", "out", "diagnostics", "verdict", "--against", "alike").status == 0
    lab.experiment(**{"tasks": 3, "critics": ["verdict"], **change})
    lab.run(out="other")
    command = ("compare", "out", "diagnostics", "verdict", "--against", "other")
    refused = lab.cli(*command)
    assert refused.status == 2 and named in refused.err
    assert lab.cli(*command, "--allow", aspect).status == 0


def test_runs_with_different_judges_are_not_compared(lab, server):
    server.respond = lambda seen: '{"met": true}'
    for judge in ("one", "two"):
        lab.experiment([{"id": "t", "prompt": "Go.", "rubric": "Good"}], judge=f"openai/{judge}")
        lab.run(out=judge)
    with pytest.raises(InputError, match=r"differ in verifier.*openai/one against openai/two"):
        feedback_lab.load("one").compare("diagnostics", "diagnostics", against=feedback_lab.load("two"))


def test_arm_names_may_leave_out_what_does_not_vary(lab):
    names = ["coach/full@org/m", "coach/short@org/m", "raw/full@org/m", "independent@org/m"]
    result = result_of(lab, [line for name in names for line in solving(name, 1, 2)], 2)
    assert [result.arm(name).name for name in ("coach/full", "short", "raw@org/m", "independent")] == names
    with pytest.raises(InputError, match=r"fits several arms. Name one of: coach/full, coach/short"):
        result.arm("coach")
    with pytest.raises(InputError, match="Did you mean 'raw/full'"):
        result.arm("raw/ful")


def test_the_conclusions_name_the_best_design_each_axis_and_the_cheapest_safe_history(lab):
    cells = {"full": (0, 100), "truncated": (0, 60), "summarized": (60, 30)}
    lines = [
        line
        for critic, solved in (("coach", 180), ("verdict", 90))
        for history, (loss, tokens) in cells.items()
        for line in solving(f"{critic}/{history}@m", solved - loss, 200, tokens=tokens)
    ]
    report = result_of(lab, lines, 2).data
    assert (report["best"]["leader"], report["best"]["contenders"]) == ("coach/truncated@m", ["coach/full@m"])
    text = " ".join(report["conclusions"])
    assert "the critic coach solves more tasks than verdict" in text
    assert (
        "in place of full is truncated. Against full, it very likely loses at most 2 points and uses 40% fewer" in text
    )
    found = {each["history"]: (each["safety"], each["change"]["value"]) for each in report["history"]["options"]}
    assert found == {"truncated": ("safe", 0), "summarized": ("solves fewer", -0.3)} and "By history" not in text
    optimal = {
        (point["arm"], point["k"]) for point in report["frontier"]["points"] if point["optimal"] and point["value"]
    }
    assert optimal == {("coach/summarized@m", 2), ("coach/truncated@m", 2)}


@pytest.mark.parametrize(
    ("rivals", "winner", "beaten"),
    [
        ([20] * 11, "top", 11),
        # The same leads prove nothing about single arms while another contender is left.
        ([26] + [20] * 10, None, 0),
        # Once the weak arms are out, a lead of 8 tasks is enough. Over all 66 pairs it would not be.
        ([26, 19] + [2] * 9, None, 10),
    ],
)
def test_a_winner_need_only_beat_each_rival_but_the_list_of_beaten_arms_is_corrected(lab, rivals, winner, beaten):
    lines = solving("top", 27, 40) + [line for n, solved in enumerate(rivals) for line in solving(f"r{n}", solved, 40)]
    best = result_of(lab, lines, 2).data["best"]
    assert (best["winner"], len(best["beaten"])) == (winner, beaten)


def test_a_good_sampler_and_a_good_reviser_swap_ranks_and_select_picks_the_reviser(lab, server):
    dice = random.Random(3)

    def planted(seen):
        first, revised = {"sampler": (0.45, 0.02), "reviser": (0.1, 0.8)}[seen.model]
        return "alpha bravo charlie" if dice.random() < (revised if len(seen.messages) > 1 else first) else "no"

    server.respond = planted
    lab.experiment(80, models=["openai/sampler", "openai/reviser"], k=5)
    lab.run()
    assert "(pass@5), openai/sampler beats openai/reviser. With feedback" in lab.cli("report", "out").words
    ranking = lab.report()["rankings"]
    assert ranking["correlation"] == -1 and min(ranking["pass_gap"], ranking["seq_gap"]) > 0.25
    choice = lab.cli("select", "out", "--format", "json").json
    by_seq, by_pass = choice["rules"]
    assert (choice["model"], choice["contenders"]) == ("openai/reviser", [])
    assert (by_seq["by"], by_seq["choice"], by_pass["choice"]) == ("seq@3", "openai/reviser", "openai/sampler")
    assert by_seq["loss"]["value"] < 0.05 < by_pass["loss"]["low"] <= by_pass["loss"]["value"] < by_pass["loss"]["high"]
    cost = by_pass["calibration_cost"]
    assert cost["unit"] == "tokens" and cost["low"] < cost["value"] < cost["high"]
    assert "Deploy openai/reviser" in lab.cli("select", "out").out
    assert "each half of this run has 40" in lab.cli("select", "out", "--calibration", 41).err


@pytest.mark.parametrize(
    ("lines", "gate", "status"),
    [
        (solving("a", 40, 50) + solving("b", 20, 50), "better", 0),
        (solving("a", 50, 100) + solving("b", 50, 100), "not-worse", 0),
        (solving("a", 50, 100) + solving("b", 50, 100), "better", 1),
        (solving("a", 20, 50) + solving("b", 40, 50), "not-worse", 1),
        (solving("a", 3, 5) + solving("b", 3, 5), "not-worse", 1),
        (solving("a", 40, 50) + solving("b", 20, 49) + episode("b", 49, "10"), "better", 3),
    ],
)
def test_compare_gates_by_exit_status(lab, lines, gate, status):
    assert lab.cli("compare", lab.imported(lines, 2), "a", "b", "--gate", gate).status == status


def test_a_run_that_solves_nothing_points_to_other_metrics(lab):
    assert "--metric repair" in result_of(lab, solving("a", 0, 5) + solving("b", 0, 5), 2).data["conclusions"][0]
