"""Tells the forms of trace apart by what each record holds."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.support.files.decoding import read_text
from feedback_lab.support.files.json_format import json_values
from feedback_lab.support.files.traces.conversation import Conversation, Skip
from feedback_lab.support.files.traces.loop_log import LoopLog
from feedback_lab.support.files.traces.messages import from_messages
from feedback_lab.support.files.traces.spans import Span, from_spans, spans_in
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import TOO_DEEP, as_mapping, shown

_FORMS = 'a list of messages, {"messages": [...]}, OTLP JSON with "resourceSpans", or a line of a Loop\'s log'
_GAP = re.compile(r"(?:[\s,]+|(?://|#|```)[^\n]*)*+")


def read_traces(path: Path) -> list[Conversation | Skip]:
    """Each conversation in the file, or why it cannot be used. At least one can."""
    problems, log = Problems(), LoopLog()
    found: list[Conversation | Skip] = []
    spans: list[Span] = []
    for place, record in _records(read_text(path), path.name, problems):
        with problems.at(place):
            try:
                match record:
                    case {"resourceSpans": _} | {"resource_spans": _}:
                        spans += spans_in(as_mapping(record), place, problems)
                    case {"task": _, "attempt": _}:
                        log.add(as_mapping(record))
                    case {"messages": _} | {"input": _}:
                        found.append(from_messages(as_mapping(record)))
                    case list():
                        found.append(from_messages({"messages": record}))
                    case _:
                        raise InputError(f"{shown(record)} is not a trace. Give {_FORMS}.")
            except RecursionError:
                raise InputError(f"the record {TOO_DEEP}") from None
    problems.raise_any()
    found += [*from_spans(spans), *log.conversations]
    if not any(isinstance(each, Conversation) for each in found):
        raise InputError(f"{path.name} {_why_useless(found)}")
    return found


def _why_useless(found: list[Conversation | Skip]) -> str:
    if Skip.NO_CONTENT in found:
        return (
            "has model calls without their messages. Opt in to content capture, and record again: include_content=True "
            "in pydantic-ai, or OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT in OpenTelemetry's own "
            "instrumentation. The messages must be in the spans' gen_ai.input.messages and gen_ai.output.messages."
        )
    if not found:
        return f"has no conversation, and no span of a model call. Give {_FORMS}."
    reasons = " or ".join(reason.value for reason in Skip if reason in found)
    return f"has only conversations {reasons}. Each needs a user's message and the assistant's reply, as text."


def _records(text: str, name: str, problems: Problems) -> Iterator[tuple[str, object]]:
    """Unlike `json_values`, keeps a list of messages whole, since its end is the end of a conversation."""
    decoder, position, counted, line = json.JSONDecoder(), 0, 0, 1
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            value, position = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError):
            # The common reader words the fault, and finds any others.
            list(json_values(text, name, problems))
            problems.raise_any()
            raise InputError(f"{name}, line {line}: not valid JSON. Is there a comma too many?") from None
        if isinstance(value, list) and not any(isinstance(item, dict) and "role" in item for item in value):
            yield from ((f"{name}, line {line}, item {number}", item) for number, item in enumerate(value, 1))
        else:
            yield f"{name}, line {line}", value
