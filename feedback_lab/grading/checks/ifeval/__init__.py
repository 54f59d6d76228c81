"""IFEval's 25 kinds of instruction, graded strictly. An instruction is {"kind": ..., its arguments}."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from feedback_lab.errors import InputError
from feedback_lab.grading.checks.ifeval.language import as_language
from feedback_lab.grading.checks.ifeval.rules import RULES
from feedback_lab.support.values import as_choice, as_count, as_mapping, as_name, as_names, shown
from feedback_lab.types import Outcome


def check_instruction(instruction: Mapping[str, Any], answer: str) -> Outcome:
    if not answer.strip():
        return Outcome(False, "is empty")
    arguments = {key: value for key, value in instruction.items() if key != "kind"}
    return Outcome(*RULES[instruction["kind"]].check(answer, **arguments))


def describe_instruction(instruction: Mapping[str, Any]) -> str:
    return RULES[instruction["kind"]].description.format_map(instruction)


def as_instruction(value: Any) -> dict[str, Any]:
    # Hugging Face's copy lists every argument of every kind, with null for those that do not apply.
    given = {key: item for key, item in as_mapping(value).items() if item is not None}
    if "kind" not in given:
        raise InputError('needs a "kind", such as "punctuation:no_comma".')
    kind = as_choice(given.pop("kind"), tuple(RULES))
    names = _argument_names(kind)
    if given.keys() != set(names):
        raise InputError(f"{kind} takes {', '.join(names) or 'no arguments'}, but has {shown(list(given))}.")
    instruction = {"kind": kind}
    for name in names:
        try:
            instruction[name] = _reader(name)(given[name])
        except InputError as error:
            raise InputError(f"{kind}: {name} {error}") from None
    return instruction


@cache
def _argument_names(kind: str) -> list[str]:
    return list(inspect.signature(RULES[kind].check).parameters)[1:]


def _reader(name: str) -> Callable[[Any], Any]:
    if name.endswith("relation"):
        return lambda value: as_choice(value, ("less than", "at least"))
    if name.startswith(("num_", "nth_")) or name.endswith("frequency"):
        return as_count
    if name in ("keywords", "forbidden_words"):
        return as_names
    return as_language if name == "language" else as_name
