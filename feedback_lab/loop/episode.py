"""The loop: answer, check, feedback, revise. An episode is one arm's attempts at one task."""

import copy
from collections.abc import Sequence
from dataclasses import replace

from feedback_lab.errors import EpisodeError, OutOfContext, UnusableReplies
from feedback_lab.loop.arm import Arm, NamedCritic, copied
from feedback_lab.loop.attempts import goes_back_to
from feedback_lab.loop.changing_findings import ChangingFindings
from feedback_lab.loop.editing import Editing
from feedback_lab.loop.hiding_gold import metadata_without_gold, quotes, verdict_without_gold, without_quotes
from feedback_lab.loop.trial import Meter, Trial, grading_context
from feedback_lab.loop.unrepaired import causes_of
from feedback_lab.protocols import CriticContext, HistoryContext, Turn, Verifier
from feedback_lab.support.user_code import is_built_in
from feedback_lab.types import (
    ABANDONED,
    DENIED,
    NOT_APPLIED,
    QUOTES_REFERENCE,
    SHOWN_GOLD,
    Attempt,
    Episode,
    Exchange,
    Message,
    Task,
    Usage,
    Verdict,
    as_messages,
)


async def run_episode(arm: Arm, trial: Trial, verifier: Verifier) -> Episode:
    task, editing = trial.task, Editing(arm, trial)
    conversation, opening = editing.conversation, editing.opening
    recorded = trial.recorded if arm.recorded else trial.recorded[:1]
    meter = Meter(trial, arm.model)
    attempts: list[Attempt] = []
    turns: list[Turn] = []
    error, out_of_context, revises = None, False, None
    messages = conversation.prompt(opening, opening, 1) if arm.critic else opening
    lengths: list[int] = []
    changing, rubric = ChangingFindings(task), rubric_of(task)
    try:
        for number in range(1, conversation.k + 1):
            # Where the last prompt ended is read from the provider's cache, and where this one ends is written to it.
            lengths = lengths[-1:] if number - 1 <= arm.verbatim_turns else []
            if number < conversation.k and number <= arm.verbatim_turns:
                lengths.append(conversation.lasting_length(messages, number))
            messages = editing.with_files(messages) if arm.critic else messages
            if number <= len(recorded):
                reply = meter.recorded(number, messages)
            else:
                reply = await meter.ask_as("actor", number, copy=editing.working_copy)(messages, shared=lengths)
            context = grading_context(trial, reply.text, meter.ask_as("judge"), reply.state, meter)
            verdict = await verifier(replace(context, earlier=editing.earlier) if editing.earlier else context)
            editing.graded(reply.text, verdict)
            if abandoned := arm.recorded and not verdict.passed and len(recorded) == number < conversation.k:
                meter.incidents.append(ABANDONED)
            attempts.append(changing.completed(as_attempt(reply.text, verdict, meter, messages, revises)))
            rubric = with_findings(rubric, verdict)
            if (
                (verdict.passed and not arm.takes_every_sample)
                or number in (conversation.k, arm.stops_after)
                or abandoned
            ):
                break
            if arm.recorded:
                feedback = recorded[number - 1].feedback
                attempts[-1] = replace(attempts[-1], feedback=feedback)
                messages = [*messages, {"role": "assistant", "content": reply.text}, *as_messages(feedback or "")]
            if not (arm.critic and arm.history):
                continue
            told = verdict_without_gold(verdict, task, reply.text) if arm.critic.hide_reference else verdict
            refused = editing.turn_after_refusal(reply.text, told, turns)
            turns.append(refused or await _feedback_on(reply.text, told, tuple(turns), arm, trial, meter))
            leaks = _leaks(arm.critic, turns[-1], task)
            attempts[-1] = replace(
                attempts[-1], feedback=turns[-1].feedback, incidents=(*attempts[-1].incidents, *leaks)
            )
            ask = meter.ask_as("history", number)
            history = await arm.history(HistoryContext(copied(opening), tuple(turns), ask, conversation.revise_note))
            messages = conversation.prompt(opening, history, number + 1)
            # A repository's files keep every edit, whichever answers the prompt shows.
            revises = None if task.workspace else goes_back_to(history, turns)
            attempts[-1] = _with_feedback_calls(attempts[-1], meter)
    except OutOfContext:
        out_of_context = True
        if attempts:
            # The feedback that led to the overflow was paid for all the same.
            usage = dict(attempts[-1].usage)
            for role, used in meter.usage.items():
                usage[role] = usage.get(role, Usage()) + used
            attempts[-1] = replace(attempts[-1], usage=usage)
    except EpisodeError as fault:
        error = str(fault)
        if isinstance(fault, UnusableReplies):
            await trial.gateway.discard(fault.keys, error)
    if attempts:
        attempts[-1] = _with_feedback_calls(attempts[-1], meter)
    episode = Episode(arm.name, task.id, trial.repeat, attempts, error, out_of_context, rubric, task.metadata)
    return replace(episode, causes=causes) if (causes := causes_of(episode)) else episode


