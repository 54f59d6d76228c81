"""A workspace as `setup` left it, kept in the user's cache, and how to make a working copy of it quickly."""

import json
import os
import shutil
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from feedback_lab.coding.sandbox.copies import CACHE, WORK, Copy
from feedback_lab.coding.sandbox.pool import stop_if_cancelled
from feedback_lab.support.cache_folder import cached_folder

_INDEX = "index.json"
_WAY_TO_THE_CACHE = ".cached"
_CLOCK_TICK_SECONDS = 0.02


class _Entry(NamedTuple):
    kind: Literal["folder", "file", "file with path", "link", "package"]
    """A package is an installed dependency that works from any folder, so a link to it serves as a copy."""
    name: str
    mode: int
    date: int
    target: str = ""


class Snapshot:
    def __init__(self, key: str, parent: Path, fill: Callable[[Copy], list[str]]) -> None:
        """Unless the cache has it, `fill` makes the content in `parent`, and returns the outside files it relies on."""
        self.folder = cached_folder("workspaces", key, lambda folder: _make(folder, parent, fill), stop_if_cancelled)
        index = json.loads((self.folder / _INDEX).read_bytes())
        self.made_in = Path(index["made_in"])
        """Where `setup` ran. Some compilers, such as Rust's, reuse more of a build at that same path."""
        self.is_whole = all(map(os.path.lexists, index["relies_on"]))
        self._entries = [_Entry(*entry) for entry in index["entries"]]
        homes = {_package_home(entry.name) for entry in self._entries if entry.kind == "package"}
        self.linked = [self.folder / home for home in sorted(homes)]
        """The folders that a copy's links lead into."""

    def copy_into(self, copy: Copy, private: bool) -> None:
        old, new = str(self.made_in), str(copy.root)
        for kind, name, mode, date, target in self._entries:
            source, path = f"{self.folder}/{name}", f"{new}/{name}"
            if kind == "folder":
                Path(path).mkdir(exist_ok=True)
            elif kind == "package" and private:
                shutil.copytree(source, path, symlinks=True)
            elif kind == "package":
                # A short link fits in its inode, and is far quicker to remove. So only one in each folder is long.
                if not (way := Path(path).with_name(_WAY_TO_THE_CACHE)).is_symlink():
                    way.symlink_to(Path(source).parent)
                Path(path).symlink_to(Path(_WAY_TO_THE_CACHE, Path(name).name))
            elif kind == "link":
                Path(path).symlink_to(target.replace(old, new))
            else:
                if kind == "file" or old == new:
                    shutil.copyfile(source, path)
                else:
                    Path(path).write_bytes(Path(source).read_bytes().replace(os.fsencode(old), os.fsencode(new)))
                Path(path).chmod(mode)
                # With their dates kept, builds stay up to date.
                os.utime(path, ns=(date, date))
                copy.note(path)
        for entry in self._entries:
            if entry.kind == "folder":
                os.utime(f"{new}/{entry.name}", ns=(entry.date, entry.date))


def _make(folder: Path, parent: Path, fill: Callable[[Copy], list[str]]) -> None:
    copy = Copy(parent)
    try:
        relies_on = fill(copy)
        entries = [entry for part in (WORK, CACHE) for entry in _survey(copy.root, part)]
        for part in WORK, CACHE:
            shutil.move(copy.root / part, folder / part)
        (folder / _INDEX).write_text(
            json.dumps({"made_in": str(copy.root), "relies_on": relies_on, "entries": entries})
        )
    finally:
        copy.close()
    # The first edit must be dated later than the last file built.
    time.sleep(_CLOCK_TICK_SECONDS)


def _survey(root: Path, name: str) -> list[_Entry]:
    path = root / name
    status = path.lstat()
    mode, date = status.st_mode & 0o777 | 0o600, status.st_mtime_ns
    if stat.S_ISLNK(status.st_mode):
        return [_Entry("link", name, mode, date, str(path.readlink()))]
    if stat.S_ISREG(status.st_mode):
        return [_Entry("file with path" if os.fsencode(root) in path.read_bytes() else "file", name, mode, date)]
    if not stat.S_ISDIR(status.st_mode):
        path.unlink()
        return []
    path.chmod(mode | 0o700)
    inside = [entry for child in sorted(path.iterdir()) for entry in _survey(root, f"{name}/{child.name}")]
    if _is_package(Path(name)) and all(_works_anywhere(entry, name) for entry in inside):
        return [_Entry("package", name, mode, date)]
    return [_Entry("folder", name, mode, date), *inside]


def _is_package(folder: Path) -> bool:
    # Folders such as node_modules/.cache are written to by tools.
    if folder.name.startswith((".", "@", "__")):
        return False
    parent = folder.parent.parent if folder.parent.name.startswith("@") else folder.parent
    return parent.name in ("node_modules", "site-packages")


def _works_anywhere(entry: _Entry, package: str) -> bool:
    if entry.kind == "link":
        return Path(os.path.normpath(Path(entry.name).parent / entry.target)).is_relative_to(package)
    # Python corrects the path in bytecode as it loads it.
    return entry.kind != "file with path" or entry.name.endswith(".pyc")


def _package_home(name: str) -> Path:
    parts = Path(name).parts
    return Path(*parts[: 1 + min(parts.index(home) for home in ("node_modules", "site-packages") if home in parts)])
