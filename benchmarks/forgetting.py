"""How often the report names what a summary forgets, and how often it names or clears a history by chance.

    python -m benchmarks.forgetting [--runs 100]

The first table runs the real loop and the built-in `summarized` history, with scripted models. The second gives drawn
verdicts to the real analysis, which is quick enough for sweeps.
"""

import argparse
import random
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence

from tabulate import tabulate

import feedback_lab
from feedback_lab import Message
from feedback_lab.analysis.forgotten import forgetting
from feedback_lab.analysis.histories import history_advice, history_groups
from feedback_lab.analysis.tally import Tally
from feedback_lab.history_strategies import Summarized
from feedback_lab.store import ArmEntry
from feedback_lab.types import MARGIN, Attempt, Episode

WORDS = ("alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india", "juliet")
DROPPED = "delta"
TASKS, K = 50, 5
# The chance that an answer meets a requirement: unaided, once it is told of it, and if it can see that it had met it.
UNAIDED, TOLD, KEPT = 0.5, 0.6, 0.95


def named_in_a_run(seed: int, dropped: str | None, last: int, tasks: int = TASKS) -> set[str]:
    """The actor knows only its prompt, so it keeps what it had repaired only while some feedback there names it."""

    def told(text: str) -> list[str]:
        return re.findall(r"Add (\w+)\.", text)

    def latest(text: str) -> list[str]:
        return ["", *re.findall(r"Answer: ([a-z ]*)\.", text)][-1].split()

    async def actor(messages: Sequence[Message]) -> str:
        dice, text = random.Random(f"{seed} {messages}"), " ".join(each["content"] for each in messages)
        task = re.findall(r"Task (\w+)", text)[0]
        known = {word for word in WORDS if random.Random(f"{seed} {task} {word}").random() < UNAIDED}
        chances = {word: KEPT if word in latest(text) else TOLD for word in told(text)} | dict.fromkeys(known, 0.98)
        return f"Answer: {' '.join(word for word in WORDS if dice.random() < chances.get(word, 0.1))}."

    async def summariser(messages: Sequence[Message]) -> str:
        text = messages[0]["content"]
        answer = " ".join(word for word in latest(text) if word != dropped)
        return " ".join([f"Answer: {answer}.", *(f"Add {word}." for word in told(text) if word != dropped)])

    requirements = [{"id": word, "contains": word} for word in WORDS]
    names = random.Random(seed)
    prompts = [f"Task {''.join(names.choices('abcdefghijklmnopqrstuvwxyz', k=12))}" for _ in range(tasks)]
    experiment = feedback_lab.Experiment(
        [{"id": f"t{n}", "prompt": prompt, "requirements": requirements} for n, prompt in enumerate(prompts)],
        {"actor": actor},
        critics={"names": lambda context: " ".join(f"Add {each.id}." for each in context.failed)},
        histories={"full": "full", "summarized": Summarized(last=last, model=summariser)},
        k=K,
        independent=False,
    )
    with tempfile.TemporaryDirectory() as folder:
        report = feedback_lab.run(experiment, folder).data
    return {each["requirement"] for each in (*report["forgotten"], *report["unrepaired"])}


def drawn(history: str, episodes: Iterator[Episode]) -> Tally:
    return Tally(ArmEntry.of("m", "c", history), K, episodes, with_fates=False)


def _episode(task: int, repeat: int, verdicts: Sequence[Mapping[str, bool]]) -> Episode:
    attempts = [Attempt(all(each.values()), sum(each.values()) / len(each), dict(each)) for each in verdicts]
    return Episode(task=f"t{task}", arm="", repeat=repeat, attempts=tuple(attempts))


def named_in_a_sweep(seed: int, *, forgets: bool, sizes: int = 6, repeats: int = 1) -> set[tuple[str, str]]:
    """Tasks differ in how easily their requirements break. Only the first size may forget, and only `DROPPED`."""
    dice = random.Random(seed)
    tasks = [({word: dice.random() < UNAIDED for word in WORDS}, dice.betavariate(1, 9)) for _ in range(TASKS)]

    def episodes(dropped: str | None) -> Iterator[Episode]:
        for task, (first, breaks) in enumerate(tasks):
            for repeat in range(1, repeats + 1):
                verdicts, keeps = [first], {w: 0.1 if w == dropped and not first[w] else 1 - breaks for w in WORDS}
                while len(verdicts) < K and not all(verdicts[-1].values()):
                    verdicts.append({w: dice.random() < (keeps[w] if met else TOLD) for w, met in verdicts[-1].items()})
                yield _episode(task, repeat, verdicts)

    full = drawn("full", episodes(None))
    others = [drawn(f"size{n}", episodes(DROPPED if forgets and not n else None)) for n in range(sizes)]
    found = forgetting([(other, full) for other in others])
    return {(each["arm"], each["requirement"]) for each in (*found.forgotten, *found.unrepaired)}


def called_safe(seed: int, loss: float, tasks: int, sizes: int = 6) -> bool:
    """Whether any size is called safe, when each loses `loss` of the tasks, and differs by luck on a few more."""
    dice = random.Random(seed)
    share, luck = 0.8, 0.02
    under_full = [dice.random() < share for _ in range(tasks)]

    def arm(history: str, solved: Sequence[bool]) -> Tally:
        return drawn(history, (_episode(task, 1, [{"a": met}]) for task, met in enumerate(solved)))

    chances = {True: 1 - (loss + luck) / share, False: luck / (1 - share)}
    others = [arm(f"size{n}", [dice.random() < chances[met] for met in under_full]) for n in range(sizes)]
    tallies = [arm("full", under_full), *others]
    advice = history_advice(tallies, history_groups(tallies), None)
    return advice is not None and any(option["safety"] == "safe" for option in advice["options"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs

    def share(found: Sequence[object]) -> str:
        return f"{sum(map(bool, found))} of {len(found)}"

    rows = []
    for last in (1, 0):
        for dropped in (DROPPED, None):
            named = [named_in_a_run(seed, dropped, last) for seed in range(runs)]
            right = share([DROPPED in each for each in named]) if dropped else "-"
            rows.append([f"last = {last}, drops {dropped or 'nothing'}", right, share([n - {dropped} for n in named])])
    print(tabulate(rows, ["summary, in the real loop", "names it", "names another"]), end="\n\n", flush=True)

    seeds, culprit, rows = range(2 * runs), ("c/size0@m", DROPPED), []
    for forgets, repeats in ((True, 1), (False, 1), (False, 3)):
        found = [named_in_a_sweep(seed, forgets=forgets, repeats=repeats) for seed in seeds]
        right = share([culprit in each for each in found]) if forgets else "-"
        others = share([each - {culprit} if forgets else each for each in found])
        rows.append([f"{'one' if forgets else 'none'} forgets, repeats = {repeats}", right, others])
    print(tabulate(rows, ["six sizes, drawn", "names it", "names another"]), end="\n\n", flush=True)

    rows = [
        [f"{loss:.1%}", *(share([called_safe(seed, loss, tasks) for seed in seeds]) for tasks in (50, 200))]
        for loss in (MARGIN + 0.001, 0)
    ]
    print(tabulate(rows, ["each of six sizes loses", "any is called safe, 50 tasks", "200 tasks"]))


if __name__ == "__main__":
    main()
