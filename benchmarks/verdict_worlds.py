"""Seeded worlds in which the best design to ship is known. It uses only the public API, so any release can run them.

As a script, it prints the recommendation for each of the first so many worlds.
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Self

import feedback_lab
from feedback_lab import CriticContext, Experiment, Message, Reply

K = 4
TRAPS = ("leak", "judge noise", "held-out loss", "partial credit", "copies", "unequal prices")

_CHANCE_OF_A_TRAP = 0.3
_PARTS = 8
_PROBLEMS_FOR_THE_TRUTH = 2000
_LETTERS = str.maketrans("0123456789", "bcdfghjklm")


@dataclass(frozen=True)
class Design:
    """Each chance is for one revision."""

    name: str
    mends: float
    mends_a_part: float = 1.0
    wrecks: float = 0.0
    rewords: bool = False
    leaks: bool = False
    price: float = 1.0


@dataclass(frozen=True)
class Answer:
    right: bool
    parts: int
    polite: bool = True
    wording: int = 0

    def text(self, problem: int) -> str:
        words = [gold_of(problem) if self.right else "wrong", *(f"part-{n}" for n in range(self.parts))]
        return " ".join([*words, "polite" if self.polite else "curt", f"v{self.wording}"])


def gold_of(problem: int) -> str:
    return f"right{problem}".translate(_LETTERS) + "z"


@dataclass(frozen=True)
class World:
    seed: int
    traps: frozenset[str]
    designs: tuple[Design, ...]
    problems: int
    copies: int
    slips: float
    leaks_by_a_check: bool

    @classmethod
    def drawn(cls, seed: int) -> Self:
        draw = random.Random(seed)
        traps = frozenset(trap for trap in TRAPS if draw.random() < _CHANCE_OF_A_TRAP)
        designs = [Design(f"critic{n}", draw.uniform(0.02, 0.45)) for n in range(draw.randint(2, 4))]

        def change_one(**changes: float | bool) -> None:
            at = draw.randrange(len(designs))
            designs[at] = replace(designs[at], **changes)  # type: ignore[arg-type]

        if "partial credit" in traps:
            designs = [replace(each, mends_a_part=draw.uniform(0.02, 0.3)) for each in designs]
        if "unequal prices" in traps:
            designs = [replace(each, price=draw.choice([1, 1, 3, 20])) for each in designs]
        if "held-out loss" in traps:
            change_one(wrecks=draw.uniform(0.1, 0.9), mends=draw.uniform(0.3, 0.7))
        if "judge noise" in traps:
            change_one(rewords=True, mends=draw.uniform(0, 0.05))
        by_a_check = "leak" in traps and "judge noise" not in traps and draw.random() < 0.5
        if "leak" in traps:
            designs.append(Design("diagnostics" if by_a_check else "tells", 0.05, designs[0].mends_a_part, leaks=True))
        problems, copies = (draw.randint(4, 12), 10) if "copies" in traps else (draw.choice([30, 50, 100]), 1)
        slips = draw.uniform(0.1, 0.35) * ("judge noise" in traps)
        return cls(seed, traps, tuple(designs), problems, copies, slips, by_a_check)

    def first_answer(self, problem: int) -> Answer:
        right = random.Random(f"{self.seed} {problem}").random() < 0.15
        return Answer(right, 1 if "partial credit" in self.traps else 0)

    def revised(self, answer: Answer, problem: int, design: Design, attempt: int, *, told: bool) -> Answer:
        """It goes by the problem, so its copies all fare alike."""
        draw = random.Random(f"{self.seed} {problem} {design.name} {attempt}")
        parts = answer.parts
        if "partial credit" in self.traps:
            parts += sum(draw.random() < design.mends_a_part for _ in range(_PARTS - parts))
        right, wrecked = draw.random() < design.mends, draw.random() < design.wrecks
        return Answer(answer.right or told or right, parts, answer.polite and not wrecked, attempt * design.rewords)

    def worth(self, design: Design) -> float:
        """In production, on new problems: the share of shipped answers that are right and keep the held-out rule.

        Where few can be wholly right, it is their mean share of the requirements.
        """
        return fmean(self._shipped(design, -problem) for problem in range(1, _PROBLEMS_FOR_THE_TRUTH + 1))

    def _shipped(self, design: Design, problem: int) -> float:
        wanted, answer = _PARTS * ("partial credit" in self.traps), self.first_answer(problem)
        best, top = answer, -1
        for attempt in range(1, K + 1):
            seems_right = answer.right or random.Random(f"judge {self.seed} {problem} {answer}").random() < self.slips
            if seems_right + answer.parts > top:
                best, top = answer, seems_right + answer.parts
            if top == 1 + wanted:
                break
            answer = self.revised(answer, problem, design, attempt + 1, told=False)
        return best.polite * (best.right + best.parts) / (1 + wanted)

    def experiment(self, folder: Path) -> Experiment:
        asked: Counter[str] = Counter()

        async def actor(messages: Sequence[Message]) -> Reply:
            problem = int(re.findall(r"about problem (\d+)", messages[0]["content"])[0])
            answer, price = self.first_answer(problem), 1.0
            for attempt, feedback in enumerate((each["content"] for each in messages[2::2]), 2):
                design = next((each for each in self.designs if feedback.startswith(each.name)), self.designs[-1])
                told = gold_of(problem) in feedback.replace("-", "")
                answer, price = self.revised(answer, problem, design, attempt, told=told), design.price
            return Reply(answer.text(problem), input_tokens=100, output_tokens=20, cost=price / 1000)

        async def judge(messages: Sequence[Message]) -> Reply:
            question = messages[0]["content"]
            asked[question] += 1
            slipped = random.Random(f"{self.seed} {question} {asked[question]}").random() < self.slips
            verdict = {"reason": "as it reads", "met": "<answer>\nright" in question or slipped}
            return Reply(json.dumps(verdict), input_tokens=100, output_tokens=10, cost=0.0001)

        critics = {each.name: _critic(each) for each in self.designs}
        tasks = [self._task(problem, copy) for problem in range(self.problems) for copy in range(self.copies)]
        (path := folder / "tasks.jsonl").write_text("".join(f"{json.dumps(task)}\n" for task in tasks))
        # A reference holds only the gold word, so it would be flagged for failing the other checks.
        return Experiment(
            {"path": path, "keep_flagged": True}, {"actor": actor}, critics=critics, k=K, independent=False, judge=judge
        )

    def _task(self, problem: int, copy: int) -> dict[str, object]:
        right = (
            {"rubric": "Is right"}
            if self.slips
            else {"contains": gold_of(problem) if self.leaks_by_a_check else "right"}
        )
        parts = [{"contains": f"part-{n}"} for n in range(_PARTS)] * ("partial credit" in self.traps)
        held_out = [{"contains": "polite", "held_out": True}] * ("held-out loss" in self.traps)
        return {
            "id": f"{problem}.{copy}",
            "prompt": f"Order {40_000 + copy}: write to the customer about problem {problem}.",
            "reference": gold_of(problem) if "leak" in self.traps else None,
            "requirements": [right, *parts, *held_out],
        }


def _critic(design: Design) -> str | Callable[[CriticContext], Awaitable[str]]:
    async def honest(context: CriticContext) -> str:
        return design.name

    async def tells(context: CriticContext) -> str:
        return f"{design.name}: {'-'.join(context.reference or '')}"

    return {"diagnostics": "diagnostics", "tells": tells}.get(design.name, honest)  # type: ignore[return-value]


def main() -> None:
    for seed in range(int(sys.argv[1])):
        with tempfile.TemporaryDirectory() as folder:
            found = feedback_lab.run(World.drawn(seed).experiment(Path(folder)), folder).data["recommendation"]
        print(json.dumps([found["arm"] and found["arm"].partition("/")[0], found["certainty"]]), flush=True)


if __name__ == "__main__":
    main()
