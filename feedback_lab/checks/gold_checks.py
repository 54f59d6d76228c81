"""Finds the requirements that can be graded only with the right answer in hand."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from feedback_lab.checks.check import Kinds
from feedback_lab.support.code_names import Names, names_in
from feedback_lab.support.gold import gold_values, is_gold_name, reads_gold
from feedback_lab.types import Requirement, Task, as_text

_WORD = re.compile(r"\w+")
_MADE_UP = "zq made up qz"
_SHORTEST_TELLING = 3


def with_gold_marked(tasks: Sequence[Task], kinds: Kinds) -> list[Task]:
    """Fills in each requirement's `gold`, where the user has not set it."""
    names: dict[int, Names] = {}
    values = [[words for each in gold_values(task) if (words := _words(each)).strip()] for task in tasks]
    # A format check that lists every label is the same whatever the answer is, so it gives none away.
    answers_under: dict[str, set[str]] = {}
    for task, own in zip(tasks, values, strict=True):
        for requirement in task.requirements if own else ():
            answers_under.setdefault(_wording(requirement), set()).add(own[0])

    def code_reads_gold(requirement: Requirement, task: Task) -> bool:
        if not (code := kinds[requirement.check].code_given_the_task(requirement.value)):
            return False
        function, arguments = (code.func, code.keywords) if isinstance(code, partial) else (code, {})
        if id(function) not in names:
            names[id(function)] = names_in(function)
        own = names[id(function)]
        return reads_gold(own._replace(texts=own.texts.union(map(str, arguments.values()))), task)

    def marked(requirement: Requirement, task: Task, own: list[str]) -> Requirement:
        if requirement.gold is not None:
            return requirement
        value = requirement.value
        gold = isinstance(value, partial) and any(map(is_gold_name, value.keywords))
        if own and not gold:
            follows_the_answer = len(answers_under[_wording(requirement)]) == 1
            gold = (follows_the_answer and _quotes_gold(requirement, task, own)) or code_reads_gold(requirement, task)
        found = gold or kinds[requirement.check].needs_gold(requirement, task)
        return requirement if found is None else replace(requirement, gold=found)

    def marked_task(task: Task, own: list[str]) -> Task:
        requirements = tuple(marked(each, task, own) for each in task.requirements)
        unchanged = all(new is old for new, old in zip(requirements, task.requirements, strict=True))
        return task if unchanged else replace(task, requirements=requirements)

    return list(map(marked_task, tasks, values))


def with_made_up_gold(task: Task, kinds: Kinds, *, reference: bool) -> Task:
    """A live task as if it had the gold values that it had in the experiment, to see what would read them."""
    codes = filter(None, (kinds[each.check].code_given_the_task(each.value) for each in task.requirements))
    keys = {key: _MADE_UP for code in codes for key in names_in(code).texts if is_gold_name(key)}
    own = {key: value for key, value in task.metadata.items() if value != ""}
    return replace(task, reference=task.reference or (_MADE_UP if reference else None), metadata=keys | own)


def _wording(requirement: Requirement) -> str:
    """What it looks for. A number, such as a limit on length, says nothing of the answer."""
    value = requirement.value
    if isinstance(value, partial):
        return str(list(value.keywords.values()))
    return "" if callable(value) or isinstance(value, int) else f"{value} {requirement.description}"


def _quotes_gold(requirement: Requirement, task: Task, values: list[str]) -> bool:
    """It is a gold value, or holds one, or looks for one of its figures that the prompt does not give."""
    if task.tests or task.workspace or requirement.weight < 0:
        return False
    wording, prompt = _words(re.sub(r"\\[bBAZ]", " ", _wording(requirement))), _words(as_text(task.messages))
    whole = [each for each in values if len(each.strip()) >= _SHORTEST_TELLING or each.strip().isdigit()]
    figures = [f" {word} " for each in values for word in each.split() if word.isdigit()]
    in_a_phrase = requirement.check in ("contains", "regex") and any(f in wording and f not in prompt for f in figures)
    is_one = isinstance(requirement.value, str) and _words(requirement.value) in values
    return is_one or in_a_phrase or any(each in wording for each in whole)


def _words(value: object) -> str:
    return f" {' '.join(_WORD.findall(str(value).casefold()))} "
