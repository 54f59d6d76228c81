"""Going round the tasks until it is decided, and looking again at a run that has grown."""

import random
import shlex

import pytest

from helpers.lab import GPT

GOOD = "alpha bravo charlie"
RACE = ("--until-decided", "diagnostics", "verdict")


def number_of(seen):
    return int(seen.messages[0]["content"].split()[2].strip("."))


def repairing(told, untold):
    """First answers fail. Each function gives a task's chance of a repair, with and without diagnostics."""
    dice = random.Random(1)

    def respond(seen):
        chance = (told if "Contains" in seen.messages[-1]["content"] else untold)(number_of(seen))
        return GOOD if len(seen.messages) > 1 and dice.random() < chance else "no"

    return respond


def two_critics(lab, tasks, **settings):
    lab.experiment(tasks, **{"critics": ["verdict", "diagnostics"], "k": 2, "independent": False, **settings})


def compared(lab, out="out"):
    return lab.cli("compare", out, "diagnostics", "verdict", "--format", "json").json


def test_the_advised_command_settles_it_for_these_tasks_and_reuses_what_was_paid_for(lab, server):
    server.respond = repairing(lambda task: task <= 4, lambda task: 0)
    two_critics(lab, 16)
    first = lab.run()
    command = lab.report()["recommendation"]["command"]
    assert command in first.out and command in lab.cli("compare", "out", "diagnostics", "verdict").out
    assert "Settling this should take about" in first.words and "cost about $" in first.words
    paid = len(server.seen)

    said = lab.cli(*shlex.split(command)[1:], "--concurrency", 1)
    found, report = compared(lab), lab.report()
    assert said.status == 0 and "of these 16 tasks" in said.words and "On other tasks like yours, the" in said.words
    assert (found["verdict"], found["scope"], found["look"]) == ("better", "these tasks", 2)
    assert (found["other_scope"]["scope"], found["other_scope"]["verdict"]) == ("tasks like these", "inconclusive")
    trials = report["arms"][0]["episodes"]
    assert report["complete"] and report["recommendation"]["certainty"] == "shown"
    assert 16 < trials < 100 and len(server.seen) - paid <= 3 * (trials - 16 + 2)

    paid = len(server.seen)
    lab.cli(*shlex.split(command)[1:], "--concurrency", 1)
    assert compared(lab) == found == compared(lab, lab.imported(lab.log(), 2))
    assert len(server.seen) - paid <= 6


def test_a_verdict_from_the_first_round_holds_for_new_tasks(lab, server):
    server.respond = repairing(lambda task: 1, lambda task: 0)
    two_critics(lab, 30)
    lab.run(*RACE, "--max-repeats", 5)
    found = compared(lab)
    assert (found["verdict"], found["scope"], found["other_scope"]) == ("better", "tasks like these", None)


def test_the_limit_on_repeats_holds_and_raising_it_is_no_new_look(lab, server):
    server.respond = repairing(lambda task: task % 2, lambda task: 1 - task % 2)
    two_critics(lab, 10)
    for limit in (2, 3):
        lab.run(*RACE, "--max-repeats", limit)
        assert (len(server.seen), compared(lab)["verdict"], compared(lab)["look"]) == (30 * limit, "inconclusive", 1)
    outlook = lab.report()["recommendation"]["outlook"]
    assert (outlook["remedy"], outlook["sampling_share"]) == ("tasks", 0)


@pytest.mark.parametrize(
    ("model", "repeats", "said"),
    [({"temperature": 0, "effort": "none"}, 1, "again will not help"), ({}, 3, "more repeats of your tasks")],
)
def test_advice_follows_how_much_of_the_noise_is_sampling(lab, server, model, repeats, said):
    server.respond = repairing(lambda task: 0.5, lambda task: 0.5)
    two_critics(lab, 12, repeats=repeats, model={GPT: model})
    output = lab.run("--concurrency", 1)
    assert said in output.words and "$" in lab.report()["recommendation"]["advice"]
    assert ("--max-repeats" in output.out) == ("--until-decided" in output.out) == (repeats > 1)


