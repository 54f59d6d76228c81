import asyncio
import json
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

from feedback_lab import InputError, Loop, LoopError
from helpers.lab import CLAUDE, GPT, KEY, word_tasks
from helpers.server import deterministic, error

TASK = word_tasks(1)[0]


def bodies(server):
    sent, server.seen = [json.dumps(seen.body, sort_keys=True) for seen in server.seen], []
    return sent


def say(server, *replies):
    queue = iter(replies)
    server.respond = lambda seen: next(queue)


@pytest.mark.parametrize("model", [GPT, CLAUDE])
@pytest.mark.parametrize(
    "design",
    [
        {"critics": ["llm-rubric"], "histories": ["summarized"], "horizon": True},
        {"critics": ["diagnostics"], "histories": ["truncated"], "layout": "single"},
        {"designs": ["terse"], "design": {"terse": {"system": "Be brief.", "revise_note": "Fix it."}}},
        {"designs": ["reflexion"]},
    ],
)
def test_it_sends_the_requests_that_the_arm_sent(lab, server, model, design):
    tasks = [{**task, "rubric": "It is polite."} for task in word_tasks(3)]
    judged = '{"reason": "rude", "met": false}'
    server.respond = lambda seen: (
        judged if "It is polite." in seen.text and "JSON" in seen.text else deterministic(seen)
    )
    lab.experiment(tasks, models=[model], independent=False, **design)
    lab.run()
    tested, answers = bodies(server), [line["answer"] for line in lab.log()]
    loop = Loop.load("experiment.toml")
    outcomes = [loop.run(task) for task in tasks]
    assert len(tested) > 9
    assert sorted(bodies(server)) == sorted(tested)
    assert sorted(attempt.answer for outcome in outcomes for attempt in outcome.attempts) == sorted(answers)


def test_the_answer_is_the_best_attempt_and_not_the_last(server):
    say(server, "alpha", "alpha bravo", "nothing")
    outcome = Loop(GPT, k=3).run(TASK)
    assert (outcome.answer, outcome.passed, len(outcome.attempts)) == ("alpha bravo", False, 3)
    assert outcome.usage.calls == 3
    assert outcome.usage.cost > 0


def test_the_independent_arm_stops_at_a_pass(lab, server):
    lab.experiment()
    say(server, "no", "alpha bravo charlie")
    outcome = Loop.load("experiment.toml", "independent").run(TASK)
    assert outcome.passed
    assert server.seen[0].messages == server.seen[1].messages


def test_threads_and_tasks_share_it_but_never_an_answer(lab, server):
    numbers = iter(range(1000))
    server.respond = lambda seen: f"alpha bravo charlie {next(numbers)}"
    loop = Loop(GPT)

    async def many():
        outcomes = await asyncio.gather(*(loop.arun(TASK) for _ in range(8)))
        await loop.aclose()
        return [*outcomes, loop.run(TASK)]

    with ThreadPoolExecutor(8) as pool:
        on_two_loops = [pool.submit(asyncio.run, many()) for _ in range(2)]
        outcomes = [*pool.map(loop.run, [TASK] * 16), *(each for done in on_two_loops for each in done.result())]
    loop.close()
    assert len({outcome.answer for outcome in outcomes}) == len(server.seen) == 34
    assert list(lab.folder.iterdir()) == []


@pytest.mark.parametrize("fault", [error(401, f"bad key {KEY}"), error(400), error(500)])
def test_a_providers_fault_is_raised_with_the_best_attempt_and_does_not_last(lab, server, fault):
    lab.experiment(model={GPT: {"retries": 0}})
    loop = Loop.load("experiment.toml")
    say(server, "alpha bravo", "alpha", fault, fault, "alpha bravo charlie")
    with pytest.raises(LoopError) as raised:
        loop.run(TASK)
    assert (raised.value.answer, len(raised.value.outcome.attempts)) == ("alpha bravo", 2)
    assert KEY not in str(raised.value)
    with pytest.raises(LoopError) as raised:
        loop.run(TASK)
    assert raised.value.best is None
    assert loop.run(TASK).passed


@pytest.mark.parametrize(
    ("task", "advice"),
    [
        ("Say hello.", "is not a task"),
        ({"prompt": "Hi"}, "nothing checks"),
        ({"prompt": "Hi", "max_word": 5}, "max_words"),
    ],
)
def test_a_faulty_task_costs_nothing(server, task, advice):
    with pytest.raises(InputError, match=advice):
        Loop(GPT).run(task)
    assert not server.seen


