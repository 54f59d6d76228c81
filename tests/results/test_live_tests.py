"""A Loop's log of split traffic, from `import` to the verdict."""

import json

import numpy as np
import pytest

from benchmarks import live_tests
from feedback_lab.analysis.metrics import Metric
from feedback_lab.errors import InputError
from feedback_lab.store.attempt_log import read_log
from feedback_lab.support.files.answers import read_conversations
from feedback_lab.traces import Skip, read_traces
from helpers.logs import episode, result_of

A, B = "coach/full@m", "terse/full@m"
EVEN = {A: 0.5, B: 0.5}
PASS, FAIL = ("10", "11"), ("10", "01")


def spent(calls):
    return {"calls": calls, "input_tokens": 100 * calls, "output_tokens": 0, "cost": calls / 100}


class Log(list):
    def add(self, arm, marks, split=EVEN, task="live", recorded=None, **ending):
        number = len(self) + 1
        request = {"request": f"{number:032x}"}
        lines = episode(arm, task, *(marks or ["00"]), repeat=number)
        for line in lines:
            line |= {"answer": "An answer.", "usage": {"actor": spent(1)}} if marks else {"answer": None}
        lines[0]["prompt"] = "A prompt."
        stopped = "passed" if lines[-1]["passed"] else "attempts"
        lines[-1] |= {"stopped": stopped, "spent": spent(len(marks)), "seconds": 1.0, **ending}
        lines[-1] |= {"split": split} if split else {}
        self += [request | line for line in lines] + [request | {"recorded": recorded}] * bool(recorded)
        return self

    def serve(self, arm, solved, requests, **more):
        for number in range(requests):
            self.add(arm, PASS if number < solved else FAIL, **more)
        return self

    @property
    def text(self):
        return "".join(json.dumps(line) + "\n" for line in self)


def test_arms_that_share_no_task_get_a_verdict_in_every_format(lab):
    log = Log().serve(A, 97, 100, recorded={"accepted": True}).serve(B, 53, 100, recorded={"accepted": False})
    printed = lab.cli("import", lab.write("live.jsonl", log.text), "--k", 2, "--out", "live").words
    assert "Ship coach." in printed and "97% of a user's requests on average, against 53%" in printed
    report = lab.report("live")
    assert report["recommendation"]["certainty"] == "shown" and report["complete"]
    verdicts = {each["metric"]: each["verdict"] for each in report["live"]["comparisons"]}
    assert verdicts.keys() == {"seq@2", "regression", "cost@2", "latency", "accepted"}
    assert [verdicts[name] for name in ("seq@2", "regression", "accepted")] == ["better"] * 3
    for format in ("table", "markdown", "html"):
        assert "coach against terse" in lab.cli("report", "live", "--format", format).out
    assert "+44.0 points (sequential 95% interval" in lab.cli("compare", "live", "coach", "terse").words
    assert "200 users" in lab.cli("compare", "live", "coach", "terse", "--format", "markdown").words
    assert lab.cli("compare", "live", "terse", "coach", "--gate", "better").status == 1
    assert "Drop --against" in lab.cli("compare", "live", "coach", "terse", "--against", "live").words
    lab.write("again.jsonl", lab.cli("export", "live").out)
    lab.cli("import", "again.jsonl", "--k", 2, "--out", "again")
    assert lab.report("again")["live"] == report["live"]


@pytest.mark.parametrize("stopped", ["cancelled", "error", "deadline", "cost"])
def test_a_request_that_ended_early_is_unsolved_and_keeps_its_time_and_cost(lab, stopped):
    log = Log().serve(A, 90, 100).serve(B, 50, 50)
    for number in range(50):
        log.add(B, ["10"] * (number % 2), stopped=stopped, spent=spent(4), seconds=21.0, error="It broke.")
    result = result_of(lab, log, 2)
    found = [result.compare(B, A, metric=name) for name in ("seq", "cost", "latency")]
    assert [each.value_a for each in found] == pytest.approx([0.5, 0.03, 11])
    assert {each.verdict for each in found} == {"worse"} and result.complete
    assert result.data["live"]["traffic"][1]["stopped"] == {"passed": 50, stopped: 50}


