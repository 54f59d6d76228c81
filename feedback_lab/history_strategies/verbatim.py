"""Strategies that replay attempts as they were written."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

from feedback_lab.protocols import CUT_OUT, HistoryContext, Turn
from feedback_lab.support.settings import Range, check_settings
from feedback_lab.support.text import estimate_tokens
from feedback_lab.types import Message

_GAP = f" {CUT_OUT} "


@dataclass(frozen=True)
class Full:
    """The task, then every attempt and its feedback."""

    verbatim_turns: ClassVar[float] = math.inf

    async def __call__(self, context: HistoryContext) -> list[Message]:
        return context.replay(context.turns)


@dataclass(frozen=True)
class Truncated:
    """The task, then the `last` attempts, or as many as fit in `max_tokens`. By default, the last one."""

    last: Annotated[int | None, Range(1)] = None
    """How many of the latest attempts are kept."""
    max_tokens: Annotated[int | None, Range(50)] = None
    """Keeps as many attempts as fit in this many tokens."""

    def __post_init__(self) -> None:
        check_settings(self)

    @property
    def verbatim_turns(self) -> int:
        return 0 if self.max_tokens else self.last or 1

    async def __call__(self, context: HistoryContext) -> list[Message]:
        if self.max_tokens is None:
            return context.replay(context.turns[-self.verbatim_turns :])
        turns = list(context.turns[-self.last :] if self.last else context.turns)
        while len(turns) > 1 and _tokens(context, turns) > self.max_tokens:
            del turns[0]
        # The latest feedback is the point of the loop, so it is cut only after the answer is gone.
        for part in ("answer", "feedback"):
            text = getattr(turns[0], part)
            length = len(text)
            while length and (excess := _tokens(context, turns) - self.max_tokens) > 0:
                length = max(0, length - excess)
                turns[0] = replace(turns[0], **{part: _clipped(text, length)})  # type: ignore[arg-type]
        return context.replay(turns)


def _tokens(context: HistoryContext, turns: list[Turn]) -> int:
    return added_tokens(context, context.replay(turns))


def added_tokens(context: HistoryContext, prompt: list[Message]) -> int:
    """A budget is for what follows the task."""
    return sum(estimate_tokens(message["content"]) for message in prompt[len(context.messages) :])


def _clipped(text: str, length: int) -> str:
    return text[: length - length // 2] + _GAP + text[len(text) - length // 2 :]
