"""What the providers' request and reply formats have in common."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from feedback_lab.models.faults import PassingFault, reply_or_raise
from feedback_lab.models.spec import Model
from feedback_lab.types import Reply, Request, Stop

Json = dict[str, Any]


@dataclass(frozen=True)
class WireFormat:
    path: str
    encode: Callable[[Model, Request], Json]
    decode: Callable[[Model, Json], Reply]

    def body(self, model: Model, request: Request) -> Json:
        return _merged(self.encode(model, request), model.extra)

    def reply(self, model: Model, body: Any) -> Reply:
        try:
            if body.get("error"):
                return reply_or_raise(model, 200, body)
            return self.decode(model, body)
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


def openai_reply(text: str, stop: Stop, usage: Json | None, input_name: str, output_name: str) -> Reply:
    if not usage or not usage.get(input_name) or usage.get(output_name) is None:
        return Reply(text, stop, estimated=True)
    details = usage.get(f"{input_name}_details") or {}
    return Reply(
        text,
        stop,
        int(usage[input_name]),
        int(usage[output_name]),
        int(details.get("cached_tokens") or 0),
        int(details.get("cache_write_tokens") or 0),
    )
