"""What an actor is told about a workspace. All of it reaches prompts, so a change voids stored calls."""

from pathlib import Path

from feedback_lab.coding.edits.editable import editable_names, is_pattern
from feedback_lab.support.text import fence_for
from feedback_lab.types import Changes, Workspace

REVISE_NOTE = "Reply with your next edits. They apply to the files as they are now."
REVISE_NOTE_IN_A_COPY = "The files hold your edits so far. Go on from there."

HOW_TO_ANSWER = "To change a file, write its path on a line, then its whole new text in a fenced block."
_OTHER_FORMATS = (
    "For a small change, you may give a unified diff instead, or the path and then a block of the form "
    "<<<<<<< SEARCH, old lines, =======, new lines, >>>>>>> REPLACE, with each marker on its own line."
)
ALL_FORMATS = f"{HOW_TO_ANSWER} {_OTHER_FORMATS}"


def listing(workspace: Workspace) -> str:
    files = shown_files({name: workspace.files.get(name) for name in editable_names(workspace)})
    rules = f" {may_edit(workspace)}" if has_open_rules(workspace) else ""
    read_only = shown_files(workspace.read_only)
    shown = f"These files of the repository are for reading only:\n\n{read_only}\n\n" if read_only else ""
    return f"{shown}You may edit these files of the repository:\n\n{files}\n\n{ALL_FORMATS}{rules}"


def in_a_copy(workspace: Workspace) -> str:
    return f"Edit the repository's files in place. {may_edit(workspace)}"


def has_open_rules(workspace: Workspace) -> bool:
    """Whether an answer may create files whose names `editable` does not give."""
    granted = [rule for rule in workspace.editable if not rule.startswith("!")]
    return any(is_pattern(rule) or Path(workspace.folder, rule).is_dir() for rule in granted)


def may_edit(workspace: Workspace) -> str:
    granted = [rule for rule in workspace.editable if not rule.startswith("!")]
    taken_out = [rule[1:] for rule in workspace.editable if rule.startswith("!")] if has_open_rules(workspace) else []
    return f"You may edit only: {', '.join(granted)}{', but not ' if taken_out else ''}{', '.join(taken_out)}."


def shown_files(files: Changes) -> str:
    return "\n\n".join(
        f"{name} does not exist." if text is None else fenced(name, text) for name, text in files.items()
    )


def fenced(name: str, text: str) -> str:
    """A file as an answer would give it whole."""
    fence = fence_for(text)
    body = text.replace("\r\n", "\n").removeprefix("\ufeff").removesuffix("\n")
    return f"{name}\n{fence}\n{body}\n{fence}"
