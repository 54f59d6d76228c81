"""Checks the fields of a settings class with the readers in their annotations: `Annotated[int, Range(1)]`."""

import inspect
import math
import numbers
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, is_dataclass

from feedback_lab.errors import InputError, InvalidSetting
from feedback_lab.support.values import Reader, read, shown


@dataclass(frozen=True)
class Range:
    """A reader for a number from `least` to `most`."""

    least: float
    most: float = math.inf
    exclusive: bool = False
    """The ends themselves are refused."""
    whole: bool = False

    def __call__(self, value: object) -> object:
        if isinstance(value, bool) or not isinstance(value, numbers.Integral if self.whole else numbers.Real):
            raise InputError(f"is {shown(value)}. Make it a {'whole ' * self.whole}number.")
        at_an_end = self.exclusive and value in (self.least, self.most)
        if self.least <= float(value) <= self.most and math.isfinite(value) and not at_an_end:
            return value
        if self.most < math.inf:
            raise InputError(f"is {value}. Keep it from {self.least:g} to {self.most:g}.")
        limit = f"more than {self.least:g}" if self.exclusive else f"{self.least:g} or more"
        raise InputError(f"is {value}. Make it {limit}.")


POSITIVE = Range(0, exclusive=True)


def as_share(value: float) -> float:
    if not 0 <= value <= 1:
        raise InputError(f"is {value}. It is a share, so write 0.05 for 5 points or 0.7 for 70%.")
    return value


def as_margin(value: float) -> float:
    if as_share(value) == 1:
        raise InputError("is 1, which any two arms are within. It is a share, so write 0.05 for 5 points.")
    return value


def setting_problems(settings: object, label: Callable[[str], str] = str) -> dict[str, str]:
    """By field, what is wrong with it. None always passes: it means that the field is not set."""
    found = {}
    for name, reader in _readers(type(settings)):
        try:
            if (value := getattr(settings, name)) is not None:
                read(label(name), value, reader)
        except InputError as error:
            found[name] = str(error)
    return found


def check_settings(settings: object) -> None:
    if found := setting_problems(settings):
        raise InvalidSetting(*found.values())


def field_values(settings: object) -> dict[str, object]:
    """A dataclass's fields. Any other object has none."""
    return (
        {each.name: getattr(settings, each.name, None) for each in fields(settings)} if is_dataclass(settings) else {}
    )


def _readers(kind: type) -> Iterator[tuple[str, Reader]]:
    for base in kind.__mro__:
        for name, hint in inspect.get_annotations(base).items():
            yield from ((name, reader) for reader in getattr(hint, "__metadata__", ()) if callable(reader))
