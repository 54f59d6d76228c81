"""A race of many arms pays for those that may be the best, and claims nothing of those it set aside."""

import random
from dataclasses import replace

import pytest

import feedback_lab
from feedback_lab import Experiment
from feedback_lab.runner.race import Race
from feedback_lab.types import MARGIN, Attempt, Episode
from helpers.lab import Lab, untimed, word_tasks
from helpers.logs import result_of, solving

GOOD = "alpha bravo charlie"
TASKS = 60
RATES = {"best": 0.8, "close": 0.78, "poor": 0.4, "worse": 0.35, "worst": 0.3}


def agent(messages):
    """First answers fail. Feedback names its critic, which sets the chance of a repair."""
    rate = next((rate for name, rate in RATES.items() if f"<{name}>" in messages[-1]["content"]), 0)
    return GOOD if random.Random(str(messages)).random() < rate else "no"


def saying(text):
    return lambda context: text


def experiment():
    # The close arm's feedback is as long as the best one's, and the others' is cheaper.
    critics = {name: saying(f"<{name}>" + " and so on" * 20 * (rate > 0.5)) for name, rate in RATES.items()}
    return Experiment(word_tasks(TASKS), [agent], critics=critics, k=2, independent=False)


@pytest.fixture(scope="module")
def raced(tmp_path_factory):
    return feedback_lab.run(experiment(), tmp_path_factory.mktemp("race") / "out", until_decided=[])


def critics_of(names):
    return {name.partition("/")[0] for name in names}


def test_arms_that_fall_behind_are_set_aside_and_not_called_beaten(raced):
    report, advice = raced.data, raced.data["recommendation"]
    tasks = {arm["critic"]: arm["tasks"] for arm in report["arms"]}
    assert tasks["best"] == tasks["close"] == TASKS > 1.5 * max(tasks["poor"], tasks["worse"], tasks["worst"])
    assert report["complete"] and report["spent"]["calls"] < 0.8 * 6 * TASKS
    assert (critics_of([advice["arm"], advice["runner_up"]]), advice["certainty"]) == ({"best", "close"}, "unsettled")
    unproven = [each["b"] for each in report["best"]["comparisons"] if each["p"] >= 0.05]
    assert len(unproven) > 1 and set(unproven) <= set(report["best"]["contenders"])
    assert critics_of(point["arm"] for point in report["frontier"]["points"] if point["optimal"]) <= {"best", "close"}


def test_the_report_says_what_was_set_aside_and_which_of_it_is_cheaper(raced):
    [note] = [note for note in raced.data["recommendation"]["notes"] if "set aside" in note]
    assert "not proven worse" in note and any(
        name in note.partition("Cheaper")[2] for name in ("poor", "worse", "worst")
    )
    assert "  trials\n" in raced.report("brief") and "that every design ran" in raced.report("markdown")


def test_a_race_ends_the_same_whatever_runs_ahead_and_after_an_import(raced, tmp_path):
    in_turn = feedback_lab.run(experiment(), tmp_path / "in-turn", until_decided=[], concurrency=1)
    assert untimed(in_turn.data["arms"]) == untimed(raced.data["arms"])
    lab = Lab(tmp_path)
    imported = lab.report(lab.imported(lab.log(raced.directory), 2, tmp_path / "imported"))
    assert imported["best"] == raced.data["best"]


def test_a_race_with_repeats_that_runs_out_of_money_is_incomplete_and_then_goes_on(tmp_path):
    def priced(messages):
        return feedback_lab.Reply(agent(messages), cost=0.001)

    repeated = replace(experiment(), tasks=word_tasks(20), models=[priced], repeats=2)
    cut = feedback_lab.run(repeated, tmp_path / "out", until_decided=[], max_cost=0.15).data
    assert not cut["complete"] and cut["recommendation"]["certainty"] == "unsettled"
    assert any(not arm["errors"] for arm in cut["arms"])
    whole = feedback_lab.run(repeated, tmp_path / "out", until_decided=[]).data
    assert whole["complete"] and all(arm["episodes"] == 2 * arm["tasks"] for arm in whole["arms"])
    assert max(arm["tasks"] for arm in whole["arms"]) == 20


@pytest.mark.parametrize(("solved", "beaten"), [(14, []), (2, ["short"])])
def test_an_arm_with_fewer_trials_is_beaten_only_if_they_show_it(lab, solved, beaten):
    lines = solving("long", 80, 100) + solving("short", solved, 20)
    found = result_of(lab, [line | {"stopping": "sequential"} for line in lines], 2).data
    assert (found["best"]["beaten"], found["recommendation"]["certainty"] == "shown") == (beaten, bool(beaten))


def test_asking_again_is_not_said_to_hold_its_own_when_it_was_only_set_aside(lab):
    lines = solving("a", 80, 100) + solving("b", 79, 100) + solving("independent", 7, 10)
    notes = result_of(lab, [line | {"stopping": "sequential"} for line in lines], 2).data["recommendation"]["notes"]
    assert "set aside before it was shown to be worse: 70% against 100% on 10 tasks" in notes[0]


def race_of(results):
    """Returns how many steps each arm took, and the arms that went back for one. A result of None is an error."""
    most = len(next(iter(results.values())))
    race, taken = Race(list(results), most, MARGIN), {arm: [] for arm in results}
    resumed = set()
    while race.running:
        if any(len(steps) > race.step for steps in taken.values()):
            resumed.update(race.running)
        found = {arm: results[arm][race.step] for arm in race.running}
        for arm in race.running:
            assert race.step < race.allowed[arm] <= most
            taken[arm].append(race.step)
        race.add([Episode(a, "", 1, [Attempt(bool(r), 0)], "fault" if r is None else None) for a, r in found.items()])
    assert all(steps == list(range(len(steps))) for steps in taken.values())
    return {arm: len(steps) for arm, steps in taken.items()}, resumed


def test_an_arm_that_was_set_aside_comes_back_when_it_is_the_last_rival():
    # It starts badly, but not so badly as to be beaten.
    results = {"lucky": [1] * 12 + [1, 0] * 144, "poor": [1] * 12 + [0] * 288, "slow": [0] * 6 + [1] * 294}
    steps, resumed = race_of(results)
    assert "slow" in resumed and steps["slow"] == steps["lucky"] > steps["poor"]


def test_errors_do_not_set_an_arm_aside():
    steps, _ = race_of({"a": [1, 0] * 30, "b": [0, 1] * 30, "failing": [0] * 60, "erring": [None] * 60})
    assert steps["failing"] < 30 and steps["erring"] == 60


def test_a_tie_is_reached_only_once_the_arms_set_aside_cannot_be_far_ahead():
    steps, resumed = race_of({"a": [1] * 300, "b": [1] * 300, "behind": [0] * 5 + [1] * 295})
    assert resumed == {"behind"} and 300 > steps["a"] == steps["b"] > steps["behind"] > 10


@pytest.mark.parametrize(("tasks", "flags", "told"), [(50, (), True), (5, (), False), (50, ("--batch",), False)])
def test_a_dry_run_of_a_large_matrix_tells_of_the_race(lab, tasks, flags, told):
    lab.experiment(tasks, critics=["verdict", "diagnostics"], histories=["full", "truncated"], k=2)
    assert ("add --until-decided" in lab.run("--dry-run", *flags).words) == told
