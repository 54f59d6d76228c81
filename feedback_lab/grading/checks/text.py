"""Checks on the answer's text: phrases, patterns and the number of words."""

import unicodedata
from typing import ClassVar

from feedback_lab.errors import InputError
from feedback_lab.grading.check import Check
from feedback_lab.grading.patterns import compile_pattern, search
from feedback_lab.support.text import plural
from feedback_lab.support.values import as_count, as_text
from feedback_lab.types import Outcome, Task


class _Phrase(Check[str]):
    instant: ClassVar[bool] = True

    def read(self, value: object) -> str:
        if isinstance(value, list):
            raise InputError("takes one text. Write a requirement for each, or quote text that starts with [.")
        if not (text := as_text(value)):
            raise InputError("is empty, so every answer would get the same verdict. Fill it in.")
        return text


class Contains(_Phrase):
    def describe(self, value: str) -> str:
        return f'Contains "{value}"'

    def expected(self, value: str) -> str:
        return value

    def check(self, value: str, answer: str, task: Task) -> Outcome:
        wanted, given = _canonical(value), _canonical(answer)
        if wanted in given:
            return Outcome(True, f"contains {_quoted(value)}")
        if wanted.casefold() in given.casefold():
            return Outcome(False, f"has {_quoted(value)} only with other capitals")
        return Outcome(False, f"does not contain {_quoted(value)}")


class NotContains(_Phrase):
    def describe(self, value: str) -> str:
        return f'Does not contain "{value}"'

    def check(self, value: str, answer: str, task: Task) -> Outcome:
        found = Contains().check(value, answer, task)
        return Outcome(not found.met, found.detail)


class Equals(Contains):
    def describe(self, value: str) -> str:
        return f'Is exactly "{value}"'

    def check(self, value: str, answer: str, task: Task) -> Outcome:
        return Outcome(_canonical(answer).strip() == _canonical(value).strip(), f"is {_quoted(answer.strip())}")


class Regex(_Phrase):
    instant = False

    def read(self, value: object) -> str:
        compile_pattern(pattern := super().read(value))
        return pattern

    def describe(self, value: str) -> str:
        return f"Matches the regular expression {value}"

    def check(self, value: str, answer: str, task: Task) -> Outcome:
        match = search(value, answer)
        return Outcome(True, f"matches at {_quoted(match[0])}") if match else Outcome(False, "has no match")


class _WordCount(Check[int]):
    instant = True
    relation: ClassVar[str]

    def read(self, value: object) -> int:
        return as_count(value)

    def describe(self, value: int) -> str:
        return f"Has {self.relation} {plural(value, 'word')}"

    def check(self, value: int, answer: str, task: Task) -> Outcome:
        count = len(answer.split())
        return Outcome(
            count >= value if self.relation == "at least" else count <= value, f"has {plural(count, 'word')}"
        )


class MinWords(_WordCount):
    relation = "at least"


class MaxWords(_WordCount):
    relation = "at most"


def _quoted(text: str, most: int = 200) -> str:
    return f'"{text}"' if len(text) <= most else f'"{text[:most]}..."'


def _canonical(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n")
