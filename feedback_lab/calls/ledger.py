"""Prices each reply and writes it to the store as it arrives."""

import uuid
from dataclasses import replace
from typing import cast

from feedback_lab.calls.budget import Grant
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.models.pricing import price_of_tokens
from feedback_lab.store import Store
from feedback_lab.store.replies import extras_of, with_extras
from feedback_lab.store.state import storable, storable_text
from feedback_lab.support.text import estimate_tokens
from feedback_lab.types import JsonObject, Reply, Usage


class Ledger:
    def __init__(self, store: Store | None) -> None:
        self._store = store
        self.spent = store.spent() if store else Usage()
        self.new_calls = 0

    def record(
        self,
        key: str | None,
        model: Model,
        reply: Reply,
        prompt_tokens: int,
        grant: Grant,
        discount: float = 1.0,
        call: Call | None = None,
    ) -> tuple[Reply, float]:
        """The reply as stored, and what it counts against the budget. With no key, it is only billed."""
        if reply.estimated:
            reply = replace(reply, input_tokens=prompt_tokens, output_tokens=estimate_tokens(reply.text))
        price = price_of_tokens(model, reply) if reply.input_tokens or reply.output_tokens else reply.cost or 0.0
        discount = 0.0 if not reply.is_a_call else 1.0 if reply.billed else discount
        charged = None if price is None else price * discount
        if reply.estimated and price:
            # Unreported reasoning may have run to the cap, so the budget assumes that it did.
            charged = max(price * discount, grant.amount)
            price = None
        if key is None or cut_by_budget(reply, grant):
            key = f"retired-{uuid.uuid4().hex}"
        reply = replace(reply, text=storable_text(reply.text), cost=price, key=key, state=storable(reply.state))
        if reply.parts or reply.own_calls:
            reply = with_extras(reply, cast(JsonObject, storable(extras_of(reply))))
        if self._store:
            self._store.save_reply(reply, model.identity, charged, discount, call)
        if reply.stop != "out_of_context" and reply.is_a_call:
            self.new_calls += 1
            self.spent += Usage(1, reply.input_tokens, reply.output_tokens, None if price is None else charged)
        return reply, charged or 0.0


def cut_by_budget(reply: Reply, grant: Grant) -> bool:
    """Such a reply says nothing about the design, so it is billed but never used."""
    cap = grant.output_cap
    return cap is not None and reply.stop == "truncated" and (reply.estimated or reply.output_tokens >= cap)
