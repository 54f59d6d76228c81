"""Reads what a product recorded, in any form, and finds in it tasks, their first answers and the retries."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.support.files.decoding import read_text
from feedback_lab.support.files.json_format import LOST, scan_json
from feedback_lab.support.files.request_log import end_of_torn_line, is_a_later_record, whole_requests
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import TOO_DEEP, read, shown
from feedback_lab.traces.conversation import Call, Conversation, Skip
from feedback_lab.traces.exports import spans_in
from feedback_lab.traces.loop_log import LINE_START, LoopLog
from feedback_lab.traces.messages import is_message
from feedback_lab.traces.records import call_of, holds_a_request
from feedback_lab.traces.retries import Meaning, conversations_of, joined_by_session
from feedback_lab.traces.spans import call_in
from feedback_lab.traces.threads import threads_of
from feedback_lab.types import JsonObject

__all__ = ["Conversation", "Meaning", "Skip", "Traces", "read_traces", "rows_of"]

_FORMS = (
    'lists of messages, requests such as {"messages": [...], "response": ...}, spans from OpenTelemetry, Jaeger, '
    "Tempo or Phoenix, Langfuse's observations, or a Loop's log"
)


@dataclass(frozen=True)
class Traces:
    found: list[Conversation | Skip]
    """Each conversation, or why it cannot be used. At least one can."""
    left_out: Counter[str]
    """What else the file holds, and how often."""
    with_examples: int
    crowded_traces: int
    """How many sessions or traces hold calls that could not be joined."""


def read_traces(path: Path, meaning: Meaning | None = None) -> Traces:
    if path.suffix.lower() in (".csv", ".tsv", ".parquet"):
        raise InputError(f"{path.name} is a table. Export your traces as JSON or JSONL.")
    problems, log, left_out = Problems(), LoopLog(), Counter[str]()
    calls: list[Call] = []
    for place, record in whole_requests(_records(read_text(path), path.name, problems)):
        with problems.at(place):
            try:
                calls += _calls(record, place, log, left_out)
            except RecursionError:
                raise InputError(f"the record {TOO_DEEP}") from None
    problems.raise_any()
    meaning = meaning or Meaning()
    threads, crowded = joined_by_session(threads_of(calls), meaning)
    found, with_examples = conversations_of(threads, meaning)
    found += log.found
    if not any(isinstance(each, Conversation) for each in found):
        raise InputError(f"{path.name} {_why_useless(found, [*left_out, *(k for c in calls for k in c.left_out)])}")
    for thread in threads:
        left_out.update(each for call in thread.calls for each in call.left_out)
        left_out.update(f'content of type "{part.text}"' for turn in thread.turns for part in turn.of("unread"))
    return Traces(found, left_out, with_examples, crowded)


def _calls(record: object, place: str, log: LoopLog, left_out: Counter[str]) -> Iterator[Call]:
    fields = {"messages": record} if isinstance(record, list) else record if isinstance(record, Mapping) else {}
    if record is LOST:
        log.lose_a_line()
    elif is_a_later_record(fields):
        left_out["outcomes that a Loop recorded later"] += 1
    elif "messages" in fields:
        yield replace(call_of(fields), place=place)
    elif "task" in fields and fields.keys() & {"attempt", "arm"}:
        log.add(fields)
    elif fields.keys() & {"resourceLogs", "resourceMetrics"}:
        left_out["OpenTelemetry's logs and metrics"] += 1
    elif (spans := spans_in(fields)) is not None:
        for span in spans:
            if call := read(f"span {shown(span.id)}:", span, call_in):
                yield replace(call, place=f"{place}, span {shown(span.id)}")
            else:
                left_out["spans that are not model calls"] += 1
    elif holds_a_request(fields):
        yield replace(call_of(fields), place=place)
    else:
        raise InputError(f"{shown(record)} is not a trace. Give {_FORMS}.")


def _why_useless(found: list[Conversation | Skip], left_out: list[str]) -> str:
    if Skip.NO_CONTENT in found:
        return (
            "has model calls without their messages. Opt in to content capture, and record again. For a Loop, set "
            "trace_content=True. In pydantic-ai, set include_content=True. "
            "For OpenTelemetry's instrumentation of OpenAI, set "
            "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental and "
            "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only, and send each message's content as a "
            "string. From Langfuse, export the fields input and output."
        )
    if not found:
        return f"has no conversation, and no span of a model call. Give {_FORMS}."
    reasons = " or ".join(reason.value for reason in Skip if reason in found)
    why = f"has only conversations {reasons}. Each needs a user's message and the assistant's reply, as text."
    unread = ", ".join(list(dict.fromkeys(left_out))[:10])
    return f'{why} Not read: {unread}. A reply goes under "response".' if unread else why


def _records(text: str, name: str, problems: Problems) -> Iterator[tuple[str, object]]:
    """A list of messages is one record, since its end is the end of a conversation."""
    for list_start, group in groupby(scan_json(text, name, problems, _end_of_cut_line), key=itemgetter(2)):
        records = ((place, value) for place, value, _ in group)
        if list_start is None:
            yield from records
        else:
            places, items = zip(*records, strict=True)
            yield from [(places[0], list(items))] if any(map(is_message, items)) else zip(places, items, strict=True)


def _end_of_cut_line(text: str, start: int) -> int | None:
    """In the log of an earlier release, the next line may follow one that was cut short with no line break."""
    if not text.startswith(LINE_START, start):
        return end_of_torn_line(text, start)
    following = text.find(LINE_START, start + 1)
    end = len(text) if following < 0 else following
    line = text[start:end].rstrip()
    return None if line.endswith("}") and line.count("{") == line.count("}") else end


def rows_of(conversations: Sequence[Conversation]) -> tuple[list[JsonObject], list[JsonObject]]:
    """The tasks and the answers. Ids made from the prompt stay the same in next week's export."""
    inputs = ([c.prompt, sorted(c.columns.items())] if c.columns else c.prompt for c in conversations)
    digests = [hashlib.sha256(json.dumps(each).encode()).hexdigest()[:12] for each in inputs]
    prompts_by_id = defaultdict(set)
    for conversation, digest in zip(conversations, digests, strict=True):
        prompts_by_id[conversation.id].add(digest)
    tasks: dict[str, JsonObject] = {}
    answers: list[JsonObject] = []
    repeats: Counter[str] = Counter()
    for conversation, digest in zip(conversations, digests, strict=True):
        name, prompt = conversation.id, conversation.prompt
        if name is None or len(prompts_by_id[name]) > 1:
            name = f"{name or 'task'}-{digest}"
        tasks[name] = {
            "id": name,
            "prompt": prompt[0]["content"] if len(prompt) == 1 else prompt,
            **conversation.columns,
        }
        repeats[name] += 1
        for attempt, answer in enumerate(conversation.answers, 1):
            row: JsonObject = {"task": name, "repeat": repeats[name], "attempt": attempt, "answer": answer.text}
            answers.append(row | ({"feedback": "\n\n".join(answer.feedback)} if answer.feedback else {}))
    return list(tasks.values()), answers
