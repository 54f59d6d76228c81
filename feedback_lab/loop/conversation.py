"""How a history becomes the prompt that the actor gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Literal

from feedback_lab.protocols import extend_last
from feedback_lab.types import Message

_ROLES = ("system", "user", "assistant")


@dataclass(frozen=True)
class Conversation:
    k: int
    horizon: bool
    layout: Literal["chat", "single"]
    revise_note: str
    system: str | None = None
    """Replaces the task's system prompt."""

    def opening(self, task: tuple[Message, ...]) -> tuple[Message, ...]:
        if self.system is None:
            return task
        rest = tuple(dropwhile(lambda message: message["role"] == "system", task))
        return ({"role": "system", "content": self.system}, *rest) if self.system.strip() else rest

    def prompt(self, task: Sequence[Message], history: Sequence[Message], attempt: int) -> Sequence[Message]:
        if self.layout == "single":
            end = _end_of_task(task, history)
            instructions = [message for message in history[end:] if message["role"] == "system"]
            turns = [message for message in history[end:] if message["role"] != "system"]
            history = extend_last([*instructions, *history[:end]], self._as_one_text(turns))
        return extend_last(history, f"This is attempt {attempt} of {self.k}.") if self.horizon else history

    def lasting_length(self, prompt: Sequence[Message], attempt: int) -> int:
        """How many of the prompt's characters the next one starts with, under a full history."""
        *before, last = (message["content"] for message in prompt)
        if self.horizon:
            last = last.removesuffix(f"\n\nThis is attempt {attempt} of {self.k}.")
        if self.layout == "single":
            last = last.removesuffix(f"\n\n{self.revise_note}")
        return sum(map(len, before)) + len(last)

    def _as_one_text(self, messages: Sequence[Message]) -> str:
        parts = []
        for message in messages:
            tag = "your_earlier_answer" if message["role"] == "assistant" else "feedback"
            parts.append(f"<{tag}>\n{message['content'].removesuffix(self.revise_note).strip()}\n</{tag}>")
        return "\n\n".join([*parts, self.revise_note]).strip() if parts else ""


def _end_of_task(task: Sequence[Message], history: Sequence[Message]) -> int:
    """How many messages it takes to reach the user's request. A strategy may put its own before or among them."""
    holding = [index for index, message in enumerate(history) if task[-1]["content"] in message["content"]]
    last = next((index for index in holding if index >= len(task) - 1), holding[-1])
    return next(index for index in range(last, len(history)) if history[index]["role"] == "user") + 1


def message_problem(messages: object, task: Sequence[Message]) -> str | None:
    """What is wrong with a history strategy's output, if anything."""
    if not isinstance(messages, list | tuple) or not messages:
        return f"returned {messages!r:.60}. Return a list of messages."
    for message in messages:
        well_formed = isinstance(message, dict) and message.keys() == {"role", "content"}
        if not (well_formed and message["role"] in _ROLES and isinstance(message["content"], str)):
            return f'returned the message {message!r:.60}. A message is {{"role": ..., "content": text}}.'
        if not message["content"].strip() and message not in task:
            return "returned an empty message, which providers refuse."
    if messages[-1]["role"] != "user":
        return "did not end with a user message."
    if not all(any(part["content"] in message["content"] for message in messages) for part in task):
        return "dropped the task. Start from context.messages, or use context.replay()."
    return None
