import json

import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic import BaseModel
from pydantic_ai import Agent, ModelRetry, ToolOutput
from pydantic_ai.messages import ModelResponse, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.instrumented import InstrumentationSettings

from feedback_lab.errors import InputError
from feedback_lab.traces import Conversation, Meaning, Skip, read_traces, rows_of


def say(role, content, **more):
    return {"role": role, "content": content, **more}


def text(words, kind="text"):
    return {"type": kind, "text": words}


def call(name, id_, arguments):
    return {"id": id_, "type": "function", "function": {"name": name, "arguments": arguments}}


def said(conversation):
    return [(answer.text, *answer.feedback) for answer in conversation.answers]


@pytest.fixture
def read(lab):
    return lambda content: read_traces(lab.write("log.jsonl", content), Meaning("feedback")).found


PROMPT = [say("system", "Be brief."), say("user", "Count.")]
SHORT = [say("user", "Count."), say("assistant", "one")]
FORMS = {
    "chat": [
        say("developer", "Be brief."),
        say("user", [text("Count.")]),
        say("assistant", "Let me look.", tool_calls=[call("look", "a", "{}")]),
        say("tool", "seen", tool_call_id="a"),
        say("assistant", None, tool_calls=[call("final_result", "b", '{"n": 1}')]),
        say("tool", "Too small.", tool_call_id="b"),
        say("assistant", "two"),
    ],
    "anthropic": {
        "system": [text("Be brief.")],
        "tool_choice": {"type": "tool", "name": "Count"},
        "messages": [
            say("user", "Count."),
            say("assistant", [text("Let me look."), {"type": "tool_use", "id": "a", "name": "look", "input": {}}]),
            say("user", [{"type": "tool_result", "tool_use_id": "a", "content": "down", "is_error": True}]),
            say("assistant", [{"type": "tool_use", "id": "b", "name": "Count", "input": {"n": 1}}]),
            say(
                "user", [{"type": "tool_result", "tool_use_id": "b", "content": [text("Too small.")], "is_error": True}]
            ),
            say("assistant", [{"type": "thinking", "thinking": "private"}, text("tw"), text("o")]),
        ],
    },
    "responses": {
        "instructions": "Be brief.",
        "input": [
            say("user", [text("Count.", "input_text")]),
            say("assistant", "Let me look."),
            {"type": "function_call", "id": "x", "call_id": "a", "name": "look", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "a", "output": "seen"},
            say("assistant", [text('{"n": 1}', "output_text")]),
            say("user", "Too small."),
        ],
        "output": [{"type": "reasoning", "summary": []}, say("assistant", [text("two", "output_text")])],
    },
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", ["lines", "array"])
def test_message_lists(read, form, layout):
    records = [FORMS[form]] * 2
    first, second = read(records if layout == "lines" else json.dumps(records, indent=1))
    assert first == second
    assert (first.prompt, first.used_tools) == (PROMPT, True)
    assert said(first) == [('{"n": 1}', "Too small."), ("two",)]


def test_unusable_conversations_are_skipped(read):
    picture = [say("user", [text("What?"), {"type": "image_url", "image_url": {}}]), say("assistant", "A cat.")]
    assert read([SHORT, SHORT[:1], SHORT[1:], picture])[1:] == [Skip.NO_ANSWER, Skip.NO_TASK, Skip.MEDIA]


def test_ids_and_repeats(read):
    other = [say("user", "Sing."), say("assistant", "la")]
    named = [{"id": id_, "messages": messages} for id_, messages in ((7, SHORT), ("x", SHORT), ("x", other))]
    tasks, answers = rows_of(read([SHORT, SHORT, *named]))
    assert [task["id"].split("-")[0] for task in tasks] == ["task", "7", "x", "x"]
    assert [answer["repeat"] for answer in answers] == [1, 2, 1, 1, 1]
    assert rows_of(read([other, SHORT]))[0][1] == tasks[0]


def test_a_loops_log_may_be_interleaved(read):
    def line(task, attempt, answer, **more):
        return {"arm": "a", "task": task, "repeat": 1, "attempt": attempt, "passed": False, "answer": answer, **more}

    lines = [line("t", 1, "a", prompt=PROMPT, feedback="No."), line("u", 1, "b", prompt=PROMPT), line("t", 2, "c")]
    assert [said(each) for each in read([*lines, lines[1]])] == [[("a", "No."), ("c",)], [("b",)], [("b",)]]
    with pytest.raises(InputError, match="line 1: attempt 2 of t is out of order"):
        read(lines[2:])


class Count(BaseModel):
    n: int


def agent_spans(output_type=Count, **settings):
    def model(messages, info):
        tool = info.output_tools[0].name
        script = [("look", {}), (tool, {"n": "many"}), (tool, {"n": 1}), (tool, {"n": 2})]
        return ModelResponse([ToolCallPart(*script[len(messages) // 2])])

    exporter, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    agent = Agent(FunctionModel(model), output_type=output_type, instructions="Be brief.", retries=3)
    agent.tool_plain(name="look")(lambda: "seen")

    @agent.output_validator
    def large(count):
        if count.n < 2:
            raise ModelRetry("Too small.")
        return count

    Agent.instrument_all(InstrumentationSettings(tracer_provider=provider, **settings))
    try:
        agent.run_sync("Count.")
        agent.run_sync("Count.")
    finally:
        Agent.instrument_all(False)
    return [MessageToDict(encode_spans([span])) for span in exporter.get_finished_spans()]


@pytest.mark.parametrize("output_type", [Count, ToolOutput(Count, name="submit")])
def test_pydantic_ais_spans_in_any_order_and_sent_twice(lab, output_type):
    documents = agent_spans(output_type)
    first, second = read_traces(lab.write("log.jsonl", documents[::-1] + documents)).found
    assert first == second and first.prompt == PROMPT
    invalid, small, last = said(first)
    assert invalid[0] == '{"n": "many"}' and "valid integer" in invalid[1]
    assert small[0] == '{"n": 1}' and "Too small." in small[1]
    assert last == ('{"n": 2}',)


def test_spans_without_content_say_to_opt_in(read):
    for documents in (agent_spans(include_content=False), [otlp({})]):
        with pytest.raises(InputError, match="Opt in to content capture"):
            read(documents)


def otlp(*spans):
    def wrap(value):
        if isinstance(value, dict):
            return {"kvlistValue": {"values": [{"key": key, "value": wrap(item)} for key, item in value.items()]}}
        return {"arrayValue": {"values": [*map(wrap, value)]}} if isinstance(value, list) else {"stringValue": value}

    listed = [{"attributes": wrap({"gen_ai.operation.name": "chat", **s})["kvlistValue"]["values"]} for s in spans]
    return {"resourceSpans": [{"scopeSpans": [{"spans": listed}]}]}


def chat(*words, **more):
    messages = [
        {"role": ("user", "assistant")[number % 2], "parts": [{"type": "text", "content": each}]}
        for number, each in enumerate(words)
    ]
    sent = len(words) - 1 + len(words) % 2
    return {"gen_ai.input.messages": messages[:sent], "gen_ai.output.messages": messages[sent:], **more}


def test_structured_spans_are_joined_by_their_messages(read):
    failed = chat("q", "a", "No.")
    found = read([otlp(chat("q", "a"), chat("r", "b"), failed, chat("q", "a", "No.", "c"), {})])
    assert [said(each) for each in found if isinstance(each, Conversation)] == [[("a", "No."), ("c",)], [("b",)]]
    assert found[2] is Skip.NO_CONTENT


def test_a_failed_call_is_not_blamed_on_content_capture(read):
    document = otlp({})
    document["resourceSpans"][0]["scopeSpans"][0]["spans"][0]["status"] = {"code": 2}
    assert read([SHORT, document])[1] is Skip.NO_ANSWER


def test_a_run_that_trims_its_history_is_one_conversation(read):
    run = {"gen_ai.agent.call.id": "1"}
    spans = [chat("q", **run), chat("q", "a", **run), chat("q", "a", "No.", "b", **run)]
    [found] = read([otlp(*spans, chat("q", "b", "Again.", "c", **run))])
    assert said(found) == [("a", "No."), ("b", "Again."), ("c",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no conversation"),
        (json.dumps(SHORT) + '\n{"messages": [', "line 2: not valid JSON.*cut short"),
        ([SHORT, {"question": "?"}], "line 2: .* is not a trace"),
        ([[say("robot", "hi")]], "line 1: messages item 1 role cannot be"),
        ([SHORT[:1]], "only conversations with no answer"),
        ([{"task": "t", "attempt": 1, "answer": "a"}], 'has no "prompt"'),
        ([otlp({"gen_ai.input.messages": '[{"role": "us'})], "LENGTH_LIMIT"),
    ],
)
def test_bad_input(read, content, message):
    with pytest.raises(InputError, match=rf"log\.jsonl.*{message}"):
        read(content)


def damaged(value):
    """Copies, each with one value replaced by one of another type."""
    yield from (None, 1.5, "x", [], [[]], {}, {"type": []})
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for item in damaged(value[key]):
            copy = value.copy()
            copy[key] = item
            yield copy


@pytest.mark.slow
def test_damaged_records_never_crash(read):
    line = {"task": "t", "attempt": 1, "answer": "a", "feedback": "f", "prompt": PROMPT}
    for record in damaged([*FORMS.values(), line, otlp(chat("q", "a"))]):
        try:
            rows_of([each for each in read(json.dumps(record)) if isinstance(each, Conversation)])
        except InputError as error:
            assert "log.jsonl" in str(error)
