"""A request and its reply as a product logs them, in the shapes of the providers' own APIs."""

import json
import re
from collections.abc import Mapping

from feedback_lab.errors import InputError
from feedback_lab.support.values import as_name, read
from feedback_lab.traces.conversation import Call, Part, Turn
from feedback_lab.traces.messages import as_json_text, is_message, parts_of, turns_of

_REQUESTS = ("messages", "input", "contents", "prompt")
_ENVELOPES = ("request", "body")
_SYSTEM = ("system", "instructions", "system_prompt", "system_instruction", "systemInstruction")
_REPLIES = ("response", "output", "choices", "completion", "reply", "output_text")
_READ_TOO = ("id", "response_id", "previous_response_id", "conversation", "tool_choice", "function_call")
_OF_A_RESPONSE = {"usage", "model", "stop_reason", "finish_reason", "tool_calls", "response_metadata"}
_OF_AN_ERROR = {"error", "status", "status_code", "code"}
_TEXTS = ("content", "output_text", "text", "completion")
_BLOCKS = ("text", "output_text", "thinking", "redacted_thinking", "tool_use")
# The start of an answer that a product writes for the model to go on from, such as "{" or "<answer>".
_ONLY_AN_OPENING = re.compile(r"""\s*(?:[{\[]\s*)+(?:"[^"]*"?\s*:?\s*["\[{]?)?\s*|\s*(?:<\w+>|```\w*)\s*""")
_UNFINISHED = re.compile(r"(?:[{\[(:]|<\w+>|```\w+)\s*$")
_MESSAGES_AS_TEXT = re.compile(r"""\s*(?:\[\s*|data: )?\{\s*["'](?:role|messages|tools|choices)["']\s*:|data: \{""")
_MAY_BE_A_REPLY = re.compile(
    r"(?i)(?:answer|assistant|completion|generation|output|reply|response|result)s?(?:_text)?$"
)
_SESSION = re.compile(r"(?i)(?:^|[._-])(?:session|conversation|thread|chat)[._-]?id$")
_TIMES = ("timestamp", "created_at", "createdAt", "created", "time", "ts", "start_time", "startTime")


def session_of(record: Mapping[str, object]) -> str:
    metadata = record.get("metadata")
    pairs = [*record.items(), *(metadata.items() if isinstance(metadata, Mapping) else ())]
    return next((str(value) for key, value in pairs if _SESSION.search(key) and value not in (None, "")), "")


def holds_a_request(record: Mapping[str, object]) -> bool:
    return any(key in _without_envelope(record) for key in _REQUESTS)


def call_of(record: Mapping[str, object], *, is_one_call: bool = False) -> Call:
    """With `is_one_call`, an assistant's message at the end of the request is known to be a prefill."""
    record = _without_envelope(record)
    asked = next(key for key in _REQUESTS if key in record)
    answered = next((key for key in _REPLIES if record.get(key) is not None), "")
    sent = [Turn("system", read(key, record[key], _instructions)) for key in _SYSTEM if record.get(key)]
    sent += read(asked, record[asked], _request)
    given = {"choices": record[answered]} if answered == "choices" else record.get(answered)
    if given == "" and any(value for key, value in record.items() if key.startswith(("error", "exception"))):
        given = None
    if isinstance(chat := record[asked], list) and len({session_of(m) for m in chat if is_message(m)} - {""}) > 1:
        raise InputError("holds the messages of several conversations. Give each conversation a list of its own.")
    call = Call(*_told_apart(sent, read(answered, given, _reply_of), is_one_call), forced_tools=forced_tools(record))
    response = given if isinstance(given, Mapping) else {}
    call.name = None if record.get("id") in (None, "") else read("id", record["id"], as_name)
    call.response = str(response.get("id") or record.get("response_id") or call.name or "")
    call.previous = str(record.get("previous_response_id") or response.get("previous_response_id") or "")
    call.session, call.logged_at = session_of(record), next((str(record[k]) for k in _TIMES if k in record), "")
    stored = record.get("conversation")
    call.stored_as = str((stored.get("id") if isinstance(stored, Mapping) else stored) or "") * (asked == "input")
    unread = sorted(key for key in record.keys() - {asked, answered, *_SYSTEM, *_READ_TOO} if not _SESSION.search(key))
    call.left_out = [f'the key "{key}"' for key in unread if record[key] not in (None, "", [], {})]
    if not call.reply and (maybe := [key for key in unread if _MAY_BE_A_REPLY.search(key) and record[key]]):
        raise InputError(f'has no reply, unless "{maybe[0]}" is one. Rename that key to "response", or remove it.')
    if isinstance(choices := response.get("choices"), list) and len(choices) > 1:
        call.left_out.append("choices after the first")
    return call


def _told_apart(sent: list[Turn], reply: list[Turn], is_one_call: bool) -> tuple[list[Turn], list[Turn]]:
    """The request and the reply. An assistant's message that ends the request is a prefill, the reply, or its copy."""
    has_prefill = is_one_call or bool(sent and reply and _is_a_prefill(sent[-1], reply[0]))
    if not has_prefill and sent and sent[-1].role == "assistant":
        if not reply:
            last = sent.pop()
            reply = [] if _ONLY_AN_OPENING.fullmatch(last.text) and not last.of("call") else [last]
            has_prefill = bool(sent) and _is_a_prefill(sent[-1], last)
        elif sent[-1].text == reply[0].text:
            sent.pop()
    if has_prefill and sent and sent[-1].role == "assistant" and not sent[-1].of("call"):
        prefill = sent.pop()
        reply[:1] = [_continued(prefill, first) for first in reply[:1]]
    earlier: list[Turn] = []
    for turn in sent:
        earlier.append(_continued(earlier.pop(), turn) if earlier and _is_a_prefill(earlier[-1], turn) else turn)
    return earlier, reply


