"""How each prompt of an episode is made: by the arm's history strategy, afresh, or as it was recorded."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Protocol

from feedback_lab.loop.arm import Arm, NamedHistory, copied
from feedback_lab.loop.environment import Environment
from feedback_lab.loop.meter import Meter
from feedback_lab.protocols import CUT_OUT, HistoryContext, Turn
from feedback_lab.types import ANSWER_DROPPED, Message


class Prompt(NamedTuple):
    messages: Sequence[Message]
    revises: int | None = None
    """The attempt that it asks to revise, if that is not the latest one."""
    shared: Sequence[int] = ()
    """The lengths of its starts that other prompts repeat, which a provider can cache."""


class History(Protocol):
    def first_prompt(self) -> Prompt: ...

    async def next_prompt(self, turns: Sequence[Turn]) -> Prompt: ...


def history_of(arm: Arm, environment: Environment, meter: Meter) -> History:
    if arm.history:
        return ByStrategy(arm.history, environment, meter)
    return (AsRecorded if arm.recorded else Afresh)(environment.opening)


class Afresh:
    def __init__(self, opening: Sequence[Message]) -> None:
        self._opening = opening

    def first_prompt(self) -> Prompt:
        return Prompt(self._opening)

    async def next_prompt(self, turns: Sequence[Turn]) -> Prompt:
        return Prompt(self._opening)


class AsRecorded(Afresh):
    async def next_prompt(self, turns: Sequence[Turn]) -> Prompt:
        messages = list(self._opening)
        for turn in turns:
            messages += [{"role": "assistant", "content": turn.answer}, {"role": "user", "content": turn.feedback}]
        return Prompt(messages)


class ByStrategy:
    def __init__(self, strategy: NamedHistory, environment: Environment, meter: Meter) -> None:
        self._strategy, self._environment, self._meter = strategy, environment, meter
        self._shared: list[int] = []

    def first_prompt(self) -> Prompt:
        return self._prompt(self._environment.opening, 1, None)

    async def next_prompt(self, turns: Sequence[Turn]) -> Prompt:
        environment, ask = self._environment, self._meter.ask_as("history", len(turns))
        context = HistoryContext(copied(environment.opening), tuple(turns), ask, environment.conversation.revise_note)
        history = await self._meter.watching("history", len(turns), partial(self._strategy, context))
        if len(history) > 1 and history[-2]["content"] == CUT_OUT:
            self._meter.incidents.append(ANSWER_DROPPED)
        if (number := self._strategy.goes_back_to(context.turns)) is None:
            return self._prompt(history, len(turns) + 1, environment.revised_attempt(history, turns))
        environment.go_back_to(number)
        return self._prompt(history, len(turns) + 1, number if number < len(turns) else None)

    def _prompt(self, history: Sequence[Message], number: int, revises: int | None) -> Prompt:
        conversation, verbatim = self._environment.conversation, self._strategy.verbatim_turns
        messages = conversation.prompt(self._environment.opening, history, number)
        # Where the last prompt ended is read from the provider's cache, and where this one ends is written to it.
        self._shared = self._shared[-1:] if number - 1 <= verbatim else []
        if number < conversation.k and number <= verbatim:
            self._shared.append(conversation.lasting_length(messages, number))
        return Prompt(self._environment.with_state(messages), revises, tuple(self._shared))
