"""A hook on `send` of the httpx and httpx2 clients, on which the SDKs and most frameworks are built.

Outside an attempt it changes nothing. A request is still sent by the client that made it, with its own settings.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from datetime import timedelta
from functools import cache, partial, wraps
from importlib import import_module
from queue import SimpleQueue
from types import ModuleType
from typing import Any

from feedback_lab.calls.own import loopback
from feedback_lab.calls.own.reading import body_of_a_model_call, format_at
from feedback_lab.calls.own.sending import as_transient
from feedback_lab.calls.own.watch import Halted, Watch, current, told_of_strays
from feedback_lab.support.user_code import run_into
from feedback_lab.types import HttpReply, HttpRequest

BLOCKING = "an async function used a client that blocks. Make the function a plain one, or use the async client"
IN_A_THREAD = "they came from a thread that belongs to no attempt. Use a ThreadPoolExecutor, which does"
IN_THE_BACKGROUND = "it asked for a response in the background"


@cache
def install() -> None:
    # Both at once, since users' code may import its library only when it is called.
    for name in ("httpx", "httpx2"):
        with suppress(ImportError):
            _hook(import_module(name))
    submit: Any = ThreadPoolExecutor.submit

    @wraps(submit)
    def submit_within_the_attempt(pool: Any, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        function = partial(copy_context().run, function) if current.get() else function
        return submit(pool, function, *arguments, **keywords)

    ThreadPoolExecutor.submit = submit_within_the_attempt  # type: ignore[method-assign]


def is_installed() -> bool:
    return bool(install.cache_info().currsize)


def _hook(httpx: ModuleType) -> None:
    blocking_send, async_send = httpx.Client.send, httpx.AsyncClient.send

    @wraps(blocking_send)
    def send(client: Any, request: Any, **options: Any) -> Any:
        # This thread would only wait, so it also does the sending.
        to_send = SimpleQueue[tuple[Any, Future[Any]] | None]()

        def forward(again: Any) -> Awaitable[Any]:
            to_send.put((again, response := Future[Any]()))
            return asyncio.wrap_future(response)

        if not (caught := _caught(httpx, request, forward)):
            return blocking_send(client, request, **options)
        watch, http = caught
        if _running_loop() is watch.loop:
            # To wait for the loop here would be to wait for ourselves.
            watch.missed = BLOCKING
            return blocking_send(client, request, **options)
        answer = _asked(watch, http)
        answer.add_done_callback(lambda _: to_send.put(None))
        for again, response in iter(to_send.get, None):
            run_into(response, partial(blocking_send, client, again, **options | {"stream": False}))
        return _response(httpx, request, answer.result())

    @wraps(async_send)
    async def asend(client: Any, request: Any, **options: Any) -> Any:
        def forward(again: Any) -> Awaitable[Any]:
            if is_on_another_loop:
                # One client may serve the loops of many attempts, and a connection that it kept would belong to ours.
                again.headers["connection"] = "close"
            return async_send(client, again, **options | {"stream": False})  # type: ignore[no-any-return]

        if not (caught := _caught(httpx, request, forward)):
            return await async_send(client, request, **options)
        watch, http = caught
        # A plain function may run an event loop of its own, in its thread.
        if is_on_another_loop := asyncio.get_running_loop() is not watch.loop:
            return _response(httpx, request, await asyncio.wrap_future(_asked(watch, http)))
        return _response(httpx, request, await watch.answer(http))

    httpx.Client.send, httpx.AsyncClient.send = send, asend


def _caught(
    httpx: ModuleType, request: Any, forward: Callable[[Any], Awaitable[Any]]
) -> tuple[Watch, HttpRequest] | None:
    watch = current.get()
    if watch == "ours" or not (watch or told_of_strays) or request.method != "POST":
        return None
    url = str(request.url)
    try:
        if not (format_at(url) and not loopback.serves(url) and (body := body_of_a_model_call(url, request.content))):
            return None
    except httpx.RequestNotRead:
        return None
    if not isinstance(watch, Watch) or watch.is_over:
        for each in list(told_of_strays):
            each.missed = IN_A_THREAD
        return None
    if watch.is_halted:
        raise Halted
    if body.get("background"):
        watch.missed = IN_THE_BACKGROUND
        return None

    async def send(http: HttpRequest) -> HttpReply:
        again = httpx.Request(
            "POST", request.url, headers=http.headers, content=http.content, extensions=request.extensions
        )
        with as_transient(httpx, http):
            response = await forward(again)
        return HttpReply(response.status_code, dict(response.headers), response.text)

    headers = {name: value for name, value in request.headers.items() if name != "content-length"}
    return watch, HttpRequest(url, headers, request.content, body, send)


def _response(httpx: ModuleType, request: Any, reply: HttpReply | None) -> Any:
    if reply is None:
        raise Halted
    response = httpx.Response(reply.status, headers=reply.headers, content=reply.text.encode(), request=request)
    response.elapsed = timedelta()
    return response


def _running_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def _asked(watch: Watch, http: HttpRequest) -> Future[HttpReply | None]:
    return asyncio.run_coroutine_threadsafe(watch.answer(http), watch.loop)