def _instructions(value: object) -> tuple[Part, ...]:
    return parts_of(value.get("parts", value) if isinstance(value, Mapping) else value)


def _without_envelope(record: Mapping[str, object]) -> Mapping[str, object]:
    for key in _ENVELOPES:
        # A database's export has the request as JSON in a string.
        if isinstance(inner := parsed_if_json(record.get(key)), Mapping):
            return {**{name: value for name, value in record.items() if name != key}, **_without_envelope(inner)}
    return record


def forced_tools(request: Mapping[str, object]) -> list[str]:
    """A tool that the model must call is how many products ask for a structured answer."""
    choice, tools = request.get("tool_choice") or request.get("function_call"), request.get("tools")
    if choice in ("required", "any", {"type": "any"}) and isinstance(tools, list) and len(tools) == 1:
        choice = tools[0]
    named = choice.get("function", choice) if isinstance(choice, Mapping) else None
    return [str(named["name"])] if isinstance(named, Mapping) and "name" in named else []


def _request(value: object) -> list[Turn]:
    if isinstance(value, str) and not _MESSAGES_AS_TEXT.match(value):
        return [Turn("user", parts_of(value))]
    value = parsed(value)
    if isinstance(value, Mapping) and holds_a_request(value):
        return call_of(value, is_one_call=True).sent
    return turns_of([value] if is_message(value) else value)


def _reply_of(value: object) -> list[Turn]:
    """From a response's body, or any part of it down to the text. Other JSON is a structured answer."""
    match value:
        case None | [] | {"error": {"message": _}}:
            return []
        case {**fields} if not fields or (fields.get("error") and fields.keys() <= _OF_AN_ERROR):
            return []
        case {"messages": [{"role": _}, *_]} | [{"role": "user" | "system"}, *_]:
            raise InputError("holds a whole conversation. Put that under messages, or give only the reply here.")
        case str():
            inner = parsed(value) if _MESSAGES_AS_TEXT.match(value) else parsed_if_json(value)
            return _reply_of(inner) if _is_a_response(inner) else [Turn("assistant", parts_of(value))]
        case {"choices": [{"message": inner} | {"text": inner}, *_]} | {"candidates": [{"content": inner}, *_]}:
            return _reply_of(inner)
        case {"status_code": _, "body": inner}:
            return _reply_of(inner)
        case (
            [{"choices": _}, *_] | {"object": "chat.completion" | "chat.completion.chunk"} | {"choices": [{"delta": _}]}
        ):
            raise InputError("has no whole message. If it was streamed, log the final message and not the chunks.")
        case {"output": inner} | {"message": inner} | {"body": inner} if _is_a_response(value):
            return _reply_of(inner)
        case list() if _is_a_response(value):
            turns = turns_of(value) if is_message(value[0]) else [Turn("assistant", parts_of(value))]
            if all(turn.role == "assistant" for turn in turns):
                gap = Part("text", "\n\n")
                return [Turn("assistant", tuple(part for turn in turns for part in (gap, *turn.parts))[1:])]
            return turns
        case {**fields} if fields.keys() & _TEXTS and _only_wraps(fields):
            text = next(filter(None, map(fields.get, _TEXTS)), "")
            return turns_of([{**fields, "role": "assistant", "content": text}])
    return turns_of([value]) if _is_a_response(value) else [Turn("assistant", (Part("text", as_json_text(value)),))]


def _only_wraps(fields: Mapping[object, object]) -> bool:
    """Whether an object is a provider's wrapping of a text, and not a structured answer that has such a field."""
    return not is_message(fields) and (len(fields.keys() - {"id", "type"}) == 1 or bool(fields.keys() & _OF_A_RESPONSE))


def _is_a_response(value: object) -> bool:
    match value:
        case {"choices": [{"message": _} | {"text": _, "index": _} | {"delta": _}, *_]}:
            return True
        case {"candidates": [{"content": {}}, *_]}:
            return True
        case {"role": role}:
            return role in ("assistant", "model", "ai")
        case {"object": "response"}:
            return True
        case {"output": inner} | {"message": inner} | {"body": inner} if not is_message(value):
            return inner == [] or _is_a_response(inner)
        case [{"type": kind}, *_] if kind in _BLOCKS:
            return True
        case [first, *_]:
            return isinstance(first, Mapping) and _is_a_response(first)
    return is_message(value)


def _is_a_prefill(first: Turn, second: Turn) -> bool:
    if not first.role == second.role == "assistant" or first.of("call"):
        return False
    is_unfinished = _UNFINISHED.search(first.text[-50:]) or _ONLY_AN_OPENING.fullmatch(first.text)
    return bool(is_unfinished) or second.text[:1] in (" ", ",")


def _continued(prefill: Turn, reply: Turn) -> Turn:
    """Some logs, and some models, repeat the prefill in the reply."""
    return reply if reply.text.startswith(prefill.text) else Turn("assistant", prefill.parts + reply.parts)


def parsed_if_json(value: object) -> object:
    try:
        return parsed(value)
    except InputError:
        return value


def parsed(value: object) -> object:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except ValueError:
        raise InputError(
            "is not valid JSON. If it is cut short, raise OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT or your trace store's "
            "limit on the size of a value, and record again."
        ) from None
