import asyncio
import os
import signal
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
import uuid
import venv
from contextlib import suppress
from pathlib import Path

import pytest

from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.snippets.grader import PythonTests
from feedback_lab.coding.snippets.splitting import split_tests
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.protocols import GradingContext
from feedback_lab.types import Task

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the guards need Linux")]

TESTS = "assert act() is None"


async def no_memo(key, compute, *, keep):
    return await compute()


def answer_of(body):
    return "import os, socket, subprocess, sys, time\ndef act():\n" + textwrap.indent(body, "    ")


async def acting(grader, body, memo=no_memo):
    context = GradingContext(Task("act", "Write act().", tests=TESTS), answer_of(body), None, memo)
    [outcome] = await grader.grade(split_tests(TESTS), context)
    return outcome


def using(settings, work):
    async def main():
        grader = PythonTests(settings)
        try:
            return await work(grader)
        finally:
            await grader.close()

    return asyncio.run(main())


@pytest.fixture(scope="module")
def act():
    grader = PythonTests(Sandbox(memory_mb=256, disk_mb=2, output_mb=1, processes=8))
    with asyncio.Runner() as runner:
        yield lambda body: runner.run(acting(grader, body))
        runner.run(grader.close())


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "secret"
    path.write_text("key")
    return path


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """The folder in which sandboxes make their own."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return tmp_path


@pytest.fixture
def environment(tmp_path):
    """An interpreter without feedback_lab, and its folder of packages."""
    venv.create(tmp_path / "venv", symlinks=True)
    return str(tmp_path / "venv/bin/python"), next(tmp_path.glob("venv/lib/*/site-packages"))


def sleeper():
    """A command that can be told from every other process."""
    return ["sleep", f"60.{uuid.uuid4().int}"]


def running(command):
    pids = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if path.read_bytes().split(b"\0")[:-1] == [part.encode() for part in command]:
                pids.append(int(path.parent.name))
    return pids


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


@pytest.mark.parametrize(
    "action",
    [
        "open(path).read()",
        "os.listdir(os.path.dirname(path))",
        "open(path, 'w')",
        "open(path + '.new', 'w')",
        "os.truncate(path, 0)",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.symlink(path, 'link'); open('link').read()",
    ],
)
def test_files_outside_the_scratch_folder_are_out_of_reach(act, secret, action):
    assert "raised PermissionError" in act(f"path = {str(secret)!r}\n{action}").detail
    assert [(path, path.read_text()) for path in secret.parent.iterdir()] == [(secret, "key")]


def test_a_child_process_is_confined_too(act, secret):
    outcome = act(f"return subprocess.run(['cat', {str(secret)!r}], capture_output=True).stderr")
    assert "Permission denied" in outcome.detail


def test_metadata_outside_the_scratch_folder_cannot_be_changed(act, secret):
    before = secret.stat()
    assert act(f"os.chmod({str(secret)!r}, 0o777); os.utime({str(secret)!r}, (0, 0))").met
    assert (secret.stat().st_mode, secret.stat().st_mtime) == (before.st_mode, before.st_mtime)


def test_the_environment_is_hidden(monkeypatch):
    monkeypatch.setenv("MADE_UP_API_KEY", "key")
    assert using(Sandbox(), lambda grader: acting(grader, "return os.environ.get('MADE_UP_API_KEY')")).met


def test_other_processes_are_out_of_reach(act):
    with subprocess.Popen(sleeper(), env={"MADE_UP_API_KEY": "key"}) as other:
        try:
            for action in (
                f"open('/proc/{other.pid}/environ')",
                f"os.kill({other.pid}, 9)",
                f"import resource; resource.prlimit({other.pid}, resource.RLIMIT_NOFILE, (0, 0))",
            ):
                assert "raised PermissionError" in act(action).detail
            assert other.poll() is None
        finally:
            other.kill()


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_servers_are_out_of_reach(act, tmp_path, family, kind):
    with socket.socket(family, kind) as server:
        server.bind(("127.0.0.1", 0) if family == socket.AF_INET else str(tmp_path / "s"))
        if kind == socket.SOCK_STREAM:
            server.listen()
        address = server.getsockname()
        with suppress(EpisodeError):
            act(f"own = socket.socket({family:d}, {kind:d}); own.connect({address!r}); own.send(b'x')")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept() if kind == socket.SOCK_STREAM else server.recv(1)
        if (family, kind) == (socket.AF_UNIX, socket.SOCK_DGRAM):
            assert "PermissionError" in act(f"socket.socketpair(type=2)[0].sendto(b'x', {address!r})").detail


@pytest.mark.parametrize(
    "body",
    [
        "import shutil, tempfile\nopen('a', 'w').write('x')\nshutil.copy2('a', tempfile.mkdtemp())",
        "import asyncio\nasyncio.run(asyncio.to_thread(print))",
        "subprocess.run([sys.executable, '-c', 'import sqlite3, decimal'], check=True)",
        "for _ in range(20): subprocess.run(['true'], check=True)",
        "child = subprocess.Popen(['sleep', '60']); child.kill(); child.wait()",
    ],
)
def test_ordinary_programs_still_work(act, body):
    assert act(body).detail == ""


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ("bytearray(300 << 20)", "MemoryError: the limit is 256 MB"),
        ("os.fork(); os.fork(); kept = b'x' * (100 << 20); time.sleep(60)", "more than 256 MB of memory"),
        ("for _ in range(3000): print('x' * 1000)", "printed more than 1 MB"),
        ("open('a', 'wb').write(bytes(3 << 20))", "File too large"),
        ("for n in 'abc': open(n, 'wb').write(bytes(1 << 20))", "wrote more than 2 MB"),
        ("kept = [subprocess.Popen(['sleep', '60']) for _ in range(20)]", "BlockingIOError"),
        ("import _thread\nfor _ in range(12): _thread.start_new_thread(time.sleep, (60,))", "new thread"),
    ],
)
def test_an_answer_past_a_limit_fails_and_grading_goes_on(act, body, detail):
    outcome = act(body)
    assert not outcome.met and not outcome.timed_out
    assert detail in outcome.detail
    assert act("pass").met


def test_each_answer_starts_afresh_and_leaves_no_files(temporary):
    async def work(grader):
        litter = "os.mkdir('locked', 0)\nfor _ in range(1500): os.mkdir('d'); os.chdir('d')"
        for body in litter, "sys.mark = 1; os.set_blocking(1, False)", "os.kill(0, 9)":
            await acting(grader, body)
            check = "assert not os.listdir() and not hasattr(sys, 'mark') and os.get_blocking(1)"
            assert (await acting(grader, check)).met

    using(Sandbox(workers=1), work)
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("workers", [1, 8])
def test_a_slow_answer_passes_however_many_workers_there_are(workers):
    async def work(grader):
        return await asyncio.gather(*(acting(grader, "time.sleep(0.3)") for _ in range(max(workers, 4))))

    assert all(outcome.met for outcome in using(Sandbox(workers=workers, timeout=0.5), work))


def test_waiting_for_a_child_is_a_timeout_that_leaves_no_child():
    command = sleeper()

    async def work(grader):
        return await acting(grader, f"subprocess.run({command})"), running(command)

    outcome, left = using(Sandbox(timeout=0.1), work)
    assert outcome.timed_out and not outcome.met and not left


def test_a_child_cannot_detach_itself(act):
    command = sleeper()
    assert "PermissionError" in act(f"subprocess.Popen({command}, start_new_session=True)").detail
    orphan = f"(touch started; exec {' '.join(command)}) & until [ -e started ]; do :; done"
    assert act(f"os.system({orphan!r})").met
    assert not running(command)


def test_nothing_outlives_a_killed_harness(temporary):
    command = sleeper()
    script = f"""
