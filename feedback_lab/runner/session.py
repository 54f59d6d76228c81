"""The open resources of a run: its store, its clients and its sandbox."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from feedback_lab.calls.credentials import Redactor
from feedback_lab.calls.gateway import Call, StoredCalls
from feedback_lab.calls.ledger import Ledger
from feedback_lab.calls.live import LiveSender
from feedback_lab.calls.pricing import price_of_tokens
from feedback_lab.calls.store import Store
from feedback_lab.errors import RunStopped
from feedback_lab.experiment.plan import Plan
from feedback_lab.grading.checks.python_tests.grader import CodeGrader
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.trials import TrialRunner
from feedback_lab.types import Reply

_GRACE_SECONDS = 1.0


class Session:
    def __init__(self, plan: Plan, store: Store, concurrency: int, progress: Progress) -> None:
        self.plan, self.store, self.concurrency, self.progress = plan, store, concurrency, progress
        models = plan.design.models.every()
        for model in models:
            store.reprice(model.identity, partial(price_of_tokens, model), known_too=model.price is not None)
        self.ledger = Ledger(store, Redactor(models))
        self.live = LiveSender(self.ledger, concurrency)
        self.send: Callable[[Call], Awaitable[Reply]] = self.live
        self.calls = StoredCalls(store, lambda call: self.send(call))
        self.tests = CodeGrader(plan.design.sandbox)
        self.runner = TrialRunner(plan.design, self.calls, self.tests)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator["Session"]:
        patience = None
        try:
            if self.plan.uses("test"):
                await self.tests.start()
            yield self
        except (asyncio.CancelledError, KeyboardInterrupt):
            patience = _GRACE_SECONDS
            raise
        finally:
            self.live.stop(RunStopped("The run has ended."))
            try:
                await self.calls.finish(patience)
            finally:
                self.progress.close()
                await self.live.close()
                await self.tests.close()