def test_a_user_counts_once_however_many_requests_they_send(lab):
    log = Log().serve(A, 300, 300, user="busy").serve(B, 0, 300, user="unlucky")
    for number in range(20):
        log.serve(A, number % 2, 1, user=f"a{number}").serve(B, number % 2, 1, user=f"b{number}")
    result = result_of(lab, log, 2)
    found = result.compare(A, B)
    assert (found.verdict, found.tasks) == ("inconclusive", 42)
    assert found.value_a == result.data["arms"][0]["seq"][-1]["value"] == pytest.approx(11 / 21)
    assert result.compare(A, B, metric="regression").verdict == "inconclusive"
    assert "import its log again" in result.data["recommendation"]["text"]


def test_the_smaller_arm_of_an_uneven_split_can_win(lab):
    split = {A: 0.9, B: 0.1}
    report = result_of(lab, Log().serve(A, 200, 450, split=split).serve(B, 49, 50, split=split), 2).data
    assert (report["recommendation"]["arm"], report["recommendation"]["certainty"]) == (B, "shown")


@pytest.mark.parametrize(
    ("split", "size", "why"), [(None, 100, "not split at random"), (EVEN, 30, "not what was asked")]
)
def test_traffic_that_was_not_split_fairly_gets_no_verdict(lab, split, size, why):
    log = Log()
    for number in range(100):
        log.serve(A, 1, 1, split=split, task=number).serve(B, 0, int(number < size), split=split, task=number)
    result = result_of(lab, log, 2)
    found, report = result.compare(A, B), result.data
    assert (found.verdict, found.difference, found.low) == ("inconclusive", 1, None) and why in found.withheld
    assert report["recommendation"]["arm"] is report["best"]["winner"] is None and not report["axes"]
    assert why in report["warnings"][0] and result.report("html")
    with pytest.raises(AssertionError, match=why):
        found.assert_not_worse()


def test_requests_under_different_splits_are_not_pooled(lab):
    # Both designs solve all on the first day and a tenth on the second. Pooled, A would lead by 72 points.
    first, second = {A: 0.9, B: 0.1}, {A: 0.1, B: 0.9}
    log = Log().serve(A, 5, 5, split=None).serve(A, 90, 90, split=first).serve(B, 10, 10, split=first)
    result = result_of(lab, log.serve(A, 1, 10, split=second).serve(B, 9, 90, split=second), 2)
    found, warnings = result.compare(A, B), " ".join(result.data["warnings"])
    assert (found.difference, found.tasks, found.look) == (0, 100, 2)
    assert "Left out 100 requests under another split" in warnings and "Left out 5 requests from a Loop" in warnings


def test_recorded_outcomes_are_metrics_and_the_latest_value_counts(lab):
    log = Log().serve(A, 0, 60, recorded={"rating": 1, "cost": True}).serve(B, 0, 60, recorded={"rating": 2, "cost": 0})
    log += [{"request": line["request"], "recorded": {"rating": 5}} for line in log if line.get("arm") == A]
    result = result_of(lab, log, 2)
    found = result.compare(A, B, metric="rating")
    assert (found.value_a, found.value_b, found.verdict) == (5, 2, "better") and "5 against 2: +3 (" in str(found)
    assert result.compare(A, B, metric="lower:rating").verdict == "worse"
    assert [result.compare(A, B, metric=name).difference for name in ("cost", "higher:cost")] == [0, 1]
    with pytest.raises(InputError, match="rating"):
        result.compare(A, B, metric="ratng")


def test_an_outcome_that_is_missing_more_often_in_one_arm_gets_no_verdict(lab):
    log = Log().serve(A, 40, 40, recorded={"accepted": True}).serve(A, 0, 60)
    result = result_of(lab, log.serve(B, 40, 100, recorded={"accepted": False}), 2)
    found = result.compare(A, B, metric="accepted")
    assert found.verdict == "inconclusive" and "recorded for 40% of" in found.withheld
    assert found.withheld in result.data["warnings"] and result.compare(A, B).withheld is None


