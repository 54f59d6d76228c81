"""`Loop`: a tested design in production. Its parts load when one is made, so that importing it stays quick."""

import asyncio
import os
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from feedback_lab.errors import InputError
from feedback_lab.production.background import THREAD_NAME, background_loop
from feedback_lab.production.outcome import LoopOutcome
from feedback_lab.types import Task

if TYPE_CHECKING:
    from feedback_lab.experiment.plan import Source

File = str | os.PathLike[str]
Input = Task | Mapping[str, object]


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
        **settings: Any,
    ) -> None:
        """`settings` are the other keys of an `Experiment`, such as `judge` or `revise_note`."""
        from feedback_lab.experiment.definition import Experiment

        self._open(Experiment(None, [model], critics=[critic], histories=[history], k=k, **settings), None, log)

    @classmethod
    def load(cls, experiment: "Source", arm: str | None = None, *, log: File | None = None) -> Self:
        """An arm as the experiment tests it. Its name may be left out if there is one design."""
        loop = cls.__new__(cls)
        loop._open(experiment, arm, log)
        return loop

    def _open(self, experiment: "Source", arm: str | None, log: File | None) -> None:
        from feedback_lab.production.live_arm import LiveArm

        self._arm = LiveArm(experiment, arm, log)

    def run(self, task: Input) -> LoopOutcome:
        """Raises InputError before any call if the task is faulty, and LoopError if a call or a check fails."""
        if threading.current_thread().name == THREAD_NAME:
            raise InputError("Loop.run() would wait for itself inside an async plug-in. Use `await loop.arun(...)`.")
        work = asyncio.run_coroutine_threadsafe(self.arun(task), background_loop())
        try:
            return work.result()
        finally:
            work.cancel()

    async def arun(self, task: Input) -> LoopOutcome:
        """`run`, for async code."""
        return await self._arm.run(task)

    def close(self) -> None:
        """Close what `run` opened. A later `run` opens it again."""
        asyncio.run_coroutine_threadsafe(self.aclose(), background_loop()).result()

    async def aclose(self) -> None:
        """Close what `arun` opened on this event loop."""
        await self._arm.close()
