"""What a search has spent, and the limits on it.

A search plans by what it has spent so far along its own path. A resumed search replays that path from stored calls,
so it sees the same amounts at the same points, and decides as an unbroken one would.
"""

import math
from dataclasses import replace
from typing import TypedDict

from feedback_lab.calls.budget import Budget
from feedback_lab.errors import BudgetSpent
from feedback_lab.improving.settings import SearchSettings
from feedback_lab.models.call import Call
from feedback_lab.runner.session import Session
from feedback_lab.types import Reply, Usage


class _Start(TypedDict):
    last_call: int
    """Calls up to this one were stored before the search began, and are free to it."""
    paid: list[float]
    """By the same search under other limits."""
    errors: list[str]
    stops: list[str]


class _Note(TypedDict):
    paid: list[float]
    starts: dict[str, _Start]


class Allowance:
    """Every call of the session passes through it, once it is made."""

    def __init__(self, session: Session, search: str, settings: SearchSettings) -> None:
        """`search` names it apart from its limits, which hold over all of its runs in this directory."""
        session.intercept(self._counted_reply, self._send_within_limit)
        self._store, self._stored_or_sent = session.store, session.calls
        self._live, self._name = session.live, f"search {search}"
        self._max_calls, self._max_cost = settings.max_calls, settings.max_cost
        self._note: _Note = self._store.note(self._name) or _Note(paid=[0, 0, 0, 0.0], starts={})
        fresh: _Start = {"last_call": self._store.last_call(), "paid": self._note["paid"], "errors": [], "stops": []}
        self._start = self._note["starts"].setdefault(f"{self._max_calls} {self._max_cost}", fresh)
        self.errors, self.stops = self._start["errors"], self._start["stops"]
        self.save()
        self._on_path: dict[str, list[float]] = {}
        self._priced, self._sending = True, 0
        if self._max_cost is not None:
            setting = f"--max-cost {self._max_cost:g}"
            self._live.budget = Budget(self._max_cost, self._note["paid"][3], session.batches.seen, setting)

    def save(self) -> None:
        self._store.save_note(self._name, self._note)

    async def _counted_reply(self, call: Call) -> Reply:
        reply = await self._stored_or_sent(call)
        if reply.key not in self._on_path:
            self._on_path[reply.key] = self._amounts(reply)
        return reply

    async def _send_within_limit(self, call: Call) -> Reply:
        # An agent whose calls we see needs no room itself, since each of them comes here too.
        room = not (call.model.function and await self._live.agents.is_metered(call.model))
        if room and self._max_calls is not None and self._note["paid"][0] + self._sending >= self._max_calls:
            raise BudgetSpent(f"The budget (--max-calls {self._max_calls}) does not cover the next call.")
        self._sending += room
        try:
            reply = await self._live(call)
        finally:
            self._sending -= room
        self._on_path[reply.key] = amounts = self._amounts(reply)
        paid = [before + more for before, more in zip(self._note["paid"], amounts, strict=True)]
        # The budget also knows of replies that were billed and could not be used.
        self._note["paid"] = [*paid[:3], self._live.budget.spent if self._live.budget else paid[3]]
        self.save()
        return reply

    def _amounts(self, reply: Reply) -> list[float]:
        number, charged = self._store.charge(reply.key)
        if number <= self._start["last_call"] or reply.stop == "out_of_context" or not reply.is_a_call:
            return [0, 0, 0, 0.0]
        self._priced &= reply.cost is not None
        return [1, reply.input_tokens, reply.output_tokens, charged]

    def _total(self) -> Usage:
        calls, given, produced, cost = map(math.fsum, zip(self._start["paid"], *self._on_path.values(), strict=True))
        return Usage(int(calls), int(given), int(produced), round(cost, 12))

    @property
    def spent(self) -> Usage:
        return self._total() if self._priced else replace(self._total(), cost=None)

    def share_of(self, used: Usage) -> float:
        """Of the tighter limit. With no limit, 0."""
        pairs = ((used.calls, self._max_calls), (used.cost or 0.0, self._max_cost))
        return max(
            (part / whole if whole else math.inf for part, whole in pairs if whole is not None and part), default=0.0
        )

    @property
    def left(self) -> float:
        """As a share."""
        return 1 - self.share_of(self._total())

    @property
    def left_at_start(self) -> float:
        calls, *_, cost = self._start["paid"]
        return 1 - self.share_of(Usage(int(calls), cost=cost))
