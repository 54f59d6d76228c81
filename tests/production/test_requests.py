"""What a request gives back and leaves behind: its output, its progress, its spans, its arm and its record."""

import asyncio
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pydantic
import pytest
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from feedback_lab import Experiment, InputError, Loop, LoopError
from helpers.lab import GPT, word_tasks
from helpers.server import error

TASK = word_tasks(1)[0] | {"prompt": "A private question."}


class Invoice(pydantic.BaseModel):
    total: int


def say(server, *replies):
    queue = iter(replies)
    server.respond = lambda seen: next(queue)


def log():
    return [json.loads(line) for line in Path("live.jsonl").read_text().splitlines()]


def test_the_output_is_the_validated_object(server):
    say(server, '{"total": "many"}', '```json\n{"total": "12"}\n```', "[1]", "No.", "alpha")
    assert Loop(GPT, output={"schema": Invoice, "mode": "json"}).run({"prompt": "Hi"}).output == Invoice(total=12)
    loop = Loop(GPT, k=1)
    assert loop.run({"prompt": "Hi", "json_schema": {"type": "array"}, "contains": "2"}).output == [1]
    assert loop.run({"prompt": "Hi", "pydantic": Invoice}).output is None
    assert loop.run(TASK).output is None


def test_a_valid_output_ships_before_one_that_scores_more(server):
    say(server, '{"total": 1}', '{"total": "a b c"}', "Sorry.")
    loop = Loop(GPT, output={"schema": Invoice, "mode": "json"}, k=2)
    assert loop.run({"prompt": "Hi", "contains": ["a ", "b", "c"]}).output == Invoice(total=1)
    penalty = {"json_schema": {"type": "object"}, "weight": -1}
    assert Loop(GPT, k=1).run({"prompt": "Hi", "contains": "Sorry", "requirements": [penalty]}).output is None


def test_attempts_come_as_they_are_graded_and_a_fault_is_raised_after_them(server):
    say(server, "alpha", "alpha bravo", error(400))
    seen = []

    async def watch():
        async for attempt in Loop(GPT).attempts(TASK):
            seen.append((attempt.answer, len(server.seen) < 3 or attempt.score > 0.5))

    with pytest.raises(LoopError):
        asyncio.run(watch())
    assert seen == [("alpha", True), ("alpha bravo", True)]


@pytest.fixture
def spans(monkeypatch):
    """The global provider can be set only once in a process, so the tracer is swapped."""
    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr("feedback_lab.production.spans._tracer", provider.get_tracer("feedback_lab"))
    return exporter.get_finished_spans


def test_an_sdk_that_is_set_up_later_receives_the_spans_under_the_callers(server):
    say(server, "alpha", "alpha bravo charlie")
    program = f"""
from feedback_lab import Loop
loop = Loop({GPT!r})
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import ConsoleSpanExporter, SimpleSpanProcessor
trace.set_tracer_provider(provider := TracerProvider())
exporter = ConsoleSpanExporter(formatter=lambda span: span.to_json(None) + "\\n")
provider.add_span_processor(SimpleSpanProcessor(exporter))
with trace.get_tracer("app").start_as_current_span("caller"):
    loop.run({TASK!r})
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    found = {span["context"]["span_id"]: span for span in map(json.loads, printed.splitlines())}
    names = {key: span["name"].split()[0] for key, span in found.items()}
    assert Counter((names.get(span["parent_id"]), names[key]) for key, span in found.items()) == {
        (None, "caller"): 1,
        ("caller", "invoke_agent"): 1,
        ("invoke_agent", "attempt"): 2,
        ("attempt", "chat"): 2,
        ("attempt", "check"): 2,
        ("attempt", "feedback"): 1,
    }
    [request] = (span["attributes"] for key, span in found.items() if names[key] == "invoke_agent")
    assert request["feedback_lab.stopped"] == "passed"
    assert request["gen_ai.usage.output_tokens"] > 0
    assert not [word for word in ("private", "alpha", "bravo") if word in printed]


def test_a_fault_marks_its_spans_and_gives_no_text_away(server, spans):
    def check(answer):
        raise ValueError("A private fault.")

    with pytest.raises(LoopError):
        Loop(GPT).run({"prompt": "Hi", "requirements": [check]})
    assert {span.name.split()[0] for span in spans() if not span.status.is_ok} == {"invoke_agent", "attempt", "check"}
    assert "private" not in "".join(span.to_json() for span in spans())


@pytest.mark.parametrize("history", ["full", "truncated"])
def test_with_content_on_traces_reads_them_back(lab, server, spans, history):
    from google.protobuf.json_format import MessageToJson

    say(server, "alpha", "alpha bravo", "alpha bravo charlie", "bravo", "alpha bravo charlie")
    loop = Loop(GPT, history=history, trace_content=True)
    for _ in range(2):
        loop.run(TASK)
    output = lab.cli("traces", lab.write("spans.json", MessageToJson(encode_spans(spans()))), "--out", "found")
    assert output.status == 0, output.words
    [task] = map(json.loads, Path("found/tasks.jsonl").read_text().splitlines())
    answers = [json.loads(line) for line in Path("found/answers.jsonl").read_text().splitlines()]
    assert task["prompt"] == TASK["prompt"]
    assert [(each["repeat"], each["attempt"]) for each in answers] == [(1, 1), (1, 2), (1, 3), (2, 1), (2, 2)]
    assert "charlie" in answers[1]["feedback"]


def test_the_first_request_loads_no_package_while_the_event_loop_waits(server):
    program = f"""
