"""Calls to OpenAI or a compatible server with a fixed key, which differ from each other only in their bodies."""

import json

import httpx2

from feedback_lab.errors import TransientError
from feedback_lab.models.model import Model
from feedback_lab.models.providers import ollama_chat
from feedback_lab.models.providers.sdk_client import SdkClient
from feedback_lab.models.providers.wire_format import WireFormat
from feedback_lab.types import JsonObject


class KeyedClient(SdkClient):
    """Takes the SDK's address and headers once. Building them anew for each call would double its CPU time."""

    def __init__(self, model: Model, wire: WireFormat, *, own_headers: bool = False) -> None:
        super().__init__(model, "openai", "AsyncOpenAI", wire, own_headers=own_headers)
        sdk = self.sdk
        # Of two spellings of a name, the later one holds.
        headers = {pair[0].lower(): pair for pair in (*sdk.auth_headers.items(), *sdk.default_headers.items())}
        self._blank = self.http.build_request(
            "POST",
            self.url,
            params=sdk.default_query or None,
            # The SDK marks a header that is not to be sent with an object of its own.
            headers=[(name, value) for name, value in headers.values() if isinstance(value, str)],
            timeout=sdk.timeout,
        )
        root, is_usual, _ = self._blank.url.path.rpartition("/v1/chat/completions")
        self._ollama_url = self._blank.url.copy_with(path=f"{root}/api/chat") if is_usual else None
        self._is_ollama = model.provider == "ollama"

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
            response = await self.send(ollama_chat.native_request(body), self._ollama_url)
            return ollama_chat.as_chat_completion(response.json())
        except ValueError:
            raise TransientError(f"{self.model.id}: the reply is not JSON") from None
        except httpx2.HTTPStatusError as error:
            if ollama_chat.OVERFLOW.search(error.response.text):
                return ollama_chat.OUT_OF_CONTEXT
            if error.response.status_code in (401, 403, 404, 405):
                return None
            raise

    async def send(self, body: JsonObject, url: httpx2.URL | None = None) -> httpx2.Response:
        content = json.dumps(body).encode()
        # Given a stream, a request takes its headers as they are, and does not look through them again.
        request = httpx2.Request(
            "POST",
            url or self._blank.url,
            headers=self._blank.headers,
            cookies=self.http.cookies,
            stream=httpx2.ByteStream(content),
            extensions=self._blank.extensions,
        )
        request.headers["Content-Length"] = str(len(content))
        request.read()
        return (await self.http.send(request)).raise_for_status()
