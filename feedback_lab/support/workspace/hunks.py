"""Puts a hunk in its place in a file. The place is found by the hunk's text."""

import difflib
from collections.abc import Callable, Sequence

from feedback_lab.support.text import shortened
from feedback_lab.support.workspace.edits import FileEdit, Hunk, Refused

_WAYS_TO_COMPARE: tuple[Callable[[str], str], ...] = (str, str.rstrip, str.strip)
_LONGEST_QUOTE = 200


def patched(text: str, edit: FileEdit) -> str:
    lines = text.removesuffix("\n").split("\n") if text else []
    ends_with_newline, shift = text.endswith("\n") or not text, 0
    for hunk in edit.hunks:
        old, new = hunk.side("-"), hunk.side("+")
        if old == new and hunk.ends_with_newline is None:
            continue
        hint = None if hunk.line_number is None else hunk.line_number - 1 + shift
        if places := _places(lines, old, hint):
            at = _chosen(places, hint, edit)
            lines[at : at + len(old)] = _replacement(lines[at : at + len(old)], hunk)
        elif edit.searches and old and (count := "\n".join(lines).count("\n".join(old))):
            _chosen(range(count), None, edit)
            lines = "\n".join(lines).replace("\n".join(old), "\n".join(new)).split("\n")
        else:
            raise Refused(_mismatch(lines, old, edit))
        shift += len(new) - len(old)
        ends_with_newline = ends_with_newline if hunk.ends_with_newline is None else hunk.ends_with_newline
    return "\n".join(lines) + "\n" * (ends_with_newline and bool(lines))


def _places(lines: Sequence[str], old: Sequence[str], hint: int | None) -> list[int]:
    if not old:
        return [0] if not lines else [] if hint is None else [max(0, min(hint, len(lines)))]
    for plain in _WAYS_TO_COMPARE:
        have, wanted = ([plain(line.removeprefix("\ufeff")) for line in side] for side in (lines, old))
        if found := [at for at, line in enumerate(have) if line == wanted[0] and have[at : at + len(old)] == wanted]:
            return found
    return []


def _chosen(places: Sequence[int], hint: int | None, edit: FileEdit) -> int:
    distances = [0 if hint is None else abs(at - hint) for at in places]
    if distances.count(min(distances)) > 1:
        raise Refused(
            f"the lines to replace occur {len(places)} times in {edit.path}. Quote more of the lines around them."
        )
    return places[distances.index(min(distances))]


def _replacement(found: Sequence[str], hunk: Hunk) -> list[str]:
    """Lines that stay are kept as the file has them. New ones get any indentation that the hunk left off."""
    pairs = [(real.rstrip(), quoted.rstrip()) for real, quoted in zip(found, hunk.side("-"), strict=True)]
    lost = {real.removesuffix(quoted) if real.endswith(quoted) else "" for real, quoted in pairs if quoted}
    indent = lost.pop() if len(lost) == 1 else ""
    kept, lines = iter(found), []
    for sign, text in hunk.lines:
        line = (indent + text if text and indent.isspace() else text) if sign == "+" else next(kept)
        lines += [line] * (sign != "-")
    return lines


def _mismatch(lines: Sequence[str], old: Sequence[str], edit: FileEdit) -> str:
    what = "the SEARCH text" if edit.searches else "a hunk of the diff"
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
