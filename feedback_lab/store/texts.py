"""The table of texts, which holds each repeated piece once."""

import sqlite3
from functools import lru_cache

from feedback_lab.support.repeated_text import piece_id, pieces_of
from feedback_lab.support.secrets import redact

Packed = str | list[str]

_INLINE_BELOW = 80


class Texts:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        # Enough to hold a reply until its episode is saved, with a few hundred trials in flight.
        self.pack = lru_cache(maxsize=2048)(self._pack)
        self._piece = lru_cache(maxsize=256)(self._read_piece)

    def _pack(self, text: str) -> Packed:
        if len(text := redact(text)) < _INLINE_BELOW:
            return text
        pieces = [(piece_id(piece), piece) for piece in pieces_of(text)]
        self._database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", pieces)
        return [name for name, _ in pieces]

    def unpack(self, packed: Packed) -> str:
        return packed if isinstance(packed, str) else "".join(map(self._piece, packed))

    def _read_piece(self, name: str) -> str:
        row = self._database.execute("SELECT body FROM texts WHERE id = ?", (name,)).fetchone()
        if row is None or piece_id(row[0]) != name:
            raise sqlite3.DatabaseError("a stored text is missing or altered")
        return bytes(row[0]).decode()
