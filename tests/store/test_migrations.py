"""A reply is stored with its request. An older file is converted whole or not at all, and never by a reader."""

import json
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest

import feedback_lab
from feedback_lab import Experiment, Model, Reply
from feedback_lab.errors import CannotWrite
from feedback_lab.models.call import Call
from feedback_lab.store import Store
from feedback_lab.store.recording import Entry, Recording
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Request
from helpers.forked import Forked
from helpers.lab import CLAUDE, GPT, KEY, ROOT, word_tasks

STORED = ROOT / "tests/stored"
OLDER = ["format-1", "format-2-wide"]

# Upgrades a copy for each statement that SQLite runs, in a process that is killed as that statement starts.
KILLED_AT_EACH_STEP = """
import itertools, os, shutil, signal, sqlite3
from pathlib import Path
from feedback_lab.store import Store

def connect(*arguments, connect=sqlite3.connect, **options):
    database, steps = connect(*arguments, **options), itertools.count()
    database.set_trace_callback(lambda _: next(steps) == step and os.kill(os.getpid(), signal.SIGKILL))
    return database

sqlite3.connect = connect
for step in itertools.count():
    folder = shutil.copytree("run", Path(f"killed-{step:02}"))
    if not os.fork():
        Store(folder).close()
        os._exit(0)
    print(status := os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
    if status != -signal.SIGKILL:
        break
"""


def query(folder, statement):
    with closing(sqlite3.connect(f"file:{folder}/run.sqlite?mode=ro", uri=True)) as database:
        return database.execute(statement).fetchall()


def contents(folder, *, write=False):
    with closing(Store(folder, write=write)) as store:
        replies = [store.reply(key) for (key,) in query(folder, "SELECT key FROM calls ORDER BY rowid")]
        manifest = store.manifest()
        episodes = [list(store.episodes(manifest, arm, manifest.planned(arm), prompts=True)) for arm in manifest.arms]
        return replies, store.spent(), store.charged(), store.last_call(), episodes


def assert_each_key_follows_from_its_request(folder, but_not=()):
    with closing(Store.reading(folder)) as store:
        requests = store.requests()
    assert len(requests) == len(query(folder, "SELECT 1 FROM calls")) > 0
    for key, stored in requests.items():
        found = Call(*stored[:5], Model("any/model"), stored.request).key_under(digest(stored.model))
        assert found == key or stored.model[0] in but_not
    return requests.values()


def counting(messages):
    return Reply(f"Answer {len(messages)}. " * 20, state={"turns": len(messages), "notes": "A long note. " * 20})


@pytest.mark.slow
@pytest.mark.parametrize("batch", [False, True])
def test_each_key_can_be_worked_out_from_what_is_stored(lab, server, batch):
    respond = server.respond
    server.respond = lambda seen: '{"met": false}' if "<criterion" in seen.text else respond(seen)
    tasks = [task | {"requirements": [{"rubric": "Is kind"}]} for task in word_tasks(2)]
    models = {"gpt": Model(GPT, max_tokens=500), "agent": Model("mine", function=counting, reuse_answers=True)}
    experiment = Experiment(tasks, models, critics=["llm-rubric"], histories=["full", "summarized"], judge=CLAUDE, k=3)
    feedback_lab.run(experiment, "out", batch=batch)
    requests = assert_each_key_follows_from_its_request(lab.folder / "out")
    assert {each.role for each in requests} == {"actor", "critic", "history", "judge"}
    assert any(each.request.schema for each in requests) and any(any(each.request.states) for each in requests)


def test_a_recorded_call_holds_all_that_its_key_is_made_from(tmp_path):
    request = Request(({"role": "user", "content": "Go."},), {"type": "object"}, states=({"turn": 1},))
    call = Call("t", 2, "critic", 3, 4, Model(GPT, temperature=1), request)
    Recording(tmp_path / "test_it").add(Entry.of(call, Reply("Gone.", key=call.key)))
    Recording(tmp_path / "test_it").save()
    [entry] = Recording(tmp_path / "test_it").entries.values()
    model, schema, states = json.loads(entry.settings)
    read = Request(tuple({"role": role, "content": text} for role, text in entry.prompt), schema, states=tuple(states))
    again = Call(entry.task, entry.repeat, entry.role, entry.attempt, entry.sample, Model("any/model"), read)
    assert again.key_under(digest(model)) == call.key


