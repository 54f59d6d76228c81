"""The stored form of the calls of critics, history strategies and judges."""

from collections.abc import Sequence
from typing import Any

from feedback_lab.store.texts import Texts
from feedback_lab.support.secrets import redact
from feedback_lab.types import Attempt, Exchange


def pack_exchanges(attempts: Sequence[Attempt], texts: Texts) -> list[list[object]]:
    if not any(attempt.exchanges for attempt in attempts):
        return []
    said = [redact(text) for attempt in attempts for text in (attempt.answer, attempt.feedback) if text]
    return [
        [
            (e.role, [(m["role"], texts.pack_around(m["content"], said)) for m in e.prompt], texts.pack(e.reply))
            for e in attempt.exchanges
        ]
        for attempt in attempts
    ]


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
