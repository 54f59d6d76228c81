"""`context`, `latency` and `relapse`, from logs small enough to count by eye."""

import json

import pytest

from helpers.logs import episode, result_of


def measured(arm, task, *attempts):
    """Each attempt is its marks, its context and its latency."""
    lines = episode(arm, task, *(marks for marks, _, _ in attempts))
    return [line | {"context": c, "latency": s} for line, (_, c, s) in zip(lines, attempts, strict=True)]


@pytest.mark.parametrize(
    ("attempts", "revises", "expected"),
    [
        (["000", "110", "010", "010"], {}, (1, 2)),
        (["100", "000", "000", "000"], {}, (0, 0)),
        (["000", "100", "100", "000"], {}, (1, 1)),
        (["000", "100", "000", "100"], {}, (1, 2)),
        (["000", "100", "000", "000"], {3: 1}, (0, 1)),
        (["000", "100", "000", "000"], {4: 2}, (1, 1)),
    ],
)
def test_a_relapse_undoes_a_repair_in_the_answer_that_was_revised(lab, attempts, revises, expected):
    lines = [line | {"revises": revises.get(line["attempt"])} for line in episode("x", 1, *attempts)]
    rate = result_of(lab, lines, 4).arm("x").relapse
    assert (rate["count"], rate["of"]) == expected


def test_context_is_the_largest_prompt_and_latency_the_sum_up_to_the_first_pass(lab):
    lines = [
        *measured("independent", 1, ("0", 300, 1.0), ("1", 100, 2.0), ("0", 900, 50.0)),
        *measured("independent", 2, ("1", 100, 1.0), ("1", 100, 7.0), ("1", 100, 7.0)),
    ]
    arm = result_of(lab, lines, 3).arm("independent")
    assert (arm.context["value"], arm.latency["value"]) == (200, 2.0)


def test_one_unknown_attempt_makes_the_figure_unknown(lab):
    lines = [line for arm in "xy" for task in range(9) for line in measured(arm, task, ("1", 100, 1.0))]
    lines += measured("x", 9, ("0", 100, 1.0), ("1", None, None)) + measured("y", 9, ("1", 100, 1.0))
    result = result_of(lab, lines, 2)
    assert (result.arm("x").context, result.arm("x").latency) == (None, None)
    for metric in ("context", "latency"):
        found = result.compare("x", "y", metric=metric)
        assert (found.verdict, found.difference) == ("inconclusive", None)


def test_they_are_compared_gated_exported_and_imported(lab):
    lines = []
    for task in range(30):
        lines += measured("lean", task, ("00", 100, 1.0), ("10", 150, 1.0), ("11", 150, 1.0))
        lines += measured("heavy", task, ("00", 100, 1.0), ("10", 400, 3.0), ("01", 700, 3.0))
    result = result_of(lab, lines, 3)
    for metric, words in (("context", "150 tokens against 700 tokens"), ("latency", "3.00 s against 7.00 s")):
        assert words in str(result.compare("lean", "heavy", metric=metric))
    for metric in ("context", "latency", "relapse"):
        result.compare("lean", "heavy", metric=metric).assert_better()
        with pytest.raises(AssertionError):
            result.compare("heavy", "lean", metric=metric).assert_not_worse()
    assert lab.cli("import", "log.jsonl", "--k", 3, "--out", "out").status == 0
    assert json.loads(lab.cli("compare", "out", "heavy", "lean", "--metric", "latency", "--format", "json").out)[
        "difference"
    ] == pytest.approx(4)
    assert lab.report(lab.imported(lab.log(), 3))["arms"] == result.data["arms"]


@pytest.mark.parametrize("seconds", [0.0, 0.002])
def test_milliseconds_are_no_difference(lab, seconds):
    lines = [
        line for t in range(30) for arm, s in (("x", 0.0), ("y", seconds)) for line in measured(arm, t, ("1", 9, s))
    ]
    assert result_of(lab, lines, 1).compare("x", "y", metric="latency").verdict == "equivalent"


def test_an_error_widens_the_interval_upwards(lab):
    lines = [line for task in range(20) for line in measured("x", task, ("0", 100, 1.0), ("1", 200, 1.0))]
    whole = result_of(lab, lines, 2).arm("x")
    cut = result_of(lab, lines + measured("x", 20, ("0", 900, 9.0)), 2).arm("x")
    for name in ("context", "latency"):
        assert cut.figures[name]["value"] == whole.figures[name]["value"]
        assert cut.figures[name]["high"] > whole.figures[name]["high"]
