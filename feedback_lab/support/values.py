"""Readers for the values in users' data files, where a number or a list may come as text.

Settings, which always have their types, are checked in `settings`.

A reader raises InputError with the rest of a sentence that starts with the key: "must be text, not 5."
"""

import ast
import json
import math
import re
import reprlib
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar, cast

from feedback_lab.errors import InputError, suggestion
from feedback_lab.types import Message

V = TypeVar("V")
T = TypeVar("T")
Text = TypeVar("Text", bound=str)

Reader = Callable[[object], object]

MAX_DEPTH = 100
TOO_DEEP = f"nests deeper than the limit of {MAX_DEPTH} levels. Flatten it."

_TOO_LARGE = 1e100
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECIMAL = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,99})(?:\.\d+)?(?:[eE][-+]?\d+)?", re.ASCII)
_QUOTED = r"""(?:'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+")"""
_LIST_OF_TEXTS = re.compile(rf"\[\s*(?:{_QUOTED}[,\s]*)*\]")
# Spreadsheets write booleans in the user's language.
_TRUE = {"true", "t", "yes", "y", "1", "1.0", "1,0", "pass", "passed", "wahr", "vrai", "verdadero"}
_FALSE = {"false", "f", "no", "n", "0", "0.0", "0,0", "fail", "failed", "falsch", "faux", "falso"}
_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}


class _Brief(reprlib.Repr):
    def repr1(self, x: object, level: int) -> str:
        # reprlib shortens only the exact built-in types.
        return super().repr1(str(x) if isinstance(x, str) else dict(x) if isinstance(x, dict) else x, level)


_brief = _Brief()
_brief.maxstring = _brief.maxother = 60
_brief.maxlevel = 2


class Unquoted(str):
    """A YAML scalar as it was written. Only its key can tell whether `no` or `007` is text."""

    __slots__ = ()


class Figure(str):
    """A number as a spreadsheet shows it. A key that wants a number takes `number`, so "1,200" is not ambiguous."""

    number: float

    def __new__(cls, text: str, number: float = math.nan) -> "Figure":
        figure = super().__new__(cls, text)
        figure.number = number
        return figure


def stripped_cell(cell: object) -> object:
    """A space at the end of a cell cannot be seen in a spreadsheet."""
    return cell.strip() if isinstance(cell, str) and not isinstance(cell, Figure) else cell


def shown(value: object) -> str:
    return _brief.repr(value)


def read(key: str, value: V, reader: Callable[[V], T]) -> T:
    try:
        return reader(value)
    except InputError as error:
        raise InputError(*(f"{key} {problem}" for problem in error.problems)) from None


def as_text(value: object) -> str:
    if type(value) is str and value.isascii():
        return value
    if type(value) is int:
        return str(value)
    if not isinstance(value, str):
        fix = " Put it in quotes." if value is None or isinstance(value, bool | float) else ""
        raise InputError(f"must be text, not {shown(value)}.{fix}")
    if not value.isascii() and (half := _SURROGATE.search(value)):
        raise InputError(f"holds half of a character (the lone surrogate {half[0]!a}). Complete or remove it.")
    return str(value)


def as_model_text(value: object) -> str:
    """A model can be cut off in the middle of a character, which is no reason to refuse its answer."""
    if type(value) is str and value.isascii():
        return value
    return as_text(_SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value)


def as_filled_text(value: object) -> str:
    text = as_text(value)
    if not text or text.isspace():
        raise InputError("is empty. Fill it in.")
    return text


def as_name(value: object) -> str:
    if type(value) is str and value.isascii() and (name := value.strip()):
        return name
    # macOS writes an accent as a character of its own, and the name looks the same.
    return unicodedata.normalize("NFC", as_filled_text(value).strip())


def as_choice(value: object, choices: Sequence[Text]) -> Text:
    name = as_name(value)
    for choice in choices:
        if choice.casefold() == name.casefold():
            return choice
    raise InputError(f"cannot be {shown(name)}. {suggestion(name[:100], choices)}")


def as_bool(value: object) -> bool:
    if isinstance(value, bool):
        return value
    word = str(value).strip().lower() if isinstance(value, str | int | float) else ""
    if word not in _TRUE and word not in _FALSE:
        raise InputError(f"must be true or false, not {shown(value)}.")
    return word in _TRUE


def as_number(value: object) -> float:
    _refuse_thousands(value, ",")
    return _finite(value)


def as_count(value: object) -> int:
    if type(value) is int and 0 <= value < _TOO_LARGE:
        return value
    _refuse_thousands(value, ".,")
    number = _finite(value)
    if number < 0 or not number.is_integer():
        raise InputError(f"must be a whole number, 0 or more, not {shown(value)}.")
    return value if isinstance(value, int) else int(number)


