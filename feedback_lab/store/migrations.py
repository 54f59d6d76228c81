"""The numbers of today's formats, and all that is known about older ones.

Each older file is handed on in today's shape, and only a run that writes to a run directory changes it on disk.
A change to a stored format, or to a call's key, needs a step here and a new sample in tests/stored/.
"""

import argparse
import dataclasses
import dis
import enum
import functools
import inspect
import json
import re
import sqlite3
import sys
from collections import ChainMap, UserDict, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace

from feedback_lab.errors import InputError
from feedback_lab.models.call import Call
from feedback_lab.store.manifest import Manifest
from feedback_lab.support.files.mergeable import read_mergeable
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.fingerprint.sources import bytecode, is_user_file, nested, twins_on_disk, user_sources
from feedback_lab.types import JsonObject

RUN_FORMAT, RECORDING_FORMAT, BASELINE_FORMAT = 4, 5, 2


def require_known(name: object, found: object, latest: int) -> None:
    if found not in range(1, latest + 1):
        raise InputError(
            f"{name} has format {found}, from a newer feedback-lab; this one reads up to format {latest}. "
            "Upgrade feedback-lab. The file was left as it is."
        )


# Run directories

# The columns of `calls` that came after format 1, each with its type and its value for an older call.
_LATER_COLUMNS = {
    "billed": ("INTEGER NOT NULL DEFAULT 0", "0"),
    "state": ("TEXT", "(SELECT json_quote(value) FROM memos WHERE memos.key = 'state of ' || calls.key)"),
    "request": ("TEXT", "NULL"),
    "extras": ("TEXT", "NULL"),
}


def upgrade_run(database: sqlite3.Connection, *, write: bool) -> None:
    """A writer converts the file in one transaction. A reader gets a view in memory, which hides the old table."""
    if database.execute("PRAGMA user_version").fetchone()[0] == RUN_FORMAT:
        return
    present = {column[1] for column in database.execute("PRAGMA table_info(calls)")}
    missing = {name: column for name, column in _LATER_COLUMNS.items() if name not in present}
    if not write:
        added = [f"{value} AS {name}" for name, (_, value) in missing.items()]
        database.execute(f"CREATE TEMP VIEW calls AS SELECT {', '.join(['rowid', '*', *added])} FROM main.calls")
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        for name, (kind, value) in missing.items():
            database.execute(f"ALTER TABLE calls ADD COLUMN {name} {kind}")
            database.execute(f"UPDATE calls SET {name} = {value} WHERE {name} IS NOT {value}")
        database.execute("DELETE FROM memos WHERE key LIKE 'state of %'")
        database.execute(f"PRAGMA user_version = {RUN_FORMAT}")


def keys_of(call: Call) -> tuple[str, ...]:
    """Formats 1 and 2 stored no requests, so their keys cannot be converted.

    Format 1 left fewer secrets out of a model's identity. Format 2 filed an agent's answers under a digest of its code.
    """
    model = call.model
    if model.reuse_answers:
        return call.key, call.key_under(digest(["agent", model.ambient, {}, model.version, model.digest_of_code]))
    settings = [model.endpoint, model.decoding]
    if model.users_code or model.headers or settings == model.identity_parts[1:3]:
        return (call.key,)
    return call.key, call.key_under(digest([model.id, *settings, model.version, None]))


# Recordings and baselines. Today each file is a header and then rows.


def read_recording(path: Path) -> list[JsonObject]:
    """Formats 1 and 2 are one YAML file. Later ones lack only keys that a call may leave out."""
    if path.suffix == ".calls":
        return read_mergeable(path.read_bytes())
    import yaml

    try:
        document = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from error
    require_known(path, document["format"], RECORDING_FORMAT)
    header = {"format": RECORDING_FORMAT, "number": 0, "notes": document.get("notes", {})}
    return [header, *map(_row_of_a_call, document["calls"] or ())]


