"""Finds the edits in an answer: whole files, unified diffs and search-and-replace blocks."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from feedback_lab.support.workspace.diffs import end_of_unfenced_diff, read_diff, starts_diff
from feedback_lab.support.workspace.edits import FileEdit, Hunk, Refused
from feedback_lab.support.workspace.wording import HOW_TO_ANSWER

_FENCE = re.compile(r"(?P<indent> *)(?P<before>[^`~]{0,300}?:\s*)??(?P<fence>`{3,}|~{3,})(?P<info>[^`]*)")
_SEARCH, _DIVIDER, _REPLACE = (re.compile(p) for p in (r"<{5,9} ?SEARCH>?\s*", r"={5,9}\s*", r">{5,9} ?REPLACE\s*"))
_DECORATION = re.compile(r"^(?:#+ |[-*] |\d+\. |// ?)?[*`\"' ]*(?:(?i:file(?:name)?|path)\**: ?[*`\"' ]*)?")
_PATH = re.compile(r"[\w.@+~:/\\-]*(?:\.[A-Za-z]\w{0,9}|[/\\][\w.-]+)")
_NAMED_IN_FENCE = re.compile(r"""(?:title|file(?:name)?|path)=["']?([^"'\s]+)|(?:^\w+[: ] *|^)(\S+)$""")
_ABOUT_TESTS = re.compile(r"\b(?:pass|fail|satisf|expect|requir|match|by\b|for\b|from\b|with\b|against|tests in)", re.I)
_NOT_SOURCE = {"sh", "bash", "shell", "console", "zsh", "text", "txt", "plaintext", "output", "log"}
_LONGEST_LABEL = 400


@dataclass(frozen=True)
class _Block:
    """A fenced block that is neither a diff nor a search, and whose file the answer does not plainly name."""

    text: str
    language: str
    mentioned: str | None
    """A path at the end of the sentence before it, or in a comment on its first line."""
    is_about_tests: bool
    """In "this passes test_calc.py:", the path is not the block's."""


def find_edits(answer: str, known: Collection[str]) -> list[FileEdit]:
    """`known` holds the paths of the editable files, which need not look like paths."""
    reader = _Reader(known)
    reader.read(answer.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"))
    edits, blocks = reader.edits, reader.blocks
    if len(blocks) == 1 and not edits:
        [lone] = blocks
        if len(known) == 1:
            return [FileEdit(None, lone.text, meant_for=None if lone.is_about_tests else lone.mentioned)]
        return [FileEdit(lone.mentioned, lone.text)]
    blocks = [block for block in blocks if block.language not in _NOT_SOURCE]
    named = {edit.path for edit in edits}
    mentioned = [block for block in blocks if block.mentioned and block.mentioned not in named]
    unclear = len({block.mentioned for block in mentioned}) < len(mentioned)
    if unclear or (len(blocks) > 1 and not edits and not mentioned):
        raise Refused(f"it has several fenced blocks, and does not say which file each one is. {HOW_TO_ANSWER}")
    edits += [FileEdit(block.mentioned, block.text) for block in mentioned or ([] if edits else blocks)]
    if not edits:
        raise Refused(f"it holds no edit. {HOW_TO_ANSWER}")
    return edits


class _Reader:
    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self.edits: list[FileEdit] = []
        self.blocks: list[_Block] = []
        self._searched: str | None = None
        """The file that a search block is about, if it names none."""

    def read(self, lines: Sequence[str], *, only_searches: bool = False) -> None:
        at, line_before = 0, ""
        while at < len(lines):
            line, label = lines[at], self._as_path(line_before)
            if _SEARCH.fullmatch(line):
                self._searched = label or self._mentioned(line_before) or self._searched
                at, line_before = self._read_search(lines, at), ""
            elif not only_searches and (fence := _FENCE.fullmatch(line)):
                body, at = _fenced(lines, at, fence)
                self._read_block(body, fence["info"].strip(), (fence["before"] or "").strip() or line_before)
                line_before = ""
            elif not only_searches and starts_diff(lines, at):
                end = end_of_unfenced_diff(lines, at)
                self.edits += read_diff(lines[at:end], label)
                at, line_before = end, ""
            else:
                at, line_before = at + 1, line.strip() or line_before

    def _read_block(self, body: list[str], info: str, line_before: str) -> None:
        in_fence = _NAMED_IN_FENCE.search(info[:_LONGEST_LABEL])
        label = (in_fence and self._as_path(in_fence[1] or in_fence[2])) or self._as_path(line_before)
        language, first = re.split(r"[\s:]", info)[0].lower(), next((n for n, line in enumerate(body) if line), None)
        holds_a_diff = label in self._known and str(label).endswith((".diff", ".patch"))
        if any(map(_SEARCH.fullmatch, body)):
            self._searched = label or self._mentioned(line_before) or self._searched
            self.read(body, only_searches=True)
        elif first is not None and not holds_a_diff and (language in ("diff", "patch") or starts_diff(body, first)):
            self.edits += read_diff(body, label or self._mentioned(line_before))
        elif label:
            self.edits.append(FileEdit(label, _joined(body)))
        elif body and body[0].strip() in self._known:
            self.edits.append(FileEdit(body[0].strip(), _joined(body[1:])))
        else:
            in_comment = self._as_path(body[0]) if body and body[0].startswith(("# ", "//")) else None
            is_about_tests = not in_comment and bool(_ABOUT_TESTS.search(line_before))
            mentioned = in_comment or self._mentioned(line_before)
            self.blocks.append(_Block(_joined(body), language, mentioned, is_about_tests))

    def _read_search(self, lines: Sequence[str], start: int) -> int:
        end = next((at for at in range(start, len(lines)) if _REPLACE.fullmatch(lines[at])), start)
        dividers = [at for at in range(start, end) if _DIVIDER.fullmatch(lines[at])]
        if len(dividers) != 1:
            raise Refused("a SEARCH block needs one line of =======, and then a line of >>>>>>> REPLACE.")
        old, new = lines[start + 1 : dividers[0]], lines[dividers[0] + 1 : end]
        hunk = Hunk([*(("-", line) for line in old), *(("+", line) for line in new)])
        self.edits.append(FileEdit(self._searched, hunks=[hunk], searches=True))
        return end + 1

    def _as_path(self, line: str) -> str | None:
        """If the line is a path, with nothing around it but Markdown."""
        name = _DECORATION.sub("", line[:_LONGEST_LABEL].strip()).rstrip("*`\"': ")
        return name if name in self._known or _PATH.fullmatch(name) else None

    def _mentioned(self, sentence: str) -> str | None:
        words = [word.strip("*`\"'(),:") for word in sentence[-_LONGEST_LABEL:].split()]
        known = {word for word in words if word in self._known}
        if not sentence.endswith(":"):
            return None
        return known.pop() if len(known) == 1 else self._as_path(words[-1])


def _fenced(lines: Sequence[str], start: int, opening: re.Match[str]) -> tuple[list[str], int]:
    """The lines inside a fence, and where to read on. A fence within it is indented, or is closed in its turn."""
    margin, inner, in_search = opening["indent"], 0, False
    for at in range(start + 1, len(lines)):
        line = lines[at].removeprefix(margin).rstrip()
        in_search = bool(_SEARCH.fullmatch(line)) or (in_search and not _REPLACE.fullmatch(line))
        if line.startswith(opening["fence"]) and not in_search:
            inner += 1 if line.strip(opening["fence"][0]) else -1
            if inner < 0:
                return [each.removeprefix(margin) for each in lines[start + 1 : at]], at + 1
    # Half a file would be blamed for breaking every test.
    raise Refused("a fenced block is never closed, so the answer may have been cut off. Give a shorter edit.")


def _joined(lines: Sequence[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
