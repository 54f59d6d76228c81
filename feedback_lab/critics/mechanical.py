"""Critics that need no model."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from feedback_lab.critics.limit import Limited, limited
from feedback_lab.protocols import CriticContext
from feedback_lab.support.settings import Range, check_settings

NOT_PASSED = "Your answer did not pass."

_WORTH_REPEATING = 40


@dataclass(frozen=True)
class VerdictOnly:
    """Says that the answer failed, and no more."""

    blind: ClassVar[bool] = True

    async def __call__(self, context: CriticContext) -> str:
        return NOT_PASSED


@dataclass(frozen=True)
class Diagnostics:
    """Lists the failed requirements with what the verifier found, at most `limit` of them."""

    limit: Annotated[int | None, Range(1)] = None
    """The most failures to list. Critical ones come first, and then the weightiest."""
    details: bool | None = None
    """False leaves out what the checks found, such as a judge's reasons."""

    def __post_init__(self) -> None:
        check_settings(self)

    async def __call__(self, context: CriticContext) -> str:
        failed, shown = context.failed, limited(context, self.limit).failed
        lines = [f"{NOT_PASSED} It failed these requirements:"]
        previous = ""
        for finding in shown:
            lines.append(f"- {finding.description}")
            if self.details is False:
                continue
            # One syntax error fails every test with the same detail, which need not be repeated.
            repeated = finding.detail == previous and len(previous) > _WORTH_REPEATING
            lines += ["  the same"] if repeated else [f"  {line}" for line in finding.detail.splitlines()]
            previous = finding.detail
        if len(failed) > len(shown):
            lines.append(f"- and {len(failed) - len(shown)} more")
        return "\n".join(lines)


@dataclass(frozen=True)
class Raw(Limited):
    """Repeats what the failed checks said, with nothing added."""

    async def __call__(self, context: CriticContext) -> str:
        failed = limited(context, self.limit).failed
        said = [finding.detail if finding.detail.strip() else finding.description for finding in failed]
        # A verifier may fail an answer without a finding, and providers refuse an empty message.
        return "\n\n".join(said) or NOT_PASSED
