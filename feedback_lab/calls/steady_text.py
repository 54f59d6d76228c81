"""Keeps users' checks and critics from changing a prompt between runs by a duration or a temporary path."""

import re
import tempfile
from collections.abc import Callable, Iterable
from itertools import takewhile

from feedback_lab.support.fingerprint import digest
from feedback_lab.support.text import shortened

_TEMPORARY = "|".join(map(re.escape, dict.fromkeys([tempfile.gettempdir(), "/tmp", "/var/folders", "/var/tmp"])))
_VOLATILE = re.compile(
    rf"(?:{_TEMPORARY})[/\\][^\s'\":,)]+|\btmp\w{{8}}\b"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"|\b\d{1,12}(?:\.\d+)?(?:e-\d+)? ?(?:[mnuµ]?s|m?secs?|(?:milli|micro|nano)?seconds?)\b"
    r"|\b\d{1,12}\.\d{4,}(?:e-\d+)?|(?i:\b(?:pid|port)[ =:]{1,2}\d+)"
    r"|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{32}\b|\b0x[0-9a-fA-F]{6,}"
)


def is_volatile(text: str) -> bool:
    return bool(_VOLATILE.search(text))


def text_name(key: object) -> str:
    return digest(["text", key])


def first_text(memos: Iterable[Callable[[str], object]], name: str, text: str) -> str:
    """An earlier text that differs from this one only by chance, or else this one."""
    earlier = (memo(name) for memo in memos)
    return next((each for each in earlier if isinstance(each, str) and _differs_only_by_chance(each, text)), text)


def _differs_only_by_chance(first: str, second: str) -> bool:
    return first == second or "" != _VOLATILE.sub("", first) == _VOLATILE.sub("", second)


def change_warning(source: str, first: str, second: str) -> str:
    shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
    start = max(0, shared - 30)
    was, now = (shortened(text[start:], 90) for text in (first, second))
    return (
        f"For the same answer, {source} gave {was!r} before, and {now!r} now. Each such change pays for new "
        "revisions, and can move the figures. Unless its data changed, make it give the same text each time."
    )
