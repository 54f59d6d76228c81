"""A gold value never reaches the actor unless the user asks, and a design that needs one is not for production."""

import re

import pytest

import feedback_lab
from feedback_lab import InputError, Loop
from helpers.lab import GPT

SUMS = "n,question,gold\n" + "".join(f"{n},What is {n} + {7000 + 2 * n}?,{7000 + 3 * n}\n" for n in range(1, 21))
CHECKS = """
TABLE = {str(n): str(7000 + 3 * n) for n in range(1, 21)}

def spelled(number):
    return "-".join(str(number))

def by_argument(answer, expected):
    return answer == str(expected), f"expected {spelled(expected)}"

def _gold_of(task):
    return task.reference

def by_reference(answer, task):
    return answer == _gold_of(task), f"expected {spelled(_gold_of(task))}"

def by_column(answer, task):
    return {f"is {spelled(task.metadata['gold'])}": answer == str(task.metadata["gold"])}

def by_looking_it_up(answer, task):
    return answer == TABLE[task.id], f"expected {TABLE[task.id]}"

def tells(context):
    return f"It is {spelled(context.reference)}"

def dumps(context):
    return f"Not yet. {dict(context.metadata)} {context.findings} {context.earlier}"

def lists_findings(context):
    return context.replay(context.turns, str([turn.findings for turn in context.turns]))
"""


def judge_or_actor(seen):
    """The judge gives the reference away in other words, and the actor copies whatever it is told."""
    if "<criterion" in seen.text:
        gold, answer = (re.search(rf"<{tag}>\n(.*)", seen.text) for tag in ("reference", "answer"))
        met = answer[1] == gold[1] if gold else answer[1].isdigit()
        return f'{{"reason": "it should be {"-".join(gold[1]) if gold else "a number"}", "met": {str(met).lower()}}}'
    if seen.text.startswith(("<task>", "Coach")):
        return seen.text
    told = re.findall(r"7-?0-?\d-?\d", "\n".join(each["content"] for each in seen.messages[1:]))
    return told[-1].replace("-", "") if told else "0"


def sums(lab, server, each, **settings):
    server.respond = judge_or_actor
    lab.write("sums.csv", SUMS)
    lab.write("checks.py", CHECKS)
    each = {"id": "{{ n }}", "prompt": "{{ question }}", **each}
    lab.experiment({"path": "sums.csv", "each": each}, **{"k": 2, **settings})
    text = (lab.folder / "experiment.toml").read_text()
    # The helper writes lists as JSON, whose tables TOML does not read.
    return lab.write("experiment.toml", re.sub(r'(?<=[{ ])"(\w+)": ', r"\1 = ", text))


def solved(report):
    return {arm["label"]: arm["seq"][-1]["value"] for arm in report["arms"]}


WITH_REFERENCE = {"reference": "{{ gold }}"}


@pytest.mark.parametrize(
    "each",
    [
        {"equals": "{{ gold }}"},
        {"contains": "{{ gold }}"},
        {"requirements": [{"regex": "^{{ row['gold'] }}$"}]},
        {"requirements": [{"contains": "{{ gold }}", "description": "Says {{ gold }}"}]},
        {"requirements": [{"python": "checks.py:by_argument", "args": {"expected": "{{ gold }}"}}]},
        {"python": "checks.py:by_reference", **WITH_REFERENCE},
        {"python": "checks.py:by_column"},
        {"rubric": "Agrees with the reference", **WITH_REFERENCE},
        {"rubric": "Is correct", **WITH_REFERENCE},
    ],
    ids=str,
)
def test_no_check_critic_or_history_passes_the_gold_answer_on(lab, server, each):
    parts = {"critics": ["diagnostics", "raw", "llm-rubric", "checks.py:dumps"], "independent": False}
    judge = {"judge": {"sees_reference": True}} if "rubric" in each else {}
    sums(lab, server, each, histories=["checks.py:lists_findings"], **parts, **judge)
    said = lab.run().words
    report = lab.report()
    assert set(solved(report).values()) == {0}
    assert not any(arm["shown_gold"] for arm in report["arms"])
    assert report["ship"] is None and "held_out = true" in said


def test_a_check_that_looks_the_answer_up_cannot_quote_it(lab, server):
    sums(lab, server, {"python": "checks.py:by_looking_it_up", **WITH_REFERENCE})
    lab.run()
    assert solved(lab.report())["diagnostics"] == 0
    assert all("expected [hidden]" in line["feedback"] for line in lab.log() if line["feedback"])


