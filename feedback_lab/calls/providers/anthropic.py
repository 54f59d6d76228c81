"""Anthropic's Messages API."""

from feedback_lab.calls.model import Model
from feedback_lab.calls.providers.http_errors import PassingFault
from feedback_lab.calls.providers.wire import Json, WireFormat, present, schema_of
from feedback_lab.types import Reply, Request, Stop

_STOPS: dict[str, Stop] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "refusal": "refused",
}
# About 1,000 tokens. Shorter prefixes are not cached, or save too little to repay the write.
_CACHE_FROM_CHARACTERS = 4000


def _encode(model: Model, request: Request) -> Json:
    messages: list[Json] = [dict(message) for message in request.messages]
    system = []
    while messages[0]["role"] == "system" and len(messages) > 1:
        system.append(messages.pop(0)["content"])
    if model.cache and request.recurring:
        _mark_cache_point(messages, request.recurring, sum(map(len, system)))
    schema = schema_of(model, request)
    return present(
        model=model.name,
        max_tokens=request.output_cap or model.output_limit,
        system="\n\n".join(system) or None,
        messages=messages,
        output_config=present(effort=model.effort, format=schema and {"type": "json_schema", "schema": schema}) or None,
    )


def _mark_cache_point(messages: list[Json], recurring: str, length_before: int) -> None:
    for message in messages:
        text = message["content"]
        start = text.rfind(recurring)
        end = start + len(recurring)
        if start >= 0 and length_before + end >= _CACHE_FROM_CHARACTERS:
            # A block of whitespace alone is refused.
            rest = [{"type": "text", "text": text[end:]}] if text[end:].strip() else []
            head = text[:end] if rest else text
            message["content"] = [
                {"type": "text", "text": head, "cache_control": {"type": "ephemeral"}},
                *rest,
            ]
            return
        length_before += len(text)


def _decode(model: Model, body: Json) -> Reply:
    if body["stop_reason"] is None:
        raise PassingFault(f"{model.id}: the reply broke off before its stop reason")
    text = "".join(block["text"] for block in body["content"] or () if block["type"] == "text")
    return Reply(text, _STOPS.get(body["stop_reason"], "done"))


def _usage(usage: Json) -> Reply:
    if usage.get("input_tokens") is None or usage.get("output_tokens") is None:
        return Reply("", estimated=True)
    read = int(usage.get("cache_read_input_tokens") or 0)
    written = int(usage.get("cache_creation_input_tokens") or 0)
    input_tokens = int(usage["input_tokens"]) + read + written
    return Reply("", "done", input_tokens, int(usage["output_tokens"]), read, written)


MESSAGES = WireFormat("/v1/messages", _encode, _decode, _usage)
