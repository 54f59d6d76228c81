"""How each prompt of an episode is made: by the arm's history strategy, afresh, or as it was recorded."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from feedback_lab.loop.arm import Arm, NamedHistory, copied
from feedback_lab.loop.environment import Environment
from feedback_lab.loop.meter import Meter
from feedback_lab.protocols import CUT_OUT, HistoryContext, Turn
from feedback_lab.support.user_code import is_built_in
from feedback_lab.types import ANSWER_DROPPED, Message


class Prompt(NamedTuple):
    messages: Sequence[Message]
    revises: int | None = None
    """The attempt that it asks to revise, if that is not the latest one."""
    shared: Sequence[int] = ()
    """The lengths of its starts that other prompts repeat, which a provider can cache."""


class Prompter:
    def __init__(self, arm: Arm, environment: Environment, meter: Meter) -> None:
        self._arm, self._environment, self._meter = arm, environment, meter
        self._shared: list[int] = []

    def first_prompt(self) -> Prompt:
        strategy, opening = self._arm.history, self._environment.opening
        return self._laid_out(strategy, opening, 1, None) if strategy else Prompt(opening)

    async def next_prompt(self, turns: Sequence[Turn]) -> Prompt:
        if self._arm.history:
            return await self._by_strategy(self._arm.history, turns)
        messages = list(self._environment.opening)
        for turn in turns if self._arm.recorded else ():
            messages += [{"role": "assistant", "content": turn.answer}, {"role": "user", "content": turn.feedback}]
        return Prompt(tuple(messages))

    async def _by_strategy(self, strategy: NamedHistory, turns: Sequence[Turn]) -> Prompt:
        environment, meter, number = self._environment, self._meter, len(turns)
        ask = meter.ask_as("history", number, alone=is_built_in(strategy.given))
        context = HistoryContext(copied(environment.opening), tuple(turns), ask, environment.conversation.revise_note)
        history = await meter.watching("history", number, partial(strategy, context))
        if len(history) > 1 and history[-2]["content"] == CUT_OUT:
            meter.incidents.append(ANSWER_DROPPED)
        if (chosen := strategy.goes_back_to(context.turns)) is None:
            return self._laid_out(strategy, history, number + 1, environment.revised_attempt(history, turns))
        environment.go_back_to(chosen)
        return self._laid_out(strategy, history, number + 1, chosen if chosen < number else None)

    def _laid_out(self, strategy: NamedHistory, history: Sequence[Message], number: int, revises: int | None) -> Prompt:
        conversation, verbatim = self._environment.conversation, strategy.verbatim_turns
        messages = conversation.prompt(self._environment.opening, history, number)
        # Where the last prompt ended is read from the provider's cache, and where this one ends is written to it.
        self._shared = self._shared[-1:] if number - 1 <= verbatim else []
        if number < conversation.k and number <= verbatim:
            self._shared.append(conversation.lasting_length(messages, number))
        return Prompt(self._environment.with_state(messages), revises, tuple(self._shared))
