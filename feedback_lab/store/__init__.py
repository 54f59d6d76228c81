"""A run directory: every paid call, and the episodes that follow from them."""

import json
import sqlite3
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from feedback_lab.errors import InputError, suggestion
from feedback_lab.models.call import Call
from feedback_lab.parts import Attachment
from feedback_lab.store import episodes
from feedback_lab.store.database import FILE_NAME, connect, explained
from feedback_lab.store.manifest import ArmEntry, Manifest, Versions
from feedback_lab.store.migrations import keys_of
from feedback_lab.store.replies import extras_of, with_extras
from feedback_lab.store.requests import Requests, StoredRequest
from feedback_lab.store.texts import Texts
from feedback_lab.support.secrets import redact
from feedback_lab.types import Episode, Reply, Usage

__all__ = ["NOT_RUN", "ArmEntry", "Manifest", "Store"]

NOT_RUN = "not run yet"

_RUNS_KEPT = 10
# In place of a run's number, on episodes that are finished but may not count yet.
_WAITING = -1_000_000
_TOKENS = "input_tokens, output_tokens, cache_read_tokens, cache_write_tokens"
_REPLY = f"SELECT text, stop, {_TOKENS}, estimated, cost, state, request IS NULL, extras FROM calls WHERE key = ?"


class Store:
    def __init__(self, directory: Path | None = None, *, write: bool = True) -> None:
        """With no directory, a store in memory."""
        self.directory = directory
        self._path = directory and directory / FILE_NAME
        self._database = connect(self._path, write=write)
        self._texts = Texts(self._database)
        self._requests = Requests(self._texts)

    @classmethod
    @contextmanager
    def writing(cls, directory: Path) -> Iterator[Self]:
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            try:
                directory.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(directory / "run.lock", timeout=0))
            except Timeout:
                raise InputError(f"Another run is using {directory}. Wait for it, or choose another --out.") from None
            except OSError as error:
                raise InputError(f"Cannot write to {directory} ({error.strerror}). Choose another --out.") from error
            yield stack.enter_context(closing(cls(directory)))

    @classmethod
    def reading(cls, directory: Path) -> Self:
        if not (directory / FILE_NAME).is_file():
            near = [*directory.glob(f"*/{FILE_NAME}"), *(directory.parent / "runs").glob(f"*/{FILE_NAME}")]
            runs = sorted({str(each.parent) for each in near})
            fix = suggestion(directory, runs) if runs else "Run an experiment first."
            raise InputError(f"{directory} is not a run directory: it has no {FILE_NAME}. {fix}")
        return cls(directory, write=False)

    def close(self) -> None:
        self._database.close()

    def checkpoint(self) -> None:
        """Move the latest writes from SQLite's side file into the main one."""
        with suppress(sqlite3.Error):
            self._database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with explained(self._path), self._database:
                yield self._database
        except BaseException:
            self._texts.forget()
            raise

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        """The rows may be made as they are read, so that the texts which they pack are in the same transaction."""
        with self._transaction() as database:
            database.executemany(statement, rows)

    def _row(self, query: str, *values: object) -> Any:
        with explained(self._path):
            return self._database.execute(query, values).fetchone()

    def _json(self, query: str, name: str) -> Any:
        with explained(self._path):
            return (row := self._row(query, name)) and json.loads(row[0])

    def note(self, name: str) -> Any:
        return self._json("SELECT value FROM meta WHERE name = ?", name)

    def save_note(self, name: str, value: object) -> None:
        self._write("REPLACE INTO meta VALUES (?, ?)", [(name, redact(json.dumps(value)))])

    def manifest(self, run: int | None = None) -> Manifest | None:
        """The latest, or that of an earlier run that holds a version."""
        data = self.note("manifest" if run is None else f"manifest {run}")
        return Manifest.from_json(data) if data else None

    def save_manifest(self, manifest: Manifest) -> None:
        self.save_note("manifest", manifest.as_json())

    def versions(self) -> Versions:
        return self.note("versions") or {}

    def save_versions(self, versions: Versions, manifest: Manifest) -> None:
        """Some of them may be of the run that `manifest` describes."""
        self.save_note(f"manifest {manifest.run}", manifest.as_json())
        before = {manifest.run, *(run for run, _ in self._runs_of_versions())}
        self.save_note("versions", versions)
        unused = before - {run for run, _ in self._runs_of_versions()}
        self._write("DELETE FROM meta WHERE name = ?", [(f"manifest {run}",) for run in unused])

    def _runs_of_versions(self) -> set[tuple[int, str]]:
        return {(each["run"], arm) for arm, versions in self.versions().items() for each in versions}

    def next_run(self) -> int:
        """The new run's number. The last few runs' episodes are kept, since a notebook may still hold their results."""
        number = (self.note("last run") or 0) + 1
        current = self.note("manifest") or {"run": number}
        oldest = min(current["run"], number - _RUNS_KEPT + 1)
        self.save_note("last run", number)
        self.save_note("oldest run", oldest)
        with self._transaction() as database:
            old = set(database.execute("SELECT DISTINCT run, arm FROM episodes WHERE run < ?", (oldest,)))
            database.executemany("DELETE FROM episodes WHERE run = ? AND arm = ?", old - self._runs_of_versions())
        return int(number)

    def reply(self, key: str) -> Reply | None:
        return self._reply(key)[0]

    def find(self, call: Call) -> Reply | None:
        return next(filter(None, map(self.reply, keys_of(call))), None)

    def claim(self, call: Call) -> Reply | None:
        """Like `find`, for a run. A reply that was stored without its request, as a batch's is, gains it now."""
        for key in keys_of(call):
            reply, lacks_request = self._reply(key)
            if lacks_request:
                with self._transaction() as database:
                    database.execute("UPDATE calls SET request = ? WHERE key = ?", (self._requests.pack(call), key))
            if reply:
                self._requests.may_be_quoted(call, reply)
                return reply
        return None

    def _reply(self, key: str) -> tuple[Reply | None, bool]:
        with explained(self._path):
            if (row := self._database.execute(_REPLY, (key,)).fetchone()) is None:
                return None, False
            text = self._texts.unpack(json.loads(row[0]))
            state, extras = (each and self._requests.unpack_state(json.loads(each)) for each in (row[8], row[10]))
        reply = Reply(text, row[1], row[2], row[3], row[4], row[5], bool(row[6]), row[7], key, state=state)
        return with_extras(reply, extras), row[9]

    def save_reply(
        self, reply: Reply, model: str, charged: float | None, discount: float = 1.0, call: Call | None = None
    ) -> None:
        """A discount of 0 marks a call that was paid for elsewhere."""
        tokens = (reply.input_tokens, reply.output_tokens, reply.cache_read_tokens, reply.cache_write_tokens)
        bill = (reply.estimated, reply.cost, charged, discount, model, reply.billed)
        with self._transaction() as database:
            text = json.dumps(self._texts.pack(reply.text))
            state = None if reply.state is None else json.dumps(self._requests.pack_state(reply.state))
            extras = json.dumps(self._requests.pack_state(held)) if (held := extras_of(reply)) else None
            database.execute(
                "INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (reply.key, text, reply.stop, *tokens, *bill, state, call and self._requests.pack(call), extras),
            )
        if call:
            self._requests.may_be_quoted(call, reply)

    def requests(self) -> dict[str, StoredRequest]:
        """By key. A migration can work out other keys from them."""
        with explained(self._path):
            rows = self._database.execute("SELECT key, request FROM calls WHERE request IS NOT NULL")
            return {key: self._requests.unpack(stored) for key, stored in rows}

    def retire(self, keys: Iterable[str]) -> None:
        """Keep these calls on the bill, but never serve them again."""
        self._write("UPDATE calls SET key = ? WHERE key = ?", ((f"retired-{uuid.uuid4().hex}", key) for key in keys))

    def forget_overflows(self) -> None:
        """A rejected prompt cost nothing, and the server may have a larger context by now."""
        self._write("DELETE FROM calls WHERE stop = ?", [("out_of_context",)])

    def reprice(self, model: str, price: Callable[[Reply], float | None], *, known_too: bool) -> None:
        # A cost with no tokens can only be one that an agent named.
        ours = "NOT billed AND input_tokens + output_tokens > 0"
        due = "? OR cost IS NULL AND (charged IS NULL OR NOT discount)"
        query = f"SELECT rowid, estimated, cost, {_TOKENS} FROM calls WHERE model = ? AND {ours} AND ({due})"
        with self._transaction() as database:
            for row, estimated, old, *tokens in database.execute(query, (model, known_too)):
                new = price(Reply("", "done", *tokens))
                if new is None or new == old:
                    continue
                if estimated and new:
                    change = "cost = NULL, charged = max(coalesce(charged, 0), ?1 * discount)"
                else:
                    change = "cost = ?1, charged = ?1 * discount"
                database.execute(f"UPDATE calls SET {change} WHERE rowid = ?2", (new, row))

    def identities(self) -> set[str]:
        """Of the models that have calls here."""
        return set(json.loads(self._row("SELECT json_group_array(DISTINCT model) FROM calls")[0]))

    def spent(self) -> Usage:
        calls, given, produced, priced, charged = self._row(
            "SELECT count(*), total(input_tokens), total(output_tokens), count(cost), total(charged) "
            "FROM calls WHERE stop != 'out_of_context' AND discount > 0"
        )
        return Usage(calls, int(given), int(produced), charged if priced == calls else None)

    def charged(self) -> tuple[float, int]:
        """What counts against a budget, and the number of calls that have no price."""
        total, unpriced = self._row("SELECT total(charged), count(*) - count(charged) FROM calls")
        return total, unpriced

    def last_call(self) -> int:
        """Calls are numbered in the order in which they were stored."""
        return int(self._row("SELECT coalesce(max(rowid), 0) FROM calls")[0])

    def charge(self, key: str) -> tuple[int, float]:
        """A stored call's number, and what it counts against a budget."""
        return self._row("SELECT rowid, coalesce(charged, 0) FROM calls WHERE key = ?", key) or (0, 0.0)

    def file(self, attachment: Attachment) -> bytes:
        with explained(self._path):
            return self._texts.bytes_of(attachment.digest)

    def memo(self, key: str) -> object:
        return self._json("SELECT value FROM memos WHERE key = ?", key)

    def save_memo(self, key: str, value: object) -> None:
        self._write("REPLACE INTO memos VALUES (?, ?)", [(key, redact(json.dumps(value)))])

    def save_episodes(self, manifest: Manifest, finished: Collection[Episode], *, waiting: bool = False) -> None:
        """Reports do not see episodes that are `waiting`, until `count_episodes` names them."""
        run = _WAITING if waiting else manifest.run
        # An import saves all its episodes at once, which shows the texts that are not worth sharing.
        lone = episodes.lone_texts(finished) if manifest.imported else ()
        rows = ((run, e.task, e.repeat, e.arm, episodes.encode(e, self._texts, lone)) for e in finished)
        self._write("REPLACE INTO episodes VALUES (?, ?, ?, ?, ?)", rows)

    def count_episodes(self, manifest: Manifest, waiting: Iterable[tuple[str, int, str]]) -> None:
        """Each is a task, a repeat and an arm."""
        query = "UPDATE OR REPLACE episodes SET run = ? WHERE run = ? AND task = ? AND repeat = ? AND arm = ?"
        self._write(query, ((manifest.run, _WAITING, *each) for each in waiting))

    def counted_trials(self, manifest: Manifest, arm: str) -> set[tuple[str, int]]:
        with explained(self._path):
            query = "SELECT task, repeat FROM episodes WHERE run = ? AND arm = ?"
            return set(self._database.execute(query, (manifest.run, arm)))

    def episodes(
        self, manifest: Manifest, arm: ArmEntry, planned: Iterable[tuple[str, int]], *, prompts: bool = False
    ) -> Iterator[Episode]:
        """One episode for each planned task and repeat. One that never ran comes as unfinished."""
        if manifest.run < (self.note("oldest run") or 0) and (manifest.run, arm.name) not in self._runs_of_versions():
            kept = f"{self.directory} keeps the episodes of its last {_RUNS_KEPT} runs"
            raise InputError(f"{kept}, and this result is {_RUNS_KEPT} or more runs behind. Run it again.")
        query = "SELECT body FROM episodes WHERE run = ? AND task = ? AND repeat = ? AND arm = ?"
        with explained(self._path):
            for task, repeat in planned:
                if row := self._database.execute(query, (manifest.run, task, repeat, arm.name)).fetchone():
                    yield episodes.decode(row[0], self._texts, arm.name, task, repeat, prompts=prompts)
                else:
                    yield Episode(arm.name, task, repeat, (), NOT_RUN)
