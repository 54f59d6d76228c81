"""Runs users' code, so that whatever it raises, and however long it takes, it costs only one episode."""

import asyncio
import contextvars
import inspect
import logging
import threading
import traceback
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from feedback_lab.errors import Deferred, EpisodeError, LabError, RunStopped
from feedback_lab.support.secrets import redact_message
from feedback_lab.support.stopwatch import Stopwatch

T = TypeVar("T")

TIMEOUT = 600.0
_SECONDS_UNTIL_NOTICE = 30.0

_noticed: set[str] = set()


def is_built_in(component: object) -> bool:
    return type(component).__module__.startswith("feedback_lab.")


def name_of(component: object) -> str:
    """Of a function, a partial function, a class or an instance."""
    inner = getattr(component, "func", component)
    return str(getattr(inner, "__name__", type(inner).__name__))


def describe_exception(error: BaseException) -> str:
    """One line that says what was raised and where, in place of a traceback."""
    ours = Path(__file__).parents[1]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not Path(frame.filename).is_relative_to(ours) and not frame.filename.startswith("<frozen")
    ]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return redact_message(f"{type(error).__name__}: {error}{place}")


@contextmanager
def errors_of(component: str, kind: type[LabError] = EpisodeError) -> Iterator[None]:
    """Whatever users' code raises in this block becomes an error of this kind, which names `component`."""
    try:
        try:
            yield
        except BaseExceptionGroup as group:
            raise _gravest(group) from None
    except (LabError, Deferred, KeyboardInterrupt, asyncio.CancelledError, GeneratorExit):
        raise
    except BaseException as error:
        raise kind(f"{component} raised {describe_exception(error)}") from error


def _gravest(error: BaseException) -> BaseException:
    """A task group wraps what its tasks raised, which may be the run's own signal to stop or to wait."""
    if not isinstance(error, BaseExceptionGroup):
        return error
    order = (KeyboardInterrupt, RunStopped, Deferred, LabError, BaseException)
    return min(map(_gravest, error.exceptions), key=lambda each: [isinstance(each, kind) for kind in order].index(True))


_clock: contextvars.ContextVar[Stopwatch | None] = contextvars.ContextVar("clock", default=None)
"""The time that counts against a component's timeout."""


def waiting_for_a_model() -> AbstractContextManager[None]:
    return clock.paused() if (clock := _clock.get()) else nullcontext()


async def guarded(component: str, work: Callable[[], Awaitable[T]], timeout: float, *, notice: bool = True) -> T:
    """Run `work` in a task of its own, which is abandoned after `timeout` seconds."""
    clock = Stopwatch()

    async def run() -> T:
        _clock.set(clock)
        with errors_of(component):
            return await work()

    task = asyncio.ensure_future(run())
    try:
        while not task.done() and (left := timeout - clock.used()) > 0:
            if notice and clock.used() >= _SECONDS_UNTIL_NOTICE and component not in _noticed:
                _noticed.add(component)
                logging.getLogger("feedback_lab").warning("Still waiting for %s, for up to %g s.", component, timeout)
            await asyncio.wait([task], timeout=min(max(left, 0.05), _SECONDS_UNTIL_NOTICE))
        if not task.done():
            raise EpisodeError(f"{component} did not finish within {timeout:g} s. Mend it, or raise `timeout`.")
    finally:
        task.cancel()
    if task.cancelled():
        raise EpisodeError(f"{component} raised CancelledError")
    return task.result()


async def call_plugin(function: Callable[..., T | Awaitable[T]], *arguments: object) -> T:
    """Await an async callable, or run a plain one in a thread so that it cannot stall other episodes."""
    is_async = inspect.iscoroutinefunction(type(function).__call__) or inspect.iscoroutinefunction(function)
    result = function(*arguments) if is_async else await in_thread(partial(function, *arguments))
    return cast(T, await result if inspect.isawaitable(result) else result)


async def in_thread(function: Callable[[], T]) -> T:
    """Unlike asyncio's pool, this neither caps concurrency nor keeps Ctrl-C waiting for a slow call."""
    outcome: Future[T] = Future()
    threading.Thread(target=contextvars.copy_context().run, args=(run_into, outcome, function), daemon=True).start()
    return await asyncio.wrap_future(outcome)


def run_into(outcome: Future[T], function: Callable[[], T]) -> None:
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(function())
        except StopIteration as error:
            # A future cannot carry this one, and its waiter would hang.
            outcome.set_exception(RuntimeError(repr(error)).with_traceback(error.__traceback__))
        except BaseException as error:
            outcome.set_exception(error)
