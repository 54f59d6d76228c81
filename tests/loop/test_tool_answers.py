"""Tool calls and structured output as answers, on each of the three APIs."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import feedback_lab
from feedback_lab import Experiment, Model, history_strategies
from helpers.forked import run_pytest
from helpers.lab import CLAUDE, GPT
from helpers.server import Say, error
from helpers.wire import call_ids, pairing_fault, result_ids, text_of

APIS = {"chat": {"id": GPT}, "responses": {"id": GPT, "api": "responses"}, "anthropic": {"id": CLAUDE}}
AMOUNT = {"type": "object", "properties": {"amount": {"type": "number", "maximum": 100}}, "required": ["amount"]}
REFUND = {"name": "refund", "description": "Pays money back.", "parameters": AMOUNT}
TOOLS = [{"type": "function", "function": REFUND}, {"type": "function", "function": {"name": "look_up"}}]
TASK = {"id": "t", "prompt": "Refund my 20 dollars.", "tool_call": {"name": "refund", "arguments": {"amount": 20}}}
INVOICE = "from pydantic import BaseModel, Field\nclass Invoice(BaseModel):\n    total: int = Field(ge=0)\n"


def calling(*calls):
    return Say(None, calls=calls)


RIGHT, TOO_MUCH = calling(("refund", '{"amount": 20.0, "why": "late"}')), calling(("refund", '{"amount": 500}'))


def in_turn(server, *replies):
    server.respond = lambda seen: replies[min(len(server.seen), len(replies)) - 1]


def set_up(lab, api="chat", tasks=(TASK,), **settings):
    lab.write("tools.json", json.dumps(TOOLS))
    lab.write("models.py", INVOICE)
    form = {} if "output" in settings else {"tools": "tools.json"}
    lab.experiment(
        list(tasks), **{"models": ["m"], "model": {"m": APIS[api]}, "independent": False, **form, **settings}
    )


def attempts():
    return next(feedback_lab.load("out").episodes()).attempts


@pytest.mark.parametrize("api", APIS)
def test_feedback_goes_back_as_the_calls_result(lab, server, api):
    set_up(lab, api)
    in_turn(server, TOO_MUCH, RIGHT)
    lab.run()
    first, second = attempts()
    assert (first.passed, second.passed) == (False, True)
    assert json.loads(first.answer) == [{"name": "refund", "arguments": {"amount": 500}}]
    assert not first.incidents
    *_, call, result = server.seen[1].items
    assert call_ids(call) == result_ids(result) != []
    assert "500 is greater than the maximum of 100" in text_of(result)
    assert "20" not in text_of(result)
    sent = json.dumps(server.seen[1].body)
    assert "Pays money back." in sent
    assert {"anthropic": '"signature": "s"', "responses": '"encrypted_content": "sealed"'}.get(api, "") in sent
    assert ('"is_error": true' in sent) == (api == "anthropic")
    lab.run()
    assert len(server.seen) == 2


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (calling(*RIGHT.calls, ("look_up", "{}")), "makes 2 tool calls. Make only one"),
        (calling(("refund", '{"amount": ')), "the arguments of refund are not a JSON object: Expecting value"),
        (calling(("refund", "[20]")), "not a JSON object: they are [20]"),
        (calling(("refunds", "{}")), "there is no tool 'refunds'. Did you mean 'refund'?"),
        (Say("I have refunded it."), "is text, and not a tool call. Call refund or look_up"),
        (Say('[{"name": "refund", "arguments": {"amount": 20}}]'), "is text, and not a tool call"),
    ],
)
@pytest.mark.parametrize("api", ["chat", "responses"])
def test_an_answer_in_the_wrong_form_is_a_failed_attempt(lab, server, api, reply, said):
    set_up(lab, api)
    in_turn(server, reply, RIGHT)
    lab.run()
    assert [each.passed for each in attempts()] == [False, True]
    assert said in server.seen[1].text


def test_a_task_that_expects_two_calls_allows_two(lab, server):
    both = {**TASK, "tool_call": [TASK["tool_call"], "look_up"]}
    none = {"id": "none", "prompt": "Hello.", "max_calls": 0}
    set_up(lab, tasks=[both, none], k=1)
    server.respond = lambda seen: "Hi." if "Hello" in seen.text else calling(("look_up", "{}"), *RIGHT.calls)
    lab.run()
    assert [line["passed"] for line in lab.log()] == [True, True]


def test_one_call_does_not_meet_two_checks(lab, server):
    set_up(lab, tasks=[{**TASK, "tool_call": ["refund", TASK["tool_call"], TASK["tool_call"]]}])
    other = ("refund", '{"amount": 5}')
    in_turn(server, RIGHT, calling(*RIGHT.calls * 2, other))
    lab.run()
    assert [sum(each.requirements.values()) for each in attempts()] == [2, 4]


@pytest.mark.parametrize(
    "call",
    [
        {"id": "1", "type": "function", "function": {"name": "refund", "arguments": '{"amount": 20}'}},
        {"id": "1", "type": "tool_use", "name": "refund", "input": {"amount": 20}},
        {"id": "1", "type": "tool_call", "name": "refund", "args": {"amount": 20}},
    ],
)
def test_an_agent_may_return_calls_as_its_sdk_gave_them(lab, call):
    assert next(feedback_lab.run(Experiment([TASK], [lambda messages: [call]], tools=TOOLS, k=1)).episodes()).solved


SHAPES = """
from typing import Any, Literal
from pydantic import BaseModel, Field
class Card(BaseModel):
    kind: Literal["card"]
