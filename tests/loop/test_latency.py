"""The latency and the context of real runs. Time is injected: it moves only when a test's server or check says so."""

import asyncio
import json
import threading
import time
from types import SimpleNamespace

import pytest

from feedback_lab.coding.sandbox import pool
from feedback_lab.support import stopwatch
from helpers.forked import run_pytest
from helpers.lab import GPT, wait_until, word_tasks
from helpers.server import Say, deterministic, error

MET = json.dumps({"reason": "fine", "met": True})
PROVIDER = """
import asyncio
from feedback_lab import Provider, Reply

class Client:
    async def complete(self, request):
        asked = request.messages[0]["content"]
        if "Criterion" not in asked:
            return Reply("An answer.", input_tokens=5, output_tokens=1, seconds=1.0)
        if "Criterion slow" in asked:
            return Reply(MET, input_tokens=5, output_tokens=1, seconds=7.0)
        # It is really the last to return, and is asked again.
        await asyncio.sleep(0.01)
        return Reply(MET if request.messages[1:] else "Hm.", input_tokens=5, output_tokens=1, seconds=4.0)

    async def close(self):
        pass

class Timed(Provider):
    def connect(self, model):
        return Client()
"""


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    fake = SimpleNamespace(**{**vars(time), "monotonic": lambda: clock.now})
    monkeypatch.setattr(stopwatch, "time", fake)
    monkeypatch.setattr(time, "injected", clock, raising=False)
    return clock


def taking(clock, seconds, respond=deterministic):
    def slowly(seen):
        clock.now += seconds(seen) if callable(seconds) else seconds
        return respond(seen)

    return slowly


def latencies(lab, out="out"):
    return [line.get("latency") for line in lab.log(out)]


def test_each_arm_is_charged_for_shared_calls_but_not_for_the_queue_and_reruns_agree(lab, server, clock):
    server.respond = taking(clock, lambda seen: 5 if seen.text.startswith("Coach") else 2, lambda seen: "No.")
    lab.write("coach.j2", "Coach {{ task }}")
    lab.experiment(3, critics=["verdict", "coach.j2"], k=2)
    lab.run("--concurrency", 1)
    arms = lab.report()["arms"]
    assert {arm["critic"]: arm["latency"]["value"] for arm in arms} == {"verdict": 4, "coach": 9, None: 4}
    assert all(line["context"] == line["usage"]["actor"]["input_tokens"] for line in lab.log())
    server.respond = taking(clock, 60)
    lab.run()
    lab.run("--reuse", "out", out="copy")
    assert lab.report()["arms"] == lab.report("copy")["arms"] == arms


def test_tries_that_failed_are_not_counted(lab, server, clock):
    replies = iter([error(500, headers={"retry-after": "0"})])
    server.respond = taking(clock, 2, lambda seen: next(replies, "No."))
    lab.experiment(1, critics=["verdict"], k=1)
    lab.run()
    assert set(latencies(lab)) == {2} and len(server.seen) == 2


def test_a_judges_criteria_overlap_and_a_second_try_follows_its_own_first(lab):
    lab.write("timed.py", f"MET = {MET!r}\n{PROVIDER}")
    task = {"id": "t", "prompt": "Write.", "requirements": [{"rubric": f"Criterion {n}"} for n in ("slow", "twice")]}
    lab.experiment([task], models=["timed/m"], providers={"timed": "timed.py:Timed"}, critics=["verdict"], k=1)
    for _ in ("live", "stored"):
        lab.run()
        assert set(latencies(lab)) == {1 + 4 + 4}


def test_a_check_keeps_its_first_time_until_it_is_edited(lab, server, clock):
    code = "import pathlib, time\ndef check(answer):\n    time.injected.now += {}\n    return False"
    lab.write("checks.py", code.format("float(pathlib.Path('seconds').read_text())"))
    lab.experiment([{"id": "t", "prompt": "Write.", "requirements": [{"python": "checks.py:check"}]}], k=2)
    server.respond = lambda seen: "The same."
    for seconds in ("3", "50"):
        lab.write("seconds", seconds)
        lab.run()
        # An answer that is sent again is not checked again.
        assert latencies(lab) == [3, 0] * 2
    lab.write("checks.py", code.format(1))
    lab.run()
    assert latencies(lab) == [1, 0] * 2


def test_a_wait_for_the_sandbox_is_not_a_checks_time(clock, monkeypatch):
    monkeypatch.setattr(pool, "time", stopwatch.time)
    queued, timed = threading.Event(), threading.Event()

    def work(seconds, after):
        after.wait(60)
        clock.now += seconds

    async def second():
        with stopwatch.Stopwatch() as timing:
            asyncio.get_running_loop().call_soon(queued.set)
            timed.set()
            await pool.in_turn(1, lambda: work(2, timed))
        return timing.used()

    async def both():
        return await asyncio.gather(pool.in_turn(1, lambda: work(30, queued)), second())

    assert asyncio.run(both())[1] == 2


AGENT = """
import concurrent.futures, contextvars, time, openai
client = openai.OpenAI()
def say(text):
    return client.chat.completions.create(model="gpt-6-luna", messages=[{"role": "user", "content": text}])
def late(text):
    # Only from the store is the other thread's call over by now.
    time.sleep(0.05)
    return say(text)
def agent(messages):
    with concurrent.futures.ThreadPoolExecutor() as threads:
        for each in [threads.submit(contextvars.copy_context().run, f, text) for f, text in ((say, "a"), (late, "b"))]:
            each.result()
    return say("last").choices[0].message.content
"""


def test_an_agents_own_calls_overlap_also_in_a_rerun_and_a_replay(lab, server, clock):
    def respond(seen):
        wait_until(lambda: len(server.seen) >= 2)
        clock.now = 5 if seen.text == "last" else 3
        return Say("No.", usage={"prompt_tokens": {"a": 100, "b": 300, "last": 200}[seen.text], "completion_tokens": 1})

    server.respond = respond
    lab.write("app.py", AGENT)
    lab.experiment(word_tasks(1), models=["app.py:agent"], critics=["verdict"], k=1)
    for _ in ("live", "stored"):
        lab.run()
        assert {(line["latency"], line["context"]) for line in lab.log()} == {(5, 300)}
    test = "def test_it(ablation):\n    assert ablation('experiment.toml').data['arms'][0]['latency']['value'] == 5"
    lab.write("test_it.py", test)
    for flags in (["--feedback-record", "--feedback-reuse", "out"], []):
        run_pytest("-p", "no:hypothesispytest", *flags).assert_outcomes(passed=1)
    assert len(server.seen) == 3


def test_a_batch_has_a_context_but_no_latency(lab, server):
    lab.experiment(2, models=[GPT], critics=["verdict"], k=1)
    lab.run("--batch")
    assert all(arm["latency"] is None and arm["context"]["value"] > 0 for arm in lab.report()["arms"])


def test_a_prompt_that_did_not_fit_counts_as_the_largest(lab, server):
    too_long = error(400, "maximum context length", code="context_length_exceeded")
    server.respond = lambda seen: too_long if len(seen.messages) > 1 else "word " * 2000
    lab.experiment(1, critics=["verdict"], k=2)
    lab.run()
    [arm] = [arm for arm in lab.report()["arms"] if arm["critic"]]
    assert arm["context"]["value"] > 2000 and arm["latency"]
