"""When an episode ends: at a pass, after its attempts, at its deadline, or when its money is spent."""

from dataclasses import dataclass, field
from typing import Annotated

from feedback_lab.calls.budget import SMALLEST_USEFUL_CAP, most_cost
from feedback_lab.calls.timeline import UNKNOWN
from feedback_lab.errors import EpisodeError, LimitReached
from feedback_lab.models.call import Call
from feedback_lab.support.settings import POSITIVE
from feedback_lab.types import COST_LIMIT_REACHED, DEADLINE_REACHED, Verdict

_UNTIMED = (
    "the deadline cannot be applied, since a call's time is not known. That is so for calls in a batch, and for "
    "those that an earlier release stored. Run into a new directory, without --batch or --reuse"
)


@dataclass(frozen=True)
class RequestLimits:
    """For each episode, and for each request of a `Loop`. One that reaches a limit keeps its best answer so far."""

    deadline: Annotated[float | None, POSITIVE] = None
    """Seconds. A `Loop` has 300 unless this is set."""
    max_cost: Annotated[float | None, POSITIVE] = None
    """USD."""


@dataclass(frozen=True)
class Limits:
    attempts: int
    stops_at_a_pass: bool = True
    """The independent arm goes on, since pass@k needs every sample."""
    request: RequestLimits = field(default_factory=RequestLimits)

    def are_reached(self, attempt: int, verdict: Verdict) -> bool:
        return attempt >= self.attempts or (verdict.passed and self.stops_at_a_pass)


class Allowance:
    """Ends an experiment's episode where a live request would have ended.

    Arms share calls and reruns reuse them, so it cannot cap or drop one as a `Loop`'s budget and clock do. It applies
    their rules to what each call cost and took when it was first made.
    """

    def __init__(self, limits: RequestLimits) -> None:
        self._limits = limits
        self.cost = self.seconds = 0.0

    def require_money_for(self, call: Call, output_tokens: int = SMALLEST_USEFUL_CAP) -> None:
        """A live request caps each reply at what is left after the most that its prompt can cost."""
        limit = self._limits.max_cost
        # A judge's calls are shared with other arms, and an agent makes its own.
        if limit is None or call.role == "judge" or call.model.function:
            return
        if self.cost + most_cost(call, output_tokens) > limit:
            raise LimitReached(COST_LIMIT_REACHED)

    def require_within_limits(self, more_seconds: float) -> None:
        deadline, max_cost = self._limits.deadline, self._limits.max_cost
        if max_cost is not None and self.cost > max_cost:
            raise LimitReached(COST_LIMIT_REACHED)
        if deadline is not None and more_seconds == UNKNOWN:
            raise EpisodeError(_UNTIMED)
        if deadline is not None and self.seconds + more_seconds > deadline:
            raise LimitReached(DEADLINE_REACHED)
