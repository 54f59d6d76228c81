"""How far a gate may sample, and how it ends: passed, failed, inconclusive or incomplete."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial

from feedback_lab.analysis.intervals import Evidence
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.store import Manifest
from feedback_lab.support.text import plural, printable

# With this many trials a side, the margin of 5 points is about two standard errors from no loss, and from one of 10.
MOST_TRIALS = 400
# More looks would be just as valid, but each reads all the episodes again.
_MOST_LOOKS = 20

__tracebackhide__ = True

Holds = Callable[[float, float], bool]


@dataclass(frozen=True)
class GatedRun(StoredRun):
    """A run in a test suite, with the suite's choices on how its gates end."""

    warns: bool = False
    """An inconclusive gate warns, and does not fail."""
    most_repeats: int = 1
    sample: Callable[[Manifest, int], None] = lambda manifest, first: None
    """Runs what the manifest plans, from this repeat on."""
    enough_repeats: float = math.inf
    """With this many, a gate on "no worse" that is still not settled goes by its estimate."""
    recorded_once: bool = False
    """It replays a recording that was made with no further repeats, so a gate has only these to judge by."""

    @classmethod
    def of(cls, run: StoredRun, *, warns: bool) -> "GatedRun":
        return cls(run.source, run.manifest, run.spent, warns)

    def sampled(self, arm: str) -> int:
        """How many repeats this arm has run so far."""
        with self.opened() as store:
            return max(repeat for _, repeat in store.counted_trials(self.manifest, arm))

    def grown(self, arms: Sequence[str], repeats: int) -> "GatedRun":
        """With only these arms, and this many repeats."""
        manifest = replace(self.manifest, arms=[arm for arm in self.manifest.arms if arm.name in arms], repeats=repeats)
        if (done := min(map(self.sampled, arms))) < repeats:
            self.sample(manifest, done + 1)
        return replace(self, manifest=manifest, with_fates=False)


def default_repeats(tasks: int) -> int:
    return max(1, MOST_TRIALS // tasks)


def looks_at(runs: Sequence[StoredRun]) -> list[int]:
    """The numbers of repeats at which a gate looks at these runs, up to its cap. None if it cannot sample."""
    first = max(run.manifest.repeats for run in runs)
    cap = min(run.most_repeats if isinstance(run, GatedRun) else 0 for run in runs)
    return [*range(first, cap, math.ceil(cap / _MOST_LOOKS)), cap] if cap > first else []


class GateFailed(AssertionError):
    def __init__(self, message: str, outcome: str = "failed") -> None:
        super().__init__(printable(message))
        self.outcome = outcome


class InconclusiveGate(UserWarning):
    pass


@dataclass(frozen=True)
class GateResult:
    gate: str
    outcome: str
    summary: str
    figures: dict[str, object] = field(default_factory=dict)
    only_warns: bool = False


listener: ContextVar[Callable[[GateResult], None] | None] = ContextVar("gate listener", default=None)


def conclude(result: GateResult, explanation: Iterable[str] = ()) -> None:
    """The explanation is read only if the gate does not pass."""
    if hear := listener.get():
        hear(result)
    if result.outcome == "passed":
        return
    how = "expected that" if result.outcome == "failed" else "could not show that"
    message = "\n".join([f"{result.outcome}: {how} {result.gate}", *explanation])
    if not result.only_warns:
        raise GateFailed(message, result.outcome)
    warnings.warn(printable(message), InconclusiveGate, stacklevel=1)


def only_warns(outcome: str, run: StoredRun) -> bool:
    return outcome == "inconclusive" and isinstance(run, GatedRun) and run.warns


def incompleteness(run: StoredRun) -> str | None:
    for tally in run.tallies:
        if tally.unfinished:
            cause = run.manifest.stopped or tally.errors.most_common(1)[0][0]
            return f"{plural(len(tally.unfinished), 'episode')} of {tally.name} did not finish: {cause}"
    return None


def outcome_of(evidence: Evidence | None, holds: Holds) -> str:
    """`holds` says whether an interval proves the claim."""
    if evidence is None:
        return "inconclusive"
    ends = evidence.interval()
    return "passed" if holds(*ends) else "failed" if _rules_out(holds, *ends) else "inconclusive"


def _rules_out(holds: Holds, low: float, high: float) -> bool:
    return not (holds(low, low) or holds(high, high))


def weigh(
    evidence: Evidence | None, holds: Holds, runs: tuple[StoredRun, ...], unit: str = "task"
) -> tuple[str, list[str]]:
    """Returns the outcome and what to do about it."""
    if problems := [problem for run in runs if (problem := incompleteness(run))]:
        return "incomplete", problems[:1]
    if evidence is None:
        return "inconclusive", ["The run has nothing to measure this on. Add tasks that need revising."]
    if (outcome := outcome_of(evidence, holds)) != "inconclusive":
        return outcome, []
    if more := evidence.more_tasks_until(holds):
        needed = f"{plural(more, f'more {unit}')} like these ({evidence.tasks + more:,} in all)"
        return outcome, [f"It needs about {needed} to pass."]
    outlook = f"no number of {unit}s like these would settle it"
    if more := evidence.more_tasks_until(partial(_rules_out, holds)):
        outlook = f"about {plural(more, f'more {unit}')} like these would show that it fails"
    return outcome, [f"The estimate itself does not clear the bar: {outlook}."]
