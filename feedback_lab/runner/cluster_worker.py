"""A trial as it runs on a dask worker."""

import asyncio
import itertools
import pickle
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, cast

import distributed

from feedback_lab.calls.clients import Clients
from feedback_lab.calls.gateway import Gateway, OncePerKey
from feedback_lab.calls.memory import Memory
from feedback_lab.errors import EpisodeError, LabError, RunStopped, TransientError
from feedback_lab.experiment.plan import Design
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.models.model_rules import check_available
from feedback_lab.runner.trials import TrialRunner
from feedback_lab.types import Reply

# dask has few type annotations.
dask: Any = distributed
Queue = Any


_SECONDS_BETWEEN_CHECKS = 1.0


class SetUp(NamedTuple):
    design: Design
    client: str
    """The id by which the scheduler knows the run's own process."""


_runs: dict[tuple[str, int], "_Run"] = {}


def _key(run: str) -> tuple[str, int]:
    return run, id(asyncio.get_running_loop())


async def run_trial(run: str, design: bytes, job: bytes) -> bytes:
    if _key(run) not in _runs:
        _runs[_key(run)] = _Run(run, pickle.loads(design))
    runner = _runs[_key(run)].runner
    task, repeat, names = pickle.loads(job)
    try:
        await runner.verifier.start([task])
        return pickle.dumps(await runner(task, repeat, [arm for arm in runner.design.arms if arm.name in names]))
    except LabError as error:
        return pickle.dumps(error)


class _Run(Memory):
    """What a worker keeps between the trials of one run, and its line to the run's own process."""

    def __init__(self, name: str, set_up: SetUp) -> None:
        super().__init__()
        self._name, self._client = name, set_up.client
        self.runner = TrialRunner(set_up.design, Gateway(self._reply, self), set_up.design.verifier())
        self._clients = Clients()
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[object]] = {}
        self._replies = OncePerKey[Reply](keep_results=False)
        self._queues = asyncio.ensure_future(self._open_queues())
        self._listener = asyncio.ensure_future(self._listen())
        self._watcher = asyncio.ensure_future(self._end_with_the_run())

    async def _end_with_the_run(self) -> None:
        """A run that was killed must not hold the worker's threads."""
        client = self._client

        def is_connected(dask_scheduler: Any) -> bool:
            return client in dask_scheduler.clients

        with suppress(OSError):
            while await dask.get_client().run_on_scheduler(is_connected):
                await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)
        self._listener.cancel()

    async def _open_queues(self) -> tuple[Queue, Queue]:
        client = dask.get_client()
        inbox = f"{self._name}-{uuid.uuid4().hex}"
        return await dask.Queue(self._name, client=client), await dask.Queue(inbox, client=client)

    async def _listen(self) -> None:
        try:
            _, inbox = await self._queues
            while message := await inbox.get():
                number, result = pickle.loads(message)
                if (waiter := self._waiting.pop(number, None)) and not waiter.done():
                    waiter.set_result(result)
        finally:
            del _runs[_key(self._name)]
            self._watcher.cancel()
            await self.runner.verifier.close()
            await self._clients.close()

    async def _ask(self, method: str, *arguments: object) -> object:
        requests, inbox = await self._queues
        number = next(self._numbers)
        waiter = self._waiting[number] = asyncio.get_running_loop().create_future()
        await requests.put(pickle.dumps((inbox.name, number, method, arguments)))
        either: set[asyncio.Future[Any]] = {waiter, self._listener}
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        result = waiter.result() if waiter.done() else RunStopped("A worker lost touch with the run.")
        if isinstance(result, LabError):
            raise result
        return result

    async def _reply(self, call: Call) -> Reply:
        return await self._replies(call.key, lambda: self._fetch(call))

    async def _fetch(self, call: Call) -> Reply:
        model = call.model
        if call.request.http:
            return cast(Reply, await self._ask("own reply", call))
        # The run's own process knows the model by its identity, and an agent's code need not travel back.
        bare = replace(call, model=Model(model.id))
        if not model.service.in_process:
            return cast(Reply, await self._ask("reply", bare, model.identity))
        if stored := await self._ask("stored", bare, model.identity):
            return cast(Reply, stored)
        check_available([model])
        try:
            reply = await self._clients.complete(model, call.request)
        except TransientError as fault:
            raise EpisodeError(str(fault)) from None
        return cast(Reply, await self._ask("record", bare, model.identity, reply))

    async def forget_replies(self, keys: Sequence[str], reason: str) -> None:
        await self._ask("discard", keys, reason)

    async def recall(self, key: str) -> object:
        return await self._ask("recall", key)

    async def remember(self, key: str, value: object) -> None:
        await self._ask("remember", key, value)

    async def first_wording(self, key: object, source: str, text: str) -> str:
        return str(await self._ask("first_wording", key, source, text))

    async def first_timing(self, key: str, seconds: float, task: str | None = None) -> float:
        return cast(float, await self._ask("first timing", key, seconds, task))

    async def warn(self, topic: str, warning: str) -> None:
        await self._ask("warn", topic, warning)
