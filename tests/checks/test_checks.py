import socket
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import feedback_lab
from feedback_lab.checks import patterns
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.tasks import load_tasks
from helpers.lab import run_check

PERSON = {"type": "object", "required": ["age"], "properties": {"age": {"type": "integer"}}}
CODES = {"patternProperties": {"^x": {"type": "integer"}}, "additionalProperties": False}


def check(answer, **requirement):
    [task] = load_tasks([{"id": "t", "prompt": "p", "requirements": [requirement]}], Path()).tasks
    return run_check(task.requirements[0], answer, task)


@pytest.mark.parametrize(
    ("requirement", "answer", "met", "detail"),
    [
        ({"contains": "30 days"}, "In 30 days.", True, 'contains "30 days"'),
        ({"contains": "30 days"}, "In 30 Days.", False, "only with other capitals"),
        ({"contains": "café"}, "cafe\u0301", True, "contains"),
        ({"contains": "x", "weight": -1}, "x", True, "contains"),
        ({"not_contains": "sure"}, "I am sure", False, 'contains "sure"'),
        ({"not_contains": "sure"}, "Perhaps", True, "does not contain"),
        ({"equals": 42}, " 42\n", True, 'is "42"'),
        ({"equals": "42"}, "42.", False, 'is "42."'),
        ({"regex": r"#\d{3}\b"}, "Ticket #123 is open", True, '"#123"'),
        ({"regex": "^b"}, "a\nb", False, "no match"),
        ({"min_words": 3}, "one\ntwo  three", True, "has 3 words"),
        ({"min_words": 2}, "well-known", False, "has 1 word"),
        ({"max_words": 2}, "a b", True, "has 2 words"),
        ({"max_words": 2}, "a b c", False, "has 3 words"),
        ({"json_schema": PERSON}, '{"age": 3}', True, "fits"),
        ({"json_schema": PERSON}, 'Here:\r\n```JSON\r\n{"age": 3}\r\n```\r\nDone.', True, "fits"),
        ({"json_schema": PERSON}, '```json {"age": 3}```', True, "fits"),
        ({"json_schema": PERSON}, '```\n{"age": 3}\n```\nNow:\n```\n{}\n```', False, "'age' is a required"),
        ({"json_schema": PERSON}, '{"age": "3"}', False, "$.age: '3' is not of type 'integer'"),
        ({"json_schema": PERSON}, "", False, "not valid JSON"),
        ({"json_schema": {"type": "number"}}, "NaN", False, "not valid JSON"),
        ({"json_schema": {"$ref": "#/$defs/p", "$defs": {"p": PERSON}}}, "{}", False, "required"),
        ({"json_schema": CODES}, '{"x1": 1}', True, "fits"),
        ({"json_schema": CODES}, '{"x1": "a"}', False, "integer"),
        ({"json_schema": CODES}, '{"y": 1}', False, "'y' is not allowed"),
        ({"json_schema": {"additionalProperties": {"pattern": "^a"}}}, '{"k": "b"}', False, "does not match"),
    ],
)
def test_verdict_and_detail(requirement, answer, met, detail):
    outcome = check(answer, **requirement)
    assert outcome.met is met
    assert detail in outcome.detail


@pytest.mark.parametrize(
    "requirement",
    [{"equals": "a"}, {"regex": ".+"}, {"json_schema": PERSON}, {"python": lambda answer: (False, answer)}],
)
def test_details_are_bounded(lab, requirement):
    task = {"id": "t", "prompt": "Go.", "requirements": [{"id": "it", **requirement}]}
    result = feedback_lab.run(feedback_lab.Experiment([task], [lambda m: f'"{"x" * 100_000}"'], k=1))
    assert 0 < len(result.rows("attempts")[0]["details"]["it"]) <= 500


def test_json_too_deep_to_read_fails():
    assert not check("[" * 100_000, json_schema={"type": "array"}).met


SLOW, BAIT = "^(a|aa)+$", f'"{"a" * 80}!"'
DRAFT_7 = "http://json-schema.org/draft-07/schema#"


@pytest.mark.parametrize(
    ("requirement", "answer"),
    [
        ({"regex": SLOW}, BAIT[1:]),
        ({"json_schema": {"pattern": SLOW}}, BAIT),
        ({"json_schema": {"$schema": DRAFT_7, "pattern": SLOW, "items": {"$ref": "#"}}}, f"[{BAIT}]"),
        ({"json_schema": {"additionalProperties": False, "patternProperties": {SLOW: {}}}}, f"{{{BAIT}: 1}}"),
    ],
)
def test_a_pathological_pattern_is_an_error_not_a_verdict(monkeypatch, requirement, answer):
    monkeypatch.setattr(patterns, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(EpisodeError, match="did not finish"):
        check(answer, **requirement)


def test_a_remote_reference_is_refused_without_a_connection():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(InputError, match="Nothing is downloaded"):
            check("[1]", json_schema={"items": {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/s.json"}})
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_schema_that_refers_to_itself_for_ever_is_an_error():
    with pytest.raises(EpisodeError, match="could not be applied"):
        check("1", json_schema={"$ref": "#"})


def asserts(answer):
    raise AssertionError(f"got {object()}")


def shorter(answer, most=3):
    return len(answer) < most


@pytest.mark.parametrize(
    ("function", "met", "detail"),
    [
        (lambda answer: answer == "hi", True, ""),
        (lambda answer, task: (False, f"{task.id}: {answer}"), False, "t: hi"),
        (lambda answer, task=None: task is not None, True, ""),
        (lambda answer: np.float64(1) > 2, False, ""),
        (shorter, True, ""),
        (partial(shorter, most=1), False, ""),
        (asserts, False, "got <object object>"),
    ],
)
def test_python_checks(function, met, detail):
    outcome = check("hi", python=function)
    assert (outcome.met, outcome.detail) == (met, detail)


@pytest.mark.parametrize("result", ["false", 1, None, [False], ("no", "why"), (True, 3), KeyError(), SystemExit(0)])
def test_any_other_result_is_an_error_that_names_the_function(result):
    def my_check(answer):
        if isinstance(result, BaseException):
            raise result
        return result

    with pytest.raises(EpisodeError, match="my_check"):
        check("hi", python=my_check)
