"""Answers the model calls that one piece of users' code makes while it runs, and counts them."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Literal, NamedTuple, TypeVar

from feedback_lab.calls.gateway import Source
from feedback_lab.calls.memory import Memory
from feedback_lab.calls.own.reading import as_request, model_of
from feedback_lab.calls.own.sending import as_it_came, error_reply
from feedback_lab.calls.timeline import UNKNOWN, Timeline, if_known, let_siblings_start, seconds_of
from feedback_lab.errors import EpisodeError, LabError
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model, Price
from feedback_lab.models.pricing import at_own_price
from feedback_lab.models.providers.http_errors import read_refusal
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.stopwatch import Stopwatch, off_the_clock
from feedback_lab.support.user_code import waiting_for_a_model
from feedback_lab.types import Exchange, HttpReply, HttpRequest, Message, OwnCall, Reply, Role, Stop, Usage

T = TypeVar("T")

current: ContextVar["Watch | Literal['ours'] | None"] = ContextVar("watch", default=None)
told_of_strays: set["Watch"] = set()
"""A call that belongs to no attempt may be that of any of these."""


class Place(NamedTuple):
    task: str
    repeat: int
    role: Role
    attempt: int
    sample: int = 0


class Halted(BaseException):
    """Ends users' code when the run must stop. Not an Exception, which that code might catch and try again."""


class Watch:
    def __init__(
        self,
        place: Place,
        source: Source,
        prices: Mapping[str, Price],
        price: Price | None = None,
        before_a_call: Callable[[], None] = lambda: None,
        *,
        is_a_trial: bool,
    ) -> None:
        """`prices` are the user's own, by a model's name, and `price` is for any other model."""
        self._place, self._source, self._prices, self._price = place, source, prices, price
        self._before_a_call, self._is_a_trial = before_a_call, is_a_trial
        self.loop = asyncio.get_running_loop()
        self.calls: list[OwnCall] = []
        self.missed = ""
        """Why a call that was noticed could not be answered here, if one could not."""
        self.is_over = False
        self.cleanup = AsyncExitStack()
        self.own_work = Stopwatch()
        self._answering: set[asyncio.Task[object] | None] = set()
        self._asked: Counter[str] = Counter()
        self._timeline, self._seconds = Timeline(), list[float | None]()
        self._halt: LabError | None = None
        self._failure: EpisodeError | None = None
        self._last: tuple[Model, Reply] | None = None

    async def over(self, work: Callable[[], Awaitable[T]]) -> T:
        """If a call failed, that is its result, whatever it made of the failure: an error is never a score."""
        token = current.set(self)
        # In production, a call from outside an attempt is most likely the application's own.
        if self._is_a_trial:
            told_of_strays.add(self)
        try:
            result = await work()
        except BaseException as error:
            halt, self._halt = self._halt, self._halt or EpisodeError("the attempt has ended")
            if isinstance(error, Exception | Halted | BaseExceptionGroup):
                self._raise_fault(halt)
            raise
        finally:
            current.reset(token)
            told_of_strays.discard(self)
            # Code that was abandoned may run on in its thread, and must then be halted.
            self.is_over = not self._halt
            if self._halt and not self._is_a_trial:
                # No store would keep their replies, and their retries would be paid for.
                for call in filter(None, self._answering):
                    call.cancel()
            await self.cleanup.aclose()
        self._raise_fault(self._halt)
        return result

    async def timing(self, memory: Memory, owner: str = "") -> tuple[str, float]:
        """A name for all its calls, and the seconds that they took together."""
        # Not by their keys, which differ between a run directory and a recording that is made from it.
        calls = sorted(
            digest([each.exchange.prompt, seconds]) for each, seconds in zip(self.calls, self._seconds, strict=True)
        )
        name, seconds = digest([owner, self._place, calls]), self._timeline.take()
        if self.missed or seconds == UNKNOWN:
            return name, UNKNOWN
        # From the store, one thread may have its reply before the next has asked, which hides that they overlapped.
        return name, await memory.first_timing(name, seconds) if len(self.calls) > 1 else seconds

    @property
    def is_halted(self) -> bool:
        return self._halt is not None

    def _raise_fault(self, halt: LabError | None) -> None:
        if fault := halt or self._failure:
            raise fault from None
        self.last_stop()

    def last_stop(self) -> Stop:
        """How the last reply ended. Raises if the provider turned the request down for a fault."""
        if not self._last:
            return "done"
        model, reply = self._last
        return read_refusal(model, got).stop if (got := as_it_came(reply)).status >= 400 else reply.stop

    async def answer(self, http: HttpRequest) -> HttpReply | None:
        """None means that the code must stop."""
        if self._halt:
            return None
        self._before_a_call()
        call = Call(*self._place, model_of(http, self._prices, self._price), as_request(http))
        # Code that asks the same again wants another sample.
        if before := self._asked[key := call.key]:
            call = replace(call, sample=call.sample + before)
        self._asked[key] += 1
        start = self._timeline.start()
        self._answering.add(asyncio.current_task())
        try:
            with waiting_for_a_model(), off_the_clock(), self.own_work.paused():
                reply = at_own_price(call.model, await self._source(call))
                await let_siblings_start()
        except EpisodeError as error:
            self._failure = error
            return error_reply(502, str(error))
        except LabError as error:
            self._halt = error
            return None
        finally:
            self._answering.discard(asyncio.current_task())
        # In production, to fall back on another model is to have mended the failure.
        self._last, self._failure = (call.model, reply), self._failure if self._is_a_trial else None
        self._timeline.end(start, reply.key, seconds := seconds_of(reply))
        self._seconds.append(if_known(seconds))
        used = Usage(int(reply.stop != "out_of_context"), reply.input_tokens, reply.output_tokens, reply.cost)
        prompt: list[Message] = [{"role": each["role"], "content": each["content"]} for each in call.request.messages]
        self.calls.append(OwnCall(reply.key, Exchange(call.role, tuple(prompt), reply.text), used))
        return as_it_came(reply)


@contextmanager
def unwatched() -> Iterator[None]:
    """For our own clients, whose calls are counted already."""
    token = current.set("ours")
    try:
        yield
    finally:
        current.reset(token)
