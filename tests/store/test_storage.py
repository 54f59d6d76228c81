"""Whatever happens to a run directory, what was paid for is kept."""

import resource
import signal
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

import feedback_lab
from helpers.forked import Forked, run_pytest
from helpers.lab import wait_until
from helpers.suites import BASELINE

pytestmark = pytest.mark.slow


@pytest.fixture
def stalled(lab, server):
    """A run in another process, with some trials stored and its next call unanswered."""
    release = server.stall_after(12)
    lab.experiment(8)
    with lab.spawn("--concurrency", 1, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wait_until(lambda: len(server.seen) == 13)
        process.release = release.set
        yield process
        process.kill()
    release.set()


def test_ctrl_c_does_not_wait_for_the_server_and_says_how_to_continue(lab, server, stalled):
    stalled.send_signal(signal.SIGINT)
    _, err = stalled.communicate(timeout=30)
    assert stalled.returncode == 130
    assert "Run the same command to continue" in err and "Traceback" not in err
    assert lab.report()["spent"]["calls"] == 12


def test_during_a_run_a_report_is_partial_and_a_second_run_is_refused(lab, server, stalled):
    report = lab.report()
    assert not report["complete"] and 0 < report["arms"][0]["episodes"] < 8
    assert "Another run is using out" in lab.run(expect=2).err
    stalled.release()
    assert stalled.wait(60) == 0


def test_a_full_disk_stops_the_run_and_keeps_what_was_stored(lab, server):
    lab.experiment(40)
    with lab.spawn(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))) as process:
        _, err = process.communicate(timeout=60)
    assert process.returncode == 3
    assert "disk may be full" in err and "Traceback" not in err
    kept, sent = lab.report()["spent"]["calls"], len(server.seen)
    assert 0 < kept <= sent <= kept + 16
    lab.run()
    assert len(server.seen) - sent == lab.report()["spent"]["calls"] - kept


def overwrite_middle(path):
    content = path.read_bytes()
    path.write_bytes(content[:8192] + b"\xff" * 16384 + content[8192 + 16384 :])


def from_the_future(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("harm", "complaint"),
    [
        (overwrite_middle, "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20000]), "is damaged"),
        (lambda path: path.write_text("not a database, but long enough to look like one"), "is damaged"),
        (from_the_future, "newer feedback-lab"),
    ],
)
def test_a_damaged_or_newer_store_is_refused_and_left_alone(lab, server, harm, complaint):
    lab.experiment(10)
    lab.run()
    path, calls = lab.folder / "out" / "run.sqlite", len(server.seen)
    harm(path)
    before = path.read_bytes()
    for output in (lab.cli("report", "out"), lab.run(expect=2)):
        assert output.status == 2 and complaint in output.err
    assert (path.read_bytes(), len(server.seen)) == (before, calls)


def test_a_long_prompt_is_stored_once_and_read_back_exactly(lab, server):
    document = "".join(f"Line {n} of a long document, with \u2028 and é in it.\n" for n in range(4000))
    tasks = [{"id": f"t{n}", "prompt": f"{document}Question {n}", "contains": "never"} for n in range(3)]
    lab.experiment(tasks, critics=["verdict", "diagnostics"], layout="single", horizon=True)
    lab.run()
    assert (lab.folder / "out" / "run.sqlite").stat().st_size < 2 * len(document.encode())
    stored = {attempt.prompt[0]["content"] for e in feedback_lab.load("out").episodes() for attempt in e.attempts}
    assert stored == {seen.text for seen in server.seen}


def test_import_and_run_never_overwrite_each_other(lab, server):
    lab.experiment(1)
    lab.run()
    lab.imported(lab.log(), 3)
    assert "already holds a run" in lab.cli("import", "imported.jsonl", "--k", 3, "--out", "out").err
    assert "holds an imported log" in lab.run(out="imported", expect=2).err


def with_files_up_to(size, program):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    return Forked("-c", f"{limit}\n{program}")


@pytest.mark.parametrize("free_pages", [0, 3])
def test_a_rerun_on_a_full_disk_leaves_the_report_as_it_was(lab, server, monkeypatch, free_pages):
    def with_little_room(*arguments, connect=sqlite3.connect, **options):
        database = connect(*arguments, **options)
        [pages] = database.execute("PRAGMA page_count").fetchone()
        database.execute(f"PRAGMA max_page_count = {pages + free_pages}")
        return database

    lab.experiment(30)
    lab.run()
    page, arms = (lab.folder / "out/report.html").read_bytes(), lab.report()["arms"]
    monkeypatch.setattr(sqlite3, "connect", with_little_room)
    assert "disk may be full" in lab.run(expect=3).err
    assert (lab.folder / "out/report.html").read_bytes() == page and lab.report()["arms"] == arms


@pytest.mark.parametrize("edit", ["", pytest.param("More.", marks=pytest.mark.long)], ids=["the baseline", "new calls"])
def test_accepting_on_a_full_disk_says_so_and_keeps_the_files(lab, server, edit):
    lab.experiment(8)
    lab.write("test_it.py", BASELINE)
    run_pytest("--rootdir", lab.folder, "--feedback-accept").assert_outcomes(passed=1)
    before = {file: file.read_bytes() for file in lab.folder.glob("__feedback__/*/*")}
    lab.experiment(8, **({"revise_note": edit} if edit else {"k": 2}))
    program = "import io, sys, pytest; sys.stdout = out = io.StringIO()\n"
    program += "pytest.main(['--feedback-accept', '-sq', '-p', 'no:cacheprovider'])\n"
    program += "print('Cannot write to' in out.getvalue(), 'OSError' in out.getvalue(), file=sys.stderr)"
    with with_files_up_to(500, program) as process:
        process.wait()
        assert process.err.strip() == "True False"
    assert {file: file.read_bytes() for file in before} == before
    run_pytest("--rootdir", lab.folder, "--feedback-accept").assert_outcomes(passed=1)


@pytest.mark.parametrize(("kind", "uses_wal"), [("ext4", True), ("nfs4", False), ("smbfs", False)])
def test_a_network_drive_gets_a_journal_that_works_there(lab, server, monkeypatch, kind, uses_wal):
    mounts = [SimpleNamespace(mountpoint="/", fstype="nfs"), SimpleNamespace(mountpoint=str(lab.folder), fstype=kind)]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: mounts)
    first = feedback_lab.run(lab.experiment(2), "out")
    assert first.complete and feedback_lab.run(lab.experiment(3), "out").complete and len(list(first.episodes())) == 4
    with closing(sqlite3.connect(lab.folder / "out/run.sqlite")) as database:
        assert (database.execute("PRAGMA journal_mode").fetchone() == ("wal",)) == uses_wal
