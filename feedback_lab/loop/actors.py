"""Who answers: a model, or the user's recording of their product."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from feedback_lab.calls.dropped_context import dropped_context
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.earlier_answers import EarlierAnswers
from feedback_lab.loop.environment import Environment
from feedback_lab.loop.meter import Meter
from feedback_lab.loop.prompting import Prompt
from feedback_lab.loop.trial import Trial
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import estimate_tokens
from feedback_lab.types import RECORDED_ANSWER, Answer, Message, Reply, Task, Usage, as_text


class Actor(Protocol):
    async def answer(self, prompt: Prompt, number: int) -> Answer: ...


def actor_of(arm: Arm, trial: Trial, environment: Environment, meter: Meter) -> Actor:
    model = ModelActor(arm, trial.task, environment, meter)
    if not trial.recorded:
        return model
    return RecordedActor(arm, trial, environment, meter, then=None if arm.recorded else model)


class ModelActor:
    def __init__(self, arm: Arm, task: Task, environment: Environment, meter: Meter) -> None:
        self._arm, self._task, self._environment, self._meter = arm, task, environment, meter
        self.earlier = EarlierAnswers(task)
        self._last: tuple[Sequence[Message], Reply] | None = None

    async def answer(self, prompt: Prompt, number: int) -> Answer:
        meter, (messages, states) = self._meter, self.earlier.restored(prompt.messages)
        request = self._environment.prepared(meter.request(messages, shared=prompt.shared, states=states))
        if self._arm.model.function:
            turns = sum(each["role"] == "assistant" for each in self._task.messages)
            request = replace(request, revision=number - 1 if self._arm.history else 0, task_turns=turns)
        reply = await meter.reply(meter.call("actor", number, request))
        if self._last and dropped_context(*self._last, messages, reply):
            meter.incidents.append("context dropped")
        self._last = messages, reply
        answer = self._environment.answer_in(reply)
        self.earlier.add(answer, messages)
        return answer


class RecordedActor:
    """Gives the recorded first answers. The rest come from `then`, or with none, from the recording too."""

    def __init__(
        self, arm: Arm, trial: Trial, environment: Environment, meter: Meter, *, then: ModelActor | None
    ) -> None:
        self._arm, self._trial, self._environment, self._meter, self._then = arm, trial, environment, meter, then

    async def answer(self, prompt: Prompt, number: int) -> Answer:
        if number > self._trial.given_answers and self._then:
            return await self._then.answer(prompt, number)
        recorded, meter = self._trial.recorded, self._meter
        text, is_given = recorded[number - 1].answer, number <= self._trial.given_answers
        # The first is free to every arm, and a retry's price is unknown.
        retry = Usage(1, estimate_tokens(as_text(prompt.messages)), estimate_tokens(text), None)
        meter.usage["actor"] = Usage() if is_given else retry
        if not is_given:
            meter.lose_track_of_time()
        meter.context = retry.input_tokens
        meter.incidents.append(RECORDED_ANSWER if is_given else "usage estimated")
        final = strip_reasoning(redact(text), self._trial.task.messages, self._arm.model.reasoning_markers)
        answer = self._environment.recorded_answer(final, number)
        if self._then:
            self._then.earlier.add(answer, prompt.messages)
        return replace(answer, is_last=not self._then and len(recorded) == number < self._arm.limits.attempts)
