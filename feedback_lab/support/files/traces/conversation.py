"""What every form of trace becomes, and the rule for where the task ends and the retries start."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

from feedback_lab.types import Message

Role = Literal["system", "user", "assistant"]

# pydantic-ai's name for the tool that carries a structured answer, and its reply when it accepts one.
_OUTPUT_TOOL, _ACCEPTED = "final_result", "Final result processed."


class Skip(Enum):
    NO_ANSWER = "with no answer"
    NO_TASK = "with no user message before the first answer"
    MEDIA = "with images, audio or files"
    NO_CONTENT = "whose content was not recorded"


@dataclass(frozen=True)
class Part:
    """`text` also holds a call's arguments or a tool's result. `hidden` is content that was not recorded."""

    kind: Literal["text", "call", "result", "media", "hidden"]
    text: str = ""
    call_id: str = ""
    tool: str = ""


@dataclass(frozen=True)
class Turn:
    """A tool's results count as the user's turn."""

    role: Role
    parts: tuple[Part, ...]

    def of(self, kind: str) -> list[Part]:
        return [part for part in self.parts if part.kind == kind]

    @property
    def text(self) -> str:
        # An answer with citations is cut into blocks in the middle of its sentences.
        return ("" if self.role == "assistant" else "\n\n").join(part.text for part in self.of("text"))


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


def conversation_of(
    turns: Sequence[Turn], name: str | None = None, output_tools: Collection[str] = ()
) -> Conversation | Skip:
    """The task is what comes before the first answer. What is said to the model after an answer is its feedback."""
    if any(turn.of("hidden") for turn in turns):
        return Skip.NO_CONTENT
    if any(turn.of("media") for turn in turns):
        return Skip.MEDIA
    found = Conversation(name, [], [])
    answer: Part | None = None
    for turn in turns:
        if turn.role == "assistant":
            outputs = [c for c in turn.of("call") if c.tool.startswith(_OUTPUT_TOOL) or c.tool in output_tools]
            found.used_tools |= len(outputs) < len(turn.of("call"))
            if given := outputs[0] if outputs else _text_answer(turn):
                answer = given
                found.answers.append(Answer(answer.text))
        elif answer:
            found.answers[-1].feedback += _feedback(turn, answer)
        elif turn.text.strip():
            found.prompt.append({"role": turn.role, "content": turn.text})
    if not found.answers:
        return Skip.NO_ANSWER
    # A task must end with the user's message, and some products put a reminder after it.
    found.prompt.sort(key=lambda message: message["role"] != "system")
    return found if found.prompt and found.prompt[-1]["role"] == "user" else Skip.NO_TASK


def _text_answer(turn: Turn) -> Part | None:
    """Text beside a call only announces it, unless the provider ran the tool within the turn."""
    settled = {result.call_id for result in turn.of("result")}
    waits = any(call.call_id not in settled for call in turn.of("call"))
    return None if waits or not turn.text.strip() else Part("text", turn.text)


def _feedback(turn: Turn, answer: Part) -> list[str]:
    replies = [r.text for r in turn.of("result") if answer.kind == "call" and r.call_id == answer.call_id]
    return [text for text in (*replies, turn.text) if text.strip() and text != _ACCEPTED]
