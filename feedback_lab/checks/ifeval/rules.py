"""What each kind of instruction demands. Kinds and argument names are IFEval's, spelling included."""

import inspect
import json
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from feedback_lab.checks.ifeval.segments import count_sentences, detect_language, language_profiles, split_words
from feedback_lab.errors import InputError
from feedback_lab.support.text import plural
from feedback_lab.support.values import Reader, as_choice, as_count, as_name, as_names, read, shown

Result = tuple[bool, str]

_FIXED_ANSWERS = ("My answer is yes.", "My answer is no.", "My answer is maybe.")
_POSTSCRIPTS = {"P.S.": r"p\.\s?s\.", "P.P.S": r"p\.\s?p\.\s?s"}


class Rule(NamedTuple):
    check: Callable[..., Result]
    description: str
    arguments: list[str]


RULES: dict[str, Rule] = {}


def _rule(kind: str, description: str) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    def register(check: Callable[..., Result]) -> Callable[..., Result]:
        RULES[kind] = Rule(check, description, list(inspect.signature(check).parameters)[1:])
        return check

    return register


def read_instruction(value: Mapping[str, object]) -> Mapping[str, object]:
    # Hugging Face's copy lists every argument of every kind, with null for those that do not apply.
    given = {key: item for key, item in value.items() if item is not None}
    if "kind" not in given:
        raise InputError('needs a "kind", such as "punctuation:no_comma".')
    kind = as_choice(given.pop("kind"), tuple(RULES))
    if given.keys() != set(names := RULES[kind].arguments):
        raise InputError(f"{kind} takes {', '.join(names) or 'no arguments'}, but has {shown(list(given))}.")
    return {"kind": kind, **{name: read(f"{kind}: {name}", given[name], _reader(name)) for name in names}}


def _reader(argument: str) -> Reader:
    if argument.endswith("relation"):
        return lambda value: as_choice(value, ("less than", "at least"))
    if argument == "language":
        return lambda value: as_choice(value, [profile.name for profile in language_profiles()])
    if argument.startswith(("num_", "nth_")) or argument.endswith("frequency"):
        return as_count
    return as_names if argument in ("keywords", "forbidden_words") else as_name


def _compare(count: int, relation: str, bound: int, noun: str) -> Result:
    met = {"less than": count < bound, "at least": count >= bound, "exactly": count == bound}[relation]
    return met, f"has {plural(count, noun)}"


def _occurrences(text: str, answer: str) -> int:
    return len(re.findall(re.escape(text), answer, re.IGNORECASE))


def _divide(answer: str, divider: str) -> list[str] | None:
    """The parts between dividers, or None if two dividers have nothing between them."""
    parts = [part.strip() for part in answer.split(divider)]
    return [part for part in parts if part] if all(parts[1:-1]) else None


@_rule("keywords:existence", "Includes the keywords {keywords}")
def _keywords(answer: str, keywords: list[str]) -> Result:
    missing = [keyword for keyword in keywords if not _occurrences(keyword, answer)]
    return not missing, f"lacks {', '.join(missing)}" if missing else "has every keyword"


@_rule("keywords:frequency", 'Has "{keyword}" {relation} {frequency} times')
def _keyword_frequency(answer: str, keyword: str, relation: str, frequency: int) -> Result:
    return _compare(_occurrences(keyword, answer), relation, frequency, "occurrence")


@_rule("keywords:forbidden_words", "Uses none of the words {forbidden_words}")
def _forbidden_words(answer: str, forbidden_words: list[str]) -> Result:
    used = [word for word in forbidden_words if re.search(rf"\b{re.escape(word)}\b", answer, re.IGNORECASE)]
    return not used, f"uses {', '.join(used) or 'none of them'}"


@_rule("keywords:letter_frequency", 'Has the character "{letter}" {let_relation} {let_frequency} times')
def _letter_frequency(answer: str, letter: str, let_relation: str, let_frequency: int) -> Result:
    return _compare(answer.lower().count(letter.lower()), let_relation, let_frequency, "occurrence")


@_rule("language:response_language", 'Is wholly in the language whose code is "{language}"')
def _language(answer: str, language: str) -> Result:
    found = detect_language(answer)
    # IFEval counts text in no detectable language as following the instruction.
    return found in (language, None), f"reads as the language {found!r}" if found else "has no language"


@_rule("length_constraints:number_sentences", "Has {relation} {num_sentences} sentences")
def _sentences(answer: str, relation: str, num_sentences: int) -> Result:
    return _compare(count_sentences(answer), relation, num_sentences, "sentence")


@_rule("length_constraints:number_words", "Has {relation} {num_words} words")
def _words(answer: str, relation: str, num_words: int) -> Result:
    return _compare(len(re.findall(r"\w+", answer)), relation, num_words, "word")


@_rule("length_constraints:number_paragraphs", "Has exactly {num_paragraphs} paragraphs, divided by ***")
def _paragraphs(answer: str, num_paragraphs: int) -> Result:
    parts = _divide(answer, "***")
    if parts is None:
        return False, "has an empty paragraph"
    return _compare(len(parts), "exactly", num_paragraphs, "paragraph")


