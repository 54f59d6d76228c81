"""Who answers: a model, or the user's recording of their product."""

from collections.abc import Sequence
from dataclasses import replace

from feedback_lab.loop.arm import Arm
from feedback_lab.loop.earlier_answers import EarlierAnswers
from feedback_lab.loop.environment import Environment
from feedback_lab.loop.meter import Meter
from feedback_lab.loop.prompting import Prompt
from feedback_lab.loop.trial import Trial
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import estimate_tokens
from feedback_lab.types import RECORDED_ANSWER, Answer, Message, Reply, Usage, as_text


class Actor:
    """Gives any recorded first answers, and then asks the model. The arm of recorded retries never asks it."""

    def __init__(self, arm: Arm, trial: Trial, environment: Environment, meter: Meter) -> None:
        self._arm, self._trial, self._environment, self._meter = arm, trial, environment, meter
        self._earlier = EarlierAnswers(trial.task)
        self._last: tuple[Sequence[Message], Reply] | None = None

    async def answer(self, prompt: Prompt, number: int) -> Answer:
        if self._trial.recorded and (self._arm.recorded or number <= self._trial.given_answers):
            return self._recorded_answer(prompt, number)
        meter, (messages, states) = self._meter, self._earlier.restored(prompt.messages)
        request = self._environment.prepared(meter.request(messages, shared=prompt.shared, states=states))
        if self._arm.model.function:
            turns = sum(each["role"] == "assistant" for each in self._trial.task.messages)
            request = replace(request, revision=number - 1 if self._arm.history else 0, task_turns=turns)
        reply = await meter.reply(meter.call("actor", number, request), alone=True)
        if self._last and _context_was_dropped(*self._last, messages, reply):
            meter.incidents.append("context dropped")
        self._last = messages, reply
        answer = self._environment.answer_in(reply)
        self._earlier.add(answer, messages)
        return answer

    def _recorded_answer(self, prompt: Prompt, number: int) -> Answer:
        arm, recorded, meter = self._arm, self._trial.recorded, self._meter
        text = recorded[number - 1].answer
        meter.context = estimate_tokens(as_text(prompt.messages))
        if number <= self._trial.given_answers:
            # It is free to every arm.
            meter.usage["actor"] = Usage()
            meter.incidents.append(RECORDED_ANSWER)
        else:
            meter.usage["actor"] = Usage(1, meter.context, estimate_tokens(text), cost=None)
            meter.incidents.append("usage estimated")
            meter.lose_track_of_time()
        final = strip_reasoning(redact(text), self._trial.task.messages, arm.model.reasoning_markers)
        answer = self._environment.recorded_answer(final, number)
        self._earlier.add(answer, prompt.messages)
        return replace(answer, is_last=arm.recorded and len(recorded) == number < arm.limits.attempts)


def _context_was_dropped(earlier: Sequence[Message], its_reply: Reply, prompt: Sequence[Message], reply: Reply) -> bool:
    """The one sign that a server of unknown make has dropped old messages: a longer prompt with fewer tokens."""
    # An agent that keeps state counts the tokens of all its tool rounds, and their number varies.
    if reply.state is not None or its_reply.parts or not 0 < reply.input_tokens < its_reply.input_tokens:
        return False
    # A prompt that was rewritten, and not just extended, may grow a little and still take fewer tokens.
    margin = 1.0 if len(prompt) > len(earlier) else 1.25
    return len(as_text(prompt)) > len(as_text(earlier)) * margin
