"""The user's own agent as a model: any callable from messages to text."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any

from feedback_lab.errors import EpisodeError, LabError
from feedback_lab.support.fingerprint import keeping_fingerprint
from feedback_lab.support.plugins import call_plugin, describe_exception
from feedback_lab.types import Reply, Request


@dataclass
class AgentClient:
    name: str
    function: Callable[..., Any]
    _in_use: ExitStack = field(default_factory=ExitStack)

    def __post_init__(self) -> None:
        self._in_use.enter_context(keeping_fingerprint(self.function))

    async def complete(self, request: Request) -> Reply:
        try:
            # Copies, since an agent that appends to its messages would rewrite other arms' prompts.
            reply = await call_plugin(self.function, [dict(message) for message in request.messages])
        except LabError:
            raise
        except (Exception, SystemExit) as error:
            raise EpisodeError(f"agent {self.name} raised {describe_exception(error)}") from error
        if isinstance(reply, str):
            return Reply(reply, estimated=True)
        if isinstance(reply, Reply):
            return replace(reply, estimated=not (reply.input_tokens or reply.output_tokens or reply.cost is not None))
        raise EpisodeError(f"agent {self.name} returned {type(reply).__name__}. Return the answer as text.")

    async def close(self) -> None:
        self._in_use.close()
