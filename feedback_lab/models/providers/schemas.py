"""A user's JSON Schema in the narrower forms that providers enforce."""

import copy
from collections.abc import Iterator, Mapping
from typing import Any

from feedback_lab.types import JsonObject

_SAYS_A_TYPE = {"type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const"}


def _nodes(schema: Any) -> Iterator[JsonObject]:
    if isinstance(schema, dict):
        yield schema
        inner = [schema.get("items"), *(each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ()))]
        inner += [each for key in ("properties", "$defs", "definitions") for each in schema.get(key, {}).values()]
        yield from (node for each in inner for node in _nodes(each))


def is_open(schema: Mapping[str, Any]) -> bool:
    """Whether it has a value of any type, or an object with keys of the model's choosing. Neither can be enforced."""
    return any(
        not node.keys() & _SAYS_A_TYPE
        or (node.get("type") == "object" and node.get("additionalProperties", "properties" not in node))
        for node in _nodes(schema)
    )


def for_openai(schema: Mapping[str, Any]) -> tuple[JsonObject, bool]:
    """And whether it can be enforced, which also takes every property to be required."""
    written = copy.deepcopy(dict(schema))
    nodes = list(_nodes(written))
    if is_open(written) or any(set(each.get("required", ())) != set(each.get("properties", ())) for each in nodes):
        return written, False
    for node in nodes:
        if node.get("type") == "object":
            node["additionalProperties"] = False
        if "oneOf" in node:
            node["anyOf"] = node.pop("oneOf")
            node.pop("discriminator", None)
        if "$ref" in node and len(node) > 1 and node is not written:
            node["anyOf"] = [{"$ref": node.pop("$ref")}]
    return written, not ("$ref" in written or any("allOf" in node for node in nodes))


def for_claude(schema: Mapping[str, Any]) -> JsonObject:
    """The API refuses bounds and other keywords, which this moves into descriptions."""
    from anthropic import transform_schema

    return dict(transform_schema(dict(schema)))
