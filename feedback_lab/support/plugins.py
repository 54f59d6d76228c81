"""Loads users' code by path ("critics/mine.py:Name") or import name ("package.module:Name")."""

import asyncio
import contextvars
import hashlib
import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TypeVar, cast

from feedback_lab.errors import EpisodeError, InputError, LabError, suggestion

T = TypeVar("T")
Argument = TypeVar("Argument")


def load_object(reference: str, base: Path) -> object:
    location, _, name = reference.rpartition(":")
    if not location or not name.isidentifier():
        raise InputError(f'{reference!r} names no object. Write "file.py:name" or "package.module:name".')
    try:
        module = _load_file(base / location) if location.endswith(".py") else _import(location, base)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {location}: {describe_exception(error)}") from error
    if not hasattr(module, name):
        public = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        raise InputError(f"{location} defines no {name!r}. {suggestion(name, public)}")
    return getattr(module, name)


def _import(name: str, base: Path) -> ModuleType:
    _search_last(base)
    return importlib.import_module(name)


def _search_last(folder: Path) -> None:
    # Last, so that a user's file can import its neighbours but never shadows an installed package.
    if (entry := str(folder.resolve())) not in sys.path:
        sys.path.append(entry)
    importlib.invalidate_caches()


def _load_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Paths are relative to the file that names them.")
    path = path.resolve()
    source = path.read_bytes()
    # Named by content and compiled afresh, so that an edit is seen by a process that is still running.
    name = f"feedback_lab_plugin_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}"
    if name not in sys.modules:
        _search_last(path.parent)
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(path)
        try:
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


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
    return f"{type(error).__name__}: {error}{place}"


@contextmanager
def errors_of(component: str, kind: type[LabError] = EpisodeError) -> Iterator[None]:
    """Whatever users' code raises in this block becomes an error of this kind, which names `component`."""
    try:
        yield
    except LabError:
        raise
    except (Exception, SystemExit) as error:
        raise kind(f"{component} raised {describe_exception(error)}") from error


async def call_plugin(function: Callable[[Argument], T | Awaitable[T]], argument: Argument) -> T:
    """Await an async callable, or run a plain one in a thread so that it cannot stall other episodes."""
    is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
    result = function(argument) if is_async else await in_thread(partial(function, argument))
    return cast(T, await result if inspect.isawaitable(result) else result)


async def in_thread(function: Callable[[], T]) -> T:
    """Unlike asyncio's pool, this neither caps concurrency nor keeps Ctrl-C waiting for a slow call."""
    outcome: Future[T] = Future()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(function())
            except StopIteration as error:
                # A future cannot carry this one, and its waiter would hang.
                outcome.set_exception(RuntimeError(repr(error)).with_traceback(error.__traceback__))
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    return await asyncio.wrap_future(outcome)
