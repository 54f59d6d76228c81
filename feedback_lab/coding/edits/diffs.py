"""Reads and writes unified diffs. Models get line numbers and counts wrong, so the reader relies on neither."""

import codecs
import difflib
import hashlib
import re
from collections.abc import Collection, Iterator, Sequence

from feedback_lab.coding.edits.edits import FileEdit, Hunk, Refused, with_endings

_GIT_HEADER = re.compile(r'diff --git ("?a/.+?|\S+) ("?b/.+?|\S+)\r?')
_EXTENDED_HEADER = re.compile(
    r"(index|(?:new|deleted) file mode|(?:old|new) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index"
    r"|Binary files|GIT binary patch) ?(.*)"
)
_HUNK_HEADER = re.compile(r"@@ ?(?:-(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))?)?(?:.*?@@)?(.*)")
# The signature of `git format-patch`, and what `git log`, `diff -r` and Subversion write between files.
_AFTER_A_FILE = re.compile(r"-- |(?:commit |diff -|Index: |Only in ).*")
_BULLET = re.compile(r"[-+] [A-Z`*]")
_NO_FILE = "/dev/null"
_LINK_MODES = ("120000", "160000")
_NO_NEWLINE = "\\ No newline at end of file\n"
_CONTEXT_LINES = 3


def starts_diff(lines: Sequence[str], at: int) -> bool:
    return bool(_GIT_HEADER.fullmatch(lines[at])) or lines[at].startswith("@@ ") or _names_files(lines, at)


def _names_files(lines: Sequence[str], at: int) -> bool:
    return lines[at].startswith("--- ") and "".join(lines[at + 1 : at + 2]).startswith("+++ ")


def end_of_unfenced_diff(lines: Sequence[str], start: int, files: Collection[str]) -> int:
    """It runs up to a fence, or to prose that follows an empty line and has no more of the diff after it."""
    prose = None
    for at in range(start + 1, len(lines)):
        if lines[at].startswith(("```", "<<<<<")) or (prose and starts_diff(lines, at)):
            return prose or at
        if not lines[at - 1] and _BULLET.match(lines[at]) and not any(lines[at][2:] in text for text in files):
            if lines[at][0] == "+":
                raise Refused("the list after its diff may be a part of it. Put the diff in a fence.")
            prose = prose or at
        elif re.match(r"\+|-(?! \S|--)", lines[at]):
            prose = None
        elif lines[at][:1] not in " -\\@" and not lines[at - 1] and not starts_diff(lines, at):
            prose = prose or at
    return prose or len(lines)


def read_diff(lines: Sequence[str], path: str | None) -> list[FileEdit]:
    """`path` is the file of any hunks that come with no header."""
    edits: list[FileEdit] = []
    hunk: Hunk | None = None
    after_git_header, at = False, 0
    lines = _without_final_blanks(lines)
    while at < len(lines):
        line = lines[at]
        if header := _GIT_HEADER.fullmatch(line):
            edits.append(FileEdit(_path(header[2], "b/")))
            hunk, after_git_header = None, True
        elif after_git_header and (extended := _EXTENDED_HEADER.fullmatch(line)):
            _note_header(edits[-1], extended[1], extended[2].strip())
        elif _names_files(lines, at) and not (hunk and _goes_on(hunk, edits[-1], lines[at + 2 : at + 3])):
            edits += [] if after_git_header else [FileEdit(None)]
            _note_names(edits[-1], _path(line[4:], "a/"), _path(lines[at + 1][4:], "b/"))
            hunk, after_git_header, at = None, False, at + 1
        elif hunk and _AFTER_A_FILE.fullmatch(line) and hunk.lines_to_come == (0, 0):
            hunk = None
        else:
            start = _HUNK_HEADER.match(line)
            if start or (not hunk and line[:1] in (" ", "+", "-") and not _has_git_header(lines[at:])):
                edits = edits or [FileEdit(path)]
                hunk, after_git_header = _started(start) if start else Hunk(), False
                edits[-1].hunks.append(hunk)
            if hunk and not start:
                _add_line(hunk, line)
        at += 1
    return edits


def _has_git_header(lines: Sequence[str]) -> bool:
    """What git writes above it, such as a commit's message, is no hunk."""
    return any(map(_GIT_HEADER.fullmatch, lines))


def _goes_on(hunk: Hunk, edit: FileEdit, following: Sequence[str]) -> bool:
    """Whether lines like a file's header are a removed "-- comment" and an added "++ i". Git's counts are right."""
    is_counted = bool(edit.base) and min(hunk.lines_to_come or (0,)) > 0
    return is_counted or not "".join(following).startswith("@@")


def _started(header: re.Match[str]) -> Hunk:
    if not header[1]:
        return Hunk(heading=header[4].strip(" .\r"))
    old, new = int(header[2] or 1), int(header[3] or 1)
    # An empty range is numbered by the line before it.
    return Hunk([], int(header[1]) + (old == 0), (old, new), header[4].strip())


