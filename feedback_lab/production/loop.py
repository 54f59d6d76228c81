"""`Loop`: a tested design in production. Its parts load when one is made, so that importing it stays quick."""

import asyncio
import atexit
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self
from uuid import UUID

from feedback_lab.errors import InputError
from feedback_lab.production.outcome import Attempts, LoopOutcome
from feedback_lab.types import Task

if TYPE_CHECKING:
    from feedback_lab.experiment.plan import Source
    from feedback_lab.production.service import Service

File = str | os.PathLike[str]
Input = Task | Mapping[str, object]
User = str | int | UUID | None

_THREAD_NAME = "feedback-lab"
_SECONDS_TO_CLOSE = 5
_background: dict[int, asyncio.AbstractEventLoop] = {}
_starting = threading.Lock()


class Loop:
    """Answers, checks and revises. Make one, and share it between threads and async tasks::

    loop = Loop.load("experiment.toml", "coach/truncated")
    loop.run({"prompt": "...", "max_words": 60}).answer
    """

    def __init__(
        self,
        model: object,
        critic: object = "diagnostics",
        history: object = "full",
        k: int = 5,
        *,
        log: File | None = None,
        deadline: float | None = None,
        max_cost: float | None = None,
        trace_content: bool = False,
        **settings: Any,
    ) -> None:
        """`settings` are the other keys of an `Experiment`, such as `judge` or `revise_note`."""
        from feedback_lab.experiment.definition import Experiment

        experiment = Experiment(None, [model], critics=[critic], histories=[history], k=k, **settings)
        loaded = Loop.load(experiment, log=log, deadline=deadline, max_cost=max_cost, trace_content=trace_content)
        self._service: Service = loaded._service

    @classmethod
    def load(
        cls,
        experiment: "Source",
        arm: str | Mapping[str, float] | None = None,
        *,
        log: File | None = None,
        deadline: float | None = None,
        max_cost: float | None = None,
        trace_content: bool = False,
    ) -> Self:
        """An arm as the experiment tests it, or several with their shares of the requests.

        The arm may be left out if there is one design. `deadline`, in seconds, and `max_cost` are for each request.
        """
        from feedback_lab.production.service import Service

        loop, limits = cls.__new__(cls), {"deadline": deadline, "max_cost": max_cost}
        loop._service = Service(experiment, arm, log, limits, trace_content=trace_content)
        return loop

    def run(
        self, task: Input, *, user: User = None, deadline: float | None = None, max_cost: float | None = None
    ) -> LoopOutcome:
        """Raises InputError before any call if the task is faulty, and LoopError if it fails or gets no answer.

        Where requests are split between arms, a `user` always gets the same one.
        """
        if threading.current_thread().name == _THREAD_NAME:
            raise InputError("Loop.run() would wait for itself inside an async plug-in. Use `await loop.arun(...)`.")
        request = self.arun(task, user=user, deadline=deadline, max_cost=max_cost)
        work = asyncio.run_coroutine_threadsafe(request, _background_loop())
        try:
            return work.result()
        finally:
            work.cancel()

    async def arun(
        self, task: Input, *, user: User = None, deadline: float | None = None, max_cost: float | None = None
    ) -> LoopOutcome:
        """`run`, for async code."""
        return await self._service.run(task, user, {"deadline": deadline, "max_cost": max_cost})

    def attempts(
        self, task: Input, *, user: User = None, deadline: float | None = None, max_cost: float | None = None
    ) -> Attempts:
        """For `async for`, which gets each attempt as soon as it is graded."""
        return Attempts(partial(self._service.run, task, user, {"deadline": deadline, "max_cost": max_cost}))

    def record(self, request_id: str, /, **values: float) -> None:
        """Adds to the log what was learnt about a request later, such as `accepted=False`. Any process may do so."""
        if not self._service.log:
            raise InputError('This Loop has no log to record in. Give it one, as in log="live.jsonl".')
        self._service.log.record(request_id, values)

    def close(self) -> None:
        """Close what `run` opened. A later `run` opens it again."""
        asyncio.run_coroutine_threadsafe(self.aclose(), _background_loop()).result()

    async def aclose(self) -> None:
        """Close what `arun` opened on this event loop."""
        await self._service.close()


def _background_loop() -> asyncio.AbstractEventLoop:
    """Where blocking callers' requests run, so that they share connections. A forked worker starts its own."""
    with _starting:
        if os.getpid() not in _background:
            loop = _background[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name=_THREAD_NAME, daemon=True).start()
        return _background[os.getpid()]


@atexit.register
def _close_at_exit() -> None:
    if loop := _background.get(os.getpid()):
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(loop.shutdown_asyncgens(), loop).result(_SECONDS_TO_CLOSE)