def as_score(value: object) -> float:
    """At most 1, so a comma in it can only be a decimal comma."""
    text = value.rstrip() if isinstance(value, str) else ""
    number = _finite(text[:-1]) / 100 if text.endswith("%") else _finite(value)
    # A sum of weights can round to just over 1.
    if number > 1 + 1e-9:
        raise InputError(f"must be at most 1, not {shown(value)}. Divide it by the top of its scale.")
    return number


def _refuse_thousands(value: object, separators: str) -> None:
    match = _MAYBE_THOUSANDS.fullmatch(value.strip()) if isinstance(value, str) else None
    if match and match[1] in separators and not isinstance(value, Figure):
        raise InputError(
            f"is ambiguous: {shown(value)} could be {match[0].replace(match[1], '')} or "
            f"{float(match[0].replace(',', '.')):g}. Write the one you mean."
        )


def _finite(value: object) -> float:
    number = math.nan
    if isinstance(value, Figure):
        number = float(value.number)
    elif isinstance(value, str):
        if _DECIMAL.fullmatch(text := value.strip().replace("−", "-")):
            number = float(text.replace(",", "."))
    elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _TOO_LARGE:
        number = float(value)
    if not abs(number) < _TOO_LARGE:
        raise InputError(f"must be a finite number such as 2 or 0.5, not {shown(value)}.")
    return number


def as_list(value: object) -> Sequence[object]:
    items = _unpack(value)
    if not isinstance(items, list | tuple):
        raise InputError(f"must be a list, not {shown(value)}.")
    return items


def texts_in(cell: object) -> object:
    """The list, if a cell is a list of texts as JSON, pandas or NumPy writes it. Otherwise the cell."""
    if not isinstance(cell, str) or not _LIST_OF_TEXTS.fullmatch(cell.strip()):
        return cell
    try:
        return _unpack(f"[{', '.join(re.findall(_QUOTED, cell))}]")
    except InputError:
        return cell


def as_mapping(value: object) -> Mapping[str, object]:
    if isinstance(value, dict):
        return value
    items = _unpack(value)
    if not isinstance(items, Mapping):
        raise InputError(f"must be an object of keys and values, not {shown(value)}.")
    return items


def as_names(value: object) -> list[str]:
    """A list of names, or a single one."""
    several = isinstance(value, list | tuple) or (isinstance(value, str) and value.lstrip().startswith("["))
    return [as_name(item) for item in (as_list(value) if several else [value])]


def as_json(value: object, depth: int = 0) -> object:
    """Free-form data, in which YAML's unquoted scalars mean what they would in JSON."""
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    if isinstance(value, Mapping):
        return {as_text(key): as_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item, depth + 1) for item in value]
    if isinstance(value, Unquoted) and (value.lower() in ("true", "false") or _JSON_NUMBER.fullmatch(value)):
        value = json.loads(value.lower())
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"holds {value}, which is not a JSON number.")
    return value if value is None or isinstance(value, int | float) else as_text(value)


def as_data(value: object) -> object:
    """`as_json`, or else the value as it is: a user's own check may read any object."""
    try:
        return as_json(value)
    except InputError:
        return value


def as_conversation(value: object) -> tuple[Message, ...]:
    messages = []
    for number, message in enumerate(as_list(value), 1):
        if not isinstance(message, Mapping) or not {"role", "content"} <= message.keys():
            raise InputError(f'message {number} must have a "role" and a "content", but is {shown(message)}.')
        try:
            role = _ROLES[as_choice(message["role"], tuple(_ROLES))]
            messages.append(cast(Message, {"role": role, "content": _content(message["content"])}))
        except InputError as error:
            raise InputError(f"message {number}: its role or content {error}") from None
    return tuple(messages)


def _content(content: object) -> str:
    if isinstance(content, list) and all(isinstance(part, Mapping) and "text" in part for part in content):
        return "\n\n".join(as_text(part["text"]) for part in content)
    return as_text(content)


def unique_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """For json's `object_pairs_hook`: by default the last of two equal keys silently wins."""
    data = dict(pairs)
    if len(data) < len(pairs):
        twice = next(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        raise InputError(f"has the key {shown(twice)} twice. Keep one.")
    return data


def _unpack(value: object) -> object:
    """A cell holds a list or an object as JSON, or as Python prints it if pandas wrote the file."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    try:
        return json.loads(value, object_pairs_hook=unique_keys)
    except RecursionError:
        raise InputError(TOO_DEEP) from None
    except ValueError as error:
        try:
            with warnings.catch_warnings(action="error"):
                return ast.literal_eval(value.strip())
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            raise InputError(f"is not valid JSON: {error}.") from None
