"""What every form of trace becomes: calls, which are joined into threads, which are cut into conversations."""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Literal

from feedback_lab.types import JsonObject, Message

Role = Literal["system", "user", "assistant"]


class Skip(Enum):
    NO_ANSWER = "with no answer"
    ENDS_IN_A_CALL = "with a tool call but no answer (if that call is the answer, name its tool with --answer-tool)"
    NO_TASK = "with no user message before the first answer"
    MEDIA = "with images, audio, files or other content that is not text"
    NO_CONTENT = "whose content was not recorded"
    NO_START = "whose start cannot be found, such as a previous_response_id that is not in the file"
    TWO_REPLIES = "with two replies in a row, which may be one answer or two"
    CUT_SHORT = "whose line in the log was cut short"


@dataclass(frozen=True)
class Part:
    """`text` also holds a call's arguments, a tool's result, or the type of content that is `unread`."""

    kind: Literal["text", "call", "result", "media", "hidden", "unread"]
    text: str = ""
    call_id: str = ""
    tool: str = ""
    is_error: bool = False


@dataclass(frozen=True)
class Turn:
    """A tool's results count as the user's turn."""

    role: Role
    parts: tuple[Part, ...]
    within_a_run: bool = field(default=False, compare=False)
    """An agent added it in the middle of its run, where no user can speak."""

    def of(self, kind: str) -> list[Part]:
        return [part for part in self.parts if part.kind == kind]

    @cached_property
    def gist(self) -> int:
        """The same for a turn that is sent back without its reasoning, or with its JSON spaced differently."""
        return hash((self.role, "".join("".join(p.text for p in self.parts if p.kind != "unread").split())))

    @cached_property
    def text(self) -> str:
        # An answer with citations is cut into blocks in the middle of its sentences.
        return ("" if self.role == "assistant" else "\n\n").join(part.text for part in self.of("text"))


HIDDEN = Turn("user", (Part("hidden"),))


@dataclass
class Call:
    """One request and its reply. A list of messages counts as the call that gave its last reply."""

    sent: list[Turn]
    reply: list[Turn]
    place: str = ""
    name: str | None = None
    output_tools: list[str] = field(default_factory=list)
    forced_tools: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """What the record holds that is not read, in words for the user."""
    response: str = ""
    previous: str = ""
    """The ids of its own response, and of the one that it continues on the provider's server."""
    stored_as: str = ""
    """The id of a conversation that the provider's server keeps."""
    trace: str = ""
    span: str = ""
    parent: str = ""
    start: float = 0
    run: str = ""
    session: str = ""
    logged_at: str = ""
    hides_previous: bool = False
    """It may continue another response, whose id was not recorded."""


@dataclass
class Answer:
    text: str
    feedback: list[str] = field(default_factory=list)


@dataclass
class Conversation:
    id: str | None
    prompt: list[Message]
    answers: list[Answer]
    used_tools: bool = False
    columns: JsonObject = field(default_factory=dict)
    """What else a `Loop` was given: a task's checks, or the cells that fill them in."""
    is_a_row: bool = False
