"""The loop: answer, check, feedback, revise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from feedback_lab.calls.providers import Model
from feedback_lab.errors import EpisodeError, LabError, OutOfContext, UnusableReplies
from feedback_lab.loop.conversation import Conversation, message_problem
from feedback_lab.loop.trial import Meter, Trial
from feedback_lab.protocols import CriticContext, GradingContext, HistoryContext, Turn, Verifier
from feedback_lab.support.plugins import call_plugin, describe_exception
from feedback_lab.types import INDEPENDENT, Attempt, Episode, Message, Reply, Usage, Verdict, as_text


@dataclass(frozen=True)
class Component:
    name: str
    run: Callable[..., Any]


@dataclass(frozen=True)
class Arm:
    """One model with one design. With no design, the independent baseline."""

    model_name: str
    model: Model
    critic: Component | None = None
    history: Component | None = None

    @property
    def name(self) -> str:
        design = f"{self.critic.name}/{self.history.name}" if self.critic and self.history else INDEPENDENT
        return f"{design}@{self.model_name}"

    @property
    def parts(self) -> tuple[str, str | None, str | None]:
        return (
            self.model_name,
            self.critic.name if self.critic else None,
            self.history.name if self.history else None,
        )


async def run_episode(arm: Arm, trial: Trial, verifier: Verifier, conversation: Conversation) -> Episode:
    task = trial.task
    meter = Meter(trial, arm.model)
    attempts: list[Attempt] = []
    turns: list[Turn] = []
    error, out_of_context = None, False
    messages = conversation.prompt(task.messages, task.messages, 1) if arm.critic else task.messages
    try:
        for number in range(1, conversation.k + 1):
            reply = await meter.ask_as("actor", number)(messages)
            if attempts and _dropped_context(messages, reply, attempts[-1]):
                meter.incidents.append("context dropped")
            verdict = await verifier(GradingContext(task, reply.text, meter.ask_as("judge"), trial.memo))
            attempts.append(as_attempt(reply.text, verdict, meter, messages))
            if not (arm.critic and arm.history):
                continue
            if verdict.passed or number == conversation.k:
                break
            turn = Turn(number, reply.text, "", verdict.score, verdict.findings)
            feedback = await _critique(arm.critic, task.messages, turn, turns, meter)
            attempts[-1] = replace(attempts[-1], feedback=feedback)
            turns.append(replace(turn, feedback=feedback))
            ask = meter.ask_as("history", number)
            context = HistoryContext(_copied(task.messages), tuple(turns), ask, conversation.revise_note)
            history = await _call("history strategy", arm.history, context)
            if problem := message_problem(history, task.messages):
                raise EpisodeError(f"history strategy {arm.history.name} {problem}")
            messages = conversation.prompt(task.messages, history, number + 1)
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
    return Episode(arm.name, task.id, trial.repeat, attempts, error, out_of_context, rubric_of(trial))


def rubric_of(trial: Trial) -> dict[str, list[str]]:
    return {each.id: [each.description, each.expected] for each in trial.task.requirements}


def as_attempt(answer: str, verdict: Verdict, meter: Meter, prompt: Sequence[Message] = ()) -> Attempt:
    if verdict.timed_out:
        meter.incidents.append("test timeout")
    usage, incidents = meter.take()
    findings = verdict.findings + verdict.held_out
    return Attempt(
        passed=verdict.passed,
        score=verdict.score,
        requirements={finding.id: finding.satisfied for finding in verdict.findings},
        answer=answer,
        held_out={finding.id: finding.satisfied for finding in verdict.held_out},
        details={finding.id: finding.detail for finding in findings if finding.detail},
        prompt=prompt,
        usage=usage,
        incidents=incidents,
    )


async def _critique(
    critic: Component, messages: Sequence[Message], turn: Turn, earlier: Sequence[Turn], meter: Meter
) -> str:
    if getattr(critic.run, "blind", False):
        *earlier, turn = (each.blinded() for each in (*earlier, turn))
    ask = meter.ask_as("critic", turn.number)
    context = CriticContext(_copied(messages), turn.answer, turn.number, turn.score, turn.findings, tuple(earlier), ask)
    feedback = await _call("critic", critic, context)
    if not isinstance(feedback, str) or not feedback.strip():
        raise EpisodeError(f"critic {critic.name} returned {feedback!r:.60}. Return the feedback as text.")
    return feedback


async def _call(kind: str, component: Component, context: object) -> Any:
    try:
        return await call_plugin(component.run, context)
    except LabError:
        raise
    except (Exception, SystemExit) as error:
        raise EpisodeError(f"{kind} {component.name} raised {describe_exception(error)}") from error


def _copied(messages: Sequence[Message]) -> tuple[Message, ...]:
    """A plug-in that edits its messages must not edit the task for every other arm."""
    return tuple(message.copy() for message in messages)


def _dropped_context(messages: Sequence[Message], reply: Reply, before: Attempt) -> bool:
    """Some servers silently drop old messages. The only sign is a longer prompt with fewer tokens."""
    if not 0 < reply.input_tokens < before.usage["actor"].input_tokens:
        return False
    # A prompt that was rewritten, and not just extended, may grow a little and still take fewer tokens.
    margin = 1.0 if len(messages) > len(before.prompt) else 1.25
    return len(as_text(messages)) > len(as_text(before.prompt)) * margin
