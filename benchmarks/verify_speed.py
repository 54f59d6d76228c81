"""Times `feedback-lab verify`, sandbox on, against a fresh and unguarded Python process per answer."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

WORKERS = 2
ANSWERS_PER_TASK = 5
REQUIRED_RATIO = 4

SOLUTION = '''\
from typing import List


def is_multiple(number: int, divisor: int) -> bool:
    return number % divisor == 0


def sum_multiples_{task}(numbers: List[int]) -> int:
    """Attempt {attempt}: add up the multiples of {divisor}."""
    total = {start}
    for number in numbers:
        if is_multiple(number, {divisor}):
            total += number
    return total
'''


def make_tests(task: int, divisor: int) -> str:
    cases = [list(range(task, task + length)) for length in (0, 3, 6, 9)]
    return "\n".join(
        f"assert sum_multiples_{task}({case}) == {sum(n for n in case if n % divisor == 0)}" for case in cases
    )


def write_lines(path: Path, rows: list[dict[str, str]]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def make_experiment(folder: Path, count: int) -> list[str]:
    """Writes the files for `verify`, and returns each answer with its tests as one program.

    No two answers are the same, so no verdict can be reused. Every third one is wrong.
    """
    tasks, answers, programs = {}, [], []
    for attempt in range(count):
        task = attempt // ANSWERS_PER_TASK
        divisor = 2 + task % 5
        tests = make_tests(task, divisor)
        code = SOLUTION.format(task=task, attempt=attempt, divisor=divisor, start=int(attempt % 3 == 0))
        tasks[task] = {"id": str(task), "prompt": f"Write sum_multiples_{task}(numbers).", "tests": tests}
        answers.append({"task": str(task), "answer": f"Here it is:\n\n```python\n{code}```\n"})
        programs.append(f"{code}\n{tests}")
    write_lines(folder / "tasks.jsonl", list(tasks.values()))
    write_lines(folder / "answers.jsonl", answers)
    (folder / "experiment.toml").write_text(
        f'tasks = "tasks.jsonl"\nmodels = ["openai/never-called"]\n\n[sandbox]\nworkers = {WORKERS}\n'
    )
    return programs


def grade_with_verify(folder: Path) -> list[bool]:
    command = [sys.executable, "-m", "feedback_lab", "verify", str(folder / "experiment.toml")]
    command += ["--answers", str(folder / "answers.jsonl"), "--format", "jsonl"]
    finished = subprocess.run(command, capture_output=True, text=True)
    if finished.returncode not in (0, 1) or not finished.stdout:
        sys.exit(f"verify failed:\n{finished.stderr}")
    return [json.loads(line)["passed"] for line in finished.stdout.splitlines()]


def grade_with_fresh_processes(programs: list[str]) -> list[bool]:
    def passes(program: str) -> bool:
        return subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0

    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(passes, programs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1000, help="how many answers to grade")
    count = parser.parse_args().answers
    with tempfile.TemporaryDirectory() as name:
        programs = make_experiment(Path(name), count)
        start = time.perf_counter()
        verdicts = grade_with_verify(Path(name))
        middle = time.perf_counter()
        expected = grade_with_fresh_processes(programs)
        end = time.perf_counter()
    if verdicts != expected:
        sys.exit("the two methods disagree on some verdicts")
    ratio = (end - middle) / (middle - start)
    print(f"{count} answers, {sum(verdicts)} passing, {WORKERS} workers")
    print(f"verify, sandbox on   {middle - start:6.2f} s")
    print(f"a process per answer {end - middle:6.2f} s")
    print(f"ratio                {ratio:6.2f}")
    if ratio < REQUIRED_RATIO:
        sys.exit(f"verify is less than {REQUIRED_RATIO:g} times as fast")


if __name__ == "__main__":
    main()
