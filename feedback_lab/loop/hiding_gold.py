"""Keeps a task's gold values from critics and histories, and so from the actor."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from feedback_lab.support.gold import gold_keys, gold_values, has_gold
from feedback_lab.types import Columns, Finding, Task, Verdict, as_text

HIDDEN = "[hidden]"
RIGHT_ANSWER = "Gives the right answer"

_WORD = re.compile(r"\w+")
_WORDS_IN_A_QUOTE = 5
_SHORTEST_TELLING = 3


def verdict_without_gold(verdict: Verdict, task: Task, answer: str) -> Verdict:
    """Of a check that needs the gold answer, only whether it passed. Even a hint would rest on that answer."""
    if not has_gold(task):
        return verdict
    findings: dict[str, Finding] = {}
    for finding in verdict.findings:
        check = task.requirement_of(finding.id)
        if check.gold:
            satisfied = finding.satisfied and findings.get(check.id, finding).satisfied
            findings[check.id] = Finding(check.id, RIGHT_ANSWER, satisfied, "", finding.weight, finding.critical)
        elif check.gold is None and check.check == "python":
            # A function can look the answer up where we cannot see it.
            description, detail = (without_quotes(text, task, answer) for text in (finding.description, finding.detail))
            findings[finding.id] = replace(finding, description=description, detail=detail)
        else:
            findings[finding.id] = finding
    from_gold = not task.workspace and any(each.gold for each in task.requirements)
    return replace(verdict, findings=tuple(findings.values()), output="" if from_gold else verdict.output)


def metadata_without_gold(task: Task) -> Mapping[str, Any]:
    gold = gold_keys(task)
    kept = {key: value for key, value in task.metadata.items() if key not in gold}
    return Columns(kept) if isinstance(task.metadata, Columns) else kept


def quotes(text: str, task: Task, answer: str) -> list[tuple[int, int]]:
    """The start and end of each quote of a gold value. A paraphrase is not found.

    Words that the actor has seen or written give nothing away. Nor does code, which shares much with any solution.
    """
    values = gold_values(task)
    if task.tests or task.workspace or not values:
        return []
    telling = {phrase for value in values for phrase in _telling_phrases(value)}
    in_feedback = (each.description for each in task.requirements if not (each.gold or each.held_out))
    known = f" {' '.join(_WORD.findall(' '.join([as_text(task.messages), answer, *in_feedback]).casefold()))} "
    words, spans = list(_WORD.finditer(text)), list[tuple[int, int]]()
    for at in range(len(words)):
        for run in (words[at : at + size] for size in range(_WORDS_IN_A_QUOTE, 0, -1)):
            phrase = " ".join(word[0] for word in run).casefold()
            if phrase in telling and f" {phrase} " not in known:
                start, end = run[0].start(), run[-1].end()
                if spans and start <= spans[-1][1] + 1:
                    start, end = spans[-1][0], max(end, spans.pop()[1])
                spans.append((start, end))
                break
    return spans


def _telling_phrases(value: str) -> set[str]:
    words = _WORD.findall(value.casefold())
    size = min(_WORDS_IN_A_QUOTE, len(words))
    runs = {" ".join(words[at : at + size]) for at in range(len(words) - size + 1)}
    # A figure or a code can be the whole point of an answer.
    figures = {word for word in words if len(word) >= _SHORTEST_TELLING and any(map(str.isdigit, word))}
    return {run for run in runs if len(run) >= _SHORTEST_TELLING or run.isdigit()} | figures


def strictly_without_quotes(text: str, task: Task, answer: str) -> str:
    """Also for code, which the loop lets pass."""
    return without_quotes(text, replace(task, tests="", workspace=None), f"{as_text(task.messages)}\n{answer}")


def without_quotes(text: str, task: Task, answer: str) -> str:
    for start, end in reversed(quotes(text, task, answer)):
        text = f"{text[:start]}{HIDDEN}{text[end:]}"
    return text
