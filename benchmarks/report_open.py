"""Times writing the HTML report of a scripted run, and opening it in headless Chromium beside an empty page."""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from feedback_lab import load
from feedback_lab.calls.store import Store
from feedback_lab.results.attempt_log import Log
from feedback_lab.results.attempt_log.importing import import_log
from feedback_lab.types import Attempt, Episode, Message, Usage

LIMIT_SECONDS = 3.0
OPENINGS = 5
K = 5
REQUIREMENTS = [f"rule-{letter}" for letter in "abcdef"]
WORDS = [f"word{number}" for number in range(2_000)]
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def prose(chance: random.Random, words: int) -> str:
    return "\n\n".join(" ".join(chance.choices(WORDS, k=min(50, words - start))) for start in range(0, words, 50))


def make_episode(arm: str, task: str, prompt: str, words: int) -> Episode:
    """No two answers are the same, so the page can share none."""
    chance = random.Random(f"{arm} {task}")
    messages: list[Message] = [{"role": "user", "content": prompt}]
    attempts: list[Attempt] = []
    while len(attempts) < K and not (attempts and attempts[-1].passed):
        met = {name: chance.random() < 0.6 + 0.06 * len(attempts) for name in REQUIREMENTS}
        answer, feedback = prose(chance, words), prose(chance, words // 3)
        usage = {"actor": Usage(1, 100 * len(messages), words, 0.001 * len(messages))}
        score = statistics.fmean(met.values())
        attempts.append(Attempt(score == 1, score, met, answer, feedback, prompt=tuple(messages), usage=usage))
        messages += [{"role": "assistant", "content": answer}, {"role": "user", "content": feedback}]
    return Episode(arm, task, 1, attempts)


def make_run(directory: Path, arguments: argparse.Namespace) -> None:
    arms = [f"critic-{number // 3}/history-{number % 3}@model" for number in range(arguments.arms)]
    prompts = {f"task-{n}": prose(random.Random(n), arguments.prompt_words) for n in range(arguments.tasks)}
    episodes = [make_episode(arm, *task, arguments.answer_words) for task in prompts.items() for arm in arms]
    with Store.writing(directory) as store:
        import_log(store, Log(episodes, sequential=False, notes=[]), K, "scripted")


def write_report(directory: Path, page: Path) -> dict[str, float]:
    result = load(directory)
    # Every format needs the figures, so they are computed before the clock starts.
    result.report("json")
    started = time.process_time()
    page.write_text(result.report("html"), encoding="utf-8")
    seconds = time.process_time() - started
    tracemalloc.start()
    result.report("html")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {"write_cpu_seconds": seconds, "write_peak_mb": peak / 1e6, "file_mb": page.stat().st_size / 1e6}


def seconds_to_open(browser: Browser, file: Path, charts: int) -> float:
    """From navigation to the first painted frame with every chart in it, with nothing cached."""
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        started = time.perf_counter()
        page.goto(file.as_uri())
        page.evaluate(TWO_FRAMES)
        seconds = time.perf_counter() - started
        if page.locator("[data-chart] svg").count() < charts:
            sys.exit("The report did not draw its charts.")
        return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arms", type=int, default=12)
    parser.add_argument("--tasks", type=int, default=1_000)
    parser.add_argument("--prompt-words", type=int, default=100)
    parser.add_argument("--answer-words", type=int, default=100)
    arguments = parser.parse_args()
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        sys.exit("Put chromium on PATH, or set CHROMIUM to its path.")
    with tempfile.TemporaryDirectory() as name:
        directory, report, empty = (Path(name, part) for part in ("run", "report.html", "empty.html"))
        make_run(directory, arguments)
        figures = write_report(directory, report)
        empty.write_text("<!doctype html>")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
            for label, file, charts in (("empty_page", empty, 0), ("open", report, arguments.arms)):
                timings = [seconds_to_open(browser, file, charts) for _ in range(OPENINGS)]
                figures |= {f"{label}_seconds": statistics.median(timings), f"{label}_slowest_seconds": max(timings)}
    print(json.dumps(vars(arguments) | {name: round(value, 2) for name, value in figures.items()}, indent=2))
    return int(figures["open_slowest_seconds"] >= LIMIT_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
