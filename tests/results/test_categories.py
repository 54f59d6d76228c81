"""Results by category."""

import random

import pytest

from helpers.logs import episode, result_of


def log(rates, tasks=60, seed=0):
    """`rates` gives, for each category, the share of its tasks that the arms a and b solve."""
    chance = random.Random(seed)
    return [
        line
        for category, pair in rates.items()
        for task in range(tasks)
        for arm, rate in zip("ab", pair, strict=True)
        for line in episode(
            arm, f"{category}-{task}", "1" if chance.random() < rate else "0", metadata={"Team": category}
        )
    ]


def test_a_design_that_wins_overall_and_loses_in_one_category_is_named(lab):
    out = lab.imported(log({"billing": (1, 0), "delivery": (1, 0), "legal": (0, 1)}), 1)
    report = lab.cli("report", out, "--by", "team", "--format", "json").json
    seen = [
        (part["value"], part["tasks"], [arm["seq"][0]["value"] for arm in part["arms"]]) for part in report["slices"]
    ]
    assert seen == [("billing", 60, [1, 0]), ("delivery", 60, [1, 0]), ("legal", 60, [0, 1])]
    assert report["slices"][0]["arms"][0].keys() == report["arms"][0].keys()
    for command in (("report", out), ("compare", out, "a", "b"), ("compare", out, "b", "a")):
        assert (
            "a is ahead overall, but loses to b on seq@1 where Team is legal" in lab.cli(*command, "--by", "Team").words
        )
    slices = lab.cli("compare", out, "a", "b", "--by", "team", "--format", "json").json["slices"]
    assert [(part["value"], part["verdict"]) for part in slices] == [
        ("billing", "better"),
        ("delivery", "better"),
        ("legal", "worse"),
    ]
    assert lab.log(out)[0]["metadata"] == {"Team": "billing"}
    assert "Did you mean 'Team'?" in lab.cli("report", out, "--by", "Teem").err


@pytest.mark.slow
@pytest.mark.long
def test_chance_seldom_makes_a_category_a_loss(lab):
    rates = {f"c{n}": (0.5, 0.5) for n in range(12)}
    assert sum(bool(result_of(lab, log(rates, 20, seed), 1).by("team")["reversals"]) for seed in range(60)) <= 3


@pytest.mark.parametrize("form", ["table", "markdown", "html"])
def test_a_reader_gets_the_figures_by_category_unasked_and_a_program_does_not(lab, form):
    result = result_of(lab, log({"billing": (1, 0), "delivery": (1, 0), "legal": (0, 1)}), 1)
    assert "By Team" in result.report(form) and "Team is legal" in " ".join(result.report(form).split())
    assert "slices" not in result.data and "legal" not in result.report("csv")


def test_a_column_named_category_comes_first_and_one_of_free_text_is_passed_over(lab):
    def report(metadata):
        lines = [line for task in range(12) for line in episode("a", task, "1", metadata=metadata(task))]
        return result_of(lab, lines, 1).report()

    assert "By Category" in report(lambda task: {"lang": f"l{task % 2}", "Category": f"c{task % 6}"})
    assert "By question" not in report(lambda task: {"question": f"Where is parcel {task % 11}?"})
