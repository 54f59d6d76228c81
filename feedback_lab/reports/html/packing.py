"""Makes text small enough for a page: what repeats is stored once, and the whole is compressed."""

import base64
import json
import zlib
from collections import defaultdict
from functools import lru_cache
from itertools import count

from feedback_lab.support.repeated_text import pieces_of
from feedback_lab.support.secrets import redact
from feedback_lab.types import JsonObject

_LONG = 20_000
# Higher levels take several times as long, and every run waits for this.
_COMPRESSION_LEVEL = 1

_as_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


class Texts:
    """Numbers each distinct text. It is a list of numbered lines, since prompts quote tasks, answers and feedback."""

    def __init__(self) -> None:
        self._numbers: dict[str | tuple[int, ...], int] = defaultdict(count().__next__)
        self._number_of = lru_cache(maxsize=256)(self._store)
        self.characters_read = 0

    def number(self, text: str | None) -> int | None:
        if text is None:
            return None
        self.characters_read += len(text)
        return self._number_of(text)

    def _store(self, text: str) -> int:
        if len(text) < _LONG:
            return self._by_lines(text)
        # Even the list of a long text's lines is long, so runs of lines get a number too.
        return self._numbers[tuple(self._by_lines(piece.decode()) for piece in pieces_of(text))]

    def _by_lines(self, text: str) -> int:
        lines = tuple(map(self._numbers.__getitem__, text.splitlines(keepends=True)))
        return lines[0] if len(lines) == 1 else self._numbers[lines]

    def packed_with(self, content: JsonObject) -> str:
        """As scripts/archive.js reads it. Secrets are removed first, since nothing could find them afterwards."""
        text = redact(_as_json({"texts": list(self._numbers), **content}))
        return base64.b64encode(zlib.compress(text.encode(), _COMPRESSION_LEVEL)).decode()
