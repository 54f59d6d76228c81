"""The `pydantic` and `json_schema` checks credit only what was validated, and name what is wrong."""

import json
from typing import Literal

import pydantic
import pytest
from pydantic import AliasPath, BaseModel, Field, model_validator
from pydantic_core import PydanticCustomError

import feedback_lab


def graded(answer, **check):
    task = {"id": "t", "prompt": "Go.", "threshold": 0.6, **check}
    experiment = feedback_lab.Experiment([task], [lambda messages: json.dumps(answer)], k=1)
    return feedback_lab.run(experiment).rows("attempts")[0]


class Pet(BaseModel):
    name: str
    age: int

    @model_validator(mode="before")
    @classmethod
    def is_not_empty(cls, data):
        assert data, "is empty"
        return data

    @model_validator(mode="wrap")
    @classmethod
    def is_no_rock(cls, data, handler):
        assert "rock" not in data, "is a rock"
        return handler(data)

    @model_validator(mode="after")
    def is_young(self):
        if self.age > 99:
            raise PydanticCustomError("old", "is too old")
        return self


class Owner(BaseModel):
    name: str = Field(validation_alias=AliasPath("owner", "name"))
    age: int = Field(validation_alias=AliasPath("owner", "age"))


@pytest.mark.parametrize(
    ("model", "answer", "satisfied"),
    [
        (Pet, {}, []),
        (Pet, {"rock": 1}, []),
        (Pet, [1], []),
        (Pet, {"name": "Rex"}, ["name"]),
        (Pet, {"name": "Rex", "age": 100}, ["name", "age"]),
        (Owner, {"owner": {"age": 1}}, ["age"]),
    ],
)
def test_a_field_is_satisfied_only_if_it_was_validated(lab, model, answer, satisfied):
    row = graded(answer, pydantic=model)
    assert [name.removeprefix("pydantic/") for name, met in row["requirements"].items() if met] == satisfied
    assert row["passed"] == (len(satisfied) == 2)


Card = pydantic.create_model(
    "Card", kind=(Literal["card"], ...), **dict.fromkeys(("number", "holder", "month", "year", "code"), (str, ...))
)


class Cash(BaseModel):
    kind: Literal["cash"]
    amount: float


class Order(BaseModel):
    pay: Card | Cash | list[Card | Cash] | None


@pytest.mark.parametrize("check", [{"pydantic": Order}, {"json_schema": Order.model_json_schema()}])
@pytest.mark.parametrize(
    ("pay", "named", "unnamed"),
    [
        ({"kind": "cash", "amount": "lots"}, "amount", "holder"),
        ([{"kind": "cash", "amount": 1}, {"kind": "cash", "amount": "lots"}], "amount", "holder"),
        ({"kind": "card"}, "holder", "amount"),
    ],
)
def test_a_unions_errors_are_those_of_the_member_that_was_meant(lab, check, pay, named, unnamed):
    [detail] = graded({"pay": pay}, **check)["details"].values()
    assert named in detail and unnamed not in detail and "valid under any" not in detail


@pytest.mark.parametrize(("amount", "passed"), [(1, True), ("lots", False)])
def test_a_type_adapter_is_a_model_too(lab, amount, passed):
    row = graded([{"kind": "cash", "amount": amount}], pydantic=pydantic.TypeAdapter(list[Cash]))
    assert row["passed"] == passed and ("0.amount" in str(row.get("details"))) != passed


def test_a_type_adapter_keeps_its_settings(lab):
    assert not graded(["1"], pydantic=pydantic.TypeAdapter(list[int], config={"strict": True}))["passed"]


@pytest.mark.parametrize("part", [{"type": "string"}, {"enum": ["a"]}, {"allOf": [{"$ref": "#/$defs/text"}]}])
@pytest.mark.parametrize(("nullable", "value", "passed"), [(True, None, True), (False, None, False), (True, 1, False)])
def test_nullable_allows_null_and_nothing_else(lab, part, nullable, value, passed):
    schema = {"properties": {"a": {**part, "nullable": nullable}}, "$defs": {"text": {"type": "string"}}}
    assert graded({"a": value}, json_schema=schema)["passed"] == passed


@pytest.mark.parametrize(
    "wrapper",
    [
        '{"type": "json_schema", "json_schema": {"name": "x", "strict": true, "schema": %s}}',
        '{"type": "function", "function": {"name": "x", "parameters": %s}}',
        '{"name": "x", "description": "y", "input_schema": %s}',
    ],
)
def test_a_schema_is_taken_out_of_a_response_format_or_a_tool(lab, wrapper):
    schema = json.loads(wrapper % '{"required": ["a"]}')
    assert [graded(answer, json_schema=schema)["passed"] for answer in ({"a": 1}, {})] == [True, False]


def test_a_keyword_of_an_older_draft_is_not_ignored(lab):
    schema = {"type": "object", "dependencies": {"a": ["b"]}}
    assert not graded({"a": 1}, json_schema={"$schema": "http://json-schema.org/draft-07/schema#", **schema})["passed"]
    with pytest.raises(feedback_lab.InputError, match="dependentRequired"):
        graded({"a": 1}, json_schema=schema)
