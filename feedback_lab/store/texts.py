"""The table of texts, which holds each repeated piece, and each of the tasks' files, once."""

import sqlite3
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from feedback_lab.parts import Attachment
from feedback_lab.support.files.attachments import content_of
from feedback_lab.support.repeated_text import piece_id, pieces_of
from feedback_lab.support.secrets import redact
from feedback_lab.types import Message

Packed = str | list[str] | dict[str, "Packed"]
"""A short text itself, or the names of its pieces. A long list of names is in turn packed as a text, under "names"."""

_INLINE_BELOW, _MOST_NAMES = 80, 8
# Enough to hold a text until its episode is saved, with a few hundred trials in flight.
_REMEMBERED = 4096


class Texts:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.pack = lru_cache(maxsize=_REMEMBERED)(self._pack)
        self._cut_prompts: dict[str, list[Packed]] = {}
        self._piece = lru_cache(maxsize=256)(lambda name: self.bytes_of(name).decode())

    def forget(self) -> None:
        """After a rollback, which took away texts that are remembered as stored."""
        self.pack.cache_clear()
        self._cut_prompts.clear()

    def pack_around(self, prompt: str, quotes: Iterable[str]) -> list[Packed]:
        """Cut around the answers and feedback that it quotes, and before the instructions that follow its last tag.

        Those are stored once, and what is left of a prompt is mostly the same for every answer to the task.
        """
        if prompt not in self._cut_prompts:
            if len(self._cut_prompts) >= _REMEMBERED:
                del self._cut_prompts[next(iter(self._cut_prompts))]
            # Redacted whole, since a cut could fall within a secret.
            whole = redact(prompt)
            # An answer may be no model's reply: it can come from a file, or be a patch.
            tagged = whole.partition("<answer>\n")[2].rpartition("\n</answer>")[0]
            found = {quote for quote in (tagged, *quotes) if len(quote) >= _INLINE_BELOW and quote in whole}
            *parts, ending = _cut(whole, sorted(found, key=len, reverse=True))
            body, tag, instructions = ending.rpartition(">\n\n")
            self._cut_prompts[prompt] = [self.pack(part) for part in (*parts, body + tag, instructions) if part]
        return self._cut_prompts[prompt]

    def _pack(self, text: str) -> Packed:
        if len(text := redact(text)) < _INLINE_BELOW:
            return text
        pieces = [(piece_id(piece), piece) for piece in pieces_of(text)]
        self._database.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", pieces)
        names = [name for name, _ in pieces]
        return names if len(names) <= _MOST_NAMES else {"names": self.pack("\n".join(names))}

    def unpack(self, packed: Packed) -> str:
        if isinstance(packed, str):
            return packed
        names = self.unpack(packed["names"]).split() if isinstance(packed, dict) else packed
        return self._piece(names[0]) if len(names) == 1 else "".join(map(self._piece, names))

    def messages(self, packed: Iterable[tuple[Any, list[Packed]]]) -> list[Message]:
        """Each is a role, and its text in the parts that `pack_around` gave."""
        return [{"role": role, "content": "".join(map(self.unpack, parts))} for role, parts in packed]

    def keep_file(self, file: Attachment) -> None:
        if not self._database.execute("SELECT 1 FROM texts WHERE id = ?", (file.digest,)).fetchone():
            self._database.execute("INSERT INTO texts VALUES (?, ?)", (file.digest, content_of(file)))

    def bytes_of(self, name: str) -> bytes:
        row = self._database.execute("SELECT body FROM texts WHERE id = ?", (name,)).fetchone()
        if row is None or piece_id(row[0]) != name:
            raise sqlite3.DatabaseError("a stored text is missing or altered")
        return bytes(row[0])


def _cut(text: str, quotes: Sequence[str]) -> list[str]:
    for number, quote in enumerate(quotes, 1):
        before, found, after = text.partition(quote)
        if found:
            return [*_cut(before, quotes[number:]), quote, *_cut(after, quotes[number:])]
    return [text]
