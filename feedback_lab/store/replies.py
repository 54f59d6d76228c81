"""The stored form of what only some replies have: tool calls, and the calls that an agent made for its answer."""

from dataclasses import astuple, replace

from feedback_lab.parts import parts_as_json, parts_from_json
from feedback_lab.types import Exchange, JsonObject, OwnCall, Reply, Usage


def extras_of(reply: Reply) -> JsonObject:
    if not (reply.parts or reply.own_calls):
        return {}
    own_calls = [
        [call.key, call.exchange.role, list(call.exchange.prompt), call.exchange.reply, astuple(call.usage)]
        for call in reply.own_calls
    ]
    return {"parts": parts_as_json(reply.parts), "own_calls": own_calls}


def with_extras(reply: Reply, extras: JsonObject | None) -> Reply:
    if not extras:
        return reply
    own_calls = tuple(
        OwnCall(key, Exchange(role, tuple(prompt), text), Usage(*usage))
        for key, role, prompt, text, usage in extras["own_calls"]
    )
    return replace(reply, parts=parts_from_json(extras["parts"]), own_calls=own_calls)
