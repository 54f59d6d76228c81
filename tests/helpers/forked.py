"""Python in a process of its own, without the seconds that it takes to import the SDKs.

Each is forked from a server that has imported some libraries, and none of our code. They share one hash seed, and skip
`atexit`. Use `subprocess` where the point is a new interpreter: what it imports, how it exits, or whether keys repeat.
"""

import gc
import multiprocessing
import multiprocessing.popen_forkserver  # Imported here, since pytester forgets what its tests import.
import os
import runpy
import signal
import sys
import tempfile
from pathlib import Path
from types import ModuleType

import pytest

LIBRARIES = ["aiohttp", "anthropic", "openai", "genai_prices.data", "jinja2", "numpy", "yaml", "pytest"]

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(LIBRARIES)
# Before any test has added its lab.
_IMPORT_PATH = sys.path.copy()


class Forked:
    """Starts `python -m MODULE ...` or `python -c CODE ...`, in the present folder and environment."""

    def __init__(self, *arguments):
        self._folder = tempfile.TemporaryDirectory()
        self._streams = [Path(self._folder.name, name) for name in ("out", "err")]
        for path in self._streams:
            path.touch()
        self._process = _SERVER.Process(
            target=_become_python, args=([*map(str, arguments)], dict(os.environ), _IMPORT_PATH, self._streams)
        )
        self._process.start()

    @property
    def out(self):
        return self._streams[0].read_text(encoding="utf-8")

    @property
    def err(self):
        return self._streams[1].read_text(encoding="utf-8")

    def send_signal(self, number):
        os.kill(self._process.pid, number)

    def kill(self):
        self._process.kill()
        self._process.join()

    def wait(self, seconds=120):
        """The exit status."""
        self._process.join(seconds)
        assert self._process.exitcode is not None, "gave up waiting"
        return self._process.exitcode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()


def run_python(*arguments):
    """What it prints. It must succeed."""
    with Forked(*arguments) as process:
        assert process.wait() == 0, process.out + process.err
        return process.out


def run_pytest(*arguments):
    """Like pytester's `runpytest_subprocess`."""
    # The SDKs have imported anyio, whose plug-in pytest would like to have seen first.
    with Forked("-m", "pytest", "-W", "ignore::pytest.PytestAssertRewriteWarning", *arguments) as process:
        status = process.wait()
        print(process.out, process.err)
        return pytest.RunResult(status, process.out.splitlines(), process.err.splitlines(), duration=0)


def _become_python(arguments, environment, import_path, streams):
    gc.freeze()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY), descriptor)
    flag, program, *rest = arguments
    sys.argv, sys.path[:] = [flag, *rest], [str(Path.cwd()), *import_path]
    if flag == "-m":
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        main = sys.modules["__main__"] = ModuleType("__main__")
        exec(compile(program, "<string>", "exec"), vars(main))
