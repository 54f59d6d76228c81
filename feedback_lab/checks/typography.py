"""Lets a plain character in a check match its typographic twins. A typographic one matches only itself."""

import re
import unicodedata
from functools import lru_cache

_TWINS = {
    "'": "\u2018\u2019\u201a\u201b\u02bc\u2032\uff07",
    '"': "\u201c\u201d\u201e\u201f\u2033\uff02",
    " ": "\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000",
    "-": "\u2010\u2011\u2012\u2013\u2212",
}
# Soft hyphens and characters of no width, which no reader sees.
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_TO_PLAIN = {twin: plain for plain, twins in _TWINS.items() for twin in twins} | {"\u2026": "..."}
_TO_PLAIN |= dict.fromkeys(_INVISIBLE, "")
_PATTERN_PART = re.compile(
    r"\\[pPN]\{[^}]*\}|\\.|\(\?[\w-]*[:)]|\{[\d, ]*\}|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*+\]|.", re.DOTALL
)
_VERBOSE = re.compile(r"\(\?[a-wyz]*x")


def composed(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    return text.replace("\r\n", "\n") if "\r" in text else text


def as_plain_as(phrase: str, answer: str) -> str:
    """The answer, with each typographic character that the phrase does not use made plain."""
    if answer.isascii():
        return answer
    return answer.translate({ord(twin): plain for twin, plain in _TO_PLAIN.items() if twin not in phrase})


@lru_cache(maxsize=1024)
def with_twins(pattern: str) -> str:
    """A regular expression in which each plain character that is written out also stands for its twins."""
    verbose = bool(_VERBOSE.search(pattern))

    def widened(found: re.Match[str]) -> str:
        part = found[0]
        if part.startswith("[") and len(part) > 1:
            listed = re.sub(r"(?<!\\)[^\\]-[^\]]", "", part[2:-1] if part[1] == "^" else part[1:-1])
            twins = "".join(twins for plain, twins in _TWINS.items() if plain in listed)
            # A hyphen at the end would turn into a range.
            return re.sub(r"(?<!\\)-$", r"\\-", part[:-1]) + twins + "]" if twins else part
        plain = part.removeprefix("\\")
        return f"[\\{plain}{_TWINS[plain]}]" if plain in _TWINS and not (verbose and part == " ") else part

    return _PATTERN_PART.sub(widened, unicodedata.normalize("NFC", pattern))
