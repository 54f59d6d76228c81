"""Grades a Python answer against its task's tests, in the sandbox."""

import ast
import asyncio
import hashlib
import json
import os
import re
import site
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from feedback_lab.checks.check import Check
from feedback_lab.coding.sandbox import Sandbox, toolchains
from feedback_lab.coding.sandbox.guards import denials
from feedback_lab.coding.sandbox.pool import FOLDER_PREFIX, Machine, Pool, in_turn
from feedback_lab.coding.sandbox.settings import guards_in_words, readable_paths, require_guards
from feedback_lab.coding.snippets.extraction import extract_code, extract_script, given_by_prompt
from feedback_lab.coding.snippets.instrumentation import Program, instrument
from feedback_lab.coding.snippets.splitting import Step, equality_sides, unknown_names
from feedback_lab.coding.snippets.syntax import last_name
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.protocols import GradingContext
from feedback_lab.support.text import shortened
from feedback_lab.types import TEST, JsonObject, Outcome, Requirement, Task, as_text

# Part of the key of stored test results. Change it when grading changes, so that answers are graded again.
_GRADER_VERSION = "2"

_LONGEST_SOURCE = 300
_REACHES_OUT = re.compile(r"\b(?:import|open)\b")
_AFTER_OTHERS = "fails only after other tests have run"
_NO_PYTEST = "the tests use pytest's fixtures or marks, and the sandbox's interpreter has no pytest. Install it there"

# What differs from run to run would make each rerun pay for a new revision.
_VOLATILE = (
    (re.compile(rf"(?:/[^\s'\"/]+)*/{FOLDER_PREFIX}\w+(?:/scratch)?"), "<scratch>"),
    (re.compile(r"(?<=<scratch>/tmp)\w{8}"), ""),
    (re.compile(r"(?:/[^\s'\"/()]+)+/(?:site-packages|dist-packages|python3\.\d+)(?=/)"), "<python>"),
    (re.compile(r"(?<= at )0x[0-9a-fA-F]+"), "0x..."),
    (re.compile(r"(?<= id=')\d{9,}"), "..."),
)
# Only in an exception's message: in a returned value, these may be what the test is about.
_MESSAGE = re.compile(
    r"(?<=Error: ).*?(?= \(at `|, expected |$)|(?<=Exception: ).*?(?= \(at `|, expected |$)", re.DOTALL
)
_DURATION = re.compile(r"\b\d+\.\d+(?:e-\d+)? ?(?:[mnuµ]?s|secs?|(?:milli)?seconds?)\b|\b\d+ ?[mnuµ]s\b")
_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{9,}\b")

_CHECK_ANSWER = """
def double(x):
    return 2 * x

def datagram_socket():
    import socket
    socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)

def is_refused(action):
    try:
        action()
    except PermissionError:
        return True
    return False
"""


