"""Who answers: a model, or the user's recording of their product."""

from collections.abc import Sequence
from typing import Protocol

from feedback_lab.calls.dropped_context import dropped_context
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.environment import Environment
from feedback_lab.loop.meter import Meter
from feedback_lab.loop.prompting import Prompt
from feedback_lab.loop.trial import Trial
from feedback_lab.protocols import NO_ANSWER
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import estimate_tokens
from feedback_lab.types import RECORDED_ANSWER, Answer, Message, Reply, Usage, as_text


class Actor(Protocol):
    async def answer(self, prompt: Prompt, number: int) -> Answer: ...


def actor_of(arm: Arm, trial: Trial, environment: Environment, meter: Meter) -> Actor:
    model = ModelActor(environment, meter)
    return RecordedActor(arm, trial, meter, then=None if arm.recorded else model) if trial.recorded else model


class ModelActor:
    def __init__(self, environment: Environment, meter: Meter) -> None:
        self._environment, self._meter = environment, meter
        self._states: list[tuple[str, object]] = []
        self._last: tuple[Sequence[Message], Reply] | None = None

    async def answer(self, prompt: Prompt, number: int) -> Answer:
        messages, meter = prompt.messages, self._meter
        request = meter.request(messages, shared=prompt.shared, states=self._states_of(messages))
        reply = await meter.reply(meter.call("actor", number, self._environment.prepared(request)))
        if self._last and dropped_context(*self._last, messages, reply):
            meter.incidents.append("context dropped")
        self._last = messages, reply
        if reply.state is not None:
            self._states.append((reply.text.strip() or NO_ANSWER, reply.state))
        return Answer(reply.text, reply.state)

    def _states_of(self, messages: Sequence[Message]) -> tuple[object, ...]:
        """What an agent kept with each answer. Matched from the end, since a history keeps the later of two alike."""
        unmatched, states = list(self._states), []
        for message in reversed(messages) if unmatched else ():
            same = [n for n, (answer, _) in enumerate(unmatched) if answer == message["content"].strip()]
            states.append(unmatched.pop(same[-1])[1] if same and message["role"] == "assistant" else None)
        return tuple(reversed(states)) if any(state is not None for state in states) else ()


class RecordedActor:
    """Gives the recorded first answer. The rest come from `then`, or with none, from the recording too."""

    def __init__(self, arm: Arm, trial: Trial, meter: Meter, *, then: Actor | None) -> None:
        self._arm, self._trial, self._meter, self._then = arm, trial, meter, then

    async def answer(self, prompt: Prompt, number: int) -> Answer:
        if number > 1 and self._then:
            return await self._then.answer(prompt, number)
        recorded, meter = self._trial.recorded, self._meter
        text = recorded[number - 1].answer
        # The first is free to every arm, and a retry's price is unknown.
        retry = Usage(1, estimate_tokens(as_text(prompt.messages)), estimate_tokens(text), None)
        meter.usage["actor"] = Usage() if number == 1 else retry
        meter.incidents.append(RECORDED_ANSWER if number == 1 else "usage estimated")
        final = strip_reasoning(redact(text), self._trial.task.messages, self._arm.model.reasoning_markers)
        return Answer(final, is_last=not self._then and len(recorded) == number < self._arm.limits.attempts)
