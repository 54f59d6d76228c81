"""Puts a streamed reply together as the same API would have sent it whole, as far as we read it."""

import json
import re
from contextlib import suppress

from feedback_lab.models.providers.anthropic_format import MESSAGES
from feedback_lab.models.providers.openai_formats import RESPONSES
from feedback_lab.models.providers.wire_format import WireFormat, present
from feedback_lab.types import JsonObject

_DATA = re.compile(r"^data: ?(\{.*)", re.MULTILINE)
_USAGE_ALONE = re.compile(r'^data: ?(?=.*"choices": ?\[\])(?=.*"usage": ?\{).*\n\r?\n', re.MULTILINE)


def whole_reply(wire: WireFormat, stream: str) -> JsonObject | None:
    """None if the stream broke off."""
    events = [json.loads(data) for data in _DATA.findall(stream)]
    for event in events:
        if event.get("error") or event.get("type") == "error":
            return {"error": event.get("error") or event}
    if wire is RESPONSES:
        last = events[-1].get("response", {}) if events else {}
        return last if last.get("status") in ("completed", "incomplete", "failed") else None
    return _whole_message(events) if wire is MESSAGES else _whole_completion(events)


def without_usage(stream: str) -> str:
    """For code that did not ask for that last chunk, and may look in it for a choice."""
    return _USAGE_ALONE.sub("", stream)


def _whole_message(events: list[JsonObject]) -> JsonObject | None:
    message: JsonObject = {"stop_reason": None, "usage": {}}
    blocks: dict[int, JsonObject] = {}
    arguments: dict[int, str] = {}
    for event in events:
        delta, index = event.get("delta") or {}, event.get("index", 0)
        message["usage"] |= present(**(event.get("message") or event).get("usage") or {})
        message["stop_reason"] = delta.get("stop_reason") or message["stop_reason"]
        if "content_block" in event:
            blocks[index] = event["content_block"]
        elif "text" in delta:
            blocks[index]["text"] += delta["text"]
        elif delta.get("partial_json"):
            arguments[index] = arguments.get(index, "") + delta["partial_json"]
    for index, text in arguments.items():
        with suppress(ValueError):
            blocks[index]["input"] = json.loads(text)
    return {**message, "content": list(blocks.values())} if message["stop_reason"] else None


def _whole_completion(events: list[JsonObject]) -> JsonObject | None:
    choices = [choice for event in events for choice in event.get("choices") or () if not choice.get("index")]
    deltas = [choice.get("delta") or {} for choice in choices]
    calls: dict[int, JsonObject] = {}
    for piece in (piece for delta in deltas for piece in delta.get("tool_calls") or ()):
        function = calls.setdefault(piece.get("index", 0), {"name": "", "arguments": ""})
        for field in function:
            function[field] += (piece.get("function") or {}).get(field) or ""
    message = {
        **{field: "".join(delta.get(field) or "" for delta in deltas) for field in ("content", "refusal")},
        "tool_calls": [{"function": function} for function in calls.values()],
    }
    finish = next((choice["finish_reason"] for choice in choices if choice.get("finish_reason")), None)
    facts = {name: event[name] for event in events for name in ("usage", "service_tier") if event.get(name)}
    return {**facts, "choices": [{"message": message, "finish_reason": finish}]} if finish else None
