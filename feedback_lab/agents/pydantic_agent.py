"""A pydantic-ai Agent as a model. The library is imported only when there is an agent to run."""

import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Self

from feedback_lab.agents.framework import Framework
from feedback_lab.errors import InputError
from feedback_lab.support.fingerprint.snapshots import code_digest
from feedback_lab.support.values import shown
from feedback_lab.types import JsonObject, Message, Reply, Request


def is_pydantic_agent(value: object) -> bool:
    # Whoever holds an agent has imported the library already.
    library = sys.modules.get("pydantic_ai.agent")
    return library is not None and isinstance(value, library.AbstractAgent)


class PydanticAI(Framework):
    """An agent with its `deps`, or with `make_deps`, which makes them from the prompt for each attempt."""

    def __init__(self, agent: Any, deps: object = None, *, make_deps: Callable[[str], object] | None = None) -> None:
        if not is_pydantic_agent(agent):
            raise InputError(f'must name a pydantic-ai Agent, as in "app.py:agent", not {shown(agent)}.')
        if deps is not None and make_deps:
            raise InputError("PydanticAI takes deps or make_deps, not both. Remove one.")
        self._given = (agent, deps, make_deps)

    @classmethod
    def of(cls, value: object) -> Self:
        return value if isinstance(value, cls) else cls(value)

    @property
    def agent(self) -> Any:
        return self._given[0]

    def deps_for(self, prompt: str) -> object:
        _, deps, make_deps = self._given
        return make_deps(prompt) if make_deps else deps

    # These two digests tell whether two runs graded alike. Baselines hold them under these names.
    @cached_property
    def cached_validators(self) -> str:
        agent = self.agent
        while hasattr(agent, "wrapped"):
            agent = agent.wrapped
        return code_digest((self.agent.output_type, getattr(agent, "_output_validators", agent)))

    @cached_property
    def cached_deps(self) -> str:
        return code_digest(self._given[1:]) if any(each is not None for each in self._given[1:]) else ""

    def rules(self) -> JsonObject:
        """What decides a verdict. An agent that is named without deps accepts a verdict reached with any."""
        return {"validators": self.cached_validators} | ({"deps": self.cached_deps} if self.cached_deps else {})

    async def attempt(self, request: Request) -> Reply:
        from feedback_lab.agents import pydantic_run

        return await pydantic_run.attempt(self.agent, self.deps_for, request, self.rules())

    async def validate(self, task: Sequence[Message], answer: str) -> str | None:
        from feedback_lab.agents import pydantic_run

        return await pydantic_run.objection(self.agent, self.deps_for, Request(tuple(task)), answer)
