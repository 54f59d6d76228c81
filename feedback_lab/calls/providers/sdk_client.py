"""Calls through the official anthropic and openai SDKs."""

import base64
import importlib
import json
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx2

from feedback_lab.calls.credentials import api_key
from feedback_lab.calls.model import Model
from feedback_lab.calls.providers.anthropic import MESSAGES
from feedback_lab.calls.providers.http_errors import PassingFault, TimedOut, Unreachable, reply_or_raise
from feedback_lab.calls.providers.openai import CHAT, RESPONSES
from feedback_lab.calls.providers.wire import Json
from feedback_lab.errors import EpisodeError
from feedback_lab.types import Reply, Request

# Past this, Anthropic expects a reply to take longer than an idle connection survives.
_STREAM_ABOVE_TOKENS = 21_333


class HostedClient:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.module = importlib.import_module(model.provider)
        anthropic = model.provider == "anthropic"
        self.format = MESSAGES if anthropic else RESPONSES if model.api == "responses" else CHAT
        # Left to itself, OpenAI's raw call would also offer an admin key found in the environment.
        self._options = {} if anthropic else {"security": {"bearer_auth": True}}
        url = urlsplit(model.url)
        login = base64.b64encode(unquote(f"{url.username}:{url.password or ''}").encode()).decode()
        self.sdk = (self.module.AsyncAnthropic if anthropic else self.module.AsyncOpenAI)(
            api_key=api_key(model),
            base_url=url._replace(netloc=model.host, query="").geturl(),
            default_query=dict(parse_qsl(url.query)),
            default_headers={"Authorization": f"Basic {login}"} if url.username else None,
            # The SDKs would retry an empty account, and sleep for as long as a server says.
            max_retries=0,
            timeout=httpx2.Timeout(model.timeout, connect=min(model.timeout, 15)),
            http_client=self.module.DefaultAioHttpClient(),
        )
        # Given only a path, the SDK would join it to the base URL again on every call.
        self._url = str(self.sdk.base_url).removesuffix("/") + self.format.path

    async def complete(self, request: Request) -> Reply:
        body = self.format.body(self.model, request)
        try:
            if self.format is MESSAGES and body["max_tokens"] > _STREAM_ABOVE_TOKENS:
                return self.format.reply(self.model, await self._stream(body))
            # Raw bytes both ways spare the SDK's typed models, which take a third of its CPU time.
            content = json.dumps(body).encode()
            response = await self.sdk.post(self._url, content=content, cast_to=httpx2.Response, options=self._options)
        except (self.module.APIError, httpx2.HTTPError) as error:
            return self.reply_to_error(error)
        try:
            return self.format.reply(self.model, response.json())
        except ValueError:
            raise PassingFault(f"{self.model.id}: the reply is not JSON: {response.text[:200]}") from None

    def reply_to_error(self, error: Any) -> Reply:
        if isinstance(error, self.module.APIStatusError):
            return reply_or_raise(self.model, error.status_code, error.body, error.response.headers)
        cause = error.__cause__ or error
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            raise Unreachable(f"{self.model.id}: cannot connect to {self.model.host}")
        if isinstance(cause, httpx2.ReadTimeout):
            raise TimedOut(f"{self.model.id}: no reply within {self.model.timeout:g} s. Raise the model's timeout")
        if isinstance(error, self.module.APIConnectionError | httpx2.HTTPError):
            raise PassingFault(f"{self.model.id}: the connection failed ({type(cause).__name__})")
        raise EpisodeError(f"{self.model.id}: {error}")

    async def _stream(self, body: Json) -> Any:
        required = {name: body[name] for name in ("model", "max_tokens", "messages")}
        async with self.sdk.messages.stream(**required, extra_body=body) as stream:
            events = [event.type async for event in stream if event.type.startswith("message_")]
            if "message_stop" not in events:
                raise PassingFault(f"{self.model.id}: the stream ended early")
            return (await stream.get_final_message()).to_dict()

    async def close(self) -> None:
        await self.sdk.close()
