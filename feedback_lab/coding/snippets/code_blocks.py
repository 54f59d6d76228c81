"""Finds the stretches of a reply that are meant as Python, fenced or not."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from feedback_lab.coding.snippets.syntax import parsed

_OPENING = re.compile(r"(?P<before>[^`]*?)(?P<fence>`{3,}|~{3,})[ \t]*(?P<language>[\w+#.{}-]*)(?P<rest>[^`]*)")
_PYTHON = re.compile(r"\{?\.?(?:i?py(?:thon)?[\d.]*)?\}?", re.IGNORECASE)
_INLINE = re.compile(r"`+(?:python )?((?:def|class|import|from) [^`]+)`+|<code>((?:(?!<code>).)+?)</code>", re.DOTALL)
_CODE_START = re.compile(
    r"(?:async +)?def +\w+ *[(\[]|class +\w+ *[(:\[]|@\w"
    r"|import +[\w.]+(?: *,| +as | *$| *#)|from +[\w.]+ +import "
    r"|[A-Za-z_]\w*(?: *: *[\w\[\], .]+)? *= *\S"
)
_CONTINUATION = re.compile(
    r"[\s#)\]}]|$|[\w.]+[(\[]"
    r"|(?:if|elif|else|for|while|try|except|finally|with|assert)\b"
)
_STRING_OR_COMMENT = re.compile(
    r"""#.*|(?P<long>"{3}|'{3})(?:\\[\s\S]|[^\\])*?(?:(?P=long)|(?P<unclosed>\\?\Z))|(["'])(?:\\[\s\S]|[^\\\n])*?\3"""
)
_MOST_CUTS = 40
# Trying further cuts takes time in proportion to the rest of the reply, so only so many blocks get it.
_MOST_BLOCKS_RETRIED = 20


@dataclass(frozen=True, slots=True)
class Block:
    code: str
    introduction: str = ""
    """The last line of prose before the block."""
    as_written: str = ""
    """The inside of its fence, with the indentation."""


def find_blocks(reply: str) -> list[Block]:
    # Text that parses is code throughout, whatever fences its strings hold.
    if parsed(reply):
        return [Block(reply)]
    lines = reply.split("\n")
    if _first_fence_is_in_a_string(lines):
        return list(_unfenced(lines))
    fenced, prose = _split_fences(lines)
    if any(_CODE_START.match(line.lstrip()) for block in fenced for line in block.code.split("\n") if "def " in line):
        return fenced
    inline = [Block(textwrap.dedent(match[1] or match[2])) for match in _INLINE.finditer("\n".join(prose))]
    return [*(block for block in inline if parsed(block.code)), *_unfenced(prose), *fenced]


def _first_fence_is_in_a_string(lines: list[str]) -> bool:
    first = next((at for at, line in enumerate(lines) if "```" in line or "~~~" in line), None)
    if first is None or not _in_string(lines[:first]):
        return False
    return any(lines[first].strip() in block.code and parsed(block.code) for block in _unfenced(lines))


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _dedent(lines: list[str]) -> str:
    """Unlike textwrap.dedent, this is not put off by a string whose text starts at the margin."""
    first = next((line for line in lines if line.strip() and not line.lstrip().startswith("#")), "")
    margin = _margin(first)
    return "\n".join(line.removeprefix(margin) for line in lines)


def _split_fences(lines: list[str]) -> tuple[list[Block], list[str]]:
    blocks: list[Block] = []
    prose: list[str] = []
    introduction = ""
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        opening = _OPENING.fullmatch(line) if "```" in line or "~~~" in line else None
        if opening is None or (opening["before"].strip() and opening["rest"].strip()):
            prose.append(line)
            introduction = line.strip() or introduction
            continue
        before = opening["before"]
        body, at = _fence_body(lines, at, opening["fence"])
        if before.lstrip().startswith(">"):
            body = [re.sub(r"^\s*> ?", "", text) for text in body]
        if _CODE_START.match(first := opening["language"] + opening["rest"]):
            body.insert(0, first)
        elif not _PYTHON.fullmatch(opening["language"]):
            # A mislabelled block still counts if there is nothing better.
            prose += ["", *body, "."]
            body = []
        elif _CODE_START.match(opening["rest"].strip()) and not re.match(r"\s*\w+=", opening["rest"]):
            body.insert(0, opening["rest"].strip())
        if body:
            prose.append(".")
            code = _dedent(body)
            # An unclosed fence may run on into prose.
            unclosed = at > len(lines) and not parsed(code)
            pieces = list(_unfenced(code.split("\n"))) if unclosed else []
            blocks += pieces or [Block(code, before.strip() or introduction, "\n".join(body))]
        prose.append(before)
        introduction = ""
    return blocks, prose


def _fence_body(lines: list[str], start: int, fence: str) -> tuple[list[str], int]:
    """The lines inside a fence, and where to read on: past the end, if it never closes."""
    in_strings = 0
    for at in range(start, len(lines)):
        text = lines[at].strip().removeprefix(">").lstrip()
        if not text.startswith(fence) and (not text.endswith(fence) or text.startswith("#")):
            continue
        body = lines[start:at]
        in_string = in_strings < _MOST_CUTS and _in_string(body)
        in_strings += in_string
        if text.startswith(fence):
            if in_string and (
                any(fence in lines[later] for later in range(at + 1, len(lines))) or not _in_string(lines[start:])
            ):
                continue
            reopens = text.lstrip(fence[0]).lower().startswith("py")
            return body, at if reopens else at + 1
        if not in_string:
            return [*body, lines[at].rstrip().rstrip(fence[0])], at + 1
    return lines[start:], len(lines) + 1


def _in_string(lines: list[str]) -> bool:
    text = "\n".join(lines)
    if text.endswith("\\"):
        return True
    has_long_string = '"""' in text or "'''" in text
    return has_long_string and any(match["unclosed"] is not None for match in _STRING_OR_COMMENT.finditer(text))


def _unfenced(lines: list[str]) -> Iterator[Block]:
    at = retried = 0
    while at < len(lines):
        if not _CODE_START.match(lines[at].lstrip()):
            at += 1
            continue
        stretches = _stretches(lines, at)
        code = next(stretches)
        if retried < _MOST_BLOCKS_RETRIED and not parsed("\n".join(code)):
            # What looks like prose may be the inside of a string, so a later cut may be the one that parses.
            code, retried = next((each for each in stretches if parsed("\n".join(each))), code), retried + 1
        yield Block("\n".join(code), next((lines[up] for up in reversed(range(at)) if lines[up].strip()), ""))
        at += max(len(code), 1)


def _stretches(lines: list[str], start: int) -> Iterator[list[str]]:
    """From `start` to each of the next lines that look like prose, and lastly to the end."""
    margin, cuts = _margin(lines[start]), 0
    taken: list[str] = []
    for at in range(start, len(lines)):
        line = lines[at].removeprefix(margin)
        if cuts < _MOST_CUTS and not (_CONTINUATION.match(line) or _CODE_START.match(line)):
            cuts += 1
            yield list(taken)
        taken.append(line)
    yield taken
