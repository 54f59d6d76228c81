"""The JSON Schema of an experiment file, for editors. pydantic makes it from the classes that hold the settings."""

import json
from collections.abc import Mapping
from types import GenericAlias
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from feedback_lab import critics, history_strategies
from feedback_lab.checks.rubric.judge import Judge
from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.critics.limit import Limited
from feedback_lab.experiment.definition import Experiment
from feedback_lab.experiment.designs import DESIGNS, NamedDesign
from feedback_lab.loop.limits import RequestLimits
from feedback_lab.models.model import Model
from feedback_lab.tasks.answer_form import Output
from feedback_lab.tasks.choosing import TasksTable
from feedback_lab.tasks.datasets import DATASETS

FILE_NAME = "experiment.schema.json"

Schema = dict[str, Any]

_CLASSES = (Experiment, TasksTable, Model, Judge, Sandbox, NamedDesign, Output, Limited, RequestLimits)
_SET_BY_THE_RUN = {"template", "weights", "ambient", "own_provider", "built_in_provider", "this_run"}
_NOT_IN_A_FILE = {"file", "base", "function", *_SET_BY_THE_RUN}
_TEXT: Schema = {"type": "string"}
_OWN_TYPE: Schema = {"type": "string", "pattern": r":|\.(j2|jinja2?)$", "description": 'Your own, as "file.py:name".'}
_COMMAND: Schema = {"type": ["string", "array"], "description": "A command line that is your agent."}
_HIDE_REFERENCE: Schema = {"type": "boolean", "description": "False lets the feedback quote the task's reference."}


def schema_text() -> str:
    built_in = (*critics.BUILT_IN.values(), *history_strategies.BUILT_IN.values())
    config = ConfigDict(use_attribute_docstrings=True, arbitrary_types_allowed=True)
    every_class: Any = GenericAlias(tuple, (*_CLASSES, *built_in))
    tables = TypeAdapter(every_class, config=config).json_schema(schema_generator=_ForToml)["$defs"]
    # A model's id defaults to the name of its table.
    del tables["Model"]["required"]
    tables["Model"]["properties"]["command"] = _COMMAND
    of_tasks = tables["TasksTable"]["properties"]
    of_tasks["benchmark"]["enum"] = list(DATASETS)
    for key in dict.fromkeys(key for dataset in DATASETS.values() for key in dataset.options):
        names = ", ".join(name for name, dataset in DATASETS.items() if key in dataset.options)
        of_tasks[key] = {"type": ["array", "string"], "description": f"Picks rows of {names}."}
    experiment = tables.pop("Experiment")
    own_parts = _tables_of({"type": ["string", "object"], "required": ["type"]})
    # In Python these keys also take objects, so their hints say little.
    shapes = {
        "tasks": {"anyOf": [_TEXT, _ref(TasksTable), {"type": "array", "items": {"type": "object"}}]},
        "judge": {"anyOf": [_TEXT, _ref(Judge)]},
        "sandbox": {"allOf": [_ref(Sandbox)]},
        "limits": {"allOf": [_ref(RequestLimits)]},
        "first_answers": _TEXT,
        "tools": {"anyOf": [_TEXT, {"type": "array", "items": {"type": "object"}}]},
        "output": {"allOf": [_ref(Output)]},
        "models": _names({}),
        "critics": _names(critics.BUILT_IN),
        "histories": _names(history_strategies.BUILT_IN),
        "designs": _names(DESIGNS),
        "model": _tables_of(_ref(Model)),
        "design": _tables_of(_ref(NamedDesign)),
        "critic": _components("AnyCritic", critics.BUILT_IN, tables, hide_reference=_HIDE_REFERENCE),
        "history": _components("AnyHistory", history_strategies.BUILT_IN, tables),
        "checks": own_parts,
        "providers": own_parts,
    }
    for key, shape in shapes.items():
        experiment["properties"][key] = {"description": experiment["properties"][key]["description"], **shape}
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A feedback-lab experiment"}
    return json.dumps({**heading, **experiment, "$defs": tables}, indent=2) + "\n"


class _ForToml(GenerateJsonSchema):
    """TOML has no null, and no Python objects."""

    def nullable_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Schema:
        return {}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def dataclass_schema(self, schema: Any) -> Schema:
        table: Schema = super().dataclass_schema(schema) | {"additionalProperties": False}
        table["properties"] = {
            name: {key: value for key, value in setting.items() if value is not None}
            for name, setting in table["properties"].items()
            if name not in _NOT_IN_A_FILE
        }
        for setting in table["properties"].values():
            # Where Python takes any object, a file gives its name.
            if setting.keys() <= {"description", "default"}:
                setting.update(_TEXT)
        return {key: value for key, value in table.items() if key not in ("title", "description")}


def _ref(kind: type) -> Schema:
    return {"$ref": f"#/$defs/{kind.__name__}"}


def _tables_of(table: Schema) -> Schema:
    return {"type": "object", "additionalProperties": table}


def _names(built_in: Mapping[str, object]) -> Schema:
    """Any name may be the user's own, and the built-in ones are offered. A table gives each entry a label."""
    name = {"anyOf": [{"enum": list(built_in)}, _TEXT]} if built_in else _TEXT
    return {"type": ["array", "object"], "minItems": 1, "items": name, "additionalProperties": name}


def _or_a_sweep(setting: Schema) -> Schema:
    about = {key: value for key, value in setting.items() if key in ("description", "default")}
    single = {key: value for key, value in setting.items() if key not in about}
    return {**about, "anyOf": [single, {"type": "array", "items": single, "minItems": 1}]}


def _components(title: str, built_in: Mapping[str, type], tables: dict[str, Schema], **shared: Schema) -> Schema:
    """A table takes the settings of its `type`, which it may leave out if it is named after a built-in."""
    for kind in built_in.values():
        settings = tables[kind.__name__]["properties"]
        # pydantic finds no description for a field that is inherited.
        for base in (tables[each.__name__] for each in kind.__mro__ if each.__name__ in tables):
            settings |= {key: base["properties"][key] | settings[key] for key in settings if key in base["properties"]}
    for name, kind in built_in.items():
        summary, settings = " ".join((kind.__doc__ or "").split()), tables[kind.__name__]["properties"]
        settings |= {key: _or_a_sweep(setting) for key, setting in settings.items()}
        settings |= {"type": {"const": name, "description": summary}, **shared}
    own = {"type": "object", "properties": {"type": _OWN_TYPE, **shared}}
    tables[title] = {"required": ["type"], "anyOf": [*map(_ref, built_in.values()), own]}
    any_type = {"$ref": f"#/$defs/{title}"}
    named = {name: {"anyOf": [_ref(kind), any_type]} for name, kind in built_in.items()}
    return {**_tables_of(any_type), "properties": named}
