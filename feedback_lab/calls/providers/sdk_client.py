"""Calls through the official anthropic and openai SDKs, which are built alike."""

import base64
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import ClassVar, cast
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx2

from feedback_lab.calls.model import Model
from feedback_lab.calls.providers.http_errors import reply_or_raise
from feedback_lab.calls.providers.wire_format import WireFormat
from feedback_lab.errors import EpisodeError, LabError, RunStopped, SetupError, TimedOut, TransientError, Unreachable
from feedback_lab.types import JsonObject, Reply, Request


class SdkClient:
    options: ClassVar[Mapping[str, object]] = {}

    def __init__(self, model: Model, package: str, client_class: str, wire: WireFormat) -> None:
        self.model, self.format = model, wire
        # Imported here because each SDK takes a second or two to load.
        self.module = import_module(package)
        url = urlsplit(model.url)
        login = base64.b64encode(unquote(f"{url.username}:{url.password or ''}").encode()).decode()
        headers = {"Authorization": f"Basic {login}"} if url.username else {}
        self.sdk = getattr(self.module, client_class)(
            api_key=model.api_key,
            base_url=url._replace(netloc=model.host, query="").geturl(),
            default_query=dict(parse_qsl(url.query)),
            default_headers=headers,
            # The SDKs would retry an empty account, and sleep for as long as a server says.
            max_retries=0,
            timeout=httpx2.Timeout(model.timeout, connect=min(model.timeout, 15)),
            http_client=self.module.DefaultAioHttpClient(),
        )
        if model.is_third_party:
            # The SDKs add these from the environment, and have no option to leave them out.
            self.sdk._custom_headers = headers
            self.sdk.organization = self.sdk.project = None
        # Given only a path, the SDK would join it to the base URL again on every call.
        self._url = str(self.sdk.base_url).removesuffix("/") + self.format.path

    async def complete(self, request: Request) -> Reply:
        try:
            return self.format.reply(self.model, await self.post(self.format.body(self.model, request)))
        except (self.module.APIError, httpx2.HTTPError) as error:
            return self._reply_to_error(error)

    async def post(self, body: JsonObject) -> JsonObject:
        # Raw bytes both ways spare the SDK's typed models, which take a third of its CPU time.
        content = json.dumps(body).encode()
        response = await self.sdk.post(self._url, content=content, cast_to=httpx2.Response, options=self.options)
        try:
            return cast(JsonObject, response.json())
        except ValueError:
            raise TransientError(f"{self.model.id}: the reply is not JSON: {response.text[:200]}") from None

    @contextmanager
    def batch_errors(self) -> Iterator[None]:
        """An error of the batch API itself is either transient or stops the run."""
        try:
            yield
        except (self.module.APIError, httpx2.HTTPError) as error:
            try:
                self._reply_to_error(error)
            except SetupError as refusal:
                advice = "If this server has no batch API, set batch = false in the model's table."
                raise SetupError(f"{refusal} {advice}") from None
            except EpisodeError:
                pass
            raise RunStopped(f"{self.model.id}: the batch API refused a request: {error}") from None

    def batch_result(self, status: int, body: JsonObject) -> Reply | LabError:
        try:
            return self.format.reply(self.model, body) if status == 200 else reply_or_raise(self.model, status, body)
        except LabError as error:
            return error

    def _reply_to_error(self, error: Exception) -> Reply:
        if isinstance(error, self.module.APIStatusError):
            return reply_or_raise(self.model, error.status_code, error.body, error.response.headers)
        cause = error.__cause__ or error
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            raise Unreachable(f"{self.model.id}: cannot connect to {self.model.host}")
        if isinstance(cause, httpx2.ReadTimeout):
            raise TimedOut(f"{self.model.id}: no reply within {self.model.timeout:g} s. Raise the model's timeout")
        if isinstance(error, self.module.APIConnectionError | httpx2.HTTPError):
            raise TransientError(f"{self.model.id}: the connection failed ({type(cause).__name__})")
        raise EpisodeError(f"{self.model.id}: {error}")

    async def close(self) -> None:
        await self.sdk.close()
