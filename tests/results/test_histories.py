"""How far the history can be compressed, and what each history forgets."""

from dataclasses import replace

import pytest

from benchmarks import forgetting
from feedback_lab.results.result import Result
from feedback_lab.types import ANSWER_DROPPED
from helpers.logs import episode, result_of, sized, solving

KEEPS, FORGETS, NEVER_HEARS = ("00", "10", "11"), ("00", "10", "01"), ("00", "01", "01")


def arm(name, attempts, tasks=20, repeats=1):
    trials = [(task, repeat) for task in range(tasks) for repeat in range(1, repeats + 1)]
    return [line for task, repeat in trials for line in episode(f"{name}@m", task, *attempts, repeat=repeat)]


def named(result):
    return [(each["arm"], each["requirement"]) for key in ("forgotten", "unrepaired") for each in result.data[key]]


def notes(result):
    return " ".join(result.data["recommendation"]["notes"])


def test_safety_is_judged_by_the_margin_that_the_run_was_given(lab):
    run = result_of(lab, sized("full", 40, 60, 900) + sized("short", 40, 60, 300), 2)._run
    strict = replace(run, manifest=replace(run.manifest, margin=0.01))
    assert [Result(each).data["history"]["smallest_safe"] for each in (run, strict)] == ["short", None]


def test_a_forgotten_requirement_is_named_in_every_format_with_a_revision_that_shows_it(lab):
    result = result_of(lab, arm("c/full", KEEPS) + arm("c/short", FORGETS), 3)
    [found] = result.data["forgotten"]
    assert [found[key] for key in ("arm", "requirement", "relapses", "under_full")] == ["c/short@m", "a", 20, 0]
    assert found["examples"][0] == {"task": "0", "repeat": 1, "attempt": 3}
    assert 'short forgets "a".' in result.report("brief")
    for text in (result.report("table"), result.report("markdown"), result._repr_html_()):
        assert all(part in text for part in ("no, forgets", "broke again 20/20", "0, attempt 3"))


def test_feedback_that_never_reaches_the_actor_cannot_relapse_and_is_named_too(lab):
    result = result_of(lab, arm("c/full", KEEPS) + arm("c/short", NEVER_HEARS), 3)
    [found] = result.data["unrepaired"]
    assert (found["requirement"], found["repairs"], found["chances"], found["under_full"]) == ("a", 0, 40, 20)
    assert result.data["forgotten"] == [] and "repaired 0/40" in result.report("table")


def test_each_history_is_compared_with_the_full_one_of_its_own_critic(lab):
    cells = {"good/full": KEEPS, "good/short": FORGETS, "poor/full": FORGETS, "poor/short": FORGETS}
    result = result_of(lab, [line for name, attempts in cells.items() for line in arm(name, attempts)], 3)
    assert named(result) == [("good/short@m", "a")]


def test_repeats_and_copies_of_one_task_are_no_evidence(lab):
    assert not named(result_of(lab, arm("c/full", KEEPS, 2, 20) + arm("c/short", FORGETS, 2, 20), 3))
    lines = arm("c/full", KEEPS) + arm("c/short", FORGETS)
    copies = [line | {"copies": {str(task): "0" for task in range(1, 20)}} for line in lines]
    assert not named(result_of(lab, copies, 3))


@pytest.mark.parametrize(("wording", "expected"), [("Gives the date", [("c/short@m", "r1")]), ("Names {task}", [])])
def test_numbered_requirements_are_one_only_if_their_wording_is_the_same(lab, wording, expected):
    lines = [
        line
        | {"requirements": {"r1": line["requirements"]["a"], "b": line["requirements"]["b"]}}
        | {"rubric": {"r1": [wording.format(**line), ""]}}
        for line in arm("c/full", KEEPS) + arm("c/short", FORGETS)
    ]
    assert named(result_of(lab, lines, 3)) == expected


def test_longer_episodes_and_discarded_repairs_are_not_forgetting(lab):
    # "a" breaks in half of its chances under both, and the longer episodes give it twice as many.
    short, long = ("00", "10", "00", "10", "11"), ("00", "10", "00", "10", "10", "00", "10", "11")
    assert not named(result_of(lab, arm("c/full", short, 60) + arm("c/short", long, 60), 8))
    gone_back = [line | {"revises": 1 if line["attempt"] == 3 else None} for line in arm("c/back", FORGETS)]
    assert result_of(lab, arm("c/full", KEEPS) + gone_back, 3).data["forgotten"] == []


@pytest.mark.parametrize("last", [0, 1])
def test_in_the_real_loop_a_summary_is_named_for_what_it_drops_and_nothing_else(last):
    assert forgetting.named_in_a_run(0, "delta", last) == {"delta"}
    assert forgetting.named_in_a_run(0, None, last) == set()


