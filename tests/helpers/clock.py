"""An event loop whose clock jumps over every wait, for tests of timing that take no time."""

import asyncio
import selectors


class _Selector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task is waiting for another"
        self.now += timeout
        return super().select(0)


def run_on_a_fast_clock(work):
    selector = _Selector()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        return runner.run(work)
