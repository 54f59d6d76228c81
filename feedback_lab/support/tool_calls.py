"""Tool calls as the text of an answer, which is what checks, critics, histories and reports see."""

import json
from collections.abc import Sequence

from feedback_lab.parts import ToolCall
from feedback_lab.types import Task

_ARGUMENTS = ("arguments", "input", "args")


def calls_as_text(calls: Sequence[ToolCall]) -> str:
    """Arguments that are not JSON stay text."""
    listed = [{"name": call.name, "arguments": _parsed(call.arguments, call.arguments)} for call in calls]
    return json.dumps(listed, ensure_ascii=False)


def calls_in_text(text: str, task: Task) -> tuple[ToolCall, ...]:
    """For an answer that comes as text alone, such as a recorded one or an agent's. Empty if it holds no call."""
    value = _parsed(text, None)
    if task.output:
        value = {"name": task.tools[0].name, "arguments": text} if isinstance(value, dict) else None
    calls = []
    for number, item in enumerate(value if isinstance(value, list) else [value], 1):
        # Also in the forms of OpenAI, Anthropic and LangChain.
        call = item.get("function", item) if isinstance(item, dict) else None
        if not (isinstance(call, dict) and isinstance(call.get("name"), str) and call.keys() & set(_ARGUMENTS)):
            return ()
        given = next(call[key] for key in _ARGUMENTS if key in call)
        arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        calls.append(ToolCall(f"call_{number}", call["name"], arguments))
    return tuple(calls)


def arguments_of(call: ToolCall) -> dict[str, object] | None:
    """None unless they are a JSON object."""
    value = _parsed(call.arguments, None)
    return value if isinstance(value, dict) else None


def _parsed(text: str, otherwise: object) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return otherwise
