"""Lists, fingerprints and copies the files of a user's workspace, which is only ever read."""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from feedback_lab.coding.edits.folder import content_digest
from feedback_lab.support.fingerprint import digest

# History may hold the solution or a token, .env holds keys, and the rest changes whenever the user runs a tool.
_LEFT_OUT = {
    ".git",
    ".hg",
    ".env",
    "__feedback__",
    ".DS_Store",
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
}
_MARK_OF_A_RUN_DIRECTORY = "run.sqlite"
# Such folders name the workspace by its full path.
_MARKS_OF_A_BUILD = ("pyvenv.cfg", "CMakeCache.txt")
_COARSEST_CLOCK_NS = 2 * 10**9


@dataclass(frozen=True)
class WorkspaceFiles:
    folder: Path
    names: tuple[str, ...]
    """Relative paths. A folder comes before what it holds."""

    @classmethod
    def of(cls, folder: Path) -> "WorkspaceFiles":
        return cls(folder, tuple(_walk(folder, "")))

    def digest(self) -> str:
        paths = ((name, self.folder / name) for name in self.names)
        return digest([[name, self._describe(path)] for name, path in paths])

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
        inside = next(
            (path for path in (target, Path(os.path.realpath(link))) if path.is_relative_to(self.folder)), None
        )
        return os.path.relpath(inside, link.parent) if inside else str(target)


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
