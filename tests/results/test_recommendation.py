"""What a report tells its reader to ship."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.logs import episode, result_of, solving


def advice(lab, lines, k=2):
    return result_of(lab, lines, k).data["recommendation"]


def summary(found):
    return found["arm"], found["runner_up"], found["certainty"]


def test_a_clear_winner_is_shown_with_what_it_costs_and_breaks(lab):
    careless = [line for task in range(50) for line in episode("b", task, "10", "11" if task < 20 else "01")]
    usage = {"actor": {"calls": 1, "input_tokens": 10, "output_tokens": 0, "cost": None}}
    found = advice(lab, solving("a", 40, 50, tokens=30) + [line | {"usage": usage} for line in careless])
    assert summary(found) == ("a", "b", "shown")
    assert found["text"] == (
        "Ship a. It solved 80% of 50 tasks, against 40% for b. We are 95% sure that it is better, by 24 to 53 points. "
        "It uses 3.0 times the tokens, and broke 0% of the requirements that had passed, against 60%. "
        "Next, run it in production."
    )


@pytest.mark.parametrize("cheap", ["a", "b"])
def test_among_designs_that_tie_the_cheapest_wins_even_if_it_trails(lab, cheap):
    tokens = {arm: 10 if arm == cheap else 20 for arm in "ab"}
    lines = solving("a", 151, 200, tokens=tokens["a"]) + solving("b", 150, 200, tokens=tokens["b"])
    found = advice(lab, lines + solving("poor", 50, 200, tokens=1))
    assert summary(found) == (cheap, "ab".replace(cheap, ""), "tie")
    assert "cheapest of 2 designs that tie" in found["text"]
    assert {"a": "50% fewer tokens", "b": "a passed more often, but by too little to matter"}[cheap] in found["text"]


def test_a_tie_is_not_called_while_a_third_design_could_be_better(lab):
    lines = solving("a", 100, 200, tokens=20) + solving("b", 100, 200, tokens=10)
    other_tasks = [line | {"task": str(199 - int(line["task"]))} for line in solving("c", 99, 200, tokens=30)]
    assert summary(advice(lab, lines + other_tasks)) == ("b", "c", "unsettled")


def test_a_sure_lead_that_is_too_small_to_matter_is_a_tie_as_in_compare(lab):
    result = result_of(lab, solving("a", 210, 400) + solving("b", 202, 400), 2)
    assert result.data["best"]["winner"] == "a" and result.compare("a", "b").verdict == "equivalent"
    assert summary(result.data["recommendation"]) == ("a", "b", "tie")


def test_no_design_is_recommended_if_every_first_answer_passed(lab):
    def passing(*arms):
        return [line for arm in arms for task in range(200) for line in episode(arm, task, "1")]

    found = advice(lab, passing("coach/full@m", "verdict/full@m", "independent@m"))
    assert found["arm"] is None and found["text"] == (
        "Nothing to ship yet: every first answer passed, so no feedback was tested. "
        "Next, add harder tasks or stricter checks."
    )


def test_a_recorded_loop_is_not_said_to_be_cheaper_since_its_bill_is_not_known(lab):
    found = advice(lab, solving("recorded", 150, 200, tokens=10) + solving("coach/full@m", 150, 200, tokens=30))
    assert found["arm"] == "recorded" and "tokens" not in found["text"] and "cheapest" not in found["text"]


def test_it_says_which_designs_mostly_repeat_their_answer(lab):
    same = [line | {"answer": "same"} for line in solving("stuck", 0, 30)]
    fresh = [line | {"answer": str(line["attempt"])} for line in solving("fresh", 10, 30)]
    assert "Under stuck, most revisions gave the same" in " ".join(result_of(lab, same + fresh, 2).data["conclusions"])


def test_an_open_choice_is_not_to_be_repeated_while_many_replies_are_cut_off(lab):
    cut_off = [line | {"incidents": ["truncated"]} for line in solving("b", 9, 20)]
    found = advice(lab, solving("a", 10, 20) + cut_off)
    assert found["text"].endswith("Next, raise max_tokens, since many replies were cut off.") and not found["advice"]


def test_too_few_tasks_give_a_best_guess_and_say_so(lab):
    found = advice(lab, solving("a", 4, 6) + solving("b", 3, 6))
    assert summary(found) == ("a", "b", "unsettled")
    assert found["text"].startswith("Ship a if you must choose now, but this is not settled.")
    assert "about your 6 tasks only" in found["advice"] and '"stopping": "sequential"' in found["advice"]


@pytest.mark.parametrize(
    ("solved", "tasks", "arm", "said"),
    [
        ((150, 150), 200, "independent@m", "does as well as feedback"),
        ((10, 40), 50, "independent@m", "does better than every design with feedback"),
        ((8, 5), 10, "coach/full@m", "too few tasks to tell whether feedback helps"),
    ],
)
def test_it_says_when_asking_again_does_as_well(lab, solved, tasks, arm, said):
    lines = solving("coach/full@m", solved[0], tasks, tokens=30) + solving("independent@m", solved[1], tasks, tokens=10)
    found = advice(lab, lines)
    assert found["arm"] == arm and said in " ".join(found["notes"])


def test_each_history_is_judged_under_the_recommended_critic_with_any_interaction(lab):
    cells = {
        ("coach", "full"): 160,
        ("coach", "summarized"): 64,
        ("verdict", "full"): 60,
        ("verdict", "summarized"): 56,
    }
    lines = [
        line
        for (critic, history), solved in cells.items()
        for line in solving(f"{critic}/{history}@m", solved, 200, tokens=22 if history == "summarized" else 10)
    ]
    said = " ".join(result_of(lab, lines, 2).data["conclusions"])
    assert "coach, the history summarized is not safe to use in place of full. Against full, it loses 48" in said
    assert "loses 48 points with coach and loses 2 points with verdict" in said


def test_a_history_that_acts_alike_under_each_critic_has_no_interaction(lab):
    cells = {"coach/full": 160, "coach/short": 130, "verdict/full": 100, "verdict/short": 72}
    lines = [line for name, solved in cells.items() for line in solving(f"{name}@m", solved, 200)]
    assert result_of(lab, lines, 2).data["history"]["interactions"] == []


@pytest.mark.parametrize(
    ("solved_at", "enough", "said"),
    [(2, 2, "k = 2 is enough"), (4, 4, "Attempt 4, the last, still added 50")],
)
def test_it_says_after_which_attempt_more_stop_paying(lab, solved_at, enough, said):
    paths = ["10"] * (solved_at - 1) + ["11"], ["10"] * 4
    found = advice(lab, [line for task in range(200) for line in episode("a", task, *paths[task % 2])], k=4)
    assert found["attempts"]["enough"] == enough and said in found["notes"][-1]


def test_a_gain_that_held_out_requirements_do_not_share_is_a_warning(lab):
    def run(carries_over):
        lines = solving("a", 92, 100)
        for line in lines:
            line["held_out"] = {"h": carries_over and line["passed"]}
        return " ".join(result_of(lab, lines, 2).data["warnings"])

    assert "may not carry over" in run(False) and "never mentions, went from 0% to 0% met" in run(False)
    assert not run(True)


def test_models_a_task_or_two_apart_are_no_rank_reversal(lab):
    def sampling(model, solved):
        marks = [("11" if task < solved else "10",) * 2 for task in range(50)]
        return [line for task, both in enumerate(marks) for line in episode(f"independent@{model}", task, *both)]

    result = result_of(lab, sampling("x", 21) + sampling("y", 20) + solving("d@x", 30, 50) + solving("d@y", 32, 50), 2)
    assert (result.data["rankings"]["correlation"], result.data["rankings"]["reversals"]) == (-1, [])
    assert "Rank correlation" not in result.report() and "reverses" not in result.report()


def test_every_format_opens_with_the_recommendation_and_a_run_ends_on_one_screen(lab):
    lines = [line for n in range(20) for line in solving(f"c{n}/full@m", 45 - 2 * n - 9 * bool(n), 50, tokens=10)]
    result = result_of(lab, lines, 2)
    text = result.data["recommendation"]["text"]
    for name in ("table", "brief"):
        assert " ".join(result.report(name).split()).startswith(text)
    assert result.report("markdown").split("\n\n")[1] == text
    assert next(iter(json.loads(result.report("json")))) == "recommendation"
    assert next(csv.DictReader(io.StringIO(result.report("csv"))))["recommendation"] == text
    assert result._repr_html_().index(text) < 60
    brief = result.report("brief").splitlines()
    assert len(brief) <= 24 and max(map(len, brief)) <= 100 and any(line.startswith("> c0") for line in brief)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 40)), min_size=1, max_size=3), st.booleans())
def test_the_recommendation_is_short_and_never_names_a_design_shown_to_be_much_worse(tmp_path_factory, arms, spaces):
    from helpers.lab import Lab

    names = ["independent", "the old way with a long name" if spaces else "old", "new"]
    lines = [
        line for name, (n, tokens) in zip(names, arms, strict=False) for line in solving(name, n, 30, tokens=tokens)
    ]
    result = result_of(Lab(tmp_path_factory.mktemp("lab")), lines, 2)
    found = result.data["recommendation"]
    assert len(found["text"].split()) <= 60
    others = [name for name in result.arms if found["arm"] not in (name, None)]
    assert "worse" not in [result.compare(found["arm"], name).verdict for name in others]


def test_the_ranking_follows_the_recommendation_and_explains_its_columns(lab):
    cells = {"coach/full": 45, "coach/short": 30, "verdict/full": 20, "verdict/short": 10}
    lines = [line for name, solved in cells.items() for line in solving(f"{name}@m", solved, 50, tokens=10)]
    _, ranking, grid, *_ = result_of(lab, lines, 2).report().split("\n\n")
    assert [line[2:].split()[0] for line in ranking.splitlines()[1:5]] == list(cells)
    assert "Seq@2: the share of tasks solved within 2 attempts" in " ".join(ranking.split())
    assert [line.split() for line in grid.splitlines()[-2:]] == [["coach", "90%", "60%"], ["verdict", "40%", "20%"]]


@pytest.mark.parametrize("length", [10, 50, 90])
def test_no_name_is_cut_short_in_the_terminal(lab, length):
    names = [f"{'x' * length}{n}" for n in range(2)]
    brief = result_of(lab, solving(names[0], 9, 10, tokens=9) + solving(names[1], 1, 10, tokens=9), 2).report("brief")
    assert f"> {names[0]}" in brief and f"\n  {names[1]}" in brief and max(map(len, brief.splitlines())) <= 100


def test_tables_of_failures_give_a_numbered_requirements_words(lab):
    lines = [
        line | {"requirements": {"r3": line["requirements"]["a"], "r4": False}, "rubric": {"r3": [words, ""]}}
        for task, words in {"t250": "Names the deadline", "t251": "Offers a refund"}.items()
        for line in episode("a", task, "10", "00")
    ]
    text = " ".join(result_of(lab, lines, 2).report("markdown").split())
    assert text.count("t250: r3 (Names the deadline)") == 2


@pytest.mark.parametrize("name", ["https://example.com/x", "www.example.com", "help@example.com", "#12", "@ops"])
def test_nothing_in_a_name_becomes_a_link_in_markdown(lab, name):
    lines = [line | {"requirements": {name: line["attempt"] == 1, "b": False}} for line in episode("a", 0, "0", "0")]
    text = result_of(lab, lines, 2).report("markdown")
    assert name not in text and name in text.replace("&#8288;", "")


@pytest.mark.parametrize(("last", "warned"), [("11", False), ("10", True)])
def test_a_cut_off_answer_is_a_warning_only_where_its_task_went_unsolved(lab, last, warned):
    lines = [line for task in range(10) for line in episode("a", task, "10", last, incidents=["truncated"])]
    warning = "Some answers were cut off at the token limit, which may have lowered the figures: 10 unsolved tasks"
    assert [text.startswith(warning) for text in result_of(lab, lines, 2).data["warnings"]] == [True] * warned
