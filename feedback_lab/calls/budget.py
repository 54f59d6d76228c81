"""Holds --max-cost by setting aside each call's worst case before it is sent."""

import asyncio
from dataclasses import dataclass

from feedback_lab.calls.gateway import Call
from feedback_lab.calls.pricing import price_of_tokens
from feedback_lab.errors import RunStopped
from feedback_lab.types import Reply

# A reply with no cap has no worst case, so under a budget it gets this one.
_CAP_WHEN_UNSET = 16_000
_SMALLEST_USEFUL_CAP = 16
_TOKENS_AROUND_A_MESSAGE = 8


@dataclass(frozen=True)
class Grant:
    """The money set aside for one call."""

    amount: float = 0.0
    output_cap: int | None = None
    """Set when the budget, and not the model's settings, bounds the reply."""


@dataclass
class _Seen:
    hidden_input: int = 0
    longest_output: int = 0


class Budget:
    def __init__(self, limit: float, spent: float) -> None:
        self.limit = limit
        self.spent = self.spent_before = spent
        self.reserved = 0.0
        self._open_grants = 0
        self._seen: dict[str, _Seen] = {}
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    @property
    def has_seen_a_reply(self) -> bool:
        return bool(self._seen)

    async def reserve(self, call: Call) -> Grant:
        if not _worst_case(call, 1, 1):
            return Grant()
        async with self._queue:
            # A model's first call goes alone, to learn what its server adds to a prompt.
            while (self._open_grants and call.model.identity not in self._seen) or not (
                grant := self.try_reserve(call)
            ):
                self._settled.clear()
                await self._settled.wait()
            return grant

    def try_reserve(self, call: Call, discount: float = 1.0) -> Grant | None:
        """None means that the call must wait for others to settle."""
        seen = self._seen.get(call.model.identity, _Seen())
        given = _most_input_tokens(call) + seen.hidden_input
        wanted = cap = call.model.output_limit or _CAP_WHEN_UNSET
        left = self.limit - self.spent - self.reserved
        if (amount := _worst_case(call, given, cap) * discount) > left:
            if self._open_grants:
                return None
            # When little budget is left, the call is sent with a lower max_tokens.
            floor = _worst_case(call, given, 0) * discount
            cap = int(wanted * (left - floor) / (amount - floor)) if amount > floor else 0
            if cap < max(_SMALLEST_USEFUL_CAP, seen.longest_output):
                raise RunStopped(f"The budget of ${self.limit:g} does not cover the next call. Raise --max-cost.")
            amount = left
        if not amount:
            return Grant()
        self.reserved += amount
        self._open_grants += 1
        return Grant(amount, None if cap == call.model.output_limit else cap)

    def settle(self, grant: Grant, charged: float) -> None:
        self.spent += charged
        if grant.amount:
            self._open_grants -= 1
            self.reserved = self.reserved - grant.amount if self._open_grants else 0.0
            self._settled.set()

    def learn(self, call: Call, reply: Reply) -> None:
        seen = self._seen.setdefault(call.model.identity, _Seen())
        seen.hidden_input = max(seen.hidden_input, reply.input_tokens - _most_input_tokens(call))
        seen.longest_output = max(seen.longest_output, reply.output_tokens)


def _most_input_tokens(call: Call) -> int:
    # No token is shorter than a byte.
    texts = [message["content"] for message in call.request.messages] + [str(call.request.schema or "")]
    return sum(len(text.encode(errors="replace")) + _TOKENS_AROUND_A_MESSAGE for text in texts)


def _worst_case(call: Call, given: int, produced: int) -> float:
    plain = Reply("", "done", given, produced)
    written_to_cache = Reply("", "done", given, produced, cache_write_tokens=given)
    return max(price_of_tokens(call.model, reply) or 0.0 for reply in (plain, written_to_cache))
