"""Calls through the official anthropic and openai SDKs, which are built alike."""

import base64
import gc
import json
import os
import re
import socket
import ssl
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, cast
from urllib.parse import parse_qsl, unquote, urlsplit

import aiohttp
import httpx2

from feedback_lab.errors import EpisodeError, LabError, RunStopped, SetupError, TimedOut, TransientError, Unreachable
from feedback_lab.models.model import Model
from feedback_lab.models.providers.http_errors import RefusedSetting, read_refusal, reply_or_raise
from feedback_lab.models.providers.message_parts import without_moved_turns
from feedback_lab.models.providers.wire_format import WireFormat
from feedback_lab.types import HttpReply, JsonObject, Reply, Request

# What we add to a request but can do without, by the words with which a server refuses it.
_OPTIONAL = {
    "schema": re.compile(
        r"response_format|json_schema|output_config\.format|text\.format|structured.output", re.IGNORECASE
    ),
    "cache": re.compile(r"prompt_cache|cache_control"),
    "store": re.compile(r"\bstore\b"),
    "tool_choice": re.compile(r"tool_choice"),
    # Newer Claude models tie their reasoning to all that came before it, which a history may have changed.
    "moved reasoning": re.compile(r"different conversation|`?thinking`? block", re.IGNORECASE),
}
_CONNECTION_FAULTS = (httpx2.HTTPError, aiohttp.ClientError, ssl.SSLError)
# The values of the SDKs' own transport. macOS calls the idle time TCP_KEEPALIVE.
_KEEP_ALIVE = {"TCP_KEEPIDLE": 60, "TCP_KEEPALIVE": 60, "TCP_KEEPINTVL": 60, "TCP_KEEPCNT": 5}


def _import_sdk(package: str) -> ModuleType:
    """On first use, since it takes seconds. The collector would add a third, walking classes that are never freed."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        return import_module(package)
    finally:
        if collecting:
            gc.enable()


def _trusted_certificates() -> ssl.SSLContext:
    """Reading them takes a tenth of a second, so clients share them until their variables or the named file change."""
    file, folder = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    return _ssl_context(file and Path(file).read_bytes(), folder)


@lru_cache(maxsize=1)
def _ssl_context(*cache_key: object) -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def load_sdk(package: str) -> None:
    _import_sdk(package)
    _trusted_certificates()


def _session(transport: Any) -> aiohttp.ClientSession:
    """As the SDKs' aiohttp transport would make it, but with TCP keep-alive. Without that, a NAT drops slow calls."""
    connector = aiohttp.TCPConnector(
        ssl=transport.ssl_context,
        limit=transport.limits.max_connections,
        keepalive_timeout=transport.limits.keepalive_expiry,
        socket_factory=_socket,
    )
    # A load balancer may set a cookie, and aiohttp's default drops those of a server that is named by its address.
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.CookieJar(unsafe=True))


def _socket(address: aiohttp.AddrInfoType) -> socket.socket:
    made = socket.socket(*address[:3])
    made.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEP_ALIVE.items():
        if hasattr(socket, name):
            made.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return made


def _cause_of(error: BaseException) -> BaseException:
    """The SDKs wrap httpx's errors, which wrap aiohttp's. Only those tell whether a connection was ever made."""
    return error if isinstance(error, aiohttp.ClientError) or not error.__cause__ else _cause_of(error.__cause__)


class ErrorStatus(Exception):
    """For a request that did not go through the SDK."""

    def __init__(self, reply: HttpReply) -> None:
        self.reply = reply