import asyncio, sys
from feedback_lab import Loop
loop, before = Loop({GPT!r}), {{name.partition(".")[0] for name in sys.modules}}
asyncio.run(loop.arun({TASK!r}))
print({{name.partition(".")[0] for name in sys.modules}} - before - sys.stdlib_module_names)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


async def echo(messages):
    return "alpha bravo charlie"


def split(shares, **settings):
    return Loop.load(Experiment(None, [echo], critics=["verdict", "diagnostics"]), shares, **settings)


def test_requests_are_split_in_their_shares_and_a_user_keeps_one_arm():
    async def arms(loop, users):
        return [(await loop.arun(TASK, user=user)).arm.partition("/")[0] for user in users]

    by_user = asyncio.run(arms(split({"verdict": 0.8, "diagnostics": 0.2}), range(300)))
    assert 40 < by_user.count("diagnostics") < 80
    assert asyncio.run(arms(split({"diagnostics": 0.2, "verdict": 0.8}), map(str, range(40)))) == by_user[:40]
    assert len(set(asyncio.run(arms(split({"verdict": 0.5, "diagnostics": 0.5}), [None] * 40)))) == 2


@pytest.mark.parametrize(
    ("shares", "message"),
    [
        ({"verdict": 90, "diagnostics": 10}, "Keep it from 0 to 1"),
        ({"verdict": 0.5, "diagnostics": 0.4}, "add up to 0.9"),
        ({"verdict": 0.5, "verdict/full": 0.5}, "are the same arm"),
        ({"verdit": 1}, "Did you mean"),
    ],
)
def test_a_faulty_split_is_refused(shares, message):
    with pytest.raises(InputError, match=message):
        split(shares)


def test_what_is_learnt_later_goes_into_the_log_from_any_loop(lab):
    shares = {"verdict": 0.5, "diagnostics": 0.5}
    outcome = split(shares, log="live.jsonl").run(TASK, user="someone@example.invalid")
    other = split(shares, log="live.jsonl")
    other.record(outcome.id, accepted=False, rating=2)
    request, later = log()
    assert later == {"request": outcome.id, "recorded": {"accepted": False, "rating": 2}}
    assert list(request["split"].values()) == [0.5, 0.5]
    assert "someone" not in json.dumps(request)
    for values in ({}, {"rating": "good"}, {"rating": float("nan")}):
        with pytest.raises(InputError):
            other.record(outcome.id, **values)
    with pytest.raises(InputError, match="not a request's id"):
        other.record("t1", accepted=True)
    with pytest.raises(InputError, match="no log"):
        split(shares).record(outcome.id, accepted=True)


def test_a_torn_line_spoils_no_other_and_a_fault_in_the_log_fails_no_request(lab, caplog):
    loop = split("verdict", log="live.jsonl")
    Path("live.jsonl").write_text('{"request": "0123')
    outcome = loop.run(TASK)
    assert json.loads(Path("live.jsonl").read_text().splitlines()[1])["request"] == outcome.id
    Path("live.jsonl").unlink()
    Path("live.jsonl").mkdir()
    assert f"request {loop.run(TASK).id} is lost" in caplog.text
