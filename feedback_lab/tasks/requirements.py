"""Makes a checked and described Requirement of what a user wrote."""

from collections import Counter
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from feedback_lab.checks.check import Kinds
from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.files import Layout, Record
from feedback_lab.support.plugins import load_object
from feedback_lab.support.problems import Problems
from feedback_lab.support.user_code import errors_of
from feedback_lab.support.values import (
    as_bool,
    as_data,
    as_filled_text,
    as_mapping,
    as_name,
    as_number,
    as_text,
    read,
    shown,
    texts_in,
)
from feedback_lab.types import TEST, TEST_COMMAND, Requirement

OPTIONS = ("id", "weight", "held_out", "critical", "description", "expected", "exact", "gold")
OF_SEVERAL_TEXTS = ("contains", "not_contains", "rubric")
"""The checks for which a list, in a cell too, makes a requirement of each text."""


def cell_of_check(check: str, cell: object) -> object:
    return texts_in(cell) if check in OF_SEVERAL_TEXTS else cell


class RequirementReader:
    def __init__(self, kinds: Kinds, folder: Path) -> None:
        """Users' code is found from `folder`."""
        self._kinds = kinds
        self.checks = tuple(name for name in kinds if name not in (TEST, TEST_COMMAND))
        """The keys that name a check. Tests are written as the task's `tests`, or its `command`."""
        self._layout = Layout(optional=(*self.checks, *OPTIONS, "args"), closed=True)
        # Many tasks name the same function, and its file is read once.
        self._load = cache(partial(load_object, base=folder))

    def read(self, place: str, item: object, problems: Problems) -> Requirement | None:
        """The id is empty if the user gave none. None if `item` has faults, which go into `problems`."""
        with problems.at(place):
            if isinstance(item, Requirement) and item.check in (TEST, TEST_COMMAND):
                return item
            known_faults = len(problems.found)
            record = self._layout.record(place, self._as_table(item), problems)
            if record is None:
                return None
            checks = [key for key, value in record.data.items() if key in self.checks and value is not None]
            if len(checks) == 1:
                with errors_of(f"the check {checks[0]}", InputError):
                    return self._build(checks[0], record)
            if checks:
                raise InputError(f"has the checks {' and '.join(checks)}. Give each a requirement of its own.")
            if len(problems.found) == known_faults:
                raise InputError(f"has no check with a value. Add one of: {', '.join(self.checks)}.")
        return None

    def _as_table(self, item: object) -> object:
        if isinstance(item, str):
            raise InputError(f'{shown(item)} names no check. For a judge to grade it, write {{"rubric": "..."}}.')
        if not isinstance(item, Requirement):
            return {"python": item} if callable(item) else item
        if item.check not in self.checks:
            raise InputError(f"unknown check {shown(item.check)}. {suggestion(item.check, self.checks)}")
        return {item.check: item.value, **{key: getattr(item, key) for key in OPTIONS}}

    def _build(self, check: str, record: Record) -> Requirement:
        kind, written = self._kinds[check], record.data[check]
        if kind.names_code and isinstance(written, str):
            written = self._load(record.need(check, as_filled_text).strip())
        if arguments := record.get("args", as_mapping, None):
            if check != "python" or not callable(written):
                raise InputError(f"args are for a python check's function, not for {check}. Remove them.")
            written = partial(written, **{name: as_data(item) for name, item in arguments.items()})
        value = read(check, written, kind.read)
        return Requirement(
            record.get("id", as_name, "") if record.data.get("id") != "" else "",
            check,
            value,
            record.get("weight", as_number, 1.0),
            record.get("held_out", as_bool, False),
            record.get("critical", as_bool, False),
            record.get("description", as_text, "") or kind.describe(value),
            record.get("expected", as_text, "") or kind.expected(value),
            record.get("exact", as_bool, False),
            record.get("gold", as_bool, None),
        )

    def with_ids(self, requirements: list[Requirement]) -> list[Requirement]:
        """Name each requirement that has no id after its check: "contains", then "contains-2"."""
        given = [requirement.id for requirement in requirements if requirement.id]
        taken = set(given)
        if len(taken) < len(given):
            twice = [name for name, count in Counter(given).items() if count > 1]
            raise InputError(*(f"the requirement id {shown(name)} is a duplicate. Rename one." for name in twice))
        named, uses = [], Counter[str]()
        for requirement in requirements:
            if not requirement.id:
                name = stem = self._kinds[requirement.check].default_id(requirement.value) or requirement.check
                while name in taken:
                    uses[stem] += 1
                    name = f"{stem}-{uses[stem] + 1}"
                taken.add(name)
                requirement = replace(requirement, id=name)
            named.append(requirement)
        return named
