"""The requests and replies of Chat Completions and of the Responses API."""

import json
import re
import uuid
from dataclasses import replace
from functools import partial

from feedback_lab.errors import EpisodeError, TransientError
from feedback_lab.models.cache_points import likely_points
from feedback_lab.models.model import Model
from feedback_lab.models.providers import schemas
from feedback_lab.models.providers.cache_marks import claude_messages, marked
from feedback_lab.models.providers.http_errors import reply_or_raise
from feedback_lab.models.providers.message_parts import for_chat, for_responses, with_parts
from feedback_lab.models.providers.wire_format import WireFormat, present, schema_of, tool_parts
from feedback_lab.parts import Tool, ToolCall
from feedback_lab.types import JsonObject, Reply, Request, Stop

_CHAT_STOPS: dict[str, Stop] = {
    "length": "truncated",
    "model_length": "truncated",
    "max_tokens": "truncated",
    "content_filter": "refused",
    "safety": "refused",
    "recitation": "refused",
    "prohibited_content": "refused",
    "guardrail_intervened": "refused",
}
_CHAT_FAULTS = ("error", "abort", "insufficient_system_resource")
_HAS_CACHE_MARKS = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_MOST_MARKS = 3


def wire_format_of(model: Model) -> WireFormat:
    return RESPONSES if model.api == "responses" else CHAT


def _is_gpt(model: Model) -> bool:
    return model.provider == "azure" or (model.provider == "openai" and model.made_by_provider)


def _texts(model: Model, request: Request, text_type: str) -> list[JsonObject]:
    if model.service.caches_only_at_marks(model):
        return claude_messages(request, with_marks=model.takes_cache_marks)
    # GPT's own cache stays on. It charges for writing the whole prompt anyway, so further marks can only add reads.
    has_marks = model.takes_cache_marks and _is_gpt(model) and _HAS_CACHE_MARKS.match(model.name)
    points = likely_points(request)[-_MOST_MARKS:] if has_marks else ()
    return marked(request, points, {"prompt_cache_breakpoint": {"mode": "explicit"}}, text_type, ["assistant"])


def _function(tool: Tool) -> JsonObject:
    return present(
        name=tool.name, description=tool.description or None, parameters=tool.parameters, strict=tool.strict or None
    )


def _format(model: Model, request: Request) -> JsonObject | None:
    if not (schema := schema_of(model, request)):
        return None
    schema, strict = schemas.for_openai(schema) if request.output else (schema, True)
    return {"name": "reply", "strict": strict, "schema": schema}


def token_limit_field(model: Model) -> str:
    """In Chat Completions. GPT refuses max_tokens, while Ollama silently ignores its successor."""
    return model.token_limit_field or ("max_completion_tokens" if _is_gpt(model) else "max_tokens")


def _encode_chat(model: Model, request: Request) -> JsonObject:
    wanted = _format(model, request)
    return present(
        model=model.name,
        messages=with_parts(request, _texts(model, request, "text"), for_chat),
        tools=[{"type": "function", "function": _function(tool)} for tool in request.tools] or None,
        tool_choice={"type": "function", "function": {"name": request.tools[0].name}}
        if request.output == "tool"
        else None,
        # Other servers refuse a field that they do not know.
        store=False if _is_gpt(model) else None,
        temperature=model.temperature,
        top_p=model.top_p,
        reasoning_effort=model.effort,
        response_format=wanted and {"type": "json_schema", "json_schema": wanted},
        **{token_limit_field(model): request.output_cap or model.output_limit},
    )


