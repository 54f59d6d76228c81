"""Anthropic: its Messages API, and its batches."""

from collections.abc import Collection, Iterator, Sequence

from feedback_lab.calls.batch_api import CLOCK_SKEW, Results
from feedback_lab.calls.model import Model
from feedback_lab.calls.pricing import list_price
from feedback_lab.calls.provider import Provider
from feedback_lab.calls.providers.sdk_client import SdkClient
from feedback_lab.calls.providers.wire_format import WireFormat, present, sampling_settings, schema_of
from feedback_lab.errors import TransientError
from feedback_lab.protocols import Client
from feedback_lab.types import JsonObject, Reply, Request, Stop

_STOPS: dict[str, Stop] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "refusal": "refused",
}
# About 1,000 tokens. Shorter prefixes are not cached, or save too little to repay the write.
_CACHE_FROM_CHARACTERS = 4000
# Past this, Anthropic expects a reply to take longer than an idle connection survives.
_STREAM_ABOVE_TOKENS = 21_333
_STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}


class Anthropic(Provider):
    default_url = "https://api.anthropic.com"
    url_variable, key_variable = "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"
    default_max_tokens = 16_000
    refused_settings = ("token_limit_field", "context", "weights", "api")
    has_batches = True

    def connect(self, model: Model) -> Client:
        return AnthropicClient(model, "anthropic", "AsyncAnthropic", MESSAGES)

    def problems(self, model: Model) -> Iterator[str]:
        if sampling := sampling_settings(model):
            yield f"Anthropic's current API takes no {sampling}. Remove the setting."
        if model.effort in ("none", "minimal"):
            yield f'Anthropic has no effort "{model.effort}". Its lowest is "low".'

    def price(self, model: Model, reply: Reply) -> float | None:
        return list_price(model, reply)


class AnthropicClient(SdkClient):
    most_requests, most_bytes = 100_000, 240_000_000

    async def post(self, body: JsonObject) -> JsonObject:
        if body["max_tokens"] <= _STREAM_ABOVE_TOKENS:
            return await super().post(body)
        required = {name: body[name] for name in ("model", "max_tokens", "messages")}
        async with self.sdk.messages.stream(**required, extra_body=body) as stream:
            events = [event.type async for event in stream if event.type.startswith("message_")]
            if "message_stop" not in events:
                raise TransientError(f"{self.model.id}: the stream ended early")
            return dict((await stream.get_final_message()).to_dict())

    def batch_item(self, key: str, request: Request) -> JsonObject:
        return {"custom_id": key, "params": self.format.body(self.model, request)}

    async def submit_batch(self, items: Sequence[JsonObject], tag: str) -> str:
        return str((await self.sdk.messages.batches.create(requests=items)).id)

    async def find_batch(self, tag: str, size: int, since: float, known: Collection[str]) -> str | None:
        # These batches carry no tag. A wrong match is harmless, since results are taken by key.
        matches = []
        async for batch in self.sdk.messages.batches.list():
            if batch.created_at.timestamp() < since - CLOCK_SKEW:
                break
            if batch.id not in known and sum(batch.request_counts.to_dict().values()) == size:
                matches.append((abs(batch.created_at.timestamp() - since), str(batch.id)))
        return min(matches)[1] if matches else None

    async def batch_results(self, batch: str) -> Results | None:
        state = await self.sdk.messages.batches.retrieve(batch)
        if state.processing_status != "ended":
            return None
        results: Results = {}
        if state.archived_at:
            return results
        async for line in await self.sdk.messages.batches.results(batch):
            result = line.to_dict(warnings=False)["result"]
            if result["type"] == "succeeded":
                results[line.custom_id] = self.batch_result(200, result["message"])
            elif result["type"] == "errored":
                error = result["error"].get("error", result["error"])
                results[line.custom_id] = self.batch_result(_STATUS_OF_ERROR.get(error.get("type"), 500), error)
        return results


def _encode(model: Model, request: Request) -> JsonObject:
    messages: list[JsonObject] = [dict(message) for message in request.messages]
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


def _mark_cache_point(messages: list[JsonObject], recurring: str, length_before: int) -> None:
    for message in messages:
        text = message["content"]
        start = text.rfind(recurring)
        end = start + len(recurring)
        if start >= 0 and length_before + end >= _CACHE_FROM_CHARACTERS:
            # A block of whitespace alone is refused.
            rest = [{"type": "text", "text": text[end:]}] if text[end:].strip() else []
            head = text[:end] if rest else text
            message["content"] = [{"type": "text", "text": head, "cache_control": {"type": "ephemeral"}}, *rest]
            return
        length_before += len(text)


def _decode(model: Model, body: JsonObject) -> Reply:
    if body["stop_reason"] is None:
        raise TransientError(f"{model.id}: the reply broke off before its stop reason")
    text = "".join(block["text"] for block in body["content"] or () if block["type"] == "text")
    return Reply(text, _STOPS.get(body["stop_reason"], "done"))


def _usage(usage: JsonObject) -> Reply:
    if usage.get("input_tokens") is None or usage.get("output_tokens") is None:
        return Reply("", estimated=True)
    read = int(usage.get("cache_read_input_tokens") or 0)
    written = int(usage.get("cache_creation_input_tokens") or 0)
    input_tokens = int(usage["input_tokens"]) + read + written
    return Reply("", "done", input_tokens, int(usage["output_tokens"]), read, written)


MESSAGES = WireFormat("/v1/messages", _encode, _decode, _usage)
