"""Checks settings against their type hints, with pydantic, whether they come from a file, a flag or Python.

A hint may add a range, as in `Annotated[int, Range(1)]`, or any reader. pydantic is imported on first use, since
commands that only read a run never need it.
"""

import json
import numbers
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from datetime import date, time
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_type_hints

from feedback_lab.errors import InputError, InvalidSetting, suggestion
from feedback_lab.support.values import read, shown

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler, TypeAdapter
    from pydantic_core import CoreSchema, ErrorDetails

# By pydantic's name for the error.
_WANTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "string_type": "text in quotes",
    "list_type": "a list",
    "tuple_type": "a list",
    "dict_type": "a table",
    "dataclass_type": "a table",
}
_OUT_OF_RANGE = ("greater_than", "greater_than_equal", "less_than_equal", "finite_number")


@dataclass(frozen=True)
class Range:
    """A finite number from `least` to `most`."""

    least: float
    most: float | None = None
    exclusive: bool = False
    """`least` itself is refused."""

    def __get_pydantic_core_schema__(self, source: Any, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        from pydantic import Field

        limits: dict[str, Any] = {"gt" if self.exclusive else "ge": self.least, "le": self.most}
        if float in (source, *get_args(source)):
            limits["allow_inf_nan"] = False
        return handler.generate_schema(Annotated[source, Field(**limits)])

    @property
    def advice(self) -> str:
        if self.most is not None:
            return f"Keep it from {self.least:g} to {self.most:g}."
        return f"Make it more than {self.least:g}." if self.exclusive else f"Make it {self.least:g} or more."


POSITIVE = Range(0, exclusive=True)


def as_share(value: float) -> float:
    if not (isinstance(value, numbers.Real) and 0 <= float(value) <= 1):
        raise InputError(f"is {shown(value)}. It is a share, so write 0.05 for 5 points or 0.7 for 70%.")
    return value


def as_margin(value: float) -> float:
    if as_share(value) == 1:
        raise InputError("is 1, which any two arms are within. It is a share, so write 0.05 for 5 points.")
    return value


def checked(name: str, value: object, hint: Any) -> object:
    """The value as its type hint calls for. An object that no file could hold is checked, and returned as it is."""
    from pydantic import PydanticUserError, ValidationError

    rules = getattr(hint, "__metadata__", ()) if value is not None else ()
    for reader in filter(callable, rules):
        read(name, value, reader)
    if isinstance(value, date | time):
        raise InputError(f"{name} is a date. Put it in quotes if it is meant as text.")
    try:
        if (text := _as_json_text(value)) is not None:
            # In JSON a list may be a tuple and a table a dataclass, but "5" is never 5.
            return _adapter(hint).validate_json(text, strict=True, extra="forbid")
        if type(_adapter(hint).validate_python(value)) in (int, float) and not isinstance(value, numbers.Real):
            raise InputError(f"{name} is {shown(value)}. Make it an int or a float.")
    except ValidationError as error:
        # A key is most often missing because it was misspelt, which says more.
        fault = min(error.errors(), key=lambda each: each["type"] == "missing")
        raise InputError(_in_words(name, value, fault, rules)) from None
    except (TypeError, PydanticUserError):
        # A user's class may have a hint that pydantic cannot check.
        pass
    return value


def _as_json_text(value: object) -> str | None:
    with suppress(TypeError, ValueError, RecursionError):
        return json.dumps(value)
    return None


@cache
def _adapter(hint: Any) -> "TypeAdapter[object]":
    from pydantic import TypeAdapter

    return TypeAdapter(hint)


def _in_words(name: str, value: object, fault: "ErrorDetails", rules: tuple[object, ...]) -> str:
    if isinstance(value, Mapping) and fault["loc"]:
        name, value = f"{name}.{fault['loc'][-1]}", fault["input"]
    kind, whole = fault["type"], not isinstance(value, list | tuple) or isinstance(fault["input"], list)
    ranges = [rule for rule in rules if isinstance(rule, Range)]
    if kind == "missing":
        return f"{name} {'has too few items' if isinstance(value, list | tuple) else 'is missing'}. Complete it."
    if kind in ("unexpected_keyword_argument", "extra_forbidden"):
        return f"{name} is not a setting. Check its spelling."
    if kind == "literal_error" and (choices := re.findall("'([^']*)'", fault["ctx"]["expected"])):
        return f"{name} cannot be {shown(fault['input'])}. {suggestion(fault['input'], choices)}"
    fix = f"Make it {_WANTED[kind]}." if kind in _WANTED else f"{fault['msg'].rstrip('.')}."
    if kind in _OUT_OF_RANGE and ranges:
        fix = ranges[0].advice
    return f"{name} {'is' if whole else 'holds'} {shown(fault['input'])}. {fix}"


@cache
def hints_of(kind: type, *, with_rules: bool = False) -> dict[str, Any]:
    """A user's class may name types that cannot be found. Then those of its bases still count."""
    for base in kind.__mro__:
        with suppress(NameError, TypeError):
            return get_type_hints(base, include_extras=with_rules)
    return {}


def setting_problems(settings: Any, label: Callable[[str], str] = str) -> dict[str, str]:
    """By field of a dataclass, what is wrong with it."""
    kind: type = type(settings)
    found, hints = {}, hints_of(kind, with_rules=True)
    for field in fields(settings):
        hint = hints.get(field.name, object)
        try:
            if field.init and hint is not object and (value := getattr(settings, field.name)) is not field.default:
                checked(label(field.name), value, hint)
        except InputError as error:
            found[field.name] = str(error)
    return found


def check_settings(settings: object) -> None:
    if found := setting_problems(settings):
        raise InvalidSetting(*found.values())


def field_values(settings: object) -> dict[str, object]:
    """A dataclass's fields. Any other object has none."""
    names = [each.name for each in fields(settings)] if is_dataclass(settings) else []
    return {name: getattr(settings, name, None) for name in names}
