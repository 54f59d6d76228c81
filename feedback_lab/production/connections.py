"""What live requests share, and what each keeps to itself."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress

from feedback_lab.calls.budget import Budget, SeenCosts, most_cost
from feedback_lab.calls.gateway import Gateway
from feedback_lab.calls.ledger import Ledger
from feedback_lab.calls.live import LiveSender
from feedback_lab.calls.memory import Memory
from feedback_lab.checks.verifier import TaskVerifier
from feedback_lab.errors import BudgetSpent, EpisodeError, LimitReached, RunStopped, TransientError
from feedback_lab.models.call import Call
from feedback_lab.models.model import Price
from feedback_lab.types import COST_LIMIT_REACHED, Reply, Usage

# Enough for a verdict with a short reason.
_FEWEST_TOKENS_FOR_A_JUDGE = 256


class _Sender(LiveSender):
    def stop(self, reason: RunStopped) -> None:
        """A fault ends the request that met it. Later ones try again, since an outage passes."""


class Connections:
    """Clients and running checks. They belong to the event loop that opened them."""

    def __init__(self, verifier: TaskVerifier, concurrency: int, prices: Mapping[str, Price]) -> None:
        self.verifier = verifier
        self.send = _Sender(Ledger(None), concurrency, prices)
        # asyncio closes a started generator when it is dropped or its loop ends, so users need not call close().
        self._lifetime = _closing(self.send, verifier)
        with suppress(StopIteration):
            self._lifetime.asend(None).send(None)

    async def close(self) -> None:
        await self._lifetime.aclose()


async def _closing(send: LiveSender, verifier: TaskVerifier) -> AsyncGenerator[None, None]:
    try:
        yield
    finally:
        await send.clients.close()
        await verifier.close()


class RequestCalls:
    """One request's calls, with a bill and a budget of their own."""

    def __init__(self, shared: LiveSender, max_cost: float | None, requirements: int) -> None:
        self._ledger, self._requirements = Ledger(None), requirements
        # The money is this request's anyway, and a short reply may be the one that passes.
        self._budget = Budget(max_cost, 0.0, SeenCosts(), "max_cost", uses_it_all=True) if max_cost else None
        self._send = shared.billed_to(self._ledger, self._budget)
        self._verdicts: dict[str, Reply] = {}
        self.gateway = Gateway(self._reply, Memory(reruns=False))

    @property
    def spent(self) -> Usage:
        return self._ledger.spent

    @property
    def holdup(self) -> TransientError | None:
        """The fault after which a call was still to be tried again, if there is one."""
        return next(iter(self._send.retrying.values()), None)

    async def _reply(self, call: Call) -> Reply:
        try:
            if call.role != "judge":
                return await self._send(call)
            # So that an unchanged answer is not judged twice.
            if call.key not in self._verdicts:
                self._verdicts[call.key] = await self._judge(call)
            return self._verdicts[call.key]
        except BudgetSpent:
            raise LimitReached(COST_LIMIT_REACHED) from None
        except RunStopped as fault:
            # As an episode's error, which keeps the attempts so far.
            raise EpisodeError(str(fault)) from fault

    async def _judge(self, call: Call) -> Reply:
        """Each of a judge's calls first gets only a share of the small budget, so that none waits for another."""
        if (budget := self._budget) and (a_token := most_cost(call, 1) - most_cost(call, 0)):
            share = (budget.limit - budget.spent) / self._requirements - most_cost(call, 0)
            with suppress(BudgetSpent):
                return await self._send(call.capped(max(_FEWEST_TOKENS_FOR_A_JUDGE, int(share / a_token))))
        return await self._send(call)
