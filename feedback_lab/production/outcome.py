"""What a live loop gives back."""

from collections.abc import Sequence
from dataclasses import dataclass

from feedback_lab.errors import LabError
from feedback_lab.loop.attempts import shipped
from feedback_lab.support.secrets import redact
from feedback_lab.types import Attempt, Usage


@dataclass(frozen=True)
class LoopOutcome:
    """Every attempt that was graded, in order: at least one."""

    attempts: Sequence[Attempt]

    @property
    def best(self) -> Attempt:
        """The attempt that passed, or else the one with the fewest critical failures and the highest score."""
        return shipped(self.attempts)

    @property
    def answer(self) -> str:
        return self.best.answer or ""

    @property
    def passed(self) -> bool:
        return self.best.passed

    @property
    def usage(self) -> Usage:
        return sum((used for attempt in self.attempts for used in attempt.usage.values()), Usage())


class LoopError(LabError):
    """A provider, check or plug-in failed. `outcome` holds the attempts so far, or is None if there were none."""

    def __init__(self, message: str, outcome: LoopOutcome | None = None) -> None:
        super().__init__(redact(message))
        self.outcome = outcome

    @property
    def best(self) -> Attempt | None:
        return self.outcome.best if self.outcome else None

    @property
    def answer(self) -> str | None:
        return self.outcome.answer if self.outcome else None
