"""A record with its place, the keys that a reader expects, and the problems found on the way."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import TracebackType
from typing import Any, TypeVar

from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.files.limits import MAX_PROBLEMS
from feedback_lab.support.values import shown

T = TypeVar("T")
D = TypeVar("D")


class TooManyProblems(InputError):
    """Ends the reading: no enclosing `Problems.at` collects it."""


class Problems:
    """Collects faults, so that one run reports them all."""

    def __init__(self) -> None:
        self.found: list[str] = []

    def add(self, place: str, problem: str) -> None:
        self.found.append(f"{place}: {problem}" if place else problem)
        if len(self.found) >= MAX_PROBLEMS:
            raise TooManyProblems(*self.found)

    def at(self, place: str) -> "_Collector":
        """A block whose InputError is noted with `place`, instead of raised."""
        return _Collector(self, place)

    def raise_any(self) -> None:
        if self.found:
            raise InputError(*self.found)


@dataclass(slots=True)
class _Collector:
    problems: Problems
    place: str

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> bool:
        if not isinstance(error, InputError) or isinstance(error, TooManyProblems):
            return False
        for problem in error.problems:
            self.problems.add(self.place, problem)
        return True


@dataclass(frozen=True, slots=True)
class Record:
    place: str
    data: Mapping[str, Any]
    """Without empty cells. Read values through `files.values`: a table or YAML gives numbers as text."""
    tabular: bool = False

    def get(self, key: str, convert: Callable[[Any], T], default: D) -> T | D:
        value = self.data.get(key)
        if value is None:
            return default
        try:
            return convert(value)
        except InputError as error:
            raise InputError(*(f"{key} {problem}" for problem in error.problems)) from None

    def need(self, key: str, convert: Callable[[Any], T]) -> T:
        value = self.get(key, convert, None)
        if value is None:
            raise InputError(f"{key} is missing or empty. Add it.")
        return value


class Placed(dict[str, Any]):
    """A mapping that knows its place in the file."""

    __slots__ = ("place",)
    place: str


@dataclass(frozen=True)
class Layout:
    """The keys of a kind of record. They are matched whatever their case, spaces and hyphens."""

    required: tuple[str, ...] = ()
    """The columns by which a table's header is found."""
    optional: tuple[str, ...] = ()
    repeatable: tuple[str, ...] = ()
    """Columns that a table may have several of. Their cells come as a list."""
    nested: tuple[str, ...] = ()
    """Mappings that may be spread over columns, such as "requirements.tone"."""
    closed: bool = False
    """Any other key is an error."""

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return self.required + self.optional + self.repeatable + self.nested

    @cached_property
    def _exact(self) -> frozenset[str]:
        return frozenset(self.keys)

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        return {_letters(key): key for key in self.keys}

    def match(self, name: object) -> str | None:
        letters = _letters(str(name))
        if key := self._by_letters.get(letters):
            return key
        if (key := self._by_letters.get(letters.rstrip("0123456789."))) in self.repeatable:
            return key
        outer, dot, inner = str(name).strip().partition(".")
        key = self._by_letters.get(_letters(outer))
        return f"{key}.{inner}" if dot and key in self.nested else None

    def unknown(self, name: object, noun: str = "key") -> str:
        fix = suggestion(str(name)[:100].strip().lower(), self.keys)
        notes = ' To keep notes, start the name with "metadata.".' if "metadata" in self.keys else ""
        return f"unknown {noun} {shown(name)}. {fix}{notes}"

    def record(self, place: str, value: Any, problems: Problems) -> Record | None:
        if not isinstance(value, Mapping):
            wanted = f" with the keys {', '.join(self.required)}" if self.required else ""
            problems.add(place, f"expected an object{wanted}, but found {shown(value)}.")
            return None
        if not self.keys or value.keys() <= self._exact:
            return Record(place, value)
        pairs: dict[str, Any] = {}
        for name, item in value.items():
            key = name if name in self._exact else self.match(name)
            if key is None:
                if self.closed:
                    problems.add(place, self.unknown(name))
            elif key in pairs:
                problems.add(place, f"the key {key!r} appears twice, in different spellings. Keep one.")
            else:
                pairs[key] = item
        return Record(place, gather(pairs.items()))


def gather(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Put each "outer.inner" key into its mapping, unless "outer" is also given whole."""
    whole: dict[str, Any] = {}
    spread: dict[str, dict[str, Any]] = {}
    for key, value in pairs:
        outer, dot, inner = key.partition(".")
        if not dot:
            whole[key] = value
        elif value is not None:
            spread.setdefault(outer, {})[inner] = value
    return spread | whole


def _letters(name: str) -> str:
    return re.sub(r"[\s_\-\u200b\ufeff]+", "", name).casefold()