def _row_of_a_call(item: JsonObject) -> JsonObject:
    reply = {**item["call"], "state": item.get("state")}
    if not isinstance(item["reply"], str):
        raise ValueError(f"call {reply['key']} has no reply")
    call = {name: reply.pop(name) for name in ("repeat", "role", "attempt", "model", "identity")}
    messages = [pair for message in item["prompt"] for pair in message.items()]
    call |= {"prompt": [(role, at) for at, (role, _) in enumerate(messages, 1)], "text": 0, "reply": reply}
    return {"task": reply.pop("task"), "texts": [item["reply"], *(text for _, text in messages)], "calls": [call]}


def read_baseline(name: str, content: bytes) -> Iterator[list[JsonObject]]:
    """The file of each arm. Format 1 has one file for all arms: the manifest, then a line for each attempt."""
    if not name.endswith(".jsonl"):
        yield read_mergeable(content)
        return
    header, *lines = map(json.loads, filter(str.strip, content.decode("utf-8-sig").split("\n")))
    require_known(name, header.pop("format"), BASELINE_FORMAT)
    transcripts = header.pop("transcripts")
    manifest = Manifest.from_json(header)
    for arm in manifest.arms:
        rows: JsonObject = {task: {"task": task, "digest": d, "episodes": {}} for task, d in manifest.tasks.items()}
        for task, repeat in manifest.planned(arm):
            rows[task]["episodes"][repeat] = []
        for line in (line for line in lines if line["arm"] == arm.name):
            rows[line["task"]]["episodes"][line["repeat"]].append(line)
        of_the_arm = {
            "format": BASELINE_FORMAT,
            "arm": {**vars(arm), "stopped_after": None},
            "prompts": None,
            "transcripts": [*[None] * (manifest.repeats - 1), transcripts[arm.name]],
        }
        yield [manifest.as_json() | of_the_arm, *rows.values()]


# Digests of checks

_CREDENTIAL = r"(^|_)(api_?key|secret(_key)?|password|authorization|(access|api|auth|hf)_token)$"
_PLAIN = (str, int, float, bool, type(None))
_WRAPPERS = (
    (property, "fget"),
    (functools.cached_property, "func"),
    (staticmethod, "__func__"),
    (classmethod, "__func__"),
)


def check_digest(check: object) -> str:
    """Part of a task's digest. It misses edits that `snapshot` sees, and a manifest's `grading` makes up for that.

    Baselines, versions of arms and searches hold only the result, which no migration can convert. If it changed,
    they would all take every task with a Python check for an edited one.
    """
    return digest(_Walk(check).describe(check))


