"""Users' regular expressions, with bounds on the memory to compile one and the time to match it."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.support.values import shown

if TYPE_CHECKING:
    import regex

TIMEOUT_SECONDS = 2.0
MAX_SIZE = 100_000

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{(\d+)(?:,\d*)?\}|.", re.DOTALL)


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> "regex.Pattern[str]":
    import regex

    if "\b" in pattern:
        raise InputError(rf"{shown(pattern)} holds a backspace. For a word boundary in double quotes, write \\b.")
    if len(pattern) > MAX_SIZE or _unrolled_size(pattern) > MAX_SIZE:
        raise InputError(f"{shown(pattern)} is over the limit of {MAX_SIZE:,} items, counting repeats. Shorten it.")
    try:
        return regex.compile(pattern)
    except Exception as error:  # Some malformed patterns raise KeyError, ValueError or RecursionError.
        raise InputError(
            f"{shown(pattern)} is not a valid pattern: {error}. Put a backslash before a symbol to match it."
        ) from None


def search(pattern: str, text: str) -> "regex.Match[str] | None":
    try:
        return compile_pattern(pattern).search(text, timeout=TIMEOUT_SECONDS)
    except (TimeoutError, MemoryError):
        raise EpisodeError(
            f"the pattern {shown(pattern)} did not finish in {TIMEOUT_SECONDS:g} s. "
            "Remove nested or overlapping repeats, such as (a|aa)+."
        ) from None


def _unrolled_size(pattern: str) -> int:
    """The compiler writes out each counted repeat, so nested counts multiply."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            groups.append(0)
        elif token[1]:
            added = last * max(int(token[1][:12]) - 1, 0)
            groups[-1], last = groups[-1] + added, last + added
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
        if groups[-1] > MAX_SIZE:
            break
    return sum(groups)
