"""Files that users commit, made so that git merges any two branches without a conflict.

A file is named after its content and never edited, so a branch only adds and deletes files. That leaves one danger:
git takes a deleted file and a similar new one for a rename, and two branches that "rename" one file conflict. So the
rows are shuffled by the file's content and compressed, which leaves no two files alike.
"""

import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable
from pathlib import Path

from feedback_lab.support.files.writing import replace_bytes
from feedback_lab.support.secrets import redact
from feedback_lab.types import JsonObject

FINGERPRINT = "[0-9a-f]{14}"
"""A pattern for the part of a name that comes from the content."""

_COMPRESSION = 4


def as_line(row: JsonObject) -> bytes:
    return f"{redact(json.dumps(row))}\n".encode()


def write_mergeable(stem: Path, ending: str, header: JsonObject, rows: Iterable[JsonObject]) -> Path:
    """Gzipped JSON lines, as STEM.FINGERPRINT.ENDING. A file that holds the same already is left as it is."""
    lines = [(_hash(line), line) for line in map(as_line, rows)]
    # With its place, so that a renamed test's files are new ones too.
    place = f"{stem.parent.name}/{stem.name}".encode()
    content = _hash(place + as_line(header) + "".join(sorted(name for name, _ in lines)).encode())
    start = f"{stem.name}.{content[:10]}"

    def path_for(packed: bytes) -> Path:
        # Two builds of zlib may pack one text differently, and one name must never stand for two sets of bytes.
        return stem.with_name(f"{start}{_hash(packed)[:4]}{ending}")

    for same in stem.parent.glob(f"{start}????{ending}"):
        if same == path_for(same.read_bytes()):
            return same
    lines.sort(key=lambda pair: _hash(f"{content}{pair[0]}".encode()))
    text = b"".join([as_line({"content": content, **header}), *(line for _, line in lines)])
    packed = gzip.compress(text, _COMPRESSION, mtime=0)
    replace_bytes(path := path_for(packed), packed)
    return path


def read_mergeable(packed: bytes) -> list[JsonObject]:
    """The header, then the rows. Raises ValueError if the file is damaged."""
    try:
        return [json.loads(line) for line in gzip.decompress(packed).splitlines()]
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(str(error)) from error


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
