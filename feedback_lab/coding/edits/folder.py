"""Reads a workspace from disk, and writes an attempt's files into a copy of it."""

import hashlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from feedback_lab.coding.edits.editable import is_pattern, matches, relative_path
from feedback_lab.coding.edits.wording import listing
from feedback_lab.errors import EpisodeError, InputError, suggestion
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Changes, Workspace

# Running the tests by hand, or an experiment from inside the workspace, is no edit to it.
LITTER = {".git", ".DS_Store", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "__feedback__"}
# History may hold the solution or a token, and .env holds keys. Copies leave these out, and no pattern shows them.
PRIVATE = {".hg", ".env"}
_MARKS_OF_LITTER = {"CACHEDIR.TAG", "run.sqlite"}
# A file's times cannot tell apart two writes that come close together.
_SECONDS_TO_SETTLE = 2


def walk(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each file and link, by its path within the folder, in a fixed order. Links are not followed."""
    for here, folders, files in os.walk(folder):
        if here != str(folder) and _MARKS_OF_LITTER.intersection(files):
            folders.clear()
            continue
        links = [name for name in folders if Path(here, name).is_symlink()]
        folders[:] = sorted(set(folders) - LITTER)
        for path in (Path(here, name) for name in sorted({*files, *links} - LITTER)):
            if path.is_symlink() or path.is_file():
                yield path.relative_to(folder).as_posix(), path


def text_of(path: Path) -> str | None:
    """Exactly as it is on disk. None for a link, or a file that is not UTF-8 text."""
    try:
        text = None if path.is_symlink() else path.read_bytes().decode()
    except UnicodeDecodeError:
        return None
    return None if text is None or "\0" in text else text


def content_digest(path: Path, *, with_mode: bool = True) -> str:
    if path.is_symlink():
        return f"link to {path.readlink()}"
    facts = path.stat()
    read = _file_digest if time.time() - facts.st_ctime > _SECONDS_TO_SETTLE else _file_digest.__wrapped__
    return f"{read(path, facts.st_ctime_ns, facts.st_size)} {with_mode and bool(facts.st_mode & 0o100)}"


@lru_cache(maxsize=100_000)
def _file_digest(path: Path, changed: int, size: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_workspace(
    folder: Path, editable: Sequence[str], junit: str | None, read_only: Sequence[str] = ()
) -> Workspace:
    if not folder.is_dir():
        raise InputError(f"workspace names no folder: {folder}. Give its path relative to the task file.")
    rules = [_checked_rule("editable", rule) for rule in editable]
    try:
        # Old results mean nothing, so they are no part of a workspace.
        paths = {name: path for name, path in walk(folder) if not (junit and matches(name, [junit]))}
        files, shown = (
            _texts(paths, rules),
            _read_only(paths, [_checked_rule("read_only", r) for r in read_only], rules),
        )
        whole = digest([[name, content_digest(path)] for name, path in paths.items()])
    except OSError as error:
        raise InputError(f"workspace holds {error.filename}, which cannot be read: {error.strerror}.") from None
    if unfit := [name for name in paths if name in rules and name not in files and matches(name, rules)]:
        raise InputError(f"editable names {unfit[0]}, which is a link or is not UTF-8 text. Name text files only.")
    if not files and all(is_pattern(rule) or (folder / rule).is_dir() for rule in rules):
        raise InputError(f"editable matches no text file of the workspace. {suggestion(editable[0], paths)}")
    workspace = Workspace(str(folder), whole, tuple(rules), junit or "", files, read_only=shown)
    return replace(workspace, listing=listing(workspace))


def _texts(paths: Mapping[str, Path], rules: Sequence[str]) -> dict[str, str]:
    """The text files that the rules give to the actor."""
    names = (name for name in paths if matches(name, rules) and (name in rules or PRIVATE.isdisjoint(name.split("/"))))
    return {name: text for name in names if (text := text_of(paths[name])) is not None}


def _read_only(paths: Mapping[str, Path], rules: Sequence[str], editable: Sequence[str]) -> dict[str, str]:
    """A file that is also editable is shown as that."""
    for rule in (rule for rule in rules if not rule.startswith("!")):
        if not any(matches(name, [rule]) for name in paths):
            raise InputError(
                f"read_only names {rule}, which matches no file of the workspace. {suggestion(rule, paths)}"
            )
        if rule in paths and (matches(rule, editable) or text_of(paths[rule]) is None):
            raise InputError(f"read_only names {rule}, which is editable, or is not UTF-8 text. Remove it.")
    return {name: text for name, text in _texts(paths, rules).items() if not matches(name, editable)}


def _checked_rule(key: str, rule: str) -> str:
    sign = "!" if rule.startswith("!") else ""
    if (path := relative_path(rule.removeprefix(sign))) is None:
        raise InputError(
            f"{key} names {rule}, which is not inside the workspace. Give paths relative to the workspace."
        )
    return sign + path


def write_changes(copy: Path, changes: Changes) -> None:
    for name, text in changes.items():
        path = copy / name
        # `setup` may have made a link that the workspace does not have.
        if not path.parent.resolve().is_relative_to(copy.resolve()):
            raise EpisodeError(f"{name} is behind a link that leaves the workspace. Take it out of editable.")
        try:
            mode = path.stat().st_mode if path.is_file() and not path.is_symlink() else None
            # Not written in place, in case the copy shares its files with another.
            path.unlink(missing_ok=True)
            if text is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode(errors="replace"))
                if mode is not None:
                    path.chmod(mode)
        except OSError as error:
            raise EpisodeError(f"{name} cannot be written in a copy of the workspace: {error.strerror}.") from None
