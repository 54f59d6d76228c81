"""Finds the places where feedback quotes a task's reference. A paraphrase is not found."""

import re

from feedback_lab.types import Task, as_text

HIDDEN = "[hidden]"

_WORD = re.compile(r"\w+")
_WORDS_IN_A_QUOTE = 5
_SHORTEST_TELLING = 3


def quotes(feedback: str, task: Task, answer: str) -> list[tuple[int, int]]:
    """The start and end of each. Words that the actor has seen or written already give nothing away."""
    reference = _WORD.findall((task.reference or "").casefold())
    if not reference:
        return []
    size = min(_WORDS_IN_A_QUOTE, len(reference))
    telling = {" ".join(reference[at : at + size]) for at in range(len(reference) - size + 1)}
    # A figure or a code can be the whole point of an answer.
    telling |= {word for word in reference if len(word) >= _SHORTEST_TELLING and any(map(str.isdigit, word))}
    seen = " ".join([as_text(task.messages), answer, *(each.description for each in task.requirements)])
    known = f" {' '.join(_WORD.findall(seen.casefold()))} "
    words, spans = list(_WORD.finditer(feedback)), list[tuple[int, int]]()
    for at in range(len(words)):
        for run in (words[at : at + size], words[at : at + 1]):
            text = " ".join(word[0] for word in run).casefold()
            if text in telling and (len(text) >= _SHORTEST_TELLING or text.isdigit()) and f" {text} " not in known:
                start, end = run[0].start(), run[-1].end()
                if spans and start <= spans[-1][1] + 1:
                    start, end = spans[-1][0], max(end, spans.pop()[1])
                spans.append((start, end))
                break
    return spans


def without_quotes(feedback: str, task: Task, answer: str) -> str:
    for start, end in reversed(quotes(feedback, task, answer)):
        feedback = f"{feedback[:start]}{HIDDEN}{feedback[end:]}"
    return feedback
