"""Messages as OpenAI, Anthropic and OpenTelemetry write them. Their types do not clash, so one reader serves all."""

import json
from collections.abc import Iterator, Mapping

from feedback_lab.errors import InputError
from feedback_lab.support.files.traces.conversation import Conversation, Part, Role, Skip, Turn, conversation_of
from feedback_lab.support.values import as_choice, as_list, as_mapping, as_model_text, as_name, read, shown

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "tool": "user",
    "function": "user",
    "assistant": "assistant",
    "model": "assistant",
}
_TEXT = ("text", "input_text", "output_text", "refusal")
_CALLS = ("tool_call", "tool_use", "server_tool_use", "mcp_tool_use", "function_call", "custom_tool_call")
_RESULTS = ("tool_call_response", "tool_result", "_call_output")
_MEDIA = ("image", "audio", "video", "file", "document", "blob", "binary", "uri")


def from_messages(record: Mapping[str, object]) -> Conversation | Skip:
    """A request's body, with the last reply among its messages or, in the Responses API, under `output`."""
    turns = [Turn("system", parts_of(record[key])) for key in ("system", "instructions") if record.get(key)]
    if "messages" in record:
        turns += read("messages", record["messages"], turns_of)
    else:
        given = record["input"]
        turns += [Turn("user", parts_of(given))] if isinstance(given, str) else read("input", given, turns_of)
        turns += read("output", record.get("output") or [], turns_of)
    name = None if record.get("id") in (None, "") else read("id", record["id"], as_name)
    return conversation_of(turns, name, _forced_tool(record.get("tool_choice")))


def _forced_tool(choice: object) -> list[str]:
    """A tool that the model must call is how many products ask for a structured answer."""
    named = choice.get("function", choice) if isinstance(choice, Mapping) else None
    return [str(named["name"])] if isinstance(named, Mapping) and "name" in named else []


def turns_of(messages: object) -> list[Turn]:
    turns: list[Turn] = []
    for number, message in enumerate(as_list(messages), 1):
        turn = read(f"item {number}", message, _turn)
        # The Responses API lists the text and the calls of one reply as items of their own.
        if turns and turns[-1].role == turn.role == "assistant" and turn.of("call"):
            turn = Turn("assistant", turns.pop().parts + turn.parts)
        if turn.parts:
            turns.append(turn)
    return turns


def _turn(value: object) -> Turn:
    message = as_mapping(value)
    if "role" not in message:
        if not str(message.get("type")).endswith(("_call", "_output", "reasoning", "_reference", "_tools")):
            raise InputError(f'has no "role". Give it one, such as "user": {shown(value)}')
        parts = tuple(_part(message))
        return Turn("user" if any(part.kind == "result" for part in parts) else "assistant", parts)
    role = read("role", message["role"], lambda name: as_choice(name, tuple(_ROLES)))
    if role in ("tool", "function") and "parts" not in message:
        return Turn("user", (Part("result", _result(message.get("content")), _first(message, "tool_call_id")),))
    if message.get("phase") == "commentary":
        return Turn("assistant", ())
    parts = parts_of(message.get("parts") or message.get("content") or message.get("refusal"))
    calls = [*read("tool_calls", message.get("tool_calls") or [], as_list), message.get("function_call")]
    parts += tuple(_call(read("tool_calls", call, as_mapping)) for call in calls if call)
    return Turn(_ROLES[role], parts + ((Part("media"),) if message.get("audio") else ()))


def parts_of(content: object) -> tuple[Part, ...]:
    items = content if isinstance(content, list) else [] if content is None else [content]
    return tuple(part for item in items for part in _part(item))


def _part(item: object) -> Iterator[Part]:
    """Nothing for thinking, or for a provider's other notes to itself."""
    if not isinstance(item, Mapping):
        yield Part("text", read("content", item, as_model_text))
        return
    kind = str(item.get("type", "text" if "text" in item else ""))
    if not kind:
        raise InputError(f'has content with no "type": {shown(item)}. Write it as text, or as a list of parts.')
    if kind in _TEXT:
        text = next((item[key] for key in ("text", "content", "refusal") if item.get(key) is not None), None)
        yield Part("hidden") if text is None else Part("text", read("text", text, as_model_text))
    elif kind in _CALLS:
        yield _call(item)
    elif kind.endswith(_RESULTS):
        result = next((item[key] for key in ("result", "response", "content", "output") if key in item), None)
        yield Part("result", _result(result), _first(item, "tool_use_id", "call_id", "id"))
    elif any(word in _MEDIA for word in kind.replace("-", "_").split("_")) and kind != "file_search_call":
        yield Part("media")


def _call(item: Mapping[str, object]) -> Part:
    inner = item.get("function") or item.get("custom")
    call = inner if isinstance(inner, Mapping) else item
    arguments = call.get("arguments", call.get("input"))
    return Part("call", _as_json_text(arguments), _first(item, "call_id", "id"), _first(call, "name"))


def _result(value: object) -> str:
    # A validator's errors are a list of objects with a "type" too, so only text blocks are unwrapped.
    if isinstance(value, list) and all(
        isinstance(b, Mapping) and b.get("type") in _TEXT and "text" in b for b in value
    ):
        return "\n\n".join(_as_json_text(block["text"]) for block in value)
    return _as_json_text(value)


def _as_json_text(value: object) -> str:
    return as_model_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _first(item: Mapping[str, object], *keys: str) -> str:
    return next((str(item[key]) for key in keys if item.get(key)), "")
