"""Times a sandboxed attempt, from making its copy to removing it, against the bare command in a warm copy."""

import argparse
import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measuring import conclude
from feedback_lab.coding.sandbox import Sandbox
from feedback_lab.coding.sandbox.commands import prepare

LARGEST_RATIO = 1.3
TESTS = range(20)


@dataclass(frozen=True)
class Example:
    tool: str
    command: str
    setup: str | None
    files: dict[str, str]
    edited: str
    source: str
    """Of the edited file. Each attempt puts a new number in place of ATTEMPT."""


EXAMPLES = {
    "pytest": Example(
        "pytest",
        "pytest -q --junitxml=junit.xml",
        None,
        {
            "test_a.py": "from a import double\n"
            + "".join(f"def test_{n}(): assert double({n}) == {2 * n}\n" for n in TESTS)
        },
        "a.py",
        "def double(x):\n    return 2 * x + 0 * ATTEMPT\n",
    ),
    "jest": Example(
        "npm",
        "jest",
        "npm install --no-audit --no-fund",
        {
            "package.json": json.dumps({"devDependencies": {"jest": "29.7.0"}}),
            "a.test.js": "const double = require('./a');\n"
            + "".join(f"test('{n}', () => expect(double({n})).toBe({2 * n}));\n" for n in TESTS),
        },
        "a.js",
        "module.exports = (x) => 2 * x + 0 * ATTEMPT;\n",
    ),
    "cargo": Example(
        "cargo",
        "cargo test",
        "cargo test --no-run",
        {
            "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
            "tests/a.rs": "".join(
                f"#[test]\nfn test_{n}() {{ assert_eq!(a::double({n}), {2 * n}); }}\n" for n in TESTS
            ),
        },
        "src/lib.rs",
        "pub fn double(x: i32) -> i32 { 2 * x + 0 * ATTEMPT }\n",
    ),
}


async def measure(example: Example, folder: Path, rounds: int) -> list[list[float]]:
    """In each round, seconds for the bare command, for an attempt, and for one while another copy is open."""
    for name, text in {**example.files, example.edited: example.source.replace("ATTEMPT", "0")}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    prepared = await prepare(Sandbox(), folder, example.command, example.setup)
    # The bare command is spared our pytest plug-in, as the sandboxed one is. It keeps its caches between rounds.
    path = os.pathsep.join((f"{folder}/node_modules/.bin", str(Path(sys.executable).parent), os.environ["PATH"]))
    environment = {**os.environ, "PATH": path, "PYTEST_ADDOPTS": "-p no:feedback_lab", "PYTHONDONTWRITEBYTECODE": ""}

    def bare(line: str) -> None:
        subprocess.run(line, shell=True, cwd=folder, env=environment, check=True, capture_output=True)

    async def attempt(source: str) -> float:
        start = time.perf_counter()
        async with prepared.fresh_copy() as copy:
            (copy / example.edited).write_text(source)
            result = await prepared.run(copy, example.command)
        if result.status != 0:
            sys.exit(f"{example.command} failed in the sandbox:\n{result.output}")
        return time.perf_counter() - start

    bare(example.setup or "true")
    times = []
    for number in range(1, rounds + 2):
        source = example.source.replace("ATTEMPT", str(number))
        start = time.perf_counter()
        (folder / example.edited).write_text(source)
        bare(example.command)
        times.append([time.perf_counter() - start, await attempt(source)])
        # Only one copy at a time can have the path at which `setup` ran.
        async with prepared.fresh_copy():
            times[-1].append(await attempt(source))
    # The first round warms both sides up.
    return times[1:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--only", choices=EXAMPLES, help="time one example")
    options = parser.parse_args()
    targets = {}
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["XDG_CACHE_HOME"] = f"{temporary}/cache"
        for name in [options.only] if options.only else EXAMPLES:
            example = EXAMPLES[name]
            if not shutil.which(example.tool, path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"):
                print(f"{name:7} not timed: {example.tool} is not installed")
                continue
            times = asyncio.run(measure(example, Path(temporary, name), options.rounds))
            bare = statistics.median(each[0] for each in times)
            ratio, beside = (statistics.median(each[column] / each[0] for each in times) for column in (1, 2))
            print(f"{name:7} bare {bare:.2f} s; an attempt {ratio:.2f} times that; beside another copy {beside:.2f}")
            targets[f"{name}: at most {LARGEST_RATIO} times the bare command"] = ratio <= LARGEST_RATIO
    return conclude(targets)


if __name__ == "__main__":
    sys.exit(main())
