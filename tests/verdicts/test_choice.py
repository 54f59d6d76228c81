"""The rules after tasks solved: held-out requirements, partial credit, regressions and cost."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.lab import Lab
from helpers.logs import episode, result_of, solving


def advice(lab, lines, k=2):
    return result_of(lab, lines, k).data["recommendation"]


def holding(lines, tasks):
    """The held-out requirement is met on the first so many tasks."""
    return [line | {"held_out": {"h": int(line["task"]) < tasks}} for line in lines]


def priced(lines, **roles):
    usage = {role: {"calls": 1, "input_tokens": tokens, "cost": cost} for role, (tokens, cost) in roles.items()}
    return [line | {"usage": usage} for line in lines]


def timed(lines, seconds):
    """Takes a function of the task's number."""
    return [line | {"latency": seconds(int(line["task"]))} for line in lines]


def shuffled(lines, tasks, step=7):
    return [line | {"task": str(int(line["task"]) * step % tasks)} for line in lines]


def test_a_design_that_wrecks_the_held_out_checks_is_passed_over_with_the_reason(lab):
    result = result_of(lab, holding(solving("a", 90, 100), 0) + holding(solving("b", 70, 100), 100), 2)
    found = result.data["recommendation"]
    assert (found["arm"], found["runner_up"], found["certainty"]) == ("b", "a", "unsettled")
    assert "a passed more often, but met 0% of held-out requirements, against 100%." in found["text"]
    assert found["text"].endswith("Next, decide which matters more.") and "Find what a gives up" in found["advice"]
    assert "held out" in result.report("brief") and "held out" in result.report("markdown").split("<details>")[0]


def test_a_smaller_held_out_loss_leaves_the_leader_unsettled(lab):
    found = advice(lab, holding(solving("a", 90, 100), 70) + holding(solving("b", 40, 100), 90))
    assert (found["arm"], found["certainty"]) == ("a", "unsettled")
    assert "Yet it met only 70% of held-out requirements, and b 90%." in found["text"]


def test_held_out_requirements_decide_between_designs_that_solve_as_many(lab):
    found = advice(lab, holding(solving("a", 50, 50, tokens=10), 20) + holding(solving("b", 50, 50, tokens=90), 45))
    assert (found["arm"], found["certainty"]) == ("b", "shown")
    assert "a met 40% of held-out requirements, against 90%" in found["text"]


def test_no_tie_is_called_while_held_out_requirements_could_differ(lab):
    other = [line | {"held_out": {"h": int(line["task"]) % 2 == 0}} for line in solving("b", 100, 100)]
    found = advice(lab, holding(solving("a", 100, 100), 52) + other)
    assert found["certainty"] == "unsettled" and "worse on held-out requirements" in found["text"]
    assert "more tasks" in found["advice"]


def test_a_plain_winner_is_still_named_beside_held_out_noise(lab):
    found = advice(lab, holding(solving("a", 45, 50), 24) + shuffled(holding(solving("b", 20, 50), 26), 50))
    assert (found["arm"], found["certainty"]) == ("a", "shown")


@pytest.mark.parametrize("lucky", [0, 1, 2])
def test_partial_credit_decides_where_few_tasks_are_solved(lab, lucky):
    close = [line for task in range(30) for line in episode("a", task, "1" * 3 + "0" * 7, "1" * 9 + "0")]
    far = [
        line
        for task in range(30)
        for line in episode("b", task, "1" * 3 + "0" * 7, "1" * 10 if task < lucky else "1" * 3 + "0" * 7)
    ]
    result = result_of(lab, close + far, 2)
    found = result.data["recommendation"]
    assert found["arm"] == "a" and (found["certainty"] == "shown") == (lucky < 2)
    assert not any("enough" in note for note in found["notes"])
    assert "lower score" in found["text"] and "0.90" in result.report("brief").split("\n\n")[1]


def test_a_tie_goes_to_the_design_whose_failures_come_closer(lab):
    def arm(name, rest, price):
        lines = [line for task in range(200) for line in episode(name, task, "0000", "1111" if task < 120 else rest)]
        return priced(lines, actor=(10, price))

    assert advice(lab, arm("cheap", "1000", 0.9) + arm("close", "1110", 1))["arm"] == "close"


def test_with_nothing_solved_and_like_scores_there_is_nothing_to_ship(lab):
    lines = [line for task in range(60) for arm in "ab" for line in episode(arm, task, "1000000000", "1000000000")]
    assert advice(lab, [*lines[:-1], episode("b", 59, "0", "1100000000")[1]])["arm"] is None


def test_a_score_that_breaks_a_critical_requirement_earns_nothing(lab):
    reckless = [line | {"critical": ["a"]} for task in range(30) for line in episode("a", task, "0111", "0111")]
    careful = [line for task in range(30) for line in episode("b", task, "1000", "1100")]
    assert advice(lab, reckless + careful)["arm"] == "b"


