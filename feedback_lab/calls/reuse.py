"""Other run directories and recordings, whose calls a run may use instead of paying again."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from feedback_lab.calls.model_history import ModelHistory, ModelNotes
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
        self, reply: Callable[[str], Reply | None], memo: Callable[[str], object], identities: Mapping[str, list[str]]
    ) -> None:
        """`identities` gives, for each of our models, those that the source may know it by."""
        self._reply, self.memo, self._identities = reply, memo, identities

    def reply(self, call: Call) -> Reply | None:
        """Under the call's own key, and at the model's own price if it has one."""
        for identity in self._identities.get(call.model.identity, ()):
            if (reply := self._reply(call.key_under(identity))) and reply.stop != "out_of_context":
                return replace(at_own_price(call.model, reply), key=call.key)
        return None


def _identities(
    models: Sequence[Model],
    as_stored: Callable[[Model], Model],
    notes: ModelNotes | None,
    stored: Collection[str],
    stored_format: int,
) -> dict[str, list[str]]:
    theirs = [as_stored(model) for model in models]
    history = ModelHistory(theirs, notes, stored, stored_format)
    return {ours.identity: history.identities(other) for ours, other in zip(models, theirs, strict=True)}


def from_recording(recording: Recording, models: Sequence[Model]) -> CallSource:
    def reply(key: str) -> Reply | None:
        return entry.reply if (entry := recording.entries.get(key)) else None

    identities = _identities(
        models, Model.unpinned, recording.notes.get("models"), recording.identities(), recording.format
    )
    return CallSource(reply, recording.notes.get("texts", {}).get, identities)


def from_store(store: Store, models: Sequence[Model]) -> CallSource:
    identities = _identities(models, Model.pinned, store.note("models"), store.identities(), store.format)
    return CallSource(store.reply, store.memo, identities)


@contextmanager
def opened_sources(paths: Iterable[str | os.PathLike[str]], models: Sequence[Model]) -> Iterator[list[CallSource]]:
    """Each path is a run directory, a recording, or a folder of recordings. None of them is changed."""
    with ExitStack() as stack:
        sources = []
        for path in map(Path, paths):
            if (path / FILE_NAME).is_file():
                sources.append(from_store(stack.enter_context(closing(Store.reading(path))), models))
            elif recordings := _recordings_at(path):
                sources += [from_recording(recording, models) for recording in recordings]
            else:
                raise InputError(
                    f"Cannot reuse {path}: it is no run directory, and holds no recording. Check the path."
                )
        yield sources


def _recordings_at(path: Path) -> list[Recording]:
    """In a suite, any one of a test's files stands for its whole recording."""
    files = path.rglob("*") if path.is_dir() else [path]
    if stems := stems_of(file for file in files if "__feedback__" in file.resolve().parts):
        return [Recording(stem) for stem in stems if files_of(stem)]
    return [Recording(path, [read_part(path)])] if path.is_file() else []
