"""Calls and batches to OpenAI or a compatible server, with a fixed key."""

import json
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

import aiohttp
import httpx2

from feedback_lab.errors import RunStopped
from feedback_lab.models.batch_api import CLOCK_SKEW, WHOLE_BATCH, QueueFull, Results, expired, only_once
from feedback_lab.models.model import Model
from feedback_lab.models.providers import ollama_chat
from feedback_lab.models.providers.openai_formats import wire_format_of
from feedback_lab.models.providers.sdk_client import ErrorStatus, SdkClient
from feedback_lab.types import HttpReply, JsonObject, Request

_TAG = "feedback_lab"


class OpenAIClient(SdkClient):
    """Calls differ only in their bodies, so it takes the SDK's address and headers once.

    It then sends them straight through the SDK's aiohttp session. The layers above that would double the CPU time.
    """

    most_requests, most_bytes = 50_000, 190_000_000

    def __init__(self, model: Model, *, own_headers: bool = False) -> None:
        super().__init__(model, "openai", "AsyncOpenAI", wire_format_of(model), own_headers=own_headers)
        sdk = self.sdk
        # Of two spellings of a name, the later one holds.
        pairs = [("Connection", "keep-alive"), *sdk.auth_headers.items(), *sdk.default_headers.items()]
        headers = {pair[0].lower(): pair for pair in pairs}
        # The SDK marks a header that is not to be sent with an object of its own.
        self._headers = {name: value for name, value in headers.values() if isinstance(value, str)}
        url = httpx2.URL(self.url, params=sdk.default_query or None)
        root, is_usual, _ = url.path.rpartition("/v1/chat/completions")
        self._url, self._ollama_url = str(url), str(url.copy_with(path=f"{root}/api/chat")) if is_usual else None
        self._is_ollama = model.provider == "ollama"
        self._transport = cast(Any, self.http._transport_for_url(url))
        self._timeout = aiohttp.ClientTimeout(
            sock_connect=sdk.timeout.connect, sock_read=sdk.timeout.read, connect=sdk.timeout.pool
        )

    async def post(self, body: JsonObject) -> JsonObject:
        reply = None
        if not self._is_ollama:
            reply = await super().post(body)
            if not (isinstance(reply, dict) and reply.get("system_fingerprint") == ollama_chat.FINGERPRINT):
                return reply
            self._is_ollama = True
        if not (native := await self._post_to_ollama(body)):
            reply = reply or await super().post(body)
            # The model exists, so it was the route that was missing, as it is behind some gateways.
            self._ollama_url = None
        reply = native or reply or {}
        return ollama_chat.OUT_OF_CONTEXT if ollama_chat.read_only_a_part(body, reply) else reply

    async def _post_to_ollama(self, body: JsonObject) -> JsonObject | None:
        if not self._ollama_url:
            return None
        try:
            content = await self.send(ollama_chat.native_request(body), self._ollama_url)
        except ErrorStatus as error:
            if ollama_chat.OVERFLOW.search(error.reply.text):
                return ollama_chat.OUT_OF_CONTEXT
            if error.reply.status in (401, 403, 404, 405):
                return None
            raise
        return ollama_chat.as_chat_completion(self.parsed(content))

    async def send(self, body: JsonObject, url: str = "") -> bytes:
        # A proxy is left to httpx, which knows where its credentials may go.
        send = self._send_through_httpx if self._transport.proxy else self._send_directly
        status, headers, content = await send(url or self._url, json.dumps(body).encode())
        if status >= 300:
            lowered = {name.lower(): value for name, value in headers.items()}
            raise ErrorStatus(HttpReply(status, lowered, content.decode(errors="replace")))
        return content

    async def _send_directly(self, url: str, content: bytes) -> tuple[int, Mapping[str, str], bytes]:
        if not isinstance(session := self._transport.client, aiohttp.ClientSession):
            session = self._transport.client = self._transport.get_client()
        async with session.post(url, data=content, headers=self._headers, timeout=self._timeout) as response:
            return response.status, response.headers, await response.read()

    async def _send_through_httpx(self, url: str, content: bytes) -> tuple[int, Mapping[str, str], bytes]:
        response = await self.http.post(url, content=content, headers=self._headers, timeout=self.sdk.timeout)
        return response.status_code, response.headers, response.content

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
