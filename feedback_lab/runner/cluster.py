"""Runs whole trials on dask.distributed workers.

Workers run the loop, the tests and local models. They reach hosted models through this process, so keys
stay here, the budget and the concurrency hold for the whole run, and a lost worker loses no paid call.
"""

import asyncio
import contextlib
import pickle
import sys
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from feedback_lab.calls.budget import Grant
from feedback_lab.errors import InputError, LabError, RunStopped, missing_extra
from feedback_lab.loop.arm import Arm
from feedback_lab.models.call import Call
from feedback_lab.models.pricing import prompt_tokens
from feedback_lab.runner.scheduler import RunTrial
from feedback_lab.runner.session import Session
from feedback_lab.support.fingerprint.sources import is_user_file
from feedback_lab.support.user_code import describe_exception
from feedback_lab.types import Episode, Reply, Task

try:
    import cloudpickle
    import distributed

    from feedback_lab.runner import cluster_worker
except ImportError:
    raise missing_extra("--cluster", "cluster") from None

dask: Any = distributed

_CONNECT_SECONDS = 10


@contextlib.asynccontextmanager
async def on_cluster(address: str, session: Session) -> AsyncIterator[RunTrial]:
    try:
        client = await dask.Client(address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--cluster: no scheduler answers at {address} ({error}). Start one: dask scheduler") from None
    run = f"feedback-lab-{uuid.uuid4().hex}"
    async with client:
        design = _packed(cluster_worker.SetUp(session.plan.design, client.id))
        await _check_workers(client, session)
        requests = _WorkerRequests(session, client)
        server = asyncio.create_task(requests.serve(await dask.Queue(run, client=client)))
        shipped = client.submit(bytes, design, key=f"{run}-design")

        async def run_trial(task: Task, repeat: int, arms: Sequence[Arm]) -> list[Episode]:
            job = _packed((task, repeat, [arm.name for arm in arms]))
            try:
                result = pickle.loads(await client.submit(cluster_worker.run_trial, run, shipped, job, pure=False))
            except dask.KilledWorker:
                return [Episode(arm.name, task.id, repeat, (), "this trial kept killing its worker") for arm in arms]
            except Exception as error:
                raise RunStopped(f"The cluster failed: {describe_exception(error)}") from error
            if isinstance(result, LabError):
                raise RunStopped(str(result)) if isinstance(result, InputError) else result
            return list(result)

        try:
            yield run_trial
        finally:
            server.cancel()
            with contextlib.suppress(OSError):
                await asyncio.wait_for(requests.tell_workers(b""), _CONNECT_SECONDS)


async def _check_workers(client: Any, session: Session) -> None:
    def version() -> str:
        # Imported here, so that a worker gives its own version, and not a copy of ours.
        from feedback_lab.version import __version__

        return f"feedback-lab {__version__} on Python {sys.version_info[0]}.{sys.version_info[1]}"

    found = await client.run(version, on_error="return")
    if not found:
        session.progress.tell("The cluster has no workers yet. The run starts when one joins.")
    ours = version()
    if wrong := [f"{worker} has {theirs}" for worker, theirs in found.items() if theirs != ours]:
        raise InputError(*(f"--cluster: every worker needs {ours}, but {each}." for each in wrong))


@contextlib.contextmanager
def _user_code_by_value() -> Iterator[None]:
    """Workers need not have the user's files."""
    modules = [
        module
        for name, module in list(sys.modules.items())
        if name == getattr(module, "__name__", None) and is_user_file(vars(module).get("__file__"))
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _packed(value: object) -> bytes:
    try:
        with _user_code_by_value():
            return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise InputError(
            f"--cluster cannot send a plug-in to the workers ({error}). Create such objects inside the function."
        ) from error


class _WorkerRequests:
    """Answers workers' requests from this process's store and clients."""

    def __init__(self, session: Session, client: Any) -> None:
        self._session, self._client = session, client
        self._inboxes: dict[str, cluster_worker.Queue] = {}
        self._models = {model.identity: model for model in session.plan.design.models.every()}

    async def serve(self, requests: cluster_worker.Queue) -> None:
        async with asyncio.TaskGroup() as answers:
            while True:
                for message in [await requests.get(), *await requests.get(batch=True)]:
                    answers.create_task(self._answer(*pickle.loads(message)))

    async def tell_workers(self, message: bytes) -> None:
        for inbox in list(self._inboxes.values()):
            await inbox.put(message)

    async def _answer(self, inbox: str, number: int, method: str, arguments: tuple[object, ...]) -> None:
        if inbox not in self._inboxes:
            self._inboxes[inbox] = dask.Queue(inbox, client=self._client)
        gateway = self._session.gateway
        methods: dict[str, Callable[..., Awaitable[object]]] = {
            "reply": self._reply,
            "own reply": gateway.reply,
            "stored": self._stored,
            "record": self._record,
            "discard": gateway.discard,
            "recall": gateway.memory.recall,
            "remember": gateway.memory.remember,
            "first_wording": gateway.memory.first_wording,
            "first timing": gateway.memory.first_timing,
            "warn": gateway.memory.warn,
        }
        try:
            result = await methods[method](*arguments)
        except LabError as error:
            result = error
        except Exception as error:
            result = RunStopped(f"A worker's request failed: {describe_exception(error)}")
        await self._inboxes[inbox].put(pickle.dumps((number, result)))

    async def _reply(self, call: Call, identity: str) -> Reply:
        return await self._session.gateway.reply(replace(call, model=self._models[identity]))

    async def _stored(self, call: Call, identity: str) -> Reply | None:
        return self._session.store.claim(replace(call, model=self._models[identity]))

    async def _record(self, call: Call, identity: str, reply: Reply) -> Reply:
        call, ledger = replace(call, model=self._models[identity]), self._session.ledger
        self._session.calls.sent[call.task, call.repeat] += 1
        return ledger.record(call.key, call.model, reply, prompt_tokens(call.request), Grant(), call=call)[0]
