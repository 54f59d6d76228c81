"""The open resources of a run: its store, its clients and its checks."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial

from feedback_lab.calls.batches import BatchSender
from feedback_lab.calls.gateway import Gateway, Source
from feedback_lab.calls.ledger import Ledger
from feedback_lab.calls.live import LiveSender
from feedback_lab.calls.memory import StoredMemory
from feedback_lab.calls.own.agent_runs import AgentRuns
from feedback_lab.calls.reuse import CallSource
from feedback_lab.calls.stored import StoredReplies
from feedback_lab.errors import RunStopped
from feedback_lab.experiment.plan import Plan
from feedback_lab.models.pricing import price_of_tokens
from feedback_lab.runner.options import Options
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.set_up_check import SetUpCheck
from feedback_lab.runner.trials import TrialRunner
from feedback_lab.store import Store

_GRACE_SECONDS = 1.0
_SECONDS_BETWEEN_CHECKPOINTS = 0.5


class Session:
    def __init__(
        self, plan: Plan, store: Store, options: Options, progress: Progress, elsewhere: Sequence[CallSource] = ()
    ) -> None:
        self.plan, self.store, self.options, self.progress = plan, store, options, progress
        self.concurrency = options.concurrency
        models = plan.design.models.every()
        for model in models:
            store.reprice(model.identity, partial(price_of_tokens, model), known_too=model.price is not None)
        self.ledger = Ledger(store)
        self.live = LiveSender(self.ledger, options.concurrency, plan.design.models.prices)
        self.batches = BatchSender(store, self.ledger, self.live, models, progress.tell)
        self.set_up = SetUpCheck(plan, store, self.live, self.batches if options.batch else self.live)
        self.calls = StoredReplies(store, self.set_up, elsewhere)
        self.memory = StoredMemory(store, [source.memo for source in elsewhere])
        self.gateway = Gateway(self.calls, self.memory)
        self.live.agents = AgentRuns(self.gateway, plan.design.models.prices)
        self.verifier = plan.design.verifier()
        self.runner = TrialRunner(plan.design, self.gateway, self.verifier)

    def intercept(self, every_call: Source, new_calls: Source) -> None:
        """`every_call` comes before `calls`, and may pass a call on to it. `new_calls` sends what is not stored."""
        self.gateway.source, self.calls.send = every_call, new_calls

    async def _keep_checkpointing(self) -> None:
        """So that after a kill, run.sqlite holds all but the last moment's calls even without its side files."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_CHECKPOINTS)
            self.store.checkpoint()

    @asynccontextmanager
    async def opened(self) -> AsyncIterator["Session"]:
        patience, checkpoints = None, asyncio.create_task(self._keep_checkpointing())
        try:
            await self.verifier.start(self.plan.tasks.tasks)
            yield self
        except (asyncio.CancelledError, KeyboardInterrupt):
            patience = _GRACE_SECONDS
            raise
        finally:
            self.live.stop(RunStopped("The run has ended."))
            try:
                await self.calls.finish(patience)
            finally:
                checkpoints.cancel()
                self.progress.close()
                await self.live.clients.close()
                await self.verifier.close()
