"""Estimates, from words alone, whether a text speaks of a requirement. docs/failures.md says where it errs."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from feedback_lab.loop.wording import may_hold, plain, says_in_other_words, stems, task_stems, without_praise

Stems = frozenset[str]

NUMBERED_ID = re.compile(r"(r|req|requirement|test|rubric|assert|criterion|c)?[-_ ]?\d+")

_ENOUGH_SHARE = 0.3
"""Of the weight of a requirement's words, the share that one line must hold."""
_ENOUGH_SHARE_IF_CLOSEST = 0.15
"""Or this share, if no other requirement fits the line as well."""
_ENOUGH_WEIGHT = 2.5
"""Or this much weight, since a paraphrase of a long criterion keeps only a few of its words."""
_TASK_WORD = 0.4
"""The weight of a word that the task uses too, against 1 for a word of this requirement alone."""
_FEWEST_WORDS_OF_A_COMPLAINT = 2
_CODE = re.compile(r"assert\b|(async )?def |self\.assert|with pytest|matches the regular expression ")
_SENTENCE_END = re.compile(r"\n| (?<=[a-z]{2}[.!?] )")
_MARK = re.compile(r"\0(\d+)\0")


class Reading(NamedTuple):
    """A text's complaints."""

    quoted: Mapping[str, str]
    """By requirement, the description or the check's detail that the text repeats word for word."""
    lines: Sequence[str]
    """What else it says, a line or a sentence at a time."""


class Mentions:
    """For the requirements of one task."""

    def __init__(self, rubric: Mapping[str, Sequence[str]], names: Iterable[str], task: str) -> None:
        wordings = {name: (*rubric.get(name, ()), "", "") for name in names}
        self._descriptions = {name: plain(each[0]) for name, each in wordings.items()}
        self._expected = {name: plain(each[1]) for name, each in wordings.items()}
        self._described = _longest_first(self._descriptions.items())
        self._task = task

    def read(self, text: str, details: Iterable[tuple[str, str]]) -> Reading:
        """`details` has what the checks said of each requirement."""
        text, quotes = plain(text), list[tuple[str, list[str]]]()

        def mark(quote: str, names: list[str]) -> int:
            """A quote gives way to a mark, so that its words count neither as praise nor for another requirement."""
            nonlocal text
            text, times = _replace_whole(text, quote, f"\0{len(quotes)}\0")
            if times:
                quotes.append((quote, names))
            return times

        described = {name for quote, names in self._described if mark(quote, names) for name in names}
        for detail, names in _longest_first((name, plain(said)) for name, said in details):
            # A detail of one word, such as "failed", could be anyone's.
            telling = " " in detail or detail in text.split("\n")
            # Two checks may say the same, and then a copy belongs to the requirement that it follows.
            if telling and 0 < mark(detail, names) <= len(described.intersection(names)):
                quotes[-1] = detail, []
        text = "\n".join(without_praise(text))
        kept = (quotes[int(number)] for number in reversed(_MARK.findall(text)))
        quoted = {name: quote for quote, names in kept for name in names}
        return Reading(quoted, [line for line in _SENTENCE_END.split(_MARK.sub(" ", text)) if line.strip(" -")])

    def find(self, name: str, reading: Reading, wordings: Iterable[str] = ()) -> str | None:
        """The words with which the text raises this requirement. `wordings` are other ways to put its fault."""
        if name in reading.quoted:
            return reading.quoted[name]
        if not reading.lines:
            return None
        description = self._descriptions[name]
        known = [stems(description), *(stems(plain(each)) for each in wordings)]
        label = "" if NUMBERED_ID.fullmatch(name) else plain(name.rpartition("/")[2])
        telling = [stems(self._expected[name]), stems(label)]
        wanted = Stems().union(*known, *telling)
        for line in reading.lines:
            if (
                self._is_number_in(name, line)
                or (says_in_other_words(description, line) and stems(line))
                or (may_hold(line, wanted) and self._shares_enough(name, stems(line), known, telling))
            ):
                return line
        return None

    def could_hide_in(self, name: str, reading: Reading) -> bool:
        """Whether finding nothing shows nothing: prose can speak of a test, or of a bare id, in any words."""
        if self._descriptions[name] and not _CODE.match(self._descriptions[name]):
            return False
        return any(len(stems(line)) >= _FEWEST_WORDS_OF_A_COMPLAINT for line in reading.lines)

    def _shares_enough(self, name: str, said: Stems, wordings: Sequence[Stems], telling: Sequence[Stems]) -> bool:
        """Enough of one of `wordings` will do, or the whole of one of `telling`."""
        # A task often states its requirements, so its words are in doubt only in a line that is about its topic.
        doubtful = self._task_words if said & self._topic else frozenset()
        weight = partial(self._weight, name, doubtful)
        if any(words <= said and weight(words) >= 1 for words in telling):
            return True
        for words in wordings:
            if words.isdisjoint(said):
                continue
            found, whole = weight(words & said), weight(words)
            if found >= max(1, min(_ENOUGH_SHARE * whole, _ENOUGH_WEIGHT)):
                return True
            if found >= max(1, _ENOUGH_SHARE_IF_CLOSEST * whole) and all(
                self._weight(other, doubtful, its & said) < found for other, its in self._words.items() if other != name
            ):
                return True
            # Doubtful words are enough if they make most of the wording, and no other requirement has them.
            if found > whole / 2 and any(self._others_using(word, name) == 0 for word in words & said):
                return True
        return False

    @staticmethod
    def _is_number_in(name: str, line: str) -> bool:
        """Such as "r3"."""
        return name in line and bool(NUMBERED_ID.fullmatch(name)) and not name.isdigit() and _has_whole(line, name)

    def _weight(self, name: str, doubtful: Stems, words: Stems) -> float:
        """A word counts for less if the task or other requirements use it too."""
        # An exact sum, since the order of a set differs between processes.
        return math.fsum(
            (_TASK_WORD if word in doubtful else 1.0) / (1 + self._others_using(word, name)) ** 2 for word in words
        )

    def _others_using(self, word: str, name: str) -> int:
        return self._users[word] - (word in self._words[name])

    @cached_property
    def _words(self) -> dict[str, Stems]:
        return {name: stems(description) for name, description in self._descriptions.items()}

    @cached_property
    def _users(self) -> Counter[str]:
        return Counter(word for words in self._words.values() for word in words)

    @cached_property
    def _task_words(self) -> Stems:
        return task_stems(self._task)

    @cached_property
    def _topic(self) -> Stems:
        return self._task_words.difference(self._users)


def _longest_first(texts: Iterable[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    """Each text with the requirements that have it. One text may hold a shorter one."""
    names: dict[str, list[str]] = {}
    for name, text in texts:
        # A number alone could be taken for part of a mark.
        if text and not text.isdigit():
            names.setdefault(text, []).append(name)
    return sorted(names.items(), key=lambda pair: -len(pair[0]))


def _has_whole(text: str, quote: str) -> bool:
    return bool(_replace_whole(text, quote, "")[1])


def _replace_whole(text: str, quote: str, mark: str) -> tuple[str, int]:
    """Not within a longer word. It is quicker than compiling a pattern for each quote."""
    if quote not in text:
        return text, 0
    parts = text.split(quote)
    pieces, times = [parts[0]], 0
    for before, after in pairwise(parts):
        whole = not (_joined(before[-1:], quote[0]) or _joined(quote[-1], after[:1]))
        pieces += [mark if whole else quote, after]
        times += whole
    return "".join(pieces), times


def _joined(left: str, right: str) -> bool:
    return all(each.isascii() and (each.isalnum() or each == "_") for each in (left, right))
