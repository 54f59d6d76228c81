"""Turns a file's bytes into text with Unix line ends."""

import codecs
import os
import re
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.support.files.limits import MAX_BYTES

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_CONTAINERS = {
    b"PK\x03\x04": "a spreadsheet or a zip archive. Save it as .xlsx or CSV UTF-8, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Office file. Save it as CSV UTF-8",
    b"\x1f\x8b": "compressed with gzip. Unpack it",
    b"{\\rtf": "rich text. Save it as plain text",
    b"version https://git-lfs": "a Git LFS pointer, without the data. Run `git lfs pull`",
}
# What text in another code page turns into when it is read as Windows-1252.
_NOT_WESTERN = re.compile(
    r"""
    [À-ÖØ-öø-ÿ][\xa1-\xff][À-ÖØ-öø-ÿ]     # Cyrillic, Greek and Asian text has no ASCII inside its words
    | [a-z][À-ÖØ-ÞŠŒŽŸ\u201aƒ\u02c6‡]          # a capital or a symbol in place of a small accented letter
    | [A-Za-z][¡-¬¯-³µ¶\xb8-¿„†‰][a-zà-ÿ]
    | [ƒ\u201a„][\x80-\U0010ffff]{2}
    | \ufffd
    """,
    re.VERBOSE,
)


def read_text(path: Path) -> str:
    raw = read_bytes(path)
    for signature, kind in _CONTAINERS.items():
        if raw.startswith(signature):
            raise InputError(f"{path.name} is {kind}.")
    text = _decode(raw, path.name)
    if "\0" in text:
        raise InputError(f"{path.name} holds NUL bytes, so it is binary or damaged. Save it as UTF-8 text.")
    # Files that were joined end to end keep a byte-order mark at each seam.
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    return text.lstrip("\ufeff").removesuffix("\x1a")


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file in it.")
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe reports no size, so it is read up to the limit.
            raw = b"" if size > MAX_BYTES else file.read(size or MAX_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {str(path)!r}: {getattr(error, 'strerror', error)}.") from error
    if max(size, len(raw)) > MAX_BYTES:
        raise InputError(f"{path.name} is larger than the limit of {MAX_BYTES >> 20} MB. Split it.")
    return raw


def _decode(raw: bytes, name: str) -> str:
    declared = next((codec for mark, codec in _MARKS if raw.startswith(mark)), None) or _unmarked_utf16(raw)
    try:
        return raw.decode(declared or "utf-8")
    except UnicodeDecodeError as error:
        if declared is None and b"\0" in raw:
            return "\0"
        # Any valid multi-byte sequence shows that the file is UTF-8, with damage.
        if declared or not raw.decode(errors="ignore").isascii():
            codec = declared or "utf-8"
            line = raw[: error.start].decode(codec, errors="ignore").count("\n") + 1
            raise InputError(
                f"{name}, line {line}: not valid {codec.upper()}. The file is cut short, or has text in "
                "another encoding. Save it as UTF-8."
            ) from None
    text = raw.decode("cp1252", errors="replace")
    if odd := _NOT_WESTERN.search(text):
        line = text.count("\n", 0, odd.start()) + 1
        raise InputError(
            f"{name}, line {line}: the encoding is neither UTF-8 nor Western European (Windows-1252), and "
            'other code pages cannot be told apart. Save it as UTF-8 (in Excel, "CSV UTF-8").'
        )
    return text


def _unmarked_utf16(raw: bytes) -> str | None:
    even, odd = raw[0:400:2], raw[1:400:2]
    if odd.count(0) > len(odd) / 4 > even.count(0):
        return "utf-16-le"
    if even.count(0) > len(even) / 4 > odd.count(0):
        return "utf-16-be"
    return None
