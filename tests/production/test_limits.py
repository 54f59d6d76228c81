"""Deadlines and cost limits, in a Loop and in the experiment that tests it."""

import asyncio
import json
import threading
from pathlib import Path

import pytest

from feedback_lab import Experiment, InputError, Loop, LoopError, Model, Reply, run
from helpers.lab import CLAUDE, GPT, word_tasks
from helpers.server import Say, error

TASK = word_tasks(1)[0]
DOLLAR_A_TOKEN = {"price": {"input": 0, "output": 1_000_000}}
CALLS_TWICE = """
from openai import OpenAI

def agent(messages):
    for _ in range(2):
        OpenAI().chat.completions.create(model="gpt-6-luna", messages=[{"role": "user", "content": "Hi"}])
    return "alpha"
"""


def log():
    return [json.loads(line) for line in Path("live.jsonl").read_text().splitlines()]


@pytest.fixture
def hang():
    """A reply that comes only when the test is over."""
    over = threading.Event()
    yield lambda: (over.wait(), "Too late.")[1]
    over.set()


def test_a_deadline_ends_the_loop_with_the_best_answer_so_far(lab, server, hang):
    server.respond = lambda seen: "alpha" if len(seen.messages) == 1 else hang()
    loop = Loop(GPT, log="live.jsonl", deadline=3600)
    outcome = loop.run(TASK, deadline=3)
    assert (outcome.answer, outcome.stopped, outcome.usage.calls) == ("alpha", "deadline", 1)
    [line] = log()
    assert (line["request"], line["stopped"], line["incidents"]) == (outcome.id, "deadline", ["deadline reached"])


def test_with_no_answer_yet_it_raises_and_the_default_deadline_is_finite(lab, server, hang, monkeypatch):
    monkeypatch.setattr("feedback_lab.production.request.DEFAULT_DEADLINE", 0.2)
    server.respond = lambda seen: hang()
    with pytest.raises(LoopError, match=r"within the deadline of 0\.2 s") as raised:
        Loop(GPT, log="live.jsonl").run(TASK)
    assert (raised.value.stopped, raised.value.outcome) == ("deadline", None)
    assert [(line["request"], line["answer"], line["passed"]) for line in log()] == [(raised.value.id, None, False)]


def test_a_deadline_names_the_rate_limit_behind_it(lab, server, hang):
    server.respond = lambda seen: error(429, "Slow down.", {"retry-after": "100"})
    loop = Loop(GPT, deadline=3)
    with pytest.raises(LoopError, match=r"deadline of 3 s\. The provider was at its rate limit.*429: Slow down"):
        loop.run(TASK)
    server.respond = lambda seen: hang()
    with pytest.raises(LoopError, match=r"deadline of 0\.2 s\.$"):
        loop.run(TASK, deadline=0.2)


def test_a_deadline_also_ends_a_check_that_hangs(hang):
    async def agent(messages):
        return "alpha"

    with pytest.raises(LoopError, match="within the deadline"):
        Loop(agent, deadline=0.2).run({"prompt": "Hi", "requirements": [lambda answer: hang()]})


def obeying_the_cap(seen):
    """Each answer would take 40 tokens."""
    cap = seen.body.get("max_completion_tokens") or seen.body.get("max_tokens") or 40
    tokens, is_claude = min(cap, 40), "messages" in seen.path
    usage = (
        {"input_tokens": 5, "output_tokens": tokens} if is_claude else {"prompt_tokens": 5, "completion_tokens": tokens}
    )
    return Say("alpha", None if cap >= 40 else "max_tokens" if is_claude else "length", usage)


@pytest.mark.parametrize("model", [GPT, CLAUDE])
@pytest.mark.parametrize(("limit", "answers"), [(10, 0), (30, 0), (50, 1), (100, 2), (130, 3)])
def test_a_cost_limit_holds_and_an_experiment_stops_where_the_loop_does(lab, server, model, limit, answers):
    server.respond = obeying_the_cap
    lab.experiment(1, models=["m"], model={"m": {"id": model, **DOLLAR_A_TOKEN}}, limits={"max_cost": limit}, k=5)
    try:
        outcome = Loop.load("experiment.toml", log="live.jsonl").run(TASK)
        assert (len(outcome.attempts), outcome.stopped) == (answers, "cost")
    except LoopError as fault:
        assert (answers, fault.stopped) == (0, "cost")
    assert log()[-1]["spent"]["cost"] <= limit
    assert log()[-1]["spent"]["calls"] == len(server.seen)

    assert "The cost limit ended some tasks early, and they count as unsolved" in lab.run().words
    tested = [line for line in lab.log() if line["arm"].startswith("diagnostics")]
    assert sum(line["answer"] is not None for line in tested) == answers
    assert lab.report(lab.imported(lab.log(), 5))["arms"][0]["seq"] == lab.report()["arms"][0]["seq"]


def test_a_cost_limit_holds_an_agents_own_calls(lab, server):
    server.respond = obeying_the_cap
    lab.write("agent.py", CALLS_TWICE)
    lab.experiment(models=["agent.py:agent"], model={GPT: DOLLAR_A_TOKEN})
    outcome = Loop.load("experiment.toml", max_cost=130).run(TASK)
    assert (outcome.stopped, len(outcome.attempts), outcome.usage.cost) == ("cost", 1, 120)


