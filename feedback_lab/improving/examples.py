"""What a proposer is shown of an episode. It has no held-out requirement, and nothing of a check that holds gold."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from feedback_lab.analysis.causes import Fate, fates
from feedback_lab.improving.settings import Target
from feedback_lab.loop.hiding_gold import RIGHT_ANSWER, strictly_without_quotes, verdict_without_gold
from feedback_lab.reports.failures import CAUSE_WORDS, STATUS_WORDS
from feedback_lab.support.text import start_and_end
from feedback_lab.types import Attempt, Episode, Finding, Task, Verdict, as_text

_REQUIREMENTS_SHOWN = 8
# A shorter text could be in the critic's prompt by chance, and costs little to repeat.
_WORTH_LEAVING_OUT = 100


def faults_of(episode: Episode) -> list[Fate]:
    return [fate for fate in fates(episode) if fate.outcome != "repaired"]


def cause_of(fate: Fate) -> str:
    cause = CAUSE_WORDS["broken" if fate.outcome == "restored" else fate.outcome]
    return f"{cause}, and {STATUS_WORDS[fate.feedback]}" if fate.feedback else cause


@dataclass(frozen=True)
class Example:
    target: Target
    task: Task
    episode: Episode
    length: int
    """The most characters of each text."""

    def values(self) -> dict[str, object]:
        steps = [self._step(number, attempt) for number, attempt in enumerate(self.episode.attempts, 1)]
        tools = [{"name": tool.name, "parameters": tool.parameters} for tool in self.task.tools]
        return {
            "task": self._cut(as_text(self.task.messages)),
            "tools": self._cut(json.dumps(tools, ensure_ascii=False)) if tools else "",
            "solved": self.episode.solved,
            "steps": steps if len(steps) <= 4 else [*steps[:2], *steps[-2:]],
            "faults": [self._fault(fate) for fate in faults_of(self.episode)[:_REQUIREMENTS_SHOWN]],
        }

    def _cut(self, text: str, share: int = 1) -> str:
        return start_and_end(text, self.length // share)

    def _findings(self, attempt: Attempt) -> Sequence[Finding]:
        # A proposer that knew the requirements could write them into a blind critic's prompt.
        if self.target.blind:
            return ()
        findings = tuple(
            Finding(name, self.episode.rubric[name][0], met, "" if met else attempt.details.get(name, ""))
            for name, met in attempt.requirements.items()
        )
        return verdict_without_gold(Verdict(attempt.passed, 0, findings), self.task, attempt.answer or "").findings

    def _described(self, finding: Finding) -> dict[str, object]:
        requirement = f"{finding.id} ({self._cut(finding.description, 4)})"
        return {"requirement": requirement, "satisfied": finding.satisfied, "detail": self._cut(finding.detail, 4)}

    def _fault(self, fate: Fate) -> dict[str, object]:
        if self.target.blind:
            return {"requirement": "", "cause": cause_of(fate), "detail": ""}
        findings = {each.id: each for each in self._findings(self.episode.attempts[fate.attempt - 1])}
        # The parts of a check that holds gold have been joined into one finding.
        finding = findings.get(fate.requirement) or Finding(
            self.task.requirement_of(fate.requirement).id, RIGHT_ANSWER, False
        )
        return self._described(finding) | {"cause": cause_of(fate)}

    def _step(self, number: int, attempt: Attempt) -> dict[str, object]:
        failed_first = sorted(self._findings(attempt), key=lambda each: each.satisfied)
        used = {role: each.input_tokens + each.output_tokens for role, each in attempt.usage.items()}
        return {
            "number": number,
            "answer": self._cut(attempt.answer or ""),
            "passed": attempt.passed,
            "verdicts": [self._described(each) for each in failed_first[:_REQUIREMENTS_SHOWN]],
            "shown": self._cut(self._shown_to_the_critic(attempt)) if self.target.part == "critic" else "",
            "feedback": self._cut(attempt.feedback or ""),
            "summary": self._cut("\n".join(each.reply for each in attempt.exchanges if each.role == "history")),
            "tokens": ", ".join(f"{tokens} by the {role}" for role, tokens in sorted(used.items())),
        }

    def _shown_to_the_critic(self, attempt: Attempt) -> str:
        text = "\n".join(as_text(each.prompt) for each in attempt.exchanges if each.role == "critic")
        answer = attempt.answer or ""
        for name, known in (("task", as_text(self.task.messages)), ("answer", answer)):
            if len(known) >= _WORTH_LEAVING_OUT:
                text = text.replace(known.strip(), f"[the {name}, as above]")
        shown_gold = self.target.critic.is_shown_gold(self.task)
        return strictly_without_quotes(text, self.task, answer) if shown_gold else text
