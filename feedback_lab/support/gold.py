"""A task's gold values: its right answer, which an experiment has and production does not."""

import re

from feedback_lab.support.code_names import Names
from feedback_lab.types import Columns, Task, variable_name

HOLD_IT_OUT = (
    "Production has no gold answer. Give that requirement held_out = true, so that it is graded but does not stop "
    "the loop, and let a check that production has decide the pass."
)

_GOLD_NAME = re.compile(
    r"(\w+_)?(gold|golden|expected|ground_?truth)(_\w+)?|(ideal|correct)(_\w+)?|answer_key"
    r"|(gold|golden|expected|correct|reference)(answer|output|response|label|result)s?"
    r"|((reference|target|true|right|final)_)?(answer|label|solution|truth)s?"
    r"|(reference|target)(_(output|response|reply|text|value))?"
)


def is_gold_name(name: object) -> bool:
    return bool(_GOLD_NAME.fullmatch(variable_name(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name)))))


def gold_keys(task: Task) -> set[str]:
    """The keys of its metadata that hold one."""
    metadata = task.metadata
    if isinstance(metadata, Columns):
        return {key for key in metadata.holding_gold if metadata.get(key) not in ("", None)}
    answers = _answers(task) if metadata else []
    return {key for key, value in metadata.items() if is_gold_name(key) or str(value) in answers}


def _answers(task: Task) -> list[str]:
    exact = (each.value for each in task.requirements if each.check == "equals" and each.gold is not False)
    return list(filter(None, [task.reference, *exact]))


def gold_values(task: Task) -> list[str]:
    return [*_answers(task), *(str(task.metadata[key]) for key in sorted(gold_keys(task)))]


def has_gold(task: Task) -> bool:
    return bool(task.reference or gold_keys(task) or any(each.gold for each in task.requirements))


def reads_gold(names: Names, task: Task) -> bool:
    """Whether code or a template that mentions these names asks for a gold value that the task has."""
    if task.reference and ("reference" in names.attributes or "reference" in names.texts):
        return True
    keys = set(map(variable_name, gold_keys(task))) if "metadata" in names.attributes else set()
    return bool(keys) and not keys.isdisjoint(map(variable_name, names.texts))
