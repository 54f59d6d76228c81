"""Messages as OpenAI, Anthropic and OpenTelemetry write them. Their types do not clash, so one reader serves all."""

import json
from collections.abc import Iterator, Mapping

from feedback_lab.errors import InputError
from feedback_lab.support.values import as_choice, as_list, as_mapping, as_model_text, read, shown
from feedback_lab.traces.conversation import Part, Role, Turn

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "tool": "user",
    "function": "user",
    "assistant": "assistant",
    "model": "assistant",
    "ai": "assistant",
}
_TEXT = ("text", "input_text", "output_text", "refusal")
_CALLS = ("tool_call", "tool_use", "server_tool_use", "mcp_tool_use", "function_call", "custom_tool_call")
_ITEMS = ("_call", "_output", "reasoning", "_reference", "_tools")
_RESULTS = ("tool_call_response", "tool_result", "_call_output")
_MEDIA = ("image", "audio", "video", "file", "document", "blob", "binary", "uri")
# What OpenInference and LiteLLM write in place of text that they were told not to record.
_REDACTED = ("__REDACTED__", "redacted-by-litellm")


def turns_of(messages: object) -> list[Turn]:
    turns: list[Turn] = []
    for number, message in enumerate(as_list(messages), 1):
        turn = read(f"item {number}", message, _turn)
        # The Responses API lists the reasoning, the text and the calls of one reply as items of their own.
        if turns and turns[-1].role == turn.role == "assistant" and not (turn.text and turns[-1].text):
            turn = Turn("assistant", turns.pop().parts + turn.parts)
        turns.append(turn)
    return turns


def is_message(value: object) -> bool:
    return isinstance(value, Mapping) and ("role" in value or str(value.get("type")).endswith(_ITEMS))


def _turn(value: object) -> Turn:
    message = as_mapping(value)
    if not is_message(message):
        raise InputError(f'has no "role". Give it one, such as "user": {shown(value)}')
    if "role" not in message:
        parts = tuple(_part(message))
        return Turn("user" if any(part.kind == "result" for part in parts) else "assistant", parts)
    role = read("role", message["role"], lambda name: as_choice(name, tuple(_ROLES)))
    if message.get("phase") == "commentary":
        return Turn("assistant", (Part("unread", "commentary"),))
    content = next((message[key] for key in ("parts", "content", "refusal") if message.get(key)), None)
    is_result = role in ("tool", "function") or (role == "user" and message.get("tool_call_id"))
    if is_result and "parts" not in message and not _holds_results(content):
        call_id, is_error = text_under(message, "tool_call_id"), message.get("status") == "error"
        return Turn("user", (Part("result", _result(content or ""), call_id, is_error=is_error),))
    calls = [*read("tool_calls", message.get("tool_calls") or [], as_list), message.get("function_call")]
    parts = (*parts_of(content), *(_call(read("tool_calls", call, as_mapping)) for call in calls if call))
    parts += tuple(Part("media") for key in ("audio", "images", "attachments") if message.get(key))
    parts += tuple(Part("unread", "reasoning") for key in ("reasoning", "reasoning_content") if message.get(key))
    if not parts and not message.keys() & {"parts", "content"}:
        parts = (Part("hidden"),)
    # OpenTelemetry's instrumentation of OpenAI records no parts for content that is a list.
    return Turn(_ROLES[role], (Part("hidden"),) if message.get("parts") == [] and role != "assistant" else parts)


def _holds_results(content: object) -> bool:
    return isinstance(content, list) and any(isinstance(b, Mapping) and _type(b).endswith(_RESULTS) for b in content)


def _type(item: Mapping[str, object]) -> str:
    return "reasoning" if item.get("thought") else str(item.get("type", "text" * ("text" in item))).replace("-", "_")


def parts_of(content: object) -> tuple[Part, ...]:
    items = content if isinstance(content, list) else [] if content is None else [content]
    return tuple(part for item in items for part in _part(item))


def _part(item: object) -> Iterator[Part]:
    if not isinstance(item, Mapping):
        yield Part("hidden") if item in _REDACTED else Part("text", read("content", item, as_model_text))
    elif not (kind := _type(item)):
        raise InputError(f'has content with no "type": {shown(item)}. Write it as text, or as a list of parts.')
    elif kind in _TEXT:
        text = next((item[key] for key in ("text", "content", "refusal") if item.get(key) is not None), None)
        yield Part("hidden") if text in (None, *_REDACTED) else Part("text", read("text", text, as_model_text))
    elif kind == "item_reference":
        yield Part("hidden")
    elif kind in _CALLS:
        yield _call(item)
    elif kind.endswith(_RESULTS):
        result = value_under(item, "result", "response", "content", "output")
        call_id = text_under(item, "tool_use_id", "call_id", "toolCallId", "id")
        yield Part("result", _result(result), call_id, is_error=bool(item.get("is_error")))
    elif any(word in _MEDIA for word in kind.split("_")) and kind != "file_search_call":
        yield Part("media")
    else:
        yield Part("unread", kind)


def _call(item: Mapping[str, object]) -> Part:
    inner = item.get("function") or item.get("custom")
    call = inner if isinstance(inner, Mapping) else item
    arguments = value_under(call, "arguments", "input", "args")
    call_id = text_under(item, "call_id", "toolCallId", "id")
    return Part("call", as_json_text(arguments), call_id, text_under(call, "name", "toolName"))


def _result(value: object) -> str:
    # A validator's errors are a list of objects with a "type" too, so only text blocks are unwrapped.
    if isinstance(value, list) and all(isinstance(b, dict) and b.get("type") in _TEXT and "text" in b for b in value):
        return "\n\n".join(as_json_text(block["text"]) for block in value)
    return as_json_text(value)


def as_json_text(value: object) -> str:
    return as_model_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def value_under(item: Mapping[str, object], *keys: str) -> object:
    """Under the first of these keys that is there."""
    return next((item[key] for key in keys if key in item), None)


def text_under(item: Mapping[str, object], *keys: str) -> str:
    """Under the first of these keys that holds something."""
    return next((str(item[key]) for key in keys if item.get(key)), "")
