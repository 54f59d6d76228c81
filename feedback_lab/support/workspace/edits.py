"""The edits that an answer can make, whatever form it wrote them in."""

from dataclasses import dataclass, field


class Refused(Exception):
    """An answer's edits cannot be applied. The message tells the actor why."""


@dataclass
class Hunk:
    lines: list[tuple[str, str]] = field(default_factory=list)
    """Each with its sign: " " stays, "-" goes and "+" is new."""
    line_number: int | None = None
    """Where a diff says that it starts. This only settles which of several matches is meant."""
    ends_with_newline: bool | None = None
    """Of the new file, if the diff says."""

    def side(self, sign: str) -> list[str]:
        return [text for own, text in self.lines if own in (" ", sign)]


@dataclass
class FileEdit:
    path: str | None
    """None if the answer names no file."""
    text: str | None = None
    """The whole new file."""
    meant_for: str | None = None
    """With no `path`, a file that the words around the block seem to give it to."""
    hunks: list[Hunk] = field(default_factory=list)
    searches: bool = False
    """The hunks are search-and-replace blocks, which may also match within a line."""
    creates: bool = False
    deletes: bool = False
    renamed_from: str | None = None
    not_text: bool = False
    """The diff makes a link, or changes a binary file."""
    base: str = ""
    """Git's id for the text that the diff was made against."""
