"""Sends a request that users' code made, and keeps the provider's reply as it came, to be handed back later."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from types import ModuleType

from feedback_lab.calls.own.reading import format_at
from feedback_lab.calls.own.streams import whole_reply, without_usage
from feedback_lab.errors import BudgetSpent, EpisodeError, SetupError, TimedOut, TransientError, Unreachable
from feedback_lab.models.model import TOKEN_LIMITS, Model
from feedback_lab.models.providers.http_errors import read_refusal
from feedback_lab.models.providers.openai_formats import CHAT, RESPONSES, token_limit_field
from feedback_lab.models.providers.wire_format import WireFormat
from feedback_lab.parts import ToolCall, of_kind
from feedback_lab.support.tool_calls import calls_as_text
from feedback_lab.types import HttpReply, HttpRequest, JsonObject, Reply, Request, SendHttp

JSON = "application/json"
# Libraries try a request, and fall back to another if it is turned down.
_ABOUT_THE_REQUEST = (400, 404, 413, 422)


async def send_own(model: Model, request: Request, send: SendHttp) -> Reply:
    wire = request.http and format_at(request.http.url)
    assert request.http and wire
    http = _capped(model, wire, request.http, request.output_cap)
    # Without this option, a stream does not say what it cost.
    if wire is CHAT and http.body.get("stream") and not (http.body.get("stream_options") or {}).get("include_usage"):
        got = await send(_with(http, stream_options={"include_usage": True}))
        if not (got.status in _ABOUT_THE_REQUEST and "stream_options" in got.text):
            return replace(_read(model, wire, got), state=_kept(replace(got, text=without_usage(got.text))))
    got = await send(http)
    return replace(_read(model, wire, got), state=_kept(got))


def _capped(model: Model, wire: WireFormat, http: HttpRequest, cap: int | None) -> HttpRequest:
    usual = {CHAT.path: token_limit_field(model), RESPONSES.path: "max_output_tokens"}.get(wire.path)
    field = next((name for name in TOKEN_LIMITS if http.body.get(name)), usual)
    if cap and cap <= (http.body.get("thinking") or {}).get("budget_tokens", 0):
        raise BudgetSpent("The budget does not cover the thinking that the next call asks for. Raise it.")
    return _with(http, **{field: cap}) if cap and field else http


def _with(http: HttpRequest, **fields: object) -> HttpRequest:
    body = {**http.body, **fields}
    return replace(http, body=body, content=json.dumps(body).encode())


def _read(model: Model, wire: WireFormat, got: HttpReply) -> Reply:
    if got.status >= 400:
        with suppress(*(EpisodeError, SetupError) if got.status in _ABOUT_THE_REQUEST else ()):
            read_refusal(model, got)
        # Like an overlong prompt, it cost nothing, and a later run tries it again.
        return Reply("", "out_of_context")
    try:
        is_stream = "event-stream" in got.headers.get("content-type", "")
        body = whole_reply(wire, got.text) if is_stream else json.loads(got.text)
    except (ValueError, LookupError, TypeError):
        body = None
    if not isinstance(body, dict):
        raise TransientError(f"{model.id}: the reply broke off, or is not a model's: {got.text[:200]}")
    try:
        reply = wire.reply(model, body)
    except TransientError as fault:
        if not fault.billed or body.get("error"):
            raise
        # It is paid for, and the code that asked for it may well understand it.
        return fault.billed
    calls = of_kind(ToolCall, reply.parts)
    return replace(reply, text=f"{reply.text}\n\n{calls_as_text(calls)}".strip(), parts=()) if calls else reply


def _kept(got: HttpReply) -> JsonObject:
    return {"status": got.status, "type": got.headers.get("content-type", JSON), "text": got.text}


def as_it_came(reply: Reply) -> HttpReply:
    if isinstance(kept := reply.state, Mapping):
        return HttpReply(kept["status"], {"content-type": kept["type"]}, kept["text"])
    # A dry run's placeholder, in a form that the clients of all three APIs can read.
    body = {
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply.text}}],
        "output": [{"type": "message", "content": [{"type": "output_text", "text": reply.text}]}],
        "content": [{"type": "text", "text": reply.text}],
    }
    return HttpReply(200, {"content-type": JSON}, json.dumps(body))


def error_reply(status: int, message: str) -> HttpReply:
    """We have already tried again as often as is of use."""
    body = {"type": "error", "error": {"type": "feedback_lab_error", "message": message}}
    return HttpReply(status, {"content-type": JSON, "x-should-retry": "false"}, json.dumps(body))


@contextmanager
def as_transient(httpx: ModuleType, http: HttpRequest) -> Iterator[None]:
    model, host = http.body["model"], httpx.URL(http.url).host
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout):
        raise Unreachable(f"{model}: cannot connect to {host}") from None
    except httpx.TimeoutException:
        raise TimedOut(f"{model}: no reply within the timeout of the client that asked") from None
    except (httpx.RequestError, RuntimeError) as error:
        # The second is for a connection that a client has kept from an earlier run's event loop.
        raise TransientError(f"{model}: the connection failed ({type(error).__name__})") from None
