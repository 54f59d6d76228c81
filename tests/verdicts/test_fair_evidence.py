"""Copies count once, a recorded loop is met at its own length, and neither an edit nor a looser check misleads."""

import re

import pytest

import feedback_lab
from feedback_lab import Experiment
from helpers.suites import BASELINE, Suite, git

PROBLEMS = ["my kettle leaks at the base", "the parcel is a week late", "I was charged twice", "the lid is missing"]


def first(context):
    return "first"


def second(context):
    return "second"


def by_problem(messages):
    """The first critic mends three problems, and the second the fourth."""
    wanted = "second" if "lid" in messages[0]["content"].lower() else "first"
    return "done" if messages[-1]["content"].startswith(wanted) else "no"


def two_critics(tasks, **options):
    rows = [{"id": f"t{n}", "regex": "done", **task} for n, task in enumerate(tasks)]
    experiment = Experiment(rows, [by_problem], critics=[first, second], k=2, independent=False)
    return feedback_lab.run(experiment, "out", **options)


@pytest.mark.parametrize(
    "written",
    [
        lambda problem, n: {"prompt": f"Reply to this: {problem}."},
        lambda problem, n: {"prompt": f"Reply to this:{' ' * n} {problem.upper() if n % 2 else problem}{'!' * n}"},
        lambda problem, n: {"prompt": f"Reply to this: order {n}, {problem}."},
        lambda problem, n: {"prompt": f"Reply: {problem} (AB-{48210 + n * 7}).", "not_contains": f"AB-{48210 + n * 7}"},
        lambda problem, n: {"prompt": f"My order number is {101 + n} and {problem}."},
        lambda problem, n: {"prompt": f"On 2026-03-{n + 10}, c{n}@example.com wrote: {problem}."},
        lambda problem, n: {"prompt": f"Hi, I am {chr(65 + n)}ex, and {problem}."},
    ],
)
def test_copies_and_near_copies_count_once(lab, written):
    result = two_critics([written(problem, n) for problem in PROBLEMS for n in range(15)])
    found = result.data["recommendation"]
    assert found["certainty"] == "unsettled" and "4 distinct tasks" in found["text"]
    assert "The 60 tasks count as 4" in result.report("brief")
    assert result.compare("first", "second").tasks == 4 and result.arm("first").seq[-1]["low"] < 0.3
    assert lab.report(lab.imported(lab.log(), 2))["recommendation"]["text"] == found["text"]


@pytest.mark.parametrize(
    "written",
    [
        lambda problem, n: {"prompt": f"Reply to this: {problem}. Offer {n} days of delay."},
        lambda problem, n: {"prompt": f"Add {1000 + n} and 2000, and say: {problem}.", "reference": f"done {3000 + n}"},
        lambda problem, n: {"prompt": f"{'You answer for the shop. ' * 200}{problem}, {'very ' * n}sadly."},
        lambda problem, n: {"prompt": f"Reply to this: {problem}.", "max_words": 10 + n},
        lambda problem, n: {"prompt": f"Write the number {1037 + n} in Roman numerals, and say: {problem}."},
    ],
)
def test_tasks_that_differ_in_what_they_ask_all_count(lab, written):
    result = two_critics([written(problem, n) for problem in PROBLEMS for n in range(15)])
    assert result.data["recommendation"]["certainty"] == "shown" and result.compare("first", "second").tasks == 60


def test_one_problem_copied_many_times_does_not_outvote_the_rest(lab):
    others = [{"prompt": f"Reply to this: my {thing} leaks."} for thing in ("kettle", "pan", "jug", "flask", "pot")]
    result = two_critics([{"prompt": "Reply to this: the lid is missing."}] * 50 + others)
    assert result.arm("second").seq[-1]["value"] == pytest.approx(50 / 55)
    assert result.data["recommendation"]["text"].startswith("Ship first if you must")
    assert "only on copies of the same tasks" in result.data["recommendation"]["text"]


def test_the_advised_repeats_settle_it_for_the_copied_tasks_themselves(lab):
    tasks = [{"prompt": f"Reply to this: {problem}."} for problem in PROBLEMS for _ in range(15)]
    found = two_critics(tasks, until_decided=[], max_repeats=5).data["recommendation"]
    assert (found["certainty"], found["scope"]) == ("shown", "these tasks")


def test_tasks_that_are_all_one_pattern_are_said_to_be(lab):
    result = two_critics([{"prompt": f"Reply to this: order {n} is a week late."} for n in range(20)])
    assert "that one problem alone" in " ".join(result.data["recommendation"]["notes"])


