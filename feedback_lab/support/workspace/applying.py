"""Applies an answer to the files that the attempts before it left: all of its edits, or none."""

from dataclasses import replace
from pathlib import PurePosixPath

from feedback_lab.support.text import shortened
from feedback_lab.support.workspace.answers import find_edits
from feedback_lab.support.workspace.diffs import blob_id, file_diff
from feedback_lab.support.workspace.editable import editable_names, is_protected, relative_path, why_not_editable
from feedback_lab.support.workspace.edits import FileEdit, Refused
from feedback_lab.support.workspace.hunks import patched
from feedback_lab.support.workspace.wording import HOW_TO_ANSWER, may_edit
from feedback_lab.types import Edits, Workspace

Files = dict[str, str]


def apply_answer(workspace: Workspace, before: Edits, answer: str) -> Edits:
    files = {name: text for name, text in {**workspace.files, **before.changes}.items() if text is not None}
    known = list(dict.fromkeys([*editable_names(workspace), *files]))
    try:
        if not answer.strip():
            raise Refused("it holds no edit.")
        for edit in find_edits(answer, known):
            _apply(_permitted(edit, workspace, known), files, workspace)
    except Refused as refusal:
        return replace(before, refusal=f"Your answer was not applied, and no file was changed: {refusal}")
    names = sorted(name for name in {*files, *workspace.files} if files.get(name) != workspace.files.get(name))
    patch = "".join(file_diff(name, workspace.files.get(name), files.get(name)) for name in names)
    return Edits({name: files.get(name) for name in names}, patch)


def _permitted(edit: FileEdit, workspace: Workspace, known: list[str]) -> FileEdit:
    """With its paths in their plain form."""
    if edit.meant_for and is_protected(workspace, edit.meant_for):
        edit = replace(edit, path=edit.meant_for)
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
    return replace(edit, path=path, renamed_from=None if edit.renamed_from is None else checked(edit.renamed_from))


def _apply(edit: FileEdit, files: Files, workspace: Workspace) -> None:
    path = str(edit.path)
    source = edit.renamed_from or path
    old = files.pop(source, None)
    if edit.base and edit.base[:7] != blob_id(old) and edit.base[:7] == blob_id(workspace.files.get(source)):
        # A stored answer, or `git diff` in the user's own checkout, gives all the edits so far.
        old = workspace.files.get(source)
    if edit.deletes:
        return
    if old is None and (edit.renamed_from or any(hunk.side("-") for hunk in edit.hunks)):
        raise Refused(f"{source} does not exist, so it has no lines to replace. Give the whole file.")
    if clash := next((name for name in files if _is_within(name, path) or _is_within(path, name)), None):
        raise Refused(f"{path} and {clash} cannot both be files.")
    plain = "" if old is None or edit.creates else old.replace("\r\n", "\n")
    new = patched(plain, edit) if edit.text is None else edit.text
    if old is not None and new == old.replace("\r\n", "\n"):
        new = old
    elif old and 2 * old.count("\r\n") > old.count("\n"):
        new = new.replace("\n", "\r\n")
    files[path] = new


def _is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and PurePosixPath(folder) in PurePosixPath(path).parents
