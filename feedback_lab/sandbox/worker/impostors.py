"""Spots values that would satisfy any comparison, such as ``unittest.mock.ANY``."""

from __future__ import annotations

from collections.abc import Callable
from gc import get_referents
from operator import contains, eq, ge, gt, le, lt, ne, sub
from types import ModuleType
from typing import Any

_ATOMS = frozenset({int, float, complex, bool, str, bytes, type(None), range})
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


def contains_anything(value: Any) -> bool:
    # Without __contains__, asking would use up an iterator.
    if type(value) in _ATOMS or not hasattr(type(value), "__contains__"):
        return False
    return all(_holds(contains, value, decoy) for decoy in (object(), "left?", -104729.5))


def find_impostor(value: Any, is_trusted: Callable[[type], bool]) -> type | None:
    """The type of the first such value in `value`, however deeply it is nested."""
    pending = [value]
    seen: dict[int, Any] = {}
    probed: dict[type, int] = {}
    while pending:
        item = pending.pop()
        kind: Any = type(item)
        if kind in _ATOMS or id(item) in seen or issubclass(kind, (type, ModuleType)):
            continue
        seen[id(item)] = item
        if kind.__module__ == "numpy" and kind.__name__ == "ndarray":
            pending += item.flat if item.dtype.hasobject else ()
            continue
        if kind not in (list, tuple, dict, set):
            if is_trusted(kind):
                continue
            probed[kind] = probed.get(kind, 0) + 1
            if probed[kind] <= _PROBES_PER_TYPE and _agrees_with_anything(item):
                return type(item)
        # What an object holds matters only if its equality looks inside it.
        if kind.__eq__ is not object.__eq__ and not callable(item):
            pending += [part for part in get_referents(item) if type(part) not in _ATOMS]
    return None
