"""Anthropic: its Messages API, and its batches."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import cast

from feedback_lab.errors import TransientError
from feedback_lab.models.batch_api import CLOCK_SKEW, Results, expired, only_once
from feedback_lab.models.model import Model, Provider
from feedback_lab.models.price_lists import price_by_address
from feedback_lab.models.providers import schemas
from feedback_lab.models.providers.cache_marks import CLAUDE_MARK, claude_messages
from feedback_lab.models.providers.message_parts import for_claude, with_parts
from feedback_lab.models.providers.sdk_client import SdkClient, load_sdk
from feedback_lab.models.providers.wire_format import WireFormat, present, sampling_settings, schema_of, tool_parts
from feedback_lab.parts import ToolCall
from feedback_lab.protocols import Client
from feedback_lab.types import JsonObject, Reply, Request, Stop

_STOPS: dict[str, Stop] = {
    "max_tokens": "truncated",
    "model_context_window_exceeded": "truncated",
    "pause_turn": "truncated",
    "refusal": "refused",
}

# Past this, Anthropic expects a reply to take longer than an idle connection survives.
STREAM_ABOVE_TOKENS = 21_333
REGIONAL_PREMIUM = 1.1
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
    price_list = "anthropic"
    has_batches = takes_tools = True
    # Its limits count the bytes in base64.
    largest_image, largest_pdf, largest_request = 3_750_000, 23_000_000, 23_000_000

    def key_variable_for(self, model: Model) -> str | None:
        return None if model.is_third_party else self.key_variable

    def load(self) -> None:
        load_sdk("anthropic")

    def connect(self, model: Model) -> Client:
        return AnthropicClient(model, "anthropic", "AsyncAnthropic", MESSAGES, own_headers=not model.is_third_party)

    def problems(self, model: Model) -> Iterator[str]:
        if sampling := sampling_settings(model):
            yield f"Anthropic's current API takes no {sampling}. Remove the setting."
        if model.effort in ("none", "minimal"):
            yield f'Anthropic has no effort "{model.effort}". Its lowest is "low".'

    def enforces(self, schema: Mapping[str, object]) -> bool:
        return not schemas.is_open(schema)

    def caches_only_at_marks(self, model: Model) -> bool:
        return True

    def price(self, model: Model, reply: Reply) -> float | None:
        price = price_by_address(self.price_list, model, reply)
        return price and price * (REGIONAL_PREMIUM if model.extra.get("inference_geo", "global") != "global" else 1)


class AnthropicClient(SdkClient):
    most_requests, most_bytes = 100_000, 240_000_000

    async def post(self, body: JsonObject) -> JsonObject:
        if body["max_tokens"] <= STREAM_ABOVE_TOKENS:
            return await super().post(body)
        required = {name: body[name] for name in ("model", "max_tokens", "messages")}
        async with self.sdk.messages.stream(**required, extra_body=body) as stream:
            events = [event.type async for event in stream if event.type.startswith("message_")]
            if "message_stop" not in events:
                raise TransientError(f"{self.model.id}: the stream ended early")
            return dict((await stream.get_final_message()).to_dict())

    def batch_item(self, key: str, request: Request) -> JsonObject:
        return {"custom_id": key, "params": self.body(request, in_a_batch=True)}

    async def submit_batch(self, items: Sequence[JsonObject], tag: str) -> str:
        return cast(str, (await self.sdk.messages.batches.create(requests=items, extra_headers=only_once(tag))).id)

    async def find_batch(self, tag: str, size: int, since: float, known: Collection[str]) -> str | None:
        # These batches carry no tag. A wrong match shows in its results' keys, and the caller then looks again.
        matches = []
        async for batch in self.sdk.messages.batches.list():
            if batch.created_at.timestamp() < since - CLOCK_SKEW:
                break
            if batch.id not in known and sum(batch.request_counts.to_dict().values()) == size:
                matches.append((abs(batch.created_at.timestamp() - since), str(batch.id)))
        return min(matches)[1] if matches else None

    async def batch_results(self, batch: str) -> Results | None:
        results: Results = {}
        # A batch that is gone, or a file that is cut short, gives too few results, and the caller asks again.
        with suppress(self.module.NotFoundError, ValueError):
            if (await self.sdk.messages.batches.retrieve(batch)).processing_status != "ended":
                return None
            async for line in await self.sdk.messages.batches.results(batch):
                result = line.to_dict(warnings=False)["result"]
                if result["type"] == "succeeded":
                    results[line.custom_id] = self.batch_result(200, result["message"])
                elif result["type"] == "errored":
                    error = result["error"].get("error", result["error"])
                    results[line.custom_id] = self.batch_result(_STATUS_OF_ERROR.get(error.get("type"), 500), error)
                else:
                    results[line.custom_id] = expired(self.model)
        return results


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
