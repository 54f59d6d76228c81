"""Makes a checked and described Requirement of what a user wrote."""

import dataclasses
import inspect
import json
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from feedback_lab.errors import InputError, suggestion
from feedback_lab.grading.checks.ifeval import as_instruction, describe_instruction
from feedback_lab.grading.checks.text import argument_count, function_name
from feedback_lab.grading.patterns import compile_pattern
from feedback_lab.support.files import Layout, Problems, Record
from feedback_lab.support.plugins import load_object
from feedback_lab.support.text import plural
from feedback_lab.support.values import (
    as_bool,
    as_count,
    as_filled_text,
    as_json,
    as_mapping,
    as_name,
    as_number,
    as_text,
    shown,
)
from feedback_lab.types import Requirement

Loader = Callable[[str], Any]


def _as_phrase(value: Any) -> str:
    if isinstance(value, list):
        raise InputError("takes one text. Write a requirement for each, or quote text that starts with [.")
    if not (text := as_text(value)):
        raise InputError("is empty, so every answer would get the same verdict. Fill it in.")
    return text


def _as_pattern(value: Any) -> str:
    pattern = _as_phrase(value)
    compile_pattern(pattern)
    return pattern


def _as_schema(value: Any) -> Any:
    from feedback_lab.grading.checks.json_schema.validation import validator_for

    schema = as_json(as_mapping(value))
    validator_for(schema)
    return schema


def _as_function(value: Any) -> Any:
    if not callable(value):
        raise InputError(f'must name a function, as in "checks.py:is_polite", not {shown(value)}.')
    if inspect.iscoroutinefunction(value):
        raise InputError(f"{function_name(value)} is async. Write it with a plain def: it runs in a thread.")
    if argument_count(value) is None:
        raise InputError(f"{function_name(value)} must take (answer) or (answer, task).")
    return value


def _describe_function(function: Any) -> str:
    inner = getattr(function, "func", function)
    return (inspect.getdoc(inner) or "").partition("\n")[0] or function_name(function)


# For each check: how to read its value, and how to put it in words.
_KINDS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], str]]] = {
    "contains": (_as_phrase, 'Contains "{}"'.format),
    "not_contains": (_as_phrase, 'Does not contain "{}"'.format),
    "equals": (_as_phrase, 'Is exactly "{}"'.format),
    "regex": (_as_pattern, "Matches the regular expression {}".format),
    "min_words": (as_count, lambda count: f"Has at least {plural(count, 'word')}"),
    "max_words": (as_count, lambda count: f"Has at most {plural(count, 'word')}"),
    "json_schema": (
        _as_schema,
        lambda schema: f"Is JSON that fits the schema {json.dumps(schema, ensure_ascii=False)}",
    ),
    "python": (_as_function, _describe_function),
    "rubric": (as_filled_text, str),
    "ifeval": (as_instruction, describe_instruction),
}
CHECKS = tuple(_KINDS)
_OPTIONS = ("id", "weight", "held_out", "critical", "description", "expected")
_LAYOUT = Layout(optional=CHECKS + _OPTIONS, closed=True)


def loader_for(folder: Path) -> Loader:
    """Many tasks name the same function, and its file is read once."""
    return cache(lambda reference: load_object(reference, folder))


def build_requirement(place: str, item: Any, load: Loader, problems: Problems) -> Requirement | None:
    """The id is empty if the user gave none. None if `item` has faults, which go into `problems`."""
    with problems.at(place):
        if isinstance(item, Requirement):
            if item.check == "test":
                return item
            if item.check not in _KINDS:
                raise InputError(f"unknown check {shown(item.check)}. {suggestion(item.check, CHECKS)}")
            item = {item.check: item.value, **{key: getattr(item, key) for key in _OPTIONS}}
        elif callable(item):
            item = {"python": item}
        elif isinstance(item, str):
            raise InputError(f'{shown(item)} names no check. For a judge to grade it, write {{"rubric": "..."}}.')
        known_faults = len(problems.found)
        record = _LAYOUT.record(place, item, problems)
        if record is None:
            return None
        checks = [key for key, value in record.data.items() if key in _KINDS and value is not None]
        if len(checks) == 1:
            return _build(checks[0], record, load)
        if checks:
            raise InputError(f"has the checks {' and '.join(checks)}. Give each a requirement of its own.")
        if len(problems.found) == known_faults:
            raise InputError(f"has no check with a value. Add one of: {', '.join(CHECKS)}.")
    return None


def _build(check: str, record: Record, load: Loader) -> Requirement:
    read, describe = _KINDS[check]
    if check == "python" and isinstance(record.data[check], str):
        record = Record(record.place, {**record.data, check: load(record.need(check, as_filled_text).strip())})
    value = record.need(check, read)
    return Requirement(
        record.get("id", as_name, "") if record.data.get("id") != "" else "",
        check,
        value,
        record.get("weight", as_number, 1.0),
        record.get("held_out", as_bool, False),
        record.get("critical", as_bool, False),
        record.get("description", as_text, "") or describe(value),
        record.get("expected", as_text, "") or (value if check in ("contains", "equals") else ""),
    )


def with_ids(requirements: list[Requirement]) -> list[Requirement]:
    """Name each requirement that has no id after its check: "contains", then "contains-2"."""
    given = [requirement.id for requirement in requirements if requirement.id]
    taken = set(given)
    if len(taken) < len(given):
        twice = [name for name, count in Counter(given).items() if count > 1]
        raise InputError(*(f"the requirement id {shown(name)} is a duplicate. Rename one." for name in twice))
    uses: dict[str, int] = {}
    named = []
    for requirement in requirements:
        if not requirement.id:
            name = stem = _stem(requirement)
            while name in taken:
                uses[stem] = uses.get(stem, 1) + 1
                name = f"{stem}-{uses[stem]}"
            taken.add(name)
            requirement = dataclasses.replace(requirement, id=name)
        named.append(requirement)
    return named


def _stem(requirement: Requirement) -> str:
    if requirement.check == "python" and (name := function_name(requirement.value)).isidentifier():
        return name
    return str(requirement.value["kind"]) if requirement.check == "ifeval" else requirement.check
