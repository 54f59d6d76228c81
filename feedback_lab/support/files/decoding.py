"""Turns a file's bytes into text with Unix line ends."""

import codecs
import os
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
_FIX = (
    'Save it as UTF-8 (in Excel, "CSV UTF-8"). For a file of tasks, you can instead name its encoding under [tasks], '
    'as in encoding = "cp1252".'
)
_BINARY = f"holds NUL bytes, so it is binary, damaged or UTF-16 with no byte-order mark. {_FIX}"
_CONTAINERS = {
    b"PK\x03\x04": "a spreadsheet or a zip archive. Save it as .xlsx or CSV UTF-8, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Office file. Save it as .xlsx or CSV UTF-8",
    b"\x1f\x8b": "compressed with gzip. Unpack it",
    b"{\\rtf": "rich text. Save it as plain text",
    b"version https://git-lfs": "a Git LFS pointer, without the data. Run `git lfs pull`",
}


def read_text(path: Path, encoding: str | None = None) -> str:
    """By its byte-order mark, or else as `encoding`, or else as UTF-8. Nothing is guessed."""
    raw = read_bytes(path)
    for signature, kind in _CONTAINERS.items():
        if raw.startswith(signature):
            raise InputError(f"{path.name} is {kind}.")
    text = _decode(raw, path.name, encoding)
    if "\0" in text:
        raise InputError(f"{path.name} {_BINARY}")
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


def _decode(raw: bytes, name: str, encoding: str | None) -> str:
    codec = next((codec for mark, codec in _MARKS if raw.startswith(mark)), encoding or "utf-8")
    try:
        return raw.decode(codec)
    except LookupError:
        raise InputError(f'encoding cannot be {codec!r}. Name one such as "cp1252" or "shift_jis".') from None
    except UnicodeError as error:
        if b"\0" in raw and codec == "utf-8":
            raise InputError(f"{name} {_BINARY}") from None
        line = raw[: getattr(error, "start", 0)].decode(codec, errors="ignore").count("\n") + 1
        raise InputError(f"{name}, line {line}: the text is not valid {codec.upper()}. {_FIX}") from None
