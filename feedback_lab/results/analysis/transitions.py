"""What changed between the attempts of one episode."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from feedback_lab.types import Attempt, Episode

RATES = ("regression", "repair", "unchanged", "fixed_but_broke", "first_repair", "first_breakage", "recited")

_NUMBERED = re.compile(r"(r|req|requirement|test|rubric|assert|criterion|c)?[-_ ]?\d+")
_WORD = re.compile(r"\w+")
_SHORTEST_TELLING_VALUE = 3


def until_solved(episode: Episode) -> Sequence[Attempt]:
    """The independent arm samples on after a pass, but a loop would have stopped there."""
    for number, attempt in enumerate(episode.attempts, 1):
        if attempt.passed:
            return episode.attempts[:number]
    return episode.attempts


def regressions(episode: Episode) -> Iterator[tuple[int, str]]:
    """Each attempt's number with a requirement that it broke."""
    for number, (before, after) in enumerate(pairwise(until_solved(episode)), 2):
        for name, satisfied in before.requirements.items():
            if satisfied and after.requirements.get(name) is False:
                yield number, name


def requirement_label(task: str, requirement: str) -> str:
    """An id that is only a number means something different in each task, so it is not pooled."""
    return f"{task}: {requirement}" if _is_numbered(requirement) else requirement


@lru_cache(maxsize=1024)
def _is_numbered(requirement: str) -> bool:
    return bool(_NUMBERED.fullmatch(requirement))


def rate_counts(attempts: Sequence[Attempt], rubric: Mapping[str, Sequence[str]]) -> list[int]:
    """A count and its denominator for each of RATES."""
    broke = held = fixed = open_ = unchanged = answers = traded = revisions = recited = messages = 0
    for before, after in pairwise(attempts):
        step = _step(before, after)
        broke, held, fixed, open_ = broke + step[0], held + step[1], fixed + step[2], open_ + step[3]
        revisions += bool(step[1] or step[3])
        traded += bool(step[0] and step[3] and step[2] == step[3])
        if before.answer is not None and after.answer is not None:
            answers += 1
            unchanged += "".join(before.answer.split()) == "".join(after.answer.split())
        if before.feedback and rubric:
            messages += 1
            recited += any(_recites(before.feedback, *rubric[name]) for name in before.requirements if name in rubric)
    best = _step(attempts[0], max(attempts[1:], key=lambda each: each.score)) if len(attempts) > 1 else (0,) * 4
    return [
        broke,
        held,
        fixed,
        open_,
        unchanged,
        answers,
        traded,
        revisions,
        *best[2:],
        *best[:2],
        recited,
        messages,
    ]


def _step(before: Attempt, after: Attempt) -> tuple[int, int, int, int]:
    """Requirements broken and those that had held, then those fixed and those that were open."""
    broke = held = fixed = open_ = 0
    for name, was in before.requirements.items():
        if (now := after.requirements.get(name)) is None:
            continue
        if was:
            held, broke = held + 1, broke + (not now)
        else:
            open_, fixed = open_ + 1, fixed + now
    return broke, held, fixed, open_


def _recites(feedback: str, description: str, expected: str = "") -> bool:
    text, value, runs = _spaced(feedback), _spaced(expected), _runs_of_three(description)
    if len(value.strip()) >= _SHORTEST_TELLING_VALUE and value in text:
        return True
    return 2 * sum(run in text for run in runs) > len(runs)


@lru_cache(maxsize=512)
def _spaced(text: str) -> str:
    """The text's words, each between spaces."""
    return f" {' '.join(_WORD.findall(text.lower()))} "


@lru_cache(maxsize=512)
def _runs_of_three(text: str) -> frozenset[str]:
    """A shorter text is one run."""
    words = _spaced(text).split()
    return frozenset(f" {' '.join(words[start : start + 3])} " for start in range(max(len(words) - 2, bool(words))))
