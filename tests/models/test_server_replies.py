"""Replies and errors as other servers word them. They are rebuilt from public reports, not captured live."""

import json

import pytest

from helpers.lab import CLAUDE, GPT
from helpers.server import Raw, Say, error

pytestmark = pytest.mark.slow

GOOD = "alpha bravo charlie"
USAGE = {"prompt_tokens": 5, "completion_tokens": 1}


def one_call(lab, model=GPT, tasks=1, **table):
    lab.experiment(tasks, models=["m"], model={"m": {"id": model, **table}}, k=1, independent=False)


def chat(finish, **choice):
    return Raw(200, {"choices": [{"finish_reason": finish, **choice}], "usage": USAGE})


def gemini(status, message, **fields):
    return Raw(status, [{"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT", **fields}}])


OVERFLOWS = [
    "This model's context length is only 4096 tokens, resulting in a maximum input length of 96 tokens",
    "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4097. Given: 5000 `inputs` tokens",
    "Input is too long for requested model.",
    "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
    "Please reduce the length of the messages or completion.",
    "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
    "The number of tokens to keep from the initial prompt is greater than the context length",
    "Your request exceeded model token limit: 8192",
]


@pytest.mark.parametrize(
    ("table", "reply", "incidents"),
    [
        ({}, chat(None, message={"content": GOOD}), {}),
        ({}, error(400, "Flagged.", code="bio_policy"), {"refused": 1}),
        ({}, error(400, "Flagged.", code="cyber_policy"), {"refused": 1}),
        (
            {},
            error(400, "Filtered.", code="BadRequest", innererror={"code": "ResponsibleAIPolicyViolation"}),
            {"refused": 1},
        ),
        ({"id": CLAUDE}, error(400, "Output blocked by content filtering policy"), {"refused": 1}),
        (
            {"api": "responses"},
            Raw(200, {"status": "failed", "error": {"code": "bio_policy", "message": "No."}}),
            {"refused": 1},
        ),
        ({}, chat("content_filter: PROHIBITED_CONTENT"), {"refused": 1}),
        ({}, chat("content_filter: RECITATION", message={"content": "Once"}), {"refused": 1}),
        (
            {},
            gemini(400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
            {"out of context": 1},
        ),
        *(({}, error(400, wording), {"out of context": 1}) for wording in OVERFLOWS),
        (
            {},
            error(400, "Provider returned error", metadata={"raw": json.dumps({"message": OVERFLOWS[2]})}),
            {"out of context": 1},
        ),
        (
            {},
            error(400, "Could not finish the message because max_tokens or model output limit was reached."),
            {"truncated": 1, "usage estimated": 1},
        ),
    ],
)
def test_a_result_of_the_experiment_is_one_call_and_no_error(lab, server, table, reply, incidents):
    server.respond = lambda seen: reply
    one_call(lab, **table)
    lab.run()
    assert (lab.report()["arms"][0]["incidents"], len(server.seen)) == (incidents, 1)


@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        (error(403, "Blocked.", code="misalignment_policy_violation"), "policy on misalignment"),
        (error(403, "Your project has no access to this model."), "Access was denied"),
        (error(400, "anthropic-workspace-id is required"), "headers = { anthropic-workspace-id"),
        (error(400, "Held.", code="organization_on_hold"), "account on hold"),
        (gemini(400, "API key not valid. Please pass a valid API key."), "Check OPENAI_API_KEY"),
        (error(413, "Request too large for model", code="rate_limit_exceeded"), "rate limit"),
    ],
)
def test_a_fault_of_the_account_stops_at_once_with_its_fix(lab, server, reply, fix):
    server.respond = lambda seen: reply
    one_call(lab, tasks=10)
    assert fix in lab.run("--concurrency", 1, expect=2).err and len(server.seen) == 1


def test_a_request_above_the_tokens_per_minute_is_sent_once_and_the_rest_go_on(lab, server):
    refusal = error(429, "Request too large for gpt-6-luna on tokens per min (TPM): Limit 30000, Requested 41000.")
    server.respond = lambda seen: refusal if len(server.seen) == 1 else GOOD
    one_call(lab, tasks=3)
    assert "Lower max_tokens" in lab.run("--concurrency", 1, expect=3).words and len(server.seen) == 3


