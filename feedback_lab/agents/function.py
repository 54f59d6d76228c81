"""The user's own agent as a model: any callable from messages to text, or one that edits a repository."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import pydantic

from feedback_lab.agents.command import CommandAgent
from feedback_lab.agents.framework import Framework
from feedback_lab.coding.workspace_agent import needs_a_copy, reply_from_a_copy
from feedback_lab.errors import EpisodeError, SetupError
from feedback_lab.models.model import Model, Provider
from feedback_lab.models.providers.http_errors import reply_or_raise
from feedback_lab.models.providers.message_parts import for_chat, with_parts
from feedback_lab.protocols import Client
from feedback_lab.support.user_code import call_plugin
from feedback_lab.types import JsonObject, Reply, Request


class Agent(Provider):
    refused_settings = (
        *("base_url", "api_key_env", "effort", "api", "token_limit_field"),
        *("temperature", "top_p", "max_tokens", "extra", "context", "headers"),
    )
    names_its_cost = True
    largest_image = largest_pdf = largest_request = 50_000_000

    def connect(self, model: Model) -> Client:
        assert model.function
        return _AgentClient(model, model.function)

    def missing(self, model: Model) -> str | None:
        problem = model.function.missing() if isinstance(model.function, CommandAgent) else None
        return problem and f"{model.id}: {problem}"


@dataclass
class _AgentClient:
    model: Model
    function: Callable[..., object]

    async def complete(self, request: Request) -> Reply:
        try:
            return self._as_reply(await self._answer(request))
        except Exception as error:
            # The SDKs and pydantic-ai all give a provider's error these two, also for an API that we do not read.
            if isinstance(status := getattr(error, "status_code", None), int) and hasattr(error, "body"):
                return reply_or_raise(self.model, status, error.body)
            raise

    async def _answer(self, request: Request) -> object:
        if request.working_copy:
            return await reply_from_a_copy(self.function, _messages_of(request), request.working_copy)
        if needs_a_copy(self.function):
            raise SetupError(
                f"agent {self.model.id} edits a workspace, so it can only be the actor of tasks that are repositories. "
                "Name another model for other tasks, and for any critic, history or judge that asks one."
            )
        if isinstance(self.function, Framework):
            reply = await self.function.attempt(request)
            # The library's cost comes from a price list, and the user's own price comes before any list.
            return replace(reply, cost=None) if self.model.price else reply
        return await call_plugin(self.function, _messages_of(request))

    def _as_reply(self, reply: object) -> Reply:
        name = self.model.id
        if isinstance(reply, str):
            return Reply(reply, estimated=True)
        if isinstance(reply, Reply):
            billed = reply.cost is not None
            if billed and not (isinstance(reply.cost, int | float) and 0 <= reply.cost < math.inf):
                raise EpisodeError(f"agent {name} returned the cost {reply.cost!r}. Give USD as a number, 0 or more.")
            return replace(reply, estimated=not (reply.input_tokens or reply.output_tokens or billed), billed=billed)
        if isinstance(reply, dict | list | pydantic.BaseModel):
            return Reply(pydantic.TypeAdapter(object).dump_json(reply, by_alias=True).decode(), estimated=True)
        fix = "Return the answer as text, a dict or a pydantic model."
        raise EpisodeError(f"agent {name} returned {type(reply).__name__}. {fix}")

    async def close(self) -> None:
        pass


def _messages_of(request: Request) -> list[JsonObject]:
    """Copies, since an agent may edit them. Files take the form of Chat Completions, which most libraries accept."""
    texts = [{"role": each["role"], "content": each["content"]} for each in request.messages]
    messages = with_parts(request, texts, for_chat)
    for message, state in zip(messages, request.states, strict=False):
        if state is not None and message["role"] == "assistant":
            message["state"] = copy.deepcopy(state)
    return messages
