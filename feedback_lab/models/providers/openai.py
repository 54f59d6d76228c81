"""OpenAI and compatible servers: Chat Completions, the Responses API, and batches."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from feedback_lab.errors import EpisodeError, RunStopped, TransientError
from feedback_lab.models.batch_api import CLOCK_SKEW, WHOLE_BATCH, QueueFull, Results, expired, only_once
from feedback_lab.models.cache_points import likely_points
from feedback_lab.models.model import Model, Provider
from feedback_lab.models.price_lists import price_by_address
from feedback_lab.models.providers.cache_marks import claude_messages, marked
from feedback_lab.models.providers.http_errors import reply_or_raise
from feedback_lab.models.providers.keyed_client import KeyedClient
from feedback_lab.models.providers.wire_format import WireFormat, present, sampling_settings, schema_of
from feedback_lab.protocols import Client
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
_ALWAYS_REASONS = re.compile(r"gpt-6.*astra|gpt-6\.1-sol|gpt-6\.2")
_HAS_CACHE_MARKS = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_MOST_MARKS = 3
_TAG = "feedback_lab"


class OpenAI(Provider):
    default_url = "https://api.openai.com/v1"
    url_variable, key_variable = "OPENAI_BASE_URL", "OPENAI_API_KEY"
    refused_settings = ("context", "weights")
    price_list = "openai"
    has_batches = True

    def key_variable_for(self, model: Model) -> str | None:
        return None if model.is_third_party else self.key_variable

    def connect(self, model: Model) -> Client:
        return OpenAIClient(model, wire_format_of(model), own_headers=not model.is_third_party)

    def problems(self, model: Model) -> Iterator[str]:
        sampling = sampling_settings(model)
        reasons = model.effort != "none" and (model.effort or re.match(r"gpt-6|o\d", model.name))
        if _ALWAYS_REASONS.match(model.name) and (sampling or model.effort == "none"):
            setting = sampling or 'effort "none"'
            yield f"{model.name} always reasons, so it takes no {setting}. Remove the setting."
        elif sampling and reasons and model.made_by_provider:
            yield f'{model.name} takes {sampling} only with effort = "none". Add that, or remove the setting.'

    def price(self, model: Model, reply: Reply) -> float | None:
        return price_by_address(self.price_list, model, reply)


class OpenAIClient(KeyedClient):
    most_requests, most_bytes = 50_000, 190_000_000

    def batch_item(self, key: str, request: Request) -> JsonObject:
        body = self.body(request, in_a_batch=True)
        return {"custom_id": key, "method": "POST", "url": f"/v1{self.format.path}", "body": body}

    async def submit_batch(self, items: Sequence[JsonObject], tag: str) -> str:
        content = "".join(f"{json.dumps(item)}\n" for item in items).encode()
        file = await self.sdk.files.create(file=("requests.jsonl", content), purpose="batch")
        batch = await self.sdk.batches.create(
            input_file_id=file.id,
            endpoint=items[0]["url"],
            completion_window="24h",
            metadata={_TAG: tag},
            extra_headers=only_once(tag),
        )
        return cast(str, batch.id)

    async def find_batch(self, tag: str, size: int, since: float, known: Collection[str]) -> str | None:
        async for batch in self.sdk.batches.list():
            if (batch.metadata or {}).get(_TAG) == tag:
                return str(batch.id)
            if batch.created_at < since - CLOCK_SKEW:
                break
        return None

    async def batch_results(self, batch: str) -> Results | None:
        try:
            state = await self.sdk.batches.retrieve(batch)
        except self.module.NotFoundError:
            return {}
        if state.status == "failed":
            error = state.errors.data[0].to_dict() if state.errors and state.errors.data else {}
            kind = QueueFull if error.get("code") == "token_limit_exceeded" else RunStopped
            return {WHOLE_BATCH: kind(f"{self.model.id}: the batch failed: {error.get('message', 'no reason given')}")}
        if state.status not in ("completed", "expired", "cancelled"):
            return None
        results: Results = {} if state.status == "completed" else {WHOLE_BATCH: expired(self.model)}
        for file in filter(None, (state.output_file_id, state.error_file_id)):
            # A file that is gone or cut short gives too few results, and the caller asks again.
            with suppress(self.module.NotFoundError, ValueError):
                content = (await self.sdk.files.content(file)).content
                for line in map(json.loads, filter(bytes.strip, content.splitlines())):
                    reply = line.get("response")
                    result = self.batch_result(reply["status_code"], reply["body"]) if reply else expired(self.model)
                    results[line["custom_id"]] = result
        return results


def wire_format_of(model: Model) -> WireFormat:
    return RESPONSES if model.api == "responses" else CHAT


def _is_gpt(model: Model) -> bool:
    return model.provider == "azure" or (model.provider == "openai" and model.made_by_provider)


def _prompt(model: Model, request: Request, field: str, text_type: str) -> JsonObject:
    if model.service.caches_only_at_marks(model):
        return {field: claude_messages(request, with_marks=model.takes_cache_marks)}
    # GPT's own cache stays on. It charges for writing the whole prompt anyway, so further marks can only add reads.
    has_marks = model.takes_cache_marks and _is_gpt(model) and _HAS_CACHE_MARKS.match(model.name)
    points = likely_points(request)[-_MOST_MARKS:] if has_marks else ()
    return {field: marked(request, points, {"prompt_cache_breakpoint": {"mode": "explicit"}}, text_type, ["assistant"])}


def _encode_chat(model: Model, request: Request) -> JsonObject:
    # GPT refuses max_tokens, while Ollama silently ignores its successor.
    limit = model.token_limit_field or ("max_completion_tokens" if _is_gpt(model) else "max_tokens")
    schema = schema_of(model, request)
    return present(
        model=model.name,
        **_prompt(model, request, "messages", "text"),
        # Other servers refuse a field that they do not know.
        store=False if _is_gpt(model) else None,
        temperature=model.temperature,
        top_p=model.top_p,
        reasoning_effort=model.effort,
        response_format=schema
        and {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}},
        **{limit: request.output_cap or model.output_limit},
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
    return Reply(text, stop)


def _encode_response(model: Model, request: Request) -> JsonObject:
    schema = schema_of(model, request)
    return present(
        model=model.name,
        **_prompt(model, request, "input", "input_text"),
        store=False,
        temperature=model.temperature,
        top_p=model.top_p,
        max_output_tokens=request.output_cap or model.output_limit,
        reasoning=model.effort and {"effort": model.effort},
        text=schema and {"format": {"type": "json_schema", "name": "reply", "strict": True, "schema": schema}},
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
    return Reply(text, stop)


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
RESPONSES = WireFormat(
    "/responses", _encode_response, _decode_response, partial(_usage, "input_tokens", "output_tokens")
)
