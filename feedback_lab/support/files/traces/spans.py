"""OpenTelemetry's GenAI spans, as OTLP JSON. Each holds one call, so the calls of a run are joined again."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from feedback_lab.errors import InputError
from feedback_lab.support.files.traces.conversation import Conversation, Part, Skip, Turn, conversation_of
from feedback_lab.support.files.traces.messages import parts_of, turns_of
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import as_count, as_list, as_mapping, read, shown

_INPUT, _OUTPUT, _SYSTEM = "gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.system_instructions"
_MODEL_CALLS = ("chat", "generate_content", "text_completion")


@dataclass(frozen=True)
class Span:
    id: str
    start: int
    run: str
    sent: tuple[Turn, ...]
    reply: tuple[Turn, ...]
    output_tools: tuple[str, ...]


def spans_in(document: Mapping[str, object], place: str, problems: Problems) -> Iterator[Span]:
    for resource in _children(document, "resourceSpans", "resource_spans"):
        for scope in _children(resource, "scopeSpans", "scope_spans"):
            for span in _children(scope, "spans"):
                with problems.at(f"{place}, span {shown(_get(span, 'spanId', 'span_id', 'name'))}"):
                    yield from _model_call(span)


def from_spans(spans: Iterable[Span]) -> Iterator[Conversation | Skip]:
    """A call continues its agent's run, or else a conversation whose every message it repeats."""
    chains: list[tuple[list[Turn], set[str]]] = []
    runs: dict[str, int] = {}
    waiting: dict[tuple[Turn, ...], list[int]] = defaultdict(list)
    # An exporter that gets no receipt sends its spans again.
    once = {span.id or number: span for number, span in enumerate(spans)}
    for span in sorted(once.values(), key=lambda span: span.start):
        seen = max((number for number, turn in enumerate(span.sent, 1) if turn.role == "assistant"), default=0)
        index = runs.get(span.run)
        if index is None and seen:
            index = next(reversed(waiting[_spoken(span.sent[:seen])]), None)
        if index is None:
            index = len(chains)
            chains.append(([], set()))
        turns, output_tools = chains[index]
        if span.run:
            runs[span.run] = index
        if not any(turn.role == "assistant" for turn in turns):
            turns[:] = span.sent + span.reply
        elif span.reply:
            waiting[_spoken(turns)].remove(index)
            # Only the end is new. The rest may have been trimmed, down to the task alone.
            turns += [turn for turn in span.sent[seen:] if seen or turn not in turns] + list(span.reply)
        else:
            continue
        output_tools.update(span.output_tools)
        waiting[_spoken(turns)].append(index)
    return (conversation_of(turns, None, output_tools) for turns, output_tools in chains)


def _spoken(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Instructions can change from call to call, as when they hold the time."""
    return tuple(turn for turn in turns if turn.role != "system")


def _model_call(span: Mapping[str, object]) -> Iterator[Span]:
    values = _pairs(span, "attributes")
    if values.get("gen_ai.operation.name", "chat" if _INPUT in values else None) not in _MODEL_CALLS:
        return
    sent = read(_INPUT, values.get(_INPUT) or [], lambda value: turns_of(_parsed(value)))
    replies = read(_OUTPUT, values.get(_OUTPUT) or [], lambda value: turns_of(as_list(_parsed(value))[:1]))
    system = values.get(_SYSTEM)
    if isinstance(system, str) and system.lstrip().startswith(("[{", "[\n", "[]")):
        system = read(_SYSTEM, system, _parsed)
    instructions = Turn("system", read(_SYSTEM, system, parts_of))
    if not sent:
        # A call that failed may have no messages even when content is recorded.
        status = span.get("status")
        failed = isinstance(status, Mapping) and status.get("code") in (2, "STATUS_CODE_ERROR")
        sent = [] if failed else [Turn("user", (Part("hidden"),))]
    elif instructions.parts and instructions not in sent:
        sent.insert(0, instructions)
    span_id = _get(span, "spanId", "span_id")
    yield Span(
        id=f"{_get(span, 'traceId', 'trace_id')}/{span_id}" if span_id else "",
        start=read("startTimeUnixNano", _get(span, "startTimeUnixNano", "start_time_unix_nano") or 0, as_count),
        run=str(values.get("gen_ai.agent.call.id") or ""),
        sent=tuple(sent),
        reply=tuple(replies),
        output_tools=_output_tools(values.get("model_request_parameters")),
    )


def _output_tools(parameters: object) -> tuple[str, ...]:
    """pydantic-ai says which tools carry the answer, since a user can rename them."""
    try:
        return tuple(str(tool.get("name")) for tool in _children(as_mapping(_parsed(parameters)), "output_tools"))
    except InputError:
        return ()


def _parsed(value: object) -> object:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise InputError(
            "is not valid JSON. If it is cut short, raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT and record again."
        ) from None


def _pairs(parent: Mapping[str, object], key: str) -> dict[str, object]:
    return {str(pair.get("key")): _plain(pair.get("value")) for pair in _children(parent, key)}


def _plain(value: object) -> object:
    """OTLP wraps every value in an object that names its type, and writes whole numbers as text."""
    if not isinstance(value, Mapping):
        return value
    kind, inner = next(iter(value.items()), ("", None))
    if kind.startswith("array"):
        return [_plain(item) for item in _children(as_mapping(inner), "values")]
    if kind.startswith("kvlist"):
        return _pairs(as_mapping(inner), "values")
    if kind.startswith("int") and str(inner).removeprefix("-").isdecimal():
        return int(str(inner))
    return inner


def _children(parent: Mapping[str, object], *keys: str) -> list[Mapping[str, object]]:
    return read(keys[0], _get(parent, *keys) or [], lambda items: [as_mapping(item) for item in as_list(items)])


def _get(parent: Mapping[str, object], *keys: str) -> object:
    return next((parent[key] for key in keys if key in parent), None)
