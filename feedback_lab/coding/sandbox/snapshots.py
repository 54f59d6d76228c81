"""Copies a user's workspace, keeps it in the cache as `setup` left it, and makes working copies of that quickly."""

import json
import os
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from feedback_lab.coding.edits.folder import LITTER, PRIVATE, content_digest
from feedback_lab.coding.sandbox.copies import CACHE, WORK, Copy, new_copy
from feedback_lab.coding.sandbox.pool import stop_if_cancelled
from feedback_lab.support.cache_folder import cached_folder
from feedback_lab.support.fingerprint import digest

_LEFT_OUT = LITTER | PRIVATE
_MARK_OF_A_RUN_DIRECTORY = "run.sqlite"
# Such folders name the workspace by its full path.
_MARKS_OF_A_BUILD = ("pyvenv.cfg", "CMakeCache.txt")
_COARSEST_CLOCK_NS = 2 * 10**9
_INDEX = "index.json"
_WAY_TO_THE_CACHE = ".cached"
_CLOCK_TICK_SECONDS = 0.02


@dataclass(frozen=True)
class WorkspaceFiles:
    """The user's own folder, which is only ever read."""

    folder: Path
    names: tuple[str, ...]
    """Relative paths. A folder comes before what it holds."""

    @classmethod
    def of(cls, folder: Path) -> "WorkspaceFiles":
        return cls(folder, tuple(_walk(folder, "")))

    def digest(self) -> str:
        return digest([[name, self._describe(self.folder / name)] for name in self.names])

    def copy_to(self, target: Path) -> None:
        statuses = {name: (self.folder / name).lstat() for name in self.names}
        # Dates keep their order, and are moved back far enough for any edit to be newer.
        newest = max((status.st_mtime_ns for status in statuses.values()), default=0)
        shift = max(0, newest - time.time_ns() + _COARSEST_CLOCK_NS)
        builds = [Path(name).parent for name in self.names if Path(name).name in _MARKS_OF_A_BUILD]
        for name, status in statuses.items():
            source, copy = self.folder / name, target / name
            if stat.S_ISDIR(status.st_mode):
                copy.mkdir()
            elif stat.S_ISLNK(status.st_mode):
                copy.symlink_to(self._link_target(source))
            else:
                shutil.copyfile(source, copy)
                if any(map(Path(name).is_relative_to, builds)) and b"\0" not in (text := copy.read_bytes()):
                    copy.write_bytes(text.replace(os.fsencode(self.folder), os.fsencode(target)))
                copy.chmod(status.st_mode & 0o777 | 0o600)
        for name, status in statuses.items():
            date = max(0, status.st_mtime_ns - shift)
            os.utime(target / name, ns=(date, date), follow_symlinks=False)

    def _describe(self, path: Path) -> str:
        if path.is_symlink():
            return f"link to {self._link_target(path)}"
        return "folder" if path.is_dir() else content_digest(path)

    def _link_target(self, link: Path) -> str:
        """A link within the workspace stays within each copy. Any other keeps its target."""
        target = Path(os.path.normpath(link.parent / link.readlink()))
        for path in target, Path(os.path.realpath(link)):
            if path.is_relative_to(self.folder):
                return os.path.relpath(path, link.parent)
        return str(target)


def _walk(folder: Path, prefix: str) -> Iterator[str]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.name in _LEFT_OUT or entry.name.startswith(_MARK_OF_A_RUN_DIRECTORY):
            continue
        if entry.is_symlink() or entry.is_file():
            yield prefix + entry.name
        elif entry.is_dir() and not Path(entry, _MARK_OF_A_RUN_DIRECTORY).exists():
            yield prefix + entry.name
            yield from _walk(Path(entry), f"{prefix}{entry.name}/")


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
        for entry in self._entries:
            if entry.kind == "folder":
                os.utime(f"{new}/{entry.name}", ns=(entry.date, entry.date))


def _make(folder: Path, parent: Path, fill: Callable[[Copy], list[str]]) -> None:
    with new_copy(parent) as copy:
        relies_on = fill(copy)
        entries = [entry for part in (WORK, CACHE) for entry in _survey(copy.root, part)]
        for part in WORK, CACHE:
            shutil.move(copy.root / part, folder / part)
    (folder / _INDEX).write_text(json.dumps({"made_in": str(copy.root), "relies_on": relies_on, "entries": entries}))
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
