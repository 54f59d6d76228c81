"""What the providers' request and reply formats have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from feedback_lab.calls.model import Model
from feedback_lab.calls.providers.http_errors import PassingFault, reply_or_raise
from feedback_lab.types import Reply, Request

Json = dict[str, Any]


@dataclass(frozen=True)
class WireFormat:
    path: str
    encode: Callable[[Model, Request], Json]
    decode: Callable[[Model, Json], Reply]
    usage: Callable[[Json], Reply]
    """Reads the usage alone, into a reply with no text."""

    def body(self, model: Model, request: Request) -> Json:
        return _merged(self.encode(model, request), model.extra)

    def reply(self, model: Model, body: Any) -> Reply:
        try:
            if body.get("error"):
                return reply_or_raise(model, 200, body)
            reply = self.decode(model, body)
            return replace(self.usage(body.get("usage") or {}), text=reply.text, stop=reply.stop)
        except PassingFault as fault:
            usage = self.usage(body.get("usage") or {})
            fault.billed = None if usage.estimated else usage
            raise
        except (AttributeError, LookupError, TypeError, ValueError):
            raise PassingFault(f"{model.id}: not a model's reply: {str(body)[:200]}") from None


def _merged(body: Json, extra: Mapping[str, Any]) -> Json:
    for name, value in extra.items():
        nested = isinstance(value, Mapping) and isinstance(body.get(name), dict)
        body[name] = _merged(body[name], value) if nested else value
    return body


def present(**fields: Any) -> Json:
    """Unset fields are left out, since providers read a null as a value."""
    return {name: value for name, value in fields.items() if value is not None}


def schema_of(model: Model, request: Request) -> Json | None:
    return dict(request.schema) if request.schema and model.structured_output else None
