"""What the adapters of agent frameworks share. Each is a model, and also a check: the framework's own validation."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Self

from feedback_lab.checks.check import Check
from feedback_lab.errors import EpisodeError
from feedback_lab.protocols import GradingContext
from feedback_lab.types import JsonObject, Message, Outcome, Reply, Request, Requirement


class Framework:
    """An attempt runs the framework up to its first output. Feedback goes back in place of its own retry message."""

    _given: tuple[Any, ...]
    """The user's objects."""

    async def attempt(self, request: Request) -> Reply:
        """The reply's state holds `rules()` under "rules", and the framework's objection or None under "retry"."""
        raise NotImplementedError

    async def validate(self, task: Sequence[Message], answer: str) -> str | None:
        """The framework's objection to an answer from elsewhere, with no call to a model."""
        raise NotImplementedError

    def rules(self) -> JsonObject:
        """Digests of what decides a verdict."""
        raise NotImplementedError

    def __call__(self, messages: Sequence[Message]) -> Awaitable[Reply]:
        return self.attempt(Request(tuple(messages)))

    async def objection(self, task: Sequence[Message], answer: str, state: object) -> str | None:
        # The state may be another agent's, whose validators demand something else.
        if isinstance(state, dict) and "retry" in state and self.rules().items() <= state.get("rules", {}).items():
            return None if state["retry"] is None else str(state["retry"])
        if not self._given:
            raise EpisodeError("a framework's agent cannot grade others' answers on a cluster. Run without --cluster.")
        return await self.validate(task, answer)

    def __getstate__(self) -> JsonObject:
        """Clients cannot be pickled. A cluster's workers pass its calls on, and read its verdicts from the states."""
        self.rules()
        return vars(self) | {"_given": ()}

    def __deepcopy__(self, memo: object) -> Self:
        return self


class OwnValidation(Check[Framework]):
    names_code = runs_users_code = True
    max_detail = None

    def __init__(self, adapt: Callable[[object], Framework]) -> None:
        self._adapt = adapt
        # Many tasks name one agent, and its validators are read once.
        self._adapters: dict[int, Framework] = {}

    def read(self, value: object) -> Framework:
        if id(value) not in self._adapters:
            self._adapters[id(value)] = self._adapt(value)
            # Taken now, before a call can change what the validators refer to.
            self._adapters[id(value)].rules()
        return self._adapters[id(value)]

    def describe(self, value: Framework) -> str:
        return "Passes the agent's output validation"

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        async def check_each() -> list[Outcome]:
            task, answer = context.task, context.answer
            found = [await each.value.objection(task.messages, answer, context.state) for each in requirements]
            return [Outcome(objection is None, objection or "") for objection in found]

        return await context.memo([requirements[0].check, context.answer, context.state], check_each, keep=False)
