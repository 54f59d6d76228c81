"""One arm of an experiment, run on live inputs through the same episode code."""

import asyncio
import os
import threading
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from pathlib import Path

from feedback_lab.errors import InputError, RunStopped
from feedback_lab.experiment.plan import Source, make_plan
from feedback_lab.loop.episode import run_episode
from feedback_lab.models.model_rules import check_available
from feedback_lab.production.connections import Connections, gateway_for_a_request
from feedback_lab.production.log import EpisodeLog
from feedback_lab.production.outcome import LoopError, LoopOutcome
from feedback_lab.tasks.live import LiveTasks
from feedback_lab.types import Task

# For each host. A model's own `concurrency` lowers it, and so does a host that pushes back.
_MOST_CALLS_AT_ONCE = 1000


class LiveArm:
    def __init__(self, experiment: Source, name: str | None, log: str | os.PathLike[str] | None) -> None:
        plan = make_plan(experiment, pin=False, live=True)
        arm = plan.arm(name)
        # Absolute, since a server may change its working directory later.
        folder = plan.experiment.folder.absolute()
        self._design, self._arm = plan.design, arm
        self._tasks = LiveTasks(plan.experiment.tasks, folder, plan.design.checks, plan.form)
        helpers = [plan.design.models.get(getattr(part, "model", None)) for part in arm.components]
        check_available([arm.model, *filter(None, helpers)])
        self._log = None if log is None else EpisodeLog(Path(log))
        self._connections: dict[asyncio.AbstractEventLoop, Connections] = {}
        self._lock = threading.Lock()

    async def run(self, task: Task | Mapping[str, object]) -> LoopOutcome:
        built, connections = self._tasks(task), self._opened()
        critic = self._arm.critic
        if (
            critic
            and not built.reference
            and self._tasks.expects_a_reference
            and "reference" in critic.names.attributes
        ):
            raise InputError(f"the task has no reference, which the critic {critic.name} reads. Run another design.")
        check_available(self._design.judge_models([built]))
        if problems := self._design.input_problems([built], [self._arm]):
            raise InputError(*problems)
        gateway = gateway_for_a_request(connections.send)
        try:
            await connections.verifier.start([built])
            episode = await run_episode(self._arm, self._design.trial(built, 1, gateway), connections.verifier)
        except RunStopped as fault:
            # With no cause, whose message may quote a key.
            raise LoopError(str(fault)) from None
        if self._log:
            self._log.add(built, task, episode)
        outcome = LoopOutcome(tuple(episode.attempts)) if episode.attempts else None
        if episode.error or not outcome:
            too_long = f"The task is too long for the context of {self._arm.model.id}."
            raise LoopError(episode.error or too_long, outcome)
        return outcome

    def _opened(self) -> Connections:
        running = asyncio.get_running_loop()
        with self._lock:
            if running not in self._connections:
                self._connections = {loop: each for loop, each in self._connections.items() if not loop.is_closed()}
                # Copies, since a running check, such as the sandbox, belongs to one event loop.
                design = replace(self._design, checks={name: copy(kind) for name, kind in self._design.checks.items()})
                self._connections[running] = Connections(design.verifier(), _MOST_CALLS_AT_ONCE, design.models.prices)
            return self._connections[running]

    async def close(self) -> None:
        with self._lock:
            connections = self._connections.pop(asyncio.get_running_loop(), None)
        if connections:
            await connections.close()
