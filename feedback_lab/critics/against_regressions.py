"""Critics that are meant to keep a revision from breaking what had passed."""

from dataclasses import dataclass
from typing import ClassVar

from feedback_lab.critics.limit import gravity
from feedback_lab.critics.mechanical import Diagnostics
from feedback_lab.critics.model import LLMRubric
from feedback_lab.protocols import CriticContext

# A repository may have hundreds of passing tests.
_MOST_KEPT = 20


@dataclass(frozen=True)
class KeepPassing(Diagnostics):
    """The diagnostics, then the requirements that passed and must be kept."""

    async def __call__(self, context: CriticContext) -> str:
        failures, kept = await super().__call__(context), sorted(context.satisfied, key=gravity, reverse=True)
        lines = [f"- {finding.description}" for finding in kept[:_MOST_KEPT]]
        lines += [f"- and {len(kept) - _MOST_KEPT} more"] * (len(kept) > _MOST_KEPT)
        return "\n".join([failures, "", "It met these, so keep them as they are:", *lines]) if kept else failures


@dataclass(frozen=True)
class LLMKeepPassing(LLMRubric):
    """A model says which passages to keep, and the smallest edit for each failure."""

    default_prompt: ClassVar[str] = "keep_passing.j2"


@dataclass(frozen=True)
class OneAtATime:
    """Asks for one fix, of the gravest failure, and for no other change."""

    regressions_first: bool = True
    """A failure that the last revision caused comes before any other."""

    async def __call__(self, context: CriticContext) -> str:
        if not context.failed:
            return await Diagnostics()(context)
        before = context.earlier[-1].findings if context.earlier and self.regressions_first else ()
        had_passed = {finding.id for finding in before if finding.satisfied}
        chosen = max(context.failed, key=lambda finding: (finding.id in had_passed, *gravity(finding)))
        lead = "Your last change broke this" if chosen.id in had_passed else "Your answer did not pass. Fix this"
        return f"{lead}, and change nothing else:\n{chosen.description}\n{chosen.detail}".strip()
