"""Takes the spans out of what trace stores export: OTLP, Tempo, Jaeger, Phoenix and Langfuse."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from feedback_lab.errors import InputError
from feedback_lab.support.values import as_list, as_mapping, read, shown
from feedback_lab.traces.messages import text_under, value_under

Record = Mapping[str, object]

_OF_LANGFUSE = {"traceId", "trace_id", "startTime", "start_time"}


@dataclass(frozen=True)
class Span:
    trace: str
    id: str
    parent: str
    start: float
    """In seconds."""
    failed: bool
    attributes: Record


def spans_in(record: object) -> list[Span] | None:
    """None if the record is no export."""
    if not isinstance(record, Mapping):
        return None
    if record.keys() & {"resourceSpans", "resource_spans", "batches"}:
        return list(_otlp(record))
    if "traceID" in record and "spans" in record:
        return [_jaeger(span) for span in _children(record, "spans")]
    if record.get("type") == "GENERATION" or (str(record.get("type")).isupper() and record.keys() & _OF_LANGFUSE):
        return [_langfuse(record)]
    if any(key.startswith("attributes") for key in record) and not record.keys() & {"input", "request", "prompt"}:
        return [_phoenix(record)]
    # The envelopes of these stores' APIs and downloads.
    for key in ("observations", "data", "trace", "traces", "result"):
        inner = record.get(key)
        found = [spans_in(each) for each in (inner if isinstance(inner, list) else [inner])]
        if found and None not in found:
            return [span for spans in found for span in spans or ()]
    return None


def _otlp(document: Record) -> Iterator[Span]:
    for resource in _children(document, "resourceSpans", "resource_spans", "batches"):
        for scope in _children(resource, "scopeSpans", "scope_spans", "instrumentationLibrarySpans"):
            for span in _children(scope, "spans"):
                yield Span(
                    trace=text_under(span, "traceId", "trace_id"),
                    id=text_under(span, "spanId", "span_id"),
                    parent=text_under(span, "parentSpanId", "parent_span_id"),
                    start=_seconds(value_under(span, "startTimeUnixNano", "start_time_unix_nano"), 1e9),
                    failed=text_under(flattened(span.get("status")), "code") in ("2", "STATUS_CODE_ERROR"),
                    attributes=_pairs(span, "attributes"),
                )


def _jaeger(span: Record) -> Span:
    parent = "".join(text_under(each, "spanID") for each in _children(span, "references")[:1])
    tags, start = _pairs(span, "tags"), _seconds(span.get("startTime"), 1e6)
    return Span(text_under(span, "traceID"), text_under(span, "spanID"), parent, start, tags.get("error") is True, tags)


def _langfuse(observation: Record) -> Span:
    """With the attributes that Langfuse's SDK gave the span."""
    return Span(
        trace=text_under(observation, "traceId", "trace_id"),
        id=text_under(observation, "id"),
        parent=text_under(observation, "parentObservationId", "parent_observation_id"),
        start=_seconds(value_under(observation, "startTime", "start_time"), 1e3),
        failed=observation.get("level") == "ERROR",
        attributes={f"langfuse.observation.{key}": observation.get(key) for key in ("type", "input", "output")}
        | {"session.id": value_under(observation, "sessionId", "session_id")},
    )


def _phoenix(span: Record) -> Span:
    """A span from Phoenix's API or a row of its table, or one that OpenTelemetry's SDK printed."""
    flat = flattened(span)
    nested = {key.removeprefix("attributes."): value for key, value in flat.items() if key.startswith("attributes.")}
    whole = _pairs(span, "attributes") if isinstance(span.get("attributes"), list) else span.get("attributes")
    attributes = {"openinference.span.kind": span.get("span_kind"), **nested}
    return Span(
        trace=text_under(flat, "context.trace_id"),
        id=text_under(flat, "context.span_id"),
        parent=text_under(flat, "parent_id"),
        start=_seconds(span.get("start_time"), 1e3),
        failed=text_under(flat, "status_code", "status.status_code") == "ERROR",
        attributes={**attributes, **read("attributes", whole or {}, as_mapping)},
    )


def flattened(value: object, name: str = "") -> dict[str, object]:
    """With dotted names, as a span's attributes have."""
    if not isinstance(value, Mapping | list):
        return {} if value is None else {name: value}
    items = value.items() if isinstance(value, Mapping) else enumerate(value)
    return {k: v for key, item in items for k, v in flattened(item, f"{name}.{key}".removeprefix(".")).items()}


def _seconds(time: object, in_a_second: float) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(str(time or 0))):
            return number / in_a_second
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(time))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    raise InputError(f"a span starts at {shown(time)}. Give a number, or a time such as 2026-01-31T09:30:00Z.")


def _pairs(parent: Record, key: str) -> dict[str, object]:
    return {str(pair.get("key")): _plain(pair.get("value")) for pair in _children(parent, key)}


def _plain(value: object) -> object:
    """OTLP wraps every value in an object that names its type, and writes whole numbers as text."""
    if not isinstance(value, Mapping):
        return value
    kind, inner = next(((key, item) for key, item in value.items() if item is not None), ("", None))
    if kind.startswith("array"):
        return [_plain(item) for item in _children(as_mapping(inner), "values")]
    if kind.startswith("kvlist"):
        return _pairs(as_mapping(inner), "values")
    if kind.startswith("int") and str(inner).removeprefix("-").isdecimal():
        return int(str(inner))
    return inner


def _children(parent: Record, *keys: str) -> list[Record]:
    return read(keys[0], value_under(parent, *keys) or [], lambda items: [as_mapping(item) for item in as_list(items)])
