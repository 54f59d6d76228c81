"""The four parts of the loop (client, verifier, critic, history strategy), and what each one is given."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from feedback_lab.parts import Attachment, ToolCall
from feedback_lab.types import (
    Edits,
    Finding,
    Message,
    Reply,
    Request,
    Task,
    Verdict,
    as_text,
)

REVISE_NOTE = "Reply with a complete revised answer, and nothing else."
NO_ANSWER = "(no answer)"
CUT_OUT = "[...]"
"""Stands for the part of a text that a history has left out."""


T = TypeVar("T")


class Ask(Protocol):
    """A component's only way to a model, so that every call is stored, shared, priced and budgeted."""

    async def __call__(
        self,
        prompt: str | Sequence[Message],
        *,
        model: object = None,
        schema: Mapping[str, object] | None = None,
        shared: Sequence[int] = (),
    ) -> Reply:
        """Ask `model` (a name, an id or a Model; by default the actor), for JSON if there is a `schema`.

        `shared` gives the lengths, in characters, of any starts of the prompt that other calls repeat.
        """


class Memo(Protocol):
    async def __call__(self, key: object, compute: Callable[[], Awaitable[T]], *, keep: bool) -> T:
        """Compute a value once for all arms of a trial. With `keep`, it must be JSON, and later runs reuse it."""


@dataclass(frozen=True, slots=True)
class Turn:
    """A failed attempt and the feedback it got."""

    number: int
    answer: str
    feedback: str
    score: float | None = None
    findings: tuple[Finding, ...] = ()

    def blinded(self) -> "Turn":
        return Turn(self.number, self.answer, self.feedback)


@dataclass(frozen=True, slots=True)
class CriticContext:
    """A failed answer. A blind critic gets no score, findings, output, reference or metadata, in `earlier` either."""

    messages: tuple[Message, ...]
    answer: str
    attempt: int
    score: float | None
    findings: tuple[Finding, ...]
    earlier: tuple[Turn, ...]
    ask: Ask
    reference: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    output: str = ""
    """What a repository's test command printed, with times, paths and addresses masked."""
    attachments: tuple[Attachment, ...] = ()
    """The task's images and PDFs. `ask` sends them with each prompt."""

    @property
    def task(self) -> str:
        return as_text(self.messages)

    @property
    def failed(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if not finding.satisfied)

    @property
    def satisfied(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.satisfied)


@dataclass(frozen=True, slots=True)
class HistoryContext:
    """The task's messages, and every attempt so far: at least one."""

    messages: tuple[Message, ...]
    turns: tuple[Turn, ...]
    ask: Ask
    revise_note: str = REVISE_NOTE

    @property
    def task(self) -> str:
        return as_text(self.messages)

    def replay(self, turns: Sequence[Turn], note: str = "") -> list[Message]:
        """The task, then `note`, then each of `turns` as an answer and its feedback."""
        messages = extend_last(self.messages, note)
        for turn in turns:
            # Providers refuse an empty message, though they can return one.
            messages.append({"role": "assistant", "content": turn.answer.strip() or NO_ANSWER})
            messages.append({"role": "user", "content": turn.feedback})
            messages = extend_last(messages, self.revise_note)
        return messages if turns else extend_last(messages, self.revise_note)


def extend_last(messages: Sequence[Message], note: str) -> list[Message]:
    """Add `note` to the last message: some chat templates refuse two user turns in a row."""
    *before, last = messages
    return [*before, {"role": last["role"], "content": f"{last['content']}\n\n{note}"} if note else last]


class Notes:
    """What a run remembers and reports besides its calls. This one remembers nothing."""

    reruns = True
    """Whether the same texts may be met again. If not, `first_wording` need not be asked."""

    async def first_wording(self, key: object, source: str, text: str) -> str:
        """The text that `source` first gave for `key`, if `text` differs from it only in times, paths and the like."""
        return text

    async def warn(self, topic: str, warning: str) -> None:
        """The report shows the first warning on each topic."""


@dataclass(frozen=True, slots=True)
class GradingContext:
    task: Task
    answer: str
    ask: Ask
    memo: Memo
    notes: Notes = field(default=Notes())
    state: object = field(default=None, hash=False)
    """What the agent kept with this answer, if anything."""
    earlier: tuple[Verdict, ...] = ()
    """For a repository, the verdicts on the attempts that this answer builds on."""
    edits: Edits | None = None
    """For a repository, its files after this answer. The verifier fills it in, and makes `answer` their patch."""
    calls: Sequence[ToolCall] | None = None
    """The tool calls that the model made, if it was offered tools."""


class Client(Protocol):
    """Sends requests to one model."""

    async def complete(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...


class Verifier(Protocol):
    async def __call__(self, context: GradingContext, /) -> Verdict: ...


class Critic(Protocol):
    """Writes the feedback on a failed answer. One with a true `blind` attribute is handed no findings."""

    async def __call__(self, context: CriticContext, /) -> str: ...


class HistoryStrategy(Protocol):
    """Builds the next prompt, which starts with the task and ends with a user message."""

    async def __call__(self, context: HistoryContext, /) -> list[Message]: ...
