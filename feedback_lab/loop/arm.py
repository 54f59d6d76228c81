"""An arm: one model with one critic and one history strategy, each held to its protocol."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from feedback_lab.errors import EpisodeError
from feedback_lab.loop.conversation import Conversation, message_problem
from feedback_lab.loop.limits import Limits
from feedback_lab.models.model import Model
from feedback_lab.protocols import Critic, CriticContext, HistoryContext, HistoryStrategy, Turn
from feedback_lab.support.code_names import Names
from feedback_lab.support.gold import has_gold, reads_gold
from feedback_lab.support.secrets import redact_message
from feedback_lab.support.user_code import TIMEOUT, call_plugin, errors_of, guarded, is_built_in
from feedback_lab.types import RECORDED, ArmId, Message, Task


@dataclass(frozen=True)
class NamedCritic:
    """A `Critic` made of what the user gave, which may be a plain function. Its errors cost one episode."""

    name: str
    given: Critic | Callable[[CriticContext], str]
    blind: bool = False
    timeout: float = TIMEOUT
    hide_reference: bool = True
    names: Names = field(default_factory=Names)
    """What its code and its prompt mention."""
    parts: tuple["NamedCritic", ...] = ()
    """The critics that it combines."""

    @property
    def components(self) -> list[object]:
        """What was given for it, and for any parts."""
        return [self.given, *(each for part in self.parts for each in part.components)]

    @property
    def users_code(self) -> list[object]:
        return [each for each in self.components if not is_built_in(each)]

    def is_shown_gold(self, task: Task) -> bool:
        """Only if it asks for a gold value by name, or its user has said to hide nothing."""
        return not self.blind and (reads_gold(self.names, task) if self.hide_reference else has_gold(task))

    async def __call__(self, context: CriticContext, /) -> str:
        context = blinded(context) if self.blind else context
        feedback: object = await _run(f"critic {self.name}", self, context)
        if not isinstance(feedback, str) or not feedback.strip():
            raise EpisodeError(f"critic {self.name} returned {feedback!r:.60}. Return the feedback as text.")
        return redact_message(feedback, partial(_shown_to_the_critic, context), ours=is_built_in(self.given))


def _shown_to_the_critic(context: CriticContext) -> str:
    findings = (*context.findings, *(each for turn in context.earlier for each in turn.findings))
    said = (text for each in findings for text in (each.description, each.detail))
    return "\n".join([context.task, context.answer, context.reference or "", context.output, *said])


@dataclass(frozen=True)
class NamedHistory:
    """A `HistoryStrategy` made of what the user gave, which may be a plain function."""

    name: str
    given: HistoryStrategy | Callable[[HistoryContext], list[Message]]
    verbatim_turns: float = 0
    """Up to this many earlier attempts, it sends the same prompt as the full history."""
    timeout: float = TIMEOUT

    @property
    def components(self) -> list[object]:
        return [self.given]

    def goes_back_to(self, turns: Sequence[Turn]) -> int | None:
        """The number of the attempt to return to, if the strategy says."""
        if (choose := getattr(self.given, "goes_back_to", None)) is None:
            return None
        with errors_of(f"history strategy {self.name}"):
            return turns.index(choose(turns)) + 1

    async def __call__(self, context: HistoryContext, /) -> list[Message]:
        task = copied(context.messages)
        messages: list[Message] = await _run(f"history strategy {self.name}", self, context)
        if problem := message_problem(messages, task):
            raise EpisodeError(f"history strategy {self.name} {problem}")
        return messages


async def _run(label: str, component: NamedCritic | NamedHistory, context: CriticContext | HistoryContext) -> Any:
    given: Any = component.given
    if not is_built_in(given):
        return await guarded(label, partial(call_plugin, given, context), component.timeout)
    with errors_of(label):
        return await given(context)


@dataclass(frozen=True)
class Arm:
    """With no critic and no history, it asks afresh each time, or else replays the user's recorded retries."""

    id: ArmId
    model: Model
    conversation: Conversation
    limits: Limits
    critic: NamedCritic | None = None
    history: NamedHistory | None = None
    critic_code: str | None = None
    """A digest of the critic, if it is the user's own."""

    @property
    def name(self) -> str:
        return self.id.name

    @property
    def parts(self) -> tuple[str, str]:
        """The names of its critic and its history. A named design's id has neither, since it is on no axis."""
        return (self.critic.name, self.history.name) if self.critic and self.history else ("", "")

    @property
    def components(self) -> list[object]:
        """What was given for its critic and its history."""
        return [*self.critic.components, *self.history.components] if self.critic and self.history else []

    @property
    def recorded(self) -> bool:
        return self.name == RECORDED


def blinded(context: CriticContext) -> CriticContext:
    earlier = tuple(turn.blinded() for turn in context.earlier)
    return replace(context, score=None, findings=(), earlier=earlier, reference=None, metadata={}, output="")


def copied(messages: Sequence[Message]) -> tuple[Message, ...]:
    """A plug-in that edits its messages must not edit the task for every other arm."""
    return tuple(message.copy() for message in messages)
