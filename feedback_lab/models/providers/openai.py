"""OpenAI: its rules for settings, and its batches."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import cast

from feedback_lab.errors import RunStopped
from feedback_lab.models.batch_api import CLOCK_SKEW, WHOLE_BATCH, QueueFull, Results, expired, only_once
from feedback_lab.models.model import Model, Provider
from feedback_lab.models.price_lists import price_by_address
from feedback_lab.models.providers.keyed_client import KeyedClient
from feedback_lab.models.providers.openai_formats import wire_format_of
from feedback_lab.models.providers.sdk_client import load_sdk
from feedback_lab.models.providers.wire_format import sampling_settings
from feedback_lab.protocols import Client
from feedback_lab.types import JsonObject, Reply, Request

_ALWAYS_REASONS = re.compile(r"gpt-6.*astra|gpt-6\.1-sol|gpt-6\.2")
_TAG = "feedback_lab"


class OpenAI(Provider):
    default_url = "https://api.openai.com/v1"
    url_variable, key_variable = "OPENAI_BASE_URL", "OPENAI_API_KEY"
    refused_settings = ("context", "weights")
    price_list = "openai"
    has_batches = takes_tools = True
    largest_image, largest_pdf = 20_000_000, 37_000_000

    def key_variable_for(self, model: Model) -> str | None:
        return None if model.is_third_party else self.key_variable

    def load(self) -> None:
        load_sdk("openai")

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
