"""Tests that start servers and processes run, and what the sandbox denies to tests is never the actor's failure."""

import shlex
import shutil
import socket
import sys

import pytest

import feedback_lab
from feedback_lab.errors import InputError
from helpers.code_grading import BAD, GOOD, failures, grading
from helpers.machines import FIRST_LANDLOCK, NO_NAMESPACES, pretend, skip_without_namespaces
from helpers.repositories import attempts, block, run, saying

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the guards need Linux")]

POOL = """
from concurrent.futures import ProcessPoolExecutor
with ProcessPoolExecutor(2) as pool:
    assert list(pool.map(double, [2, 5])) == [4, 10]
"""
SERVER = """
import http.server, threading, urllib.request
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200); self.end_headers(); self.wfile.write(b"%d" % double(2))
class Server(http.server.HTTPServer):
    allow_reuse_address = False
server = Server(("", 80), Handler)
threading.Thread(target=server.handle_request, daemon=True).start()
assert urllib.request.urlopen("http://localhost").read() == b"4"
"""
ORDINARY = {
    "executor": POOL,
    "http": SERVER,
    "pool of the tests' own function": """
import multiprocessing
def twice(x):
    return double(double(x))
with multiprocessing.Pool() as pool:
    assert pool.map(twice, [1]) == [4]
""",
    "queue, lock and value": """
from multiprocessing import Lock, Process, Queue, Value
queue, lock, value = Queue(), Lock(), Value("i", 2)
def work():
    with lock:
        queue.put(double(value.value))
Process(target=work).start()
assert queue.get() == 4
""",
    "manager": """
import multiprocessing
with multiprocessing.Manager() as manager:
    assert list(manager.list([double(2)])) == [4]
""",
    "shared memory": """
from multiprocessing.shared_memory import SharedMemory
first = SharedMemory("fixed-name", create=True, size=8)
first.buf[0] = double(2)
second = SharedMemory("fixed-name")
assert second.buf[0] == 4
""",
    "asyncio": """
import asyncio
async def reply(reader, writer):
    writer.write(b"%d" % double(2)); writer.close()
async def ask():
    server = await asyncio.start_server(reply, "localhost", 8766)
    reader, writer = await asyncio.open_connection("localhost", 8766)
    return await reader.read()
assert asyncio.run(ask()) == b"4"
""",
    "Unix socket and UDP": """
import socket
server, client = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX)
udp = socket.socket(type=socket.SOCK_DGRAM)
server.bind("s"); server.listen(); client.connect("s"); client.send(b"%d" % double(2))
udp.bind((socket.gethostname(), 0)); udp.sendto(server.accept()[0].recv(9), udp.getsockname())
assert udp.recv(9) == b"4"
""",
}
SPAWN = """
import multiprocessing
with multiprocessing.get_context("spawn").Pool(1) as pool:
    assert pool.map(double, [2]) == [4]
"""


@pytest.fixture(scope="module")
def grade():
    skip_without_namespaces()
    with grading(workers=1) as grade:
        yield grade


def repository(lab, tests, stub=BAD, **keys):
    lab.write("repo/calc.py", stub)
    lab.write("repo/check.py", f"from calc import double\n{tests}")
    task = {"id": "t", "prompt": "Mend it.", "workspace": "repo", "editable": ["calc.py"]}
    return task | {"command": "python -S check.py"} | keys


def snippet(lab, tests, **keys):
    return {"id": "t", "prompt": "Write double(x).", "tests": tests, **keys}


def refusal(task, **settings):
    """The actor has no answer to give, so a call would be an error of another kind."""
    with pytest.raises(InputError, match="Every task") as refused:
        feedback_lab.run(feedback_lab.Experiment([task], [saying()], **settings), "out")
    return str(refused.value)


@pytest.mark.parametrize("tests", [*ORDINARY.values(), SPAWN], ids=[*ORDINARY, "spawn"])
def test_a_snippets_ordinary_tests_run_and_each_answer_starts_afresh(grade, tests):
    wrong, right = grade(BAD, tests), grade(GOOD, tests)
    assert failures(wrong) and not failures(right)
    assert not any(outcome.denied for outcome in (*wrong.values(), *right.values()))


