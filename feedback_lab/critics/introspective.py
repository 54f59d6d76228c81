"""Critics that give the actor its own thoughts on its answer.

Their prompts have no tags, which a small model copies in place of a reply.
"""

from dataclasses import dataclass
from typing import ClassVar

from feedback_lab.critics.limit import Limited, limited
from feedback_lab.critics.mechanical import Diagnostics
from feedback_lab.critics.model import LLMBlind
from feedback_lab.protocols import CriticContext


@dataclass(frozen=True)
class SelfCritique(LLMBlind):
    """The actor says in a few sentences what is wrong with its answer, knowing only the task."""

    default_prompt: ClassVar[str] = "self_critique.j2"


@dataclass(frozen=True)
class _AfterResults(LLMBlind, Limited):
    blind: ClassVar[bool] = False
    heading: ClassVar[str]

    def variables(self, context: CriticContext) -> dict[str, object]:
        return super().variables(context) | {"failed": limited(context, self.limit).failed}

    async def __call__(self, context: CriticContext) -> str:
        results = await Diagnostics(self.limit)(context)
        reply = await context.ask(self.template.render(self.variables(context)), model=self.model)
        thoughts = reply.text.strip()
        return f"{results}\n\n{self.heading}\n{thoughts}" if thoughts else results


@dataclass(frozen=True)
class Reflection(_AfterResults):
    """The diagnostics, then the lesson that a model draws from them. By default the actor draws it."""

    default_prompt: ClassVar[str] = "reflection.j2"
    heading: ClassVar[str] = "Your reflection on that attempt:"


@dataclass(frozen=True)
class Explanation(_AfterResults):
    """The diagnostics, then a model's account of what the code does. By default the actor gives it."""

    default_prompt: ClassVar[str] = "explanation.j2"
    heading: ClassVar[str] = "Your explanation of what that code does:"
