"""Marks the places in a prompt up to which a provider should cache it."""

from feedback_lab.types import CACHE_FROM_CHARACTERS, JsonObject, Request

_MOST_MARKS = 4


def marked(request: Request, mark: JsonObject, text_type: str = "text") -> list[JsonObject]:
    """The request's messages, split into blocks at the cache points. A block that ends at one gets `mark`."""
    points = sorted(
        point for point in {*_end_of_recurring(request), *request.cache_points} if point >= CACHE_FROM_CHARACTERS
    )
    messages: list[JsonObject] = []
    start = 0
    for message in request.messages:
        text, blocks, done = message["content"], list[JsonObject](), 0
        for end in (point - start for point in points[-_MOST_MARKS:] if start < point <= start + len(text)):
            # A block of whitespace alone is refused.
            end = end if text[end:].strip() else len(text)
            if text[done:end].strip() and message["role"] == "user":
                blocks.append({"type": text_type, "text": text[done:end], **mark})
                done = end
        blocks += [{"type": text_type, "text": text[done:]}] if blocks and text[done:] else []
        messages.append({"role": message["role"], "content": blocks or text})
        start += len(text)
    return messages


def unmarked(request: Request) -> list[JsonObject]:
    return [dict(message) for message in request.messages]


def is_long(request: Request) -> bool:
    return sum(len(message["content"]) for message in request.messages) >= CACHE_FROM_CHARACTERS


def _end_of_recurring(request: Request) -> list[int]:
    before = 0
    for message in request.messages if request.recurring else ():
        found = message["content"].rfind(request.recurring)
        if found >= 0 and (end := before + found + len(request.recurring)) >= CACHE_FROM_CHARACTERS:
            return [end]
        before += len(message["content"])
    return []
