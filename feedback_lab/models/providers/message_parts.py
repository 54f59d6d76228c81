"""Writes a message's tool calls, tool results and files in each API's own form.

Each function takes a message whose text is already in that form, and gives what is sent in its place.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from feedback_lab.parts import Attachment, Part, ProviderTurn, ToolCall, ToolResult, of_kind
from feedback_lab.support.files.attachments import base64_of, data_url_of
from feedback_lab.types import JsonObject, Request

Writer = Callable[[JsonObject, Sequence[Part]], list[JsonObject]]

_SEE_THE_FIRST = "This call was not made either. See the result of the first call."
# A file's own name is no part of a call's key, so it must not reach the model.
_FILE_NAME = "document.pdf"


def with_parts(request: Request, written: list[JsonObject], write: Writer) -> list[JsonObject]:
    pairs = zip(written, request.messages, strict=True)
    return [sent for text, given in pairs for sent in (write(text, given["parts"]) if "parts" in given else [text])]


def without_moved_turns(request: Request) -> Request:
    """The calls stay. If any reasoning has moved, all of it goes, since each is tied to what came before."""
    if not any(turn.moved for each in request.messages for turn in of_kind(ProviderTurn, each.get("parts", ()))):
        return request
    messages = tuple(each.copy() for each in request.messages)
    for message in (each for each in messages if "parts" in each):
        message["parts"] = tuple(part for part in message["parts"] if not isinstance(part, ProviderTurn))
    return replace(request, messages=messages)


def for_claude(message: JsonObject, parts: Sequence[Part]) -> list[JsonObject]:
    text = _blocks(message, "text")
    blocks: list[JsonObject] = _as_given(parts) or [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}
        for call in of_kind(ToolCall, parts)
    ]
    blocks += [
        {"type": "tool_result", "tool_use_id": call_id, "content": error, "is_error": True}
        for call_id, error in _results(message, parts)
    ]
    if not blocks:
        blocks = [*map(_claude_file, of_kind(Attachment, parts)), *text]
    elif marks := [block["cache_control"] for block in text if "cache_control" in block]:
        blocks[-1]["cache_control"] = marks[-1]
    return [{"role": message["role"], "content": blocks}]


def _claude_file(file: Attachment) -> JsonObject:
    source = {"type": "base64", "media_type": file.media_type, "data": base64_of(file)}
    return {"type": "image" if file.is_image else "document", "source": source}


def for_chat(message: JsonObject, parts: Sequence[Part]) -> list[JsonObject]:
    if calls := of_kind(ToolCall, parts):
        written = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in calls
        ]
        return [_as_given(parts) or {"role": "assistant", "content": None, "tool_calls": written}]
    if results := [{"role": "tool", "tool_call_id": id_, "content": error} for id_, error in _results(message, parts)]:
        return results
    return [{**message, "content": [*map(_chat_file, of_kind(Attachment, parts)), *_blocks(message, "text")]}]


def _chat_file(file: Attachment) -> JsonObject:
    if file.is_image:
        return {"type": "image_url", "image_url": {"url": data_url_of(file)}}
    return {"type": "file", "file": {"filename": _FILE_NAME, "file_data": data_url_of(file)}}


def for_responses(message: JsonObject, parts: Sequence[Part]) -> list[JsonObject]:
    items: list[JsonObject] = _as_given(parts) or [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in of_kind(ToolCall, parts)
    ]
    items += [
        {"type": "function_call_output", "call_id": call_id, "output": error}
        for call_id, error in _results(message, parts)
    ]
    files = map(_responses_file, of_kind(Attachment, parts))
    return items or [{**message, "content": [*files, *_blocks(message, "input_text")]}]


def _responses_file(file: Attachment) -> JsonObject:
    if file.is_image:
        return {"type": "input_image", "image_url": data_url_of(file), "detail": "auto"}
    return {"type": "input_file", "filename": _FILE_NAME, "file_data": data_url_of(file)}


def _as_given(parts: Sequence[Part]) -> Any:
    return next((json.loads(turn.json) for turn in of_kind(ProviderTurn, parts)), None)


def _blocks(message: JsonObject, text_type: str) -> list[JsonObject]:
    content = message["content"]
    return content if isinstance(content, list) else [{"type": text_type, "text": content}]


def _results(message: JsonObject, parts: Sequence[Part]) -> Iterator[tuple[str, str]]:
    """Providers want a result for each call, but the feedback need be paid for only once."""
    text = "".join(block["text"] for block in _blocks(message, "text"))
    for number, result in enumerate(of_kind(ToolResult, parts)):
        yield result.call_id, _SEE_THE_FIRST if number else text
