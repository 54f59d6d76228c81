"""Strategies that tell the actor what its revisions did. All but `Changes` read the checks' findings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import unified_diff
from typing import ClassVar

from feedback_lab.history_strategies.selective import standing
from feedback_lab.protocols import HistoryContext, Turn
from feedback_lab.types import Finding, Message


@dataclass(frozen=True)
class Ledger:
    """The last attempt and its feedback, then the requirements to keep, and those to win back."""

    async def __call__(self, context: HistoryContext) -> list[Message]:
        last = context.turns[-1]
        ever = {finding.id for turn in context.turns for finding in turn.findings if finding.satisfied}
        kept = _listed("Satisfied now, so keep it that way:", (each for each in last.findings if each.satisfied))
        lost = (each for each in last.findings if not each.satisfied and each.id in ever)
        return _with_notes(context, last, kept, _listed("Satisfied by an earlier attempt, and since lost:", lost))


@dataclass(frozen=True)
class Changes:
    """The last attempt and its feedback, then a diff against the attempt before. It reads no scores or findings."""

    verbatim_turns: ClassVar[int] = 1

    async def __call__(self, context: HistoryContext) -> list[Message]:
        *earlier, last = context.turns
        if not earlier:
            return context.replay([last])
        before, after = (turn.answer.strip().splitlines() for turn in (earlier[-1], last))
        diff = "\n".join(unified_diff(before, after, "before", "after", n=0, lineterm=""))
        note = f"Your last revision made these changes:\n{diff}" if diff else "Your last revision changed nothing."
        return _with_notes(context, last, note)


@dataclass(frozen=True)
class Rollback:
    """The best attempt and its feedback, then what the revisions since have broken. A repository goes back too."""

    verbatim_turns: ClassVar[int] = 1

    def goes_back_to(self, turns: Sequence[Turn]) -> Turn:
        return max(turns, key=standing)

    async def __call__(self, context: HistoryContext) -> list[Message]:
        best = self.goes_back_to(context.turns)
        held = {finding.id for finding in best.findings if finding.satisfied}
        discarded = context.turns[best.number :]
        broken = {f.id: f for turn in discarded for f in turn.findings if f.id in held and not f.satisfied}
        lead = (
            "A revision of this answer was"
            if len(discarded) == 1
            else f"{len(discarded)} revisions of this answer were"
        )
        return _with_notes(
            context, best, _listed(f"{lead} discarded, for breaking what you must keep:", broken.values())
        )


def _listed(heading: str, findings: Iterable[Finding]) -> str:
    lines = [f"- {finding.description}" for finding in findings]
    return "\n".join([heading, *lines]) if lines else ""


def _with_notes(context: HistoryContext, turn: Turn, *notes: str) -> list[Message]:
    return context.replay([replace(turn, feedback="\n\n".join([turn.feedback, *filter(None, notes)]))])
