"""Watches an episode, and writes down its attempts with their calls and incidents."""

from collections.abc import Sequence
from dataclasses import replace

from feedback_lab.calls.timeline import if_known, or_unknown
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.changing_findings import ChangingFindings
from feedback_lab.loop.hiding_gold import quotes
from feedback_lab.loop.meter import Meter
from feedback_lab.loop.prompting import Prompt
from feedback_lab.loop.trial import Trial
from feedback_lab.loop.unrepaired import feedback_status
from feedback_lab.protocols import Turn
from feedback_lab.types import (
    ABANDONED,
    DENIED,
    NOT_APPLIED,
    QUOTES_REFERENCE,
    SHOWN_GOLD,
    Answer,
    Attempt,
    Episode,
    Exchange,
    Message,
    Task,
    Usage,
    Verdict,
)

Rubric = dict[str, list[str]]


class Transcript:
    def __init__(self, arm: Arm, trial: Trial, meter: Meter) -> None:
        self._arm, self._trial, self._meter = arm, trial, meter
        self._attempts: list[Attempt] = []
        self._changing, self._rubric = ChangingFindings(trial.task), rubric_of(trial.task)

    def add_attempt(self, prompt: Prompt, answer: Answer, verdict: Verdict) -> None:
        if answer.is_last and not verdict.passed:
            self._meter.incidents.append(ABANDONED)
        attempt = as_attempt(answer.text, verdict, self._meter, prompt.messages, prompt.revises)
        self._attempts.append(self._changing.completed(attempt))
        self._rubric = with_findings(self._rubric, verdict)

    def add_feedback(self, turn: Turn) -> None:
        if not turn.feedback:
            return
        task, critic, last = self._trial.task, self._arm.critic, self._attempts[-1]
        incidents = last.incidents
        if critic and critic.is_shown_gold(task):
            incidents += (SHOWN_GOLD, *[QUOTES_REFERENCE] * bool(quotes(turn.feedback, task, turn.answer)))
        self._attempts[-1] = replace(last, feedback=turn.feedback, incidents=incidents)

    def add_feedback_calls(self) -> None:
        """Any other calls that are left were for a later answer, which was not graded."""
        if calls := [each for each in self._meter.exchanges.take() if each.role in ("critic", "history")]:
            self._attempts[-1] = replace(self._attempts[-1], exchanges=(*self._attempts[-1].exchanges, *calls))

    def episode(self, *, error: str | None = None, out_of_context: bool = False) -> Episode:
        task, attempts = self._trial.task, self._attempts
        if attempts and out_of_context:
            # The feedback that led to the overflow was paid for all the same.
            usage = dict(attempts[-1].usage)
            for role, used in self._meter.usage.items():
                usage[role] = usage.get(role, Usage()) + used
            context = attempts[-1].context and max(attempts[-1].context, self._meter.context or 0)
            latency = if_known(or_unknown(attempts[-1].latency) + or_unknown(self._meter.take_seconds()))
            attempts[-1] = replace(attempts[-1], usage=usage, context=context, latency=latency)
        if attempts:
            self.add_feedback_calls()
        episode = Episode(
            self._arm.name,
            task.id,
            self._trial.repeat,
            attempts,
            error,
            out_of_context,
            self._rubric,
            task.metadata,
            attachments=task.files,
        )
        return replace(episode, feedback_status=found) if (found := feedback_status(episode)) else episode


def rubric_of(task: Task) -> Rubric:
    return {each.id: [each.description, each.expected] for each in task.requirements}


def with_findings(rubric: Rubric, verdict: Verdict) -> Rubric:
    """Some findings are known only once their check has run."""
    findings = verdict.findings + verdict.held_out
    return rubric | {each.id: [each.description, ""] for each in findings if each.id not in rubric}


def as_attempt(
    answer: str, verdict: Verdict, meter: Meter, prompt: Sequence[Message] = (), revises: int | None = None
) -> Attempt:
    if verdict.timed_out:
        meter.incidents.append("test timeout")
    meter.incidents += [DENIED + what for what in verdict.denied]
    if verdict.edits and verdict.edits.refusal:
        meter.incidents.append(NOT_APPLIED)
    as_written = (Exchange("actor", (), answer),) if verdict.edits else ()
    usage, incidents = meter.take()
    findings = verdict.findings + verdict.held_out
    return Attempt(
        passed=verdict.passed,
        score=verdict.score,
        requirements={finding.id: finding.satisfied for finding in verdict.findings},
        answer=verdict.as_graded(answer),
        held_out={finding.id: finding.satisfied for finding in verdict.held_out},
        details={finding.id: finding.detail for finding in findings if finding.detail},
        prompt=prompt,
        usage=usage,
        incidents=incidents,
        exchanges=(*as_written, *meter.exchanges.take()),
        critical=tuple(each.id for each in verdict.findings if each.critical and not each.satisfied),
        revises=revises,
        context=meter.context,
        latency=meter.take_seconds(),
    )
