"""The requests and replies of Anthropic's Messages API."""

import json

from feedback_lab.errors import TransientError
from feedback_lab.models.model import Model
from feedback_lab.models.providers import schemas
from feedback_lab.models.providers.cache_marks import CLAUDE_MARK, claude_messages
from feedback_lab.models.providers.message_parts import for_claude, with_parts
from feedback_lab.models.providers.wire_format import WireFormat, present, schema_of, tool_parts
from feedback_lab.parts import ToolCall
from feedback_lab.types import JsonObject, Reply, Request, Stop

_STOPS: dict[str, Stop] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "refusal": "refused",
}

# Past this, Anthropic expects a reply to take longer than an idle connection survives.
STREAM_ABOVE_TOKENS = 21_333


def _encode(model: Model, request: Request) -> JsonObject:
    messages = claude_messages(request, with_marks=model.takes_cache_marks)
    count = next((n for n, each in enumerate(messages) if each["role"] != "system"), len(messages) - 1)
    text = "\n\n".join(each["content"] for each in request.messages[:count])
    is_marked = any(isinstance(each["content"], list) for each in messages[:count])
    schema = schema_of(model, request)
    if schema and request.output:
        schema = schemas.for_claude(schema)
    tools = [
        present(
            name=each.name,
            description=each.description or None,
            input_schema=schemas.for_claude(each.parameters) if each.strict else each.parameters,
            strict=each.strict or None,
        )
        for each in request.tools
    ]
    return present(
        model=model.name,
        max_tokens=request.output_cap or model.output_limit,
        system=[{"type": "text", "text": text, **CLAUDE_MARK}] if is_marked else text or None,
        messages=with_parts(request, messages, for_claude)[count:],
        # With no tool_choice, since the newer models refuse to be made to call a tool.
        tools=tools or None,
        output_config=present(effort=model.effort, format=schema and {"type": "json_schema", "schema": schema}) or None,
    )


def _decode(model: Model, body: JsonObject) -> Reply:
    text = "".join(block["text"] for block in body["content"] or () if block["type"] == "text")
    if body["stop_reason"] == "schema_enforcement_failed" or (body["stop_reason"] is None and not text):
        raise TransientError(f"{model.id}: the reply cannot be used (stop reason: {body['stop_reason']})")
    blocks = [present(**block) for block in body["content"] or () if block["type"] != "text" or block["text"].strip()]
    uses = (block for block in blocks if block["type"] == "tool_use")
    calls = [ToolCall(use["id"], use["name"], json.dumps(use["input"], ensure_ascii=False)) for use in uses]
    return Reply(text, _STOPS.get(body["stop_reason"], "done"), parts=tool_parts(calls, blocks))


def _usage(usage: JsonObject) -> Reply:
    if usage.get("input_tokens") is None or usage.get("output_tokens") is None:
        return Reply("", estimated=True)
    read = int(usage.get("cache_read_input_tokens") or 0)
    written = int(usage.get("cache_creation_input_tokens") or 0)
    input_tokens = int(usage["input_tokens"]) + read + written
    return Reply("", "done", input_tokens, int(usage["output_tokens"]), read, written)


MESSAGES = WireFormat("/v1/messages", _encode, _decode, _usage)
