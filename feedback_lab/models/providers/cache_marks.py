"""Writes the places up to which a provider should cache a prompt into its messages."""

from collections.abc import Collection, Sequence

from feedback_lab.types import JsonObject, Request


def marked(
    request: Request, points: Sequence[int], mark: JsonObject, text_type: str = "text", but_not: Collection[str] = ()
) -> list[JsonObject]:
    """The messages, split into blocks at the points. A block that ends at one gets `mark`, `but_not` in these roles."""
    messages: list[JsonObject] = []
    start = 0
    for message in request.messages:
        text, blocks, done = message["content"], list[JsonObject](), 0
        for end in (point - start for point in points if start < point <= start + len(text)):
            # A block of whitespace alone is refused.
            end = end if text[end:].strip() else len(text)
            if text[done:end].strip() and message["role"] not in but_not:
                blocks.append({"type": text_type, "text": text[done:end], **mark})
                done = end
        blocks += [{"type": text_type, "text": text[done:]}] if blocks and text[done:] else []
        messages.append({"role": message["role"], "content": blocks or text})
        start += len(text)
    return messages


CLAUDE_MARK = {"cache_control": {"type": "ephemeral"}}


def claude_messages(request: Request, *, with_marks: bool) -> list[JsonObject]:
    """The request's `cache_points` are those that a `CacheAccount` has chosen."""
    return marked(request, request.cache_points if with_marks else (), CLAUDE_MARK)
