"""What changed between the attempts of one episode, and which requirements of different tasks to add up as one."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, get_args

from feedback_lab.analysis.schema import RateName
from feedback_lab.loop.attempts import revisions, until_solved
from feedback_lab.support.text import shortened, without_spaces
from feedback_lab.types import QUOTES_REFERENCE, Attempt, Episode

RATES: tuple[RateName, ...] = get_args(RateName)


_NUMBERED_ID = re.compile(r"(r|req|requirement|test|rubric|assert|criterion|c)?[-_ ]?\d+")
_WORD = re.compile(r"\w+")
_ASCII_GAPS = {code: " " for code in range(128) if not _WORD.match(chr(code))}
_SHORTEST_TELLING_VALUE = 3

WORDING_SHOWN = 60


def regressions(episode: Episode) -> Iterator[tuple[int, str]]:
    """Each attempt's number with a requirement that it broke."""
    for number, before, after in revisions(until_solved(episode)):
        for name, satisfied in before.requirements.items():
            if satisfied and after.requirements.get(name) is False:
                yield number, name


def relapses(attempts: Sequence[Attempt]) -> Iterator[tuple[int, str, int]]:
    """Each revision's number, a requirement that it broke, and the number of the revision that had repaired it."""
    repairs: dict[int, dict[str, int]] = {1: {}}
    for number, before, after in revisions(attempts):
        # A repair that a history discarded is not in the answer that was revised, so it cannot be undone.
        standing = repairs[number] = dict(repairs[after.revises or number - 1])
        for name, holds in after.requirements.items():
            if holds and before.requirements.get(name) is False:
                standing[name] = number
            elif not holds and name in standing:
                yield number, name, standing.pop(name)


class _Step(NamedTuple):
    """Of the requirements that held before a revision, those it broke. Of those that failed, those it fixed."""

    broke: int = 0
    held: int = 0
    fixed: int = 0
    failed: int = 0


def rate_counts(attempts: Sequence[Attempt], rubric: Mapping[str, Sequence[str]]) -> dict[RateName, tuple[int, int]]:
    """Each rate's count and denominator."""
    pairs = [(before, after) for _, before, after in revisions(attempts)]
    steps = [_step(before, after) for before, after in pairs]
    total = _Step(*map(sum, zip(*steps, strict=True)))
    traded = sum(bool(step.broke and step.failed and step.fixed == step.failed) for step in steps)
    repeated = [before == after for before, after in map(bare_answers, pairs) if None not in (before, after)]
    recited = messages = 0
    for before in attempts[:-1] if rubric else ():
        if before.feedback:
            messages += 1
            recited += QUOTES_REFERENCE in before.incidents or any(
                _recites(before.feedback, *rubric[name]) for name in before.requirements if name in rubric
            )
    best = _step(attempts[0], max(attempts[1:], key=lambda each: each.score)) if len(attempts) > 1 else _Step()
    undone = {(name, repair) for _, name, repair in relapses(attempts)} if total.fixed and len(steps) > 1 else ()
    return {
        "regression": (total.broke, total.held),
        "repair": (total.fixed, total.failed),
        "relapse": (len(undone), total.fixed),
        "unchanged": (sum(repeated), len(repeated)),
        "fixed_but_broke": (traded, sum(bool(step.held or step.failed) for step in steps)),
        "first_repair": (best.fixed, best.failed),
        "first_breakage": (best.broke, best.held),
        "recited": (recited, messages),
    }


def bare_answers(attempts: Sequence[Attempt]) -> list[bytes | None]:
    """For telling which are the same, whatever their white space."""
    return [None if each.answer is None else without_spaces(each.answer) for each in attempts]


def _step(before: Attempt, after: Attempt) -> _Step:
    broke = held = fixed = failed = 0
    for name, was in before.requirements.items():
        if (now := after.requirements.get(name)) is None:
            continue
        if was:
            held, broke = held + 1, broke + (not now)
        else:
            failed, fixed = failed + 1, fixed + now
    return _Step(broke, held, fixed, failed)


def _recites(feedback: str, description: str, expected: str = "") -> bool:
    text, value, runs = _spaced(feedback), _spaced(expected), _runs_of_three(description)
    if len(value.strip()) >= _SHORTEST_TELLING_VALUE and value in text:
        return True
    return 2 * sum(run in text for run in runs) > len(runs)


@lru_cache(maxsize=512)
def _spaced(text: str) -> str:
    """The text's words, each between spaces."""
    words = text.lower().translate(_ASCII_GAPS).split() if text.isascii() else _WORD.findall(text.lower())
    return f" {' '.join(words)} "


@lru_cache(maxsize=512)
def _runs_of_three(text: str) -> frozenset[str]:
    """A shorter text is one run."""
    words = _spaced(text).split()
    return frozenset(f" {' '.join(words[start : start + 3])} " for start in range(max(len(words) - 2, bool(words))))


class RequirementKey(NamedTuple):
    """An id that is only a number may mean something different in each task, so it comes with its wording and task."""

    id: str
    wording: str = ""
    task: str = ""


def requirement_key(episode: Episode, name: str) -> RequirementKey:
    return _key_by_name(name) or RequirementKey(name, next(iter(episode.rubric.get(name, ())), ""), episode.task)


@lru_cache(maxsize=1024)
def _key_by_name(name: str) -> RequirementKey | None:
    return None if _NUMBERED_ID.fullmatch(name) else RequirementKey(name)


def requirement_labels(keys: Iterable[RequirementKey]) -> dict[RequirementKey, str]:
    """Requirements with the same label are the same one."""
    distinct = set(keys)
    tasks = Counter((key.id, key.wording) for key in distinct)
    wordings = Counter(name for name, _ in tasks)

    def label(key: RequirementKey) -> str:
        if key.task and not (key.wording and tasks[key.id, key.wording] > 1):
            return f"{key.task}: {key.id}"
        return key.id if wordings[key.id] == 1 else f"{key.id} ({shortened(key.wording, WORDING_SHOWN)})"

    return {key: label(key) for key in distinct}
