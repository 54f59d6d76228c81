"""A project's own command, in the sandbox. The guards are tried only on files and a server that a test made."""

import asyncio
import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from feedback_lab.coding.sandbox import Sandbox, pool
from feedback_lab.coding.sandbox.commands import prepare
from feedback_lab.errors import EpisodeError, InputError
from helpers.lab import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the guards need Linux")]


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"needs {tool}")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755 if text.startswith("#!") else 0o644)
    return folder


def python(code):
    return f"python -S -c {shlex.quote(code)}"


def is_running(pid):
    try:
        return Path(f"/proc/{int(pid)}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return write(tmp_path / "project", {"a.txt": "one\n"})


@pytest.fixture
def run(workspace):
    def run(line, setup=None, edits=None, command="true", **settings):
        async def attempt():
            prepared = await prepare(Sandbox(**settings), workspace, command, setup)
            # The first copy takes the path at which `setup` ran. The second is the harder case.
            async with prepared.fresh_copy(), prepared.fresh_copy() as copy:
                write(copy, edits or {})
                result = await prepared.run(copy, line)
            assert not copy.parent.exists()
            return result

        return asyncio.run(attempt())

    return run


def test_a_command_gives_its_status_and_merged_output(run):
    result = run("cat a.txt; echo two >&2; printf '\\377'; cat; exit 3")
    assert (result.status, result.output, result.timed_out) == (3, "one\ntwo\n\ufffd", False)
    assert run("kill -SEGV $$").status == 128 + signal.SIGSEGV


def test_each_copy_is_fresh_and_the_workspace_is_never_changed(run, workspace):
    assert run("echo two > a.txt; mkdir -p x/y; chmod 0 x; echo z > $HOME/z").status == 0
    assert run("cat a.txt; ls . $HOME").output.split() == ["one", ".:", "a.txt", "/tmp:"]
    assert [(file.name, file.read_text()) for file in workspace.iterdir()] == [("a.txt", "one\n")]


def test_a_copy_has_no_history_keys_or_run_directory(run, workspace):
    write(workspace, {".git/config": "", ".env": "KEY=1", "runs/first/run.sqlite": "", "runs/first/report.html": ""})
    (workspace / "link").symlink_to(workspace / "a.txt")
    assert run("find . ! -type d | sort; cat link", edits={"a.txt": "two"}).output == "./a.txt\n./link\ntwo"


def test_the_users_files_and_keys_are_out_of_reach(run, workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ACME_API_KEY", "hunter2")
    write(tmp_path, {"home/.netrc": "hunter2", "out/run.sqlite": "hunter2", "project/.env": "hunter2"})
    files = [tmp_path / "home/.netrc", tmp_path / "out/run.sqlite", workspace / ".env"]
    before = [file.stat() for file in files]
    lines = [
        f"cat {file}; ln {file} l; echo x >> {file}; chmod 777 {file}; touch -d 2001-01-01 {file}" for file in files
    ]
    result = run(f"env; {'; '.join(lines)}; ls {tmp_path}/home; echo x > {tmp_path}/new; cat l")
    assert "hunter2" not in result.output and result.output.count("Permission denied") >= 8
    after = [file.stat() for file in files]
    assert [(s.st_size, s.st_mode, s.st_mtime_ns) for s in after] == [
        (s.st_size, s.st_mode, s.st_mtime_ns) for s in before
    ]
    assert not (tmp_path / "new").exists()
    assert run(f"cat {files[0]}", readable=[str(files[0])]).output == "hunter2"


def test_only_setup_has_the_network(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connects = python(f"import socket; socket.create_connection({server.getsockname()})")
        result = run(connects, setup=connects)
        server.setblocking(False)
        server.accept()[0].close()
        with pytest.raises(BlockingIOError):
            server.accept()
    assert result.status == 1 and result.denied


def test_a_command_cannot_signal_or_look_into_a_process_that_is_not_its_own(run):
    with subprocess.Popen(["sleep", "60"], env={"KEY": "hunter2"}) as other:
        result = run(
            f"cat /proc/{other.pid}/environ; kill {other.pid} || echo refused; sleep 60 & kill $! && echo allowed"
        )
        assert other.poll() is None
        other.kill()
    assert "refused" in result.output and "allowed" in result.output and "hunter2" not in result.output


def test_what_real_test_runners_do_works(run):
    code = """
import mmap, os, signal, socket, subprocess, threading
thread = threading.Thread(target=socket.socketpair, args=(socket.AF_UNIX, socket.SOCK_SEQPACKET))
thread.start(); thread.join()
mmap.mmap(-1, 1 << 36, mmap.MAP_PRIVATE, 0)
child = subprocess.Popen(["sleep", "60"], start_new_session=True)
os.killpg(child.pid, signal.SIGTERM)
os.truncate("a.txt", 1); os.utime("a.txt", (5, 5))
print(child.wait(), open("a.txt").read(), os.stat("a.txt").st_mtime, len(open("/proc/self/maps").read()) > 0)
"""
    result = run(f"{python(code)}; echo 'echo ran' > s; chmod +x s; timeout 60 ./s > /dev/stderr; yes | head -1")
    assert result.output == "-15 o 5.0 True\nran\ny\n"


@pytest.mark.parametrize(
    ("line", "settings", "words"),
    [
        ("yes", {"output_mb": 1}, "printed more than 1 MB"),
        (
            python("import time; x = b'x' * (100 << 20); time.sleep(60)"),
            {"command_memory_mb": 64},
            "than 64 MB of memory",
        ),
        ("for n in 1 2 3; do head -c 900000 /dev/zero > $n; done; sleep 60", {"command_disk_mb": 2}, "2 MB of files"),
        (
            python("import _thread, time\nfor _ in range(1100): _thread.start_new(time.sleep, (60,))\ntime.sleep(60)"),
            {},
            "more than 1024 processes",
        ),
    ],
    ids=["output", "memory", "disk", "processes"],
)
def test_a_limit_stops_the_command_and_says_so(run, line, settings, words):
    result = run(f"echo before; {line}", **settings)
    assert (result.status, result.timed_out) == (None, False)
    assert result.output.startswith("before\n") and words in result.output.splitlines()[-1]
    assert len(result.output) < 1.1 * 2**20


def test_the_time_limit_stops_the_command_and_says_so(run):
    # On a busy machine, a short limit may come before the first output.
    for seconds in 0.1, 1, 20:
        result = run("echo before; sleep 60", command_timeout=seconds)
        assert (result.status, result.timed_out) == (None, True)
        assert f"did not finish within {seconds} s" in result.output.splitlines()[-1]
        if result.output.startswith("before\n"):
            break
    assert result.output.startswith("before\n")


@pytest.mark.parametrize("ending", ["true", "yes"], ids=["ends", "is stopped"])
def test_no_child_survives(run, ending):
    detach = "(setsid sh -c 'echo $$ > pid; exec sleep 60' &); until [ -s pid ]; do :; done; cat pid"
    output = run(f"sleep 60 & echo $!; {detach}; {ending}", output_mb=1).output
    assert [is_running(pid) for pid in output.splitlines()[:2]] == [False, False]


async def started(prepared, copy):
    """A command that waits, its process and its server."""
    task = asyncio.create_task(prepared.run(copy, "echo $$ $PPID > p; mv p pids; until [ -e go ]; do sleep 0.02; done"))
    await asyncio.to_thread(wait_until, (copy / "pids").exists)
    return task, *map(int, (copy / "pids").read_text().split())


def test_cancelling_ends_the_command_and_a_dead_sandbox_is_an_error(workspace):
    async def main():
        prepared = await prepare(Sandbox(), workspace, "true", None)
        async with prepared.fresh_copy() as copy:
            task, pid, _ = await started(prepared, copy)
            task.cancel()
            await asyncio.wait([task])
            assert not is_running(pid)
        async with prepared.fresh_copy() as copy:
            task, pid, server = await started(prepared, copy)
            os.kill(server, signal.SIGKILL)
            with pytest.raises(EpisodeError, match="the sandbox failed"):
                await task
            wait_until(lambda: not is_running(pid))
            assert (await prepared.run(copy, "true")).status == 0

    asyncio.run(main())


def test_as_many_commands_run_at_once_as_there_are_workers(workspace):
    async def main():
        prepared = await prepare(Sandbox(workers=2), workspace, "true", None)
        async with prepared.fresh_copy() as a, prepared.fresh_copy() as b, prepared.fresh_copy() as c:
            running = [(await started(prepared, copy))[0] for copy in (a, b)]
            third = asyncio.create_task(prepared.run(c, "true"))
            assert not (await asyncio.wait([third], timeout=0.2))[0]
            for copy in a, b:
                (copy / "go").touch()
            assert [result.status for result in await asyncio.gather(third, *running)] == [0, 0, 0]

    asyncio.run(main())


def test_setup_runs_once_for_each_content_and_line(run, workspace, tmp_path):
    setup = f"echo ran >> {tmp_path}/log; cp a.txt built"

    async def two_at_once():
        await asyncio.gather(*(prepare(Sandbox(workers=2), workspace, "true", setup) for _ in range(2)))

    asyncio.run(two_at_once())
    os.utime(workspace / "a.txt", (1, 1))
    assert run("cat built", setup).output == "one\n"
    assert (tmp_path / "log").read_text() == "ran\n"
    write(workspace, {"a.txt": "two\n"})
    assert run("cat built", setup).output == "two\n"
    assert run("cat built", setup + "; echo 3 > built").output == "3\n"
    assert not (workspace / "built").exists()


@needs("cargo")
def test_setup_runs_again_if_its_downloads_are_gone(run, tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_HOME", str(tmp_path / "cargo"))
    for _ in range(2):
        assert run("ls $CARGO_HOME/git/db", "mkdir -p $CARGO_HOME/git/db/crate").output == "crate\n"
        shutil.rmtree(tmp_path / "cargo")


def test_a_failed_setup_shows_its_output_and_is_not_kept(run, tmp_path, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "hunter2-hunter2")
    setup = f"echo no luck with $ACME_API_KEY; cat {tmp_path}/ready"
    with pytest.raises(InputError, match=r"(?s)setup of .*project.* status 1.*no luck with \[redacted\]"):
        run("true", setup)
    (tmp_path / "ready").touch()
    assert run("true", setup).status == 0


def test_a_run_killed_during_setup_leaves_nothing_that_counts(run, workspace, tmp_path):
    setup = f"echo half > built; [ -e {tmp_path}/pid ] || {{ echo $$ $PWD > p; mv p {tmp_path}/pid; sleep 60; }}"
    setup += "; echo whole > built"
    code = (
        "import asyncio, pathlib; from feedback_lab.coding.sandbox import Sandbox, commands;"
        f"asyncio.run(commands.prepare(Sandbox(), pathlib.Path({str(workspace)!r}), 'true', {setup!r}))"
    )
    with subprocess.Popen([sys.executable, "-c", code]) as other_run:
        wait_until((tmp_path / "pid").exists)
        other_run.kill()
    pid, folder = (tmp_path / "pid").read_text().split()
    wait_until(lambda: not is_running(pid) and not Path(folder).exists())
    assert run("cat built", setup).output == "whole\n"


def test_copies_that_a_killed_run_left_are_removed(run, tmp_path, monkeypatch):
    left = write(tmp_path / "temporary/feedback-lab-copy-left", {"work/a.txt": ""})
    os.utime(left, (1, 1))
    monkeypatch.setattr(tempfile, "tempdir", str(left.parent))
    run("true")
    assert not list(left.parent.iterdir())


INSTALLS = "mkdir -p node_modules/left-pad && echo good > node_modules/left-pad/index.js && echo good > built"


def test_a_command_cannot_poison_what_setup_made(run, workspace):
    package = "node_modules/left-pad"
    attack = f"echo bad > built; echo bad > {package}/index.js; rm {package}/index.js; chmod 0 {package}/index.js"
    assert run(f"{attack}; mkdir node_modules/.cache", INSTALLS).status == 0

    async def edit_a_private_copy():
        async with (await prepare(Sandbox(), workspace, "true", INSTALLS)).fresh_copy(private=True) as copy:
            (copy / package / "index.js").write_text("bad")

    asyncio.run(edit_a_private_copy())
    assert run(f"cat built {package}/index.js; stat -c %a {package}/index.js", INSTALLS).output == "good\ngood\n644\n"


def test_workspaces_with_the_same_npm_manifest_share_one_installation(run, workspace, tmp_path, monkeypatch):
    write(tmp_path, {"tools/npm": f"#!/bin/sh\necho ran >> {tmp_path}/log; {INSTALLS}"})
    monkeypatch.setenv("PATH", f"{tmp_path}/tools:{os.environ['PATH']}")
    for text, manifest, runs in ("one", "{}", 1), ("two", "{}", 1), ("two", '{"workspaces": []}', 2):
        write(workspace, {"a.txt": text, "package.json": manifest})
        result = run("cat node_modules/left-pad/index.js a.txt", "npm install --ignore-scripts")
        assert (result.output, (tmp_path / "log").read_text()) == (f"good\n{text}", "ran\n" * runs)


MAKES_AN_ENVIRONMENT = (
    "python -m venv --without-pip .venv && echo $PWD/src > $(echo .venv/lib/*/site-packages)/editable.pth && "
    "printf '#!%s/.venv/bin/python\\nimport mine; print(mine.X)' $PWD > .venv/bin/check && "
    "chmod +x .venv/bin/check && check"
)


@pytest.mark.parametrize("made_by", ["setup", "the user"])
def test_a_virtual_environment_imports_the_edited_file(run, workspace, made_by):
    write(workspace, {"src/mine.py": "X = 1"})
    setup = f"unset PYTHONDONTWRITEBYTECODE; {MAKES_AN_ENVIRONMENT}"
    if made_by == "the user":
        path = f"{workspace}/.venv/bin:{Path(sys.executable).parent}:{os.defpath}"
        subprocess.run(setup, shell=True, cwd=workspace, env={"PATH": path}, check=True, capture_output=True)
        setup = None
    assert run("check", setup, {"src/mine.py": "X = 2"}, command="check").output == "2\n"


def test_an_editable_install_of_the_workspace_leads_to_the_copy(run, workspace, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    write(next(tmp_path.glob("env/lib/*/site-packages")), {"mine.pth": f"{workspace}/src\n"})
    write(workspace, {"src/mine.py": "print(1)"})
    assert run("python -m mine", edits={"src/mine.py": "print(2)"}, python=f"{tmp_path}/env/bin/python").output == "2\n"


@needs("make")
def test_builds_stay_valid_and_any_edit_is_built_again(workspace):
    write(workspace, {"Makefile": "out: a.txt\n\tcp a.txt out\n"})
    os.utime(workspace / "a.txt", (time.time() + 3600,) * 2)

    async def main():
        prepared = await prepare(Sandbox(), workspace, "make", "make")
        async with prepared.fresh_copy() as copy:
            assert "up to date" in (await prepared.run(copy, "make")).output
            (copy / "a.txt").write_text("two\n")
            assert (await prepared.run(copy, "make -s; cat out")).output == "two\n"

    asyncio.run(main())


def test_pytest_works_without_being_on_path(run, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    test = "def test_a(tmp_path):\n    (tmp_path / 'a').touch()\n"
    result = run("pytest -q", edits={"test_a.py": test}, command="pytest")
    assert result.status == 0 and "1 passed" in result.output and "warning" not in result.output


def test_tools_in_the_home_are_readable_and_their_credentials_are_not(run, tmp_path, monkeypatch):
    home = tmp_path / "home"
    files = {
        ".rbenv/shims/ruby": "#!/bin/sh\nexit 1",
        ".rbenv/bin/rbenv": f"#!/bin/sh\necho {home}/.rbenv/versions/3/bin/$2",
        ".rbenv/versions/3/bin/ruby": f"#!/bin/sh\ncat {home}/.rbenv/versions/3/lib/data",
        ".rbenv/versions/3/lib/data": "ruby ",
        ".nvm/v1/lib/node_modules/mocha/cli": f"#!/bin/sh\ncat {home}/.nvm/v1/lib/node_modules/data",
        ".nvm/v1/lib/node_modules/data": "mocha ",
        ".cargo/bin/cargo": "#!/bin/sh\ncat $CARGO_HOME/registry/data $CARGO_HOME/config.toml",
        ".cargo/registry/data": "cargo ",
        ".cargo/config.toml": "# settings",
        ".local/bin/own": "#!/bin/sh\necho",
    }
    secrets = dict.fromkeys((".cargo/credentials.toml", ".local/share/keys", ".local/bin/other", ".npmrc"), "hunter2")
    write(home, files | secrets)
    (home / ".local/bin/mocha").symlink_to(home / ".nvm/v1/lib/node_modules/mocha/cli")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("CARGO_HOME", raising=False)
    monkeypatch.setenv("PATH", f"{home}/.rbenv/shims:{home}/.local/bin:{home}/.cargo/bin:{os.defpath}")
    command = "ruby && mocha && cargo && own"
    result = run(f"{command}; cd {home}; cat {' '.join(secrets)} 2> /dev/null", command=command)
    assert result.output == "ruby mocha cargo # settings\n"
    write(home, {".cargo/config.toml": '[registry]\ntoken = "hunter2"'})
    with pytest.raises(InputError, match=r"Move the credential to .*credentials\.toml"):
        run("true", command=command)


@pytest.mark.parametrize(
    ("command", "tool"),
    [
        ("absent-runner -q", "absent-runner"),
        ("cd . && A=1 timeout 5 absent-runner 2>&1 | cat", "absent-runner"),
        ("python -m absent_runner", "absent_runner"),
        ("7absent x a.7z", "7absent"),
        ("./absent.sh", "./absent.sh"),
        ("./a.txt", "./a.txt"),
        pytest.param("npm test", "absent-jest", marks=needs("npm")),
    ],
)
def test_a_missing_tool_is_found_beforehand(run, workspace, command, tool):
    write(workspace, {"package.json": json.dumps({"scripts": {"test": "absent-jest --ci"}})})
    with pytest.raises(InputError, match=f"needs {tool}, which the sandbox cannot find or run. Install it"):
        run("true", command=command)


@pytest.mark.parametrize(
    "command",
    [
        "cp /bin/true built && ./built",
        ". ./activate && activated",
        "cat a.txt > absent-file || absent-fallback",
        "cat <<END\nabsent words\nEND",
        "f() { true; }; f",
        "for n in 1 2; do echo 'absent; words'; done",
        "cat $(echo a.txt) absent-argument",
    ],
)
def test_a_tool_is_not_called_missing_on_a_guess(run, command):
    assert run("true", command=command).status == 0


def test_a_platform_without_guards_is_told_of_containers(run, monkeypatch):
    monkeypatch.setattr(pool.commands, "machine", lambda: pool.Machine({"files": "it needs Linux, and this is darwin"}))
    with pytest.raises(InputError, match=r'(?s)no "files" guard.*container = "docker".*allow_missing = \["files"\]'):
        run("true")
    assert run("true", allow_missing=["files"]).status == 0


RUST = {
    "Cargo.toml": '[package]\nname = "a"\nedition = "2021"\n[dependencies]\nb = { path = "b" }',
    "b/Cargo.toml": '[package]\nname = "b"\nedition = "2021"',
    "b/src/lib.rs": "",
}
LANGUAGES = {
    "gcc": ({}, "a.c", '#include <stdio.h>\nint main() { puts("VALUE"); }', None, "gcc a.c && ./a.out"),
    "node": ({}, "a.test.js", 'console.log("VALUE")', None, "node --test"),
    "cargo": (RUST, "src/main.rs", 'fn main() { println!("VALUE"); }', "cargo build", "cargo run"),
    "javac": (
        {},
        "A.java",
        'class A { public static void main(String[] a) throws Exception { java.io.File.createTempFile("abc", "");'
        ' System.out.println("VALUE"); } }',
        None,
        "javac A.java && java A",
    ),
    "go": ({"go.mod": "module a"}, "a.go", 'package main\nfunc main() { println("VALUE") }', "go build", "go run ."),
    "cmake": (
        {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(a C)\nadd_executable(a a.c)"},
        "a.c",
        '#include <stdio.h>\nint main() { puts("VALUE"); }',
        "cmake -B build && cmake --build build",
        "cmake --build build && build/a",
    ),
}


@pytest.mark.parametrize(
    "tool",
    [
        pytest.param(tool, marks=[needs(tool), *[pytest.mark.long] * (tool not in ("gcc", "node"))])
        for tool in LANGUAGES
    ],
)
def test_real_toolchains_run_the_edited_file(run, workspace, tool):
    files, name, source, setup, command = LANGUAGES[tool]
    write(workspace, {**files, name: source.replace("VALUE", "before")})
    result = run(command, setup, {name: source.replace("VALUE", "edited")}, command)
    assert result.status == 0 and "edited" in result.output, result.output
    assert not any(words in result.output for words in ("Compiling b", "denied", "Picked up", "arning")), result.output
