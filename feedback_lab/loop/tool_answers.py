"""The environment of a task whose answer is a tool call or a structured output."""

from dataclasses import replace

from feedback_lab.loop.arm import Arm
from feedback_lab.loop.environment import Environment
from feedback_lab.parts import ToolCall, of_kind
from feedback_lab.protocols import REVISE_NOTE
from feedback_lab.support.tool_calls import arguments_of, calls_as_text, calls_in_text
from feedback_lab.types import Answer, Reply, Request, Task

_CALL_AGAIN = "Correct this, and answer with a new tool call."


class ToolAnswers(Environment):
    def __init__(self, arm: Arm, task: Task) -> None:
        super().__init__(arm, task)
        self._task, self._is_agent = task, bool(arm.model.function)
        self._by_calls = task.output != "json" and arm.model.service.takes_tools
        if self._by_calls and self.conversation.revise_note == REVISE_NOTE and task.most_calls:
            # The usual note asks for a reply, which a model would then write as text.
            self.conversation = replace(self.conversation, revise_note=_CALL_AGAIN)

    def prepared(self, request: Request) -> Request:
        """An agent brings its own tools. A model that takes none is asked for the output as JSON."""
        task = self._task
        if self._by_calls:
            return replace(request, tools=tuple(task.tools), output=task.output)
        return request if self._is_agent else replace(request, schema=task.tools[0].parameters, output="json")

    def answer_in(self, reply: Reply) -> Answer:
        if not self._by_calls:
            return super().answer_in(reply)
        calls = of_kind(ToolCall, reply.parts)
        if not calls:
            return Answer(reply.text, parts=())
        return Answer(calls[0].arguments if self._task.output else calls_as_text(calls), parts=reply.parts)

    def recorded_answer(self, text: str, number: int) -> Answer:
        found = calls_in_text(text, self._task) if self._by_calls else ()
        if self._by_calls and "{" not in text:
            return Answer(text, parts=())
        # Providers refuse an id that comes twice.
        calls = tuple(replace(call, id=f"{call.id}_{number}") for call in found)
        return Answer(text, parts=calls if calls and all(arguments_of(each) is not None for each in calls) else None)
