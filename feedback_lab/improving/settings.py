"""What to improve, and within which limits."""

import os
from dataclasses import dataclass
from typing import Annotated

from feedback_lab.errors import InputError
from feedback_lab.runner.options import CONCURRENCY
from feedback_lab.support.settings import Range, as_margin, setting_problems
from feedback_lab.types import MARGIN


@dataclass(frozen=True)
class SearchSettings:
    critic: str | None = None
    history: str | None = None
    arm: str | None = None
    proposer: object = None
    proposer_prompt: str | os.PathLike[str] | None = None
    max_cost: Annotated[float | None, Range(0)] = None
    max_calls: Annotated[int | None, Range(0)] = None
    candidates: Annotated[int, Range(1, 200)] = 30
    seal: Annotated[float, Range(0.1, 0.9)] = 0.5
    max_prompt_tokens: Annotated[int | None, Range(1)] = None
    margin: Annotated[float, as_margin] = MARGIN
    concurrency: Annotated[int, Range(1, 1000)] = CONCURRENCY

    def check(self) -> None:
        problems = [*setting_problems(self, lambda name: f"--{name.replace('_', '-')}").values()]
        if (self.critic is None) == (self.history is None):
            problems.append(
                "Name one prompt to improve: --critic NAME or --history NAME. To choose the rest, use --arm."
            )
        if problems:
            raise InputError(*problems)
