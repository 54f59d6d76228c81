"""One open client for each model, made by its provider on first use."""

from contextlib import ExitStack

from feedback_lab.calls.model import Model
from feedback_lab.errors import EpisodeError, SetupError
from feedback_lab.protocols import Client
from feedback_lab.support.fingerprint import keeping_fingerprint
from feedback_lab.support.plugins import errors_of
from feedback_lab.types import Reply, Request


class Clients:
    def __init__(self) -> None:
        self._open: dict[str, Client] = {}
        self._in_use = ExitStack()

    def of(self, model: Model) -> Client:
        if model.identity not in self._open:
            if model.users_code:
                self._in_use.enter_context(keeping_fingerprint(model.users_code))
            with errors_of(f"the provider {model.provider}", SetupError):
                self._open[model.identity] = model.service.connect(model)
        return self._open[model.identity]

    async def complete(self, model: Model, request: Request) -> Reply:
        with errors_of(f"the provider {model.provider}"):
            reply: object = await self.of(model).complete(request)
        if not isinstance(reply, Reply):
            raise EpisodeError(f"the provider {model.provider} returned {type(reply).__name__}. Return a Reply.")
        return reply

    async def close(self) -> None:
        with self._in_use, errors_of("a provider's close()"):
            for client in self._open.values():
                await client.close()
