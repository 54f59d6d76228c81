"""Figures from logs small enough to count by eye, and invariants over generated ones."""

import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers.lab import CLAUDE, GPT, SHARED
from helpers.logs import episode, result_of, solving
from helpers.server import deterministic, error


def values(curve):
    return [point["value"] for point in curve]


def counts(rate):
    return rate["count"], rate["of"]


def test_every_metric_of_a_small_log(lab):
    lines = [
        *episode("x", 1, "1100", "0011", "1111"),
        *episode("x", 2, "1000", "1110", "0100"),
        *episode("x", 3, "1111"),
        *episode("x", 4, "0111", "1111"),
    ]
    for line, answer in zip(lines, ["a b", "a\n b ", "c", "d", "e", "f", "g", "h", "i"], strict=True):
        line["answer"] = answer
    arm = result_of(lab, lines, 3).arm("x")
    assert values(arm.seq) == [0.25, 0.5, 0.75]
    assert values(arm.score) == [2.5 / 4, 3.25 / 4, 3.75 / 4]
    assert values(arm.last_score) == [2.5 / 4, 3.25 / 4, 3.25 / 4]
    assert (arm.gain, arm.egs, arm.lgs) == (0.5, 0.5, 0.5)
    assert (counts(arm.regression), counts(arm.repair), counts(arm.unchanged)) == ((4, 11), (7, 9), (1, 5))
    assert (counts(arm.first_repair), counts(arm.first_breakage), counts(arm.fixed_but_broke)) == (
        (5, 6),
        (0, 6),
        (1, 5),
    )
    assert arm.breaks_most[0] == {"requirement": "a", "count": 2, "of": 3}
    assert arm.figures["pass"] == []


def test_repeats_are_averaged_within_a_task_first(lab):
    lines = [line for repeat in (1, 2, 3) for line in episode("x", 1, "1", repeat=repeat)] + episode("x", 2, "0")
    arm = result_of(lab, lines, 1).arm("x")
    assert (values(arm.seq), arm.tasks, arm.egs) == ([0.5], 2, None)


def test_pass_at_k_is_unbiased_and_the_floor_stops_at_the_first_pass(lab):
    arm = result_of(lab, episode("independent", 1, "10", "11", "00", "00"), 4).arm("independent")
    assert values(arm.figures["pass"]) == pytest.approx([1 / 4, 1 / 2, 3 / 4, 1])
    assert counts(arm.regression) == (0, 1)


@pytest.mark.parametrize("samples", [("0", "1"), ("0", "0"), ("1", "0")])
def test_pass_at_4_from_2_samples_is_absent(lab, samples):
    assert result_of(lab, episode("independent", 1, *samples), 4).arm("independent").figures["pass"] == []


@pytest.mark.skipif(not SHARED.is_dir(), reason="needs the study's recorded runs")
def test_the_studys_recorded_runs_give_its_published_figures(lab):
    assert lab.cli("import", SHARED / "recorded" / "healthbench.jsonl", "--k", 5, "--out", "out").status == 0
    table = [line.split("|")[1:-1] for line in (SHARED / "README.md").read_text().splitlines() if line.startswith("|")]
    published = {row[0].strip(): [cell.strip() for cell in row[1:]] for row in table}
    arms = lab.report()["arms"]
    assert len(arms) == 4
    for arm in arms:
        assert published[arm["name"]] == [
            " ".join(f"{value:.3f}"[1:] for value in values(arm["score"])),
            " ".join(str(round(value * 12)) for value in values(arm["seq"])),
            "{}/{}".format(*counts(arm["regression"])),
            "{}/{}".format(*counts(arm["repair"])),
        ]


