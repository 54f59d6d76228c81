"""Finds the requirements that can be graded only with the right answer in hand."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from feedback_lab.grading.check import Kinds
from feedback_lab.support.code_names import Names, names_in
from feedback_lab.support.gold import gold_keys, is_gold_name, reads_gold
from feedback_lab.types import Columns, Requirement, Task

_WORD = re.compile(r"\w+")
_MADE_UP = "zq made up qz"


def with_gold_marked(tasks: Iterable[Task], kinds: Kinds) -> list[Task]:
    """Fills in each requirement's `gold`, where the user has not set it."""
    names: dict[int, Names] = {}

    def code_reads_gold(requirement: Requirement, task: Task) -> bool:
        if code := kinds[requirement.check].code_given_the_task(requirement.value):
            function, arguments = (code.func, code.keywords) if isinstance(code, partial) else (code, {})
            if id(function) not in names:
                names[id(function)] = names_in(function)
            own = names[id(function)]
            return reads_gold(own._replace(texts=own.texts.union(map(str, arguments.values()))), task)
        return False

    def marked(requirement: Requirement, task: Task, values: list[str]) -> Requirement:
        if requirement.gold is not None:
            return requirement
        gold = _holds_gold(requirement, task, values) or (bool(values) and code_reads_gold(requirement, task))
        found = gold or kinds[requirement.check].needs_gold(requirement, task)
        return requirement if found is None else replace(requirement, gold=found)

    def marked_task(task: Task) -> Task:
        values = [_words(each) for each in (task.reference, *map(task.metadata.get, gold_keys(task))) if each]
        requirements = tuple(marked(each, task, values) for each in task.requirements)
        unchanged = all(new is old for new, old in zip(requirements, task.requirements, strict=True))
        return task if unchanged else replace(task, requirements=requirements)

    return list(map(marked_task, tasks))


def with_made_up_gold(task: Task, kinds: Kinds, *, reference: bool) -> Task:
    """A live task as if it had the gold values that it had in the experiment, to see what would read them."""
    codes = filter(None, (kinds[each.check].code_given_the_task(each.value) for each in task.requirements))
    keys = {key: _MADE_UP for code in codes for key in names_in(code).texts if is_gold_name(key)}
    own = {key: value for key, value in task.metadata.items() if value != ""}
    return replace(task, reference=task.reference or (_MADE_UP if reference else None), metadata=keys | own)


def _holds_gold(requirement: Requirement, task: Task, values: list[str]) -> bool:
    value = requirement.value
    if isinstance(value, partial):
        return any(is_gold_name(name) or _words(given) in values for name, given in value.keywords.items())
    if not (values and isinstance(value, str)) or task.tests or task.workspace:
        return False
    # A table's templates show exactly where its gold columns go. Elsewhere, "2" in a criterion may be the answer.
    if isinstance(task.metadata, Columns):
        return _words(value) in values
    text = _words(re.sub(r"\\[bBAZ]", " ", f"{value} {requirement.description}"))
    return any(each.strip() and each in text for each in values)


def _words(value: object) -> str:
    return f" {' '.join(_WORD.findall(str(value).casefold()))} "
