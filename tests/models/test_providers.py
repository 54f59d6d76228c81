"""What goes to each provider, and what is made of everything that can come back."""

import asyncio
import itertools
import json
import random
import socket
import threading
import time

import openai
import pytest

from feedback_lab import InputError, Model
from helpers.lab import CLAUDE, GPT, KEY, wait_until
from helpers.server import Raw, Say, Server, deterministic, error

pytestmark = pytest.mark.slow

GOOD = "alpha bravo charlie"
AT_ONCE = {"retry-after-ms": "1"}


def one_model(lab, model=GPT, tasks=1, table=None, **settings):
    settings = {"independent": False, "k": 2, **settings}
    lab.experiment(tasks, models=["m"], model={"m": {"id": model, **(table or {})}}, **settings)


@pytest.mark.parametrize(
    ("model", "table", "sent"),
    [
        (GPT, {}, {}),
        (
            GPT,
            {"max_tokens": 9, "effort": "none", "temperature": 0},
            {"max_completion_tokens": 9, "reasoning_effort": "none", "temperature": 0},
        ),
        ("openai/qwen3:8b", {"max_tokens": 9, "extra": {"top_k": 3}}, {"max_tokens": 9, "top_k": 3}),
        ("openai/proxy", {"max_tokens": 9, "token_limit_field": "max_completion_tokens"}, {"max_completion_tokens": 9}),
        (
            GPT,
            {"api": "responses", "max_tokens": 99, "effort": "low"},
            {"store": False, "max_output_tokens": 99, "reasoning": {"effort": "low"}},
        ),
        (CLAUDE, {}, {"max_tokens": 16000}),
        (
            CLAUDE,
            {"effort": "low", "extra": {"output_config": {"x": 1}}},
            {"max_tokens": 16000, "output_config": {"effort": "low", "x": 1}},
        ),
    ],
)
def test_sends_only_what_was_set_and_replays_no_reasoning(lab, server, model, table, sent):
    server.respond = lambda seen: "<think>private alpha bravo charlie</think>wrong"
    one_model(lab, model, table=table)
    lab.run()
    unstored = {"store": False} if model == GPT else {}
    assert {
        key: v for key, v in server.seen[0].body.items() if key not in ("model", "messages", "input")
    } == sent | unstored
    assert [(line["answer"], line["passed"]) for line in lab.log()] == [("wrong", False)] * 2
    assert "private" not in json.dumps(server.seen[1].body)


@pytest.mark.parametrize(
    ("model", "table", "complaint"),
    [
        (CLAUDE, {"temperature": 0.5}, "takes no temperature"),
        (CLAUDE, {"effort": "none"}, 'no effort "none"'),
        (CLAUDE, {"api": "responses"}, "api does not apply"),
        (GPT, {"temperature": 0.5}, 'only with effort = "none"'),
        ("openai/gpt-6.3-astra", {"effort": "none"}, "always reasons"),
        (GPT, {"extra": {"n": 2}}, "extra cannot set 'n'"),
        (GPT, {"base_url": "localhost:11434"}, "base_url is not a URL"),
        ("local/x/y", {"effort": "low"}, "effort does not apply"),
    ],
)
def test_a_setting_that_the_model_cannot_take_is_refused_before_the_run(lab, server, model, table, complaint):
    one_model(lab, model, table=table)
    assert complaint in lab.run(expect=2).err
    assert not server.seen


@pytest.mark.parametrize(
    ("model", "table", "stop", "incident"),
    [
        (GPT, {}, "length", "truncated"),
        (GPT, {}, "content_filter", "refused"),
        (GPT, {}, "something_new", "empty"),
        (GPT, {"api": "responses"}, "max_output_tokens", "truncated"),
        (GPT, {"api": "responses"}, "content_filter", "refused"),
        (CLAUDE, {}, "max_tokens", "truncated"),
        (CLAUDE, {}, "model_context_window_exceeded", "truncated"),
        (CLAUDE, {}, "refusal", "refused"),
        (CLAUDE, {}, "end_turn", "empty"),
    ],
)
def test_a_reply_without_content_is_one_paid_attempt(lab, server, model, table, stop, incident):
    server.respond = lambda seen: Say(None, stop) if len(seen.messages) == 1 else GOOD
    one_model(lab, model, table=table)
    lab.run()
    report = lab.report()
    assert report["arms"][0]["incidents"] == {incident: 1}
    assert report["spent"]["calls"] == len(server.seen) == 2
    assert lab.log()[0]["usage"]["actor"]["cost"] > 0
    assert all(message["content"].strip() for message in server.seen[1].messages)


