"""Small rules about model text that every layer must apply alike."""

import re

_TAGS = "think|thinking|reasoning"
_LEADING_BLOCK = re.compile(rf"\s*<({_TAGS})>(?:.*?</\1>\s*|.*)", re.DOTALL | re.IGNORECASE)
_LATER_BLOCK = re.compile(r"^[ \t]*<think>(?:.*?</think>\s*|.*)", re.DOTALL | re.MULTILINE)
# A server whose chat template opens the block returns the closing tag alone. A quoted tag is just text.
_LONE_CLOSE = re.compile(r"(?<![\"'`])</think>(?![\"'`])\s*")


def strip_reasoning(text: str) -> str:
    """The answer without the reasoning around it. Reasoning that never closes leaves no answer."""
    if "<" not in text:
        return text
    while block := _LEADING_BLOCK.match(text):
        text = text[block.end() :]
    text = _LATER_BLOCK.sub("", text)
    close = _LONE_CLOSE.search(text)
    return text[close.end() :] if close and "<think>" not in text[: close.start()] else text


def estimate_tokens(text: str) -> int:
    """Four bytes a token: the same for every model, and no tokenizer to download."""
    return -(-len(text.encode(errors="replace")) // 4)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