class PythonTests(Check[str]):
    """Its requirements come from a task's `tests`, and each one's value is the name of a test."""

    settings_key = "tests"
    max_detail = 1000

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self._pool: Pool | None = None
        self._machine, self._fingerprint = Machine(), ""
        self._starting = asyncio.Lock()
        self._started = False
        self._denied_to_tests: dict[tuple[str, str | None], str] = {}

    def __reduce__(self) -> tuple[type, tuple[Sandbox]]:
        # A cluster's worker gets the settings, and starts a sandbox of its own.
        return PythonTests, (self.sandbox,)

    def settings(self) -> Mapping[str, object]:
        return {"timeout": self.sandbox.timeout, "memory_mb": self.sandbox.memory_mb}

    def flaw(self, task: Task) -> str | None:
        # Feedback would get the credit for merely revealing the name.
        if names := unknown_names(task):
            return f"the tests call {', '.join(names)}, which the prompt never names"
        program = _program(task)
        if names := sorted(program.subjects.stand_ins):
            return f"the tests check their own {', '.join(names)} and never use the answer, so any answer would pass"
        if task.threshold is None and (skipped := _always_skipped(program, task)):
            return f"{skipped} is always skipped, and a skipped test fails, so no answer could pass"
        if program.job["pytest"] and self._machine.lacks_pytest:
            return _NO_PYTEST
        return self._denied_to_tests.get((task.tests, task.reference)) or None

    async def prepare(self, task: Task) -> None:
        """Tries the tests on the reference or on no answer, to find what the sandbox would deny to any answer."""
        key = task.tests, task.reference
        # Every reference is graded before the run, which shows all but what this machine denies.
        is_worth_trying = not self._machine.has_namespaces if task.reference else _REACHES_OUT.search(task.tests)
        if key in self._denied_to_tests or not is_worth_trying:
            return
        program = _program(task)
        if program.job["pytest"] and self._machine.lacks_pytest:
            return
        reply = await self._send({**program.job, **_answer(task.reference or "", task), "skip": []})
        failures = [detail for status, detail in (reply["load"], *reply["steps"]) if status != "passed"]
        paths = denials.named_in_errors(reply["denied_paths"], "\n".join(failures))
        paths += [path for path in reply["denied_paths"] if path in _named_by(task)["paths"] and path not in paths]
        kinds = [kind for kind in reply["denied"] if kind != denials.FILES or paths]
        self._denied_to_tests[key] = denials.in_words(kinds, paths) if kinds and failures else ""

    async def start(self) -> None:
        """Raises InputError unless the sandbox has its guards, passes a good answer and fails a bad one."""
        async with self._starting:
            if self._started:
                return
            try:
                await in_turn(self.sandbox.workers, self._start_pool)
                await self._check_itself()
            except BaseException as error:
                await self.close()
                if isinstance(error, EpisodeError):
                    raise InputError(f"{error}. Check the settings under [sandbox].") from None
                raise
            self._started = True

    async def close(self) -> None:
        if self._pool:
            # Not in a thread, since this may run as the interpreter exits, when none can be started.
            self._pool.close()

    def conditions(self) -> str:
        """The limits, and once the grader has started, the interpreter and the guards in force."""
        settings, missing = self.sandbox, self._machine.missing
        limits = [f"{settings.timeout:g} s a test"]
        limits += [f"{settings.memory_mb} MB of memory"] * ("memory" not in missing)
        limits += [f"{settings.processes} processes"] * ("processes" not in missing)
        limits += [f"{settings.disk_mb} MB of files", f"{settings.output_mb} MB of output"]
        if not self._started:
            return f"Python tests in a sandbox: {', '.join(limits)}"
        version = self._machine.version.split()[0]
        return f"Python {version} tests in a sandbox: {', '.join(limits)}; {guards_in_words(missing)}"

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        if not requirements:
            return []
        await self.start()
        task, program = context.task, _program(context.task)
        known = {step.test for step in program.steps if step.test}
        if unknown := [item.id for item in requirements if not isinstance(item.value, str) or item.value not in known]:
            raise EpisodeError(f"task {task.id} has no test for the requirement {unknown[0]!r}")
        if program.job["pytest"] and self._machine.lacks_pytest:
            raise EpisodeError(_NO_PYTEST)
        answer = _answer(context.answer, task) | {"named": _named_by(task)}
        if not (answer["code"] or answer["script"]):
            return [Outcome(False, "the answer holds no Python code")] * len(requirements)
        tests = [item for item in (*task.requirements, *requirements) if item.check == TEST]
        held_out = sorted({item.value for item in tests if item.held_out})

        async def compute() -> dict[str, tuple[bool, str, bool, Sequence[str]]]:
            outcomes = await self._grade(program, answer, held_out)
            return {test: (each.met, each.detail, each.timed_out, each.denied) for test, each in outcomes.items()}

        settings = self.sandbox
        limits = [settings.timeout, settings.memory_mb, settings.disk_mb, settings.output_mb, settings.processes]
        machine = [sorted(self._machine.missing), self._machine.has_namespaces, self._fingerprint]
        facts = [_GRADER_VERSION, task.tests, program.job, answer, held_out, limits, *machine]
        key = ["python-tests", hashlib.sha256(json.dumps(facts).encode()).hexdigest()]
        stored = await context.memo(key, compute, keep=True)
        results = [stored[item.value] for item in requirements]
        return [Outcome(met, detail, timed_out, denied=tuple(denied)) for met, detail, timed_out, denied in results]

    def _start_pool(self) -> None:
        if os.name != "posix":
            raise InputError(f"the sandbox cannot grade Python code on {sys.platform}. On Windows, use WSL 2.")
        readable = [str(path) for path in readable_paths(self.sandbox)]
        python = toolchains.find_python(self.sandbox.python)
        self._pool = Pool(python, _environment(python), {**asdict(self.sandbox), "readable": readable})
        try:
            self._machine = self._pool.machine()
        except OSError as error:
            raise InputError(f"the sandbox could not start {python}: {error}") from None
        self._fingerprint = toolchains.fingerprint(self._machine.version, self._machine.path, readable)
        require_guards(self.sandbox, self._machine.missing)

    async def _send(self, job: JsonObject) -> JsonObject:
        assert self._pool
        try:
            return await in_turn(self.sandbox.workers, partial(self._pool.run, job))
        except (OSError, ValueError) as error:
            raise EpisodeError(f"the sandbox failed: {error}") from None

    async def _grade(self, program: Program, answer: JsonObject, held_out: Collection[str]) -> dict[str, Outcome]:
        """Verdicts come from unittest's order. Messages come from the file's, in which stored feedback has them."""
        reordered = program.in_unittest_order()
        if reordered is program:
            return await self._run_hiding(program, answer, held_out)
        outcomes = await self._run(reordered, answer)
        if failed := [test for test, outcome in outcomes.items() if _is_wrong(outcome)]:
            hanging = [at for at, step in enumerate(program.steps) if step.test and outcomes[step.test].timed_out]
            worded = await self._run_hiding(program, answer, held_out, hanging)
            for test in failed:
                otherwise = _AFTER_OTHERS if held_out else outcomes[test].detail
                outcomes[test] = replace(outcomes[test], detail=worded[test].detail or otherwise)
        return outcomes

    async def _run_hiding(
        self, program: Program, answer: JsonObject, held_out: Collection[str], skip: Sequence[int] = ()
    ) -> dict[str, Outcome]:
        outcomes = await self._run(program, answer, skip)
        order = list(outcomes)
        first_hidden = min((order.index(test) for test in held_out if test in outcomes), default=len(order))
        if exposed := [test for test in order[first_hidden:] if test not in held_out and _is_wrong(outcomes[test])]:
            # An answer that keeps state could repeat a held-out test's values in a later result.
            hidden = [index for index, step in enumerate(program.steps) if step.test in held_out]
            apart = await self._run(program, answer, [*skip, *hidden])
            for test in exposed:
                outcomes[test] = replace(outcomes[test], detail=apart[test].detail or _AFTER_OTHERS)
        return outcomes

    async def _run(self, program: Program, answer: JsonObject, skip: Sequence[int] = ()) -> dict[str, Outcome]:
        reply = await self._send({**program.job, **answer, "named": None, "skip": skip})
        outcomes: dict[str, Outcome] = {}
        broken_set_up: Outcome | None = None
        for index, step in enumerate(program.steps):
            if index >= len(reply["steps"]):
                outcome = self._outcome(reply["load"], "loading the answer", prefix="loading the answer ")
            elif step.test:
                outcome = self._outcome(reply["steps"][index], *_subject(step))
            else:
                outcome = self._outcome(reply["steps"][index], "the test's set-up", prefix="the test's set-up failed: ")
            if step.test:
                outcomes[step.test], broken_set_up = broken_set_up or outcome, None
            elif not outcome.met:
                broken_set_up = broken_set_up or outcome
        last = next(reversed(outcomes))
        if broken_set_up and outcomes[last].met:
            outcomes[last] = broken_set_up
        if denied := tuple(reply["denied"]):
            if not all(outcome.met for outcome in outcomes.values()):
                _require_a_fair_trial(reply, answer.get("named", {}))
            return {test: replace(outcome, denied=denied) for test, outcome in outcomes.items()}
        return outcomes

    def _outcome(self, result: Sequence[str], subject: str, expected: str = "", prefix: str = "") -> Outcome:
        status, detail = result
        if status == "passed":
            return Outcome(True)
        if status == "timed out":
            return Outcome(False, f"{subject} did not finish within {self.sandbox.timeout:g} s{expected}", True)
        return Outcome(False, _normalise(f"{subject} {detail}{expected}" if status == "stopped" else prefix + detail))

    async def _check_itself(self) -> None:
        with tempfile.NamedTemporaryFile() as secret:
            checks = {
                "pass a good answer": ("assert double(2) == 4", True),
                "fail a bad answer": ("assert double(2) == 5", False),
            }
            if "files" not in self._machine.missing:
                checks["hide a file"] = (f"assert is_refused(lambda: open({secret.name!r}))", True)
            if "network" not in self._machine.missing:
                checks["refuse a socket"] = ("assert is_refused(datagram_socket)", True)
            program = instrument("\n".join(test for test, _ in checks.values()), "", "")
            outcomes = await self._run(program, {"code": _CHECK_ANSWER, "script": "", "given": []})
        for (duty, (_, should_pass)), outcome in zip(checks.items(), outcomes.values(), strict=True):
            if outcome.met != should_pass:
                raise EpisodeError(f"the sandbox did not {duty} at start-up: {outcome.detail or 'it passed'}")


