"""A critic that asks for one fix per revision, on the theory that small edits break less."""

from dataclasses import dataclass

from feedback_lab import CriticContext


@dataclass(frozen=True)
class OneAtATime:
    """Reports the weightiest failure. With `regressions_first`, one that the last revision caused comes first."""

    regressions_first: bool = True

    async def __call__(self, context: CriticContext) -> str:
        before = context.earlier[-1].findings if context.earlier and self.regressions_first else ()
        had_passed = {finding.id for finding in before if finding.satisfied}
        chosen = max(context.failed, key=lambda finding: (finding.id in had_passed, abs(finding.weight)))
        lead = "Your last change broke this" if chosen.id in had_passed else "Your answer did not pass. Fix this"
        return f"{lead}, and change nothing else:\n{chosen.description}\n{chosen.detail}".strip()
