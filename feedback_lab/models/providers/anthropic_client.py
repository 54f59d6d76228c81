"""Calls and batches to Claude, at Anthropic or in a cloud."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import cast

import httpx2

from feedback_lab.errors import LabError, SetupError, TransientError, Unreachable
from feedback_lab.models.batch_api import CLOCK_SKEW, Results, expired, only_once
from feedback_lab.models.model import Model
from feedback_lab.models.providers.anthropic_format import MESSAGES, STREAM_ABOVE_TOKENS
from feedback_lab.models.providers.sdk_client import SdkClient
from feedback_lab.types import JsonObject, Reply, Request

_STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}
_PASSING_FAULT = re.compile(r"\b(429|50[0234])\b|unavailable|throttl|internal.?(failure|error)", re.IGNORECASE)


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


class CloudClient(AnthropicClient):
    def __init__(self, model: Model, client_class: str, settings: Mapping[str, object], sign_in: str) -> None:
        super().__init__(model, "anthropic", client_class, MESSAGES, settings, own_headers=model.base_url is None)
        self.sign_in = sign_in

    async def send(self, body: JsonObject) -> bytes:
        # These clients move the model from the body into the path, so they need the body as an object.
        return cast(bytes, (await self.sdk.post(self.format.path, body=body, cast_to=httpx2.Response)).content)

    async def complete(self, request: Request) -> Reply:
        try:
            return await super().complete(request)
        except LabError:
            raise
        except Exception as error:
            # boto3 and google-auth look for credentials at the first call, and raise errors of their own.
            said = f"{type(error).__name__}: {error}"
            if getattr(error, "retryable", False) or said.startswith("TransportError") or _PASSING_FAULT.search(said):
                raise Unreachable(f"{self.model.id}: the sign-in service does not answer ({said})") from None
            raise SetupError(f"{self.model.id}: cannot sign in ({said}). {self.sign_in}") from None