def test_export_then_import_gives_the_same_figures(lab, server):
    def respond(seen):
        broken = "Task number 2." in seen.text and (seen.model.startswith("claude") or len(seen.messages) > 3)
        return error(400) if broken else deterministic(seen)

    server.respond = respond
    lab.experiment(
        6,
        models=[GPT, CLAUDE],
        critics=["verdict", "llm-rubric"],
        histories=["full", "truncated"],
        repeats=2,
        hold_out=0.3,
    )
    lab.run(expect=3)
    original, imported = lab.report(), lab.report(lab.imported(lab.log(), 3))
    original["recommendation"]["command"] = None
    for key in original.keys() - {"protocol", "spent", "errors"}:
        assert imported[key] == original[key], key


MARKS = st.lists(st.text("01", min_size=3, max_size=3), min_size=3, max_size=3)


@st.composite
def logs(draw):
    lines = []
    for task in range(draw(st.integers(1, 5))):
        for repeat in range(1, draw(st.integers(1, 3)) + 1):
            for arm in ("a", "b", "independent"):
                unfinished = draw(st.integers(0, 9)) == 9
                lines += episode(arm, task, *draw(MARKS)[: 3 - unfinished], repeat=repeat)
    return lines


properties = settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


@properties
@given(logs())
def test_seq_never_falls_and_every_interval_holds_its_value(lab, lines):
    result = result_of(lab, lines, 3)
    for arm in result.data["arms"]:
        points = [each for each in (*arm["seq"], *arm["score"], arm["regression"]) if each["value"] is not None]
        assert all(0 <= each["low"] <= each["value"] <= each["high"] <= 1 for each in points)
        assert not arm["episodes"] or values(arm["seq"]) == sorted(values(arm["seq"]))
    assert all(result.report(format) for format in ("table", "markdown", "csv", "json"))


@properties
@given(logs(), st.randoms(use_true_random=False))
def test_row_order_never_matters(lab, lines, dice):
    def figures(lines):
        result = result_of(lab, lines, 3)
        return (
            {arm["name"]: arm for arm in result.data["arms"]},
            result.compare("a", "b").as_json(),
            result.data["best"] and result.data["best"]["leader"],
        )

    assert figures(lines) == figures(dice.sample(lines, len(lines)))


@properties
@given(logs(), st.sampled_from(["seq", "seq@1", "score", "regression", "repair"]))
def test_swapping_the_arms_negates_the_difference(lab, lines, metric):
    result = result_of(lab, lines, 3)
    one, other = result.compare("a", "b", metric=metric), result.compare("b", "a", metric=metric)
    assert other.verdict == {"better": "worse", "worse": "better"}.get(one.verdict, one.verdict)
    if one.tasks:
        assert (other.difference, other.low, other.high, other.p) == pytest.approx(
            (-one.difference, -one.high, -one.low, one.p)
        )
        assert (one.p < 0.05) == (one.low > 0 or one.high < 0)


def test_a_13_arm_report_fits_100_columns_and_states_its_protocol(lab, server):
    critics = ["verdict", "diagnostics", "llm-blind", "llm-rubric"]
    lab.experiment(4, models=[GPT, CLAUDE], critics=critics, histories=["full", "truncated", "summarized"], k=5)
    lab.run()
    text = lab.cli("report", "out").out
    assert max(map(len, text.splitlines())) <= 100
    assert all(
        part in text for part in ("4 from tasks.jsonl", "K = 5", "contains", "rubric_critic.j2", "max_tokens 16000")
    )


def test_names_stay_text_in_every_format(lab):
    name = "=cmd|\x1b[31m<img src=x>"
    result = result_of(lab, solving(name, 1, 2) + solving("plain", 1, 2), 2)
    assert not any("\x1b" in result.report(format) for format in ("table", "markdown", "csv", "json"))
    assert next(csv.DictReader(io.StringIO(result.report("csv"))))["arm"].startswith("'=cmd")
    assert "<img" not in result.report("markdown") + result._repr_html_()
    assert r"=cmd\|" in result.report("markdown")
    assert json.loads(result.report("json"))["arms"][0]["name"] == name
