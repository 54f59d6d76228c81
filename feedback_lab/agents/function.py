"""The user's own agent as a model: any callable from messages to text, or one that edits a repository."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import pydantic

from feedback_lab.agents.pydantic_agent import PydanticAI
from feedback_lab.coding.command_agent import CommandAgent
from feedback_lab.coding.workspace_agent import needs_a_copy, reply_from_a_copy
from feedback_lab.errors import EpisodeError, SetupError
from feedback_lab.models.model import Model, Provider
from feedback_lab.protocols import Client
from feedback_lab.support.user_code import call_plugin
from feedback_lab.types import Reply, Request


class Agent(Provider):
    refused_settings = (
        *("base_url", "api_key_env", "effort", "api", "token_limit_field"),
        *("temperature", "top_p", "max_tokens", "extra", "context", "headers"),
    )
    names_its_cost = True

    def connect(self, model: Model) -> Client:
        assert model.function
        return _AgentClient(model.id, model.function, model.price is not None)

    def missing(self, model: Model) -> str | None:
        problem = model.function.missing() if isinstance(model.function, CommandAgent) else None
        return problem and f"{model.id}: {problem}"


@dataclass
class _AgentClient:
    name: str
    function: Callable[..., object]
    has_price: bool

    async def complete(self, request: Request) -> Reply:
        # Copies, since an agent that appends to its messages would rewrite other arms' prompts.
        messages: list[dict[str, object]] = [dict(message) for message in request.messages]
        for message, state in zip(messages, request.states, strict=False):
            if state is not None and message["role"] == "assistant":
                message["state"] = copy.deepcopy(state)
        reply: object
        if request.working_copy:
            reply = await reply_from_a_copy(self.function, messages, request.working_copy)
        elif needs_a_copy(self.function):
            raise SetupError(
                f"agent {self.name} edits a workspace, so it can only be the actor of tasks that are repositories. "
                "Name another model for other tasks, and for any critic, history or judge that asks one."
            )
        elif isinstance(self.function, PydanticAI):
            reply = await self.function(messages, revising=bool(request.states))
            # The library's cost comes from a price list, and the user's own price comes before any list.
            reply = replace(reply, cost=None) if self.has_price else reply
        else:
            reply = await call_plugin(self.function, messages)
        if isinstance(reply, str):
            return Reply(reply, estimated=True)
        if isinstance(reply, Reply):
            billed = reply.cost is not None
            if billed and not (isinstance(reply.cost, int | float) and 0 <= reply.cost < math.inf):
                raise EpisodeError(
                    f"agent {self.name} returned the cost {reply.cost!r}. Give USD as a number, 0 or more."
                )
            return replace(reply, estimated=not (reply.input_tokens or reply.output_tokens or billed), billed=billed)
        if isinstance(reply, dict | list | pydantic.BaseModel):
            return Reply(pydantic.TypeAdapter(object).dump_json(reply, by_alias=True).decode(), estimated=True)
        fix = "Return the answer as text, a dict or a pydantic model."
        raise EpisodeError(f"agent {self.name} returned {type(reply).__name__}. {fix}")

    async def close(self) -> None:
        pass
