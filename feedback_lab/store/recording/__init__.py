"""A test's recorded calls. Each session that records adds a file, and no file is ever edited, so branches merge."""

import glob
import uuid
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from feedback_lab.models.call import Call
from feedback_lab.store.migrations import keys_of
from feedback_lab.store.recording.entry import Entry, explain_absence
from feedback_lab.store.recording.parts import Part, header_of, read_part, rows_of
from feedback_lab.support.files.mergeable import as_line, write_mergeable
from feedback_lab.support.files.writing import append_whole, writing_to
from feedback_lab.types import CALLS, JOURNAL, RECORDING_ENDINGS, JsonObject, Reply

__all__ = ["Entry", "Part", "Recording", "explain_absence", "files_of", "read_part", "stems_of"]


def stems_of(files: Iterable[Path]) -> list[Path]:
    """The recordings among these files. A stem is the path that a recording's files start with."""
    return sorted({file.with_name(file.name.partition(".")[0]) for file in files if file.suffix in RECORDING_ENDINGS})


def files_of(stem: Path) -> list[Path]:
    return [file for file in stem.parent.glob(f"{glob.escape(stem.name)}.*") if file.suffix in RECORDING_ENDINGS]


class Recording:
    def __init__(self, stem: Path, parts: Iterable[Part] | None = None) -> None:
        self.stem = stem
        found = map(read_part, files_of(stem)) if parts is None else parts
        # Where two branches recorded the same call, the later part counts. No result decides which that is.
        self._parts = sorted(found, key=lambda part: (part.number, part.path.name))
        self.notes = _merged(part.notes for part in self._parts)
        self.entries = {key: entry for part in self._parts for key, entry in part.entries.items()}
        self._journal: Path | None = None

    def find(self, call: Call) -> Reply | None:
        return next((self.entries[key].reply for key in keys_of(call) if key in self.entries), None)

    def identities(self) -> set[str]:
        return {entry.identity for entry in self.entries.values()}

    def add(self, entry: Entry) -> None:
        """On disk at once, so that a killed session keeps what it paid for."""
        self.entries[entry.reply.key] = entry
        if self._journal is None:
            self._journal = self.stem.with_name(f"{self.stem.name}.{uuid.uuid4().hex[:14]}{JOURNAL}")
        with writing_to(self.stem.parent):
            self.stem.parent.mkdir(parents=True, exist_ok=True)
            is_started = self._journal.exists() and self._journal.stat().st_size
            header = [] if is_started else [header_of(self._next_number, self.notes)]
            append_whole(self._journal, b"".join(map(as_line, [*header, *rows_of([entry])])))

    def save(self) -> None:
        """Makes the files hold `entries` and `notes`."""
        self._replace(lambda part: not part.entries.keys() <= self.entries.keys())

    def spare_calls(self, used: Collection[str]) -> int:
        """How many are unused, or are second copies that a merge left. It counts only what is saved."""
        return sum(len(part.entries) for part in self._parts) - sum(key in self.entries for key in used)

    def prune(self, used: Collection[str]) -> None:
        self.entries = {key: entry for key, entry in self.entries.items() if key in used}
        self._replace(lambda part: not part.entries or any(map(self._is_unused, part.entries.values())))

    def _is_unused(self, entry: Entry) -> bool:
        return self.entries.get(entry.reply.key) is not entry

    @property
    def _next_number(self) -> int:
        return 1 + max((part.number for part in self._parts), default=0)

    def _replace(self, is_outdated: Callable[[Part], bool]) -> None:
        kept = [part for part in self._parts if part.path.suffix != JOURNAL and not is_outdated(part)]
        held = {key: entry for part in kept for key, entry in part.entries.items()}
        loose = {key: entry for key, entry in self.entries.items() if held.get(key) is not entry}
        notes = _merged(part.notes for part in kept)
        if loose or _merged([notes, self.notes]) != notes:
            number, notes = self._next_number, _merged([self.notes])
            path = write_mergeable(self.stem, CALLS, header_of(number, notes), rows_of(loose.values()))
            kept.append(Part(path, number, notes, loose))
        # Only now, when all that they held is safe.
        before = {part.path for part in self._parts} | ({self._journal} if self._journal else set())
        for outdated in before - {part.path for part in kept}:
            outdated.unlink(missing_ok=True)
        self._parts, self._journal = kept, None


def _merged(tables: Iterable[JsonObject]) -> JsonObject:
    """A copy, at every depth. Later tables win."""
    merged: JsonObject = {}
    for table in tables:
        for key, value in table.items():
            merged[key] = _merged([merged.get(key, {}), value]) if isinstance(value, dict) else value
    return merged
