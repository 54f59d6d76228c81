"""A text's sentences, words and language, as IFEval's grader finds them, but without NLTK's trained model."""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

# The last word of a possible sentence, its end mark, and the start of what follows.
_STOP = re.compile(
    r"""(?<![\w.'’-])(?P<word>[\w.'’-]*?)(?P<mark>\.++|[?!]++)
        (?: ["')\]}]++ (?=\s*+[^.]) | (?=[;*:@({\[]) | (?=\s++(?P<next>\w+|\S)) )""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"mrs?|ms|dr|prof|st|jr|sr|vs|inc|ltd|co|corp|gen|sen|rep|col|lt|ft|ave|ph\.d"
    r"|jan|feb|aug|sept?|oct|nov|dec|[ap]\.m|u\.[skn]|u\.s\.a|d\.c|l\.a|n\.y"
)
_OPENER = re.compile(r"The|This|These|It|He|They|In|If|But|However|Yet|So|Some|Many|Most|There|When|While|I")
_NUMBER = re.compile(r"-?\.?\d[\d.-]*")
_WORD_BREAK = re.compile(r"""[\s;@#$%&?!*()\[\]{}<>"`«»“”\u2018’„]+|--|\.{2,}|[,:](?!\d)""")
_CLITIC = re.compile(r"(?<=[^'])(n't|'(?:s|m|d|ll|re|ve))\.?$", re.IGNORECASE)
_LONG_RUN = re.compile(r"([\w.'’-]{40})[\w.'’-]+(?=[\w.'’-]{40})")


def count_sentences(text: str) -> int:
    # The middle of a very long word decides nothing, and would make the search slow.
    text = _LONG_RUN.sub(r"\1", text.strip().rstrip("\"')]}"))
    return 1 + sum(map(_ends_sentence, _STOP.finditer(text)))


def _ends_sentence(stop: re.Match[str]) -> bool:
    word, mark, following = stop["word"].lower(), stop["mark"], stop["next"] or ""
    if mark[0] != ".":
        return True
    if len(mark) > 1 or _ABBREVIATION.fullmatch(word.rpartition("-")[2]):
        return bool(_OPENER.fullmatch(following))
    if len(word) == 1 and word.isalpha():
        return not following[:1].isalpha() or bool(_OPENER.fullmatch(following))
    return not (_NUMBER.fullmatch(word) and following[:1].islower())


def split_words(text: str) -> list[str]:
    """A hyphenated word is one word, and a contraction such as "DON'T" is two."""
    return [part for word in _WORD_BREAK.split(text) for part in _CLITIC.split(word) if part]


def detect_language(text: str) -> str | None:
    """Seeded, so that it is the same on every run. None for text without letters."""
    detector = _factory().create()
    detector.append(text)
    try:
        return str(detector.detect())
    except import_module("langdetect").LangDetectException:
        return None


@cache
def language_profiles() -> list[Path]:
    # Sorted, since the order of the profiles changes how probabilities round.
    return sorted(Path(import_module("langdetect").PROFILES_DIRECTORY).iterdir())


@cache
def _factory() -> Any:
    factory = import_module("langdetect").DetectorFactory()
    factory.load_json_profile([profile.read_text(encoding="utf-8") for profile in language_profiles()])
    factory.set_seed(0)
    return factory
