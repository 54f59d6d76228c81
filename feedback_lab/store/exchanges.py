"""The stored form of the calls of critics, history strategies and judges."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from feedback_lab.store.texts import Packed, Texts
from feedback_lab.support.secrets import redact
from feedback_lab.types import Attempt, Exchange

_SHORTEST_WORTH_SHARING = 80


def pack_exchanges(attempts: Sequence[Attempt], texts: Texts) -> list[list[object]]:
    """Prompts are cut around the answers and feedback that they quote, and the judge's instructions.

    Those are stored once, and what is left of a prompt is mostly the same for every answer to the task.
    """
    if not any(attempt.exchanges for attempt in attempts):
        return []
    quotable: list[str] = []

    def pack(text: str) -> list[Packed]:
        # Redacted whole, since a cut could fall within a secret.
        return [texts.pack(part) for part in _cut(redact(text), quotable)]

    packed: list[list[object]] = []
    for attempt in attempts:
        said = (redact(text) for text in (attempt.answer, attempt.feedback) if text)
        shared = (*said, _judges_ending(attempt))
        quotable[:] = dict.fromkeys([*(text for text in shared if len(text) >= _SHORTEST_WORTH_SHARING), *quotable])
        packed.append(
            [
                (each.role, [(m["role"], pack(m["content"])) for m in each.prompt], texts.pack(each.reply))
                for each in attempt.exchanges
            ]
        )
    return packed


def _judges_ending(attempt: Attempt) -> str:
    """What the judge's first and last prompts both end with, which is likely to end the rest."""
    prompts = [each.prompt[0]["content"] for each in attempt.exchanges if each.role == "judge" and each.prompt]
    if len(prompts) < 2:
        return ""
    pairs = zip(*(reversed(redact(each).splitlines(keepends=True)) for each in (prompts[0], prompts[-1])), strict=False)
    return "".join(reversed([line for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]))


def _cut(text: str, quotable: Sequence[str]) -> list[str]:
    for number, quote in enumerate(quotable, 1):
        before, found, after = text.partition(quote)
        if found:
            return [*_cut(before, quotable[number:]), quote, *_cut(after, quotable[number:])]
    return [text] if text else []


def unpack_exchanges(packed: list[list[Any]], texts: Texts) -> list[tuple[Exchange, ...]]:
    return [
        tuple(
            Exchange(
                role,
                [{"role": speaker, "content": "".join(map(texts.unpack, parts))} for speaker, parts in prompt],
                texts.unpack(reply),
            )
            for role, prompt, reply in made
        )
        for made in packed
    ]