def test_a_run_that_has_grown_is_held_to_a_stricter_test_and_says_so(lab, server):
    server.respond = repairing(lambda task: 16 < task <= 23, lambda task: 0)
    for tasks in (5, 16):
        two_critics(lab, tasks)
        lab.run()
    small = compared(lab)
    two_critics(lab, 40)
    lab.run(out="fresh")
    assert "this is look 2" in lab.run().words
    grown, fresh = compared(lab), compared(lab, "fresh")
    assert (small["look"], grown["look"], grown["verdict"], fresh["verdict"]) == (1, 2, "inconclusive", "better")
    assert grown["p"] > 0.05 > fresh["p"]
    lab.run()
    assert compared(lab) == grown == compared(lab, lab.imported(lab.log(), 2))

    two_critics(lab, 40, revise_note="Try again.")
    lab.run()
    assert compared(lab)["look"] == 1


def test_the_command_advised_after_a_race_of_two_runs_and_says_that_others_were_left_out(lab, server):
    server.respond = repairing(lambda task: 0.5, lambda task: 0.5)
    two_critics(lab, 4, histories=["full", "feedback-only"])
    assert (
        "Only 2 of the experiment's 4 designs" in lab.run("--until-decided", "verdict/full", "diagnostics/full").words
    )
    *command, _ = shlex.split(lab.report()["recommendation"]["command"])
    assert lab.cli(*command[1:], 2).status == 0


def test_recorded_retries_are_never_repeated_as_if_they_were_new_trials(lab, server):
    server.respond = repairing(lambda task: 0.5, lambda task: 0.5)
    answers = [
        (f"t{n}", attempt, text) for n in range(1, 9) for attempt, text in ((1, "no"), (2, GOOD * (n % 2) or "x"))
    ]
    lab.write("answers.jsonl", [{"task": task, "attempt": attempt, "answer": text} for task, attempt, text in answers])
    two_critics(lab, 8, critics=["verdict"], first_answers="answers.jsonl", repeats=3)
    lab.run()
    advice = lab.report()["recommendation"]
    assert advice["outlook"]["remedy"] == "tasks" and advice["comparison"]["other_scope"] is None
    assert "cannot repeat the arm `recorded`" in lab.run("--until-decided", "--max-repeats", 5, expect=2).err


def test_with_one_attempt_the_next_step_is_to_allow_more(lab, server):
    two_critics(lab, 3, k=1)
    answers = iter([GOOD])
    server.respond = lambda seen: next(answers, "no")
    assert "Next, raise k" in lab.run().words and lab.report()["recommendation"]["command"] is None


def test_max_repeats_needs_until_decided(lab, server):
    two_critics(lab, 3)
    assert "--max-repeats limits --until-decided" in lab.run("--max-repeats", 3, expect=2).err and not server.seen


def test_the_advice_gives_the_calls_that_it_will_take(lab, server):
    server.respond = repairing(lambda task: task % 2, lambda task: 1 - task % 2)
    two_critics(lab, 10)
    words = lab.run().words
    outlook = lab.report()["recommendation"]["outlook"]
    # One shared first answer, and a revision for each critic.
    assert outlook["calls"] == 3 * outlook["more_trials"] and " calls), and cost about $" in words
    assert outlook["may_stay_open"] and "may not settle it" in words


def test_a_race_that_its_budget_stopped_reports_the_trials_that_it_ran(lab, server):
    server.respond = repairing(lambda task: 0.5, lambda task: 0.5)
    two_critics(lab, 10, model={GPT: {"price": {"input": 1000, "output": 1000}, "max_tokens": 20}})
    output = lab.cli("run", "experiment.toml", "--out", "out", *RACE, "--max-repeats", 50, "--max-cost", 5)
    report = lab.report()
    assert output.status == 3 and report["recommendation"]["certainty"] == "unsettled"
    for arm in report["arms"]:
        assert 0 < arm["episodes"] < 500 and "at_least" not in arm["seq"][-1]
        assert f"{arm['seq'][-1]['value']:.0%} [" in output.out


def test_a_run_with_fewer_repeats_than_an_earlier_one_says_so(lab, server):
    server.respond = repairing(lambda task: task % 2, lambda task: 1 - task % 2)
    two_critics(lab, 10, independent=True)
    assert "An earlier run" not in lab.run(*RACE, "--max-repeats", 3).words
    for _ in range(2):
        assert "repeated these tasks 3 times" in " ".join(lab.run().out.split())
    two_critics(lab, 10, repeats=3)
    assert "An earlier run" not in lab.run().words