def test_a_loop_that_stops_by_the_gold_answer_is_not_said_to_be_ready(lab, server):
    sums(lab, server, {"equals": "{{ gold }}"}, critics=["diagnostics", "coach.j2"])
    lab.write("coach.j2", "Work it out: {{ task }}")

    def honest(seen):
        if found := re.match(r"Work it out: What is (\d+) \+ (\d+)", seen.text):
            return f"I make it {int(found[1]) + int(found[2])}."
        return judge_or_actor(seen)

    server.respond = honest
    lab.run()
    report = lab.report()
    found = report["recommendation"]
    # A critic that works the answer out by itself would do so in production too, so its words are left alone.
    assert solved(report) == {"diagnostics": 0, "coach": 1, "independent": 0}
    assert (found["arm"], found["certainty"], found["production"]) == (f"coach/full@{GPT}", "shown", False)
    assert "cannot run in production" in found["text"] and "Ship" not in found["text"] and not report["ship"]


@pytest.mark.parametrize(
    "table",
    [
        {"type": "diagnostics", "hide_reference": False},
        {"type": "checks.py:tells"},
        {"type": "spelling.j2"},
        {"type": "column.j2"},
        {"type": "llm-rubric", "sees_reference": True, "hide_reference": False},
    ],
    ids=str,
)
def test_an_arm_that_asks_for_the_gold_answer_gets_it_and_is_not_recommended(lab, server, table):
    lab.write("spelling.j2", "Coach: {{ reference | join('-') }}")
    lab.write("column.j2", "Coach: {{ metadata.gold | string | join('-') }}")
    sums(lab, server, {"equals": "{{ gold }}", **WITH_REFERENCE}, critics=["verdict", "told"], critic={"told": table})
    said = lab.run().words
    report = lab.report()
    assert solved(report)["told"] == 1
    assert [arm["label"] for arm in report["arms"] if arm["shown_gold"]] == ["told"]
    assert report["recommendation"]["arm"] is None and "without being shown the gold answer" in said
    assert "saw gold" in said
    assert lab.report(lab.imported(lab.log(), 2))["recommendation"]["arm"] is None


def test_a_race_leaves_out_an_arm_that_would_be_shown_gold(lab, server):
    told = {"told": {"type": "diagnostics", "hide_reference": False}}
    sums(lab, server, {"equals": "{{ gold }}"}, critics=["verdict", "told"], critic=told)
    assert "leaves out told" in lab.run("--until-decided").words
    assert set(solved(lab.report())) == {"verdict", "independent"}


@pytest.mark.parametrize("column", ["sum_gold", "Answer Key", "expectedOutput", "total"])
def test_a_gold_column_is_known_by_its_name_or_by_filling_equals(lab, server, column):
    cell = f"{{{{ row['{column}'] }}}}"
    exact = [{"equals": cell, "held_out": True}] * (column == "total")
    sums(lab, server, {"requirements": [{"contains": cell}, *exact]})
    lab.write("sums.csv", SUMS.replace("gold", column))
    assert "taken to hold the gold answer" in lab.run().words and solved(lab.report())["diagnostics"] == 0


def test_a_check_that_is_the_same_whatever_the_answer_gives_nothing_away(lab, server):
    server.respond = lambda seen: "positive" if "positive|negative" in seen.text else "Happy!"
    labels = ["positive", "negative"] * 6
    tasks = [
        {"id": n, "prompt": f"Mood {n}?", "reference": label, "regex": "^(positive|negative)$"}
        for n, label in enumerate(labels)
    ]
    lab.experiment(tasks)
    assert lab.run().words.startswith("Ship diagnostics.")


def test_the_judge_sees_the_reference_only_for_criteria_that_are_about_it(lab, server):
    criteria = [{"rubric": "Quotes the booking reference"}, {"rubric": "Has the correct answer", "held_out": True}]
    sums(lab, server, {"requirements": criteria, **WITH_REFERENCE}, judge={"sees_reference": True})
    lab.run()
    asked = {("booking" in seen.text, "<reference>" in seen.text) for seen in server.seen if "<criterion" in seen.text}
    assert asked == {(True, False), (False, True)} and "gold_checks" not in lab.report()["protocol"]