@_rule(
    "length_constraints:nth_paragraph_first_word",
    "Has exactly {num_paragraphs} paragraphs, divided by blank lines, and starts paragraph "
    '{nth_paragraph} with "{first_word}"',
)
def _paragraph_start(answer: str, num_paragraphs: int, nth_paragraph: int, first_word: str) -> Result:
    # An empty paragraph is not counted, but it does take up a position.
    parts = [part.split() for part in answer.split("\n\n")]
    count = sum(map(bool, parts))
    if count != num_paragraphs or not 1 <= nth_paragraph <= count:
        return False, f"has {plural(count, 'paragraph')}"
    opening = "".join(parts[nth_paragraph - 1][:1]).lstrip("'").lstrip('"')
    word = re.split(r"""[.,?!'"]""", opening)[0]
    return word.lower() == first_word.lower(), f"starts paragraph {nth_paragraph} with {word[:50]!r}"


@_rule("detectable_content:number_placeholders", "Has at least {num_placeholders} placeholders in square brackets")
def _placeholders(answer: str, num_placeholders: int) -> Result:
    count = sum("[" in part for line in answer.split("\n") for part in line.split("]")[:-1])
    return _compare(count, "at least", num_placeholders, "placeholder")


@_rule("detectable_content:postscript", 'Has a postscript marked "{postscript_marker}"')
def _postscript(answer: str, postscript_marker: str) -> Result:
    pattern = _POSTSCRIPTS.get(postscript_marker) or re.escape(postscript_marker.lower())
    found = bool(re.search(pattern, answer.lower()))
    return found, "has the postscript" if found else "has no such postscript"


@_rule("detectable_format:number_bullet_lists", "Has exactly {num_bullets} Markdown bullet points")
def _bullets(answer: str, num_bullets: int) -> Result:
    # A "---" rule and a line in *italics* count too, as they do in IFEval's grader.
    count = sum(len(re.findall(rf"(?m)^[^\S\n]*{mark}.*", answer)) for mark in (r"\*[^*]", "-"))
    return _compare(count, "exactly", num_bullets, "bullet point")


@_rule("detectable_format:constrained_response", f"Says one of {list(_FIXED_ANSWERS)}")
def _fixed_answer(answer: str) -> Result:
    found = any(option in answer for option in _FIXED_ANSWERS)
    return found, f"has {'one' if found else 'none'} of the phrases"


@_rule(
    "detectable_format:number_highlighted_sections", "Has at least {num_highlights} passages *highlighted* in Markdown"
)
def _highlights(answer: str, num_highlights: int) -> Result:
    spans = [span for mark in (r"\*", r"\*\*") for span in re.findall(rf"{mark}([^*\n]*){mark}", answer)]
    return _compare(sum(bool(span.strip()) for span in spans), "at least", num_highlights, "highlight")


@_rule(
    "detectable_format:multiple_sections",
    'Has at least {num_sections} sections, marked "{section_spliter} 1" and so on',
)
def _sections(answer: str, section_spliter: str, num_sections: int) -> Result:
    count = len(re.findall(rf"{re.escape(section_spliter)}\s?\d+", answer))
    return _compare(count, "at least", num_sections, "section")


@_rule("detectable_format:json_format", "Is JSON and nothing else, with or without a code fence")
def _json(answer: str) -> Result:
    try:
        json.loads(re.sub(r"\A```(?:json|Json|JSON)?|```\Z", "", answer.strip()).strip())
    except (ValueError, RecursionError):
        return False, "is not valid JSON"
    return True, "is valid JSON"


@_rule("detectable_format:title", "Has a title written <<like this>>")
def _title(answer: str) -> Result:
    inner = (line.partition("<<")[2].rpartition(">>")[0] for line in answer.split("\n"))
    found = any(title.lstrip("<").rstrip(">").strip() for title in inner)
    return found, "has a title" if found else "has no such title"


@_rule("combination:two_responses", "Gives two different responses, divided by ******")
def _two_responses(answer: str) -> Result:
    parts = _divide(answer, "******")
    if parts is None:
        return False, "has an empty response"
    if len(parts) == 2 and parts[0] == parts[1]:
        return False, "has the same response twice"
    return _compare(len(parts), "exactly", 2, "response")


@_rule("combination:repeat_prompt", 'Starts with the request itself: "{prompt_to_repeat}"')
def _repeats_prompt(answer: str, prompt_to_repeat: str) -> Result:
    text = answer.strip()
    return text.lower().startswith(prompt_to_repeat.lower()), f"starts with {text[:80]!r}"


@_rule("startend:end_checker", 'Ends with "{end_phrase}"')
def _ending(answer: str, end_phrase: str) -> Result:
    text = answer.strip().strip('"')
    return text.lower().endswith(end_phrase.lower()), f"ends with {text[-80:]!r}"


@_rule("startend:quotation", "Starts and ends with a straight double quote")
def _quotation(answer: str) -> Result:
    text = answer.strip()
    return len(text) > 1 and text[0] == text[-1] == '"', f"starts with {text[0]!r} and ends with {text[-1]!r}"


@_rule("change_case:capital_word_frequency", "Has {capital_relation} {capital_frequency} words written all in capitals")
def _capital_words(answer: str, capital_relation: str, capital_frequency: int) -> Result:
    count = sum(word.isupper() for word in split_words(answer))
    return _compare(count, capital_relation, capital_frequency, "all-capital word")


@_rule("change_case:english_capital", "Is in English, all in capitals")
def _english_capitals(answer: str) -> Result:
    return _language(answer, "en") if answer.isupper() else (False, "is not all in capitals")


@_rule("change_case:english_lowercase", "Is in English, all in lowercase")
def _english_lowercase(answer: str) -> Result:
    return _language(answer, "en") if answer.islower() else (False, "is not all in lowercase")


@_rule("punctuation:no_comma", "Has no comma")
def _no_comma(answer: str) -> Result:
    return _compare(answer.count(","), "exactly", 0, "comma")
