"""What `mentions` knows of language. The lists of words are English."""

import re
from collections.abc import Iterator
from functools import lru_cache

_TYPOGRAPHY = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\0": " "})


def plain(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.translate(_TYPOGRAPHY).lower().strip().split("\n"))


@lru_cache(maxsize=1024)
def stems(text: str) -> frozenset[str]:
    return frozenset(word[:5] for word in re.findall(r"[^\W_]+", text))


def clauses(text: str) -> Iterator[list[tuple[str, bool]]]:
    for line in text.split("\n"):
        yield [(line, line.startswith("passed"))]


def ideas_demanded(description: str) -> frozenset[str]:
    return frozenset()


def ideas_voiced(line: str) -> frozenset[str]:
    return frozenset()