def _with_feedback_calls(attempt: Attempt, meter: Meter) -> Attempt:
    """Any calls of the judge that are left were about a later answer, whose grading failed."""
    calls = [each for each in meter.exchanges.take() if each.role != "judge"]
    return replace(attempt, exchanges=(*attempt.exchanges, *calls)) if calls else attempt


async def _feedback_on(
    answer: str, verdict: Verdict, earlier: tuple[Turn, ...], arm: Arm, trial: Trial, meter: Meter
) -> Turn:
    assert arm.critic
    task, number, findings = trial.task, len(earlier) + 1, verdict.findings
    ask, shown_gold = meter.ask_as("critic", number), arm.critic.is_shown_gold(task)
    reference, metadata = (
        (task.reference, copy.copy(task.metadata)) if shown_gold else (None, metadata_without_gold(task))
    )
    opening = copied(arm.conversation.opening(task.messages))
    graded = _as_graded(answer, verdict)
    output = verdict.output if verdict.edits else verdict.output or trial.first_output
    feedback = await arm.critic(
        CriticContext(opening, graded, number, verdict.score, findings, earlier, ask, reference, metadata, output)
    )
    by_code_alone = not is_built_in(arm.critic.given) and "critic" not in meter.usage
    if arm.critic_code and by_code_alone:
        seen = [arm.critic_code, task.id, opening, answer, repr((findings, earlier, task.reference, task.metadata))]
        seen += [verdict.output] * bool(verdict.output)
        feedback = await trial.gateway.steady(seen, f"the critic {arm.parts[0]}", feedback)
    # Code can look the answer up. A model that was not shown it has worked it out, as it would in production.
    if arm.critic.hide_reference and (shown_gold or by_code_alone):
        feedback = without_quotes(feedback, task, answer)
    return Turn(number, answer, feedback, verdict.score, findings)


def _leaks(critic: NamedCritic, turn: Turn, task: Task) -> list[str]:
    if not critic.is_shown_gold(task):
        return []
    return [SHOWN_GOLD, *[QUOTES_REFERENCE] * bool(quotes(turn.feedback, task, turn.answer))]


def _as_graded(answer: str, verdict: Verdict) -> str:
    """An edit means nothing without those before it, so a repository's answer is the patch of them all."""
    return verdict.edits.patch if verdict.edits else answer


def rubric_of(task: Task) -> dict[str, list[str]]:
    return {each.id: [each.description, each.expected] for each in task.requirements}


def with_findings(rubric: dict[str, list[str]], verdict: Verdict) -> dict[str, list[str]]:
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
        answer=_as_graded(answer, verdict),
        held_out={finding.id: finding.satisfied for finding in verdict.held_out},
        details={finding.id: finding.detail for finding in findings if finding.detail},
        prompt=prompt,
        usage=usage,
        incidents=incidents,
        exchanges=(*as_written, *meter.exchanges.take()),
        critical=tuple(each.id for each in verdict.findings if each.critical and not each.satisfied),
        revises=revises,
    )