def test_in_seeded_runs_forgetting_is_found_and_seldom_named_by_chance():
    found = [forgetting.named_in_a_sweep(seed, forgets=True, sizes=1) for seed in range(20)]
    assert sum(("c/size0@m", "delta") in each for each in found) >= 18
    assert sum(bool(forgetting.named_in_a_sweep(seed, forgets=False, sizes=1)) for seed in range(40)) <= 2


def test_the_smallest_safe_history_is_chosen_by_context(lab):
    sizes = {"t(last=4)": (180, 800), "t(last=2)": (180, 500), "t(last=1)": (178, 300), "tiny": (100, 100)}
    lines = sized("full", 180, 200, 1000, latency=2.0)
    for name, (solved, context) in sizes.items():
        lines += sized(name, solved - (name == "t(last=1)") * 4, 200, context, latency=1.0)
    result = result_of(lab, lines, 2)
    assert result.data["history"]["smallest_safe"] == "t(last=2)"
    assert (
        "in place of full is t(last=2). Against full, it very likely loses at most 2 points, has 50% shorter"
        in notes(result)
    )
    assert "with results like these would show that t(last=1) is safe." in notes(result)
    for name in ("brief", "table"):
        assert "t(last=2) yes 90% +0 [-2, +2] 500 1,000 2.00 s" in " ".join(result.report(name).split())


@pytest.mark.parametrize(("sizes", "safe"), [(1, True), (6, False)])
def test_the_more_sizes_are_tried_the_more_it_takes_to_be_safe(lab, sizes, safe):
    lines = sized("full", 30, 45, 1000) + [line for n in range(sizes) for line in sized(f"s{n}", 30, 45, 100 + n)]
    advice = result_of(lab, lines, 2).data["history"]
    assert (advice["smallest_safe"], advice["cheapest_no_worse"]) == (("s0", "s0") if safe else (None, None))


def test_a_history_that_solves_as_many_with_worse_answers_is_not_safe(lab):
    result = result_of(lab, arm("c/full", ("000", "110"), 60) + arm("c/short", ("000", "100"), 60), 2)
    [option] = result.data["history"]["options"]
    assert (option["no_worse"], option["safety"]) == (True, "worse answers")
    assert "short is not safe" in notes(result)


def test_without_full_the_largest_stands_in_or_the_report_says_what_to_add(lab):
    result = result_of(lab, sized("small", 90, 100, 100) + sized("large", 90, 100, 900), 2)
    assert [result.data["history"][key] for key in ("full", "stands_in")] == ["c/large@m", True]
    assert "compared with large" in notes(result) and "small is safe to use in place of large" in notes(result)
    unknown = result_of(lab, solving("c/small@m", 9, 10) + solving("c/large@m", 9, 10), 2)
    assert unknown.data["history"] is None and 'add "full" to the histories' in notes(unknown)


def test_a_history_that_drops_the_answer_is_flagged_within_100_columns(lab):
    name = "c/truncated(last=2,max_tokens=50,and=more)"
    lines = arm("c/full", KEEPS) + [line | {"incidents": [ANSWER_DROPPED]} for line in arm(name, FORGETS)]
    usage = {"actor": {"calls": 1, "input_tokens": 9, "output_tokens": 0, "cost": 0.00001}}
    result = result_of(lab, [line | {"context": 9, "latency": 1.0, "usage": usage} for line in lines], 3)
    assert "no, forgets, drops the answer" in result.report("markdown")
    assert max(map(len, result.report("table").splitlines())) <= 100


@pytest.mark.parametrize(("sizes", "certainty"), [(1, "tie"), (6, "unsettled")])
def test_a_tie_is_not_settled_on_a_history_that_is_not_shown_to_be_safe(lab, sizes, certainty):
    lines = sized("full", 30, 45, 1000) + [line for n in range(sizes) for line in sized(f"s{n}", 30, 45, 100 + n)]
    found = result_of(lab, lines, 2).data["recommendation"]
    assert (found["arm"], found["certainty"]) == ("c/s0@m", certainty)
    if certainty == "unsettled":
        assert "number of histories tried" in found["text"] and "more tasks" in found["advice"]


def test_a_history_that_beats_every_other_design_is_safe(lab):
    lines = sized("full", 8, 20, 1000) + sized("best", 14, 20, 100)
    result = result_of(lab, lines + [line for n in range(12) for line in sized(f"s{n}", 1, 20, 500)], 2)
    assert result.data["recommendation"]["certainty"] == "shown" and result.data["history"]["smallest_safe"] == "best"
