"""A history that shows no answer twice, since a model that sees itself repeat tends to repeat again."""

from dataclasses import dataclass

from feedback_lab import HistoryContext, Message


@dataclass(frozen=True)
class Distinct:
    """Every attempt and its feedback, but of equal answers only the latest."""

    async def __call__(self, context: HistoryContext) -> list[Message]:
        latest = {turn.answer.strip(): turn for turn in context.turns}
        return context.replay(sorted(latest.values(), key=lambda turn: turn.number))
