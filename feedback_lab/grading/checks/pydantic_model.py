"""The `pydantic` check: the answer is JSON that a model of the user's accepts. Each field is a finding."""

import sys
from collections.abc import Sequence

import pydantic
from pydantic.fields import FieldInfo

from feedback_lab.errors import InputError
from feedback_lab.grading.check import Check
from feedback_lab.grading.checks.json_schema.finding import json_text
from feedback_lab.support.values import shown
from feedback_lab.types import Outcome, Requirement, Task

Schema = type[pydantic.BaseModel]

_MOST_ERRORS_A_FIELD = 5


class PydanticModel(Check[Schema]):
    names_code = runs_users_code = True

    def read(self, value: object) -> Schema:
        if not (isinstance(value, type) and issubclass(value, pydantic.BaseModel)):
            raise InputError(
                f'must name a subclass of pydantic.BaseModel, as in "models.py:Invoice", not {shown(value)}.'
            )
        value.model_rebuild(_types_namespace=vars(sys.modules.get(value.__module__, pydantic)))
        return value

    def describe(self, value: Schema) -> str:
        return f"Is JSON that is valid as {value.__name__}"

    def known_parts(self, value: Schema) -> Sequence[str]:
        return () if issubclass(value, pydantic.RootModel) else list(value.model_fields)

    def describe_part(self, requirement: Requirement, name: str) -> str:
        about = requirement.value.model_fields[name]
        return f'Has a valid "{_keys(name, about)[0]}"' + (f" ({about.description})" if about.description else "")

    def check(self, value: Schema, answer: str, task: Task) -> Outcome:
        fields_by_key = {key: name for name in self.known_parts(value) for key in _keys(name, value.model_fields[name])}
        messages: dict[str, list[str]] = {name: [] for name in self.known_parts(value)}
        try:
            value.model_validate_json(json_text(answer))
        except pydantic.ValidationError as failure:
            for error in failure.errors(include_url=False):
                place = ".".join(map(str, error["loc"]))
                if not place and error["type"] in ("json_invalid", "model_type"):
                    # No field can be read from such an answer.
                    return Outcome(False, error["msg"])
                name = fields_by_key.get(str(error["loc"][0]), "") if place else ""
                messages.setdefault(name, []).append(f"{place}: {error['msg']}" if place else error["msg"])
        parts = {name: Outcome(not found, "; ".join(found[:_MOST_ERRORS_A_FIELD])) for name, found in messages.items()}
        return Outcome(all(part.met for part in parts.values()), parts=parts)


def _keys(name: str, about: FieldInfo) -> list[str]:
    """Those under which the JSON may give a field, the usual one first."""
    alias = about.validation_alias
    choices = alias.choices if isinstance(alias, pydantic.AliasChoices) else [alias] if alias else []
    return [*(each if isinstance(each, str) else str(each.path[0]) for each in choices), name]
