"""The checks that need neither a model nor a sandbox."""

import inspect
import json
import re
import unicodedata
from collections.abc import Callable
from typing import Any, NoReturn

from feedback_lab.errors import EpisodeError
from feedback_lab.grading.checks.ifeval import check_instruction
from feedback_lab.grading.patterns import search
from feedback_lab.support.plugins import describe_exception
from feedback_lab.support.text import plural
from feedback_lab.support.values import as_model_text, shown
from feedback_lab.types import Outcome, Requirement, Task

MAX_DETAIL = 500

_FENCED = re.compile(r"^[ \t]*```[ \t]*([\w+-]*)[ \t\r]*\n(.*?)(?:```[ \t\r]*$|\Z)", re.DOTALL | re.MULTILINE)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def run_check(requirement: Requirement, answer: str, task: Task) -> Outcome:
    """Whether `answer` meets the check, whatever its weight. Raises EpisodeError if the check cannot tell."""
    if requirement.check == "python":
        outcome = _python(requirement.value, answer, task)
    else:
        outcome = _CHECKS[requirement.check](requirement.value, answer)
    detail = as_model_text(outcome.detail)
    return Outcome(outcome.met, detail if len(detail) <= MAX_DETAIL else f"{detail[: MAX_DETAIL - 3]}...")


def quoted(text: str, most: int = 200) -> str:
    return f'"{text}"' if len(text) <= most else f'"{text[:most]}..."'


def function_name(function: Callable[..., Any]) -> str:
    inner = getattr(function, "func", function)
    return str(getattr(inner, "__name__", type(inner).__name__))


def argument_count(function: Callable[..., Any]) -> int | None:
    """1 for f(answer), 2 for f(answer, task), None if it can be called in neither way."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return 1
    # An optional second parameter is the function's own setting, unless its name asks for the task.
    wants_task = list(signature.parameters)[1:2] == ["task"]
    for count in (2, 1) if wants_task else (1, 2):
        try:
            signature.bind(*[None] * count)
        except TypeError:
            continue
        return count
    return None


def _canonical(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n")


def _contains(text: str, answer: str) -> Outcome:
    wanted, given = _canonical(text), _canonical(answer)
    if wanted in given:
        return Outcome(True, f"contains {quoted(text)}")
    if wanted.casefold() in given.casefold():
        return Outcome(False, f"has {quoted(text)} only with other capitals")
    return Outcome(False, f"does not contain {quoted(text)}")


def _not_contains(text: str, answer: str) -> Outcome:
    found = _contains(text, answer)
    return Outcome(not found.met, found.detail)


def _equals(text: str, answer: str) -> Outcome:
    return Outcome(_canonical(answer).strip() == _canonical(text).strip(), f"is {quoted(answer.strip())}")


def _regex(pattern: str, answer: str) -> Outcome:
    match = search(pattern, answer)
    return Outcome(True, f"matches at {quoted(match[0])}") if match else Outcome(False, "has no match")


def _min_words(least: int, answer: str) -> Outcome:
    count = len(answer.split())
    return Outcome(count >= least, f"has {plural(count, 'word')}")


def _max_words(most: int, answer: str) -> Outcome:
    count = len(answer.split())
    return Outcome(count <= most, f"has {plural(count, 'word')}")


def _json_schema(schema: Any, answer: str) -> Outcome:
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
    faults = schema_faults(schema, instance, most=3)
    return Outcome(not faults, "; ".join(faults) or "fits the schema")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def _python(function: Callable[..., Any], answer: str, task: Task) -> Outcome:
    name = function_name(function)
    try:
        result = function(answer, task) if argument_count(function) == 2 else function(answer)
    except AssertionError as error:
        return Outcome(False, _ADDRESS.sub("", str(error)))
    except (Exception, SystemExit) as error:
        raise EpisodeError(f"the check {name} raised {describe_exception(error)}") from error
    met, detail = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
    is_numpy_bool = type(met).__module__ == "numpy" and type(met).__name__ == "bool"
    if not (isinstance(met, bool) or is_numpy_bool) or not isinstance(detail, str):
        raise EpisodeError(f"the check {name} returned {shown(result)}. Return True, False, or a pair: (False, 'why').")
    return Outcome(bool(met), _ADDRESS.sub("", detail))


_CHECKS: dict[str, Callable[[Any, str], Outcome]] = {
    "contains": _contains,
    "not_contains": _not_contains,
    "equals": _equals,
    "regex": _regex,
    "min_words": _min_words,
    "max_words": _max_words,
    "json_schema": _json_schema,
    "ifeval": check_instruction,
}