@pytest.mark.parametrize(
    ("model", "overflow"),
    [
        (GPT, error(400, "too long", code="context_length_exceeded")),
        (GPT, error(400, "request exceeds the available context size", type="exceed_context_size_error")),
        (CLAUDE, error(400, "prompt is too long: 9 tokens > 8 maximum", type="invalid_request_error")),
    ],
)
def test_a_prompt_that_outgrows_the_context_is_the_designs_own_failure(lab, server, model, overflow):
    def respond(seen):
        return (
            overflow
            if len(seen.messages) > 3
            else GOOD
            if "nearly" in seen.text
            else "nearly" * (len(seen.messages) > 1) or "no"
        )

    server.respond = respond
    one_model(lab, model, histories=["full", "truncated"], k=3)
    assert "too long for the model, which could explain a difference" in lab.run().words
    full, truncated = lab.report()["arms"]
    assert (full["errors"], full["seq"][-1]["value"], full["incidents"]) == (0, 0, {"out of context": 1})
    assert truncated["seq"][-1]["value"] == 1
    server.respond = lambda seen: GOOD
    lab.run()
    assert lab.report()["arms"][0]["seq"][-1]["value"] == 1


def test_warns_when_the_server_drops_context(lab, server):
    server.respond = lambda seen: Say("no", usage={"prompt_tokens": 100 - len(seen.messages), "completion_tokens": 1})
    one_model(lab)
    assert "is dropping context" in lab.run().words


FAULTS = [
    error(500, headers=AT_ONCE),
    error(429, headers=AT_ONCE, type="rate_limit_error"),
    error(529, headers=AT_ONCE, type="overloaded_error"),
    Raw(502, "<html>Bad gateway</html>", AT_ONCE),
    error(200, code=502),
    Raw(200, "<html>A proxy's page</html>"),
    Raw(200, {"choices": None, "content": None}),
    Raw(200, {"padding": "x" * 200}, cut=True),
    Raw(
        200, {"choices": [{"message": {"content": GOOD}, "finish_reason": "error"}], "content": [], "stop_reason": None}
    ),
]


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_passing_faults_are_retried_and_are_never_attempts(lab, server, model):
    waiting = {f"Task number {n}.": fault for n, fault in enumerate(FAULTS, 1)}
    server.respond = lambda seen: waiting.pop(seen.text, GOOD)
    one_model(lab, model, len(FAULTS))
    lab.run()
    assert len(server.seen) == 2 * len(FAULTS)
    assert [(line["attempt"], line["passed"]) for line in lab.log()] == [(1, True)] * len(FAULTS)


def test_retry_after_is_honoured_up_to_a_limit(lab, server):
    times = []

    def respond(seen):
        times.append(time.monotonic())
        return error(429, headers={"retry-after": "1" if len(times) == 1 else "86400"})

    server.respond = respond
    one_model(lab)
    assert "asks for a wait of 86400 s" in lab.run(expect=3).words
    assert len(times) == 2 and times[1] - times[0] >= 1


def test_a_stream_that_ends_early_is_asked_for_again(lab, server):
    start = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "content": [],
        "usage": {"input_tokens": 5, "output_tokens": 0},
    }
    events = [
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": GOOD}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 7}},
        {"type": "message_stop"},
    ]
    overloaded = {"type": "error", "error": {"type": "overloaded_error", "message": "busy"}}
    streams = iter([events[:3], [*events[:3], overloaded], events])

    def respond(seen):
        body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in next(streams))
        return Raw(200, body, {"Content-Type": "text/event-stream"})

    server.respond = respond
    one_model(lab, CLAUDE, table={"max_tokens": 32000})
    lab.run()
    assert [seen.body["stream"] for seen in server.seen] == [True] * 3
    assert [(line["answer"], line["usage"]["actor"]["output_tokens"]) for line in lab.log()] == [(GOOD, 7)]


