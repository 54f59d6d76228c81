"""Holds a limit on spending by setting aside each call's worst case before it is sent."""

import asyncio
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from feedback_lab.errors import BudgetSpent, SetupError
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.models.pricing import BATCH_DISCOUNT, pages_in, price_advice, price_of_tokens, prompt_tokens, texts_of
from feedback_lab.types import Reply

# A reply with no cap has no worst case, so under a budget it gets this one.
_CAP_WHEN_UNSET = 16_000
SMALLEST_USEFUL_CAP = 16
_SMALLEST_CAP_IN_A_WAVE = 256
_TOKENS_AROUND_A_MESSAGE, _TOKENS_AROUND_TOOLS, _MOST_TOKENS_OF_A_PAGE = 8, 1000, 8000
# A wave cannot be called back, so until a model has answered, its server is assumed to add this much to each prompt.
_UNSEEN_INPUT_TOKENS = 20_000
# A call whose cost has no cap is assumed to cost at most this many times the dearest so far.
_UNCAPPED_FACTOR = 50
# Trials differ in cost, and money spread over many half-done ones would buy no result.
_CAUTION = 1.5


@dataclass(frozen=True)
class Grant:
    """The money set aside for one call."""

    amount: float = 0.0
    output_cap: int | None = None
    """Set when the budget, and not the model's settings, bounds the reply."""


@dataclass
class Seen:
    """What one model's calls have cost so far, at list price."""

    calls: int = 0
    output_tokens: int = 0
    dearest: float = 0.0
    surplus: float = 0.0
    """The most that a call cost beyond what its messages and its cap account for."""
    longest_output: int = 0
    billed: bool = False


class SeenCosts(dict[str, Seen]):
    """By the model's identity."""

    def learn(self, model: Model, reply: Reply, prompt_tokens: int, grant: Grant) -> None:
        if reply.stop == "out_of_context":
            return
        seen, cost = self.setdefault(model.identity, Seen()), reply.cost or 0.0
        cap = grant.output_cap or model.output_limit or reply.output_tokens
        # At most what `_most_input_tokens` gave, worked back from an estimate of four bytes to a token.
        allowed = 4 * prompt_tokens - 3 + 2 * _TOKENS_AROUND_A_MESSAGE
        explained = _worst_case(model, min(allowed, reply.input_tokens), min(reply.output_tokens, cap))
        seen.calls, seen.output_tokens = seen.calls + 1, seen.output_tokens + reply.output_tokens
        seen.dearest = max(seen.dearest, cost)
        seen.surplus = max(seen.surplus, cost - explained)
        seen.longest_output = max(seen.longest_output, reply.output_tokens)
        seen.billed |= reply.billed


