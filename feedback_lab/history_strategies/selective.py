"""Strategies that choose which answers and which feedback the actor sees again."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

from feedback_lab.protocols import HistoryContext, Turn
from feedback_lab.support.settings import Range, check_settings
from feedback_lab.types import Message

_MASK = "That answer did not pass. (Its feedback is left out.)"


@dataclass(frozen=True)
class FeedbackOnly:
    """The task and the latest feedback, with no old answer to copy."""

    async def __call__(self, context: HistoryContext) -> list[Message]:
        feedback = context.turns[-1].feedback
        return context.replay([], f"An earlier answer of yours, not shown here, got this feedback:\n{feedback}")


@dataclass(frozen=True)
class Masked:
    """The task and every answer, with the feedback on all but the `last` replaced by a short stand-in."""

    last: Annotated[int, Range(1)] = 1
    """How many of the latest attempts keep their feedback."""

    def __post_init__(self) -> None:
        check_settings(self)

    @property
    def verbatim_turns(self) -> int:
        return self.last

    async def __call__(self, context: HistoryContext) -> list[Message]:
        older, recent = context.turns[: -self.last], context.turns[-self.last :]
        return context.replay([*(replace(turn, feedback=_MASK) for turn in older), *recent])


@dataclass(frozen=True)
class BestSoFar:
    """The task, then the best attempt and its feedback: the one with the fewest critical failures and the top score.

    The choice rests on the checks' scores, so an arm that uses it is not wholly blind, whatever its critic.
    """

    verbatim_turns: ClassVar[int] = 1

    async def __call__(self, context: HistoryContext) -> list[Message]:
        return context.replay([max(context.turns, key=standing)])


def standing(turn: Turn) -> tuple[int, float, int]:
    """The latest wins a tie, or checks that only pass or fail would send the same prompt every time."""
    return -sum(each.critical and not each.satisfied for each in turn.findings), turn.score or 0, turn.number


@dataclass(frozen=True)
class Reflections:
    """The task, the feedback on the `last` attempts, and only the latest answer."""

    verbatim_turns: ClassVar[int] = 1

    last: Annotated[int, Range(1)] = 3
    """How many of the latest pieces of feedback are kept."""

    def __post_init__(self) -> None:
        check_settings(self)

    async def __call__(self, context: HistoryContext) -> list[Message]:
        *older, latest = context.turns[-self.last :]
        notes = [f"Feedback on your attempt {turn.number}, which is not shown:\n{turn.feedback}" for turn in older]
        return context.replay([latest], "\n\n".join(notes))
