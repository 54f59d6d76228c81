"""Calls to OpenAI or a compatible server with a fixed key, which differ from each other only in their bodies."""

import json

import httpx2

from feedback_lab.calls.model import Model
from feedback_lab.calls.providers.sdk_client import SdkClient
from feedback_lab.calls.providers.wire_format import WireFormat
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

    async def send(self, body: JsonObject) -> httpx2.Response:
        content = json.dumps(body).encode()
        # Given a stream, a request takes its headers as they are, and does not look through them again.
        request = httpx2.Request(
            "POST",
            self._blank.url,
            headers=self._blank.headers,
            cookies=self.http.cookies,
            stream=httpx2.ByteStream(content),
            extensions=self._blank.extensions,
        )
        request.headers["Content-Length"] = str(len(content))
        request.read()
        return (await self.http.send(request)).raise_for_status()
