"""The one sign that a server of unknown make has dropped old messages: a longer prompt with fewer tokens."""

from collections.abc import Sequence

from feedback_lab.types import Message, Reply, as_text


def dropped_context(earlier: Sequence[Message], its_reply: Reply, prompt: Sequence[Message], reply: Reply) -> bool:
    # An agent that keeps state counts the tokens of all its tool rounds, and their number varies.
    if reply.state is not None or its_reply.parts or not 0 < reply.input_tokens < its_reply.input_tokens:
        return False
    # A prompt that was rewritten, and not just extended, may grow a little and still take fewer tokens.
    margin = 1.0 if len(prompt) > len(earlier) else 1.25
    return len(as_text(prompt)) > len(as_text(earlier)) * margin
