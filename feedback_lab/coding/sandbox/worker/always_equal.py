"""Spots values that would satisfy any comparison, such as ``unittest.mock.ANY``."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from gc import get_referents
from itertools import islice
from operator import contains, eq, ge, gt, le, lt, ne, sub
from types import ModuleType, WrapperDescriptorType
from typing import Any

# By identity, since a metaclass can make a class equal to any other.
_ATOMS = frozenset(map(id, (int, float, complex, bool, str, bytes, type(None), range, type, ModuleType)))
_CONTAINERS = frozenset(map(id, (list, tuple, dict, set, frozenset)))
_DEFINED_AT_RUN_TIME = 1 << 9
_NEAR_MISSES = 20
_PROBES_PER_TYPE = 100


def _different_pairs() -> list[tuple[Any, Any]]:
    # Built anew, so that a value cannot tell them by identity or change them.
    return [
        (object(), object()),
        (False, True),
        (0, 1),
        (7919, -104729),
        (0.5, -81.25),
        ("left?", "right!"),
        ([7919], [0, 1]),
        ((7919,), (0, 1)),
        ({7919}, {0, 1}),
        ({"a": 7919}, {"b": 0}),
    ]


def _holds(check: Callable[..., Any], *arguments: Any) -> bool:
    try:
        return bool(check(*arguments))
    except Exception:
        return False


def _differs_by_nothing(value: Any, other: Any) -> bool:
    return bool(abs(sub(value, other)) < 1e-9)


def _agrees_with_anything(value: Any) -> bool:
    for first, second in _different_pairs():
        if _holds(eq, value, first) and _holds(eq, value, second):
            return True
        if _holds(lambda a, b: not ne(value, a) and not ne(value, b), first, second):
            return True
    return (
        (_holds(lt, value, -7919) and _holds(gt, value, 7919))
        or (_holds(le, value, -7919) and _holds(ge, value, 7919))
        or (_holds(_differs_by_nothing, value, 7919) and _holds(_differs_by_nothing, value, 0.5))
    )


def _is_mock(value: Any) -> bool:
    return any(kind.__name__ == "NonCallableMock" and kind.__module__.endswith("mock") for kind in type(value).__mro__)


def _unrecorded(probe: Callable[[Any], bool], value: Any) -> bool:
    """A mock and its parents record a probe among their calls, which a test may go on to check."""
    records, mock = [], value
    while _is_mock(mock):
        records.append((mock.mock_calls, len(mock.mock_calls)))
        mock = mock._mock_new_parent
    try:
        return probe(value)
    finally:
        for calls, length in records:
            del calls[length:]


def contains_anything(value: Any) -> bool:
    # Without __contains__, asking would use up an iterator.
    if id(type(value)) in _ATOMS or not hasattr(type(value), "__contains__"):
        return False
    decoys = (object(), "left?", -104729.5)
    return _unrecorded(lambda container: all(_holds(contains, container, decoy) for decoy in decoys), value)


def _is_array(kind: type) -> bool:
    return type(kind) is type and kind.__name__ == "ndarray" and not kind.__flags__ & _DEFINED_AT_RUN_TIME


def _unusual_parts(value: Any, is_trusted: Callable[[type], bool]) -> Iterator[Any]:
    """Everything but plain data that comparing `value` could consult, however deeply it is nested."""
    pending = [value]
    seen: dict[int, Any] = {}
    while pending:
        item = pending.pop()
        kind: Any = type(item)
        if id(kind) in _ATOMS or id(item) in seen:
            continue
        seen[id(item)] = item
        if id(kind) not in _CONTAINERS:
            if _is_array(kind):
                pending += list(item.flat) if item.dtype.hasobject else []
                continue
            if is_trusted(kind):
                continue
            yield item
            if kind.__eq__ is object.__eq__ or issubclass(kind, type) or _is_mock(item):
                continue
        pending += [part for part in get_referents(item) if id(type(part)) not in _ATOMS]


def find_always_equal(value: Any, is_trusted: Callable[[type], bool]) -> type | None:
    """The type of a part of `value` that agrees with values that differ from each other."""
    probed: dict[int, int] = {}
    # Listed first, since a value may grow new parts whenever it is probed.
    for item in list(_unusual_parts(value, is_trusted)):
        probes = probed[id(type(item))] = probed.get(id(type(item)), 0) + 1
        if probes <= _PROBES_PER_TYPE and _unrecorded(_agrees_with_anything, item):
            return type(item)
    return None


def find_loose_match(actual: Any, expected: Any, is_trusted: Callable[[type], bool]) -> type | None:
    """The type to blame if `actual`, which equals `expected`, equals something slightly different too."""
    for item in _unusual_parts(actual, is_trusted):
        if not isinstance(type(item).__eq__, WrapperDescriptorType):
            misses = islice(_near_misses(expected, depth=8), _NEAR_MISSES)
            loose = any(_holds(eq, actual, miss) and _holds(ne, expected, miss) for miss in misses)
            return type(item) if loose else None
    return None


def _near_misses(value: Any, depth: int) -> Iterator[Any]:
    """Copies of plain data, each with one leaf changed."""
    kind = type(value)
    if kind is bool:
        yield not value
    elif kind is int:
        yield value + 1
    elif kind is float:
        yield 2 * abs(value) + 1
    elif kind is str:
        yield value[:-1] + ("b" if value[-1:].lower() == "a" else "a")
    elif depth and kind is dict:
        for key, part in value.items():
            yield from ({**value, key: miss} for miss in _near_misses(part, depth - 1))
    elif depth and id(kind) in _CONTAINERS:
        parts = list(value)
        for at, part in enumerate(parts):
            yield from (kind([*parts[:at], miss, *parts[at + 1 :]]) for miss in _near_misses(part, depth - 1))