import runpy
module = runpy.run_path({__file__!r})
module["using"](module["Sandbox"](), lambda grader: module["acting"](grader, "subprocess.run({command})"))
"""
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True) as harness:
        try:
            wait_until(lambda: running(command))
        finally:
            os.killpg(harness.pid, signal.SIGKILL)
    wait_until(lambda: not running(command) and not any(temporary.iterdir()))


@pytest.mark.parametrize("fault", [EpisodeError, asyncio.CancelledError])
def test_a_killed_worker_or_a_cancelled_call_is_no_verdict(temporary, fault):
    command = sleeper()

    async def work(grader):
        call = asyncio.create_task(acting(grader, f"subprocess.run({command})"))
        [child] = await asyncio.to_thread(wait_until, lambda: running(command))
        if fault is EpisodeError:
            os.kill(parent_of(parent_of(parent_of(child))), signal.SIGKILL)
        else:
            call.cancel()
        with pytest.raises(fault):
            await call
        return await acting(grader, "pass")

    assert using(Sandbox(workers=1), work).met
    wait_until(lambda: not running(command))
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize(("python", "problem"), [("/no/such/python", "does not exist"), ("false", "not run")])
def test_a_bad_interpreter_stops_the_start(python, problem):
    with pytest.raises(InputError, match=problem):
        using(Sandbox(python=python), PythonTests.start)


def test_a_named_interpreter_shows_its_packages_but_not_an_editable_project(environment, tmp_path):
    python, packages = environment
    (packages / "installed.py").write_text("")
    project = tmp_path / "project"
    project.mkdir()
    (project / "mine.py").write_text("")
    (packages / "project.pth").write_text(str(project))

    async def work(grader):
        return [(await acting(grader, f"import {name}")).met for name in ("installed", "mine", "feedback_lab")]

    assert using(Sandbox(python=python), work) == [True, False, False]
    assert using(Sandbox(python=python, readable=(str(project),)), work) == [True, True, False]


def test_installing_a_package_changes_the_key_of_stored_results(environment):
    python, packages = environment
    keys = []

    async def memo(key, compute, *, keep):
        keys.append(key)
        return await compute()

    for install in False, False, True:
        if install:
            (packages / "new-1.0.dist-info").mkdir()
        using(Sandbox(python=python), lambda grader: acting(grader, "pass", memo))
    assert keys[0] == keys[1] != keys[2]


def test_a_platform_without_guards_needs_the_explicit_setting(environment):
    python, packages = environment
    (packages / "platform.pth").write_text("import sys; sys.platform = 'darwin'")
    setting = r'allow_missing = \["files", "network", "processes", "memory"\]'
    with pytest.raises(InputError, match=f'(?s)no "network" guard here.*darwin.*{setting}'):
        using(Sandbox(python=python, allow_missing=("files",)), PythonTests.start)

    async def work(grader):
        return await acting(grader, "pass"), await acting(grader, "while True: pass"), grader.conditions()

    unguarded = Sandbox(python=python, timeout=0.2, allow_missing=("files", "network", "processes", "memory"))
    good, endless, description = using(unguarded, work)
    assert good.met and endless.timed_out
    assert description.endswith("guards: none; missing: files, network, processes, memory")


def test_the_other_guards_hold_where_one_is_missing(environment, secret):
    python, packages = environment
    (packages / "old_kernel.pth").write_text(
        "import os; real = os.uname(); os.uname = lambda u=os.uname_result((*real[:2], '5.4.0', *real[3:])): u"
    )

    async def work(grader):
        return await acting(grader, f"open({str(secret)!r})"), grader.conditions()

    outcome, description = using(Sandbox(python=python, allow_missing=("files", "processes")), work)
    assert "PermissionError" in outcome.detail
    assert description.endswith("guards: files, network, memory; missing: processes")


def test_a_new_server_that_lacks_a_guard_grades_nothing(environment):
    python, packages = environment

    async def work(grader):
        await grader.start()
        await grader.close()
        (packages / "platform.pth").write_text("import sys; sys.platform = 'darwin'")
        await acting(grader, "pass")

    with pytest.raises(EpisodeError, match="lacks a guard"):
        using(Sandbox(python=python), work)


def test_the_package_imports_without_the_modules_that_windows_lacks():
    code = "import sys; sys.modules.update(fcntl=None, resource=None); import feedback_lab.tasks.kinds"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_sandbox_that_passes_everything_stops_the_start(environment):
    python, packages = environment
    (packages / "lenient.pth").write_text("import lenient")
    (packages / "lenient.py").write_text(
        "import builtins\nreal = compile\n"
        "builtins.compile = lambda text, name, *rest, **options: "
        "real(text.replace('(5,', '(4,') if name == 'tests.py' else text, name, *rest, **options)"
    )
    with pytest.raises(InputError, match="did not fail a bad answer"):
        using(Sandbox(python=python), PythonTests.start)


@pytest.mark.parametrize(
    "setting",
    [
        {"timeout": 0},
        {"timeout": float("nan")},
        {"memory_mb": 1},
        {"workers": 0},
        {"allow_missing": ("file",)},
    ],
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Sandbox(**setting)