def test_lasting_errors_give_a_range_and_are_not_cached(lab, server):
    replies = {"1": GOOD, "2": GOOD, "3": "no"}
    server.respond = lambda seen: replies.get(seen.messages[0]["content"][-2], error(500, headers=AT_ONCE))
    one_model(lab, tasks=5, critics=["verdict", "diagnostics"])
    output = lab.run(expect=3)
    assert "40 to 80%" in output.out and "67" not in output.out
    arm = lab.report()["arms"][0]
    assert (arm["errors"], arm["seq"][-1]["at_least"], arm["seq"][-1]["at_most"]) == (2, 0.4, 0.8)
    assert {line["task"] for line in lab.log()} == {"t1", "t2", "t3"}
    server.respond = lambda seen: GOOD
    lab.run()
    assert lab.report()["arms"][0]["seq"][-1]["value"] == 0.8


@pytest.mark.parametrize(
    ("model", "fault"),
    [
        (GPT, error(429, "quota", type="insufficient_quota", code="credit_balance_exhausted")),
        (GPT, error(402)),
        (CLAUDE, error(429, type="rate_limit_error", details={"error_code": "enforced_spend_limit_reached"})),
        (CLAUDE, error(400, "You have reached your specified API usage limits.", type="invalid_request_error")),
    ],
)
def test_an_empty_account_stops_at_once_and_keeps_everything(lab, server, model, fault):
    server.respond = lambda seen: GOOD if len(server.seen) <= 2 else fault
    one_model(lab, model, tasks=20)
    assert "Billing" in lab.run("--concurrency", 1, expect=3).err
    assert len(server.seen) == 3
    assert (lab.report()["spent"]["calls"], lab.report()["arms"][0]["errors"]) == (2, 18)


@pytest.mark.parametrize("model", [GPT, CLAUDE])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (error(401, f"Incorrect key {KEY}"), "API key was rejected"),
        (error(404, "no such model"), "Unknown model"),
        (error(400, "Unsupported parameter: 'top_k'"), "refuses a setting"),
    ],
)
def test_a_bad_key_model_or_setting_stops_at_once_and_leaves_the_last_report(lab, server, model, fault, cause):
    one_model(lab, model)
    lab.run()
    before, calls = lab.report(), len(server.seen)
    server.respond = lambda seen: fault
    one_model(lab, model, tasks=20, table={"max_tokens": 5})
    output = lab.run("--concurrency", 1, expect=2)
    assert cause in output.err and KEY not in output.err
    assert len(server.seen) == calls + 1
    assert lab.report() == before


def test_a_server_that_is_not_running_stops_the_run(lab):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        one_model(lab, tasks=100, table={"base_url": f"http://127.0.0.1:{unused.getsockname()[1]}/v1", "retries": 1})
        assert "that the server is running" in lab.run(expect=3).err


