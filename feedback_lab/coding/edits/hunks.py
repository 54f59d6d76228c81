"""Puts a hunk or a SEARCH block in its place in a file. It must have exactly one place."""

import difflib
import re
from collections.abc import Callable, Sequence

from feedback_lab.coding.edits.diffs import has_id
from feedback_lab.coding.edits.edits import MARK, FileEdit, Hunk, Lines, Refused, signed, with_endings
from feedback_lab.coding.edits.outline import is_prose
from feedback_lab.support.text import shortened

_WAYS_TO_COMPARE: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)
_LONGEST_QUOTE = 200
# Git cuts a heading at 80 bytes, which may be within a word.
_LONGEST_WHOLE_HEADING = 76


def patched_by_git(text: str, edit: FileEdit) -> str | None:
    """Byte for byte and by line numbers. None unless that gives the very text whose id the diff has."""
    lines = with_endings(text)
    for hunk in reversed(edit.hunks):
        at = (hunk.line_number or 1) - 1
        lines[at : at + len(hunk.side("-"))] = [f"{line}\n" for line in hunk.side("+")]
    return next((new for new in ("".join(lines), "".join(lines)[:-1]) if has_id(new, edit.result)), None)


def patched(text: str, edit: FileEdit) -> str:
    file, shift = Lines(text), 0
    if edit.hunks and all(sign == " " for hunk in edit.hunks for sign, _ in hunk.lines):
        raise Refused(f"the diff of {edit.path} has no line that starts with + or -, so it changes nothing.")
    for hunk in edit.hunks:
        hunk.lines = [(sign, line.removeprefix(MARK).removesuffix("\r")) for sign, line in hunk.lines]
        while hunk.lines and hunk.lines[-1] == (" ", ""):
            hunk.lines.pop()
        _apply(hunk, file, None if hunk.line_number is None else hunk.line_number - 1 + shift, edit)
        shift += len(hunk.side("+")) - len(hunk.side("-"))
        if hunk.ends_with_newline is not None:
            file.ends_with_newline = hunk.ends_with_newline
    return str(file)


def searched(text: str, edit: FileEdit) -> str:
    file = Lines(text)
    old, new = _divided(file.texts, edit)
    if len(old) == 1 and len(new) < 2 and old[0].strip() and not _matches(file.texts, old):
        at, line = _within_a_line(file.texts, old[0], "".join(new), edit)
        file.change(at, [("-", ""), ("+", line)])
    else:
        _apply(Hunk(signed(old, new)), file, None, edit)
    return str(file)


def _apply(hunk: Hunk, file: Lines, numbered: int | None, edit: FileEdit) -> None:
    """`numbered` is where the hunk starts by its own line number."""
    if (old := hunk.side("-")) != hunk.side("+"):
        at = _place(file.texts, hunk, numbered, edit)
        file.change(at, _indented(file.texts[at : at + len(old)], hunk, edit))


def _divided(lines: Sequence[str], edit: FileEdit) -> tuple[list[str], list[str]]:
    """A line of ======= is quoted text if the file has it there. The first that the file lacks is the divider."""
    for (old, new), (longer, _) in zip(edit.search, edit.search[1:], strict=False):
        if not (old and _matches(lines, longer[: len(old) + 1])):
            # In the new text, such a line can only underline a heading.
            if not is_prose(str(edit.path)):
                raise Refused("a SEARCH block has more than one line of =======. Give it one, or give the whole file.")
            return old, new
    return edit.search[-1]


def _within_a_line(lines: Sequence[str], old: str, new: str, edit: FileEdit) -> tuple[int, str]:
    pattern = re.compile(_as_whole_words(old))
    found = [(at, match) for at, line in enumerate(lines) for match in pattern.finditer(line)]
    if len(found) > 1:
        raise _several(len(found), edit)
    # The second case is an edit that was made before, and is sent again.
    if not found or (old in new and new in lines[found[0][0]]):
        raise Refused(_mismatch(lines, [old], edit))
    [(at, match)] = found
    return at, lines[at][: match.start()] + new + lines[at][match.end() :]


def _as_whole_words(text: str) -> str:
    return r"\b" * bool(re.match(r"\w", text)) + re.escape(text) + r"\b" * bool(re.match(r"\w", text[-1]))


def _matches(lines: Sequence[str], old: Sequence[str]) -> list[list[int]]:
    """The places of the quoted lines, by each way of comparing that finds any. The strictest comes first."""
    found = []
    for plain in _WAYS_TO_COMPARE:
        have, wanted = ([plain(line) for line in side] for side in (lines, old))
        found.append([at for at, line in enumerate(have) if line == wanted[0] and have[at : at + len(old)] == wanted])
    return [places for places in found if places]


