"""Applies an answer to the files that the attempts before it left: all of its edits, or none."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from feedback_lab.coding.edits.answers import find_edits
from feedback_lab.coding.edits.diffs import file_diff, has_id
from feedback_lab.coding.edits.editable import editable_names, relative_path, why_not_editable
from feedback_lab.coding.edits.edits import FileEdit, Refused, lines_of
from feedback_lab.coding.edits.hunks import patched, patched_by_git, searched
from feedback_lab.coding.edits.labels import Labels
from feedback_lab.coding.edits.outline import WORD, outline
from feedback_lab.coding.edits.whole_files import require_nothing_left_out, rewritten
from feedback_lab.coding.edits.wording import ALL_FORMATS, HOW_TO_ANSWER, may_edit
from feedback_lab.support.text import shortened
from feedback_lab.types import Edits, Workspace

Files = dict[str, str]


def apply_answer(workspace: Workspace, before: Edits, answer: str) -> Edits:
    start = {name: text for name, text in {**workspace.files, **before.changes}.items() if text is not None}
    known, files = list(dict.fromkeys([*editable_names(workspace), *start])), dict(start)
    try:
        if not answer.strip():
            raise Refused("it holds no edit.")
        found, other_blocks = find_edits(answer, start, Labels(known, lambda p: not why_not_editable(workspace, p)))
        edits = [_permitted(edit, workspace, known) for edit in found]
        for edit in edits:
            _apply(edit, files, start, workspace)
        _require_one_version(edits, start)
        for edit in edits:
            _require_whole_path(edit, start, files)
        for block in other_blocks:
            _require_no_change_in(lines_of(block), start, files)
    except Refused as refusal:
        return replace(before, refusal=f"Your answer was not applied, and no file was changed: {refusal}")
    names = sorted(name for name in {*files, *workspace.files} if files.get(name) != workspace.files.get(name))
    patch = "".join(file_diff(name, workspace.files.get(name), files.get(name)) for name in names)
    return Edits({name: files.get(name) for name in names}, patch)


def _permitted(edit: FileEdit, workspace: Workspace, known: list[str]) -> FileEdit:
    """With its paths in their plain form."""
    if edit.path is None and len(known) != 1:
        raise Refused(f"it does not say which file to change. {HOW_TO_ANSWER}")

    def checked(written: str) -> str:
        # A diff's reader takes "a/" and "b/" for git's prefixes, but they may be real folders.
        meant = next((each for each in (written, f"a/{written}", f"b/{written}") if each in known), written)
        if reason := why_not_editable(workspace, meant):
            raise Refused(f"the edit to {shortened(written, 200)} is refused, since {reason}. {may_edit(workspace)}")
        return relative_path(meant) or meant

    path = checked(known[0] if edit.path is None else edit.path)
    if edit.not_text:
        raise Refused(f"the edit to {path} is refused, since links and binary files are not editable.")
    return replace(edit, path=path, source=None if edit.source is None else checked(edit.source))


def _apply(edit: FileEdit, files: Files, start: Files, workspace: Workspace) -> None:
    path = str(edit.path)
    source = edit.source or path
    old = start.get(source) if edit.copies else files.pop(source, None)
    if not has_id(old, edit.base) and has_id(workspace.files.get(source), edit.base):
        # A stored answer, or `git diff` in the user's own checkout, gives all the edits so far.
        old = workspace.files.get(source)
    if old is None and edit.deletes:
        raise Refused(f"{source} does not exist, so it cannot be deleted.")
    if edit.deletes:
        return
    quotes = any(hunk.side("-") for hunk in edit.hunks) or any(lines for lines, _ in edit.search[:1])
    if old is None and not edit.creates and (edit.source or quotes):
        raise Refused(f"{source} does not exist, so it has no lines to replace. Give the whole file.")
    if clash := next((name for name in files if _is_within(name, path) or _is_within(path, name)), None):
        raise Refused(f"{path} and {clash} cannot both be files.")
    if path in files:
        raise Refused(f"{source} cannot become {path}, which exists already.")
    if edit.removes is not None and (first := outline(path, lines_of(workspace.files.get(path)))):
        # An answer may take back a variable or a call that an earlier one added, such as a print.
        added = (each for each in outline(path, lines_of(old)) if each not in first)
        unused = (name for kind, name in added if kind != "section" and name not in str(edit.text))
        edit.removes |= set(WORD.findall(" ".join(unused)))
    files[path] = _edited(old, edit)


def _edited(old: str | None, edit: FileEdit) -> str:
    if edit.result and (exact := patched_by_git(old or "", edit)) is not None:
        return exact
    if edit.creates and old:
        edit = replace(edit, text=patched("", edit), removes=frozenset())
    if edit.text is not None:
        return rewritten(old, edit)
    new = (searched if edit.search else patched)(old or "", edit)
    require_nothing_left_out(str(edit.path), lines_of(old), lines_of(new))
    return new


def _require_one_version(edits: Sequence[FileEdit], start: Files) -> None:
    """Two blocks for one file are its parts, or a quotation and a change. The file as it was may come first."""
    given = set()
    for edit in edits:
        path = str(edit.path)
        if path in given and (path in start or edit.text is not None):
            raise Refused(f"it gives {path} whole, and then changes it again. Give the file once.")
        if edit.text is not None and lines_of(edit.text) != lines_of(start.get(path)):
            given.add(path)


def _require_whole_path(edit: FileEdit, start: Files, files: Files) -> None:
    """A new "calc.py" that defines what "src/calc.py" does is most likely that file, under its short name."""
    if edit.text is None or edit.path in start:
        return
    defined = set(outline(str(edit.path), lines_of(edit.text)))
    for path in (path for path in start if path.endswith(f"/{edit.path}") and files.get(path) == start[path]):
        if any(each[0] == "section" for each in defined.intersection(outline(path, lines_of(start[path])))):
            raise Refused(f"{edit.path} does not exist, but {path} does. Give the whole path.")


def _require_no_change_in(block: Sequence[str], start: Files, files: Files) -> None:
    """A block that names no file may quote one, or show its use. One that defines its functions anew is an edit."""
    for path, text in files.items():
        lines = [*lines_of(start.get(path)), *lines_of(text)]
        defined = [name for kind, name in set(outline(path, block)) & set(outline(path, lines)) if kind == "section"]
        if defined and not {line.strip() for line in block} <= {"", "...", *(line.strip() for line in lines)}:
            raise Refused(f"a block that changes `{min(defined)}` does not say which file it is for. {ALL_FORMATS}")


def _is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and PurePosixPath(folder) in PurePosixPath(path).parents