def test_a_missing_key_gets_the_command(lab):
    one_model(lab, CLAUDE)
    assert "export ANTHROPIC_API_KEY=" in lab.run(expect=2).err
    assert not (lab.folder / "out").exists()


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_a_server_named_in_the_file_gets_a_key_only_on_request(lab, server, monkeypatch, model):
    monkeypatch.setenv("OPENAI_ADMIN_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    monkeypatch.setenv("ROUTER_KEY", "router-0123456789")
    one_model(lab, model, table={"base_url": f"{server.url}/a"}, k=1)
    lab.run()
    one_model(lab, model, table={"base_url": f"{server.url}/b", "api_key_env": "ROUTER_KEY"}, k=1)
    lab.run()
    without, with_key = (json.dumps(seen.headers) for seen in server.seen)
    assert KEY not in without + with_key and "router-0123456789" in with_key


def test_a_call_has_the_address_and_headers_that_the_sdk_would_give_it(lab, server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "acme")
    one_model(lab, table={"headers": {"User-Agent": "ours", "X-Team": "billing"}}, k=1)
    lab.run()

    async def through_the_sdk(body):
        headers = {"User-Agent": "ours", "X-Team": "billing"}
        async with openai.AsyncOpenAI(default_headers=headers, http_client=openai.DefaultAioHttpClient()) as sdk:
            await sdk.chat.completions.create(**body)

    asyncio.run(through_the_sdk(server.seen[0].body))
    aside = ("content-length", "x-stainless-retry-count", "x-stainless-read-timeout")
    ours, theirs = (
        (seen.path, {name: value for name, value in seen.headers.items() if name.lower() not in aside})
        for seen in server.seen
    )
    assert ours == theirs


@pytest.mark.parametrize("model", [GPT, CLAUDE])
def test_a_server_that_stays_silent_is_said_to_have_timed_out(lab, server, model):
    release = server.stall_after(0)
    one_model(lab, model, table={"timeout": 0.1, "retries": 0})
    said = lab.run(expect=3).out
    release.set()
    assert "no reply within 0.1 s" in " ".join(said.split())


def test_no_key_reaches_the_store_or_a_report(lab, server):
    server.respond = lambda seen: error(400, f"bad {KEY}") if "2" in seen.text else f"your key is {KEY} \ud800"
    url = server.url.replace("//", "//me:password-0123456789@")
    one_model(lab, tasks=2, table={"base_url": f"{url}/v1"})
    output = lab.run(expect=3)
    stored = b"".join(path.read_bytes() for path in (lab.folder / "out").iterdir()).decode("latin-1")
    everything = stored + output.words + json.dumps([lab.log(), lab.report()])
    assert "[redacted]" in everything and KEY not in everything and "password-0123456789" not in everything


def test_concurrency_falls_when_the_endpoint_pushes_back(lab, server):
    refusals = []

    def two_at_a_time(seen):
        if server.in_flight > 2:
            refusals.append(seen)
            return error(429, headers={"retry-after-ms": "20"})
        time.sleep(0.02)
        return GOOD

    server.respond = two_at_a_time
    one_model(lab, tasks=60)
    lab.run("--concurrency", 32)
    assert 0 < len(refusals) < 90


def test_a_stalled_endpoint_does_not_starve_another(lab, server):
    slow, fast_is_done = Server(), threading.Event()

    def fast(seen):
        if len(server.seen) == 12:
            fast_is_done.set()
        return GOOD

    server.respond = fast
    slow.respond = lambda seen: GOOD if fast_is_done.wait(20) else "starved"
    lab.experiment(12, models=["slow", GPT], model={"slow": {"id": GPT, "base_url": slow.url}}, k=1)
    lab.run("--concurrency", 2)
    slow.stop()
    assert all(line["passed"] for line in lab.log())
    assert slow.peak == 2


def test_faults_and_kills_do_not_change_the_attempt_log(lab, server):
    lab.experiment(10, models=[GPT, CLAUDE], critics=["diagnostics", "llm-rubric"], histories=["full", "summarized"])
    lab.run(out="undisturbed")
    needed, dice = len(server.seen), random.Random(7)
    rolls = itertools.cycle([dice.choice(FAULTS) if dice.random() < 0.2 else None for _ in range(997)])
    faults = []

    def unreliable(seen):
        with server.lock:
            faults.append(fault := next(rolls))
        return fault or deterministic(seen)

    server.respond = unreliable
    for point in sorted(dice.sample(range(10, needed - 30), 3)):
        with lab.fork("--concurrency", 4) as process:
            wait_until(lambda point=point: len(faults) >= point)
            process.kill()
    assert not lab.report()["complete"]
    lab.run()
    assert lab.untimed_log() == lab.untimed_log("undisturbed")
    assert 0.15 < 1 - faults.count(None) / len(faults) < 0.25
    assert faults.count(None) <= needed + 3 * 4


def test_a_redirect_is_followed(lab, server):
    moved = Raw(307, headers={"Location": f"{server.url}/moved/chat/completions"})
    server.respond = lambda seen: GOOD if seen.path.startswith("/moved") else moved
    one_model(lab)
    lab.run()
    assert [line["answer"] for line in lab.log()] == [GOOD]
    assert server.seen[-1].headers["authorization"] == f"Bearer {KEY}"


def test_a_call_whose_reply_is_to_be_fetched_elsewhere_is_sent_once(lab, server):
    server.files["reply"] = json.dumps({"choices": [{"message": {"content": GOOD}, "finish_reason": "stop"}]})
    server.respond = lambda seen: Raw(303, headers={"Location": f"{server.url}/reply/content"})
    one_model(lab)
    lab.run()
    assert [line["answer"] for line in lab.log()] == [GOOD] and len(server.seen) == 1


def test_a_function_in_place_of_a_models_id_is_refused_with_the_fix():
    with pytest.raises(InputError, match=r'write Model\("my-agent", function=agent\)'):
        Model(lambda messages: GOOD)
