"""Reads what makes an answer more than text: a task's `tools`, or an experiment's `tools` or `[output]`."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pydantic

from feedback_lab.checks.json_schema import JsonSchema
from feedback_lab.errors import InputError
from feedback_lab.parts import Tool
from feedback_lab.support.files import read_text
from feedback_lab.support.files.json_format import json_values
from feedback_lab.support.plugins import load_object
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import as_bool, as_json, as_list, as_mapping, as_text, read, shown
from feedback_lab.types import OutputMode

_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_ANSWER_HERE = "Give your answer by calling this tool."


@dataclass(frozen=True)
class Output:
    """Every answer is one JSON object that fits a schema."""

    schema: object
    """A pydantic model as "file.py:Name", or a JSON Schema file."""
    mode: Literal["tool", "json"] = "tool"
    """Whether the model gives the object as a tool call, or as its provider's structured output."""


@dataclass(frozen=True)
class AnswerForm:
    """What an experiment asks of all its tasks' answers."""

    tools: tuple[Tool, ...] = ()
    output: OutputMode | None = None
    schema_check: Mapping[str, object] | None = None


TEXT = AnswerForm()


def form_of(output: Output, folder: Path) -> AnswerForm:
    given = output.schema
    if isinstance(given, str) and ":" in given and not (folder / given).exists():
        given = load_object(given, folder)
    if isinstance(given, type) and issubclass(given, pydantic.BaseModel):
        try:
            schema, check = given.model_json_schema(), "pydantic"
        except pydantic.PydanticUserError as error:
            raise InputError(f"{given.__name__} has no JSON Schema: {error.message}") from None
    else:
        given = _json_in(folder / given) if isinstance(given, str | os.PathLike) else given
        schema, check = dict(as_mapping(read("schema", given, JsonSchema().read))), "json_schema"
    if not _is_of_an_object(schema):
        raise InputError("schema must describe a JSON object, as providers demand. Put the value in a field of one.")
    name = re.sub(r"[^\w-]+", "_", str(schema.get("title", "")), flags=re.ASCII).strip("_")[:64] or "answer"
    tool = Tool(name, f"{schema.get('description', '')}\n\n{_ANSWER_HERE}".strip(), {"type": "object", **schema})
    return AnswerForm((tool,), output.mode, {"id": "output", "critical": True, check: given})


def as_tools(value: object, folder: Path) -> tuple[Tool, ...]:
    """From a list in OpenAI's, Anthropic's or MCP's form, or from a JSON file that holds one."""
    if isinstance(value, os.PathLike) or (isinstance(value, str) and not value.lstrip().startswith(("[", "{"))):
        value = _json_in(folder / value)
    tools = tuple(read(f"tool {n}", item, _as_tool) for n, item in enumerate(_listed(value), 1))
    names = [tool.name for tool in tools]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"has two tools called {shown(twice[0])}. Rename one.")
    return tools


def _json_in(path: Path) -> object:
    problems = Problems()
    text = read_text(path)
    values = [value for _, value in json_values(text, path.name, problems)]
    problems.raise_any()
    if not values:
        raise InputError(f"{path.name} is empty.")
    return values[0] if len(values) == 1 and not text.lstrip().startswith("[") else values


def _listed(value: object) -> Sequence[object]:
    """An MCP server's reply and a saved request hold the list under "tools"."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        value = as_mapping(value)
    if isinstance(value, Mapping):
        inner = value.get("tools", value.get("result"))
        return [value] if inner is None else _listed(inner)
    return as_list(value)


def _as_tool(item: object) -> Tool:
    if isinstance(item, Tool):
        return item
    outer = as_mapping(item)
    table = as_mapping(outer.get("function", outer))
    if outer.get("type", "function") not in ("function", "custom"):
        raise InputError(f"has the type {shown(outer['type'])}. Only tools that your own code runs can be tested.")
    if not _NAME.fullmatch(name := as_text(table.get("name") or "")):
        raise InputError(f'needs a "name" of 1 to 64 letters, digits, _ or -, not {shown(name)}.')
    given = next((table[key] for key in _SCHEMA_KEYS if table.get(key)), {"properties": {}})
    schema = json.loads(json.dumps(as_json(as_mapping(given))))
    read(f"({name})", schema, JsonSchema().read)
    if not _is_of_an_object(schema):
        raise InputError(f'({name}) must take an object of arguments. Give its schema "type": "object".')
    strict = as_bool(table.get("strict") or False)
    return Tool(name, as_text(table.get("description") or ""), {"type": "object", **schema}, strict)


def _is_of_an_object(schema: Mapping[str, object]) -> bool:
    return schema.get("type") == "object" or ("type" not in schema and bool(schema.keys() & {"properties", "$ref"}))