def test_a_k_that_would_cut_requests_short_is_refused(lab):
    with pytest.raises(InputError, match="Use --k 2"):
        result_of(lab, Log().serve(A, 1, 2), 1)


def test_a_write_torn_at_any_place_costs_that_request_alone_in_every_reader(lab, caplog):
    log = Log().add(A, ["10"], stopped="cancelled", recorded={"accepted": True}).add(B, [], stopped="error")
    log[0]["feedback"] = "Mend it."
    before, torn, after = log.text, Log(log).add(A, PASS).text[len(log.text) :], Log([{}] * 9).add(B, FAIL)[9:]
    line_end = torn.index("\n")
    for size in (1, 5, 13, 47, 55, line_end - 1, line_end, line_end + 2, len(torn) - 2):
        path = lab.write("live.jsonl", f"{before}{torn[:size]}\n{Log(after).text}")
        found = read_log(path, 2)
        assert len(found.episodes) == 3 and found.notes[0].startswith("1 record of the log was cut short")
        traced = [each if isinstance(each, Skip) else len(each.answers) for each in read_traces(path).found]
        assert sorted(traced, key=str) == [1, 2, Skip.CUT_SHORT, Skip.NO_ANSWER]
        caplog.clear()
        assert [len(each) for each in read_conversations(path)["live"]] == [1, 2] and "cut short" in caplog.text


def test_requests_of_the_same_microsecond_stay_apart(lab):
    lines = [line | {"repeat": 7} for line in Log().serve(A, 1, 2, split=None)]
    assert [each.solved for each in read_log(lab.write("live.jsonl", lines), 2).episodes] == [True, False]


def test_another_programs_columns_of_the_same_names_are_passed_over(lab):
    lines = episode("a", "t", "11", request="f" * 32, split="train", user={"id": 1})
    [found] = read_log(lab.write("log.jsonl", lines), 2).episodes
    assert found.solved and found.served is None


@pytest.mark.parametrize("world", live_tests.WORLDS[3::2], ids=["solved", "cost"])
def test_the_simulation_judges_as_the_product_does(lab, world):
    users, in_a, results = live_tests.traffic(world, 0.0, np.random.default_rng(0))
    log, split = Log(), {A: world.share, B: 1 - world.share}
    for user, first, value in zip(users[:300], in_a, results.tolist(), strict=False):
        paid = spent(3) | {"cost": 0.02 + value}
        log.add(A if first else B, PASS if value == 1 else FAIL, split, user=f"u{user}", spent=paid)
    found = result_of(lab, log, 2).compare(A, B, metric=world.metric.kind)
    a, b = (each + 0.02 * world.metric.is_spending for each in list(live_tests.looks(users, in_a, results))[2])
    assert (found.low, found.high) == pytest.approx(live_tests.interval(a, b, Metric(world.metric.kind)))


@pytest.mark.long
@pytest.mark.parametrize("world", live_tests.WORLDS, ids=lambda world: world.name)
def test_equal_designs_seldom_get_a_winner_however_often_one_looks(world):
    sizes, alarms = live_tests.simulate(world, 0.0, 500)
    assert np.isfinite(sizes).mean() <= 0.05 and alarms.mean() <= 0.005


@pytest.mark.parametrize("requests", [1, 2, 3, 60])
def test_a_test_of_three_arms_has_a_report_from_its_first_request_on(lab, requests):
    log, split = Log(), dict.fromkeys([A, "independent@m", "coach/truncated@m"], 1 / 3)
    for number, arm in zip(range(requests), [*split] * requests, strict=False):
        marks = [["11"], [], FAIL][number % 3]
        log.add(arm, marks, split, metadata={"kind": number % 4}, recorded={"rating": 3} if number % 2 else None)
    result = result_of(lab, log, 2)
    advice = result.data["recommendation"]
    assert (advice["arm"], advice["certainty"]) == (A, "shown" if requests == 60 else "unsettled")
    assert ("has no request for a part of the split" in result.report(by="kind")) == (requests < 3)
    assert ("import its log again" in advice["text"]) == (requests < 60)
    assert json.loads(result.report("json"))["live"] and "Live traffic" in result.report("html")
