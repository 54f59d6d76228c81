"""Small rules about model text that every layer must apply alike."""

import difflib
import math
import re

from feedback_lab.support.secrets import redact

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")

_ASCII_SPACES = bytes(code for code in range(128) if chr(code).isspace())


def estimate_tokens(text: str) -> int:
    """Four bytes count as one token. That is the same for every model, and needs no tokenizer."""
    return -(-len(text.encode(errors="replace")) // 4)


def printable(text: str) -> str:
    """With no secret, and with control characters as escapes, so that no text can control a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), redact(text).replace("\r\n", "\n"))


def printable_line(text: str) -> str:
    return " ".join(printable(text).split())


def fence_for(text: str) -> str:
    """Longer than any run of backticks in the text, so that the text cannot close it."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def start_and_end(text: str, length: int) -> str:
    """Tools print their summary last."""
    if len(text) <= length:
        return text
    gap = " [...] "
    kept = max(2, length - len(gap))
    return f"{text[: kept - kept // 2]}{gap}{text[-(kept // 2) :]}"


def without_spaces(text: str) -> bytes:
    """For telling whether two texts differ in more than white space."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_SPACES)
    return "".join(text.split()).encode(errors="surrogatepass")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.{2 - math.floor(math.log10(amount))}f}"


def text_diff(before: str, after: str, old_name: str, new_name: str) -> str:
    return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), old_name, new_name, lineterm=""))