@pytest.mark.parametrize("careless", ["a", "b"])
@pytest.mark.parametrize("tasks", [12, 200])
def test_regressions_break_a_tie_whatever_the_names(lab, careless, tasks):
    def arm(name):
        middle = "0110" if name == careless else "1110"
        paths = (("1110", middle, "1111" if task % 4 else "1110") for task in range(tasks))
        return priced([line for task, path in enumerate(paths) for line in episode(name, task, *path)], actor=(10, 1))

    assert advice(lab, arm("a") + arm("b"), 3)["arm"] == "ab".replace(careless, "")


@pytest.mark.parametrize(("solved", "price", "arm"), [(71, 20, "cheap"), (71, 1.2, "dear"), (90, 20, "dear")])
def test_a_lead_inside_the_noise_does_not_buy_a_far_dearer_design(lab, solved, price, arm):
    dear = priced(shuffled(solving("dear", solved, 100), 100), actor=(10, price))
    found = advice(lab, dear + priced(solving("cheap", 70, 100), actor=(10, 1)))
    assert found["arm"] == arm
    assert ("dear passed more often, but that could be chance, and it costs 20.0 times" in found["text"]) == (
        arm == "cheap"
    )


@pytest.mark.parametrize("dear_has_a_critic", [True, False])
def test_known_prices_count_when_another_is_missing(lab, dear_has_a_critic):
    critic = {"critic": (300, None)}
    dear = priced(solving("dear", 150, 200), actor=(94, 0.0047), **(critic if dear_has_a_critic else {}))
    found = advice(lab, dear + priced(solving("cheap", 150, 200), actor=(100, 0.00005), **critic))
    assert (found["arm"], found["certainty"]) == ("cheap", "tie")
    assert any("no price for the critic" in note for note in found["notes"])


def test_an_open_comparison_gives_its_cost_and_no_odds(lab):
    found = advice(lab, priced(solving("a", 20, 30) + shuffled(solving("b", 17, 30), 30), actor=(10, 0.01)))
    assert "and cost about $" in found["advice"] and "chances" not in found["advice"] + str(found["outlook"])


ARMS = st.tuples(st.integers(0, 30), st.integers(0, 30), st.sampled_from([1, 2, 40]), st.sampled_from([1, 7, 11]))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(ARMS, min_size=2, max_size=3))
def test_the_paragraph_is_short_gives_its_reason_and_never_settles_on_a_held_out_loss(tmp_path_factory, arms):
    names = ["independent@m", "coach/full@m", "diagnostics/truncated@m"]
    lines = [
        line
        for name, (solved, held, price, step) in zip(names, arms, strict=False)
        for line in priced(holding(shuffled(solving(name, solved, 30), 30, step), held), actor=(10, price))
    ]
    result = result_of(Lab(tmp_path_factory.mktemp("lab")), lines, 2)
    found = result.data["recommendation"]
    assert len(found["text"].split()) < 60
    if chosen := found["arm"]:
        seq = {arm["name"]: arm["seq"][-1]["value"] for arm in result.data["arms"]}
        assert ("passed more often, but" in found["text"]) == (seq[chosen] < max(seq.values()))
        losses = [result.compare(chosen, name, metric="held_out") for name in result.arms if name != chosen]
        assert found["certainty"] == "unsettled" or not any(each.difference < -0.3 for each in losses)


@pytest.mark.parametrize(
    ("tokens", "seconds", "chosen"),
    [
        (100, lambda task: 2.0, "b"),
        (150, lambda task: 2.0, "a"),
        (150, lambda task: 1.0, "b"),
        (250, lambda task: 1.0, "a"),
        (100, lambda task: 2.9, "a"),
        (100, lambda task: 0.0 if task % 20 else 45.0, "a"),
        (100, lambda task: 1.0 if task else None, "a"),
    ],
    ids=["quicker", "dearer", "far quicker", "far dearer", "too little", "within the noise", "unknown"],
)
def test_latency_breaks_a_tie_only_where_it_is_shown_to_matter(lab, tokens, seconds, chosen):
    slow = timed(solving("a", 80, 100, tokens=100), lambda task: 3.0)
    found = advice(lab, slow + timed(solving("b", 80, 100, tokens=tokens), seconds))
    assert (found["arm"], found["certainty"]) == (chosen, "tie")
    assert ("a is slower: 6.00 s a task, against" in found["text"]) == (chosen == "b")


def test_tenths_of_a_second_break_no_tie(lab):
    lines = timed(solving("a", 80, 100), lambda task: 0.2) + timed(solving("b", 80, 100), lambda task: 0.001)
    found = advice(lab, lines)
    assert found["arm"] == "a" and "slower" not in found["text"]


def test_latency_never_outweighs_tasks_solved(lab):
    lines = timed(solving("a", 80, 100), lambda task: 30.0) + timed(solving("b", 60, 100), lambda task: 1.0)
    assert advice(lab, lines)["arm"] == "a"


def test_the_choice_is_not_called_the_cheapest_when_a_cheaper_design_was_too_slow(lab):
    designs = (("a", 100, 1.0), ("b", 110, 1.0), ("c", 90, 9.0))
    lines = [timed(solving(arm, 80, 100, tokens=tokens), lambda task, s=s: s) for arm, tokens, s in designs]
    found = advice(lab, [line for each in lines for line in each])
    assert found["arm"] == "a" and "c is slower" in found["text"] and "cheapest" not in found["text"]