class SdkClient:
    sign_in = ""
    """What to do about refused credentials, if that is more than checking the key."""

    def __init__(
        self,
        model: Model,
        package: str,
        client_class: str,
        wire: WireFormat,
        settings: Mapping[str, object] | None = None,
        *,
        url: str = "",
        own_headers: bool = False,
    ) -> None:
        """`settings` go to the SDK's client in place of the key. With `own_headers`, the SDK's variables apply."""
        self.model, self.format = model, wire
        self._refused: set[str] = set()
        self.module = _import_sdk(package)
        parts = urlsplit(url or model.url)
        login = base64.b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
        headers = ({"Authorization": f"Basic {login}"} if parts.username else {}) | model.filled_headers
        self.http: httpx2.AsyncClient = self.module.DefaultAioHttpClient(verify=_trusted_certificates())
        # The client makes a transport for each proxy in the environment too, and has no option that reaches them.
        transports: list[Any] = [self.http._transport, *self.http._mounts.values()]
        for transport in filter(None, transports):
            transport.client = partial(_session, transport)
        self.sdk = getattr(self.module, client_class)(
            **({"api_key": model.api_key} if settings is None else settings),
            base_url=parts._replace(netloc=model.host, query="").geturl(),
            default_query=dict(parse_qsl(parts.query)),
            default_headers=headers,
            # The SDKs would retry an empty account, and sleep for as long as a server says.
            max_retries=0,
            timeout=httpx2.Timeout(model.timeout, connect=min(model.timeout, 15)),
            http_client=self.http,
        )
        if not own_headers:
            # The SDKs add these from the environment, and have no option to leave them out.
            self.sdk._custom_headers = headers
            self.sdk.organization = self.sdk.project = None
        # Given only a path, the SDK would join it to the base URL again on every call.
        self.url = str(self.sdk.base_url).removesuffix("/") + self.format.path

    def body(self, request: Request, *, in_a_batch: bool = False) -> JsonObject:
        # A batch runs its calls in any order, over hours, so no mark is sure to be read before it expires.
        model = replace(self.model, cache=False) if in_a_batch or "cache" in self._refused else self.model
        if "schema" in self._refused and not request.output:
            request = replace(request, schema=None)
        # A batch cannot be corrected after a refusal.
        if "moved reasoning" in self._refused or (in_a_batch and self.format.path.endswith("/messages")):
            request = without_moved_turns(request)
        body = self.format.body(model, request)
        for name in self._refused & {"store", "tool_choice"} - self.model.extra.keys():
            body.pop(name, None)
        return body

    async def complete(self, request: Request) -> Reply:
        body = self.body(request)
        try:
            try:
                return self.format.reply(self.model, await self.post(body))
            except (self.module.APIError, ErrorStatus, *_CONNECTION_FAULTS) as error:
                return self._reply_to_error(error)
        except (RefusedSetting, EpisodeError) as refusal:
            self._refused |= {
                name for name, words in _OPTIONAL.items() if words.search(str(refusal).rpartition("HTTP 4")[2])
            }
            if self.body(request) == body:
                raise
        return await self.complete(request)

    async def send(self, body: JsonObject) -> bytes:
        # Raw bytes both ways spare the SDK's typed models, which take a third of its CPU time.
        content = json.dumps(body).encode()
        return cast(bytes, (await self.sdk.post(self.url, content=content, cast_to=httpx2.Response)).content)

    async def post(self, body: JsonObject) -> JsonObject:
        return self.parsed(await self.send(body))

    def parsed(self, content: bytes) -> JsonObject:
        try:
            return cast(JsonObject, json.loads(content))
        except ValueError:
            start = content.decode(errors="replace")[:200]
            raise TransientError(f"{self.model.id}: the reply is not JSON: {start}") from None

    @contextmanager
    def batch_errors(self) -> Iterator[None]:
        """An error of the batch API itself is either transient or stops the run."""
        try:
            yield
        except (AttributeError, json.JSONDecodeError):
            # The SDKs hand on a proxy's page, or half a reply, as if it were the object that they promised.
            raise TransientError(f"{self.model.id}: the batch API's reply cannot be read") from None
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
            return reply_or_raise(self.model, error.status_code, error.body, error.response.headers, self.sign_in)
        if isinstance(error, ErrorStatus):
            return read_refusal(self.model, error.reply, self.sign_in)
        cause = _cause_of(error)
        if "CERTIFICATE_VERIFY_FAILED" in "".join(traceback.format_exception(error)):
            fix = "If your company signs its own, set SSL_CERT_FILE to the file with its root certificate."
            raise SetupError(f"{self.model.id}: the certificate of {self.model.host} is not trusted. {fix}")
        if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            raise Unreachable(f"{self.model.id}: cannot connect to {self.model.host}")
        if isinstance(cause, aiohttp.SocketTimeoutError):
            raise TimedOut(f"{self.model.id}: no reply within {self.model.timeout:g} s. Raise the model's timeout")
        if isinstance(error, (self.module.APIConnectionError, *_CONNECTION_FAULTS)):
            raise TransientError(f"{self.model.id}: the connection failed ({type(cause).__name__})")
        raise EpisodeError(f"{self.model.id}: {error}")

    async def close(self) -> None:
        await self.sdk.close()
