"""The strategies that have a model summarise earlier attempts."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from feedback_lab.history_strategies.selective import Masked
from feedback_lab.history_strategies.verbatim import added_tokens
from feedback_lab.prompts import BUILT_IN, Template
from feedback_lab.protocols import HistoryContext, Turn
from feedback_lab.support.settings import Range, check_settings
from feedback_lab.types import Message


@dataclass(frozen=True)
class Summarized:
    """The task, a summary of earlier attempts, then the `last` attempts as they were written."""

    last: Annotated[int, Range(0)] = 0
    """How many of the latest attempts are kept in full."""
    max_words: Annotated[int, Range(1)] = 200
    """The length of summary to ask for."""
    prompt: str | Path | None = None
    """The path of your own prompt."""
    model: object = None
    """The model that writes the summary. By default, the actor."""
    template: Template = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_settings(self)
        sample = self.variables("sample", (Turn(1, "sample", "sample"),))
        object.__setattr__(self, "template", Template.load(self.prompt or BUILT_IN / "summary.j2", sample))

    @property
    def verbatim_turns(self) -> int:
        return self.last

    def variables(self, task: str, turns: tuple[Turn, ...]) -> dict[str, object]:
        # Only what the actor has seen: findings would let a summary undo a blind critic.
        seen = [turn.blinded() for turn in turns]
        return {"task": task, "turns": seen, "max_words": self.max_words}

    async def __call__(self, context: HistoryContext) -> list[Message]:
        split = max(0, len(context.turns) - self.last)
        older, recent = context.turns[:split], context.turns[split:]
        if not older:
            return context.replay(recent)
        reply = await context.ask(self.template.render(self.variables(context.task, older)), model=self.model)
        note = f"Your earlier attempts at this did not pass. A summary of them:\n{reply.text.strip() or '(none)'}"
        return context.replay(recent, note)


@dataclass(frozen=True)
class Hybrid(Summarized):
    """Like `masked` while that fits a budget, and past that like `summarized`. So a summary is seldom paid for."""

    last: Annotated[int, Range(1)] = 1
    """How many of the latest attempts are always kept in full."""
    budget: Annotated[int, Range(50)] = 2000
    """The tokens past which the older attempts are summarised."""

    async def __call__(self, context: HistoryContext) -> list[Message]:
        masked = await Masked(self.last)(context)
        return masked if added_tokens(context, masked) <= self.budget else await super().__call__(context)
