"""The edits that an answer can make, whatever form it wrote them in, and the lines of a file that they change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

MARK = "\ufeff"


class Refused(Exception):
    """An answer's edits cannot be applied. The message tells the actor why."""


@dataclass
class Hunk:
    lines: list[tuple[str, str]] = field(default_factory=list)
    """Each with its sign: " " stays, "-" goes and "+" is new."""
    line_number: int | None = None
    """Where a diff says that it starts."""
    counts: tuple[int, int] | None = None
    """How many old and new lines a diff says that it has."""
    heading: str = ""
    """The text after its second @@, which is a line above it in the file."""
    ends_with_newline: bool | None = None
    """Of the new file, if the diff says."""

    def side(self, sign: str) -> list[str]:
        return [text for own, text in self.lines if own in (" ", sign)]

    @property
    def lines_to_come(self) -> tuple[int, int] | None:
        """How many old and new lines it still lacks, by its counts."""
        return self.counts and (self.counts[0] - len(self.side("-")), self.counts[1] - len(self.side("+")))


@dataclass
class FileEdit:
    path: str | None
    """None if the answer names no file."""
    text: str | None = None
    """The whole new file."""
    removes: frozenset[str] | None = None
    """The words that the answer says it removes. None unless the text stands under its path alone."""
    language: str = ""
    hunks: list[Hunk] = field(default_factory=list)
    search: list[tuple[list[str], list[str]]] = field(default_factory=list)
    """A SEARCH block's old and new lines, once for each line of it that could be the divider."""
    creates: bool = False
    deletes: bool = False
    source: str | None = None
    """The file that it renames or copies."""
    copies: bool = False
    not_text: bool = False
    """The diff makes a link, or changes a binary file."""
    base: str = ""
    result: str = ""
    """Git's ids for the text that the diff was made against, and for the text that it gives."""


def with_endings(text: str | None) -> list[str]:
    # Not splitlines(), which also splits at a form feed.
    return re.findall(r"[^\n]*\n|[^\n]+", text or "")


def lines_of(text: str | None) -> list[str]:
    """Without their endings or a byte-order mark."""
    return Lines(text or "").texts


def signed(old: Sequence[str], new: Sequence[str]) -> list[tuple[str, str]]:
    """As the lines of a hunk."""
    lines: list[tuple[str, str]] = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        lines += [(" " if kind == "equal" else "-", line) for line in old[start:end]]
        lines += [("+", line) for line in new[new_start:new_end] if kind != "equal"]
    return lines


class Lines:
    """They remember their endings, so that an edit changes no byte outside the lines that it names."""

    def __init__(self, text: str) -> None:
        self._mark = MARK * text.startswith(MARK)
        whole = with_endings(text.removeprefix(MARK))
        self.texts = [line.removesuffix("\n").removesuffix("\r") for line in whole]
        self._endings = [line[len(bare) :] for line, bare in zip(whole, self.texts, strict=True)]
        self._usual = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        self.ends_with_newline = not whole or bool(self._endings[-1])

    def change(self, at: int, lines: Sequence[tuple[str, str]]) -> None:
        """A new line ends as the line that it replaces does, or else as the line before it."""
        ending = self._endings[max(at - 1, 0)] if self._endings else ""
        for sign, text in lines:
            if sign == "+":
                self.texts.insert(at, text)
                self._endings.insert(at, ending)
            else:
                ending = self._endings[at]
            if sign == "-":
                del self.texts[at], self._endings[at]
            else:
                at += 1

    def __str__(self) -> str:
        endings = [ending or self._usual for ending in self._endings]
        if endings and not self.ends_with_newline:
            endings[-1] = ""
        return self._mark + "".join(text + ending for text, ending in zip(self.texts, endings, strict=True))