def test_a_stored_request_holds_no_secret_of_its_model():
    model = Model(GPT, f"https://me:{KEY}@example.com/v1", extra={"a": {"api_key": KEY}}, headers={"X-Pass": KEY})
    call = Call("t", 1, "actor", 1, 0, model, Request(({"role": "user", "content": "Go."},)))
    with closing(Store()) as store:
        store.save_reply(Reply("Gone.", key=call.key), model.identity, 0, call=call)
        stored = repr([store.requests(), Entry.of(call, Reply(""))])
    assert "example.com" in stored and KEY not in stored


def test_a_reply_that_the_first_release_filed_under_a_secret_is_found(tmp_path):
    model = Model(GPT, extra={"prompt_cache_key": "team7-0123456789ab"})
    call = Call("t", 1, "actor", 1, 0, model, Request(({"role": "user", "content": "Go."},)))
    # As the first release worked it out.
    reply = Reply("Gone.", key="24bd54a2785af3956fab64f44e293a64")
    recording = Recording(tmp_path / "test_it")
    recording.add(Entry.of(call, reply))
    with closing(Store()) as store:
        store.save_reply(reply, "its identity", 0)
        assert store.find(call) == store.claim(call) == recording.find(call) == reply and reply.key != call.key
        assert store.find(replace(call, repeat=2)) is None


@pytest.mark.slow
def test_an_older_call_gains_its_request_when_that_comes_again(lab):
    shutil.copytree(STORED / "format-2-wide", lab.folder, dirs_exist_ok=True)
    lab.write(
        "experiment.toml", f"confirmations = 0\n{(lab.folder / 'experiment.toml').read_text()}reuse_answers = true\n"
    )
    # With nothing left to spend, a call that is no longer found stops the run before it is sent.
    lab.run("--max-cost", 0, out="run")
    assert_each_key_follows_from_its_request(lab.folder / "run", but_not=["agent"])


@pytest.mark.slow
@pytest.mark.parametrize("sample", OLDER)
def test_a_kill_at_any_step_of_an_upgrade_loses_nothing(lab, sample):
    shutil.copytree(STORED / sample / "run", "run")
    before, formats = contents(lab.folder / "run"), []
    assert any(reply.state for reply in before[0]) == (sample == "format-2-wide")
    with Forked("-c", KILLED_AT_EACH_STEP) as process:
        assert process.wait() == 0, process.err
        *killed, last = map(int, process.out.split())
    assert set(killed) == {-signal.SIGKILL} and last == 0
    for folder in sorted(lab.folder.glob("killed-*")):
        formats += query(folder, "PRAGMA user_version")[0]
        assert contents(folder) == contents(folder, write=True) == before
        assert query(folder, "PRAGMA user_version") == [(4,)]
    assert formats[-2] < formats[-1] == 4


def test_an_upgrade_on_a_full_disk_loses_nothing(lab, monkeypatch):
    folder = shutil.copytree(STORED / "format-2-wide/run", lab.folder / "run")
    before = contents(folder)

    class FullAtTheLastStep(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement.startswith("PRAGMA user_version ="):
                [pages] = super().execute("PRAGMA page_count").fetchone()
                super().execute(f"PRAGMA max_page_count = {pages}")
                super().execute("INSERT INTO texts VALUES ('more', zeroblob(1000000))")
            return super().execute(statement, *values)

    with monkeypatch.context() as patch, pytest.raises(CannotWrite, match="disk may be full"):
        patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=FullAtTheLastStep))
        Store(folder)
    assert query(folder, "PRAGMA user_version") == [(2,)] and contents(folder) == before


@pytest.mark.slow
@pytest.mark.parametrize("source", ["run", "__feedback__"])
def test_reading_an_older_file_in_a_read_only_folder_writes_nothing(lab, monkeypatch, source):
    def files():
        return {file: file.read_bytes() for file in (lab.folder / source).rglob("*") if file.is_file()}

    shutil.copytree(STORED / "format-2-wide", lab.folder, dirs_exist_ok=True)
    lab.write(
        "experiment.toml", f"confirmations = 0\n{(lab.folder / 'experiment.toml').read_text()}reuse_answers = true\n"
    )
    before, access = files(), os.access
    # Permissions would not hold back root.
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).endswith("run") and access(path, mode))
    assert lab.report("run")["complete"]
    assert "Reused" in lab.run("--reuse", source, "--max-cost", 0).words
    assert lab.report()["complete"] and lab.report()["spent"]["calls"] == 0
    assert files() == before
