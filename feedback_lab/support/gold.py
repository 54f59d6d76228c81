"""A task's gold values: its right answer, which an experiment has and production does not."""

import re

from feedback_lab.support.code_names import Names
from feedback_lab.types import Columns, Task, variable_name

HOLD_IT_OUT = (
    "Production has no gold answer. Give that requirement held_out = true, so that it is graded but does not stop "
    "the loop, and let a check that production has decide the pass."
)

_GOLD_NAME = re.compile(
    r"(gold|golden|expected|ideal|correct|ground_?truth)(_\w+)?"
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
    return {key for key, value in metadata.items() if is_gold_name(key) or (task.reference and value == task.reference)}


def has_gold(task: Task) -> bool:
    return bool(task.reference or gold_keys(task) or any(each.gold for each in task.requirements))


def reads_gold(names: Names, task: Task) -> bool:
    """Whether code or a template that mentions these names asks for a gold value that the task has."""
    if task.reference and ("reference" in names.attributes or "reference" in names.texts):
        return True
    keys = set(map(variable_name, gold_keys(task))) if "metadata" in names.attributes else set()
    return bool(keys) and not keys.isdisjoint(map(variable_name, names.texts))
