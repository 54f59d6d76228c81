"""What live requests share, and what each keeps to itself."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress

from feedback_lab.calls.gateway import Gateway
from feedback_lab.calls.ledger import Ledger
from feedback_lab.calls.live import LiveSender
from feedback_lab.calls.memory import Memory
from feedback_lab.checks.verifier import TaskVerifier
from feedback_lab.errors import EpisodeError, RunStopped
from feedback_lab.models.call import Call
from feedback_lab.models.model import Price
from feedback_lab.types import Reply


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


def gateway_for_a_request(send: LiveSender) -> Gateway:
    """A judge's replies are kept while their request lasts, so that an unchanged answer is not judged twice."""
    verdicts: dict[str, Reply] = {}

    async def reply(call: Call) -> Reply:
        try:
            if call.role != "judge":
                return await send(call)
            if call.key not in verdicts:
                verdicts[call.key] = await send(call)
            return verdicts[call.key]
        except RunStopped as fault:
            # As an episode's error, which keeps the attempts so far.
            raise EpisodeError(str(fault)) from fault

    return Gateway(reply, Memory(reruns=False))
