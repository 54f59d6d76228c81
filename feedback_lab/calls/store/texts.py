"""Stores repeated text once. Long texts are cut where their content says, so a task quoted inside
another prompt falls into the same pieces."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterator
from functools import lru_cache

Packed = str | list[str]

_INLINE_BELOW = 80
_PIECE_AT_LEAST = 2000


class Texts:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.pack = lru_cache(maxsize=256)(self._pack)
        self._piece = lru_cache(maxsize=256)(self._read_piece)

    def _pack(self, text: str) -> Packed:
        if len(text) < _INLINE_BELOW:
            return text
        pieces = [(_id(piece), piece) for piece in _pieces(text.encode(errors="replace"))]
        self._database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", pieces)
        return [name for name, _ in pieces]

    def unpack(self, packed: Packed) -> str:
        return packed if isinstance(packed, str) else "".join(map(self._piece, packed))

    def _read_piece(self, name: str) -> str:
        row = self._database.execute("SELECT body FROM texts WHERE id = ?", (name,)).fetchone()
        if row is None or _id(row[0]) != name:
            raise sqlite3.DatabaseError("a stored text is missing or altered")
        return bytes(row[0]).decode()


def _id(piece: bytes) -> str:
    return hashlib.sha256(piece).hexdigest()[:24]


def _pieces(text: bytes) -> Iterator[bytes]:
    start = end = 0
    if len(text) > _PIECE_AT_LEAST:
        for line in text.splitlines(keepends=True):
            end += len(line)
            if len(line) > _PIECE_AT_LEAST or (len(line) > 8 and zlib.crc32(line) % 32 == 0):
                yield text[start:end]
                start = end
    if start < len(text):
        yield text[start:]
