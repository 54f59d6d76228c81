"""The files that a recording is made of. Format 3 has a row for each task. Formats 1 and 2 are one YAML file."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from itertools import groupby
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.store.recording.entry import Entry
from feedback_lab.support.files.mergeable import read_mergeable
from feedback_lab.types import CALLS, JOURNAL, STORED_FORMAT, JsonObject, Reply

FORMAT = 3

_FACTS = ("repeat", "role", "attempt", "model", "identity")
_OF_REPLY = {each.name: each.default for each in fields(Reply) if each.name not in ("text", "tier")}


@dataclass(frozen=True)
class Part:
    path: Path
    number: int
    """Higher than that of every part that was there when it was written."""
    wording: int
    """The format whose keys and diagnostics its calls were made with."""
    notes: JsonObject
    """On models, and on volatile texts."""
    entries: Mapping[str, Entry]


def header_of(number: int, wording: int, notes: JsonObject) -> JsonObject:
    return {"format": FORMAT, "number": number, "wording": wording, "notes": notes}


def rows_of(entries: Iterable[Entry]) -> Iterator[JsonObject]:
    ordered = sorted(entries, key=lambda entry: (entry.place, entry.reply.key))
    for task, of_task in groupby(ordered, lambda entry: entry.task):
        # Each text stands once, and calls give its index.
        texts: dict[str, int] = {}
        calls = [
            {
                **{name: getattr(entry, name) for name in _FACTS},
                "prompt": [(role, texts.setdefault(text, len(texts))) for role, text in entry.prompt],
                "text": texts.setdefault(entry.reply.text, len(texts)),
                "reply": {n: value for n, unset in _OF_REPLY.items() if (value := getattr(entry.reply, n)) != unset},
            }
            for entry in of_task
        ]
        yield {"task": task, "texts": list(texts), "calls": calls}


def read_part(path: Path) -> Part:
    try:
        if path.suffix not in (CALLS, JOURNAL):
            return _read_yaml(path)
        header, *rows = read_mergeable(path.read_bytes()) if path.suffix == CALLS else _read_journal(path)
        _require_known(path, header["format"])
        entries = {entry.reply.key: entry for row in rows for entry in _entries_in(row)}
        return Part(path, int(header["number"]), int(header["wording"]), dict(header["notes"]), entries)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{path} is damaged ({cause}). Restore it from version control, or delete it and record again."
        ) from error


def _require_known(path: Path, version: object) -> None:
    if version not in range(1, FORMAT + 1):
        raise InputError(f"{path} has format {version}, from a newer feedback-lab. Upgrade to read it.")


def _read_journal(path: Path) -> list[JsonObject]:
    # What follows the last line break was cut short by a kill.
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] or [header_of(0, STORED_FORMAT, {})]


def _entries_in(row: JsonObject) -> Iterator[Entry]:
    texts = row["texts"]
    for call in row["calls"]:
        prompt, reply = tuple((role, texts[at]) for role, at in call.pop("prompt")), call.pop("reply")
        yield Entry(row["task"], reply=Reply(texts[call.pop("text")], **reply), prompt=prompt, **call)


def _read_yaml(path: Path) -> Part:
    import yaml

    try:
        document = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
    _require_known(path, document["format"])
    entries = {entry.reply.key: entry for entry in map(_yaml_entry, document["calls"] or ())}
    return Part(path, 0, document["format"], dict(document.get("notes", {})), entries)


def _yaml_entry(item: JsonObject) -> Entry:
    facts = dict(item["call"])
    if not isinstance(item["reply"], str):
        raise ValueError(f"call {facts['key']} has no reply")
    reply = Reply(item["reply"], state=item.get("state"), **{n: facts.pop(n) for n in _OF_REPLY if n in facts})
    prompt = tuple(pair for message in item["prompt"] for pair in message.items())
    return Entry(**facts, prompt=prompt, reply=reply)
