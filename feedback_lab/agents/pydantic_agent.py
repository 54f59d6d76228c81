"""A pydantic-ai Agent as a model. The library is imported only when there is an agent to run."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.support.fingerprint import snapshot
from feedback_lab.support.values import shown
from feedback_lab.types import JsonObject, Reply


def is_pydantic_agent(value: object) -> bool:
    # Whoever holds an agent has imported the library already.
    library = sys.modules.get("pydantic_ai.agent")
    return library is not None and isinstance(value, library.AbstractAgent)


class PydanticAI:
    """An agent with its `deps`, or with `make_deps`, which makes them from the prompt for each attempt."""

    def __init__(self, agent: Any, deps: object = None, *, make_deps: Callable[[str], object] | None = None) -> None:
        if not is_pydantic_agent(agent):
            raise InputError(f'must name a pydantic-ai Agent, as in "app.py:agent", not {shown(agent)}.')
        if deps is not None and make_deps:
            raise InputError("PydanticAI takes deps or make_deps, not both. Remove one.")
        # In a tuple, since a fingerprint skips attributes of ours that look generated, such as a long id.
        self._given = (agent, deps, make_deps)

    def __getstate__(self) -> JsonObject:
        """An agent cannot be pickled. A cluster's workers pass its calls on, and read its verdicts from the states."""
        self.rules()
        return vars(self) | {"_given": (None, None, None)}

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def agent(self) -> Any:
        if self._given[0] is None:
            raise EpisodeError("a pydantic-ai agent cannot grade others' answers on a cluster. Run without --cluster.")
        return self._given[0]

    def deps_for(self, prompt: str) -> object:
        _, deps, make_deps = self._given
        return make_deps(prompt) if make_deps else deps

    # These two digests tell whether two runs graded alike. Their names keep them out of the keys of calls.
    @cached_property
    def cached_validators(self) -> str:
        agent = self.agent
        while hasattr(agent, "wrapped"):
            agent = agent.wrapped
        return snapshot((self.agent.output_type, getattr(agent, "_output_validators", agent))).digest

    @cached_property
    def cached_deps(self) -> str:
        return snapshot(self._given[1:]).digest if any(each is not None for each in self._given[1:]) else ""

    def rules(self) -> JsonObject:
        """What decides a verdict. An agent that is named without deps accepts a verdict reached with any."""
        return {"validators": self.cached_validators} | ({"deps": self.cached_deps} if self.cached_deps else {})

    async def __call__(self, messages: Sequence[Mapping[str, Any]], *, revising: bool = False) -> Reply:
        """One attempt. `revising` says that the last assistant message is an answer, and not part of the task."""
        from feedback_lab.agents import pydantic_run

        return await pydantic_run.attempt(self.agent, self.deps_for, messages, self.rules(), revising=revising)

    async def objection(self, messages: Sequence[Mapping[str, Any]], answer: str, state: object) -> str | None:
        """The library's retry text for this answer to the task's `messages`, or None if the agent accepts it."""
        # The state may be another agent's, whose validators demand something else.
        if isinstance(state, dict) and "retry" in state and self.rules().items() <= state.get("rules", {}).items():
            return None if state["retry"] is None else str(state["retry"])
        from feedback_lab.agents import pydantic_run

        return await pydantic_run.objection(self.agent, self.deps_for, messages, answer)
