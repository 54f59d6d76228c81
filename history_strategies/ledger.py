"""A history that replaces old attempts with a ledger of the requirements they satisfied."""

from dataclasses import dataclass, replace

from feedback_lab import HistoryContext, Message


@dataclass(frozen=True)
class Ledger:
    """The last attempt and its feedback, then what to keep and what to win back.

    The ledger quotes requirements, so an arm that uses it is not blind, whatever its critic.
    """

    async def __call__(self, context: HistoryContext) -> list[Message]:
        last = context.turns[-1]
        ever_satisfied = {finding.id for turn in context.turns for finding in turn.findings if finding.satisfied}
        entries = {
            "Satisfied now, so keep it that way:": [each for each in last.findings if each.satisfied],
            "Satisfied by an earlier attempt, and since lost:": [
                each for each in last.findings if not each.satisfied and each.id in ever_satisfied
            ],
        }
        sections = [
            "\n".join([heading, *(f"- {finding.description}" for finding in findings)])
            for heading, findings in entries.items()
            if findings
        ]
        return context.replay([replace(last, feedback="\n\n".join([last.feedback, *sections]))])
