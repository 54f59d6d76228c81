"""The checks on tool calls: `max_calls`, which every task with tools has, and `tool_call`."""

import json
from collections.abc import Iterator, Mapping, Sequence

from feedback_lab.checks.check import Check
from feedback_lab.errors import InputError, suggestion
from feedback_lab.parts import ToolCall
from feedback_lab.protocols import GradingContext
from feedback_lab.support.text import plural
from feedback_lab.support.tool_calls import arguments_of, calls_in_text
from feedback_lab.support.values import as_count, as_json, as_mapping, as_name, read, shown
from feedback_lab.types import JsonObject, Outcome, Requirement, Task


class ValidCalls(Check[int]):
    """The answer is at least one call and at most this many, each to a tool of the task's, with arguments that fit."""

    def read(self, value: object) -> int:
        return as_count(value)

    def default_id(self, value: int) -> str:
        return "valid-call"

    def describe(self, value: int) -> str:
        return {0: "Calls no tool", 1: "Makes one valid tool call"}.get(value, f"Makes 1 to {value} valid tool calls")

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        calls = calls_in_text(context.answer, context.task) if context.calls is None else context.calls
        if context.calls is None and context.task.output:
            # It was not asked for as a call, and the schema's own check judges the rest.
            return [Outcome(True) for _ in requirements]
        faults = ["; ".join(_faults(calls, each.value, context.task)) for each in requirements]
        return [Outcome(not found, found) for found in faults]


def _faults(calls: Sequence[ToolCall], most: int, task: Task) -> Iterator[str]:
    from feedback_lab.checks.json_schema.validation import schema_faults

    tools = {tool.name: tool for tool in task.tools}
    if most and not calls:
        yield f"is text, and not a tool call. Call {' or '.join(tools) if len(tools) <= 3 else 'one of the tools'}"
    if len(calls) > most:
        allowed = {0: "Answer in text", 1: "Make only one"}.get(most, f"Make at most {most}")
        yield f"makes {plural(len(calls), 'tool call')}. {allowed}"
    for call in calls:
        if call.name not in tools:
            yield f"there is no tool {shown(call.name)}. {suggestion(call.name, tools)}"
        elif (arguments := arguments_of(call)) is None:
            yield f"the arguments of {call.name} are not a JSON object: {_json_fault(call.arguments)}"
        elif not task.output:
            yield from (f"{call.name}: {each}" for each in schema_faults(tools[call.name].parameters, arguments, 3))


def _json_fault(text: str) -> str:
    try:
        return f"they are {shown(json.loads(text))}"
    except (ValueError, RecursionError) as error:
        return str(error)


class ExpectedCall(Check[JsonObject]):
    """The answer has a call to this tool, with at least these arguments."""

    instant = True

    def read(self, value: object) -> JsonObject:
        is_a_name = isinstance(value, str) and not value.lstrip().startswith("{")
        table = {"name": value} if is_a_name else as_mapping(value)
        if "name" not in table or table.keys() - {"name", "arguments"}:
            raise InputError('takes a name and any arguments, as in { name = "refund", arguments = { amount = 20 } }.')
        arguments = read("arguments", table.get("arguments") or {}, as_mapping)
        return {"name": read("name", table["name"], as_name), "arguments": as_json(arguments)}

    def describe(self, value: JsonObject) -> str:
        arguments = json.dumps(value["arguments"], ensure_ascii=False)
        return f"Calls {value['name']}" + (f" with {arguments}" if value["arguments"] else "")

    def needs_gold(self, requirement: Requirement, task: Task) -> bool:
        """Like `equals`, it holds the right answer. A penalty only rules one out."""
        return requirement.weight > 0

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        """A call meets only one of them, so the most demanding choose first. A penalty looks at every call."""
        calls = calls_in_text(context.answer, context.task)
        left, outcomes = list(calls), {}
        for each in sorted(requirements, key=lambda each: -len(each.value["arguments"])):
            outcomes[each.id], call = _nearest(each.value, left if each.weight > 0 else calls)
            if call and each.weight > 0:
                left.remove(call)
        return [outcomes[each.id] for each in requirements]


def _nearest(expected: JsonObject, calls: Sequence[ToolCall]) -> tuple[Outcome, ToolCall | None]:
    """With the call that meets it, if one does."""

    def wrong_in(call: ToolCall) -> list[str]:
        given = arguments_of(call) or {}
        return [key for key, value in expected["arguments"].items() if key not in given or not _same(value, given[key])]

    name = expected["name"]
    call = min((each for each in calls if each.name == name), key=lambda each: len(wrong_in(each)), default=None)
    if not call:
        return Outcome(False, f"does not call {name}"), None
    if wrong := wrong_in(call):
        return Outcome(False, f"calls {name} with a wrong or missing {', '.join(wrong)}"), None
    return Outcome(True, f"calls {name}"), call


def _same(wanted: object, given: object) -> bool:
    """As JSON, in which 20 is 20.0 but true is not 1."""
    if isinstance(wanted, Mapping) and isinstance(given, Mapping):
        return wanted.keys() == given.keys() and all(_same(item, given[key]) for key, item in wanted.items())
    if isinstance(wanted, list) and isinstance(given, list):
        return len(wanted) == len(given) and all(map(_same, wanted, given))
    return wanted == given and isinstance(wanted, bool) == isinstance(given, bool)
