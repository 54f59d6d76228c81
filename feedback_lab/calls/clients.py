"""One open client for each model, made by its provider on first use."""

import math
from contextlib import ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from feedback_lab.calls.own.sending import as_transient, send_own
from feedback_lab.calls.own.watch import unwatched
from feedback_lab.errors import EpisodeError, SetupError
from feedback_lab.models.model import Model
from feedback_lab.protocols import Client
from feedback_lab.store.state import checked_state
from feedback_lab.support.fingerprint.snapshots import unchanged_by_use
from feedback_lab.support.stopwatch import Stopwatch, off_the_clock
from feedback_lab.support.user_code import TIMEOUT, errors_of, guarded
from feedback_lab.types import HttpReply, HttpRequest, Reply, Request

if TYPE_CHECKING:
    import httpx2


class Clients:
    def __init__(self) -> None:
        self._open: dict[str, Client] = {}
        self._in_use = ExitStack()
        self._http: httpx2.AsyncClient | None = None

    def of(self, model: Model) -> Client:
        if model.identity not in self._open:
            if model.own_provider:
                self._in_use.enter_context(unchanged_by_use(model.own_provider))
            with errors_of(f"the provider {model.provider}", SetupError), off_the_clock():
                self._open[model.identity] = model.service.connect(model)
        return self._open[model.identity]

    async def complete(self, model: Model, request: Request) -> Reply:
        with Stopwatch() as stopwatch:
            reply = await self._complete(model, request)
        if isinstance(reply.seconds, int | float) and 0 <= reply.seconds < math.inf:
            return reply
        return replace(reply, seconds=round(stopwatch.used(), 3))

    async def _complete(self, model: Model, request: Request) -> Reply:
        if request.http:
            return await send_own(model, request, request.http.send or self._send_http)
        reply: object
        name = f"agent {model.id}" if model.function else f"the provider {model.provider}"
        with nullcontext() if model.function else unwatched():
            if model.users_code:
                reply = await guarded(name, partial(self.of(model).complete, request), model.timeout, notice=False)
            else:
                with errors_of(name):
                    reply = await self.of(model).complete(request)
        if not isinstance(reply, Reply):
            raise EpisodeError(f"the provider {model.provider} returned {type(reply).__name__}. Return a Reply.")
        return reply if reply.state is None else replace(reply, state=checked_state(reply.state, name))

    async def _send_http(self, http: HttpRequest) -> HttpReply:
        """For a command's request, or one from a cluster's worker."""
        import httpx2

        self._http = self._http or httpx2.AsyncClient(
            timeout=httpx2.Timeout(TIMEOUT, connect=15), limits=httpx2.Limits()
        )
        with unwatched(), as_transient(httpx2, http):
            response = await self._http.post(http.url, headers=http.headers, content=http.content)
        return HttpReply(response.status_code, dict(response.headers), response.text)

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()
        with self._in_use, errors_of("a provider's close()"):
            for client in self._open.values():
                await client.close()
