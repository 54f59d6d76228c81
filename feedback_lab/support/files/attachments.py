"""Reads the images and PDFs that go with a task."""

import base64
import io
import re
from dataclasses import replace
from pathlib import Path

from feedback_lab.errors import InputError, RunStopped
from feedback_lab.parts import Attachment
from feedback_lab.support.repeated_text import piece_id

# No provider takes a larger one.
_LARGEST = 50_000_000
# By the bytes that a file starts with, since a provider refuses one whose name says otherwise.
_MEDIA_TYPES = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "application/pdf": re.compile(rb"%PDF-"),
}
_ENDINGS = {"image/png": b"IEND", "image/jpeg": b"\xff\xd9"}


def read_attachment(path: Path) -> Attachment:
    try:
        if not path.is_file():
            raise InputError(f"names {path}, which is not a file. A path starts from the folder of the tasks.")
        if (size := path.stat().st_size) > _LARGEST:
            raise InputError(f"names {path}, which has {size / 1e6:.0f} MB. No model takes that much: shrink it.")
        content = path.read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(f"names {path}, which cannot be read ({error}).") from None
    return replace(attachment_of(content, path), name=path.name, path=str(path.absolute()))


def attachment_of(content: bytes, name: object) -> Attachment:
    media_type = next((kind for kind, start in _MEDIA_TYPES.items() if start.match(content)), None)
    if not media_type:
        raise InputError(
            f"names {name}, which is no PNG, JPEG, GIF, WebP or PDF. Convert it, or put its text in the prompt."
        )
    if _ENDINGS.get(media_type, b"") not in content:
        raise InputError(f"names {name}, which is cut short. Export it again.")
    pages = _pages_of(content, name) if media_type == "application/pdf" else 1
    return Attachment(media_type, piece_id(content), len(content), pages)


def _pages_of(pdf: bytes, name: object) -> int:
    """A page is what providers charge for."""
    import pypdf

    try:
        return len(pypdf.PdfReader(io.BytesIO(pdf)).pages)
    except Exception as error:  # A damaged file can make the library raise anything.
        raise InputError(f"names {name}, which is damaged or has a password ({error}). Export it again.") from None


def content_of(attachment: Attachment) -> bytes:
    """Read anew each time, since all the tasks' files together may not fit in memory."""
    try:
        content = Path(attachment.path).read_bytes()
    except OSError as error:
        raise RunStopped(f"{attachment.path} can no longer be read ({error.strerror}). Put it back.") from None
    if piece_id(content) != attachment.digest:
        raise RunStopped(f"{attachment.path} changed during the run. Run again to use the new file.")
    return content


def base64_of(attachment: Attachment) -> str:
    return base64.b64encode(content_of(attachment)).decode()


def data_url_of(attachment: Attachment) -> str:
    return f"data:{attachment.media_type};base64,{base64_of(attachment)}"