class Cash(BaseModel):
    kind: Literal["cash"]
class Closed(BaseModel):
    paid_by: Card | Cash = Field(discriminator="kind")
    refund_to: Card = Field(description="Where it goes.")
class Open(BaseModel):
    totals: dict[str, float]
class Untyped(BaseModel):
    note: Any
"""


@pytest.mark.parametrize("name", ["Closed", "Open", "Untyped"])
def test_a_schema_is_enforced_only_in_a_form_that_the_provider_takes(lab, server, name):
    lab.write("shapes.py", SHAPES)
    settings = {
        "tasks": [{"id": "t", "prompt": "Go."}],
        "output": {"schema": f"shapes.py:{name}", "mode": "json"},
        "k": 1,
    }
    set_up(lab, **settings)
    lab.run()
    wanted = server.seen[0].body["response_format"]["json_schema"]
    assert wanted["strict"] == (name == "Closed") and "oneOf" not in json.dumps(wanted)
    assert all(len(each) == 1 for each in wanted["schema"]["properties"].values() if "$ref" in each)
    set_up(lab, "anthropic", **settings)
    assert ('Use mode = "tool"' in lab.cli("run", "experiment.toml").words) == (name != "Closed")


def test_three_wordings_of_a_tool_error_are_compared_with_no_python(lab, server):
    wordings = {
        "bare": "Error.",
        "cause": "Invalid: {{ failed[0].detail }}",
        "advice": "{{ failed[0].detail }}. Use the customer's amount.",
    }
    tables = {name: {"type": "template", "text": text} for name, text in wordings.items()}
    set_up(lab, critics=list(tables), critic=tables, k=2, revise_note="")
    server.respond = lambda seen: RIGHT if "customer's amount" in seen.text else TOO_MUCH
    lab.run()
    results = sorted(text_of(seen.items[-1]) for seen in server.seen if seen.items[-1]["role"] == "tool")
    fault = "refund: $.amount: 500 is greater than the maximum of 100"
    assert results == ["Error.", f"Invalid: {fault}", f"{fault}. Use the customer's amount."]
    assert [arm["seq"][-1]["value"] for arm in lab.report()["arms"]] == [0, 0, 1]


@pytest.mark.parametrize("mode", ["tool", "json"])
@pytest.mark.parametrize("api", APIS)
def test_an_output_is_the_object_and_its_schema_a_check(lab, server, api, mode):
    set_up(lab, api, [{"id": "t", "prompt": "Read it."}], output={"schema": "models.py:Invoice", "mode": mode})
    texts = '{"total": -1}', '{"total": 3}'
    in_turn(server, *(calling(("Invoice", text)) if mode == "tool" else text for text in texts))
    lab.run()
    assert [(each.answer, each.passed) for each in attempts()] == [(texts[0], False), (texts[1], True)]
    body = server.seen[1].body
    assert "greater than or equal to 0" in server.seen[1].text
    assert bool(result_ids(server.seen[1].items[-1])) == ("tools" in body) == (mode == "tool")
    assert ("tool_choice" in body) == (mode == "tool" and api != "anthropic")
    if mode == "json":
        wanted = (
            body.get("response_format", {}).get("json_schema") or (body.get("text") or body["output_config"])["format"]
        )
        assert wanted["schema"]["additionalProperties"] is False
        assert ("minimum" in wanted["schema"]["properties"]["total"]) == (api != "anthropic")


def test_an_output_as_text_or_in_two_calls_fails_though_it_fits(lab, server):
    lab.write("schema.json", json.dumps(AMOUNT))
    set_up(lab, tasks=[{"id": "t", "prompt": "Read it."}], output={"schema": "schema.json"})
    call = ("answer", '{"amount": 3}')
    in_turn(server, call[1], calling(call, call), calling(call))
    lab.run()
    assert [each.requirements for each in attempts()] == [
        {"valid-call": ok, "output": True} for ok in (False, False, True)
    ]


def test_a_refused_output_schema_is_never_dropped(lab, server):
    set_up(lab, tasks=[{"id": "t", "prompt": "Read it."}], output={"schema": "models.py:Invoice", "mode": "json"})
    server.respond = lambda seen: error(400, "response_format is not supported")
    assert "refuses a setting" in lab.run(expect=2).words
    assert all("response_format" in seen.body for seen in server.seen)


REPLIES = st.sampled_from([TOO_MUCH, calling(*TOO_MUCH.calls * 2), calling(("look_up", "{}")), Say("No."), Say("")])


@settings(max_examples=6, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(REPLIES, min_size=2, max_size=5), st.booleans())
@pytest.mark.parametrize("api", APIS)
def test_every_history_keeps_calls_and_results_paired(lab, server, tmp_path_factory, api, replies, horizon):
    server.seen = []
    server.respond = lambda seen: replies[len(json.dumps(seen.body)) % len(replies)] if "tools" in seen.body else "So."
    histories = {name: name for name in history_strategies.BUILT_IN} | {
        "clipped": history_strategies.Truncated(max_tokens=50),
        "summary and last": history_strategies.Summarized(last=1),
    }
    experiment = Experiment([TASK], [Model(**APIS[api])], histories=histories, tools=TOOLS, k=4, horizon=horizon)
    result = feedback_lab.run(experiment, tmp_path_factory.mktemp("run"))
    assert [episode.error for episode in result.episodes() if episode.error] == []
    assert all(len(episode.attempts) == 4 for episode in result.episodes())


@pytest.mark.parametrize(
    "items",
    [
        [{"role": "tool", "tool_call_id": "a", "content": "No."}],
        [{"role": "assistant", "tool_calls": [{"id": "a"}]}, {"role": "user", "content": "No."}],
        [{"role": "assistant", "content": [{"type": "tool_use", "id": "a"}]}, {"role": "user", "content": "No."}],
        [{"type": "function_call", "call_id": "a"}, {"type": "function_call_output", "call_id": "b"}],
    ],
)
def test_the_server_refuses_what_is_unpaired(items):
    assert pairing_fault(items)


def test_reasoning_that_a_history_has_moved_is_left_out_once_it_is_refused(lab, server):
    set_up(lab, "anthropic", histories=["full", "truncated"], k=3)
    made_after = {}

    def respond(seen):
        for at, item in enumerate(seen.items):
            if (
                call_ids(item)
                and item["content"][0]["type"] == "thinking"
                and made_after[item["content"][-1]["input"]["amount"]] != seen.items[:at]
            ):
                return error(400, "Invalid `signature` in `thinking` block. It is bound to a different conversation.")
        made_after[amount := 500 + len(server.seen)] = seen.items
        return calling(("refund", json.dumps({"amount": amount})))

    server.respond = respond
    lab.run()
    billed = [(len(seen.items), json.dumps(seen.items).count('"signature"')) for seen in server.seen if seen.tokens[0]]
    assert sorted(billed) == [(1, 0), (3, 0), (3, 1), (5, 2)]


def test_a_recorded_call_gets_its_feedback_as_a_result(lab, server):
    lab.write("answers.jsonl", [{"task": "t", "answer": '[{"name": "refund", "arguments": {"amount": 500}}]'}])
    set_up(lab, "anthropic", first_answers="answers.jsonl")
    in_turn(server, RIGHT)
    lab.run()
    assert result_ids(server.seen[0].items[-1])
    assert [each.passed for each in attempts()] == [False, True]


@pytest.mark.parametrize(
    "tools",
    [
        [REFUND],
        [{"type": "function", **REFUND}],
        [{"name": "refund", "description": "Pays money back.", "input_schema": AMOUNT}],
        {"tools": [{"name": "refund", "description": "Pays money back.", "inputSchema": AMOUNT}]},
        {"jsonrpc": "2.0", "result": {"tools": [{**REFUND, "title": "Refund"}]}},
    ],
)
def test_each_form_of_a_list_of_tools_gives_the_same_request(lab, server, tools):
    lab.write("own.json", json.dumps(tools, indent=1))
    lab.experiment([{**TASK, "tools": "own.json"}], independent=False)
    in_turn(server, RIGHT)
    lab.run()
    assert server.seen[0].body["tools"] == TOOLS[:1]


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"tools": "gone.json"}, "gone.json"),
        ({"tools": [{"name": "pay back"}]}, 'needs a "name" of 1 to 64 letters'),
        ({"tools": [REFUND, REFUND]}, "two tools called 'refund'"),
        ({"tools": [{"name": "refund", "parameters": {"type": "thing"}}]}, "(refund) is not a valid schema"),
        ({"tools": [{"name": "other"}]}, "tool_call names 'refund', which is not among the tools"),
        ({"tools": [{**REFUND, "parameters": {"properties": {"amounts": {}}}}]}, "refund has no argument 'amount'"),
        ({}, "expects a tool call, but offers no tools"),
        ({"tools": TOOLS, "output": {"schema": "models.py:Invoice"}}, "tools or an [output], not both"),
        ({"output": {"schema": {"type": "array"}}}, "must describe a JSON object"),
        ({"output": {"schema": "models.py:Invoice", "mode": "xml"}}, "Choose from: tool, json"),
        ({"tools": TOOLS, "models": ["local/some/model"]}, "takes no tools"),
        ({"model": {GPT: {"extra": {"tools": TOOLS}}}}, "extra cannot offer tools"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(lab, server, settings, said):
    lab.write("models.py", INVOICE)
    lab.experiment([TASK], **settings)
    assert said in lab.run(expect=2).words
    assert not server.seen


def test_an_edit_to_a_tool_makes_new_calls(lab, server):
    set_up(lab)
    in_turn(server, RIGHT)
    lab.run()
    lab.write("tools.json", json.dumps(TOOLS).replace("Pays", "Gives"))
    lab.run()
    assert len(server.seen) == 2


@pytest.mark.slow
@pytest.mark.parametrize("api", APIS)
def test_batches_and_recordings_keep_the_calls(lab, server, monkeypatch, api):
    set_up(lab, api)
    server.respond = lambda seen: RIGHT if result_ids(seen.items[-1]) else TOO_MUCH
    lab.run("--batch")
    assert [each.passed for each in attempts()] == [False, True]
    test = "def test_it(ablation):\n    assert all(e.solved for e in ablation('experiment.toml').episodes())\n"
    lab.write("test_loop.py", test)
    assert run_pytest("--feedback-record").ret == 0
    server.seen = []
    assert run_pytest().ret == 0 and not server.seen


def test_a_loop_in_production_offers_the_tools_too(lab, server):
    set_up(lab)
    in_turn(server, TOO_MUCH, RIGHT)
    outcome = feedback_lab.Loop.load("experiment.toml").run(TASK)
    assert outcome.passed and json.loads(outcome.answer)[0]["name"] == "refund"
