"""Collects the calls of critics, history strategies and judges, for the attempt that they are about."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import asdict

from feedback_lab.calls.timeline import UNKNOWN, Timeline, if_known, or_unknown
from feedback_lab.support.stopwatch import Stopwatch
from feedback_lab.types import Exchange, Message, Role, Usage

_WITH_EXCHANGES = "feedback-lab: a value and its exchanges"
_within_a_memo: ContextVar["Exchanges | None"] = ContextVar("within_a_memo", default=None)


class Exchanges:
    """In the order of asking, and not of replying, so that every run lists them alike."""

    def __init__(self) -> None:
        self._threads: dict[str, list[Exchange]] = {}
        self._charges: list[tuple[Role, str, dict[str, object]]] = []
        self._timeline = Timeline()

    @property
    def timeline(self) -> Timeline:
        return (_within_a_memo.get() or self)._timeline

    def note_charge(self, role: Role, key: str, used: Usage) -> None:
        """A memo keeps its charges, for each episode that reuses it."""
        if memo := _within_a_memo.get():
            memo._charges.append((role, key, asdict(used)))

    def place_for(self, prompt: Sequence[Message]) -> list[Exchange]:
        """Where a call goes once it is answered. A second try follows the first, since they open alike."""
        return (_within_a_memo.get() or self)._threads.setdefault(prompt[0]["content"] if prompt else "", [])

    def add(self, exchanges: Iterable[Exchange]) -> None:
        for exchange in exchanges:
            self.place_for(exchange.prompt).append(exchange)

    def take(self) -> tuple[Exchange, ...]:
        threads, self._threads = self._threads, {}
        return tuple(exchange for thread in threads.values() for exchange in thread)


async def with_its_exchanges(
    compute: Callable[[], Awaitable[object]], first_timing: Callable[[float], Awaitable[float]] | None
) -> object:
    """A memo's value. Its time and any calls made for it go with it, since the arms that reuse it make none."""
    token = _within_a_memo.set(made := Exchanges())
    try:
        with Stopwatch() as stopwatch:
            value = await compute()
    finally:
        _within_a_memo.reset(token)
    seconds = await first_timing(stopwatch.used()) if first_timing else stopwatch.used()
    exchanges = [asdict(exchange) for exchange in made.take()]
    return {_WITH_EXCHANGES: [value, exchanges, made._charges, if_known(seconds + made._timeline.take())]}


def value_and_calls(memo: object) -> tuple[object, list[Exchange], list[tuple[Role, str, Usage]], float]:
    """The last is the seconds that it all took."""
    if not (isinstance(memo, dict) and _WITH_EXCHANGES in memo):
        return memo, [], [], UNKNOWN
    value, exchanges, *rest = memo[_WITH_EXCHANGES]
    # Earlier releases stored neither of these.
    charges, seconds = rest[0] if rest else [], rest[1] if rest[1:] else None
    made = [Exchange(each["role"], tuple(each["prompt"]), each["reply"]) for each in exchanges]
    return value, made, [(role, key, Usage(**used)) for role, key, used in charges], or_unknown(seconds)