def _decode_chat(model: Model, body: JsonObject) -> Reply:
    choice = body["choices"][0]
    if choice.get("error"):
        return reply_or_raise(model, 200, choice)
    # Gemini adds its reason, as in "content_filter: RECITATION", and may then send no message.
    finish = str(choice.get("finish_reason") or "").partition(":")[0].lower()
    message = choice.get("message") or {}
    if finish in _CHAT_FAULTS or not (finish or message.get("content") or (message and body.get("usage"))):
        raise TransientError(f"{model.id}: the reply broke off (finish reason: {finish or None})")
    text = message.get("content") or ""
    if not isinstance(text, str):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    stop = "refused" if message.get("refusal") else _CHAT_STOPS.get(finish, "done")
    if not message.get("tool_calls"):
        return Reply(text, stop)
    written = [_as_function_call(each) for each in message["tool_calls"]]
    calls = [ToolCall(each["id"], each["function"]["name"], each["function"]["arguments"]) for each in written]
    # DeepSeek and OpenRouter want their reasoning back with a call. Gemini's signature is inside the call.
    reasoning = present(**{name: message.get(name) for name in ("reasoning_content", "reasoning_details")})
    turn = {"role": "assistant", "content": text or None, **reasoning, "tool_calls": written}
    return Reply(text, stop, parts=tool_parts(calls, turn))


def _as_function_call(call: JsonObject) -> JsonObject:
    """Some servers give no id, or give the arguments as an object."""
    name, given = call["function"]["name"], call["function"].get("arguments")
    arguments = given if isinstance(given, str) else json.dumps(given or {}, ensure_ascii=False)
    written = {
        "id": call.get("id") or uuid.uuid4().hex[:9],
        "type": "function",
        "function": {"name": name, "arguments": arguments},
    }
    return written | present(extra_content=call.get("extra_content"))


def _encode_response(model: Model, request: Request) -> JsonObject:
    wanted = _format(model, request)
    return present(
        model=model.name,
        input=with_parts(request, _texts(model, request, "input_text"), for_responses),
        # Unlike Chat Completions, this API makes a tool strict unless it is told not to.
        tools=[{"type": "function", "strict": False, **_function(tool)} for tool in request.tools] or None,
        tool_choice={"type": "function", "name": request.tools[0].name} if request.output == "tool" else None,
        include=["reasoning.encrypted_content"]
        if request.tools and _is_gpt(model) and not model.name.startswith("gpt-4")
        else None,
        store=False,
        temperature=model.temperature,
        top_p=model.top_p,
        max_output_tokens=request.output_cap or model.output_limit,
        reasoning=model.effort and {"effort": model.effort},
        text=wanted and {"format": {"type": "json_schema", **wanted}},
    )


def _decode_response(model: Model, body: JsonObject) -> Reply:
    if body["status"] not in ("completed", "incomplete"):
        raise TransientError(f"{model.id}: the response's status is {body['status']}")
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
    made = (item for item in body["output"] if item["type"] == "function_call")
    calls = [ToolCall(item["call_id"], item["name"], item["arguments"]) for item in made]
    return Reply(text, stop, parts=tool_parts(calls, [present(**item) for item in body["output"]]))


def _usage(given: str, produced: str, usage: JsonObject) -> Reply:
    if not usage.get(given) or (usage.get(produced) is None and not usage.get("total_tokens")):
        return Reply("", estimated=True)
    details = usage.get(f"{given}_details") or {}
    read, written = (int(details.get(name) or 0) for name in ("cached_tokens", "cache_write_tokens"))
    read = read or int(usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens") or 0)
    # Gemini and xAI bill their thinking as output, but count it only in the total.
    output = max(int(usage.get(produced) or 0), int(usage.get("total_tokens") or 0) - int(usage[given]))
    reply = Reply("", "done", int(usage[given]), output, read, written)
    if not isinstance(cost := usage.get("cost"), int | float):
        return reply
    # With the user's own key at OpenRouter, the cost is only its fee, and the model's host bills the rest.
    upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost") if usage.get("is_byok") else 0
    return replace(reply, cost=cost + (upstream or 0), billed=True)


CHAT = WireFormat(
    "/chat/completions", _encode_chat, _decode_chat, partial(_usage, "prompt_tokens", "completion_tokens")
)
EMBEDDINGS = replace(CHAT, path="/embeddings", decode=lambda model, body: Reply("(vectors)"))
"""Only users' own code makes such requests."""
RESPONSES = WireFormat(
    "/responses", _encode_response, _decode_response, partial(_usage, "input_tokens", "output_tokens")
)
