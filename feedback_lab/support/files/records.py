"""A record of a file with its place, and the keys that a kind of record has."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import Reader, read, shown
from feedback_lab.types import variable_name

T = TypeVar("T")
D = TypeVar("D")


@dataclass(frozen=True, slots=True)
class Record:
    place: str
    data: Mapping[str, object]
    """Without empty cells. Read values through `support.values`: a table or YAML gives numbers as text."""
    tabular: bool = False

    def get(self, key: str, convert: Callable[[object], T], default: D) -> T | D:
        value = self.data.get(key)
        return default if value is None else read(key, value, convert)

    def need(self, key: str, convert: Callable[[object], T]) -> T:
        if (value := self.data.get(key)) is None:
            raise InputError(f"{key} is missing or empty. Add it.")
        return read(key, value, convert)

    def read_all(self, readers: Mapping[str, Reader], problems: Problems) -> dict[str, Any]:
        """Each of these keys that is set and sound. The faults of the others go into `problems`."""
        values = {}
        for key, reader in readers.items():
            if (value := self.data.get(key)) is not None:
                with problems.at(self.place):
                    values[key] = read(key, value, reader)
        return values


class Placed(dict[str, object]):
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
    any_columns: bool = False
    """Every key is kept as it is written, and so is an empty cell. `required` only helps to find a table's header."""
    marks_header: Callable[[str], bool] | None = None
    """Where no column is required, the header is the first row with such a name, if there is one."""
    of_a_loop: bool = False
    """The file may be a `Loop`'s log. Its records then come as `request_log` says."""
    sheet: str | None = None
    encoding: str | None = None

    def of_any_columns(self, *required: str) -> "Layout":
        """For reading the same file, whatever its columns are."""
        return Layout(required, any_columns=True, sheet=self.sheet, encoding=self.encoding)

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
        if self.any_columns:
            return variable_name(name) if variable_name(name) in self._exact else None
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

    def record(self, place: str, value: object, problems: Problems) -> Record | None:
        if not isinstance(value, Mapping):
            wanted = f" with the keys {', '.join(self.required)}" if self.required else ""
            fix = " Replace the no-break space after the colon with a plain one." * (":\xa0" in str(value))
            problems.add(place, f"expected an object{wanted}, but found {shown(value)}.{fix}")
            return None
        if self.any_columns or self._exact.issuperset(value):
            return Record(place, value)
        pairs: dict[str, object] = {}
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


def gather(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
    """Put each "outer.inner" key into its mapping, unless "outer" is also given whole."""
    whole: dict[str, object] = {}
    spread: dict[str, dict[str, object]] = {}
    for key, value in pairs:
        outer, dot, inner = key.partition(".")
        if not dot:
            whole[key] = value
        elif value is not None:
            spread.setdefault(outer, {})[inner] = value
    return spread | whole


def _letters(name: str) -> str:
    return re.sub(r"[\s_\-\u200b\ufeff]+", "", name).casefold()
