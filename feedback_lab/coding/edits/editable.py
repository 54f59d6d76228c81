"""Which paths of a workspace an answer may change."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath

from feedback_lab.types import Workspace

# Test runners load these by themselves, so a new one could make every test pass. A pattern never grants them.
_LOADED_BY_RUNNERS = re.compile(
    r"(?:conftest|sitecustomize|usercustomize|pytest|unittest)\.py|.*\.pth|\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg"
    r"|pyproject\.toml|build\.rs|(?:jest|vitest|babel)\.config\.\w+|\.mocharc\.\w+|\.npmrc",
    re.IGNORECASE,
)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_LONGEST_NAME = 255
_LONGEST_PATH = 700


def relative_path(written: str) -> str | None:
    """In its plain form. None if it is absolute, or uses `..`."""
    path = PurePosixPath(written.replace("\\", "/"))
    outside = path.is_absolute() or ".." in path.parts or re.match(r"~|[A-Za-z]:/", str(path))
    return None if outside else str(path)


def is_pattern(rule: str) -> bool:
    return rule.startswith("!") or "*" in rule or "?" in rule


def matches(path: str, rules: Sequence[str]) -> bool:
    """A rule is a file, a folder or a pattern. One that starts with ! takes paths out, wherever it stands."""
    matched = [rule for rule in rules if _compiled(rule.removeprefix("!")).fullmatch(path)]
    return bool(matched) and not any(rule.startswith("!") for rule in matched)


@lru_cache(maxsize=1024)
def _compiled(rule: str) -> re.Pattern[str]:
    pieces = re.split(r"(\*\*/|\*\*|\*|\?)", "**" if rule == "." else rule)
    inside = "" if is_pattern(rule) and not rule.endswith("**") else "(?:/.*)?"
    return re.compile("".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces) + inside)


def editable_names(workspace: Workspace) -> list[str]:
    """The files that exist, and those that `editable` names for an answer to create."""
    named = [rule for rule in workspace.editable if not is_pattern(rule) and matches(rule, workspace.editable)]
    return list(dict.fromkeys([*workspace.files, *(r for r in named if not Path(workspace.folder, r).exists())]))


def why_not_editable(workspace: Workspace, written: str) -> str | None:
    if (path := relative_path(written)) is None:
        return "its path is absolute or leaves the repository"
    if path in workspace.files:
        return None
    parts = PurePosixPath(path).parts
    if not path.isprintable() or len(path) > _LONGEST_PATH or any(len(p.encode()) > _LONGEST_NAME for p in parts):
        return "that is not a name that a file can have"
    if not matches(path, workspace.editable) or (workspace.junit and matches(path, [workspace.junit])):
        return "it is not editable"
    *folders, file = (Path(workspace.folder, *parts[:depth]) for depth in range(len(parts) + 1))
    if any(each.is_symlink() for each in (*folders[1:], file)):
        return "it is a link or is behind one, so it is not editable"
    if file.exists() or any(each.is_file() for each in folders):
        return "it is not an editable text file"
    if (_LOADED_BY_RUNNERS.fullmatch(file.name) or any(p.startswith(".") for p in parts)) and (
        path not in workspace.editable
    ):
        return "a new file of that name could change how the tests run, so it is not editable"
    return None
