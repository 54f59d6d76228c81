"""Checks on the answer's text: phrases, patterns and length."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Literal

from feedback_lab.checks.check import Check
from feedback_lab.checks.patterns import compile_pattern, search
from feedback_lab.checks.typography import as_plain_as, composed, with_twins
from feedback_lab.errors import InputError
from feedback_lab.protocols import GradingContext
from feedback_lab.support.text import plural
from feedback_lab.support.values import as_count, as_text
from feedback_lab.types import Outcome, Requirement, Task

# Chinese, Japanese, Thai, Lao, Tibetan, Burmese and Khmer put no spaces between words.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]")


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

    def check_requirement(self, requirement: Requirement, context: GradingContext) -> Outcome:
        value = requirement.value
        wanted, given = composed(value), composed(context.answer)
        if wanted in given or (not requirement.exact and wanted in (given := as_plain_as(wanted, given))):
            return _outcome(True, "contains {}", value)
        if wanted.casefold() in given.casefold():
            return _outcome(False, "has {} only with other capitals", value)
        return _outcome(False, "does not contain {}", value)


@lru_cache(maxsize=1024)
def _outcome(met: bool, wording: str, phrase: str) -> Outcome:
    return Outcome(met, wording.format(_quoted(phrase)))


class NotContains(_Phrase):
    def describe(self, value: str) -> str:
        return f'Does not contain "{value}"'

    def check_requirement(self, requirement: Requirement, context: GradingContext) -> Outcome:
        found = Contains().check_requirement(requirement, context)
        return Outcome(not found.met, found.detail)


class Equals(Contains):
    def describe(self, value: str) -> str:
        return f'Is exactly "{value}"'

    def needs_gold(self, requirement: Requirement, task: Task) -> bool:
        return requirement.weight >= 0

    def check_requirement(self, requirement: Requirement, context: GradingContext) -> Outcome:
        wanted, given = composed(requirement.value).strip(), composed(context.answer)
        given = given if requirement.exact else as_plain_as(wanted, given)
        return Outcome(wanted == given.strip(), f"is {_quoted(context.answer.strip())}")


class Regex(_Phrase):
    instant = False

    def read(self, value: object) -> str:
        compile_pattern(pattern := super().read(value))
        return pattern

    def describe(self, value: str) -> str:
        return f"Matches the regular expression {value}"

    def check_requirement(self, requirement: Requirement, context: GradingContext) -> Outcome:
        value, answer = requirement.value, context.answer
        plain = requirement.exact or answer.isascii()
        match = search(value, answer) if plain else search(with_twins(value), unicodedata.normalize("NFC", answer))
        return Outcome(True, f"matches at {_quoted(match[0])}") if match else Outcome(False, "has no match")


class Length(Check[int]):
    instant = True

    def __init__(self, relation: Literal["at least", "at most"], unit: Literal["word", "character"]) -> None:
        self.relation, self.unit = relation, unit

    def read(self, value: object) -> int:
        return as_count(value)

    def describe(self, value: int) -> str:
        return f"Has {self.relation} {plural(value, self.unit)}"

    def check(self, value: int, answer: str, task: Task) -> Outcome:
        count = len(answer.split() if self.unit == "word" else composed(answer).strip())
        met = count >= value if self.relation == "at least" else count <= value
        return Outcome(met, f"has {plural(count, self.unit)}")

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        answer = context.answer
        if self.unit == "word" and not answer.isascii() and len(_UNSPACED.findall(answer)) > 5 * len(answer.split()):
            await context.notes.warn(
                "words without spaces",
                f"{requirements[0].check} counts words by spaces, but an answer to task {context.task.id} is in a "
                "language written without them, so the count is far too low. Use max_chars or min_chars.",
            )
        return await super().grade(requirements, context)


def _quoted(text: str, most: int = 200) -> str:
    return f'"{text}"' if len(text) <= most else f'"{text[:most]}..."'