class Budget:
    def __init__(self, limit: float, spent: float, seen: SeenCosts, setting: str, *, uses_it_all: bool = False) -> None:
        """`setting` is the flag that gave the limit, with its value.

        A call is not sent if the money left would have cut off an earlier reply, unless the budget `uses_it_all`.
        """
        self.limit, self.seen, self.setting, self._uses_it_all = limit, seen, setting, uses_it_all
        self.spent = self.spent_before = spent
        self.reserved = 0.0
        self._open_grants = 0
        self._queue = asyncio.Lock()
        self._settled = asyncio.Event()

    @property
    def left(self) -> float:
        return self.limit - self.spent - self.reserved

    async def reserve(self, call: Call) -> Grant:
        """For a reply of at most the request's `output_cap`, if it has one."""
        model, cap = call.model, call.request.output_cap
        if not model.service.names_its_cost:
            if call.request.http and not model.has_price:
                raise SetupError(price_advice(model))
            if not _worst_case(model, 1, 1):
                return Grant()
        async with self._queue:
            # A model's first call goes alone, to learn what its server adds to the bill.
            while (self._open_grants and model.identity not in self.seen) or not (grant := self._try(call, cap)):
                self._settled.clear()
                await self._settled.wait()
            return grant

    def reserve_wave(self, calls: Sequence[Call]) -> list[Grant]:
        """For as many of the first calls as fit. A wave takes up to a day, so caps are lowered to fit more."""
        seen = (self.seen.get(call.model.identity, Seen()) for call in calls)
        least = max([_SMALLEST_CAP_IN_A_WAVE, *(2 * each.longest_output for each in seen)])
        cap = max((_wanted_cap(call.model) for call in calls), default=0)
        while cap > least and sum(self._most(call, cap, in_a_wave=True) for call in calls) > self.left:
            cap = max(least, cap * 3 // 4)
        grants = []
        for call in calls:
            if (grant := self._try(call, cap, in_a_wave=True)) is None:
                break
            grants.append(grant)
        return grants

    def trials_in_batches(self, calls: Sequence[Call]) -> float:
        """How many trials the money left can finish. `calls` are a whole trial's, with placeholders for replies."""
        typical = max((each.output_tokens / each.calls for each in self.seen.values()), default=0)

        def cost(call: Call) -> float:
            seen = self.seen.get(call.model.identity, Seen())
            quoted = sum(message["role"] == "assistant" for message in call.request.messages) + (call.role != "actor")
            tokens = prompt_tokens(call.request) + quoted * typical
            return _worst_case(call.model, round(tokens), round(typical)) + seen.surplus

        a_trial = sum(map(cost, calls)) * BATCH_DISCOUNT * _CAUTION
        return self.left / a_trial if self.seen and a_trial else math.inf

    def _most(self, call: Call, cap: int, *, in_a_wave: bool, alone: bool = False) -> float:
        seen = self.seen.get(call.model.identity)
        hidden = _UNSEEN_INPUT_TOKENS if in_a_wave and not (seen or alone) else 0
        most = _worst_case(call.model, _most_input_tokens(call) + hidden, min(cap, _wanted_cap(call.model)))
        return (most + (seen.surplus if seen else 0)) * (BATCH_DISCOUNT if in_a_wave else 1)

    def _try(self, call: Call, cap: int | None, *, in_a_wave: bool = False) -> Grant | None:
        """None means that the call must wait for others to settle."""
        model, seen = call.model, self.seen.get(call.model.identity, Seen())
        if model.service.names_its_cost and ((model.function and seen.billed) or not _worst_case(model, 1, 1)):
            return self._reserve_uncapped(model, seen)
        cap = min(cap or _wanted_cap(model), _wanted_cap(model))
        if (amount := self._most(call, cap, in_a_wave=in_a_wave)) > self.left:
            if self._open_grants:
                return None
            # When little budget is left, the call is sent alone, and with a lower max_tokens if need be.
            floor, amount = (self._most(call, each, in_a_wave=in_a_wave, alone=True) for each in (0, cap))
            if amount > self.left:
                cap = int(cap * (self.left - floor) / (amount - floor)) if amount > floor else 0
                expected = 0 if self._uses_it_all else seen.longest_output
                if cap < SMALLEST_USEFUL_CAP or cap < min(expected + in_a_wave, _wanted_cap(model)):
                    raise self._spent()
            amount = self.left
        return self._grant(amount, None if cap == model.output_limit else cap)

    def _reserve_uncapped(self, model: Model, seen: Seen) -> Grant | None:
        if seen.calls and not (model.has_price or seen.billed):
            raise SetupError(price_advice(model))
        if seen.calls and _UNCAPPED_FACTOR * seen.dearest <= self.left:
            return self._grant(_UNCAPPED_FACTOR * seen.dearest, None)
        if self._open_grants:
            return None
        if self.left < seen.dearest or (self.left <= 0 and not model.has_price):
            raise self._spent()
        return self._grant(max(self.left, sys.float_info.min), None)

    def _grant(self, amount: float, cap: int | None) -> Grant:
        if not amount:
            return Grant()
        self.reserved += amount
        self._open_grants += 1
        return Grant(amount, cap)

    def _spent(self) -> BudgetSpent:
        return BudgetSpent(f"The budget ({self.setting}) does not cover the next call. Raise it.")

    def cut_off(self, model: Model, grant: Grant) -> BudgetSpent:
        fix = f"Raise {self.setting.split()[0]}" + ("" if model.output_limit else f", or set max_tokens for {model.id}")
        return BudgetSpent(f"A reply ran past the {grant.output_cap:,} tokens that the budget allowed it. {fix}.")

    def could_allow_more(self, model: Model, grant: Grant) -> bool:
        """After a wave's shared cap has cut a reply off."""
        return (grant.output_cap or 0) < _wanted_cap(model) and self.limit > self.spent

    def settle(self, grant: Grant, charged: float) -> None:
        self.spent += charged
        if grant.amount:
            self._open_grants -= 1
            self.reserved = self.reserved - grant.amount if self._open_grants else 0.0
            self._settled.set()


def most_cost(call: Call, output_tokens: int) -> float:
    return _worst_case(call.model, _most_input_tokens(call), output_tokens)


def _wanted_cap(model: Model) -> int:
    return model.output_limit or _CAP_WHEN_UNSET


def _most_input_tokens(call: Call) -> int:
    # No token is shorter than a byte.
    texts = [*texts_of(call.request), str(call.request.schema or "")]
    written = sum(len(text.encode(errors="replace")) + _TOKENS_AROUND_A_MESSAGE for text in texts)
    has_tools = bool(call.request.tools or '"tools"' in call.request.settings)
    return written + _MOST_TOKENS_OF_A_PAGE * pages_in(call.request) + _TOKENS_AROUND_TOOLS * has_tools


def _worst_case(model: Model, given: int, produced: int) -> float:
    plain = Reply("", "done", given, produced)
    written_to_cache = Reply("", "done", given, produced, cache_write_tokens=given)
    return max(price_of_tokens(model, reply) or 0.0 for reply in (plain, written_to_cache))