class _Walk:
    def __init__(self, root: object) -> None:
        # The root's own package counts as the user's even when it is installed.
        self.package = str(getattr(root, "__module__", "")).partition(".")[0]
        self.seen: dict[int, object] = {}

    def owns(self, module: str) -> bool:
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names or top == "feedback_lab":
            return False
        if top in (self.package, "__main__") or module not in sys.modules:
            return True
        return is_user_file(getattr(sys.modules[module], "__file__", None))

    def describe(self, value: object) -> object:
        if isinstance(value, _PLAIN):
            return value
        if isinstance(value, bytes | enum.Enum):
            return repr(value)
        if isinstance(value, re.Pattern):
            return [repr(value.pattern), value.flags]
        if isinstance(value, PurePath):
            return (value.relative_to(Path.cwd()) if value.is_relative_to(Path.cwd()) else value).as_posix()
        if isinstance(value, tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self.describe(item)) for item in value)
        if id(value) in self.seen:
            return "seen"
        self.seen[id(value)] = value
        if isinstance(value, list | deque):
            return [self.describe(item) for item in value]
        if isinstance(value, dict | MappingProxyType | ChainMap | UserDict):
            return [[self.describe(key), self.named(key, item)] for key, item in list(value.items())]
        if isinstance(value, functools.partial):
            return self.describe((value.func, value.args, value.keywords))
        if isinstance(value, MethodType):
            return self.describe((value.__func__, value.__self__))
        for wrapper, inner in _WRAPPERS:
            if isinstance(value, wrapper):
                return self.describe(getattr(value, inner))
        if isinstance(value, FunctionType):
            return self.function(value)
        if isinstance(value, type):
            return self.kind(value)
        return "module" if isinstance(value, ModuleType) else self.instance(value)

    def named(self, name: object, value: object) -> object:
        if isinstance(value, str | None) and (re.search(_CREDENTIAL, str(name), re.I) or str(value).startswith("sk-")):
            return None
        return self.describe(value)

    def members(self, values: Mapping[str, object]) -> object:
        return {name: self.named(name, values[name]) for name in sorted(values)}

    def kind(self, kind: type) -> object:
        if not self.owns(kind.__module__):
            return kind.__qualname__
        own = {
            name: member
            for name, member in vars(kind).items()
            if not name.startswith(("__", "_abc")) or name in ("__call__", "__post_init__")
        }
        return [kind.__qualname__, self.members(own), self.describe(kind.__bases__)]

    def instance(self, value: object) -> object:
        if dataclasses.is_dataclass(value):
            state = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
            if type(value).__module__.startswith("feedback_lab."):
                # So that a new field of ours changes no digest. An `Outcome` always had its first three.
                first = list(state)[:3]
                state = {name: item for name, item in state.items() if item or name in first}
        elif self.owns(type(value).__module__) or isinstance(value, SimpleNamespace | argparse.Namespace):
            slots = {name: getattr(value, name, None) for name in getattr(value, "__slots__", ())}
            state = {**slots, **getattr(value, "__dict__", {})}
        else:
            # Of a library's object, such as an SDK client, only its public settings and functions. The rest is
            # connections and caches, except in a pydantic model, whose fields are all settings.
            declared = getattr(type(value), "model_fields", ())
            state = {
                name: item
                for name, item in getattr(value, "__dict__", {}).items()
                if name == "__wrapped__"
                or name in declared
                or (isinstance(item, (*_PLAIN, FunctionType)) and not name.startswith("_"))
            }
            if hasattr(type(value), "base_url") and hasattr(value, "base_url"):
                state["base_url"] = str(value.base_url).rpartition("@")[2].partition("?")[0]
        return [self.describe(type(value)), self.members(state)]

    def function(self, function: FunctionType) -> object:
        closure = {}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            try:
                closure[name] = cell.cell_contents
            except ValueError:
                continue
        if not self.owns(function.__globals__.get("__name__", "__main__")):
            return [function.__qualname__, self.describe(getattr(function, "__wrapped__", None))]
        steps = [step for code in nested(function.__code__) for step in dis.get_instructions(code)]
        names = {name for code in nested(function.__code__) for name in code.co_names}
        loaded = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        used = {
            name: function.__globals__[name]
            for name in loaded & function.__globals__.keys()
            if name.isidentifier() and not name.startswith("__")
        }
        used |= closure
        for name, value in list(used.items()):
            used |= self.module_members(name, value, names, depth=4)
        imported = [step.argval for step in steps if step.opname == "IMPORT_NAME"]
        imported += [f"{module}.{step.argval}" for module in imported for step in steps if step.opname == "IMPORT_FROM"]
        if package := function.__globals__.get("__package__"):
            imported += [f"{package}.{module.lstrip('.')}" for module in imported]
        return [
            _source_or_bytecode(function.__code__),
            self.describe((function.__defaults__, function.__kwdefaults__)),
            self.members(used),
            user_sources(imported),
        ]

    def module_members(self, path: str, module: object, names: set[str], depth: int) -> dict[str, object]:
        found: dict[str, object] = {}
        if depth and isinstance(module, ModuleType) and self.owns(module.__name__):
            for name in names & vars(module).keys():
                found[f"{path}.{name}"] = member = vars(module)[name]
                found |= self.module_members(f"{path}.{name}", member, names, depth - 1)
        return found


def _source_or_bytecode(code: CodeType) -> object:
    with suppress(OSError, SyntaxError, ValueError):
        if [bytecode(twin) for twin in twins_on_disk(code) if twin.co_name == code.co_name] == [bytecode(code)]:
            return inspect.getsource(code)
    return bytecode(code)
