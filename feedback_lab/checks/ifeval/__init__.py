"""IFEval's 25 kinds of instruction, graded strictly. An instruction is {"kind": ..., its arguments}."""

import inspect
from collections.abc import Mapping
from functools import cache

from feedback_lab.checks.check import Check
from feedback_lab.checks.ifeval.language import as_language
from feedback_lab.checks.ifeval.rules import RULES
from feedback_lab.errors import InputError
from feedback_lab.support.values import Reader, as_choice, as_count, as_mapping, as_name, as_names, read, shown
from feedback_lab.types import Outcome, Task

Instruction = Mapping[str, object]


class IFEval(Check[Instruction]):
    def read(self, value: object) -> Instruction:
        # Hugging Face's copy lists every argument of every kind, with null for those that do not apply.
        given = {key: item for key, item in as_mapping(value).items() if item is not None}
        if "kind" not in given:
            raise InputError('needs a "kind", such as "punctuation:no_comma".')
        kind = as_choice(given.pop("kind"), tuple(RULES))
        names = _argument_names(kind)
        if given.keys() != set(names):
            raise InputError(f"{kind} takes {', '.join(names) or 'no arguments'}, but has {shown(list(given))}.")
        return {"kind": kind, **{name: read(f"{kind}: {name}", given[name], _reader(name)) for name in names}}

    def describe(self, value: Instruction) -> str:
        return RULES[str(value["kind"])].description.format_map(value)

    def default_id(self, value: Instruction) -> str:
        return str(value["kind"])

    def check(self, value: Instruction, answer: str, task: Task) -> Outcome:
        if not answer.strip():
            return Outcome(False, "is empty")
        arguments = {key: item for key, item in value.items() if key != "kind"}
        return Outcome(*RULES[str(value["kind"])].check(answer, **arguments))


@cache
def _argument_names(kind: str) -> list[str]:
    return list(inspect.signature(RULES[kind].check).parameters)[1:]


def _reader(name: str) -> Reader:
    if name.endswith("relation"):
        return lambda value: as_choice(value, ("less than", "at least"))
    if name.startswith(("num_", "nth_")) or name.endswith("frequency"):
        return as_count
    if name in ("keywords", "forbidden_words"):
        return as_names
    return as_language if name == "language" else as_name
