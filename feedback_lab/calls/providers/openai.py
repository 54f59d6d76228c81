"""OpenAI's Chat Completions, which compatible servers speak too, and its Responses API."""

from functools import partial

from feedback_lab.calls.model import Model
from feedback_lab.calls.providers.http_errors import PassingFault, reply_or_raise
from feedback_lab.calls.providers.wire import Json, WireFormat, present, schema_of
from feedback_lab.errors import EpisodeError
from feedback_lab.types import Reply, Request, Stop

_CHAT_STOPS: dict[str, Stop] = {
    "length": "truncated",
    "model_length": "truncated",
    "max_tokens": "truncated",
    "content_filter": "refused",
}
_CHAT_FAULTS = ("error", "abort", "insufficient_system_resource")


def _encode_chat(model: Model, request: Request) -> Json:
    # GPT refuses max_tokens, while Ollama silently ignores its successor.
    limit = model.token_limit_field or ("max_completion_tokens" if model.made_by_provider else "max_tokens")
    schema = schema_of(model, request)
    return present(
        model=model.name,
        messages=list(request.messages),
        temperature=model.temperature,
        top_p=model.top_p,
        reasoning_effort=model.effort,
        response_format=schema
        and {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}},
        **{limit: request.output_cap or model.output_limit},
    )


def _decode_chat(model: Model, body: Json) -> Reply:
    choice = body["choices"][0]
    if choice.get("error"):
        return reply_or_raise(model, 200, choice)
    message, finish = choice["message"], choice.get("finish_reason")
    if finish in _CHAT_FAULTS or finish is None:
        raise PassingFault(f"{model.id}: the reply broke off (finish reason: {finish})")
    text = message.get("content") or ""
    if not isinstance(text, str):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    stop = "refused" if message.get("refusal") else _CHAT_STOPS.get(finish, "done")
    return Reply(text, stop)


def _encode_response(model: Model, request: Request) -> Json:
    schema = schema_of(model, request)
    return present(
        model=model.name,
        input=list(request.messages),
        store=False,
        temperature=model.temperature,
        top_p=model.top_p,
        max_output_tokens=request.output_cap or model.output_limit,
        reasoning=model.effort and {"effort": model.effort},
        text=schema and {"format": {"type": "json_schema", "name": "reply", "strict": True, "schema": schema}},
    )


def _decode_response(model: Model, body: Json) -> Reply:
    if body["status"] not in ("completed", "incomplete"):
        raise PassingFault(f"{model.id}: the response's status is {body['status']}")
    parts = [
        part
        for item in body["output"]
        if item["type"] == "message" and item.get("phase") != "commentary"
        for part in item["content"]
    ]
    reason = (body.get("incomplete_details") or {}).get("reason")
    if reason == "steered":
        raise EpisodeError(f"{model.id}: the response was steered from outside this run")
    stop: Stop = "done" if body["status"] == "completed" else "truncated"
    if reason == "content_filter" or any(part["type"] == "refusal" for part in parts):
        stop = "refused"
    text = "".join(part["text"] for part in parts if part["type"] == "output_text")
    return Reply(text, stop)


def _usage(given: str, produced: str, usage: Json) -> Reply:
    if not usage.get(given) or usage.get(produced) is None:
        return Reply("", estimated=True)
    details = usage.get(f"{given}_details") or {}
    read, written = (int(details.get(name) or 0) for name in ("cached_tokens", "cache_write_tokens"))
    return Reply("", "done", int(usage[given]), int(usage[produced]), read, written)


CHAT = WireFormat(
    "/chat/completions", _encode_chat, _decode_chat, partial(_usage, "prompt_tokens", "completion_tokens")
)
RESPONSES = WireFormat(
    "/responses", _encode_response, _decode_response, partial(_usage, "input_tokens", "output_tokens")
)
