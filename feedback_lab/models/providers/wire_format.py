"""What the providers' request and reply formats have in common."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from feedback_lab.errors import TransientError
from feedback_lab.models.model import Model
from feedback_lab.models.providers.http_errors import reply_or_raise
from feedback_lab.parts import Part, ProviderTurn, ToolCall
from feedback_lab.types import JsonObject, Reply, Request


@dataclass(frozen=True)
class WireFormat:
    path: str
    encode: Callable[[Model, Request], JsonObject]
    decode: Callable[[Model, JsonObject], Reply]
    usage: Callable[[JsonObject], Reply]
    """Reads the usage alone, into a reply with no text."""

    def body(self, model: Model, request: Request) -> JsonObject:
        return _merged(self.encode(model, request), model.extra)

    def reply(self, model: Model, body: JsonObject) -> Reply:
        try:
            if isinstance(body, list):
                body = body[0]
            failed = body.get("error") or body.get("object") == "error"
            reply = reply_or_raise(model, 200, body) if failed else self.decode(model, body)
            if failed and not body.get("usage"):
                return reply
            usage = self.usage(body.get("usage") or {})
            return replace(
                usage, text=reply.text, stop=reply.stop, parts=reply.parts, tier=str(body.get("service_tier") or "")
            )
        except TransientError as fault:
            usage = self.usage(body.get("usage") or {})
            fault.billed = None if usage.estimated else usage
            raise
        except (AttributeError, LookupError, TypeError, ValueError):
            raise TransientError(f"{model.id}: not a model's reply: {str(body)[:200]}") from None


def _merged(body: JsonObject, extra: Mapping[str, object]) -> JsonObject:
    for name, value in extra.items():
        inner = body.get(name)
        body[name] = _merged(inner, value) if isinstance(value, Mapping) and isinstance(inner, dict) else value
    return body


def present(**fields: object) -> JsonObject:
    """Unset fields are left out, since providers read a null as a value."""
    return {name: value for name, value in fields.items() if value is not None}


def sampling_settings(model: Model) -> str:
    """The names of those that are set, for a message."""
    return " and ".join(present(temperature=model.temperature, top_p=model.top_p))


def schema_of(model: Model, request: Request) -> JsonObject | None:
    return dict(request.schema) if request.schema and model.structured_output else None


def tool_parts(calls: Sequence[ToolCall], turn: object) -> tuple[Part, ...]:
    """`turn` is the answer as the provider gave it."""
    return (*calls, ProviderTurn(json.dumps(turn, ensure_ascii=False))) if calls else ()
