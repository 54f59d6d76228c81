"""An episode's stored form: compressed JSON whose texts live in the shared table."""

import json
import math
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from feedback_lab.parts import Attachment
from feedback_lab.store.texts import Packed, Texts
from feedback_lab.support.secrets import redact
from feedback_lab.types import Attempt, Episode, Exchange, Served, Usage

OCCASIONAL = ("revises", "confirmed", "second_score")
_as_text = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode
_from_text = json.JSONDecoder().raw_decode
# Many tasks have the same rubric, and the arms of one task all have.
_rubric = lru_cache(maxsize=256)(json.loads)


def lone_texts(episodes: Iterable[Episode]) -> set[str | None]:
    """The answers and feedback that come only once."""
    attempts = [attempt for episode in episodes for attempt in episode.attempts]
    if any(attempt.prompt or attempt.exchanges for attempt in attempts):
        return set()
    times = Counter([each.answer for each in attempts] + [each.feedback for each in attempts])
    return {text for text, count in times.items() if count == 1}


def encode(episode: Episode, texts: Texts, lone: Collection[str | None] = ()) -> bytes:
    """Texts among `lone` stay within the episode, since the shared table would save no room on them."""

    def pack(text: str | None) -> Packed | None:
        return None if text is None else redact(text) if text in lone else texts.pack(text)

    attempts = [
        {
            "passed": attempt.passed,
            "score": attempt.score,
            "requirements": attempt.requirements,
            "answer": pack(attempt.answer),
            "feedback": pack(attempt.feedback),
            "held_out": attempt.held_out,
            "details": attempt.details,
            "prompt": [(message["role"], texts.pack(message["content"])) for message in attempt.prompt],
            "usage": {r: (u.calls, u.input_tokens, u.output_tokens, u.cost) for r, u in attempt.usage.items()},
            "incidents": attempt.incidents,
            "context": attempt.context,
            "latency": attempt.latency,
            **occasional_fields(attempt),
        }
        for attempt in episode.attempts
    ]
    for file in episode.attachments:
        texts.keep_file(file)
    occasional = {
        "input": episode.input and texts.pack(json.dumps(episode.input)),
        "served": episode.served and asdict(episode.served),
        "metadata": episode.metadata and texts.pack(metadata_text(episode)),
        "feedback_status": episode.feedback_status,
        "attachments": [(f.media_type, f.digest, f.size, f.pages, f.name) for f in episode.attachments],
    }
    body = {
        "attempts": attempts,
        "error": episode.error,
        "out_of_context": episode.out_of_context,
        "rubric": texts.pack(json.dumps(episode.rubric)),
        **{name: value for name, value in occasional.items() if value},
    }
    # Exchanges follow in a stream of their own, so that a report, which needs none, does not parse them.
    exchanges = _pack_exchanges(episode.attempts, texts)
    # Compressing the texts would take longer than all else that is done with them here.
    level = zlib.Z_NO_COMPRESSION if lone else zlib.Z_BEST_SPEED
    return _compressed(body, level) + (_compressed(exchanges, level) if any(exchanges) else b"")


def occasional_fields(attempt: Attempt) -> dict[str, object]:
    """Most attempts have none of these, so they are stored and exported only where they are set."""
    fields = {"critical": list(attempt.critical) or None, **{name: getattr(attempt, name) for name in OCCASIONAL}}
    return {name: value for name, value in fields.items() if value is not None}


def _pack_exchanges(attempts: Sequence[Attempt], texts: Texts) -> list[list[object]]:
    if not any(attempt.exchanges for attempt in attempts):
        return []
    said = [redact(text) for attempt in attempts for text in (attempt.answer, attempt.feedback) if text]

    def packed(call: Exchange) -> object:
        prompt = [(message["role"], texts.pack_around(message["content"], said)) for message in call.prompt]
        return call.role, prompt, texts.pack(call.reply)

    return [list(map(packed, attempt.exchanges)) for attempt in attempts]


def _compressed(value: object, level: int) -> bytes:
    # Compression also adds a checksum, which SQLite lacks.
    return zlib.compress(redact(_as_text(value)).encode(), level)


def decode(stored: bytes, texts: Texts, arm: str, task: str, repeat: int, *, prompts: bool) -> Episode:
    unpack = texts.unpack

    def exchange(call: list[Any]) -> Exchange:
        role, prompt, reply = call
        return Exchange(role, texts.messages(prompt), unpack(reply))

    stream = zlib.decompressobj()
    first = stream.decompress(stored)
    if not stream.eof:
        raise zlib.error("an episode is cut short")
    body = _from_text(first.decode())[0]
    has_exchanges = prompts and stream.unused_data
    exchanges = json.loads(zlib.decompress(stream.unused_data)) if has_exchanges else [()] * len(body["attempts"])
    attempts = [
        Attempt(
            item["passed"],
            item["score"],
            item["requirements"],
            item["answer"] and unpack(item["answer"]),
            item["feedback"] and unpack(item["feedback"]),
            item["held_out"],
            item["details"],
            [{"role": role, "content": unpack(text)} for role, text in item["prompt"]] if prompts else (),
            {role: Usage(*numbers) for role, numbers in item["usage"].items()},
            tuple(item["incidents"]),
            tuple(map(exchange, calls)) if calls else (),
            tuple(item.get("critical", ())),
            item.get("revises"),
            item.get("confirmed"),
            item.get("second_score"),
            item.get("context"),
            item.get("latency"),
        )
        for item, calls in zip(body["attempts"], exchanges, strict=True)
    ]
    return Episode(
        arm,
        task,
        repeat,
        attempts,
        body["error"],
        body["out_of_context"],
        rubric=_rubric(unpack(body["rubric"])),
        metadata=json.loads(unpack(body["metadata"])) if "metadata" in body else {},
        feedback_status=body.get("feedback_status", {}),
        attachments=tuple(Attachment(*each) for each in body.get("attachments", ())),
        input=json.loads(unpack(body["input"])) if "input" in body else None,
        served=Served(**body["served"]) if "served" in body else None,
    )


def metadata_text(episode: Episode) -> str:
    return json.dumps(_as_json(episode.metadata))


def _as_json(value: object) -> object:
    """Whatever JSON cannot hold, such as a date or NaN, is kept as text."""
    if isinstance(value, Mapping):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    plain = value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if plain else str(value)
