"""Collects the calls of critics, history strategies and judges, for the attempt that they are about."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import asdict

from feedback_lab.types import Exchange, Message, Role, Usage

_WITH_EXCHANGES = "feedback-lab: a value and its exchanges"
_within_a_memo: ContextVar["Exchanges | None"] = ContextVar("within_a_memo", default=None)


class Exchanges:
    """In the order of asking, and not of replying, so that every run lists them alike."""

    def __init__(self) -> None:
        self._threads: dict[str, list[Exchange]] = {}
        self.charges: list[tuple[Role, str, dict[str, object]]] = []
        """Within a memo, each call's role, key and usage."""

    def place_for(self, prompt: Sequence[Message]) -> list[Exchange]:
        """Where a call goes once it is answered. A second try follows the first, since they open alike."""
        return (_within_a_memo.get() or self)._threads.setdefault(prompt[0]["content"] if prompt else "", [])

    def add(self, exchanges: Iterable[Exchange]) -> None:
        for exchange in exchanges:
            self.place_for(exchange.prompt).append(exchange)

    def take(self) -> tuple[Exchange, ...]:
        threads, self._threads = self._threads, {}
        return tuple(exchange for thread in threads.values() for exchange in thread)


def charge_to_the_memo(role: Role, key: str, used: Usage) -> None:
    if made := _within_a_memo.get():
        made.charges.append((role, key, asdict(used)))


async def with_its_exchanges(compute: Callable[[], Awaitable[object]]) -> object:
    """A memo's value. Any calls made for it go with it, since the arms that reuse it make none."""
    token = _within_a_memo.set(made := Exchanges())
    try:
        value = await compute()
    finally:
        _within_a_memo.reset(token)
    exchanges = [asdict(exchange) for exchange in made.take()]
    return {_WITH_EXCHANGES: [value, exchanges, made.charges]} if exchanges else value


def value_and_calls(memo: object) -> tuple[object, list[Exchange], list[tuple[Role, str, Usage]]]:
    if not (isinstance(memo, dict) and _WITH_EXCHANGES in memo):
        return memo, [], []
    value, exchanges, *rest = memo[_WITH_EXCHANGES]
    charges = rest[0] if rest else []  # An earlier release stored none.
    made = [Exchange(each["role"], tuple(each["prompt"]), each["reply"]) for each in exchanges]
    return value, made, [(role, key, Usage(**used)) for role, key, used in charges]
