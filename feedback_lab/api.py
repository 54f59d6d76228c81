"""Runs experiments and opens their results."""

import asyncio
import os
import threading
from collections.abc import Coroutine, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TypedDict, TypeVar, Unpack

from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.calls.reuse import opened_sources
from feedback_lab.experiment.plan import Source, make_plan
from feedback_lab.models.model_rules import check_available
from feedback_lab.results.improvement import Improvement
from feedback_lab.results.result import Result
from feedback_lab.runner.execution import execute
from feedback_lab.runner.options import Options
from feedback_lab.runner.progress import Progress, TerminalProgress
from feedback_lab.runner.session import Session
from feedback_lab.store import Store

T = TypeVar("T")
Directory = str | os.PathLike[str]


class RunOptions(TypedDict, total=False):
    concurrency: int
    max_cost: float | None
    until_decided: Sequence[str] | None
    max_repeats: int | None
    margin: float
    batch: bool
    cluster: str | None
    regrade: int
    max_new_cost: float | None
    reuse: Sequence[Directory]


class ImproveOptions(TypedDict, total=False):
    critic: str
    history: str
    arm: str
    proposer: object
    proposer_prompt: Directory
    max_cost: float | None
    max_calls: int | None
    candidates: int
    seal: float
    max_prompt_tokens: int
    margin: float
    concurrency: int


def run(
    experiment: Source,
    out: Directory | None = None,
    *,
    progress: bool | Progress = False,
    **options: Unpack[RunOptions],
) -> Result:
    """Run or continue an experiment, with the options of `feedback-lab run`::

    result = feedback_lab.run("experiment.toml", max_cost=5)
    """
    return run_blocking(arun(experiment, out, progress=progress, **options))


async def arun(
    experiment: Source,
    out: Directory | None = None,
    *,
    progress: bool | Progress = False,
    **options: Unpack[RunOptions],
) -> Result:
    """`run`, for async code."""
    settings = Options(**options)
    plan = settings.applied_to(make_plan(experiment))
    check_available(plan.design.models.in_use())
    directory = plan.directory if out is None else Path(out)
    with opened_sources(settings.reuse) as sources, Store.writing(directory) as store:
        store.forget_overflows()
        async with Session(plan, store, settings, _display(progress), elsewhere=sources).opened() as session:
            manifest = await execute(session)
        return Result(StoredRun(directory.absolute(), manifest, store.spent()))


def improve(
    experiment: Source,
    out: Directory | None = None,
    *,
    progress: bool | Progress = False,
    **options: Unpack[ImproveOptions],
) -> Improvement:
    """Search for a better prompt, with the options of `feedback-lab improve`::

    found = feedback_lab.improve("experiment.toml", critic="coach", max_cost=5)
    """
    from feedback_lab import improving

    directory = None if out is None else Path(out)
    return run_blocking(
        improving.improve(experiment, directory, improving.SearchSettings(**options), _display(progress))
    )


def _display(progress: bool | Progress) -> Progress:
    return progress if isinstance(progress, Progress) else TerminalProgress() if progress else Progress()


def load(directory: Directory) -> Result:
    """Open a run directory, finished or not."""
    return Result(StoredRun.open(Path(directory).absolute()))


def run_blocking(work: Coroutine[object, object, T]) -> T:
    """Inside a running event loop, as in Jupyter, the work gets a thread and a loop of its own."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_its_own_thread(work)
    # Returned through a list, since asyncio may format a task's result, which here is a whole report.
    results: list[T] = []

    async def keep() -> None:
        results.append(await work)

    asyncio.run(keep())
    return results[0]


def _in_its_own_thread(work: Coroutine[object, object, T]) -> T:
    started: Future[asyncio.Task[T]] = Future()
    outcome: Future[T] = Future()

    async def main() -> None:
        task = asyncio.ensure_future(work)
        started.set_result(task)
        try:
            outcome.set_result(await task)
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=lambda: asyncio.run(main()))
    thread.start()
    try:
        return outcome.result()
    except KeyboardInterrupt:
        started.result().get_loop().call_soon_threadsafe(started.result().cancel)
        raise
    finally:
        thread.join()
