"""A folder with an experiment in it, and the command line pointed at it."""

import asyncio
import contextlib
import io
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from feedback_lab.cli import main
from feedback_lab.protocols import GradingContext
from feedback_lab.tasks.kinds import built_in_checks
from helpers.forked import Forked
from helpers.server import WORDS

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared" / "data"
GPT, CLAUDE = "openai/gpt-6-luna", "anthropic/claude-haiku-4-5"
KEY = "sk-test-0123456789abcdef"


def word_tasks(count):
    """Each needs three words that its prompt does not give."""
    requirements = [{"id": word, "contains": word} for word in WORDS]
    return [{"id": f"t{n}", "prompt": f"Task number {n}.", "requirements": requirements} for n in range(1, count + 1)]


async def no_memo(key, compute, *, keep):
    return await compute()


def run_check(requirement, answer, task):
    kind = built_in_checks()[requirement.check]
    return asyncio.run(kind.grade([requirement], GradingContext(task, answer, None, no_memo)))[0]


def toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + " }"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def untimed(rows):
    """For comparing runs that each made their own calls, which never take just as long."""
    return [{key: value for key, value in row.items() if key != "latency"} for row in rows]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)


@dataclass
class Output:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def words(self):
        """Both streams, without the line breaks that wrapping put in."""
        return " ".join(f"{self.out} {self.err}".split())


class Lab:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else "".join(f"{json.dumps(row)}\n" for row in content)
        path.write_text(text, encoding="utf-8")
        return path

    def experiment(self, tasks=3, **settings):
        if not isinstance(tasks, dict):
            self.write("tasks.jsonl", word_tasks(tasks) if isinstance(tasks, int) else tasks)
        settings = {"tasks": tasks if isinstance(tasks, dict) else "tasks.jsonl", "models": [GPT], "k": 3, **settings}
        return self.write("experiment.toml", "".join(f"{key} = {toml(value)}\n" for key, value in settings.items()))

    def cli(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                status = main([str(each) for each in arguments])
            except SystemExit as exit_:
                status = exit_.code
        return Output(status, out.getvalue(), err.getvalue())

    def run(self, *flags, out="out", expect=0):
        output = self.cli("run", "experiment.toml", "--out", out, *flags)
        assert output.status == expect, output.err + output.out
        return output

    def spawn(self, *flags, out="out", **popen):
        command = [sys.executable, "-m", "feedback_lab", "run", "experiment.toml", "--out", out, *map(str, flags)]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **popen)

    def fork(self, *flags, out="out"):
        """Much cheaper than `spawn`, for a run that needs its own process but not a new interpreter."""
        return Forked("-m", "feedback_lab", "run", "experiment.toml", "--out", out, *flags)

    def report(self, out="out"):
        return self.cli("report", out, "--format", "json").json

    def log(self, out="out"):
        return self.cli("export", out).lines

    def untimed_log(self, out="out"):
        return untimed(self.log(out))

    def imported(self, rows, k, out="imported"):
        output = self.cli("import", self.write(f"{out}.jsonl", rows), "--k", k, "--out", out)
        assert output.status == 0, output.err
        return out
