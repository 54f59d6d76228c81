"""Opens a run directory's SQLite file, and turns its faults into messages."""

import json
import os
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from feedback_lab.errors import CannotWrite, InputError
from feedback_lab.store.migrations import RUN_FORMAT, require_known, upgrade_run

FILE_NAME = "run.sqlite"

_NETWORK_DRIVE = re.compile(
    r"nfs|cifs|smb|afp|webdav|davfs|9p|\bafs|ceph|gluster|lustre|gpfs|beegfs|sshfs|gcsfuse|s3fs|rclone|blobfuse"
)
_APPLICATION_ID = int.from_bytes(b"FbLb")
_SCHEMA = f"""
BEGIN;
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE texts (id TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE calls (
    key TEXT PRIMARY KEY, text TEXT NOT NULL, stop TEXT NOT NULL, input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL, cache_read_tokens INTEGER NOT NULL, cache_write_tokens INTEGER NOT NULL,
    estimated INTEGER NOT NULL, cost REAL, charged REAL, discount REAL NOT NULL, model TEXT NOT NULL,
    billed INTEGER NOT NULL DEFAULT 0, state TEXT, request TEXT, extras TEXT
);
CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE episodes (
    run INTEGER, task TEXT, repeat INTEGER, arm TEXT, body BLOB NOT NULL, PRIMARY KEY (run, task, repeat, arm)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {RUN_FORMAT};
COMMIT;
"""


class DamagedStore(InputError):
    pass


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, zlib.error, json.JSONDecodeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise CannotWrite(
                f"Cannot write to {path} ({error}). The disk may be full: free some space. "
                "What was stored before is safe."
            ) from error
        if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY", "SQLITE_PERM")):
            raise InputError(f"Cannot use {path} ({error}). Check its permissions and what has it open.") from error
        raise DamagedStore(
            f"{path} is damaged ({error}), and was left as it is. Restore a copy, or save what can be saved "
            f"into a new folder: sqlite3 {FILE_NAME} .recover | sqlite3 NEW/{FILE_NAME}"
        ) from error


def connect(path: Path | None, *, write: bool) -> sqlite3.Connection:
    """Open the store at `path`, or one in memory."""
    if path is None:
        database = sqlite3.connect(":memory:", check_same_thread=False)
        database.executescript(_SCHEMA)
        return database
    # WAL mode needs side files even to read, unless the file is known not to change.
    frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    mode = "mode=rwc" if write else "immutable=1" if frozen else "mode=ro"
    with explained(path):
        address = f"{path.resolve().as_uri()}?{mode}"
        database = sqlite3.connect(address, uri=True, check_same_thread=False)
        try:
            _prepare(database, path, write=write)
        except BaseException:
            database.close()
            raise
    return database


def _prepare(database: sqlite3.Connection, path: Path, *, write: bool) -> None:
    def pragma(name: str) -> object:
        return database.execute(f"PRAGMA {name}").fetchone()[0]

    # A reader's view of an older format must need no file.
    database.execute("PRAGMA temp_store = MEMORY")
    empty = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
    if empty and not write:
        raise InputError(f"{path.parent} holds no results yet.")
    if not empty and pragma("application_id") != _APPLICATION_ID:
        raise InputError(f"{path} is not a feedback-lab store. Choose another directory.")
    if not empty:
        require_known(path, pragma("user_version"), RUN_FORMAT)
    if write:
        if (finding := pragma("quick_check(1)")) != "ok":
            raise sqlite3.DatabaseError(" ".join(str(finding).split()))
        # WAL lets a report read during a run, and keeps every commit through a kill without an fsync each.
        # It needs shared memory, which machines that share a drive do not have.
        pragma(f"journal_mode = {'TRUNCATE' if _is_on_a_network_drive(path) else 'WAL'}")
        database.execute("PRAGMA synchronous = NORMAL")
        if empty:
            database.executescript(_SCHEMA)
    elif pragma("journal_mode") == "wal":
        # A reader keeps one snapshot, which spares it a file lock for each query. Without WAL, that would block a run.
        database.execute("BEGIN")
    upgrade_run(database, write=write)


def _is_on_a_network_drive(path: Path) -> bool:
    import psutil

    path = path.resolve()
    above = [each for each in psutil.disk_partitions(all=True) if path.is_relative_to(each.mountpoint)]
    # Of two mounts at one place, the later hides the earlier.
    mount = max(reversed(above), key=lambda each: len(each.mountpoint), default=None)
    return path.drive.startswith("\\\\") or bool(mount and _NETWORK_DRIVE.search(mount.fstype))