def _place(lines: Sequence[str], hunk: Hunk, numbered: int | None, edit: FileEdit) -> int:
    old = hunk.side("-")
    if not (old or lines):
        return 0
    if old:
        found = _matches(lines, old)
    else:
        # Models start a whole new text with -0,0, so only a hunk that adds further down is placed by its number.
        found = [[numbered]] if numbered and numbered <= len(lines) and hunk.lines_to_come == (0, 0) else []
    if not found:
        raise Refused(_mismatch(lines, old, edit))
    places = found[0]
    if headings := _lines_with(hunk.heading, lines):
        below = ([at for at in each if any(_is_below(lines, h, at, len(old)) for h in headings)] for each in found)
        is_placed_by_context = len(places) == 1 and any(sign == " " for sign, _ in hunk.lines)
        places = next(filter(None, below), places if is_placed_by_context else [])
        if not places:
            raise Refused(
                f"a hunk's lines are not under `{shortened(hunk.heading, _LONGEST_QUOTE)}` in {edit.path}, "
                "as its @@ line says. Quote the lines around the change."
            )
    if len(places) == 1:
        return places[0]
    if numbered is not None and numbered in places:
        return numbered
    raise _several(len(places), edit)


def _lines_with(heading: str, lines: Sequence[str]) -> list[int]:
    if not heading:
        return []
    is_cut = len(heading.encode(errors="replace")) > _LONGEST_WHOLE_HEADING
    pattern = re.compile(re.escape(heading) if is_cut else _as_whole_words(heading))
    return [at for at, line in enumerate(lines) if pattern.match(line.lstrip())] or [
        at for at, line in enumerate(lines) if pattern.search(line)
    ]


def _is_below(lines: Sequence[str], heading: int, at: int, length: int) -> bool:
    """Whether the hunk quotes that line, or follows it before anything else starts at its depth."""
    depth = len(_indent(lines[heading]))
    others = (line for line in lines[heading + 1 : at] if re.match(r"\s*[\w$]", line) and len(_indent(line)) <= depth)
    return heading < at + length and not any(others)


def _several(count: int, edit: FileEdit) -> Refused:
    return Refused(f"the lines to replace occur {count} times in {edit.path}. Quote more of the lines around them.")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _indented(found: Sequence[str], hunk: Hunk, edit: FileEdit) -> list[tuple[str, str]]:
    """The hunk's lines at the file's indentation. That is known only if all that it quotes are off by the same."""
    quoted = [each for each in hunk.lines if each[0] != "+"]
    pairs = [
        (sign, _indent(real), _indent(line)) for real, (sign, line) in zip(found, quoted, strict=True) if line.strip()
    ]
    # A diff's line that stays loses one space, if the model left out its sign.
    if all(real == own or (edit.hunks and sign == " " and real == f" {own}") for sign, real, own in pairs):
        return hunk.lines
    right, given = (min((pair[side] for pair in pairs), key=len) for side in (1, 2))
    new = [_indent(line) for line in hunk.side("+") if line.strip()]
    is_even = all(real.removeprefix(right) == own.removeprefix(given) for _, real, own in pairs)
    mixes_tabs = len(set(right + "".join(each.removeprefix(given) for each in new))) > 1
    if not is_even or mixes_tabs or (new and (given not in new or not all(each.startswith(given) for each in new))):
        raise Refused(f"the quoted lines are indented differently in {edit.path}. Indent every line as the file does.")
    return [(sign, right + line.removeprefix(given) if line.strip() else line) for sign, line in hunk.lines]


def _mismatch(lines: Sequence[str], old: Sequence[str], edit: FileEdit) -> str:
    what = "the SEARCH text" if edit.search else "a hunk of the diff"
    if not old:
        return f"{what} quotes no line of {edit.path}, so it has no place there. Quote the lines around the change."
    have = dict.fromkeys(line.strip() for line in lines)
    absent = next((line.strip() for line in old if line.strip() and line.strip() not in have), None)
    if absent is None:
        why = "Its lines are in the file, but not together and in that order."
    else:
        nearest = difflib.get_close_matches(absent[:_LONGEST_QUOTE], [line[:_LONGEST_QUOTE] for line in have], n=1)
        why = f"The file has no line `{shortened(absent, _LONGEST_QUOTE)}`."
        why += f" The nearest is `{nearest[0]}`." if nearest else ""
    return f"{what} does not match {edit.path} as it is now. {why} Quote the file exactly, or give the whole file."
