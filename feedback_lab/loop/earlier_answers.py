"""Gives a prompt back what its text leaves out: the task's files, and each answer's state or tool calls.

A history works on text alone, so none can separate a call from its result. An answer that it rewrites stays text.
"""

from collections.abc import Sequence
from dataclasses import replace

from feedback_lab.parts import Part, ProviderTurn, ToolCall, ToolResult, of_kind
from feedback_lab.protocols import NO_ANSWER
from feedback_lab.types import Answer, Message, Task


class EarlierAnswers:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._answers: list[tuple[Answer, Sequence[Message]]] = []

    def add(self, answer: Answer, prompt: Sequence[Message]) -> None:
        self._answers.append((answer, prompt))

    def restored(self, prompt: Sequence[Message]) -> tuple[Sequence[Message], tuple[object, ...]]:
        """The messages with their parts, and the state of each if any has one."""
        messages = with_files(prompt, self._task)
        if not any(answer.parts or answer.state is not None for answer, _ in self._answers):
            return messages, ()
        messages, states = list(messages), list[object]([None] * len(messages))
        for at, (answer, its_prompt) in sorted(self._found_in(messages).items()):
            states[at] = answer.state
            if answer.parts and messages[at + 1]["role"] == "user" and "parts" not in messages[at + 1]:
                parts = answer.parts if messages[:at] == list(its_prompt) else tuple(map(_moved, answer.parts))
                results = tuple(ToolResult(call.id) for call in of_kind(ToolCall, parts))
                messages[at : at + 2] = [{**messages[at], "parts": parts}, {**messages[at + 1], "parts": results}]
        return messages, tuple(states) if any(state is not None for state in states) else ()

    def _found_in(self, messages: Sequence[Message]) -> dict[int, tuple[Answer, Sequence[Message]]]:
        """By position. Matched from the end, since a history keeps the later of two answers that are alike."""
        unmatched, found = list(self._answers), {}
        for at, message in reversed(list(enumerate(messages))):
            text = message["content"].strip() if message["role"] == "assistant" else None
            if same := [n for n, (answer, _) in enumerate(unmatched) if (answer.text.strip() or NO_ANSWER) == text]:
                found[at] = unmatched.pop(same[-1])
        return found


def _moved(part: Part) -> Part:
    return replace(part, moved=True) if isinstance(part, ProviderTurn) else part


def with_files(prompt: Sequence[Message], task: Task) -> Sequence[Message]:
    """They go with the user's message that holds the task, or else with the first."""
    if not task.attachments:
        return prompt
    users, asked = [at for at, each in enumerate(prompt) if each["role"] == "user"], task.messages[-1]["content"]
    holder = next((at for at in users if asked in prompt[at]["content"]), users[0] if users else None)
    return [{**each, "parts": task.files} if at == holder else each for at, each in enumerate(prompt)]
