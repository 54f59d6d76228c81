"""The edits that an answer can make, whatever form it wrote them in."""

from dataclasses import dataclass, field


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
