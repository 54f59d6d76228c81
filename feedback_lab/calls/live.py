"""Sends calls now, within each host's concurrency and the budget, and retries transient errors."""

import asyncio
import contextlib
import random
from collections import Counter, defaultdict
from collections.abc import Mapping
from copy import copy
from functools import partial
from typing import Self

from feedback_lab.calls.budget import Budget, Grant
from feedback_lab.calls.cache_account import CacheAccount, Send
from feedback_lab.calls.clients import Clients
from feedback_lab.calls.gateway import Gateway
from feedback_lab.calls.ledger import Ledger, cut_by_budget
from feedback_lab.calls.limiter import Limiter
from feedback_lab.calls.memory import Memory
from feedback_lab.calls.own.agent_runs import AgentRuns
from feedback_lab.errors import EpisodeError, RunStopped, TimedOut, TransientError, Unreachable
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model, Price
from feedback_lab.models.pricing import prompt_tokens
from feedback_lab.support.text import plural
from feedback_lab.types import Reply, Request

_FIRST_DELAY, _LONGEST_DELAY, _LONGEST_RETRY_AFTER = 0.25, 30.0, 120.0
_FAILURES_IN_A_ROW = 50


class LiveSender:
    def __init__(self, ledger: Ledger, concurrency: int, prices: Mapping[str, Price]) -> None:
        self._ledger = ledger
        self._concurrency = concurrency
        self.budget: Budget | None = None
        self.clients = Clients()
        self.agents = AgentRuns(Gateway(self, Memory(reruns=False)), prices)
        """A run replaces it, so that agents' calls pass its store before they come back here."""
        self._limiters: defaultdict[str, Limiter] = defaultdict(partial(Limiter, concurrency))
        self._own_limits: dict[str, asyncio.Semaphore] = {}
        self._caches: defaultdict[str, CacheAccount] = defaultdict(CacheAccount)
        self._answered: set[str] = set()
        self._failures_in_a_row: Counter[str] = Counter()
        self._stopping = asyncio.Event()
        self._stop: RunStopped | None = None
        self.retrying: dict[str, TransientError] = {}
        """By key, the last fault of each call that was to be tried again, and has not ended since."""

    def billed_to(self, ledger: Ledger, budget: Budget | None) -> Self:
        """A sender that shares this one's connections and its hosts' limits."""
        sender = copy(self)
        sender._ledger, sender.budget, sender.retrying = ledger, budget, {}
        sender.agents = self.agents.through(Gateway(sender, Memory(reruns=False)))
        return sender

    def stop(self, reason: RunStopped) -> None:
        """Send nothing more. Calls in flight go on."""
        self._stop = self._stop or reason
        self._stopping.set()

    def resume(self) -> None:
        self._stop = None
        self._stopping.clear()

    async def __call__(self, call: Call) -> Reply:
        model = call.model
        try:
            reply = await self._with_retries(call)
        except RunStopped as reason:
            self.stop(reason)
            raise
        except EpisodeError as error:
            self.retrying.pop(call.key, None)
            self._failures_in_a_row[model.identity] += 1
            if self._failures_in_a_row[model.identity] >= _FAILURES_IN_A_ROW:
                self.stop(RunStopped(f"{_FAILURES_IN_A_ROW} calls in a row failed. The last: {error}"))
            raise
        self.retrying.pop(call.key, None)
        self._failures_in_a_row[model.identity] = 0
        self._answered.add(model.host)
        return reply

    async def _with_retries(self, call: Call) -> Reply:
        model = call.model
        # A rate limit clears within a minute, so it uses up only half a retry.
        patience = float(model.retries)
        tries = 0
        while True:
            try:
                if model.function:
                    return await self._run_agent(call)
                send = partial(self._send, model)
                if not (model.takes_cache_marks and model.service.caches_only_at_marks(model)):
                    return await self._once(call, send)
                async with self._caches[model.identity].queued(call.request, send) as with_marks:
                    return await self._once(call, with_marks)
            except TransientError as fault:
                tries += 1
                provoked = fault.provoked and model.retries
                patience -= 0 if provoked else 0.5 if fault.pushback else 1
                if (fault.retry_after or 0) > _LONGEST_RETRY_AFTER:
                    raise RunStopped(f"The server asks for a wait of {fault.retry_after:.0f} s. {fault}") from None
                if patience < 0 and isinstance(fault, Unreachable) and model.host not in self._answered:
                    raise RunStopped(f"{fault}. Check the address, and that the server is running.") from None
                if patience < 0:
                    raise EpisodeError(f"{fault} (tried {plural(tries, 'time')})") from None
                self.retrying[call.key] = fault
                backoff = min(_LONGEST_DELAY, _FIRST_DELAY * 2 ** min(tries - 1, 10)) * random.uniform(0.75, 1)
                delay = backoff if fault.retry_after is None else fault.retry_after
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), delay)

    async def _send(self, model: Model, request: Request) -> Reply:
        if self._stop:
            raise self._stop.with_traceback(None)
        return await self.clients.complete(model, request)

    def _own_limit(self, model: Model) -> asyncio.Semaphore:
        if model.identity not in self._own_limits:
            self._own_limits[model.identity] = asyncio.Semaphore(model.concurrency or self._concurrency)
        return self._own_limits[model.identity]

    def _record(self, call: Call, reply: Reply, grant: Grant) -> tuple[Reply, float]:
        guess = prompt_tokens(call.request) if reply.estimated or self.budget else 0
        reply, charged = self._ledger.record(call.key, call.model, reply, guess, grant, call=call)
        if self.budget and reply.is_a_call:
            self.budget.seen.learn(call.model, reply, guess, grant)
        return reply, charged

    async def _run_agent(self, call: Call) -> Reply:
        """Money is set aside for the whole run of an agent only until it turns out that we see its calls."""
        model, budget, grant, charged = call.model, self.budget, Grant(), 0.0

        def settle() -> None:
            nonlocal grant
            if budget:
                budget.settle(grant, charged)
            grant = Grant()

        async with self._own_limit(model):
            if budget and not self._stop and not await self.agents.is_metered(model):
                grant = await budget.reserve(call)
            try:
                reply = await self.agents.run(call, partial(self._send, model, call.request), settle)
                reply, charged = self._record(call, reply, grant)
                return reply
            finally:
                settle()

    async def _once(self, call: Call, send: Send) -> Reply:
        model, limiter = call.model, self._limiters[call.model.host]
        async with self._own_limit(model), limiter:
            await limiter.pace()
            grant = await self.budget.reserve(call) if self.budget and not self._stop else Grant()
            charged = 0.0
            clock = asyncio.get_running_loop().time
            sent_at = clock()
            try:
                reply = await send(call.capped(grant.output_cap).request)
                if reply.stop == "out_of_context" and grant.output_cap and not model.output_limit:
                    # The server counted the budget's cap against its context, which then bounds the reply itself.
                    reply = await send(call.capped(None).request)
                reply, charged = self._record(call, reply, grant)
            except TransientError as fault:
                if fault.billed:
                    charged = self._ledger.record(None, model, fault.billed, 0, Grant())[1]
                elif isinstance(fault, TimedOut):
                    # The model may have written its whole reply, and been paid for it.
                    charged = grant.amount
                if fault.pushback:
                    fault.provoked = limiter.pushed_back()
                raise
            finally:
                if self.budget:
                    self.budget.settle(grant, charged)
            limiter.succeeded(clock() - sent_at)
        if self.budget and cut_by_budget(reply, grant):
            raise self.budget.cut_off(model, grant)
        return reply
