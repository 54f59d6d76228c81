"""One open client for each model, made by its provider on first use."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from feedback_lab.errors import EpisodeError, SetupError
from feedback_lab.models.model import Model
from feedback_lab.protocols import Client
from feedback_lab.store.state import checked_state
from feedback_lab.support.fingerprint.snapshots import unchanged_by_use
from feedback_lab.support.user_code import errors_of, guarded
from feedback_lab.types import Reply, Request


class Clients:
    def __init__(self) -> None:
        self._open: dict[str, Client] = {}
        self._in_use = ExitStack()

    def of(self, model: Model) -> Client:
        if model.identity not in self._open:
            if model.users_code:
                self._in_use.enter_context(unchanged_by_use(model.users_code))
            with errors_of(f"the provider {model.provider}", SetupError):
                self._open[model.identity] = model.service.connect(model)
        return self._open[model.identity]

    async def complete(self, model: Model, request: Request) -> Reply:
        reply: object
        name = f"agent {model.id}" if model.function else f"the provider {model.provider}"
        if model.users_code:
            reply = await guarded(name, partial(self.of(model).complete, request), model.timeout, notice=False)
        else:
            with errors_of(name):
                reply = await self.of(model).complete(request)
        if not isinstance(reply, Reply):
            raise EpisodeError(f"the provider {model.provider} returned {type(reply).__name__}. Return a Reply.")
        return reply if reply.state is None else replace(reply, state=checked_state(reply.state, name))

    async def close(self) -> None:
        with self._in_use, errors_of("a provider's close()"):
            for client in self._open.values():
                await client.close()