def test_an_experiments_deadline_goes_by_the_time_that_calls_took(lab):
    def agent(messages):
        return Reply("alpha bravo charlie" if len(messages) > 3 else "alpha", cost=0, seconds=4)

    def solved(**limits):
        experiment = Experiment(word_tasks(2), [agent], limits=limits, k=3)
        result = run(experiment, "out")
        assert result.complete
        return result.arm("diagnostics").seq[-1]["value"], result.report("table")

    assert solved(deadline=12.5)[0] == 1
    value, report = solved(deadline=11.5)
    assert value == 0
    assert "at most 11.5 s a task" in " ".join(report.split())
    assert solved(deadline=1)[0] == 0


def test_an_experiments_deadline_counts_an_agents_tools(lab, server):
    server.respond = lambda seen: "alpha bravo charlie"
    source = CALLS_TWICE.replace('return "alpha"', 'time.sleep(SECONDS)\n    return "alpha bravo charlie"')
    for seconds, deadline, solved in ((1.5, 1.4, 0), (0, 1000, 1)):
        lab.write("agent.py", f"import time\nSECONDS = {seconds}\n{source}")
        lab.experiment(1, models=["agent.py:agent"], limits={"deadline": deadline}, k=1, independent=False)
        lab.run()
        assert lab.report()["arms"][0]["seq"][-1]["value"] == solved
    assert len(server.seen) == 2


def test_a_blocking_agents_call_is_not_retried_once_its_request_has_ended(lab, server):
    server.respond = lambda seen: error(429, headers={"retry-after": "0.05"})
    lab.write("agent.py", CALLS_TWICE)
    lab.experiment(models=["agent.py:agent"])

    async def cancel_at_the_first_refusal():
        request = asyncio.ensure_future(Loop.load("experiment.toml").arun(TASK))
        while not server.seen:
            await asyncio.sleep(0.005)
        request.cancel()
        await asyncio.gather(request, return_exceptions=True)
        sent = len(server.seen)
        await asyncio.sleep(1)
        # One may have been on its way.
        return len(server.seen) - sent

    assert asyncio.run(cancel_at_the_first_refusal()) <= 1


def test_under_a_cost_limit_a_judges_calls_go_side_by_side(server):
    criteria = [f"Has quality {number}" for number in range(6)]
    together = threading.Barrier(len(criteria), timeout=30)

    def respond(seen):
        if "Has quality" not in seen.text:
            return "alpha"
        together.wait()
        return '{"reason": "Yes.", "met": true}'

    server.respond = respond
    assert Loop(GPT, max_cost=0.01).run({"prompt": "Hi", "rubric": criteria}).passed


def test_a_judge_that_outruns_its_share_is_asked_again_with_all_that_is_left(lab, server):
    def respond(seen):
        if "Has quality" not in seen.text:
            return Say("alpha", None, {"prompt_tokens": 5, "completion_tokens": 1})
        wanted = 1000 if "quality 0" in seen.text else 1
        tokens = min(wanted, seen.body["max_completion_tokens"])
        stop = "length" if tokens < wanted else None
        return Say('{"reason": "Yes.", "met": true}', stop, {"prompt_tokens": 5, "completion_tokens": tokens})

    server.respond = respond
    loop = Loop(Model(GPT, **DOLLAR_A_TOKEN), max_cost=2001)
    outcome = loop.run({"prompt": "Hi", "rubric": [f"Has quality {number}" for number in range(4)]})
    assert (outcome.passed, outcome.usage.cost) == (True, 1 + 500 + 3 + 1000)


def test_a_short_reply_is_still_tried_after_a_long_one(lab, server):
    def respond(seen):
        first = len(seen.messages) == 1
        return Say(
            "alpha" if first else "alpha bravo charlie",
            None,
            {"prompt_tokens": 5, "completion_tokens": 100 if first else 20},
        )

    server.respond = respond
    lab.experiment(models=["m"], model={"m": {"id": GPT, **DOLLAR_A_TOKEN}}, limits={"max_cost": 180})
    assert Loop.load("experiment.toml").run(TASK).passed


def test_a_dry_run_counts_every_attempt_under_a_deadline(lab):
    lab.experiment(limits={"deadline": 5}, independent=False)
    limited = lab.run("--dry-run").words
    lab.experiment(independent=False)
    assert limited == lab.run("--dry-run").words


def test_faulty_limits_are_refused_before_any_call(lab, server):
    for settings, message in [({"deadline": 0}, "deadline is 0"), ({"max_cost": "1"}, "max_cost")]:
        with pytest.raises(InputError, match=message):
            Loop(GPT).run(TASK, **settings)
    with pytest.raises(InputError, match="needs a price"):
        Loop("openai/unheard-of", max_cost=1)
    for limits, message in [({"deadline": -1}, "deadline is -1.0"), ({"max_cost": 0}, "max_cost is 0.0")]:
        lab.experiment(limits=limits)
        assert f"{message}. Make it more than 0." in lab.run(expect=2).words
    lab.experiment(limits={"dedline": 5})
    assert "Did you mean 'deadline'?" in lab.run(expect=2).words
    assert not server.seen


def test_a_cancelled_request_and_a_refused_one_leave_a_record(lab, server, hang):
    server.respond = lambda seen: "alpha" if len(seen.messages) == 1 else hang()
    loop = Loop(GPT, log="live.jsonl")

    async def leave_after_one():
        attempts = loop.attempts(TASK)
        async for attempt in attempts:
            first = attempt
            break
        while not Path("live.jsonl").read_text():
            await asyncio.sleep(0.01)
        return first

    assert asyncio.run(leave_after_one()).answer == "alpha"
    server.respond = lambda seen: error(401)
    with pytest.raises(LoopError):
        loop.run(TASK)
    assert [(line["stopped"], line["spent"]["calls"]) for line in log()] == [("cancelled", 1), ("error", 0)]
