"""Cuts text into pieces that repeat, so that a run directory or a report can hold each piece once."""

import hashlib
import zlib
from collections.abc import Iterator

_SPLIT_ABOVE = 2000


def pieces_of(text: str) -> Iterator[bytes]:
    """A line's content decides whether a piece ends there, so a task quoted in a prompt gives the same pieces."""
    whole = text.encode(errors="replace")
    start = end = 0
    if len(whole) > _SPLIT_ABOVE:
        for line in whole.splitlines(keepends=True):
            end += len(line)
            if len(line) > _SPLIT_ABOVE or (len(line) > 8 and zlib.crc32(line) % 32 == 0):
                yield whole[start:end]
                start = end
    if start < len(whole):
        yield whole[start:]


def piece_id(piece: bytes) -> str:
    return hashlib.sha256(piece).hexdigest()[:24]
