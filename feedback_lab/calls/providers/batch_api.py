"""Anthropic's and OpenAI's batch APIs, behind one interface."""

import json
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from typing import Any

import httpx2

from feedback_lab.calls.providers.http_errors import PassingFault, reply_or_raise
from feedback_lab.calls.providers.sdk_client import HostedClient
from feedback_lab.calls.providers.wire import Json
from feedback_lab.errors import EpisodeError, LabError, RunStopped, SetupError
from feedback_lab.types import Reply, Request

Results = dict[str, Reply | Exception]

_CLOCK_SKEW = 600
_TAG = "feedback_lab"
_ANTHROPIC_STATUS = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}


class QueueFull(PassingFault):
    """The account may not have this many tokens waiting at once."""


class BatchApi:
    most_requests: int
    most_bytes: int

    def __init__(self, client: HostedClient) -> None:
        self.client, self.model, self.sdk = client, client.model, client.sdk

    def item(self, key: str, request: Request) -> Json:
        raise NotImplementedError

    async def submit(self, items: Sequence[Json], tag: str) -> str:
        raise NotImplementedError

    async def find(self, tag: str, size: int, since: float, known: Collection[str]) -> str | None:
        """The batch that was submitted just before its id could be stored, if there is one."""
        raise NotImplementedError

    async def results(self, batch: str) -> Results | None:
        """None while it runs. A request that expired or was cancelled has no entry."""
        raise NotImplementedError

    @asynccontextmanager
    async def faults(self) -> AsyncIterator[None]:
        try:
            yield
        except (self.client.module.APIError, httpx2.HTTPError) as error:
            try:
                self.client.reply_to_error(error)
            except SetupError as refusal:
                advice = "If this server has no batch API, set batch = false in the model's table."
                raise SetupError(f"{refusal} {advice}") from None
            except EpisodeError:
                pass
            raise RunStopped(f"{self.model.id}: the batch API refused a request: {error}") from None

    def _outcome(self, status: int, body: Any) -> Reply | Exception:
        try:
            if status == 200:
                return self.client.format.reply(self.model, body)
            return reply_or_raise(self.model, status, body)
        except (LabError, PassingFault) as fault:
            return fault


class AnthropicBatches(BatchApi):
    most_requests, most_bytes = 100_000, 240_000_000

    def item(self, key: str, request: Request) -> Json:
        return {"custom_id": key, "params": self.client.format.body(self.model, request)}

    async def submit(self, items: Sequence[Json], tag: str) -> str:
        return str((await self.sdk.messages.batches.create(requests=items)).id)

    async def find(self, tag: str, size: int, since: float, known: Collection[str]) -> str | None:
        # These batches carry no tag. A wrong match is harmless, since results are taken by key.
        matches = []
        async for batch in self.sdk.messages.batches.list():
            if batch.created_at.timestamp() < since - _CLOCK_SKEW:
                break
            if batch.id not in known and sum(batch.request_counts.to_dict().values()) == size:
                matches.append((abs(batch.created_at.timestamp() - since), str(batch.id)))
        return min(matches)[1] if matches else None

    async def results(self, batch: str) -> Results | None:
        state = await self.sdk.messages.batches.retrieve(batch)
        if state.processing_status != "ended":
            return None
        results: Results = {}
        if state.archived_at:
            return results
        async for line in await self.sdk.messages.batches.results(batch):
            result = line.to_dict(warnings=False)["result"]
            if result["type"] == "succeeded":
                results[line.custom_id] = self._outcome(200, result["message"])
            elif result["type"] == "errored":
                error = result["error"].get("error", result["error"])
                results[line.custom_id] = self._outcome(_ANTHROPIC_STATUS.get(error.get("type"), 500), error)
        return results


class OpenAIBatches(BatchApi):
    most_requests, most_bytes = 50_000, 190_000_000

    def item(self, key: str, request: Request) -> Json:
        wire = self.client.format
        return {
            "custom_id": key,
            "method": "POST",
            "url": f"/v1{wire.path}",
            "body": wire.body(self.model, request),
        }

    async def submit(self, items: Sequence[Json], tag: str) -> str:
        content = "".join(f"{json.dumps(item)}\n" for item in items).encode()
        file = await self.sdk.files.create(file=("requests.jsonl", content), purpose="batch")
        batch = await self.sdk.batches.create(
            input_file_id=file.id, endpoint=items[0]["url"], completion_window="24h", metadata={_TAG: tag}
        )
        return str(batch.id)

    async def find(self, tag: str, size: int, since: float, known: Collection[str]) -> str | None:
        async for batch in self.sdk.batches.list():
            if (batch.metadata or {}).get(_TAG) == tag:
                return str(batch.id)
            if batch.created_at < since - _CLOCK_SKEW:
                break
        return None

    async def results(self, batch: str) -> Results | None:
        state = await self.sdk.batches.retrieve(batch)
        if state.status == "failed":
            error = state.errors.data[0].to_dict() if state.errors and state.errors.data else {}
            reason = f"{self.model.id}: the batch failed: {error.get('message', 'no reason given')}"
            return {"": QueueFull(reason) if error.get("code") == "token_limit_exceeded" else RunStopped(reason)}
        if state.status not in ("completed", "expired", "cancelled"):
            return None
        results: Results = {}
        for file in filter(None, (state.output_file_id, state.error_file_id)):
            try:
                content = (await self.sdk.files.content(file)).content
            except self.client.module.NotFoundError:
                # Results are deleted after a month.
                continue
            for line in map(json.loads, filter(bytes.strip, content.splitlines())):
                if response := line.get("response"):
                    results[line["custom_id"]] = self._outcome(response["status_code"], response["body"])
        return results


def batch_api(client: HostedClient) -> BatchApi:
    return AnthropicBatches(client) if client.model.provider == "anthropic" else OpenAIBatches(client)
