"""Small rules about model text that every layer must apply alike."""

import math
import re
from collections.abc import Mapping, Sequence

_TAGS = "think|thinking|reasoning"
_LEADING_BLOCK = re.compile(rf"\s*<({_TAGS})>(?:.*?</\1>\s*|.*)", re.DOTALL | re.IGNORECASE)
_LATER_BLOCK = re.compile(r"^[ \t]*<think>(?:.*?</think>\s*|.*)", re.DOTALL | re.MULTILINE)
# A server whose chat template opens the block returns the closing tag alone. A quoted tag is just text.
_LONE_CLOSE = re.compile(r"(?<![\"'`])</think>(?![\"'`])\s*")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def strip_reasoning(text: str, task: Sequence[Mapping[str, object]] = ()) -> str:
    """The answer without the reasoning around it. Reasoning that never closes leaves no answer.

    A block that the task's messages ask for by its tag is part of the answer, except <think>.
    """
    if "<" not in text:
        return text
    while block := _LEADING_BLOCK.match(text):
        if block[1] != "think" and any(f"<{block[1]}>" in str(message["content"]) for message in task):
            break
        text = text[block.end() :]
    text = _LATER_BLOCK.sub("", text)
    close = _LONE_CLOSE.search(text)
    return text[close.end() :] if close and "<think>" not in text[: close.start()] else text


def estimate_tokens(text: str) -> int:
    """Four bytes count as one token. That is the same for every model, and needs no tokenizer."""
    return -(-len(text.encode(errors="replace")) // 4)


def printable(text: str) -> str:
    """With control characters written as escapes, so that users' and models' text cannot control a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.{2 - math.floor(math.log10(amount))}f}"
