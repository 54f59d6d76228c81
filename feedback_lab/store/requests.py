"""The stored form of a call's request: all that its key is made from, with the texts in the shared table."""

import json
from collections import deque
from functools import lru_cache
from typing import Any, NamedTuple

from feedback_lab.models.call import Call
from feedback_lab.store.state import storable
from feedback_lab.store.texts import Packed, Texts
from feedback_lab.types import JsonObject, Reply, Request, Role

_TRIALS_IN_FLIGHT, _QUOTES_IN_A_TRIAL = 1024, 64
_as_text = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


class StoredRequest(NamedTuple):
    task: str
    repeat: int
    role: Role
    attempt: int
    sample: int
    model: list[object]
    """The parts of its identity, without secrets."""
    request: Request
    extras: JsonObject
    """As `Request.extras` gave them."""


class Requests:
    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._quotes = lru_cache(_TRIALS_IN_FLIGHT)(lambda task, repeat: deque[str](maxlen=_QUOTES_IN_A_TRIAL))

    def may_be_quoted(self, call: Call, reply: Reply) -> None:
        """An answer, a critic's feedback or a summary may come again within a later prompt of its trial."""
        if call.role != "judge":
            self._quotes(call.task, call.repeat).append(reply.text)

    def pack(self, call: Call) -> str:
        request, pack = call.request, self._texts.pack
        # Each text is packed as the episode will pack it, so that the two share it.
        if call.role == "actor":
            messages = [(each["role"], [pack(each["content"])]) for each in request.messages]
        else:
            quotes = self._quotes(call.task, call.repeat)
            messages = [(each["role"], self._texts.pack_around(each["content"], quotes)) for each in request.messages]
        schema = None if request.schema is None else pack(_as_text(request.schema))
        place = call.task, call.repeat, call.role, call.attempt, call.sample
        stored: list[object] = [place, pack(call.model.storable_parts), messages, schema]
        stored += map(self.pack_state, request.states)
        if extras := request.extras():
            # Each on its own, since the tools are the same in many requests.
            stored.append({"extras": {name: self.pack_state(each) for name, each in extras.items()}})
        return _as_text(stored)

    def pack_state(self, state: object) -> Packed:
        return self._texts.pack(json.dumps(storable(state)))

    def unpack_state(self, packed: Packed) -> Any:
        return json.loads(self._texts.unpack(packed))

    def unpack(self, stored: str) -> StoredRequest:
        unpack = self.unpack_state
        place, model, messages, schema, *states = json.loads(stored)
        extras = states.pop()["extras"] if states and isinstance(states[-1], dict) and "extras" in states[-1] else {}
        prompt = tuple(self._texts.messages(messages))
        request = Request(prompt, schema and unpack(schema), states=tuple(map(unpack, states)))
        return StoredRequest._make([*place, unpack(model), request, {name: unpack(extras[name]) for name in extras}])
