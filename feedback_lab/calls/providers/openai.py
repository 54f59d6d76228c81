"""OpenAI and compatible servers: Chat Completions, the Responses API, and batches."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import ClassVar

from feedback_lab.calls.batch_api import CLOCK_SKEW, WHOLE_BATCH, QueueFull, Results
from feedback_lab.calls.model import Model
from feedback_lab.calls.pricing import list_price
from feedback_lab.calls.provider import Provider
from feedback_lab.calls.providers.http_errors import reply_or_raise
from feedback_lab.calls.providers.sdk_client import SdkClient
from feedback_lab.calls.providers.wire_format import WireFormat, present, sampling_settings, schema_of
from feedback_lab.errors import EpisodeError, RunStopped, TransientError
from feedback_lab.protocols import Client
from feedback_lab.types import JsonObject, Reply, Request, Stop

_CHAT_STOPS: dict[str, Stop] = {
    "length": "truncated",
    "model_length": "truncated",
    "max_tokens": "truncated",
    "content_filter": "refused",
}
_CHAT_FAULTS = ("error", "abort", "insufficient_system_resource")
_ALWAYS_REASONS = re.compile(r"gpt-6.*astra|gpt-6\.1-sol|gpt-6\.2")
_TAG = "feedback_lab"


class OpenAI(Provider):
    default_url = "https://api.openai.com/v1"
    url_variable, key_variable = "OPENAI_BASE_URL", "OPENAI_API_KEY"
    refused_settings = ("context", "weights")
    has_batches = True

    def connect(self, model: Model) -> Client:
        return OpenAIClient(model, "openai", "AsyncOpenAI", RESPONSES if model.api == "responses" else CHAT)

    def problems(self, model: Model) -> Iterator[str]:
        sampling = sampling_settings(model)
        reasons = model.effort != "none" and (model.effort or re.match(r"gpt-6|o\d", model.name))
        if _ALWAYS_REASONS.match(model.name) and (sampling or model.effort == "none"):
            setting = sampling or 'effort "none"'
            yield f"{model.name} always reasons, so it takes no {setting}. Remove the setting."
        elif sampling and reasons and model.made_by_provider:
            yield f'{model.name} takes {sampling} only with effort = "none". Add that, or remove the setting.'

    def price(self, model: Model, reply: Reply) -> float | None:
        return list_price(model, reply)


class OpenAIClient(SdkClient):
    # Left to itself, the SDK's raw call would also offer an admin key found in the environment.
    options: ClassVar[Mapping[str, object]] = {"security": {"bearer_auth": True}}
    most_requests, most_bytes = 50_000, 190_000_000

    def batch_item(self, key: str, request: Request) -> JsonObject:
        body = self.format.body(self.model, request)
        return {"custom_id": key, "method": "POST", "url": f"/v1{self.format.path}", "body": body}

    async def submit_batch(self, items: Sequence[JsonObject], tag: str) -> str:
        content = "".join(f"{json.dumps(item)}\n" for item in items).encode()
        file = await self.sdk.files.create(file=("requests.jsonl", content), purpose="batch")
        batch = await self.sdk.batches.create(
            input_file_id=file.id, endpoint=items[0]["url"], completion_window="24h", metadata={_TAG: tag}
        )
        return str(batch.id)

    async def find_batch(self, tag: str, size: int, since: float, known: Collection[str]) -> str | None:
        async for batch in self.sdk.batches.list():
            if (batch.metadata or {}).get(_TAG) == tag:
                return str(batch.id)
            if batch.created_at < since - CLOCK_SKEW:
                break
        return None

    async def batch_results(self, batch: str) -> Results | None:
        state = await self.sdk.batches.retrieve(batch)
        if state.status == "failed":
            error = state.errors.data[0].to_dict() if state.errors and state.errors.data else {}
            kind = QueueFull if error.get("code") == "token_limit_exceeded" else RunStopped
            return {WHOLE_BATCH: kind(f"{self.model.id}: the batch failed: {error.get('message', 'no reason given')}")}
        if state.status not in ("completed", "expired", "cancelled"):
            return None
        results: Results = {}
        for file in filter(None, (state.output_file_id, state.error_file_id)):
            try:
                content = (await self.sdk.files.content(file)).content
            except self.module.NotFoundError:
                # Results are deleted after a month.
                continue
            for line in map(json.loads, filter(bytes.strip, content.splitlines())):
                if response := line.get("response"):
                    results[line["custom_id"]] = self.batch_result(response["status_code"], response["body"])
        return results


def _encode_chat(model: Model, request: Request) -> JsonObject:
    # GPT refuses max_tokens, while Ollama silently ignores its successor.
    limit = model.token_limit_field or ("max_completion_tokens" if model.made_by_provider else "max_tokens")
    schema = schema_of(model, request)
    return present(
        model=model.name,
        messages=list(request.messages),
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
    message, finish = choice["message"], choice.get("finish_reason")
    if finish in _CHAT_FAULTS or finish is None:
        raise TransientError(f"{model.id}: the reply broke off (finish reason: {finish})")
    text = message.get("content") or ""
    if not isinstance(text, str):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    stop = "refused" if message.get("refusal") else _CHAT_STOPS.get(finish, "done")
    return Reply(text, stop)


def _encode_response(model: Model, request: Request) -> JsonObject:
    schema = schema_of(model, request)
    return present(
        model=model.name,
        input=list(request.messages),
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
    if not usage.get(given) or usage.get(produced) is None:
        return Reply("", estimated=True)
    details = usage.get(f"{given}_details") or {}
    read, written = (int(details.get(name) or 0) for name in ("cached_tokens", "cache_write_tokens"))
    return Reply("", "done", int(usage[given]), int(usage[produced]), read, written)


CHAT = WireFormat(
    "/chat/completions", _encode_chat, _decode_chat, partial(_usage, "prompt_tokens", "completion_tokens")
)
RESPONSES = WireFormat(
    "/responses", _encode_response, _decode_response, partial(_usage, "input_tokens", "output_tokens")
)
