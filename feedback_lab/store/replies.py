"""The stored form of a reply's extras: its time, its tool calls, and the calls that an agent made for it."""

from dataclasses import astuple, replace

from feedback_lab.parts import parts_as_json, parts_from_json
from feedback_lab.types import Exchange, JsonObject, OwnCall, Reply, Usage


def extras_of(reply: Reply) -> JsonObject:
    timing = {} if reply.seconds is None else {"seconds": reply.seconds}
    if not (reply.parts or reply.own_calls):
        return timing
    own_calls = [
        [call.key, call.exchange.role, list(call.exchange.prompt), call.exchange.reply, astuple(call.usage)]
        for call in reply.own_calls
    ]
    return {"parts": parts_as_json(reply.parts), "own_calls": own_calls, **timing}


def fields_in(extras: JsonObject) -> JsonObject:
    """As keywords of `Reply`."""
    if "parts" not in extras:
        return extras
    own_calls = tuple(
        OwnCall(key, Exchange(role, tuple(prompt), text), Usage(*usage))
        for key, role, prompt, text, usage in extras.get("own_calls", ())
    )
    return {**extras, "parts": parts_from_json(extras["parts"]), "own_calls": own_calls}


def with_extras(reply: Reply, extras: JsonObject | None) -> Reply:
    return replace(reply, **fields_in(extras)) if extras else reply
