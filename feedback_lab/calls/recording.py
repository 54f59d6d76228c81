"""A test's recorded calls, as YAML that reads well in a diff. Repeated text stands once."""

import difflib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Self

import yaml

from feedback_lab.calls.gateway import Call
from feedback_lab.errors import InputError
from feedback_lab.support.files.writing import replace_text
from feedback_lab.support.repeated_text import piece_id
from feedback_lab.support.secrets import redact
from feedback_lab.types import STORED_FORMAT, JsonObject, Reply

_COMMENT = "# Model calls recorded by feedback-lab. Add to them with: pytest --feedback-record\n"
_ROLES = ("actor", "judge", "critic", "history")
_SHARED_FROM = 40
_DIFF_LINES = 60
_USAGE = {each.name: each.default for each in fields(Reply) if each.name not in ("text", "key", "tier", "state")}


@dataclass(frozen=True)
class Entry:
    task: str
    repeat: int
    role: str
    attempt: int
    model: str
    identity: str
    prompt: tuple[tuple[str, str], ...]
    reply: Reply

    @classmethod
    def of(cls, call: Call, reply: Reply) -> Self:
        prompt = tuple((message["role"], redact(message["content"])) for message in call.request.messages)
        return cls(call.task, call.repeat, call.role, call.attempt, call.model.id, call.model.identity, prompt, reply)

    @property
    def place(self) -> tuple[str, int, int, int]:
        return self.task, self.repeat, self.attempt, _ROLES.index(self.role)

    def prompt_lines(self) -> list[str]:
        return [line for role, text in self.prompt for line in (f"[{role}]", *text.split("\n"))]


class Recording:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.format, self.notes, entries = _read(path) if path.exists() else (STORED_FORMAT, {}, [])
        self.entries = {entry.reply.key: entry for entry in entries}
        self._appending = False

    def identities(self) -> set[str]:
        return {entry.identity for entry in self.entries.values()}

    def add(self, entry: Entry) -> None:
        """On disk at once, so that a killed session keeps what it paid for."""
        self.entries[entry.reply.key] = entry
        if self._appending:
            with self.path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(_dump([entry], share=False))
        else:
            self.keep(self.entries)
            self._appending = True

    def keep(self, keys: Collection[str]) -> None:
        """Rewrite the file with these calls, in a fixed order."""
        self.entries = {key: entry for key, entry in self.entries.items() if key in keys}
        ordered = sorted(self.entries.values(), key=lambda entry: (entry.place, entry.reply.key))
        head = yaml.safe_dump({"format": self.format} | ({"notes": self.notes} if self.notes else {}), width=10_000)
        replace_text(self.path, f"{_COMMENT}{head}calls:\n" + (_dump(ordered, share=True) if ordered else ""))
        self._appending = False

    def explain_absence(self, call: Call, used: Collection[str]) -> str:
        wanted = Entry.of(call, Reply(""))
        attempt = f", attempt {call.attempt}" if call.attempt else ""
        lead = f"The {call.role}'s call for task {call.task}{attempt} is not recorded."
        nearby = [entry for entry in self.entries.values() if entry.place == wanted.place]
        nearby = [entry for entry in nearby if entry.reply.key not in used] or nearby
        if not nearby:
            return lead if self.entries else "This test has no recording yet."
        lines = wanted.prompt_lines()
        nearest = max(nearby, key=lambda entry: difflib.SequenceMatcher(None, entry.prompt_lines(), lines).ratio())
        if nearest.prompt == wanted.prompt:
            change = f"was {nearest.model}" if nearest.model != wanted.model else "had other settings or other code"
            return f"{lead} The prompt is the same, but the recorded model {change}."
        diff = list(difflib.unified_diff(nearest.prompt_lines(), lines, "recorded prompt", "new prompt", lineterm=""))
        return "\n".join([lead, "", *diff[:_DIFF_LINES], *["..."] * (len(diff) > _DIFF_LINES)])


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return not isinstance(data, _Shared)

    def generate_anchor(self, node: yaml.Node) -> str:
        # Named by content, so that a new call does not renumber the rest of the file.
        return piece_id(node.value.encode())[:12]

    def represent_text(self, text: str) -> yaml.Node:
        # YAML would fold its other line breaks into plain ones, except inside double quotes.
        style = '"' if set(text) & set("\x85\u2028\u2029") else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", str(text), style)


class _Shared(str):
    pass


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_representer(_Shared, _Dumper.represent_text)
_Dumper.add_representer(
    dict, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, "key" in data)
)


def _dump(entries: Iterable[Entry], *, share: bool) -> str:
    # YAML writes an object that it has met before as an alias.
    shared = cache(_Shared)

    def once(text: str) -> str:
        return shared(text) if share and len(text) >= _SHARED_FROM else text

    calls = [
        {
            "call": {name: getattr(e, name) for name in ("task", "repeat", "role", "attempt", "model", "identity")}
            | {"key": e.reply.key}
            | {name: value for name, default in _USAGE.items() if (value := getattr(e.reply, name)) != default},
            "prompt": [{role: once(text)} for role, text in e.prompt],
            "reply": once(e.reply.text),
        }
        | ({} if e.reply.state is None else {"state": e.reply.state})
        for e in entries
    ]
    return yaml.dump(calls, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000).removesuffix("...\n")


def _read(path: Path) -> tuple[int, JsonObject, list[Entry]]:
    """The format, the notes on models and on volatile texts, and the calls."""
    try:
        document = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        if document["format"] not in range(1, STORED_FORMAT + 1):
            raise InputError(f"{path} has format {document['format']}, from a newer feedback-lab. Upgrade to read it.")
        return document["format"], dict(document.get("notes", {})), [_entry(item) for item in document["calls"] or ()]
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(
            f"{path} is damaged ({cause}). Restore it from version control, or delete it and record again."
        ) from error


def _entry(item: JsonObject) -> Entry:
    facts = dict(item["call"])
    if not isinstance(item["reply"], str) or facts["role"] not in _ROLES:
        raise ValueError(f"call {facts['key']} has no reply or no role")
    usage = {name: facts.pop(name) for name in _USAGE if name in facts}
    reply = Reply(item["reply"], key=facts.pop("key"), state=item.get("state"), **usage)
    prompt = tuple(pair for message in item["prompt"] for pair in message.items())
    return Entry(**facts, prompt=prompt, reply=reply)