def test_a_judge_that_is_shown_all_the_metadata_cannot_pass_it_on(lab, server):
    lab.write("judge.j2", "<criterion>{{ criteria }} {{ answer }} {{ metadata }}")
    sums(lab, server, {"rubric": "Is right"}, judge={"prompt": "judge.j2"})
    server.respond = lambda seen: '{"reason": "a hint", "met": false}' if "<criterion" in seen.text else "0"
    lab.run()
    assert not any("a hint" in seen.text for seen in server.seen)


def test_a_value_that_production_has_still_reaches_the_actor(lab, server):
    sums(lab, server, {"requirements": [{"contains": "{{ gold }}", "gold": False}]})
    lab.run()
    assert solved(lab.report())["diagnostics"] == 1 and lab.report()["ship"]


@pytest.mark.parametrize(
    "check",
    [
        {"contains": "7021"},
        {"contains": "7021", "reference": "The total is 7021."},
        {"regex": r"\b7021\b"},
        {"rubric": "Says that it is 7021"},
        {"json_schema": {"const": 7021}},
        {"reference": None, "requirements": [{"contains": "7021"}, {"equals": "7021", "held_out": True}]},
    ],
    ids=str,
)
def test_a_check_that_holds_a_task_files_answer_is_hidden(lab, server, check):
    server.respond = lambda seen: '{"reason": "not 7021", "met": false}' if "<criterion" in seen.text else "0"
    lab.experiment([{"id": "sum", "prompt": "What is 7 + 7014?", "reference": "7021", **check}], independent=False)
    lab.run()
    assert not any("7021" in seen.text for seen in server.seen if "<criterion" not in seen.text)


@pytest.mark.parametrize(
    "each",
    [
        {"equals": "{{ gold }}"},
        {"rubric": "Agrees with the reference", **WITH_REFERENCE},
        {"python": "checks.py:by_reference", **WITH_REFERENCE},
        {"python": "checks.py:by_column"},
    ],
    ids=str,
)
def test_a_live_row_with_no_gold_answer_is_refused_before_any_call_unless_the_check_is_held_out(lab, server, each):
    judge = {"judge": {"sees_reference": True}} if "rubric" in each else {}
    loop = Loop.load(sums(lab, server, each, **judge))
    with pytest.raises(InputError, match="held_out = true"):
        loop.run({"question": "What is 1 + 1?"})
    assert not server.seen
    check, rest = ({key: each[key] for key in each if (key == "reference") == side} for side in (False, True))
    held_out = {"requirements": [{"regex": r"\d"}, {**check, "held_out": True}], **rest}
    outcome = Loop.load(sums(lab, server, held_out, **judge)).run({"question": "What is 1 + 1?"})
    assert outcome.passed and not outcome.best.held_out and len(server.seen) == 1


def test_a_live_loop_refuses_a_critic_that_reads_the_reference(lab, server):
    loop = Loop.load(sums(lab, server, {"regex": "7", **WITH_REFERENCE}, critics=["checks.py:tells"]))
    with pytest.raises(InputError, match="critic tells reads"):
        loop.run({"question": "What is 1 + 1?"})
    assert not server.seen


def test_a_row_with_no_reference_is_not_judged_against_none(lab, server):
    sums(lab, server, {"rubric": "Agrees with the reference", **WITH_REFERENCE}, judge={"sees_reference": True})
    lab.write("sums.csv", SUMS + "21,What is 1 + 1?,\n")
    assert "task 21 has no reference" in lab.run(expect=2).words and not server.seen


@pytest.mark.parametrize("per_criterion", [True, False])
def test_init_writes_a_lab_that_grades_by_the_gold_answer_and_runs_without_it(lab, server, monkeypatch, per_criterion):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    server.respond = judge_or_actor
    assert lab.cli("init", "--from", lab.write("sums.csv", SUMS.replace("n,", "id,", 1))).status == 0
    with (lab.folder / "experiment.toml").open("a") as file:
        file.write(f"per_criterion = {str(per_criterion).lower()}\n")
    report = feedback_lab.run("experiment.toml").data
    assert "gold_checks" not in report["protocol"] and report["arms"][0]["held_out"]["held_out"]["last"] == 0
    with_gold = [seen.text for seen in server.seen if "<reference>" in seen.text]
    assert len(with_gold) == 20 and not any("correctly and in full" in text for text in with_gold)
    server.seen.clear()
    assert Loop.load("experiment.toml", "coach").run({"question": "What is 1 + 1?"}).passed
    assert not any("Agrees with the reference" in seen.text for seen in server.seen)