def test_a_repositorys_ordinary_tests_run(lab):
    skip_without_namespaces()
    task = repository(lab, "".join(ORDINARY.values()))
    wrong, right = attempts(task, block(BAD + "#\n"), block(GOOD))
    assert not wrong.passed and right.passed and "denied" not in str(wrong.incidents)


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.long
def test_a_node_server_runs(lab):
    skip_without_namespaces()
    lab.write("repo/calc.js", "exports.double = (x) => x;\n")
    lab.write(
        "repo/calc.test.js",
        """require("node:test")("serves", async (t) => {
          const server = require("http").createServer((_, out) => out.end(`${require("./calc").double(2)}`));
          await new Promise((ready) => server.listen(3000, ready));
          t.after(() => { server.close(); server.closeAllConnections(); });
          require("assert").equal(await (await fetch("http://localhost:3000")).text(), "4");
        });""",
    )
    task = {"id": "t", "prompt": "Mend it.", "workspace": "repo", "editable": ["calc.js"], "command": "node --test"}
    assert attempts(task, block("exports.double = (x) => 2 * x;\n"))[0].requirements == {"tests/serves": True}


@pytest.mark.parametrize("kind", [snippet, repository])
def test_what_is_denied_to_the_unedited_tests_is_found_before_any_call(lab, kind):
    skip_without_namespaces()
    file = lab.write("outside/data.txt", "4")
    assert f"denies a file ({file})" in refusal(kind(lab, f"assert open({str(file)!r}).read() == str(double(2))"))
    assert "ptmx) to its tests" in refusal(kind(lab, "import pty\npty.openpty()\nassert double(2) == 4"))
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind("s")
        unix.listen()
        for family, server, address in ("AF_INET", tcp, tcp.getsockname()), ("AF_UNIX", unix, str(lab.folder / "s")):
            tests = f"import socket\nsocket.socket(socket.{family}).connect({address!r})\nassert double(2) == 4"
            assert "denies the network to its tests" in refusal(kind(lab, tests))
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                server.accept()


@pytest.mark.parametrize("kind", [snippet, repository])
def test_a_denial_that_only_a_right_answer_reaches_is_an_error(lab, kind):
    file = lab.write("outside/data.txt", "4")
    task = kind(lab, f"def test():\n    assert double(2) == 4\n    open({str(file)!r})\ntest()")
    [episode] = run(task, saying(block(GOOD)), k=1).episodes()
    assert f"cannot be graded, since the sandbox denies a file ({file})" in episode.error


@pytest.mark.parametrize("kind", [snippet, repository])
def test_a_file_that_only_the_answer_wants_is_its_own_failure(lab, kind):
    file = lab.write("outside/data.txt", "4")
    [attempt] = attempts(kind(lab, "assert double(2) == 4"), block(f"def double(x):\n    open({str(file)!r})\n"))
    assert not attempt.passed and "sandbox denied a file" in attempt.incidents


def test_a_permission_error_of_the_codes_own_is_no_denial(lab):
    task = repository(lab, "assert double(2) == 4", "raise PermissionError(13, 'Permission denied', '/etc/app.conf')\n")
    assert attempts(task, block(GOOD))[0].passed


@pytest.mark.parametrize("kind", [snippet, repository])
def test_a_machine_without_namespaces_says_so_and_blames_no_answer(lab, monkeypatch, kind):
    sandbox = {"python": pretend(NO_NAMESPACES, lab.folder, monkeypatch)}
    for tests, keys, denied in (POOL, {}, "shared memory"), (SERVER, {"reference": block(GOOD)}, "a socket"):
        said = refusal(kind(lab, tests, **keys), sandbox=sandbox)
        assert f"denies {denied} to its tests" in said and "Linux namespaces" in said
    task, locking = kind(lab, "assert double(2) == 4"), f"import multiprocessing\nLOCK = multiprocessing.Lock()\n{GOOD}"
    [episode] = run(task, saying(block(BAD + "#\n"), block(locking)), k=2, sandbox=sandbox).episodes()
    assert "cannot be graded" in episode.error


@pytest.mark.parametrize("kind", [snippet, repository])
def test_files_move_between_folders_under_the_first_landlock(lab, monkeypatch, kind):
    sandbox, outside = {"python": pretend(FIRST_LANDLOCK, lab.folder, monkeypatch)}, lab.write("outside/a", "kept")
    tests = f"""
import os, subprocess
os.makedirs("a/b"); open("a/f", "w").close()
os.rename("a/f", "g"); os.link("g", "a/b/h"); os.replace("a/b/", "c")
assert os.path.exists("c/h") and double(2) == 4
assert subprocess.run({shlex.join(["ln", str(outside), "mine"])!r} + " || mv g {outside.parent}", shell=True).returncode
"""
    task = kind(lab, tests, reference=block(GOOD))
    assert attempts(task, block(GOOD), sandbox=sandbox)[0].passed
    assert list(outside.parent.iterdir()) == [outside]
