"""Scripted worlds in which a critic prompt's true quality is known. They say nothing about real models.

Each task has three rules, of several kinds. The critic seldom notices a broken rule unless its prompt has the lesson
for that kind. A proposer can add one lesson at a time, and only for a kind that it sees failing in what it is shown.
"""

import random
import re
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from feedback_lab.types import JsonObject

K = 3
SEED_PROMPT = (
    "Task: {{ task }}\nAnswer: {{ answer }}\n{% for each in failed %}\nMissed: {{ each.id }}\n{% endfor %}\n"
    "Say what to fix.\n"
)
KINDS = ("dates", "units", "names", "tone", "links", "sums", "order", "quotes")

_RULES_IN_A_TASK = 3
# Each is a chance, for one rule.
_MET_AT_FIRST, _NOTICED, _NOTICED_WITH_LESSON, _FIXED_IF_TOLD, _FIXED_ANYWAY, _KEPT = 0.65, 0.15, 0.95, 0.7, 0.1, 0.97
_LEFT_BY_A_DISTRACTION = 0.7


@dataclass(frozen=True)
class World:
    name: str
    tasks: int
    kinds: int
    skill: float
    """How often the proposer draws the right lesson from the failures."""
    harm: float
    """How often it adds a distraction instead. Otherwise its edit changes nothing."""
    episodes: int
    """gepa's budget."""

    def task_rows(self, seed: int) -> list[JsonObject]:
        dice = random.Random(seed)
        rules = [sorted(dice.sample(KINDS[: self.kinds], _RULES_IN_A_TASK)) for _ in range(self.tasks)]
        return [
            {
                "id": f"t{number}",
                "prompt": f"Job {number}: {' '.join(kinds)}",
                "requirements": [{"id": kind, "contains": f"{kind}_met"} for kind in kinds],
            }
            for number, kinds in enumerate(rules)
        ]

    def true_rate(self, prompt: str) -> float:
        """Seq@K on new tasks, worked out exactly. Rules change independently, so the chances multiply."""

        def solved(kinds: tuple[str, ...]) -> float:
            fixed = [_chance_fixed(prompt, kind) for kind in kinds]
            total = 0.0
            # By inclusion and exclusion, over the sets of attempts at which every rule is met.
            for size in range(1, K + 1):
                for attempts in combinations(range(K), size):
                    chance = 1.0
                    for each in fixed:
                        chance *= _met_at(attempts, each)
                    total += chance * (-1) ** (size + 1)
            return total

        return fmean(map(solved, combinations(KINDS[: self.kinds], _RULES_IN_A_TASK)))

    def propose(self, prompt: str, failures: str, dice: random.Random) -> str:
        seen = Counter(kind for kind in re.findall(r"Fault in (\w+)", failures) if f"lesson:{kind}" not in prompt)
        luck, tag = dice.random(), dice.randrange(10**6)
        if seen and luck < self.skill:
            return f"{prompt.strip()}\nlesson:{seen.most_common(1)[0][0]} {tag}\n"
        return f"{prompt.strip()}\n{'distraction' if luck >= 1 - self.harm else 'remark'} {tag}\n"


# These were fixed before the search was tuned.
WORLDS = (
    World("few big steps", tasks=60, kinds=3, skill=0.6, harm=0.1, episodes=600),
    World("many small steps", tasks=120, kinds=8, skill=0.6, harm=0.1, episodes=1200),
    World("a poor proposer", tasks=120, kinds=4, skill=0.3, harm=0.35, episodes=1200),
)
ALL_EQUAL = World("all prompts equal", tasks=60, kinds=3, skill=0, harm=0, episodes=600)


def _chance_noticed(prompt: str, kind: str) -> float:
    chance = _NOTICED_WITH_LESSON if f"lesson:{kind}" in prompt else _NOTICED
    return chance * _LEFT_BY_A_DISTRACTION ** prompt.count("distraction")


def _chance_fixed(prompt: str, kind: str) -> float:
    noticed = _chance_noticed(prompt, kind)
    return noticed * _FIXED_IF_TOLD + (1 - noticed) * _FIXED_ANYWAY


def _met_at(attempts: tuple[int, ...], fixed: float) -> float:
    met, unmet = _MET_AT_FIRST, 1 - _MET_AT_FIRST
    for attempt in range(K):
        unmet = 0.0 if attempt in attempts else unmet
        met, unmet = met * _KEPT + unmet * fixed, met * (1 - _KEPT) + unmet * (1 - fixed)
    return met + unmet


def criticise(prompt: str, dice: random.Random) -> str:
    noticed = [kind for kind in re.findall(r"Missed: (\w+)", prompt) if dice.random() < _chance_noticed(prompt, kind)]
    return " ".join(f"Fix {kind}." for kind in noticed) or "Try again."


def answer(task: str, last_answer: str | None, feedback: str, dice: random.Random) -> str:
    def chance(kind: str) -> float:
        if last_answer is None:
            return _MET_AT_FIRST
        return _KEPT if f"{kind}_met" in last_answer else _FIXED_IF_TOLD if f"Fix {kind}" in feedback else _FIXED_ANYWAY

    return " ".join(
        ["Done:", *(f"{kind}_met" for kind in task.partition(": ")[2].split() if dice.random() < chance(kind))]
    )
