"""A gateway on loopback, for a command or a library that the hook cannot reach. It lasts for one attempt.

Its token stands in for the API key, which stays in this process. It passes on only calls to a model, and only to the
address that the environment gives for the provider.
"""

import asyncio
import hmac
import os
import re
import secrets
import socket
from typing import TYPE_CHECKING, Literal

from feedback_lab.calls.own.reading import body_of_a_model_call
from feedback_lab.calls.own.sending import JSON, error_reply
from feedback_lab.calls.own.watch import Watch, current
from feedback_lab.errors import InputError
from feedback_lab.models.providers import BUILT_IN
from feedback_lab.types import HttpReply, HttpRequest

if TYPE_CHECKING:
    from aiohttp import web

_PATHS = {"openai": ("/chat/completions", "/responses", "/embeddings"), "anthropic": ("/v1/messages",)}
_NOT_PASSED_ON = re.compile(
    r"host|authorization|x-api-key|content-.*|accept-encoding|connection|transfer-encoding|expect"
)
_AUTH_TOKEN = "ANTHROPIC_AUTH_TOKEN"
_LARGEST_REQUEST = 100_000_000


def gateway(provider: Literal["openai", "anthropic"] = "openai") -> dict[str, str]:
    """The `base_url` and `api_key` through which a client's calls are metered, stored and replayed.

    Call it inside your agent, check, critic or history strategy, each time. Anywhere else it is empty.
    """
    if provider not in _PATHS:
        raise InputError(f'gateway() takes "openai" or "anthropic", not {provider!r}.')
    if not isinstance(watch := current.get(), Watch) or watch.is_over:
        return {}
    server = _servers.get(watch) or _servers.setdefault(watch, _Server(watch))
    return {"base_url": f"{server.url}/{provider}" + "/v1" * (provider == "openai"), "api_key": server.token}


def serves(url: str) -> bool:
    return any(url.startswith(f"{server.url}/") for server in list(_servers.values()))


def environment_of_a_command() -> dict[str, str]:
    """A provider with neither a key nor an address is left alone, since the command may have its own way to sign in."""
    variables = dict(os.environ)
    for provider in ("openai", "anthropic"):
        key, *addresses = _variables_of(provider)
        if any(map(variables.get, [key, *addresses])) and (ours := gateway(provider)):
            variables |= {key: ours["api_key"], **dict.fromkeys(addresses, ours["base_url"])}
    if variables.get(_AUTH_TOKEN):
        ours = gateway("anthropic")
        variables |= {_AUTH_TOKEN: ours["api_key"], "ANTHROPIC_BASE_URL": ours["base_url"]}
    unproxied = variables.get("no_proxy") or variables.get("NO_PROXY")
    return variables | dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, [unproxied, "127.0.0.1"])))


def _variables_of(provider: str) -> list[str]:
    """The key's, the address's, and an older name of the address's that some libraries read."""
    return [f"{provider.upper()}_{ending}" for ending in ("API_KEY", "BASE_URL", "API_BASE")]


class _Server:
    def __init__(self, watch: Watch) -> None:
        # It listens at once, in any thread, and what connects waits until the run's event loop serves it.
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url, self.token = f"http://127.0.0.1:{self._socket.getsockname()[1]}", secrets.token_urlsafe(24)
        self._started = asyncio.run_coroutine_threadsafe(self._start(watch), watch.loop)
        watch.cleanup.push_async_callback(self._stop, watch)

    async def _start(self, watch: Watch) -> "web.ServerRunner":
        from aiohttp import web

        async def handle(request: web.BaseRequest) -> web.Response:
            reply = await self._answer(watch, request)
            return web.Response(status=reply.status, headers=reply.headers, body=reply.text.encode())

        runner = web.ServerRunner(web.Server(handle, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, self._socket).start()
        return runner

    async def _stop(self, watch: Watch) -> None:
        del _servers[watch]
        await (await asyncio.wrap_future(self._started)).cleanup()

    async def _answer(self, watch: Watch, request: "web.BaseRequest") -> HttpReply:
        given = [request.headers.get("x-api-key", ""), request.headers.get("authorization", "").removeprefix("Bearer ")]
        if not any(hmac.compare_digest(each.encode(errors="replace"), self.token.encode()) for each in given):
            return error_reply(401, "This gateway needs the attempt's token, which stands in for the API key.")
        provider, _, path = request.path.removeprefix("/").partition("/")
        # Libraries differ in whether an address ends with the version.
        path = "/v1" * (provider == "anthropic") + f"/{path}".removeprefix("/v1")
        content = await request.clone(client_max_size=_LARGEST_REQUEST).read()
        is_served = request.method == "POST" and path in _PATHS.get(provider, ())
        if not (is_served and (body := body_of_a_model_call(path, content))) or body.get("background"):
            return error_reply(404, f"This gateway passes on only direct calls to a model, and not {request.path}.")
        key, *addresses = (os.environ.get(name, "").strip() for name in _variables_of(provider))
        root = next(filter(None, addresses), BUILT_IN[provider].default_url).rstrip("/")
        headers = {
            name.lower(): value for name, value in request.headers.items() if not _NOT_PASSED_ON.fullmatch(name.lower())
        }
        if provider == "anthropic" and (token := os.environ.get(_AUTH_TOKEN, "").strip()):
            headers["authorization"] = f"Bearer {token}"
        if key:
            headers |= {"authorization": f"Bearer {key}"} if provider == "openai" else {"x-api-key": key}
        reply = await watch.answer(HttpRequest(root + path, headers | {"content-type": JSON}, content, body))
        return reply or error_reply(400, "The run has stopped.")


_servers: dict[Watch, _Server] = {}
