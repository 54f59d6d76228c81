"""Grades a Python answer against its task's tests, in the sandbox."""

import ast
import asyncio
import hashlib
import json
import re
import tempfile
from collections.abc import Collection, Mapping, Sequence

from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.grading.check import Check
from feedback_lab.grading.checks.python_tests.extraction import extract_code
from feedback_lab.grading.checks.python_tests.instrumentation import Program, instrument
from feedback_lab.grading.checks.python_tests.splitting import TEST, Step, equality_sides, unknown_names
from feedback_lab.grading.sandbox import Sandbox
from feedback_lab.grading.sandbox.pool import FOLDER_PREFIX, Pool
from feedback_lab.grading.sandbox.settings import GUARDS
from feedback_lab.protocols import GradingContext
from feedback_lab.support.text import shortened
from feedback_lab.types import Outcome, Requirement, Task, as_text

# Part of the key of stored test results. Change it when grading changes, so that answers are graded again.
_GRADER_VERSION = "29729ca6846029adc79f5006b5bc85dadff63e8072ef5bd4bb7185ff30be4cb4"

_LONGEST_SOURCE = 300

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
        self._pool = Pool(sandbox)
        self._starting = asyncio.Lock()
        self._started = False

    def __reduce__(self) -> tuple[type, tuple[Sandbox]]:
        # A cluster's worker gets the settings, and starts a sandbox of its own.
        return PythonTests, (self.sandbox,)

    def settings(self) -> Mapping[str, object]:
        return {"timeout": self.sandbox.timeout, "memory_mb": self.sandbox.memory_mb}

    def flaw(self, task: Task) -> str | None:
        # Feedback would get the credit for merely revealing the name.
        names = unknown_names(task)
        return f"the tests call {', '.join(names)}, which the prompt never names" if names else None

    async def start(self) -> None:
        """Raises InputError unless the sandbox has its guards, passes a good answer and fails a bad one."""
        async with self._starting:
            if self._started:
                return
            try:
                await self._pool.start()
                await self._check_itself()
            except BaseException as error:
                await self._pool.close()
                if isinstance(error, EpisodeError):
                    raise InputError(f"{error}. Check the settings under [sandbox].") from None
                raise
            self._started = True

    async def close(self) -> None:
        await self._pool.close()

    def conditions(self) -> str:
        """The limits, and once the grader has started, the interpreter and the guards in force."""
        settings, missing = self.sandbox, self._pool.missing
        limits = [f"{settings.timeout:g} s a test"]
        limits += [f"{settings.memory_mb} MB of memory"] * ("memory" not in missing)
        limits += [f"{settings.processes} processes"] * ("processes" not in missing)
        limits += [f"{settings.disk_mb} MB of files", f"{settings.output_mb} MB of output"]
        if not self._started:
            return f"Python tests in a sandbox: {', '.join(limits)}"
        guards = ", ".join(guard for guard in GUARDS if guard not in missing) or "none"
        lacking = f"; missing: {', '.join(missing)}" if missing else ""
        return f"Python {self._pool.version} tests in a sandbox: {', '.join(limits)}; guards: {guards}{lacking}"

    async def grade(self, requirements: Sequence[Requirement], context: GradingContext) -> list[Outcome]:
        if not requirements:
            return []
        await self.start()
        task = context.task
        prompt = as_text(task.messages)
        program = instrument(task.tests, prompt, task.reference or "")
        known = {step.test for step in program.steps if step.test}
        if unknown := [item.id for item in requirements if not isinstance(item.value, str) or item.value not in known]:
            raise EpisodeError(f"task {task.id} has no test for the requirement {unknown[0]!r}")
        code = extract_code(context.answer, program.wanted, prompt)
        if not code:
            return [Outcome(False, "the answer holds no Python code")] * len(requirements)
        tests = [item for item in (*task.requirements, *requirements) if item.check == TEST]
        held_out = sorted({item.value for item in tests if item.held_out})

        async def compute() -> dict[str, tuple[bool, str, bool]]:
            outcomes = await self._grade(program, code, held_out)
            return {test: (outcome.met, outcome.detail, outcome.timed_out) for test, outcome in outcomes.items()}

        settings = self.sandbox
        limits = [settings.timeout, settings.memory_mb, settings.disk_mb, settings.output_mb, settings.processes]
        facts = [
            _GRADER_VERSION,
            task.tests,
            program.job,
            code,
            held_out,
            limits,
            list(self._pool.missing),
            self._pool.fingerprint,
        ]
        key = ["python-tests", hashlib.sha256(json.dumps(facts).encode()).hexdigest()]
        stored = await context.memo(key, compute, keep=True)
        return [Outcome(*stored[item.value]) for item in requirements]

    async def _grade(self, program: Program, code: str, held_out: Collection[str]) -> dict[str, Outcome]:
        outcomes = await self._run(program, code)
        order = list(outcomes)
        first_hidden = min((order.index(test) for test in held_out if test in outcomes), default=len(order))
        exposed = [
            test
            for test in order[first_hidden:]
            if test not in held_out and not outcomes[test].met and not outcomes[test].timed_out
        ]
        if exposed:
            # An answer that keeps state could repeat a held-out test's values in a later result.
            skip = [index for index, step in enumerate(program.steps) if step.test in held_out]
            apart = await self._run(program, code, skip)
            for test in exposed:
                outcomes[test] = Outcome(False, apart[test].detail or "fails only after other tests have run")
        return outcomes

    async def _run(self, program: Program, code: str, skip: Sequence[int] = ()) -> dict[str, Outcome]:
        reply = await self._pool.run({**program.job, "code": code, "skip": skip})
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
            if "files" not in self._pool.missing:
                checks["hide a file"] = (f"assert is_refused(lambda: open({secret.name!r}))", True)
            if "network" not in self._pool.missing:
                checks["refuse a socket"] = ("import socket\nassert is_refused(socket.socket)", True)
            program = instrument("\n".join(test for test, _ in checks.values()), "", "")
            outcomes = await self._run(program, _CHECK_ANSWER)
        for (duty, (_, should_pass)), outcome in zip(checks.items(), outcomes.values(), strict=True):
            if outcome.met != should_pass:
                raise EpisodeError(f"the sandbox did not {duty} at start-up: {outcome.detail or 'it passed'}")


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
