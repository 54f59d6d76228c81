"""The `pydantic` check: the answer is JSON that a model of the user's accepts. Each field is a finding."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import pydantic
from pydantic_core import ErrorDetails

from feedback_lab.checks.check import Check
from feedback_lab.checks.json_schema.finding import json_text
from feedback_lab.errors import InputError
from feedback_lab.support.values import shown
from feedback_lab.types import Outcome, Requirement, Task

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

# In quotes, since to touch BaseModel loads most of pydantic, which a run with no such check does not need.
Schema = type["pydantic.BaseModel"]

_MOST_ERRORS_A_FIELD = 5


class PydanticModel(Check[Schema]):
    names_code = runs_users_code = True

    def read(self, value: object) -> Schema:
        if isinstance(value, pydantic.TypeAdapter):
            return _as_model(value)
        if not (isinstance(value, type) and issubclass(value, pydantic.BaseModel)):
            raise InputError(
                f'must name a pydantic.BaseModel or a TypeAdapter, as in "models.py:Invoice", not {shown(value)}.'
            )
        value.model_rebuild(_types_namespace=vars(sys.modules.get(value.__module__, pydantic)))
        return value

    def describe(self, value: Schema) -> str:
        return f"Is JSON that is valid as {value.__name__}"

    def known_parts(self, value: Schema) -> Sequence[str]:
        return () if issubclass(value, pydantic.RootModel) else list(value.model_fields)

    def describe_part(self, requirement: Requirement, name: str) -> str:
        about = requirement.value.model_fields[name]
        key = _paths(name, about)[0][0]
        return f'Has a valid "{key}"' + (f" ({about.description})" if about.description else "")

    def check(self, value: Schema, answer: str, task: Task) -> Outcome:
        text = json_text(answer)
        errors: dict[str, list[ErrorDetails]] = {name: [] for name in self.known_parts(value)}
        try:
            value.model_validate_json(text)
        except pydantic.ValidationError as failure:
            paths = {path: name for name in errors for path in _paths(name, value.model_fields[name])}
            for error in failure.errors(include_url=False):
                starts = (error["loc"][:length] for length in range(len(error["loc"]), 0, -1))
                errors.setdefault(next((paths[start] for start in starts if start in paths), ""), []).append(error)
            whole = errors.get("", [])
            if any(not error["loc"] for error in whole) and not _reaches_fields(value, text):
                return Outcome(False, _detail(whole, text))
        parts = {name: Outcome(not found, _detail(found, text)) for name, found in errors.items()}
        return Outcome(all(part.met for part in parts.values()), parts=parts)


@lru_cache(maxsize=64)
def _as_model(adapter: Any) -> Schema:
    """An adapter's own digest differs in each process, so every run would count as an edit."""
    base = pydantic.RootModel.__class_getitem__(adapter._type)
    members = {"model_config": adapter._config or {}, "__module__": "__main__"}
    return type(adapter.validator.title, (base,), members)  # type: ignore[arg-type]


def _paths(name: str, about: "FieldInfo") -> list[tuple[str | int, ...]]:
    """Those under which the JSON may give a field, the usual one first."""
    alias = about.validation_alias
    choices = alias.choices if isinstance(alias, pydantic.AliasChoices) else [alias] if alias else []
    return [*((each,) if isinstance(each, str) else tuple(each.path) for each in choices), (name,)]


def _reaches_fields(model: Schema, text: str) -> bool:
    """For an error of the model as a whole, whether the fields had been validated before it was raised."""
    blank = model.__new__(model)
    with suppress(pydantic.ValidationError):
        # As in a model's own __init__, pydantic fills in the instance once all its fields are valid.
        model.__pydantic_validator__.validate_json(text, self_instance=blank)
    return hasattr(blank, "__pydantic_fields_set__")


def _detail(errors: list[ErrorDetails], text: str) -> str:
    if len(errors) > 1:
        with suppress(ValueError, RecursionError):
            errors = _of_nearest_members(errors, json.loads(text), 0)
    return "; ".join(
        f"{'.'.join(map(str, error['loc']))}: {error['msg']}" if error["loc"] else error["msg"]
        for error in errors[:_MOST_ERRORS_A_FIELD]
    )


def _of_nearest_members(errors: list[ErrorDetails], data: object, depth: int) -> list[ErrorDetails]:
    """A union reports the errors of all its members. Only those of the member that the answer meant are of use."""
    inside = data if isinstance(data, dict) else dict(enumerate(data)) if isinstance(data, list) else {}
    groups: dict[object, list[ErrorDetails]] = {}
    for error in errors:
        groups.setdefault(error["loc"][depth] if depth < len(error["loc"]) else None, []).append(error)
    distances = {}
    for step, group in groups.items():
        if step is None or (group[0]["type"] == "missing" and len(group[0]["loc"]) == depth + 1):
            continue
        groups[step] = _of_nearest_members(group, inside.get(step, data), depth + 1)
        # A step that is neither a key nor an index of the answer names a member.
        if step not in inside:
            distances[step] = any(_rules_out(error, depth + 1) for error in group), len(groups[step])
    far = {step for step, distance in distances.items() if distance > min(distances.values())}
    return [error for step, group in groups.items() if step not in far for error in group]


def _rules_out(error: ErrorDetails, depth: int) -> bool:
    """The value is of another type than the member at `depth`, or has another tag."""
    if len(error["loc"]) == depth:
        return error["type"].endswith("_type")
    is_tag = error["type"] == "literal_error" and " or " not in error["ctx"]["expected"]
    return is_tag and len(error["loc"]) == depth + 1