@pytest.mark.parametrize("flags", [(), ("--until-decided",)])
@pytest.mark.parametrize("one_long", [False, True])
def test_a_recorded_loop_is_compared_at_the_attempts_that_it_had(lab, server, flags, one_long):
    def mends_three_in_ten_a_retry(seen):
        task = int(re.search(r"Task (\d+)", seen.text)[1])
        return "done" if task % 10 < 3 * (len(seen.messages) // 2) else "no"

    server.respond = mends_three_in_ten_a_retry
    answers = {n: ["no", "done" if n % 10 < 6 else "no"] for n in range(100)} | ({9: ["no"] * 5} if one_long else {})
    lines = [
        {"task": f"t{n}", "attempt": number, "answer": answer, "feedback": "Again."}
        for n, said in answers.items()
        for number, answer in enumerate(said, 1)
    ]
    lab.write("recorded.jsonl", lines)
    tasks = [{"id": f"t{n}", "prompt": f"Task {n}.", "regex": "done"} for n in range(100)]
    lab.experiment(tasks, k=5, first_answers="recorded.jsonl", independent=False)
    said = lab.run(*flags).words
    assert said.startswith("Keep your recorded loop. ") and "within 2 attempts" in said
    assert "only with more attempts" in said and "Seq@2" in said
    assert lab.cli("compare", "out", "recorded", "diagnostics").out.startswith("better")


def test_a_better_earlier_version_is_named(lab, server):
    def as_good_as_the_prompt_says(seen):
        if seen.text.startswith("Coach"):
            return seen.text
        level = re.search(r"Coach (\d+)", seen.text)
        return "done" if level and int(re.search(r"Task (\d+)", seen.text)[1]) < int(level[1]) else "no"

    server.respond = as_good_as_the_prompt_says
    tasks = [{"id": f"t{n}", "prompt": f"Task {n}.", "regex": "done"} for n in range(40)]
    lab.experiment(tasks, critics=["coach.j2"], k=2)

    def run(level):
        lab.write("coach.j2", f"Coach {level}")
        lab.run()
        return lab.report()

    run(5)
    assert run(33)["recommendation"]["text"].startswith("Ship coach.")
    assert "earlier version coach:v2" in run(30)["recommendation"]["notes"][0]
    for level in (12, 0):
        report = run(level)
        found = report["recommendation"]
        assert found["text"].startswith("Go back to coach:v2, an earlier version. It solved 82%") and not report["ship"]
    assert "-Coach 0" in lab.cli(*found["command"].split()[1:]).out
    # Under a stricter check, its old figure says nothing.
    lab.experiment([task | {"regex": "done!"} for task in tasks], critics=["coach.j2"], k=2)
    assert "coach:v2" not in str(run(12)["recommendation"])


LIMITS = {
    "decimal": ("from decimal import Decimal\nLIMIT = Decimal('{}')", "int(answer) <= LIMIT"),
    "date": ("from datetime import date\nLIMIT = date(2026, 1, {})", "int(answer) <= LIMIT.day"),
    "range": ("LIMIT = range({})", "int(answer) in LIMIT"),
    "array": ("import numpy\nLIMIT = numpy.array([{}])", "bool(int(answer) <= LIMIT[0])"),
    "file": ("from pathlib import Path", "int(answer) <= int(Path(__file__).with_name('limit').read_text())"),
    "reference": ("", "int(answer) <= int(task.reference)"),
}


def with_limit(lab, kind, limit):
    top, test = LIMITS[kind]
    lab.write("limit", str(limit))
    lab.write("checks.py", f"{top.format(limit)}\ndef fits(answer, task):\n    return {test}\n")
    reference = {"reference": str(limit)} if kind == "reference" else {}
    tasks = [{"id": f"t{n}", "prompt": f"Task {n}.", "python": "checks.py:fits", **reference} for n in range(12)]
    lab.experiment(tasks, k=2, independent=False)


@pytest.mark.parametrize("kind", LIMITS)
def test_a_looser_check_is_never_called_a_gain(lab, server, kind):
    for limit, out in ((2, "strict"), (28, "loose")):
        # Where no answer is in both runs, only the digest can tell.
        said = "10" if kind == "file" else str(10 + limit // 2)
        server.respond = lambda seen, said=said: said
        with_limit(lab, kind, limit)
        lab.run(out=out)
    compare = ("compare", "loose", "diagnostics", "diagnostics", "--against", "strict")
    assert lab.cli(*compare).status == 2
    allowed = (*compare, "--allow", "tasks", "verifier")
    assert lab.cli(*allowed, "--format", "json").json["verdict"] == "inconclusive"
    assert "not graded alike" in lab.cli(*allowed).words and lab.cli(*allowed, "--gate", "better").status == 1
    assert "not comparable" in lab.cli(*allowed, "--format", "markdown").out


def test_an_edited_prompt_can_still_be_a_gain(lab, server):
    server.respond = lambda seen: "done" if "politely" in seen.text else "no"
    for how in ("now", "politely"):
        lab.experiment([{"id": f"t{n}", "prompt": f"Task {n}, {how}.", "regex": "done"} for n in range(12)], k=1)
        lab.run(out=how)
    flags = ("--against", "now", "--allow", "tasks")
    assert lab.cli("compare", "politely", "diagnostics", "diagnostics", *flags).out.startswith("better")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["decimal", "file"])
def test_the_gate_and_the_review_see_a_looser_check(pytester, server, kind):
    suite, server.respond = Suite(pytester), lambda seen: "10"
    suite.write("test_loop.py", BASELINE)
    with_limit(suite, kind, 2)
    suite.pytest("--feedback-accept", passed=1)
    for arguments in (("init", "--initial-branch", "main"), ("add", "."), ("commit", "-m", "Start")):
        git(*arguments)
    with_limit(suite, kind, 28)
    assert "The baseline differs in" in suite.pytest(failed=1)
    suite.pytest("--feedback-accept", "--feedback-base", "main", "--feedback-markdown", "review.md", passed=1)
    review = (pytester.path / "review.md").read_text()
    assert "cannot be judged against" in review and "better" not in review


@pytest.mark.parametrize("passing_first", [False, True])
def test_a_dry_run_shows_a_recorded_answers_real_failures(lab, passing_first):
    answers = [{"task": "a", "answer": "Thanks. Team Juniper"}] * passing_first + [{"task": "b", "answer": "Thanks."}]
    checks = {"max_words": 60, "contains": "Team Juniper"}
    tasks = [{"id": each["task"], "prompt": "Reply.", **checks} for each in answers]
    lab.write("answers.jsonl", answers)
    lab.experiment(tasks, k=2, first_answers="answers.jsonl")
    shown = lab.run("--dry-run").out
    assert 'does not contain "Team Juniper"' in shown and "60 words" not in shown
