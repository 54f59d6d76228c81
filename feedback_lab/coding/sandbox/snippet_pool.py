"""Our side of grading snippets: starts workers as they are needed, and queues jobs for them."""

import asyncio
import json
import os
import site
import sys
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import cast

from feedback_lab.coding.sandbox import interpreter
from feedback_lab.coding.sandbox.settings import GUARDS, Sandbox, dangers_not_allowed, readable_paths
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.support.machine import cores
from feedback_lab.types import JsonObject

_WORKER = Path(__file__).with_name("worker") / "__main__.py"
_LONGEST_REPLY = 1 << 28
_PATIENCE_SECONDS = 60
FOLDER_PREFIX = "feedback-lab-sandbox-"


def _environment(python: str, scratch: Path) -> dict[str, str]:
    environment = {
        "PATH": f"{Path(python).parent}:/usr/local/bin:/usr/bin:/bin",
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "TZ": "UTC",
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "agg",
        # Each arena and each numerical thread reserves address space, which the memory limit counts.
        **dict.fromkeys(("MALLOC_ARENA_MAX", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    }
    if Path(site.getuserbase(), "lib").is_dir():
        environment["PYTHONUSERBASE"] = site.getuserbase()
    if "LD_LIBRARY_PATH" in os.environ:
        environment["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
    return environment


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process, root: Path) -> None:
        self.process = process
        self._root = root

    @classmethod
    async def spawn(cls, python: str) -> "_Worker":
        root = Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX)).resolve()
        pipe = asyncio.subprocess.PIPE
        try:
            # In a session of its own, the worker outlives a killed harness for long enough to clean up.
            process = await asyncio.create_subprocess_exec(
                *(python, "-B", _WORKER),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                cwd=root,
                env=_environment(python, root / "scratch"),
                start_new_session=True,
                limit=_LONGEST_REPLY,
            )
        except BaseException:
            root.rmdir()
            raise
        return cls(process, root)

    async def exchange(self, message: Mapping[str, object]) -> JsonObject:
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        # A start-up hook of the user's interpreter may print lines of its own.
        while (reply := await self.process.stdout.readline()).endswith(b"\n"):
            if reply.startswith(b'{"'):
                return cast(JsonObject, json.loads(reply))
        last_words = (await self.process.stderr.read()).decode(errors="replace").strip().splitlines()[-1:]
        raise OSError(f"its worker ended unexpectedly{': ' if last_words else ''}{''.join(last_words)}")

    async def stop(self) -> None:
        from feedback_lab.coding.sandbox.guards import processes, scratch

        assert self.process.stdin
        self.process.stdin.close()
        try:
            await asyncio.wait_for(self.process.wait(), _PATIENCE_SECONDS)
        except TimeoutError:
            self.process.kill()
            await self.process.wait()
        # Both are left only by a worker that was killed.
        with suppress(OSError):
            processes.kill(int((self._root / "group").readlink().name))
        with suppress(OSError):
            scratch.remove(self._root)


class Pool:
    def __init__(self, settings: Sandbox) -> None:
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.workers or cores())
        self._idle: list[_Worker] = []
        self._workers: set[_Worker] = set()
        self._python = ""
        self._readable: list[str] = []
        self.missing: dict[str, str] = {}
        self.version = ""
        self.fingerprint = ""
        self.lacks_pytest = False
        self.has_namespaces = False

    async def start(self) -> None:
        if os.name != "posix":
            raise InputError(f"the sandbox cannot grade Python code on {sys.platform}. On Windows, use WSL 2.")
        self._readable = [str(path) for path in readable_paths(self._settings)]
        self._python = await asyncio.to_thread(interpreter.locate, self._settings.python)
        try:
            worker, greeting = await self._spawn()
        except OSError as error:
            raise InputError(f"the sandbox could not start {self._python}: {error}") from None
        self._idle.append(worker)
        self.missing = {guard: greeting["missing"][guard] for guard in GUARDS if guard in greeting["missing"]}
        self.lacks_pytest = not greeting["pytest"]
        self.has_namespaces = greeting["namespaces"]
        self.version = greeting["version"].split()[0]
        self.fingerprint = interpreter.fingerprint(greeting["version"], greeting["path"], self._readable)
        if dangers := dangers_not_allowed(self._settings, self.missing):
            allowed = json.dumps(list(self.missing))
            raise InputError(*dangers, f"To go on anyway, set allow_missing = {allowed} under [sandbox].")

    async def run(self, job: Mapping[str, object]) -> JsonObject:
        async with self._slots:
            try:
                worker = await self._take()
                try:
                    reply = await worker.exchange(job)
                except BaseException:
                    await self._retire(worker)
                    raise
            except (OSError, ValueError) as error:
                raise EpisodeError(f"the sandbox failed: {error}") from None
            self._idle.append(worker)
            return reply

    async def close(self) -> None:
        self._idle.clear()
        await asyncio.gather(*map(self._retire, list(self._workers)))

    async def _take(self) -> _Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.process.returncode is None:
                return worker
            await self._retire(worker)
        worker, greeting = await self._spawn()
        if lost := greeting["missing"].keys() - self.missing.keys():
            await self._retire(worker)
            raise OSError(f"a new worker lacks a guard: {greeting['missing'][min(lost)]}")
        return worker

    async def _spawn(self) -> tuple[_Worker, JsonObject]:
        worker = await _Worker.spawn(self._python)
        self._workers.add(worker)
        settings = {**asdict(self._settings), "readable": self._readable}
        try:
            return worker, await asyncio.wait_for(worker.exchange(settings), _PATIENCE_SECONDS)
        except BaseException:
            await self._retire(worker)
            raise

    async def _retire(self, worker: _Worker) -> None:
        await worker.stop()
        self._workers.discard(worker)
