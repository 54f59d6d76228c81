"""Estimates, from words alone, whether a text speaks of a requirement. docs/failures.md says where it errs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from feedback_lab.loop.wording import clauses, ideas_demanded, ideas_voiced, plain, stems

_ENOUGH = 0.4
"""The share of a wording's weight that one passage must hold."""
_ENOUGH_WEIGHT = 3.0
"""Or this much weight, since a paraphrase of a long criterion keeps only a few of its words."""
_TASK_WORD = 0.35
"""The weight of a word that the task uses too, against 1 for a word of this requirement alone."""
_SHORTEST_QUOTE = 3
_NUMBER_ALONE = re.compile(r"(r|req|requirement|test|rubric|assert|criterion|c)?[-_ ]?\d+")


class Mentions:
    """For the requirements of one task."""

    def __init__(self, rubric: Mapping[str, Sequence[str]], names: Sequence[str], task: str) -> None:
        wordings = {name: (*rubric.get(name, ()), "", "") for name in names}
        self._descriptions = {name: plain(each[0]) for name, each in wordings.items()}
        self._expected = {name: plain(each[1]) for name, each in wordings.items()}
        self._task = task

    def is_described(self, name: str) -> bool:
        """With only an id to go by, finding nothing shows nothing."""
        return bool(self._descriptions[name])

    def passage(
        self, name: str, text: str, details: Mapping[str, str], *, praise_too: bool = False, also: Sequence[str] = ()
    ) -> str | None:
        """The part of `text` that finds fault with this requirement, if any.

        `details` is what the checks said, and `also` holds other wordings of the same complaint.
        """
        quoted, rest = self._without_quotes(text, praise_too)
        if name in quoted:
            return self._descriptions[name]
        # Two checks may say the same thing, so each quoted requirement accounts for one copy of its detail.
        for other in quoted:
            if said := plain(details.get(other, "")):
                rest = (
                    re.sub(r"\s+".join(map(re.escape, said.split())), "\n", rest, count=1)
                    if "\n" in said
                    else rest.replace(said, "\n", 1)
                )
        detail = plain(details.get(name, ""))
        if _holds(rest, detail):
            return detail
        for other, said in details.items():
            if other != name and len(said) > len(detail) // 2 and _holds(rest, said := plain(said)):
                rest = rest.replace(said, "\n")
        return next((line for line in rest.split("\n") if line and self._speaks_of(name, line, detail, also)), None)

    def _without_quotes(self, text: str, praise_too: bool) -> tuple[set[str], str]:
        """The requirements whose descriptions the text's complaints quote, and what else those complaints say."""
        text, names = plain(text), []
        # The longest first, since one description may hold another.
        for description in sorted(set(self._descriptions.values()), key=lambda each: (-len(each), each)):
            if _holds(text, description):
                # A description's own words, such as "is correct", must not read as praise.
                text = _whole(description).sub(f"\0{len(names)}\0", text)
                names.append([name for name, each in self._descriptions.items() if each == description])
        text = text if praise_too else "\n".join(_complaints(text))
        quoted = {name for number, same in enumerate(names) if f"\0{number}\0" in text for name in same}
        return quoted, re.sub(r"\0\d+\0", " ", text)

    def _speaks_of(self, name: str, line: str, detail: str, also: Sequence[str]) -> bool:
        description, said = self._descriptions[name], stems(line)
        if ideas_demanded(description) & ideas_voiced(line):
            return True
        if _holds(line, self._expected[name]) and self._weight(name, stems(self._expected[name])) > _TASK_WORD:
            return True
        if _NUMBER_ALONE.fullmatch(name):
            if not name.isdigit() and _whole(plain(name)).search(line):
                return True
        elif (label := stems(plain(name.rpartition("/")[2]))) <= said and self._weight(name, label) >= 1:
            return True
        for wording in (description, detail, *also):
            words = stems(wording)
            found, whole = self._weight(name, words & said), self._weight(name, words)
            if found and found >= min(_ENOUGH * whole, _ENOUGH_WEIGHT) and (found >= 1 or found > whole / 2):
                return True
        return False

    def _weight(self, name: str, words: frozenset[str]) -> float:
        """A word counts for less if the task or other requirements use it too."""
        own, total = self._words[name], 0.0
        for word in sorted(words):
            others = self._users[word] - (word in own)
            total += (_TASK_WORD if word in self._task_words else 1.0) / (1 + others) ** 2
        return total

    @cached_property
    def _words(self) -> dict[str, frozenset[str]]:
        return {name: stems(description) for name, description in self._descriptions.items()}

    @cached_property
    def _users(self) -> Counter[str]:
        return Counter(word for words in self._words.values() for word in words)

    @cached_property
    def _task_words(self) -> frozenset[str]:
        return stems(plain(self._task))


def _complaints(text: str) -> Iterator[str]:
    for line in clauses(text):
        yield "".join(clause for clause, praise in line if not praise)


def _holds(text: str, quote: str) -> bool:
    return len(quote) >= _SHORTEST_QUOTE and quote in text and bool(_whole(quote).search(text))


@lru_cache(maxsize=1024)
def _whole(quote: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9_]){re.escape(quote)}(?![a-z0-9_])")
