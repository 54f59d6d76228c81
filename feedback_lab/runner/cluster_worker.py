"""A trial as it runs on a dask worker."""

import asyncio
import itertools
import pickle
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import distributed

from feedback_lab.calls.gateway import Call, Shared
from feedback_lab.errors import EpisodeError, LabError
from feedback_lab.experiment.plan import Design
from feedback_lab.models import Model, check_available, connect
from feedback_lab.models.faults import PassingFault
from feedback_lab.protocols import Client
from feedback_lab.runner.trials import TrialRunner
from feedback_lab.types import Reply
from feedback_lab.verifiers.code import CodeGrader

dask: Any = distributed


@dataclass
class _Resources:
    """What a worker keeps between the trials of one run."""

    design: Design
    tests: CodeGrader
    local_models: dict[str, Client] = field(default_factory=dict)


_runs: dict[tuple[str, int], _Resources] = {}


async def run_trial(run: str, design: bytes, job: bytes) -> bytes:
    key = run, id(asyncio.get_running_loop())
    if key not in _runs:
        unpacked: Design = pickle.loads(design)
        _runs[key] = _Resources(unpacked, CodeGrader(unpacked.sandbox))
    resources = _runs[key]
    task, repeat, names = pickle.loads(job)
    client = dask.get_client()
    inbox = await dask.Queue(f"{run}-{uuid.uuid4().hex}", client=client)
    requests = await dask.Queue(run, client=client)
    gateway = _RemoteGateway(resources, requests, inbox)
    listener = asyncio.create_task(gateway.listen())
    try:
        arms = [arm for arm in resources.design.arms if arm.name in names]
        return pickle.dumps(await TrialRunner(resources.design, gateway, resources.tests)(task, repeat, arms))
    except LabError as error:
        return pickle.dumps(error)
    finally:
        await inbox.put(pickle.dumps((None, None)))
        await listener
        await inbox.close()
        await requests.close()


async def release(run: str) -> None:
    if resources := _runs.pop((run, id(asyncio.get_running_loop())), None):
        await resources.tests.close()
        for client in resources.local_models.values():
            await client.close()


class _RemoteGateway:
    def __init__(self, resources: _Resources, requests: Any, inbox: Any) -> None:
        self._resources, self._requests, self._inbox = resources, requests, inbox
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._replies = Shared(keep_results=False)

    async def listen(self) -> None:
        while (message := pickle.loads(await self._inbox.get()))[0] is not None:
            if not (waiter := self._waiting.pop(message[0])).done():
                waiter.set_result(message[1])

    async def _ask(self, method: str, *arguments: Any) -> Any:
        number = next(self._numbers)
        waiter = self._waiting[number] = asyncio.get_running_loop().create_future()
        await self._requests.put(pickle.dumps((self._inbox.name, number, method, arguments)))
        if isinstance(result := await waiter, LabError):
            raise result
        return result

    async def reply(self, call: Call) -> Reply:
        reply: Reply = await self._replies(call.key, lambda: self._fetch(call))
        return reply

    async def _fetch(self, call: Call) -> Any:
        model = call.model
        # The run's own process knows the model by its identity, and an agent's code need not travel back.
        bare = replace(call, model=Model(model.id))
        if model.provider != "local":
            return await self._ask("reply", bare, model.identity)
        if stored := await self._ask("stored", call.key):
            return stored
        clients = self._resources.local_models
        if model.identity not in clients:
            check_available([model])
            clients[model.identity] = connect(model)
        try:
            reply = await clients[model.identity].complete(call.request)
        except PassingFault as fault:
            raise EpisodeError(str(fault)) from None
        return await self._ask("record", call.key, bare, model.identity, reply)

    async def discard(self, keys: Sequence[str], reason: str) -> None:
        await self._ask("discard", keys, reason)

    async def recall(self, key: str) -> Any:
        return await self._ask("recall", key)

    async def remember(self, key: str, value: Any) -> None:
        await self._ask("remember", key, value)
