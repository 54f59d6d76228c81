"""An episode's only way to a model. It makes the `ask` that each component is handed, and counts every call."""

# Each call defines an `ask` of its own, whose annotations would otherwise be worked out anew.
from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

from feedback_lab.calls.own import hook
from feedback_lab.calls.own.watch import Place, Watch
from feedback_lab.calls.timeline import if_known, let_siblings_start, seconds_of
from feedback_lab.errors import OutOfContext
from feedback_lab.loop.arm import copied
from feedback_lab.loop.earlier_answers import with_files
from feedback_lab.loop.exchanges import Exchanges, value_and_calls
from feedback_lab.loop.limits import Allowance, RequestLimits
from feedback_lab.loop.trial import Trial
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.models.pricing import prompt_tokens
from feedback_lab.parts import ToolCall, of_kind
from feedback_lab.protocols import Ask, GradingContext
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.stopwatch import off_the_clock
from feedback_lab.support.user_code import waiting_for_a_model
from feedback_lab.types import Answer, Exchange, Message, OwnCall, Reply, Request, Role, Usage, as_messages

T = TypeVar("T")

_NOUNS = {"judge": "check", "history": "history strategy"}


class Meter:
    """One episode's calls, counted as if its arm had run alone."""

    def __init__(self, trial: Trial, actor: Model | None, limits: RequestLimits | None = None) -> None:
        self._trial, self._actor = trial, actor
        self._allowance = Allowance(limits or RequestLimits())
        self._counted: set[str] = set()
        self.usage: dict[str, Usage] = {}
        self.incidents: list[str] = []
        self.exchanges = Exchanges()
        self.context: int | None = None
        """The tokens of the largest prompt behind the actor's latest reply."""

    def request(
        self,
        prompt: str | Sequence[Message],
        schema: Mapping[str, object] | None = None,
        shared: Sequence[int] = (),
        states: tuple[object, ...] = (),
    ) -> Request:
        recurring = self._trial.task.messages[-1]["content"]
        return Request(as_messages(prompt), schema, recurring, None, tuple(shared), states)

    def call(self, role: Role, attempt: int, request: Request, model: object = None, sample: int = 0) -> Call:
        chosen = self._actor if model is None and self._actor else self._trial.find_model(model)
        return Call(self._trial.task.id, self._trial.repeat, role, attempt, sample, chosen, request)

    async def reply(self, call: Call, *, alone: bool) -> Reply:
        """Without the model's reasoning. A call is `alone` if its component makes no others at the same time."""
        role, timeline = call.role, self.exchanges.timeline
        if role != "judge":
            self.require_within_limits()
        self._allowance.require_money_for(call)
        start = timeline.start()
        with waiting_for_a_model(), off_the_clock():
            reply = await self._trial.gateway.reply(call)
            if not alone:
                await let_siblings_start()
        timeline.end(start, call.key, seconds_of(reply))
        if reply.seconds is not None and reply.seconds_with_tools is not None:
            self._allowance.seconds += reply.seconds_with_tools - reply.seconds
        if role == "actor":
            self.context = _largest_prompt(call.request, reply)
        if reply.stop == "out_of_context":
            raise OutOfContext(f"the {role}'s prompt is too long for the context of {call.model.id}")
        task = self._trial.task.messages if role == "actor" else ()
        text = strip_reasoning(reply.text, task, call.model.reasoning_markers)
        self._count(reply.own_calls)
        try:
            self._allowance.require_money_for(call, reply.output_tokens)
        finally:
            if reply.is_a_call:
                self._charge(role, reply.key, Usage(1, reply.input_tokens, reply.output_tokens, reply.cost))
        if role != "judge" and (reply.stop != "done" or not (text.strip() or reply.parts)):
            incident = "empty" if reply.stop == "done" else reply.stop
            self.incidents.append(incident if role == "actor" else f"{role} {incident}")
        if reply.estimated:
            self.incidents.append("usage estimated")
        return reply if text == reply.text else replace(reply, text=text)

    def ask_as(self, role: Role, attempt: int = 0, sample: int = 0, *, alone: bool = False) -> Ask:
        asked: dict[str, int] = {}

        async def ask(
            prompt: str | Sequence[Message],
            *,
            model: object = None,
            schema: Mapping[str, object] | None = None,
            shared: Sequence[int] = (),
        ) -> Reply:
            messages = as_messages(prompt)
            sent = with_files(messages, self._trial.task) if role in ("critic", "judge") else messages
            call = self.call(role, attempt, self.request(sent, schema, shared), model, sample)
            # A component that asks the same again wants another sample.
            before = asked.get(call.key, 0)
            asked[call.key] = before + 1
            place = self.exchanges.place_for(messages)
            reply = await self.reply(replace(call, sample=sample + before) if before else call, alone=alone)
            place.append(Exchange(role, copied(messages), reply.text))
            return reply

        return ask

    async def watching(self, role: Role, attempt: int, work: Callable[[], Awaitable[T]], sample: int = 0) -> T:
        """Runs a component, and counts any calls that it makes with a client of its own."""
        if not hook.is_installed():
            return await work()
        trial = self._trial
        watch = Watch(
            Place(trial.task.id, trial.repeat, role, attempt, sample),
            trial.gateway.reply,
            trial.prices,
            is_a_trial=trial.gateway.memory.reruns,
        )
        try:
            result = await watch.over(work)
        finally:
            self._count(watch.calls)
            if watch.missed:
                self._charge(role, "", Usage(cost=None))
                await trial.gateway.memory.warn(
                    role,
                    f"While a {_NOUNS.get(role, role)} ran, some model calls were not counted, since {watch.missed}.",
                )
        if watch.calls or watch.missed:
            self.exchanges.timeline.end(self.exchanges.timeline.start(), *await watch.timing(trial.gateway.memory))
        return result

    def _count(self, calls: Sequence[OwnCall]) -> None:
        for call in calls:
            self._charge(call.exchange.role, call.key, call.usage)
            self.exchanges.add([call.exchange])

    async def graded(self, grade: Callable[[GradingContext], Awaitable[T]], answer: Answer, sample: int = 0) -> T:
        return await self.watching("judge", 0, partial(grade, self.grading_context(answer, sample)), sample)

    def grading_context(self, answer: Answer, sample: int = 0) -> GradingContext:
        trial, ask = self._trial, self.ask_as("judge", 0, sample)
        calls = None if answer.parts is None else of_kind(ToolCall, answer.parts)
        return GradingContext(
            trial.task, answer.text, ask, partial(self._memo, sample), trial.gateway.memory, answer.state, calls=calls
        )

    async def _memo(self, sample: int, key: object, compute: Callable[[], Awaitable[T]], *, keep: bool) -> T:
        """The calls behind the value are this episode's too, whichever arm or run made them."""
        watched = partial(self.watching, "judge", 0, compute, sample)
        start = self.exchanges.timeline.start()
        with off_the_clock():
            name, memo = await self._trial.shared_result(key, watched, keep=keep)
        value, made, charges, seconds = value_and_calls(memo)
        self.exchanges.timeline.end(start, name, seconds)
        self.exchanges.add(made)
        for charge in charges:
            self._charge(*charge)
        return cast(T, value)

    def _charge(self, role: Role, key: str, used: Usage) -> None:
        self.exchanges.note_charge(role, key, used)
        if key not in self._counted:
            self._counted.add(key)
            self._allowance.cost += used.cost or 0.0
            self.usage[role] = self.usage[role] + used if role in self.usage else used

    def require_within_limits(self) -> None:
        self._allowance.require_within_limits(self.exchanges.timeline.seconds)

    def lose_track_of_time(self) -> None:
        """For an answer that was made elsewhere."""
        self.exchanges.timeline.lose_track()

    def take_seconds(self) -> float | None:
        """Since the last attempt. None if some call's are not known."""
        self._allowance.seconds += self.exchanges.timeline.seconds
        return if_known(self.exchanges.timeline.take())

    def take(self) -> tuple[dict[str, Usage], tuple[str, ...]]:
        """The usage and the incidents since the last attempt."""
        usage = dict(sorted(self.usage.items())) if len(self.usage) > 1 else self.usage
        incidents = tuple(sorted(set(self.incidents))) if self.incidents else ()
        self.usage, self.incidents = {}, []
        return usage, incidents


def _largest_prompt(request: Request, reply: Reply) -> int | None:
    if reply.stop == "out_of_context":
        # No provider counts a prompt that it turns down, and to leave it out would flatter the design.
        return prompt_tokens(request)
    if reply.own_calls:
        # An estimate stands for calls that were not seen, and any of those may have been the largest.
        return None if reply.estimated else max(call.usage.input_tokens for call in reply.own_calls) or None
    return reply.input_tokens or None
