"""Ordinary code works in the sandbox, and whatever is denied is reported."""

import socket
import sys
import venv

import pytest

from helpers.code_grading import failures, grading
from helpers.machines import skip_without_namespaces

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the guards need Linux")]

TESTS = "assert act() is None"


def answer_of(body):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return f"import os, shutil, socket, subprocess\nfrom pathlib import Path\ndef act():\n{lines}"


@pytest.fixture(scope="module")
def act():
    with grading(disk_mb=2, output_mb=1, processes=4) as grade:
        yield lambda body: grade(answer_of(body), TESTS)["test-1"]


@pytest.fixture
def outside(tmp_path):
    path = tmp_path / "outside"
    path.write_text("kept")
    return path


@pytest.mark.parametrize(
    "body",
    [
        "Path('a').touch(); assert Path('a').exists()",
        "subprocess.run(['touch', '-d', '@7', 'a'], check=True); assert os.stat('a').st_mtime == 7",
        "Path('a').touch(); os.utime('a', (1, 2.5)); shutil.copy2('a', 'b'); assert os.stat('b').st_mtime == 2.5",
        "Path('a').write_text('#!/bin/sh'); os.chmod('a', 0o750); subprocess.run(['./a'], check=True)",
        "with open('a', 'w') as file: os.fchmod(file.fileno(), 0o400)\nassert os.stat('a').st_mode & 0o777 == 0o400",
        "os.mkdir('d'); Path('d/a').touch(); os.chmod('d', 0); assert os.stat('d').st_mode & 0o777 == 0",
        "try: os.chmod('absent', 0o600)\nexcept FileNotFoundError: return\nassert False",
        "Path('a').write_text('abc'); os.truncate('a', 1); assert Path('a').read_text() == 'a'",
        "os.makedirs(os.getcwd() + '/a/b', exist_ok=True); os.rename('a', 'c'); shutil.rmtree('c')",
        "assert 'python' in open('/proc/self/maps').read()",
        "assert f'Pid:\\t{os.getpid()}' in open(f'/proc/{os.getpid()}/status').read()",
        "assert b'cat' in subprocess.check_output(['cat', '/proc/self/status'])",
    ],
)
def test_ordinary_code_is_denied_nothing(act, body):
    outcome = act(body)
    assert (outcome.detail, outcome.denied) == ("", ())


def test_an_interpreter_can_read_its_own_terminal_descriptions(tmp_path):
    """As conda's does, when pytest or readline is imported."""
    venv.create(tmp_path, symlinks=True)
    (tmp_path / "share/terminfo").mkdir(parents=True)
    (tmp_path / "share/terminfo/dumb").touch()
    with grading(python=str(tmp_path / "bin/python")) as grade:
        outcome = grade(answer_of(f"open('{tmp_path}/share/terminfo/dumb')"), TESTS)["test-1"]
    assert (outcome.met, outcome.denied) == (True, ())


def test_a_change_to_the_scratch_folder_does_not_reach_the_next_answer(act):
    assert act("os.chmod('.', 0o500)").met
    assert act("Path('a').touch()").met


def test_a_library_that_reads_its_own_memory_map_works():
    answer = "from sklearn.cluster import KMeans\ndef act():\n    KMeans(2).fit([[0], [1], [9]])"
    with grading(timeout=60) as grade:
        outcomes = grade(answer, TESTS)
    assert not failures(outcomes) and outcomes["test-1"].denied == ()


@pytest.mark.parametrize(
    "action",
    [
        "open(path)",
        "open(path + '.new', 'w')",
        "os.mkdir(path + '.new')",
        "os.remove(path)",
        "os.truncate(path, 0)",
        "os.chmod(path, 0o777)",
        "os.symlink(path, 'link'); os.chmod('link', 0o777); os.utime('link', (0, 0))",
        "os.chmod(f'/proc/self/fd/{os.open(path, os.O_PATH)}', 0o777)",
        "os.symlink(path, 'link'); os.utime('link', (0, 0), follow_symlinks=False); open('link')",
        "os.link(path, 'link'); os.chmod('link', 0o777)",
        "subprocess.run(['cat', path])",
    ],
)
def test_a_denied_file_is_unchanged_and_noted_even_if_the_error_is_caught(act, outside, action):
    before = outside.stat()
    assert act(f"path = {str(outside)!r}\ntry: {action}\nexcept OSError: pass").denied == ("a file",)
    after = outside.stat()
    assert (after.st_mode, after.st_mtime, after.st_size) == (before.st_mode, before.st_mtime, before.st_size)
    assert list(outside.parent.iterdir()) == [outside]


@pytest.mark.parametrize(
    ("body", "denied"),
    [
        ("bytearray(2 << 30)", "more memory"),
        ("open('a', 'wb').write(bytes(3 << 20))", "more disk space"),
        ("print('x' * (2 << 20))", "more output"),
        ("kept = [subprocess.Popen(['sleep', '60']) for _ in range(9)]", "a process"),
        ("os.setsid()", "a system call"),
    ],
)
def test_each_limit_is_noted(act, body, denied):
    outcome = act(body)
    assert (outcome.met, outcome.denied) == (False, (denied,))
    assert act("return 1").denied == ()


def test_what_a_library_tries_unasked_is_not_blamed_for_a_wrong_value(act):
    outcome = act("import hashlib; return hashlib.md5().hexdigest()")
    assert (outcome.met, outcome.denied) == (False, ())


def test_a_run_counts_and_reports_denials(lab):
    skip_without_namespaces()
    with socket.create_server(("127.0.0.1", 0)) as server:
        answer = answer_of(f"socket.create_connection({server.getsockname()!r})")
        lab.write("agent.py", f"def reply(messages):\n    return {answer!r}\n")
        task = {"id": "a", "prompt": "Write act().", "tests": TESTS}
        lab.experiment([task, {**task, "id": "b", "reference": answer}], models=["agent.py:reply"], k=1)
        first = lab.run().words
        # The second run reads the stored verdict.
        second = lab.run().words
    for words in first, second:
        assert "The sandbox denied the network to the code of" in words
        assert "the reference fails test-1; the sandbox denied the network" in words
    assert all(arm["incidents"]["sandbox denied the network"] for arm in lab.report()["arms"])