def test_geminis_errors_and_delays_are_read(lab, server):
    server.respond = lambda seen: gemini(429, "Check your plan and billing details.", details=[{"retryDelay": "380s"}])
    one_call(lab)
    assert "wait of 380 s. openai/gpt-6-luna: HTTP 429: Check your plan" in lab.run(expect=3).words


def test_a_reply_whose_schema_failed_is_billed_and_discarded(lab, server):
    server.respond = lambda seen: Say("{", "schema_enforcement_failed") if len(server.seen) == 1 else GOOD
    one_call(lab, CLAUDE)
    lab.run()
    assert (lab.log()[0]["answer"], lab.report()["spent"]["calls"]) == (GOOD, 2)


def test_completions_are_not_stored_unless_the_user_says_so(lab, server):
    for table in ({}, {"extra": {"store": True}}):
        one_call(lab, **table)
        lab.run()
    assert [seen.body["store"] for seen in server.seen] == [False, True]


def judged(lab, tasks, **settings):
    lab.experiment(
        [{"id": f"t{n}", "prompt": f"Go {n}.", "rubric": "Is good"} for n in range(tasks)],
        judge="openai/judge",
        k=1,
        **settings,
    )


def test_the_models_own_text_never_decides_what_an_error_is(lab, server):
    replies = iter(
        [
            error(
                400,
                "Failed to generate JSON.",
                code="json_validate_failed",
                failed_generation="Your credit balance is low",
            ),
            '{"met": true}',
        ]
    )
    server.respond = lambda seen: next(replies) if seen.model == "judge" else GOOD
    judged(lab, 1)
    lab.run()
    assert lab.log()[0]["passed"]


def test_a_judge_whose_server_refuses_schemas_is_asked_without_one(lab, server):
    refusal = error(400, "This response_format type is unavailable now")
    server.respond = lambda seen: refusal if "response_format" in seen.body else '{"met": true}'
    judged(lab, 20)
    lab.run()
    assert ["response_format" in seen.body for seen in server.seen].count(True) == 1
    assert server.seen[0].model == "judge" and lab.report()["arms"][0]["seq"][0]["value"] == 1


@pytest.mark.parametrize("fault", [error(401, "No."), error(400, "Unsupported parameter: 'top_k'")])
@pytest.mark.parametrize("role", ["judge", "critic", "summary"])
def test_any_models_refusal_is_found_before_an_actor_is_paid(lab, server, fault, role):
    server.respond = lambda seen: fault if seen.model == role else '{"met": false}'
    parts = {
        "critic": {"llm-blind": {"model": "openai/critic"}},
        "history": {"summarized": {"model": "openai/summary"}},
    }
    tasks = [{"id": f"t{n}", "prompt": f"Go {n}.", "rubric": "Is good"} for n in range(20)]
    lab.experiment(tasks, judge="openai/judge", critics=["llm-blind"], histories=["summarized"], **parts)
    assert f"openai/{role}" in lab.cli("run", "experiment.toml").err
    # A refusal may come back before the other trial calls are sent, and then they never are.
    called = [seen.model for seen in server.seen]
    assert role in called and set(called) <= {"critic", "judge", "summary"} and len(called) == len(set(called))


def test_one_actors_refusal_is_found_after_one_call_to_the_other(lab, server, monkeypatch):
    # On a busy machine, loading the second SDK can outlast the usual wait.
    monkeypatch.setattr("feedback_lab.runner.set_up_check._SECONDS_FOR_OTHER_ACTORS", 60)
    server.respond = lambda seen: error(401, "No.") if "claude" in seen.model else GOOD
    lab.experiment(30, models=[GPT, CLAUDE])
    assert "Check ANTHROPIC_API_KEY" in lab.cli("run", "experiment.toml").err
    assert len(server.seen) <= 2
