"""The event loop on which blocking callers' requests run."""

import asyncio
import atexit
import os
import threading
from contextlib import suppress

THREAD_NAME = "feedback-lab"
_SECONDS_TO_CLOSE = 5
_background: dict[int, asyncio.AbstractEventLoop] = {}
_starting = threading.Lock()


def background_loop() -> asyncio.AbstractEventLoop:
    """Where blocking callers' work runs, so that they share connections. A forked worker starts its own."""
    with _starting:
        if os.getpid() not in _background:
            loop = _background[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name=THREAD_NAME, daemon=True).start()
        return _background[os.getpid()]


@atexit.register
def _close_at_exit() -> None:
    if loop := _background.get(os.getpid()):
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(loop.shutdown_asyncgens(), loop).result(_SECONDS_TO_CLOSE)
