"""What a `Loop` keeps between requests: its arms, its connections and its log."""

import asyncio
import os
import threading
import uuid
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

from feedback_lab.calls.own import hook
from feedback_lab.errors import InputError
from feedback_lab.experiment.plan import Source, make_plan
from feedback_lab.loop.limits import RequestLimits
from feedback_lab.models.model_rules import check_available
from feedback_lab.models.pricing import require_prices, unpriced
from feedback_lab.production.connections import Connections
from feedback_lab.production.log import RequestLog
from feedback_lab.production.outcome import LoopOutcome
from feedback_lab.production.request import LiveRequest
from feedback_lab.production.split import Choice, Split
from feedback_lab.support.settings import check_settings
from feedback_lab.support.values import as_name, read
from feedback_lab.tasks.live import LiveTasks
from feedback_lab.types import Attempt, Task

# For each host. A model's own `concurrency` lowers it, and so does a host that pushes back.
_MOST_CALLS_AT_ONCE = 1000


class Service:
    def __init__(
        self,
        experiment: Source,
        choice: Choice,
        log: str | os.PathLike[str] | None,
        limits: Mapping[str, float | None],
        *,
        trace_content: bool,
    ) -> None:
        plan = make_plan(experiment, pin=False, live=True)
        self._design, self._split, self._trace_content = plan.design, Split(plan, choice), trace_content
        # Absolute, since a server may change its working directory later.
        folder = plan.experiment.folder.absolute()
        self._tasks = LiveTasks(plan.experiment.tasks, folder, plan.design.checks, plan.form)
        self._models = [model for arm in self._split.arms for model in plan.design.models_of(arm)]
        check_available(self._models)
        self._limits = _overridden(self._split.arms[0].limits.request, limits)
        if self._limits.max_cost:
            require_prices(self._models)
        # The prices and the SDKs load now, since that would hold up the caller's event loop in the first request.
        self._unpriced = unpriced(self._models)
        for package in {model.service.sdk_package for model in self._models} - {""}:
            from feedback_lab.models.providers.sdk_client import load_sdk

            load_sdk(package)
        if plan.design.has_users_designs or any(model.function for model in self._models):
            hook.install()
        self.log = None if log is None else RequestLog(Path(log), self._split.shares)
        self._connections: dict[asyncio.AbstractEventLoop, Connections] = {}
        self._lock = threading.Lock()

    async def run(
        self,
        given: Task | Mapping[str, object],
        user: str | int | uuid.UUID | None,
        own_limits: Mapping[str, float | None],
        on_attempt: Callable[[Attempt], object] = lambda _: None,
    ) -> LoopOutcome:
        task, limits = self._tasks(given), _overridden(self._limits, own_limits)
        request_id = uuid.uuid4().hex
        user = None if user is None else read("user", str(user) if isinstance(user, uuid.UUID) else user, as_name)
        # For every arm, since to refuse an input in only one would bias their comparison.
        self._require_runnable(task, limits)
        arm = self._split.arm_for(request_id if user is None else user)
        on_end = partial(self.log.add, request_id, task, given, user) if self.log else lambda _: None
        request = LiveRequest(request_id, arm, task, limits, self._trace_content, on_attempt, on_end)
        return await request.run(self._design, self._opened())

    def _require_runnable(self, task: Task, limits: RequestLimits) -> None:
        arms = self._split.arms
        if self._tasks.expects_a_reference and not task.reference:
            for critic in (arm.critic for arm in arms if arm.critic and "reference" in arm.critic.names.attributes):
                raise InputError(
                    f"the task has no reference, which the critic {critic.name} reads. Run another design."
                )
        check_available(judges := self._design.judge_models([task]))
        if limits.max_cost:
            require_prices([*self._unpriced, *judges])
        if problems := self._design.input_problems([task], arms):
            raise InputError(*problems)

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


def _overridden(limits: RequestLimits, given: Mapping[str, float | None]) -> RequestLimits:
    if not (changes := {name: value for name, value in given.items() if value is not None}):
        return limits
    check_settings(changed := replace(limits, **changes))
    return changed
