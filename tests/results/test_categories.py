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
