"""Other run directories and recordings, whose calls a run may use instead of paying again."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.models.call import Call
from feedback_lab.models.model import Model
from feedback_lab.models.pricing import at_own_price
from feedback_lab.store import Store
from feedback_lab.store.database import FILE_NAME
from feedback_lab.store.recording import Recording, files_of, read_part, stems_of
from feedback_lab.types import Reply


class CallSource:
    def __init__(
        self, find: Callable[[Call], Reply | None], memo: Callable[[str], object], as_known: Callable[[Model], Model]
    ) -> None:
        """`as_known` gives one of our models as the source knows it."""
        self._find, self.memo, self._as_known = find, memo, as_known
        self._models: dict[str, Model] = {}

    def reply(self, call: Call) -> Reply | None:
        """Under the call's own key, and at the model's own price if it has one."""
        if call.model.identity not in self._models:
            self._models[call.model.identity] = self._as_known(call.model)
        reply = self._find(replace(call, model=self._models[call.model.identity]))
        if reply and reply.stop != "out_of_context":
            return replace(at_own_price(call.model, reply), key=call.key)
        return None


def from_recording(recording: Recording) -> CallSource:
    texts = recording.notes.get("texts", {})
    return CallSource(recording.find, texts.get, Model.unpinned)


def from_store(store: Store) -> CallSource:
    return CallSource(store.find, store.memo, Model.pinned)


@contextmanager
def opened_sources(paths: Iterable[str | os.PathLike[str]]) -> Iterator[list[CallSource]]:
    """Each path is a run directory, a recording, or a folder of recordings. None of them is changed."""
    with ExitStack() as stack:
        sources = []
        for path in map(Path, paths):
            if (path / FILE_NAME).is_file():
                sources.append(from_store(stack.enter_context(closing(Store.reading(path)))))
            elif recordings := _recordings_at(path):
                sources += [from_recording(recording) for recording in recordings]
            else:
                raise InputError(f"Cannot reuse {path}: no run directory or recording is there. Check the path.")
        yield sources


def _recordings_at(path: Path) -> list[Recording]:
    """In a suite, any one of a test's files stands for its whole recording."""
    files = path.rglob("*") if path.is_dir() else [path]
    if stems := stems_of(file for file in files if "__feedback__" in file.resolve().parts):
        return [Recording(stem) for stem in stems if files_of(stem)]
    return [Recording(path, [read_part(path)])] if path.is_file() else []
