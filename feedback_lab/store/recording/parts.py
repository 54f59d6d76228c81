"""The files that a recording is made of. Each has a header, and then a row for each task."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import groupby
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.store.migrations import RECORDING_FORMAT, read_recording, require_known
from feedback_lab.store.recording.entry import Entry
from feedback_lab.store.replies import extras_of, fields_in
from feedback_lab.types import JOURNAL, JsonObject, Reply

_FACTS = ("repeat", "role", "attempt", "sample", "model", "identity")
_STORED_APART = ("text", "tier", "parts", "own_calls", "seconds")
_OF_REPLY = {each.name: each.default for each in fields(Reply) if each.name not in _STORED_APART}


@dataclass(frozen=True)
class Part:
    path: Path
    number: int
    """Higher than that of every part that was there when it was written."""
    notes: JsonObject
    """On volatile texts."""
    entries: Mapping[str, Entry]


def header_of(number: int, notes: JsonObject) -> JsonObject:
    return {"format": RECORDING_FORMAT, "number": number, "notes": notes}


def rows_of(entries: Iterable[Entry]) -> Iterator[JsonObject]:
    ordered = sorted(entries, key=lambda entry: (entry.place, entry.reply.key))
    for task, of_task in groupby(ordered, lambda entry: entry.task):
        # Each text stands once, and calls give its index.
        texts: dict[str, int] = {}
        calls = [
            {
                **{name: getattr(entry, name) for name in _FACTS},
                "prompt": [(role, texts.setdefault(text, len(texts))) for role, text in entry.prompt],
                "settings": texts.setdefault(entry.settings, len(texts)),
                "text": texts.setdefault(entry.reply.text, len(texts)),
                "reply": {n: value for n, unset in _OF_REPLY.items() if (value := getattr(entry.reply, n)) != unset},
                **({"extras": extras} if (extras := extras_of(entry.reply)) else {}),
            }
            for entry in of_task
        ]
        yield {"task": task, "texts": list(texts), "calls": calls}


def read_part(path: Path) -> Part:
    try:
        header, *rows = _read_journal(path) if path.suffix == JOURNAL else read_recording(path)
        require_known(path, header["format"], RECORDING_FORMAT)
        entries = {entry.reply.key: entry for row in rows for entry in _entries_in(row)}
        return Part(path, int(header["number"]), dict(header["notes"]), entries)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{path} is damaged ({cause}). Restore it from version control, or delete it and record again."
        ) from error


def _read_journal(path: Path) -> list[JsonObject]:
    # What follows the last line break was cut short by a kill.
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] or [header_of(0, {})]


def _entries_in(row: JsonObject) -> Iterator[Entry]:
    texts = row["texts"]
    for call in row["calls"]:
        prompt, reply = tuple((role, texts[at]) for role, at in call.pop("prompt")), call.pop("reply")
        settings = texts[call.pop("settings")] if "settings" in call else ""
        whole = Reply(texts[call.pop("text")], **reply, **fields_in(call.pop("extras", {})))
        yield Entry(row["task"], reply=whole, prompt=prompt, settings=settings, **call)
