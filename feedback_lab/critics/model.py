"""Critics that ask a model."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, cast

from feedback_lab.critics.limit import Limited, limited
from feedback_lab.critics.mechanical import NOT_PASSED
from feedback_lab.prompts import BUILT_IN, AnyMetadata, Template
from feedback_lab.protocols import Ask, CriticContext, Turn
from feedback_lab.support.settings import check_settings
from feedback_lab.types import Finding, as_messages

_FINDINGS = (Finding("a", "sample", True), Finding("b", "sample", False, "sample"))
_EARLIER = (Turn(1, "sample", "sample", 0.5, _FINDINGS),)
SAMPLE = CriticContext(
    as_messages("sample"), "sample", 2, 0.5, _FINDINGS, _EARLIER, cast(Ask, None), "sample", AnyMetadata()
)
"""For trying a template before any call."""


@dataclass(frozen=True)
class LLMBlind:
    """A model reviews the answer from the task alone. By default the actor reviews itself."""

    blind: ClassVar[bool] = True
    default_prompt: ClassVar[str] = "blind_critic.j2"

    prompt: str | Path | None = None
    """The path of your own prompt."""
    model: object = None
    """The model that writes the feedback. By default, the actor."""
    template: Template = field(init=False, repr=False)

    def __post_init__(self) -> None:
        check_settings(self)
        template = Template.load(self.prompt or BUILT_IN / self._built_in_prompt(), self.variables(SAMPLE))
        object.__setattr__(self, "template", template)

    def _built_in_prompt(self) -> str:
        return self.default_prompt

    def variables(self, context: CriticContext) -> dict[str, object]:
        return _blind_variables(context)

    async def __call__(self, context: CriticContext) -> str:
        reply = await context.ask(self.template.render(self.variables(context)), model=self.model)
        return f"{NOT_PASSED}\n\n{reply.text.strip()}".strip()


@dataclass(frozen=True)
class LLMRubric(LLMBlind, Limited):
    """A model reviews the answer, knowing the requirements and how each fared."""

    blind: ClassVar[bool] = False
    default_prompt: ClassVar[str] = "rubric_critic.j2"

    sees_reference: bool | None = None
    """Whether the built-in prompt shows the reference. Its arm then cannot run in production."""

    def _built_in_prompt(self) -> str:
        return "rubric_critic_with_reference.j2" if self.sees_reference else self.default_prompt

    def variables(self, context: CriticContext) -> dict[str, object]:
        return variables_with_findings(limited(context, self.limit))


def _blind_variables(context: CriticContext) -> dict[str, object]:
    return {name: getattr(context, name) for name in ("task", "messages", "answer", "attempt", "earlier")}


def variables_with_findings(context: CriticContext) -> dict[str, object]:
    return _blind_variables(context) | {
        "reference": context.reference or "",
        "metadata": context.metadata,
        "score": context.score,
        "output": context.output,
        "requirements": context.findings,
        "failed": context.failed,
        "satisfied": context.satisfied,
    }
