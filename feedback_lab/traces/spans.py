"""The model call in a span, by the attribute names of OpenTelemetry, OpenInference, OpenLLMetry or Langfuse."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from feedback_lab.errors import InputError
from feedback_lab.support.values import as_list, as_mapping, read
from feedback_lab.traces.conversation import HIDDEN, Call, Part, Turn
from feedback_lab.traces.exports import Record, Span, flattened
from feedback_lab.traces.messages import is_message, parts_of
from feedback_lab.traces.records import call_of, forced_tools, holds_a_request, parsed, parsed_if_json, session_of
from feedback_lab.types import REQUEST_IN_SPANS

_INPUT, _OUTPUT, _SYSTEM = "gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions"
_MODEL_CALLS = ("chat", "generate_content", "text_completion")


def call_in(span: Span) -> Call | None:
    """None if the span is not that of a model call."""
    values = span.attributes
    if values.get("gen_ai.operation.name", "chat") in _MODEL_CALLS and _INPUT in values:
        call = _opentelemetry(values)
    elif str(values.get("langfuse.observation.type")).lower() == "generation":
        call = _call_of_bodies(values.get("langfuse.observation.input"), values.get("langfuse.observation.output"))
        call.hides_previous = "output_text" in str(values.get("langfuse.observation.output")) and not call.response
    elif values.get("openinference.span.kind") == "LLM":
        call = _openinference(flattened(values))
    elif values.get("gen_ai.operation.name", values.get("llm.request.type")) in _MODEL_CALLS or (
        "gen_ai.prompt.0.role" in values
    ):
        call = _one_call(_numbered(values, "gen_ai.prompt"), _numbered(values, "gen_ai.completion"))
    else:
        return None
    if not call.sent:
        # A call that failed may have no messages even when content is recorded.
        call.sent = [] if span.failed else [HIDDEN]
    if span.failed and not any(turn.of("call") for turn in call.reply):
        call.reply = []
    call.response = call.response or str(values.get("gen_ai.response.id") or "")
    call.run = str(values.get("gen_ai.agent.call.id") or values.get(REQUEST_IN_SPANS) or "")
    # Only OpenInference records the whole request to the Responses API. An agent sends its history.
    if call.response.startswith("resp_") and not call.run and not values.get("openinference.span.kind"):
        call.hides_previous = True
    call.session = session_of(values) or call.session
    return replace(call, name=None, trace=span.trace, span=span.id, parent=span.parent, start=span.start)


def _one_call(messages: object, replies: list[object]) -> Call:
    return call_of({"messages": messages, "output": replies}, is_one_call=True)


def _opentelemetry(values: Record) -> Call:
    replies = read(_OUTPUT, values.get(_OUTPUT) or [], lambda value: list(as_list(parsed(value))))
    call = _one_call(read(_INPUT, values.get(_INPUT) or [], parsed), replies[:1])
    call.left_out += ["choices after the first"] * (len(replies) > 1)
    system = values.get(_SYSTEM)
    if isinstance(system, str) and system.lstrip().startswith(("[{", "[\n", "[]")):
        system = read(_SYSTEM, system, parsed)
    instructions = Turn("system", read(_SYSTEM, system, parts_of))
    if call.sent and instructions.parts and instructions not in call.sent:
        call.sent.insert(0, instructions)
    # pydantic-ai says which tools carry the answer, since a user can rename them.
    with suppress(InputError):
        tools = as_list(as_mapping(parsed(values.get("model_request_parameters"))).get("output_tools"))
        call.output_tools = [str(as_mapping(tool).get("name")) for tool in tools]
    return call


def _call_of_bodies(request: object, response: object) -> Call:
    """Either may be an object, JSON in a string, or plain text."""
    inner = parsed_if_json(request)
    if isinstance(inner, Mapping | str) or (isinstance(inner, list) and any(map(is_message, inner))):
        request = inner
    inner = parsed_if_json(response)
    if isinstance(inner, str) or (isinstance(inner, Mapping) and inner.keys() & {"object", "choices"}):
        response = inner
    if isinstance(request, Mapping) and "role" not in request and not holds_a_request(request):
        return Call([Turn("user", (Part("unread", "an object with no messages"),))], [])
    record = request if isinstance(request, Mapping) and "role" not in request else {"input": request or []}
    return call_of({**record, "response": response}, is_one_call=True)


def _openinference(values: Record) -> Call:
    """The request's own body also has its settings, and is whole when the limit on attributes has cost messages."""
    sent, replies = _numbered(values, "llm.input_messages"), _numbered(values, "llm.output_messages")
    raw = Call([], [])
    with suppress(InputError):
        raw = _call_of_bodies(values.get("input.value"), values.get("output.value"))
    first = min((key.split(".")[2] for key in values if key.startswith("llm.input_messages.")), default="", key=len)
    # The SDK drops a span's oldest attributes. A call to the Responses API keeps number 0 for its instructions.
    is_whole = first in ("0", "1") and all(isinstance(each, Mapping) and "role" in each for each in sent)
    if not is_whole or (raw.reply and not replies):
        return raw if raw.reply or not sent else Call([HIDDEN], [])
    # The items of one reply from the Responses API have contents. Replies with a plain content are several choices.
    if "llm.output_messages.1.message.content" in values:
        replies, raw.left_out = replies[:1], list(dict.fromkeys([*raw.left_out, "choices after the first"]))
    call = _one_call(sent, replies)
    with suppress(InputError):
        raw.forced_tools += forced_tools(as_mapping(parsed(values.get("llm.invocation_parameters"))))
    return raw if raw.reply and len(raw.sent) > len(call.sent) else replace(raw, sent=call.sent, reply=call.reply)


def _numbered(values: Record, name: str) -> list[object]:
    """The messages that attributes such as llm.input_messages.0.message.role spell out."""
    return [_message(fields) for fields in _items(values, name)]


def _items(values: Record, name: str) -> list[Record]:
    items: dict[int, dict[str, object]] = defaultdict(dict)
    for key, value in values.items():
        number, _, rest = key.removeprefix(f"{name}.").partition(".")
        if key.startswith(f"{name}.") and number.isdecimal():
            wrapper, _, inner = rest.partition(".")
            items[int(number)][inner if wrapper in ("message", "message_content", "tool_call") else rest] = value
    return [items[number] for number in sorted(items)]


def _message(fields: Record) -> Record:
    calls = [{key.removeprefix("function."): v for key, v in each.items()} for each in _items(fields, "tool_calls")]
    if name := fields.get("function_call_name"):
        calls.append({"name": name, "arguments": fields.get("function_call_arguments_json")})
    # A call is also listed among the contents, only to show its place there.
    contents = [each for each in _items(fields, "contents") if not (calls and each.get("type") == "tool_use")]
    return {**fields, "content": contents or fields.get("content"), "tool_calls": calls}
