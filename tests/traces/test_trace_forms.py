"""What counts as a retry, how calls are joined, and the exports of trace stores."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_lab.errors import InputError
from feedback_lab.traces import Conversation, Meaning, Skip, read_traces

FEEDBACK = Meaning("feedback")
SYSTEM = {"role": "system", "content": "Be brief."}
RETRIED = (["Be brief.", "Count."], [("one", "Too small."), ("two",)])


def chat(*texts):
    return [{"role": ("user", "assistant")[number % 2], "content": text} for number, text in enumerate(texts)]


def reply(text):
    return {"role": "assistant", "content": text}


def calling(name, id_, arguments):
    return {**reply(None), "tool_calls": [{"id": id_, "function": {"name": name, "arguments": arguments}}]}


def result(id_, text):
    return {"role": "tool", "tool_call_id": id_, "content": text}


def plainly(found):
    if not isinstance(found, Conversation):
        return found
    return [each["content"] for each in found.prompt], [(each.text, *each.feedback) for each in found.answers]


@pytest.fixture
def read(lab):
    def read_(records, meaning=None):
        path = lab.write("log.jsonl", "".join(f"{json.dumps(record)}\n" for record in records))
        return [plainly(each) for each in read_traces(path, meaning).found]

    return read_


def items(text):
    return [{"type": "reasoning"}, {"type": "message", **reply([{"type": "output_text", "text": text}])}]


@pytest.mark.parametrize(
    "last",
    [
        {"response": "two"},
        {"completion": "two"},
        {"response": reply("two")},
        {"response": {"content": "two", "usage": {}}},
        {"response": {"choices": [{"message": reply("two")}]}},
        {"response": json.dumps({"choices": [{"message": reply("two")}]})},
        {"response": {"status_code": 200, "body": {"choices": [{"message": reply("two")}]}}},
        {"choices": [{"message": reply("two")}]},
        {"response": {"type": "message", **reply([{"type": "thinking"}, {"type": "text", "text": "two"}])}},
        {"response": [{"type": "text", "text": "tw"}, {"type": "text", "text": "o"}]},
        {"response": {"object": "response", "error": None, "output": items("two")}},
        {"response": {"model": "m", "message": reply("two")}},
        {"response": {"candidates": [{"content": {"role": "model", "parts": [{"text": "two"}]}}]}},
        {"output": items("two")},
    ],
)
def test_the_last_reply_is_read_wherever_it_is(read, last):
    messages = [SYSTEM, *chat("Count.", "one", "Too small.")]
    records = [{"messages": messages}, {"request": {"messages": messages}}, {"messages": [*messages, reply("two")]}]
    assert read([record | last for record in records], FEEDBACK) == [RETRIED] * 3


@pytest.mark.parametrize("answer", [{"n": 1}, {"error": "none", "n": 1}, {"text": "a", "mood": "b"}, ["a"], 4])
def test_a_structured_reply_is_the_answer(read, answer):
    records = [{"input": "q", "response": each} for each in (answer, json.dumps(answer))]
    assert read(records) == [(["q"], [(json.dumps(answer),)])] * 2


@pytest.mark.parametrize("order", [1, -1])
def test_calls_are_joined_by_previous_response_id_or_by_their_messages(read, order):
    first = {"id": "r1", "instructions": "Be brief.", "input": "Count.", "output": items("one")}
    second = {**first, "id": "r2", "previous_response_id": "r1", "input": "Too small.", "output": items("two")}
    assert read([first, second][::order], FEEDBACK) == [RETRIED]
    assert read([first, second | {"previous_response_id": "r0"}])[1] is Skip.NO_START
    assert read([first, second, second | {"id": "r3"}], FEEDBACK) == [RETRIED] * 2
    stored = [each | {"conversation": "c", "previous_response_id": None} for each in (first, second)]
    assert read(stored, FEEDBACK) == [RETRIED]
    calls = [[SYSTEM, *chat("Count.", "one")], [SYSTEM, *chat("Count.", "one", "Too small.", "two")]]
    assert read(calls[::order], FEEDBACK) == [RETRIED]


@pytest.mark.parametrize(("start", "rest"), [("{", '"n": 1}'), ("<a>", "1</a>"), ('{"n":', "1}"), ("It is", " one.")])
def test_a_prefill_is_the_start_of_its_answer(read, start, rest):
    asked, whole = chat("q", start), (["q"], [(start + rest,)])
    records = [[*asked, reply(rest)], {"messages": asked, "response": rest}]
    assert read(records) == [whole] * 2
    again = {"messages": [*asked, reply(rest), *chat("No.", start)], "response": rest}
    assert read([records[1], again], FEEDBACK) == [(["q"], [(start + rest, "No."), (start + rest,)])]


def test_what_is_not_one_whole_answer_is_skipped_and_an_empty_one_is_kept(read):
    records = [chat("q", "", "Say it.", "a"), chat("r", "{"), [*chat("s", "One."), reply("Two.")]]
    failed = {"messages": chat("t"), "response": {"error": {"message": "Overloaded"}}}
    found = read([*records, failed], FEEDBACK)
    assert found == [(["q"], [("", "Say it."), ("a",)]), Skip.NO_ANSWER, Skip.TWO_REPLIES, Skip.NO_ANSWER]


def test_a_chat_is_never_taken_for_retries_unasked(read):
    records = [chat("Capital?", "Paris", "2+2?", "5", "Wrong. Try again.", "4")]
    with pytest.raises(InputError, match=r"line 1: .2\+2\?. follows an answer.*--follow-ups tasks"):
        read(records)
    first, asked = (["Capital?"], [("Paris",)]), ["Capital?", "Paris", "2+2?"]
    assert read(records, Meaning("tasks"))[:2] == [first, (asked, [("5",)])]
    assert read(records, Meaning(feedback_has=["Try again"])) == [first, (asked, [("5", "Wrong. Try again."), ("4",)])]


def test_examples_stay_in_the_prompt(read):
    examples, words = ["cat", "chat", "dog", "chien"], {"red": "rouge", "blue": "bleu", "green": "vert"}
    records = [chat(*examples, *pair) for pair in words.items()]
    with pytest.raises(InputError, match="add --examples 2"):
        read(records)
    expected = [([*examples, word], [(answer,)]) for word, answer in words.items()]
    assert read(records, Meaning(examples=2)) == read(records, Meaning("tasks")) == expected


def test_a_greeting_is_no_answer(read):
    assert read([[reply("Hello."), *chat("q", "a")]]) == [(["Hello.", "q"], [("a",)])]


@pytest.mark.parametrize(
    "feedback",
    [
        "Correct your JSON ONLY RESPONSE, based on the following errors:\nn is small",
        "Validation feedback:\nn is small\n\nFix the errors and try again.",
        "<pyai:retry_feedback>\nn is small\n</pyai:retry_feedback>",
    ],
)
def test_a_frameworks_own_words_show_a_retry(read, feedback):
    assert read([chat("q", "a", feedback, "b")]) == [(["q"], [("a", feedback), ("b",)])]


def test_a_tools_result_is_feedback_only_if_the_call_was_the_answer(read):
    refusal = "n is small\nRecall the function correctly, fix the errors"
    retried = [*chat("q"), calling("N", "a", "1"), result("a", refusal), calling("N", "b", "2")]
    at_once = [*chat("r"), calling("N", "c", "3"), result("c", "Saved.")]
    assert read([retried, at_once]) == [(["q"], [("1", refusal), ("2",)]), (["r"], [("3",)])]
    with pytest.raises(InputError, match="--answer-tool"):
        read([at_once])
    assert read([at_once], Meaning(answer_tools=["N"])) == [(["r"], [("3",)])]
    searched = {"messages": [*at_once, reply("Found.")], "tool_choice": {"type": "tool", "name": "N"}}
    assert read([searched]) == [(["r"], [("Found.",)])]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.sampled_from(["feedback", "tasks"]), st.data())
def test_every_answer_is_read_once_however_the_calls_were_logged(tmp_path_factory, lengths, follow_ups, data):
    records, answers = [], []
    for number, length in enumerate(lengths):
        texts = [f"{kind}{number}.{step}" for step in range(length) for kind in "qa"]
        answers += texts[1::2]
        form = data.draw(st.sampled_from(["whole", "each call", "on the server"]))
        for end in range(2, len(texts) + 1, 2) if form != "whole" else [len(texts)]:
            server = {"input": texts[end - 2], "previous_response_id": texts[end - 3] if end > 2 else None}
            request = server if form == "on the server" else {"messages": chat(*texts[: end - 1])}
            records.append({"id": texts[end - 1], **request, "output": texts[end - 1]})
    path = tmp_path_factory.mktemp("traces") / "log.json"
    path.write_text(json.dumps(data.draw(st.permutations(records))))
    found = read_traces(path, Meaning(follow_ups)).found
    assert sorted(answer.text for each in found for answer in each.answers) == answers
    assert len(found) == (len(lengths) if follow_ups == "feedback" else len(answers))


def with_parts(messages):
    return json.dumps([{"role": m["role"], "parts": [{"type": "text", "content": m["content"]}]} for m in messages])


def numbered(pattern, messages):
    return {f"{pattern.format(n)}.{key}": value for n, each in enumerate(messages) for key, value in each.items()}


def openinference(sent, answer):
    messages = numbered("llm.input_messages.{}.message", sent) | numbered("llm.output_messages.{}.message", [answer])
    return {"openinference.span.kind": "LLM", **messages}


CONVENTIONS = [
    lambda sent, answer: {"gen_ai.input.messages": with_parts(sent), "gen_ai.output.messages": with_parts([answer])},
    openinference,
    # The limit on the number of attributes has cost the first message.
    lambda sent, answer: {
        **dict(each for each in openinference(sent, answer).items() if "input_messages.0" not in each[0]),
        "input.value": json.dumps({"messages": sent}),
        "output.value": json.dumps({"choices": [{"message": answer}]}),
    },
    lambda sent, answer: numbered("gen_ai.prompt.{}", sent) | numbered("gen_ai.completion.{}", [answer]),
    lambda sent, answer: {
        "langfuse.observation.type": "generation",
        "langfuse.observation.input": json.dumps(sent),
        "langfuse.observation.output": json.dumps(answer),
    },
]
CALLS = [([SYSTEM, *chat("Count.")], reply("one")), ([SYSTEM, *chat("Count.", "one", "Too small.")], reply("two"))]


def otlp(spans, scopes="scopeSpans"):
    listed = [
        {"traceId": "dA==", "spanId": f"s{n}", "startTimeUnixNano": str(1_700_000_000_000_000_000 + n * 10**9)}
        | {"attributes": [{"key": key, "value": {"stringValue": value}} for key, value in span.items()]}
        for n, span in enumerate(spans)
    ]
    return [{scopes: [{"spans": listed[::-1]}]}]


def jaeger(spans):
    listed = [
        {"traceID": "t", "spanID": f"s{n}", "startTime": 1_700_000_000_000_000 + n * 1000, "references": []}
        | {"tags": [{"key": key, "type": "string", "value": value} for key, value in span.items()]}
        for n, span in enumerate(spans)
    ]
    return {"traceID": "t", "spans": listed[::-1], "processes": {}}


STORES = [
    lambda spans: {"resourceSpans": otlp(spans)},
    lambda spans: {"batches": otlp(spans)},
    lambda spans: {"batches": otlp(spans, "instrumentationLibrarySpans")},
    lambda spans: {"trace": {"resourceSpans": otlp(spans)}, "metrics": {}},
    lambda spans: {"result": {"resourceSpans": otlp(spans)}},
    lambda spans: {"data": [jaeger(spans)], "errors": None},
    jaeger,
    lambda spans: [{"context": {"trace_id": "t", "span_id": f"s{n}"}, "attributes": s} for n, s in enumerate(spans)],
]


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("convention", CONVENTIONS)
def test_spans_of_each_convention_from_each_store(read, convention, store):
    spans = [{"http.method": "GET"}, *(convention(*call) for call in CALLS)]
    assert read([store(spans)], FEEDBACK) == [RETRIED]


def test_openinferences_contents_tools_and_hidden_text(read):
    content = "llm.output_messages.0.message.contents.{}.message_content"
    parts = numbered(content, [{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": "1}"}])
    call = {"role": "assistant", "tool_calls.0.tool_call.function.name": "N"}
    call |= {"tool_calls.0.tool_call.function.arguments": "{}"}
    forced = {"llm.invocation_parameters": json.dumps({"tool_choice": {"function": {"name": "N"}}})}
    long = [f"m{number}" for number in range(23)]
    spans = [
        openinference(chat("q", "{"), {"role": "assistant"}) | parts,
        openinference(chat("r"), call) | forced,
        openinference(chat("__REDACTED__"), reply("a")),
        openinference(chat(*long), reply("a")),
    ]
    found = read([jaeger(spans)], Meaning(examples=0, follow_ups="tasks"))
    assert found[:3] == [(["q"], [("{1}",)]), (["r"], [("{}",)]), Skip.NO_CONTENT] and found[-1] == (long, [("a",)])


def test_a_row_of_phoenixs_table(read):
    def listed(messages):
        return [{f"message.{key}": value for key, value in each.items()} for each in messages]

    row = {"span_kind": "LLM", "context.span_id": "s", "start_time": 1_700_000_000_000}
    sent, answer = CALLS[1]
    row |= {"attributes.llm.input_messages": listed(sent), "attributes.llm.output_messages": listed([answer])}
    assert read([row], FEEDBACK) == [RETRIED]


def test_a_call_that_two_instrumentations_saw_counts_once(read):
    trace = jaeger([openinference(*CALLS[0]), CONVENTIONS[0](*CALLS[0])])
    trace["spans"][0]["references"] = [{"refType": "CHILD_OF", "spanID": "s0"}]
    assert len(read([trace])) == 1


@pytest.mark.parametrize("encode", [lambda value: value, json.dumps, lambda value: json.dumps(json.dumps(value))])
@pytest.mark.parametrize("keys", [("traceId", "startTime"), ("trace_id", "start_time")])
def test_langfuses_exports(read, encode, keys):
    rows = [{"type": "SPAN", "input": {"args": []}, "output": "two"}]
    rows += [{"type": "GENERATION", "input": encode(sent), "output": encode(answer)} for sent, answer in CALLS]
    rows = [row | {"id": f"o{n}", keys[0]: "t", keys[1]: f"2026-01-31 09:30:0{n}.000000"} for n, row in enumerate(rows)]
    trace = {"id": "t", "input": "Count.", "output": "two"}
    downloads = [{"trace": trace, "observations": rows}, {**trace, "observations": rows}, {"data": rows, "meta": {}}]
    for records in (rows[::-1], [rows], *([each] for each in downloads)):
        assert read(records, FEEDBACK) == [RETRIED]
    with pytest.raises(InputError, match="export the fields input and output"):
        read([rows[1] | {"input": None, "output": None}])


def one_turn(link, second, asked, answer, system=SYSTEM):
    sent, time = [system, *chat(asked)], f"2026-01-31T09:30:0{second}Z"
    if link.keys() & {"traceId", "sessionId"}:
        row = {"type": "GENERATION", "id": answer, "traceId": answer, "startTime": time}
        return row | {"input": sent, "output": items(answer), **link}
    return {"messages": sent, "response": answer, "timestamp": time, **link}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "link", [{"session_id": "s"}, {"metadata": {"conversationId": 0}}, {"traceId": "t"}, {"sessionId": "s"}]
)
def test_calls_that_share_only_a_session_or_a_trace_are_never_tasks_unasked(read, link, order):
    records = [one_turn(link, 1, "Count.", "one"), one_turn(link, 3, "Too small.", "two")][::order]
    with pytest.raises(InputError, match=r"Too small.*shares only a session or a trace.*--follow-ups feedback"):
        read(records)
    assert read(records, FEEDBACK) == read(records, Meaning(feedback_has=["small"])) == [RETRIED]
    assert len(read(records, Meaning("tasks"))) == len(read(records, Meaning(feedback_has=["Again"]))) == 2
    judge = one_turn(link, 2, "Is one right?", "no", {"role": "system", "content": "Judge."})
    assert sorted(read([*records, judge], FEEDBACK)) == [RETRIED, (["Judge.", "Is one right?"], [("no",)])]


def test_a_call_with_no_history_is_a_task_if_retries_have_theirs_or_it_asks_the_same(read):
    link = {"session_id": "s"}
    retried = {"messages": [SYSTEM, *chat("Count.", "one", "Too small.", "two")], **link}
    assert read([retried, one_turn(link, 1, "q", "a")], FEEDBACK) == [RETRIED, (["Be brief.", "q"], [("a",)])]
    assert len(read([one_turn(link, 1, "q", "a"), one_turn(link, 2, "q", "b")])) == 2


@pytest.mark.parametrize("is_langfuse", [True, False])
def test_calls_to_the_responses_api_may_be_feedback_with_nothing_to_join(read, is_langfuse):
    records = [one_turn({"traceId": "t"}, 1, "Count.", "one"), one_turn({"traceId": "u"}, 2, "Too small.", "two")]
    if not is_langfuse:
        spans = [CONVENTIONS[3](chat(q), reply(q)) | {"gen_ai.response.id": f"resp_{q}"} for q in ("q", "Too small.")]
        records = [{"context": {"trace_id": f"t{n}"}, "attributes": span} for n, span in enumerate(spans)]
    for meaning in (None, FEEDBACK):
        with pytest.raises(InputError, match="without the previous_response_id"):
            read([*records, chat("r", "a", "No.", "b")], meaning)
    assert read(records, Meaning(feedback_has=["small"]))[1] is Skip.NO_START
    assert Skip.NO_START not in read(records, Meaning("tasks"))


@pytest.mark.parametrize(
    "failure", [{"response": {}}, {"response": "", "error_str": "429"}, {"response": {"error": "Down", "status": 500}}]
)
def test_a_failed_call_has_no_answer(read, failure):
    records = [{"messages": chat("q"), **failure}, {"messages": chat("q"), "response": "{}", "error": "No key n."}]
    assert read(records) == [Skip.NO_ANSWER, (["q"], [("{}",)])]


def test_a_request_may_be_json_in_a_string(read):
    assert read([{"request": json.dumps({"messages": chat("q")}), "response": "a"}]) == [(["q"], [("a",)])]


def test_a_line_of_a_loops_log_that_was_cut_short_costs_one_episode(lab):
    def line(task, attempt, **more):
        return json.dumps({"arm": "a", "task": task, "attempt": attempt, "answer": "a", "prompt": "q", **more}) + "\n"

    text = line("t", 1) + line("u", 1, feedback="No.") + line("u", 2)[:30] + line("v", 1)
    found = read_traces(lab.write("log.jsonl", text)).found
    assert [getattr(each, "id", each) for each in found] == ["t", Skip.CUT_SHORT, "v"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"messages": chat("q", "a", "No."), "final_answer": "b"}, 'Rename that key to "response"'),
        ([each | {"chat_id": n // 2} for n, each in enumerate(chat(*"qarb"))], "several conversations"),
        ({"input": "q", "response": {"messages": chat("q", "a")}}, "holds a whole conversation"),
        ({"input": "q", "response": [{"choices": [{"delta": {"content": "a"}}]}]}, "streamed"),
        ({"input": "q", "response": 'data: {"choices": []}'}, "not valid JSON"),
        ({"input": "q", "response": {"status_code": 500, "body": {"error": {"message": "Down"}}}}, "no answer"),
        ({"input": [{"type": "item_reference", "id": "m"}, *chat("No.")], "output": "b"}, "without their messages"),
        ({"type": "GENERATION", "input": str(chat("q")), "output": "a"}, "not valid JSON"),
        ({"type": "GENERATION", "input": "q", "output": json.dumps(reply("long"))[:-4]}, "cut short"),
        ({"type": "GENERATION", "input": "q", "output": "a", "startTime": "NaN"}, "starts at"),
    ],
)
def test_what_cannot_be_read_is_not_taken_for_text(read, record, message):
    with pytest.raises(InputError, match=message):
        read([record], FEEDBACK)


def test_a_mistyped_line_is_not_said_to_be_cut_short(lab):
    with pytest.raises(InputError, match="comma too many"):
        read_traces(lab.write("log.jsonl", '{"arm": "a", "task": "t",}\n'))
