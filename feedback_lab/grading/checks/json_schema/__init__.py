"""The `json_schema` check. The jsonschema library is slow to import, so it is loaded on first use."""

import json
import re
from typing import NoReturn

from feedback_lab.grading.check import Check
from feedback_lab.support.values import as_json, as_mapping
from feedback_lab.types import Outcome, Task

_FENCED = re.compile(r"^[ \t]*```[ \t]*([\w+-]*)[ \t\r]*\n(.*?)(?:```[ \t\r]*$|\Z)", re.DOTALL | re.MULTILINE)


class JsonSchema(Check[object]):
    def read(self, value: object) -> object:
        from feedback_lab.grading.checks.json_schema.validation import validator_for

        validator_for(schema := as_json(as_mapping(value)))
        return schema

    def describe(self, value: object) -> str:
        return f"Is JSON that fits the schema {json.dumps(value, ensure_ascii=False)}"

    def check(self, value: object, answer: str, task: Task) -> Outcome:
        from feedback_lab.grading.checks.json_schema.validation import schema_faults

        # The last block, since a revision may quote the answer that it replaces.
        blocks = [body for language, body in _FENCED.findall(answer) if language.lower() in ("", "json")]
        bare = answer.strip().removeprefix("```json").removeprefix("```").removesuffix("```")
        try:
            instance = json.loads(blocks[-1] if blocks else bare, parse_constant=_refuse_constant)
        except ValueError as error:
            return Outcome(False, f"is not valid JSON: {error}")
        except RecursionError:
            return Outcome(False, "is JSON that nests too deeply to read")
        faults = schema_faults(value, instance, most=3)
        return Outcome(not faults, "; ".join(faults) or "fits the schema")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")
