"""The `pydantic_ai` check: an agent's own output type and output validators accept the answer."""

from collections.abc import Sequence

from feedback_lab.agents.pydantic_agent import PydanticAI
from feedback_lab.checks.check import Check
from feedback_lab.protocols import GradingContext
from feedback_lab.types import Outcome, Requirement


class AgentValidators(Check[PydanticAI]):
    names_code = runs_users_code = True
    max_detail = None

    def __init__(self) -> None:
        # Many tasks name one agent, and its validators are read once.
        self._adapters: dict[int, PydanticAI] = {}

    def read(self, value: object) -> PydanticAI:
        if id(value) not in self._adapters:
            self._adapters[id(value)] = value if isinstance(value, PydanticAI) else PydanticAI(value)
            # Taken now, before a call can change what the validators refer to.
            self._adapters[id(value)].rules()
        return self._adapters[id(value)]

    def describe(self, value: PydanticAI) -> str:
        return "Passes the agent's output validation"

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        async def check_each() -> list[Outcome]:
            task, answer = context.task, context.answer
            found = [await each.value.objection(task.messages, answer, context.state) for each in requirements]
            return [Outcome(objection is None, objection or "") for objection in found]

        return await context.memo(["pydantic_ai", context.answer, context.state], check_each, keep=False)