def _environment(python: str) -> dict[str, str]:
    environment = {
        "PATH": f"{Path(python).parent}:/usr/local/bin:/usr/bin:/bin",
        "TZ": "UTC",
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "agg",
        # Each arena and each numerical thread reserves address space, which the memory limit counts.
        **dict.fromkeys(("MALLOC_ARENA_MAX", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    }
    if Path(site.getuserbase(), "lib").is_dir():
        environment["PYTHONUSERBASE"] = site.getuserbase()
    return environment


def _program(task: Task) -> Program:
    return instrument(task.tests, as_text(task.messages), task.reference or "")


def _is_wrong(outcome: Outcome) -> bool:
    return not (outcome.met or outcome.timed_out)


def _answer(reply: str, task: Task) -> JsonObject:
    """The code to load before the tests, the prompt's statements that it relies on, and any file for them to run."""
    program, prompt = _program(task), as_text(task.messages)
    wanted, given = program.subjects.wanted, program.subjects.given
    script = extract_script(reply) if program.runs_script else ""
    code = extract_code(reply, wanted, prompt) if program.takes_names or not program.runs_script else ""
    return {"code": code, "script": script, "given": given_by_prompt(code, prompt, wanted, given)}


def _named_by(task: Task) -> JsonObject:
    """What the task may send a right answer to. A reference that passes shows that there is no need to go there."""
    text = "" if task.reference else f"{as_text(task.messages)}\n{task.tests}"
    paths = sorted({path.rstrip("./") for path in re.findall(r"(?<![\w/:])/[\w./-]+", text)})
    return {"paths": paths, "server": bool(re.search(denials.ADDRESS, text))}


def _require_a_fair_trial(reply: JsonObject, named: JsonObject) -> None:
    """An answer is not to blame for what only this machine denies, or for going where the task sent it."""
    paths = [path for path in reply["denied_paths"] if path in named.get("paths", ())]
    is_excused = {denials.FILES: paths, denials.NETWORK: named.get("server")}
    if kinds := [kind for kind in reply["denied"] if kind in denials.NEED_NAMESPACES or is_excused.get(kind)]:
        raise EpisodeError(f"the answer cannot be graded, since {denials.in_words(kinds, paths)}.")


def _always_skipped(program: Program, task: Task) -> str | None:
    visible = {each.value for each in task.requirements if each.check == TEST and not each.held_out}
    for step in program.steps:
        decorators = getattr(step.node, "decorator_list", ()) if step.in_test_case and step.test in visible else ()
        if any(last_name(decorator) == "skip" for decorator in decorators):
            return step.test
    return None


def _subject(step: Step) -> tuple[str, str]:
    """What a test was doing and what it expected, for when its process could not say."""
    if not isinstance(step.node, ast.Assert):
        return ".".join(step.target) or "the test", ""
    if sides := equality_sides(step.node.test):
        actual, expected = (shortened(ast.unparse(side), _LONGEST_SOURCE) for side in sides)
        return actual, f", expected {expected}"
    return shortened(ast.unparse(step.node.test), _LONGEST_SOURCE), ""


def _normalise(detail: str) -> str:
    for pattern, replacement in _VOLATILE:
        detail = pattern.sub(replacement, detail)
    return _MESSAGE.sub(lambda text: _ADDRESS.sub("0x...", _DURATION.sub("<duration>", text[0])), detail)