def _without_final_blanks(lines: Sequence[str]) -> Sequence[str]:
    return lines[: max((at + 1 for at, line in enumerate(lines) if line), default=0)]


def _add_line(hunk: Hunk, line: str) -> None:
    if line.startswith("\\ "):
        hunk.ends_with_newline = bool(hunk.lines) and hunk.lines[-1][0] == "-" and hunk.ends_with_newline is None
    else:
        # Models often leave out the space before a line that stays.
        hunk.lines.append((line[0], line[1:]) if line[:1] in (" ", "+", "-") else (" ", line))


def _note_header(edit: FileEdit, kind: str, value: str) -> None:
    edit.not_text |= kind in ("Binary files", "GIT binary patch") or value.endswith(_LINK_MODES)
    edit.creates |= kind == "new file mode"
    edit.deletes |= kind == "deleted file mode"
    if kind == "index":
        edit.base, _, edit.result = value.partition(" ")[0].partition("..")
    elif kind.endswith(" from"):
        edit.source, edit.copies = _path(value, ""), kind == "copy from"
    elif kind.endswith(" to"):
        edit.path = _path(value, "")


def _note_names(edit: FileEdit, old: str, new: str) -> None:
    edit.creates |= old == _NO_FILE
    edit.deletes |= new == _NO_FILE
    if not edit.source:
        # `diff -ru old new` and git's other prefixes name one file under two folders.
        (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
        edit.path = old if edit.deletes else new_rest if old_rest == new_rest != "" and old_top != new_top else new


def _path(written: str, prefix: str) -> str:
    name = written.partition("\t")[0].strip()
    if len(name) > 1 and name[0] == name[-1] == '"':
        name = re.sub(r"(?:\\[0-3][0-7]{2})+", _unescaped, name[1:-1])
    return name.removeprefix(prefix)


def _unescaped(octal: re.Match[str]) -> str:
    return codecs.decode(octal[0], "unicode_escape").encode("latin-1").decode(errors="replace")


def blob_id(text: str | None) -> str:
    if text is None:
        return "0" * 7
    data = text.encode(errors="replace")
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()[:7]


def has_id(text: str | None, written: str) -> bool:
    return written[:7] == blob_id(text)


def file_diff(path: str, before: str | None, after: str | None) -> str:
    """As git writes it, so that `git apply` takes it. None stands for a file that does not exist."""
    if before == after:
        return ""
    mode = "new file mode 100644\n" if before is None else "deleted file mode 100644\n" if after is None else ""
    names = (_NO_FILE if before is None else f"a/{path}", _NO_FILE if after is None else f"b/{path}")
    lines = difflib.unified_diff(with_endings(before), with_endings(after), *names, n=_CONTEXT_LINES)
    body = "".join(line if line.endswith("\n") else f"{line}\n{_NO_NEWLINE}" for line in lines)
    return f"diff --git a/{path} b/{path}\n{mode}index {blob_id(before)}..{blob_id(after)}\n{body}"


def binary_diff(path: str) -> str:
    return f"diff --git a/{path} b/{path}\nBinary files a/{path} and b/{path} differ\n"


def files_between(earlier: str, later: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Of two patches against one workspace, each file that they leave different: its path, and its lines after each.

    Only the lines that either patch quotes are known. A stretch of other lines is given as one line, "...".
    """
    sides = [{str(each.path): each for each in read_diff(patch.split("\n"), None)} for patch in (earlier, later)]
    for path in sorted(sides[0].keys() | sides[1].keys()):
        edits = [side.get(path, FileEdit(path)) for side in sides]
        numbered = [list(_numbered(edit)) for edit in edits]
        known = {number: text for lines in numbered for number, sign, text in lines if sign != "+"}
        before, after = (_rebuilt(known, lines) for lines in numbered)
        if before != after or (edits[0].creates, edits[0].deletes) != (edits[1].creates, edits[1].deletes):
            yield path, before, after


def _numbered(edit: FileEdit) -> Iterator[tuple[int, str, str]]:
    """A new line has the number of the old line that follows it."""
    for hunk in edit.hunks:
        number = hunk.line_number or 1
        for sign, text in hunk.lines:
            yield number, sign, text
            number += sign != "+"


def _rebuilt(known: dict[int, str], changed: Sequence[tuple[int, str, str]]) -> list[str]:
    at_line = {number: [text] for number, text in known.items()}
    at_line |= {number: [] for number, sign, _ in changed if sign == "-"}
    for number, _, text in reversed([each for each in changed if each[1] == "+"]):
        at_line[number] = [text, *at_line.get(number, ())]
    lines = []
    for number in sorted(at_line):
        lines += ["..."] * (number in known and number > 1 and number - 1 not in known) + at_line[number]
    return lines
