"""The names that a user's function or object mentions, with those of the helpers that it calls."""

from collections.abc import Iterator
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import NamedTuple

from feedback_lab.support.fingerprint.sources import closure_of, is_user_file, nested


class Names(NamedTuple):
    attributes: frozenset[str] = frozenset()
    texts: frozenset[str] = frozenset()
    """Literal strings, such as the keys that it looks up."""


def names_in(code: object) -> Names:
    attributes, texts, seen = set[str](), set[str](), set[int]()
    package = _package_of(getattr(code, "func", code))
    waiting = [code]
    while waiting:
        if isinstance(value := waiting.pop(), str):
            texts.add(value)
        elif id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, partial):
                waiting += [value.func, *value.args, *value.keywords.values()]
            elif isinstance(value, MethodType):
                waiting += [value.__func__, value.__self__]
            elif isinstance(value, FunctionType):
                waiting += filter(None, [getattr(value, "__wrapped__", None)])
                if _package_of(value) == package != "feedback_lab" or is_user_file(value.__code__.co_filename):
                    names = {name for each in nested(value.__code__) for name in each.co_names}
                    attributes |= names
                    waiting += _reached_from(value, names)
            elif callable(value) or value is code:
                kind = value if isinstance(value, type) else type(value)
                members = [member for base in kind.__mro__ for member in vars(base).values()]
                members += getattr(value, "__dict__", {}).values()
                waiting += [each for each in members if isinstance(each, str | FunctionType | partial)]
    return Names(frozenset(attributes), frozenset(texts))


def _package_of(value: object) -> str:
    return str(getattr(value, "__module__", "")).partition(".")[0]


def _reached_from(function: FunctionType, names: set[str]) -> Iterator[object]:
    yield from (each for code in nested(function.__code__) for each in code.co_consts if isinstance(each, str))
    yield from (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    yield from closure_of(function).values()
    for value in (function.__globals__[name] for name in names & function.__globals__.keys()):
        members = vars(value) if isinstance(value, ModuleType) else {}
        yield from (value, *(members[name] for name in names & members.keys()))
