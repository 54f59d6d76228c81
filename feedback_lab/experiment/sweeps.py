"""A list in place of a setting's value is a sweep: a critic or a history for each value."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import PurePath

from feedback_lab.errors import InputError
from feedback_lab.support.settings import checked, hints_of

_LONGEST_LABEL = 24


def swept(name: str, kind: object, settings: Mapping[str, object]) -> Iterator[tuple[str, dict[str, object]]]:
    """Each combination of the listed values, with a name such as "truncated(last=2)"."""
    lists = {key: value for key, value in settings.items() if isinstance(value, list) and _is_a_sweep(kind, key, value)}
    if empty := [key for key, values in lists.items() if not values]:
        raise InputError(f"{empty[0]} is an empty list. Give a value, or a list of values to compare.")
    labels = product(*([f"{key}={label}" for label in _labels(key, values)] for key, values in lists.items()))
    for label, values in zip(labels, product(*lists.values()), strict=True):
        yield f"{name}({','.join(label)})" if label else name, {**settings, **dict(zip(lists, values, strict=True))}


def table_name(name: str) -> str:
    """Without the values of a sweep."""
    return name.partition("(")[0] if name.endswith(")") else name


def _is_a_sweep(kind: object, key: str, values: list[object]) -> bool:
    """Not if the setting itself takes that list. Only `model` takes any object, and is never a list."""
    try:
        checked(key, values, hints_of(kind).get(key, object) if isinstance(kind, type) else object)
    except InputError:
        return True
    return key == "model" or (key == "parts" and all(isinstance(each, list) for each in values))


def _labels(key: str, values: Sequence[object]) -> list[str]:
    """The values themselves, if they make short and distinct names. Otherwise their places in the list."""
    if twice := [value for at, value in enumerate(values) if value in values[:at]]:
        raise InputError(f"{key} has {twice[0]!r} twice. Remove one.")
    labels = [_label(key, value) for value in values]
    fit = all(0 < len(each) <= _LONGEST_LABEL and not set(each) & set("/@(),= \n{") for each in labels)
    return labels if fit and len(set(labels)) == len(labels) else [f"#{n}" for n in range(1, len(values) + 1)]


def _label(key: str, value: object) -> str:
    if isinstance(value, list):
        return "+".join(_label(key, each) for each in value)
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return PurePath(text).stem if key == "prompt" else text.rpartition("/")[2] if key == "model" else text
