"""A history that always revises the best attempt, so that a bad revision is a dead end and not a new start."""

from dataclasses import dataclass
from typing import ClassVar

from feedback_lab import HistoryContext, Message


@dataclass(frozen=True)
class BestSoFar:
    verbatim_turns: ClassVar[int] = 1

    async def __call__(self, context: HistoryContext) -> list[Message]:
        best = max(context.turns, key=lambda turn: (turn.score or 0, turn.number))
        return context.replay([best])
