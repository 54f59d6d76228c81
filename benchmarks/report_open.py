"""Times writing the HTML report of a scripted run, and opening it in headless Chromium beside an empty page.

Run from the repository's root: python -m benchmarks.report_open
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks import chromium
from feedback_lab import load
from feedback_lab.loop.unrepaired import feedback_status
from feedback_lab.results.importing import import_log
from feedback_lab.store import Store
from feedback_lab.store.attempt_log import Log
from feedback_lab.types import Attempt, Episode, Exchange, Message, Role, Usage, as_messages

LIMIT_SECONDS = 2.0
OPENINGS = 5
K = 5
HISTORIES = ("full", "truncated", "masked", "summarized")
RUBRIC = {f"rule-{letter}": [f"The answer follows rule {letter}.", ""] for letter in "abcdef"}
LETTERS = "eeeeeetttttaaaaooooiiiinnnnssshhhrrrddllcumwfgypbvk"
# Made-up words with the frequencies of real ones. They compress less well than English does.
WORDS = ["".join(random.Random(rank).choices(LETTERS, k=2 + rank.bit_length() // 2)) for rank in range(10_000)]
FREQUENCIES = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def prose(chance: random.Random, words: int) -> str:
    sizes = (min(50, words - start) for start in range(0, words, 50))
    return "\n\n".join(" ".join(chance.choices(WORDS, cum_weights=FREQUENCIES, k=size)) for size in sizes)


def exchange(role: Role, quoted: list[str], reply: str) -> Exchange:
    instructions = prose(random.Random(role), 100)
    return Exchange(role, as_messages("\n\n".join([instructions, *(f"<text>\n{t}\n</text>" for t in quoted)])), reply)


def make_episode(arm: str, task: str, prompt: str, words: int) -> Episode:
    """No two answers are the same, so the page can share none. A judge reads each, and a model critic each failure."""
    chance = random.Random(f"{arm} {task}")
    opening = messages = as_messages(prompt)
    attempts: list[Attempt] = []
    turns: list[Message] = []
    while len(attempts) < K and not (attempts and attempts[-1].passed):
        met = {name: chance.random() < 0.6 + 0.06 * len(attempts) for name in RUBRIC}
        score, answer, feedback = statistics.fmean(met.values()), prose(chance, words), None
        usage = {"actor": Usage(1, 100 * len(messages), words, 0.001 * len(messages))}
        sent, calls = messages, [exchange("judge", [prompt, answer], prose(chance, 25))]
        if score < 1 and len(attempts) + 1 < K:
            feedback = prose(chance, words // 3)
            calls.append(exchange("critic", [prompt, answer], feedback))
            turns += [{"role": "assistant", "content": answer}, {"role": "user", "content": feedback}]
            messages = (*opening, *(turns[-2:] if "truncated" in arm else turns))
            if "summarized" in arm:
                summary = prose(chance, words // 2)
                calls.append(exchange("history", [prompt, *(turn["content"] for turn in turns)], summary))
                messages = as_messages(f"{prompt}\n\n{summary}")
        attempts.append(Attempt(score == 1, score, met, answer, feedback, prompt=sent, usage=usage, exchanges=calls))
    episode = Episode(arm, task, 1, attempts, rubric=RUBRIC)
    return replace(episode, feedback_status=feedback_status(episode))


def make_run(directory: Path, arguments: argparse.Namespace) -> None:
    arms = [f"critic-{number // 4}/{HISTORIES[number % 4]}@model" for number in range(arguments.arms)]
    prompts = {f"task-{n}": prose(random.Random(n), arguments.prompt_words) for n in range(arguments.tasks)}
    episodes = [make_episode(arm, *task, arguments.answer_words) for task in prompts.items() for arm in arms]
    with Store.writing(directory) as store:
        import_log(store, Log(episodes, sequential=False, notes=[]), K, "scripted")


def write_report(directory: Path, page: Path, *, memory: bool) -> dict[str, float]:
    result = load(directory)
    # Every format needs the figures, so they are computed before the clock starts.
    result.report("json")
    started = time.process_time()
    page.write_text(result.report("html"), encoding="utf-8")
    seconds = time.process_time() - started
    figures = {
        "attempts": sum(arm["attempts"] for arm in result.data["arms"]),
        "write_cpu_seconds": seconds,
        "file_mb": page.stat().st_size / 1e6,
    }
    if memory:
        tracemalloc.start()
        result.report("html")
        figures["write_peak_mb"] = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    return figures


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


def seconds_to_last_task(browser: Browser, file: Path) -> float:
    """From navigation to the attempts of the task at the very end of the file."""
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(file.as_uri())
        if page.locator("#left-out").count():
            sys.exit("The report left transcripts out.")
        task = page.evaluate("JSON.parse(document.getElementById('data').textContent).tasks.at(-1)")
        page.goto("about:blank")
        started = time.perf_counter()
        page.goto(f"{file.as_uri()}#view=task&task={task}")
        page.wait_for_function("() => document.querySelector('.attempt')")
        return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arms", type=int, default=20)
    parser.add_argument("--tasks", type=int, default=300)
    parser.add_argument("--prompt-words", type=int, default=150)
    parser.add_argument("--answer-words", type=int, default=150)
    parser.add_argument("--memory", action="store_true", help="also trace the memory that writing takes, which is slow")
    arguments = parser.parse_args()
    if not (program := chromium.find()):
        sys.exit(chromium.MISSING)
    with tempfile.TemporaryDirectory() as name:
        directory, report, empty = (Path(name, part) for part in ("run", "report.html", "empty.html"))
        make_run(directory, arguments)
        figures = write_report(directory, report, memory=arguments.memory)
        empty.write_text("<!doctype html>")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=program, args=chromium.FLAGS)
            for label, file, charts in (("empty_page", empty, 0), ("open", report, arguments.arms)):
                timings = [seconds_to_open(browser, file, charts) for _ in range(OPENINGS)]
                figures |= {f"{label}_seconds": statistics.median(timings), f"{label}_slowest_seconds": max(timings)}
            figures["open_last_task_seconds"] = seconds_to_last_task(browser, report)
    print(json.dumps(vars(arguments) | {name: round(value, 2) for name, value in figures.items()}, indent=2))
    return int(figures["open_slowest_seconds"] >= LIMIT_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
