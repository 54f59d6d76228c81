"""Ollama's own chat API. Its OpenAI one drops the start of a long prompt in silence, and cannot be told not to."""

import re

from feedback_lab.models.providers.wire_format import present
from feedback_lab.parts import ToolCall
from feedback_lab.support.tool_calls import arguments_of
from feedback_lab.types import JsonObject

FINGERPRINT = "fp_ollama"
"""How Ollama signs its replies in OpenAI's format."""

OVERFLOW = re.compile(r"(exceeds|longer than) the (available )?context")
OUT_OF_CONTEXT = {"error": {"code": "context_length_exceeded"}}

_OPTIONS = ("temperature", "top_p", "seed", "stop", "frequency_penalty", "presence_penalty")
_THINKING = {"none": False, "minimal": "low", "xhigh": "max"}


def native_request(body: JsonObject) -> JsonObject:
    """What Ollama itself would make of this Chat Completions request, except that it may cut nothing."""
    # These two defaults are those of its OpenAI API.
    options = {"temperature": 1.0, "top_p": 1.0} | {name: body[name] for name in _OPTIONS if name in body}
    options |= present(num_predict=body.get("max_tokens") or body.get("max_completion_tokens"))
    if isinstance(options.get("stop"), str):
        options["stop"] = [options["stop"]]
    wanted = body.get("response_format") or {}
    effort = (body.get("reasoning") or {}).get("effort") or body.get("reasoning_effort")
    return present(
        **{name: body.get(name) for name in ("model", "tools", "keep_alive")},
        messages=list(map(_native_message, body["messages"])),
        options=options | body.get("options", {}),
        format="json" if wanted.get("type") == "json_object" else wanted.get("json_schema", {}).get("schema"),
        think=body.get("think", _THINKING.get(effort or "", effort)),
        stream=False,
        truncate=False,
        shift=False,
    )


def _native_message(message: JsonObject) -> JsonObject:
    native = {**message, "content": _text_of(message)}
    if isinstance(blocks := message["content"], list):
        native["images"] = [each["image_url"]["url"].partition(",")[2] for each in blocks if "image_url" in each]
    if calls := message.get("tool_calls"):
        made = (ToolCall(each["id"], **each["function"]) for each in calls)
        native["tool_calls"] = [
            {"id": each.id, "function": {"name": each.name, "arguments": arguments_of(each) or {}}} for each in made
        ]
    return native


def _text_of(message: JsonObject) -> str:
    content = message["content"] or ""
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)


def as_chat_completion(reply: JsonObject) -> JsonObject:
    if "message" not in reply:
        return reply
    choice = {"message": reply["message"], "finish_reason": reply.get("done_reason") if reply.get("done") else "abort"}
    usage = {"prompt_tokens": reply.get("prompt_eval_count"), "completion_tokens": reply.get("eval_count", 0)}
    return {"choices": [choice], "usage": usage}


def read_only_a_part(body: JsonObject, reply: JsonObject) -> bool:
    """For a server that could not be told to keep the whole prompt. Every word takes at least one token."""
    tokens = (reply.get("usage") or {}).get("prompt_tokens")
    return bool(tokens and tokens < sum(len(_text_of(message).split()) for message in body["messages"]))
