"""A critic that says little at first, and more about each requirement that keeps failing."""

from dataclasses import dataclass

from feedback_lab import CriticContext


@dataclass(frozen=True)
class Escalating:
    """Names each failure. Once one has failed `patience` times before, it also says what the check found."""

    patience: int = 1

    async def __call__(self, context: CriticContext) -> str:
        failed_before = [each.id for turn in context.earlier for each in turn.findings if not each.satisfied]
        lines = ["Your answer did not pass. It failed:"]
        for finding in context.failed:
            is_stuck = finding.detail and failed_before.count(finding.id) >= self.patience
            lines.append(f"- {finding.description}" + (f" (again: {finding.detail})" if is_stuck else ""))
        return "\n".join(lines)
