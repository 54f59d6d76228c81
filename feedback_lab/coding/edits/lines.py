"""A file as lines that remember their endings, so that an edit changes no byte outside the lines that it names."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

MARK = "\ufeff"


def with_endings(text: str | None) -> list[str]:
    # Not splitlines(), which also splits at a form feed.
    return re.findall(r"[^\n]*\n|[^\n]+", text or "")


def signed(old: Sequence[str], new: Sequence[str]) -> list[tuple[str, str]]:
    """As the lines of a hunk."""
    lines: list[tuple[str, str]] = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        lines += [(" " if kind == "equal" else "-", line) for line in old[start:end]]
        lines += [("+", line) for line in new[new_start:new_end] if kind != "equal"]
    return lines


class Lines:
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
