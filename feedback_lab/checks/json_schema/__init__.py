"""The `json_schema` check. The jsonschema library is slow to import, so it is loaded on first use."""

import json
from collections.abc import Mapping
from typing import NoReturn

from feedback_lab.checks.check import Check
from feedback_lab.checks.json_schema.finding import json_text, prose_around_json
from feedback_lab.support.text import shortened
from feedback_lab.support.values import as_json, as_mapping
from feedback_lab.types import Outcome, Task

_PROSE_SHOWN = 60
_SCHEMA_KEYS = ("json_schema", "schema", "function", "parameters", "input_schema", "inputSchema")


class JsonSchema(Check[object]):
    def read(self, value: object) -> object:
        from feedback_lab.checks.json_schema.validation import validator_for

        validator_for(schema := as_json(_unwrapped(as_mapping(value))))
        return schema

    def describe(self, value: object) -> str:
        return f"Is JSON that fits the schema {json.dumps(value, ensure_ascii=False)}"

    def check(self, value: object, answer: str, task: Task) -> Outcome:
        from feedback_lab.checks.json_schema.validation import schema_faults

        text = json_text(answer)
        try:
            instance = json.loads(text, parse_constant=_refuse_constant)
        except ValueError as error:
            if prose := shortened(prose_around_json(text) or "", _PROSE_SHOWN):
                return Outcome(False, f'has text outside the JSON: "{prose}". Give the JSON alone')
            return Outcome(False, f"is not valid JSON: {error}")
        except RecursionError:
            return Outcome(False, "is JSON that nests too deeply to read")
        faults = schema_faults(value, instance, most=3)
        return Outcome(not faults, "; ".join(faults) or "fits the schema")


def _unwrapped(value: Mapping[str, object]) -> Mapping[str, object]:
    """The schema inside a `response_format` or a tool's definition, if that is what was given."""
    inside = [item for key, item in value.items() if key in _SCHEMA_KEYS and isinstance(item, Mapping)]
    is_wrapper = len(inside) == 1 and value.get("type") in (None, "json_schema", "function")
    return _unwrapped(inside[0]) if is_wrapper and not value.keys() & {"properties", "$ref"} else value


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
