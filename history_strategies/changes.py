"""A history that shows what the last revision changed, since a model often sends the same answer again."""

from dataclasses import dataclass, replace
from difflib import unified_diff
from typing import ClassVar

from feedback_lab import HistoryContext, Message


@dataclass(frozen=True)
class Changes:
    """The last attempt and its feedback, then a diff against the attempt before. It reads no scores or findings."""

    verbatim_turns: ClassVar[int] = 1

    async def __call__(self, context: HistoryContext) -> list[Message]:
        *earlier, last = context.turns
        if not earlier:
            return context.replay([last])
        before, after = (turn.answer.strip().splitlines() for turn in (earlier[-1], last))
        diff = "\n".join(unified_diff(before, after, "before", "after", n=0, lineterm=""))
        note = f"Your last revision made these changes:\n{diff}" if diff else "Your last revision changed nothing."
        return context.replay([replace(last, feedback=f"{last.feedback}\n\n{note}")])
