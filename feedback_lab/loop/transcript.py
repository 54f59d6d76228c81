"""Watches an episode, and writes down its attempts with their calls and incidents."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Literal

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
Step = Literal["attempt", "answer", "check", "feedback"]

_UNWATCHED = nullcontext()


class Transcript:
    def __init__(self, arm: Arm, trial: Trial) -> None:
        self._arm, self._trial, self.meter = arm, trial, Meter(trial, arm.model, arm.limits.request)
        self.attempts: list[Attempt] = []
        self._changing, self._rubric = ChangingFindings(trial.task), rubric_of(trial.task)

    def step(self, name: Step) -> AbstractContextManager[None]:
        """Surrounds each step of the loop, for a subclass that watches them."""
        return _UNWATCHED

    def _add(self, attempt: Attempt) -> None:
        self.attempts.append(attempt)

    def add_attempt(self, prompt: Prompt, answer: Answer, verdict: Verdict) -> None:
        self.meter.require_within_limits()
        if answer.is_last and not verdict.passed:
            self.meter.incidents.append(ABANDONED)
        attempt = graded_attempt(answer.text, verdict, self.meter, prompt.messages, prompt.revises)
        self._add(self._changing.completed(attempt))
        self._rubric = with_findings(self._rubric, verdict)

    def add_feedback(self, turn: Turn) -> None:
        if not turn.feedback:
            return
        task, critic, last = self._trial.task, self._arm.critic, self.attempts[-1]
        incidents = last.incidents
        if critic and critic.is_shown_gold(task):
            incidents += (SHOWN_GOLD, *[QUOTES_REFERENCE] * bool(quotes(turn.feedback, task, turn.answer)))
        self.attempts[-1] = replace(last, feedback=turn.feedback, incidents=incidents)

    def add_feedback_calls(self) -> None:
        """Any other calls that are left were for a later answer, which was not graded."""
        if calls := [each for each in self.meter.exchanges.take() if each.role in ("critic", "history")]:
            self.attempts[-1] = replace(self.attempts[-1], exchanges=(*self.attempts[-1].exchanges, *calls))

    def cut_short(self, incident: str) -> Episode:
        """By a limit, so it counts as unsolved, also if no answer was graded."""
        if not self.attempts:
            last = self._with_leftovers(unanswered(self._trial.task))
            return replace(self.episode(), attempts=[replace(last, incidents=(incident,))])
        last = self._with_leftovers(self.attempts[-1])
        self.attempts[-1] = replace(last, incidents=(*last.incidents, incident))
        return self.episode()

    def _with_leftovers(self, last: Attempt) -> Attempt:
        """The calls that led to no graded answer were paid for all the same."""
        usage = dict(last.usage)
        for role, used in self.meter.usage.items():
            usage[role] = usage.get(role, Usage()) + used
        context = last.context and max(last.context, self.meter.context or 0)
        latency = if_known(or_unknown(last.latency) + or_unknown(self.meter.take_seconds()))
        return replace(last, usage=usage, context=context, latency=latency)

    def episode(self, *, error: str | None = None, out_of_context: bool = False) -> Episode:
        task, attempts = self._trial.task, self.attempts
        if attempts and out_of_context:
            attempts[-1] = self._with_leftovers(attempts[-1])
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


def unanswered(task: Task) -> Attempt:
    """Stands for a first attempt that was never graded."""
    seen, held_out = (
        {each.id: False for each in task.requirements if each.held_out == hidden} for hidden in (False, True)
    )
    return Attempt(
        False, 0.0, seen, None, held_out=held_out, details=dict.fromkeys(seen, "there is no answer"), latency=0.0
    )


def rubric_of(task: Task) -> Rubric:
    return {each.id: [each.description, each.expected] for each in task.requirements}


def with_findings(rubric: Rubric, verdict: Verdict) -> Rubric:
    """Some findings are known only once their check has run."""
    findings = verdict.findings + verdict.held_out
    return rubric | {each.id: [each.description, ""] for each in findings if each.id not in rubric}


def graded_attempt(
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
