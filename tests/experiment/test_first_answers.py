import pytest

from helpers.lab import GPT

PASSING = "alpha bravo charlie"


def start_from(lab, records, tasks=3, **settings):
    lab.write("answers.jsonl", records)
    lab.experiment(tasks, first_answers="answers.jsonl", **settings)


def by_label(report):
    return {arm["label"]: arm for arm in report["arms"]}


def test_every_arm_starts_from_the_recorded_answer(lab, server):
    server.respond = lambda seen: PASSING
    start_from(lab, [{"task": "t1", "answer": "alpha"}, {"task": "t2", "answer": PASSING}])
    assert lab.run("--dry-run", "--format", "json").json["new_calls"]["low"] == 2
    words = lab.run().words
    assert {(line["task"], line["answer"]) for line in lab.log() if line["attempt"] == 1} == {
        ("t1", "alpha"),
        ("t2", PASSING),
    }
    assert sorted(len(seen.messages) for seen in server.seen) == [1, 3]
    assert "started from your recorded answers" in words
    assert "Left out 1 task with no first answer" in words
    arms = by_label(lab.report())
    assert [each["value"] for each in arms["independent"]["seq"]] == [0.5, 1, 1]


def test_pass_at_k_is_not_estimated_from_a_recorded_answer(lab, server):
    server.respond = lambda seen: PASSING
    start_from(lab, [{"task": "t1", "answer": "alpha"}], 1, k=2)
    lab.run()
    assert not by_label(lab.report())["independent"]["pass"]


def test_recorded_retries_are_an_arm_and_an_abandoned_one_is_unsolved(lab, server):
    conversations = {"t1": ["no", PASSING], "t2": ["no", "alpha"], "t3": ["no"] * 3 + [PASSING]}
    records = [
        {"task": task, "attempt": number, "answer": answer, "feedback": "Try again."}
        for task, answers in conversations.items()
        for number, answer in enumerate(answers, 1)
    ]
    start_from(lab, records[::-1])
    assert "1 recorded conversation ended" in lab.run().words
    for report in (lab.report(), lab.report(lab.imported(lab.log(), 3))):
        assert report["complete"]
        assert set(by_label(report)) == {"diagnostics", "independent", "recorded"}
        assert by_label(report)["recorded"]["seq"][-1]["value"] == pytest.approx(1 / 3)
    assert lab.cli("compare", "out", "diagnostics", "recorded").status == 0
    assert lab.cli("report", "out", "--format", "html").status == 0
    assert "Try again." in lab.cli("show", "out", "t1", "--arm", "recorded").out
    paid = len(server.seen)
    lab.run()
    assert len(server.seen) == paid


def test_runs_from_other_first_answers_are_not_compared_unasked(lab, server):
    for out in ("alpha", "bravo"):
        start_from(lab, [{"task": "t1", "answer": out}])
        lab.run(out=out)
    assert "differ in tasks" in lab.cli("compare", "alpha", GPT, GPT, "--against", "bravo").err


def test_an_imported_conversation_can_be_called_abandoned(lab):
    lab.write("log.jsonl", [{"arm": "a", "task": f"t{n}", "attempt": 1, "passed": n == 1} for n in (1, 2)])
    assert "--abandoned" in lab.cli("import", "log.jsonl", "--k", 3, "--out", "open").words
    lab.cli("import", "log.jsonl", "--k", 3, "--out", "closed", "--abandoned")
    assert not lab.report("open")["complete"]
    assert lab.report("closed")["complete"]
    assert lab.report("closed")["arms"][0]["seq"][-1]["value"] == 0.5


@pytest.mark.parametrize(
    ("records", "advice"),
    [
        ([{"task": "t11", "answer": "a"}], "line 1: there is no task"),
        ([{"task": "t1"}], "answer"),
        ([{"task": "t1", "answer": "a", "attempt": 2}], "Number them 1, 2, 3"),
        ([{"task": "t1", "answer": "a", "attempt": 1}] * 2, "is also at"),
        ([], "holds no answers"),
    ],
)
def test_faulty_answers_cost_nothing(lab, server, records, advice):
    start_from(lab, records)
    output = lab.run(expect=2)
    assert advice in output.words
    assert "answers.jsonl" in output.words
    assert not server.seen
