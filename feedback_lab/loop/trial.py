"""What the arms of one trial share, and the `ask` that each component is handed."""

# Each call defines an `ask` of its own, whose annotations would otherwise be worked out anew.
from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

from feedback_lab.calls.dropped_context import dropped_context
from feedback_lab.calls.gateway import Call, Gateway, OncePerKey
from feedback_lab.calls.model import Model
from feedback_lab.errors import OutOfContext
from feedback_lab.loop.arm import copied
from feedback_lab.loop.exchanges import Exchanges, charge_to_the_memo, value_and_calls, with_its_exchanges
from feedback_lab.protocols import NO_ANSWER, Ask, GradingContext
from feedback_lab.support.files.answers import RecordedAttempt
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.reasoning import strip_reasoning
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import estimate_tokens
from feedback_lab.support.user_code import waiting_for_a_model
from feedback_lab.types import (
    RECORDED_ANSWER,
    CopyMaker,
    Exchange,
    Message,
    Reply,
    Request,
    Role,
    Task,
    Usage,
    WorkingCopy,
    as_messages,
    as_text,
)

T = TypeVar("T")


class Trial:
    """One task in one repeat."""

    def __init__(
        self,
        task: Task,
        repeat: int,
        gateway: Gateway,
        find_model: Callable[[object], Model],
        recorded: Sequence[RecordedAttempt] = (),
    ) -> None:
        self.task = task
        self.make_copy: CopyMaker | None = None
        self.first_output = ""
        """What a repository's tests print before any edit. In a dry run, it stands for the output on any answer."""
        self.recorded = recorded
        self.repeat = repeat
        self.gateway = gateway
        self.find_model = find_model
        self._results = OncePerKey[object](keep_results=True)

    async def memo(
        self, key: object, compute: Callable[[], Awaitable[T]], *, keep: bool, meter: Meter | None = None
    ) -> T:
        """`meter` gets the calls behind the value, whichever arm or run made them."""
        name, work = digest([self.task.id, self.repeat, key]), partial(with_its_exchanges, compute)

        async def recall_or_compute() -> object:
            if (value := await self.gateway.recall(name)) is None:
                value = await work()
                await self.gateway.remember(name, value)
            return value

        value, made, charges = value_and_calls(await self._results(name, recall_or_compute if keep else work))
        if meter:
            meter.exchanges.add(made)
            for charge in charges:
                meter.charge(*charge)
        return cast(T, value)


def grading_context(
    trial: Trial, answer: str, ask: Ask, state: object = None, meter: Meter | None = None
) -> GradingContext:
    return GradingContext(trial.task, answer, ask, partial(trial.memo, meter=meter), trial.gateway, state)


def _in_a_copy(request: Request, copy: WorkingCopy) -> Request:
    """The agent reads files that its prompt does not show. As the last message's state, they enter the key."""
    states = request.states or (None,) * len(request.messages)
    return replace(request, states=(*states[:-1], digest([copy.workspace.digest, copy.changes])), working_copy=copy)


class Meter:
    """One episode's calls, counted as if its arm had run alone."""

    def __init__(self, trial: Trial, actor: Model | None) -> None:
        self._trial = trial
        self._actor = actor
        self._counted: set[str] = set()
        self.usage: dict[str, Usage] = {}
        self.incidents: list[str] = []
        self.exchanges = Exchanges()
        self._states: list[tuple[str, object]] = []
        self._last_turn: tuple[Sequence[Message], Reply] | None = None

    def _states_of(self, messages: Sequence[Message]) -> tuple[object, ...]:
        """Matched from the end, since a history keeps the latest of two equal answers."""
        unmatched, states = list(self._states), []
        for message in reversed(messages):
            same = [n for n, (answer, _) in enumerate(unmatched) if answer == message["content"].strip()]
            states.append(unmatched.pop(same[-1])[1] if same and message["role"] == "assistant" else None)
        return tuple(reversed(states)) if any(state is not None for state in states) else ()

    def recorded(self, number: int, messages: Sequence[Message]) -> Reply:
        """An answer that the user recorded. The first is free to every arm, and a retry's price is unknown."""
        text = self._trial.recorded[number - 1].answer
        retry = Usage(1, estimate_tokens(as_text(messages)), estimate_tokens(text), None)
        self.usage["actor"] = Usage() if number == 1 else retry
        self.incidents.append(RECORDED_ANSWER if number == 1 else "usage estimated")
        markers = self._actor.reasoning_markers if self._actor else None
        return Reply(strip_reasoning(redact(text), self._trial.task.messages, markers))

    def ask_as(self, role: Role, attempt: int = 0, sample: int = 0, *, copy: WorkingCopy | None = None) -> Ask:
        trial = self._trial
        asked: dict[str, int] = {}

        async def ask(
            prompt: str | Sequence[Message],
            *,
            model: object = None,
            schema: Mapping[str, object] | None = None,
            shared: Sequence[int] = (),
        ) -> Reply:
            messages = as_messages(prompt)
            states = self._states_of(messages) if role == "actor" and self._states else ()
            request = Request(messages, schema, trial.task.messages[-1]["content"], None, tuple(shared), states)
            request = _in_a_copy(request, copy) if copy else request
            chosen = self._actor if model is None and self._actor else trial.find_model(model)
            call = Call(trial.task.id, trial.repeat, role, attempt, sample, chosen, request)
            before = asked.get(call.key, 0)
            asked[call.key] = before + 1
            place = None if role == "actor" else self.exchanges.place_for(messages)
            with waiting_for_a_model():
                reply = await trial.gateway.reply(replace(call, sample=sample + before) if before else call)
            if reply.stop == "out_of_context":
                raise OutOfContext(f"the {role}'s prompt is too long for the context of {chosen.id}")
            answer = strip_reasoning(
                reply.text, trial.task.messages if role == "actor" else (), chosen.reasoning_markers
            )
            self._count(role, reply, answer)
            if role == "actor":
                if self._last_turn and dropped_context(*self._last_turn, messages, reply):
                    self.incidents.append("context dropped")
                self._last_turn = messages, reply
            if place is not None:
                place.append(Exchange(role, copied(messages), answer))
            if role == "actor" and reply.state is not None:
                self._states.append((answer.strip() or NO_ANSWER, reply.state))
            return reply if answer == reply.text else replace(reply, text=answer)

        return ask

    def charge(self, role: Role, key: str, used: Usage) -> None:
        charge_to_the_memo(role, key, used)
        if key not in self._counted:
            self._counted.add(key)
            self.usage[role] = self.usage[role] + used if role in self.usage else used

    def _count(self, role: Role, reply: Reply, answer: str) -> None:
        self.charge(role, reply.key, Usage(1, reply.input_tokens, reply.output_tokens, reply.cost))
        if role != "judge" and (reply.stop != "done" or not answer.strip()):
            incident = "empty" if reply.stop == "done" else reply.stop
            self.incidents.append(incident if role == "actor" else f"{role} {incident}")
        if reply.estimated:
            self.incidents.append("usage estimated")

    def take(self) -> tuple[dict[str, Usage], tuple[str, ...]]:
        usage = dict(sorted(self.usage.items())) if len(self.usage) > 1 else self.usage
        incidents = tuple(sorted(set(self.incidents))) if self.incidents else ()
        self.usage, self.incidents = {}, []
        return usage, incidents