def test_it_needs_neither_the_task_file_nor_the_other_arms_keys(lab, server, monkeypatch):
    lab.experiment(models=[GPT, CLAUDE], first_answers="gone.jsonl")
    (lab.folder / "tasks.jsonl").unlink()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert Loop.load("experiment.toml", GPT).run(TASK).attempts
    with pytest.raises(InputError, match="ANTHROPIC_API_KEY"):
        Loop.load("experiment.toml", CLAUDE)
    with pytest.raises(InputError, match="several arms"):
        Loop.load("experiment.toml")


def test_a_row_gets_the_prompt_and_the_checks_of_the_table(lab, server):
    each = {"id": "{{ ticket }}", "prompt": "Customer: {{ question }}", "reference": "{{ gold }}", "contains": "sorry"}
    lab.experiment({"path": "gone.csv", "each": each})
    loop = Loop.load("experiment.toml")
    say(server, "no", "sorry", "hello")
    assert loop.run({"question": "Where is {{ it }}?"}).answer == "sorry"
    assert server.seen[0].text == "Customer: Where is {{ it }}?"
    assert loop.run({"prompt": "Hi", "max_words": 5}).passed
    with pytest.raises(InputError, match="uses question"):
        loop.run({"ticket": "7"})
    with pytest.raises(InputError, match="give a row with: gold, question, ticket"):
        loop.run({"prompt": "Hi"})


@pytest.mark.slow
def test_sandboxed_tests_run_from_any_event_loop(server):
    server.respond = lambda seen: "def f():\n    return 1"
    loop, task = Loop(GPT), {"prompt": "Write f.", "tests": "assert f() == 1"}

    async def once():
        outcome = await loop.arun(task)
        await loop.aclose()
        return outcome

    assert loop.run(task).passed
    assert asyncio.run(once()).passed
    assert loop.run(task).passed
    loop.close()


def test_its_log_is_read_by_import_and_first_answers(lab, server):
    lab.experiment(2)
    loop = Loop.load("experiment.toml", log="logs/live.jsonl")
    outcomes = [loop.run(task) for task in word_tasks(2) * 2]
    assert lab.cli("import", "logs/live.jsonl", "--k", 3, "--out", "live").status == 0
    report = lab.report("live")
    assert (report["protocol"]["repeats"], report["arms"][0]["episodes"]) == (2, 4)
    assert report["arms"][0]["seq"][-1]["value"] == sum(outcome.passed for outcome in outcomes) / 4
    lab.experiment(2, first_answers="logs/live.jsonl", repeats=2)
    lab.run()
    first = {line["answer"] for line in lab.log() if line["attempt"] == 1}
    assert first == {outcome.attempts[0].answer for outcome in outcomes}


def test_a_full_disk_loses_no_answer_and_leaves_no_half_line_in_the_log(lab, server):
    lab.experiment(1, k=1)
    program = f"""
import os, resource
from feedback_lab import Loop
loop = Loop.load("experiment.toml", log="live.jsonl")
for room in (100_000, 30, 100_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize("live.jsonl") + room, resource.RLIM_INFINITY))
    assert loop.run({TASK!r}).answer
"""
    subprocess.run([sys.executable, "-B", "-c", program], capture_output=True, check=True)
    assert [json.loads(line)["attempt"] for line in (lab.folder / "live.jsonl").read_text().splitlines()] == [1, 1]


def test_the_report_ends_with_lines_that_work(lab, server):
    lab.experiment(4, critics=["diagnostics", "verdict"])
    lab.run()
    scope = {"task": TASK}
    exec(textwrap.dedent(lab.cli("report", "out").out.partition("in production:\n")[2]), scope)
    for form in ("markdown", "html"):
        assert "outcome = loop.run(task)" in lab.cli("report", "out", "--format", form).out
    assert scope["outcome"].answer


@pytest.mark.slow
def test_it_ends_quietly_without_being_closed(server):
    program = f"""
import asyncio
from feedback_lab import Loop
loop, task = Loop({GPT!r}), {TASK!r}
Loop({GPT!r}).run(task)
for _ in range(2):
    asyncio.run(loop.arun(task))
loop.run(task)
loop.run({{"prompt": "Write f.", "tests": "assert f() == 1"}})
"""
    done = subprocess.run([sys.executable, "-W", "error", "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.slow
def test_it_imports_none_of_the_analysis(server):
    program = f"from feedback_lab import Loop; import sys; Loop({GPT!r}).run({TASK!r}); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-W", "error", "-c", program], capture_output=True, text=True, check=True)
    heavy = ("numpy", "scipy", "pandas", "feedback_lab.analysis", "feedback_lab.reports")
    assert [name for name in done.stdout.split() if name.startswith(heavy)] == []
