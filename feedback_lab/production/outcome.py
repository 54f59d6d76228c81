"""What a live loop gives back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from feedback_lab.errors import LabError
from feedback_lab.loop.attempts import shipped
from feedback_lab.support.secrets import redact
from feedback_lab.types import Attempt, Task, Usage

Stopped = Literal["passed", "attempts", "deadline", "cost", "context", "error", "cancelled"]


@dataclass(frozen=True)
class LoopOutcome:
    attempts: Sequence[Attempt]
    """Every attempt that was graded, in order: at least one."""
    stopped: Stopped
    usage: Usage
    """All that was paid for, also for an attempt that a limit cut short."""
    id: str
    arm: str
    _task: Task = field(repr=False, compare=False)

    @property
    def best(self) -> Attempt:
        """The attempt that passed, or else the one with the fewest critical failures and the highest score."""
        return shipped(self.attempts)

    @property
    def answer(self) -> str:
        return self.best.answer or ""

    @property
    def passed(self) -> bool:
        return self.best.passed

    @cached_property
    def output(self) -> Any:
        """The answer as the task's pydantic model, or as JSON that fits its schema. None if it is neither."""
        from feedback_lab.checks.json_schema.finding import json_text

        schemas = [each for each in self._task.requirements if each.check in ("pydantic", "json_schema")]
        if not (schema := min(schemas, key=lambda each: (each.id != "output", each.check != "pydantic"), default=None)):
            return None
        verdicts = {**self.best.requirements, **self.best.held_out}
        if not all(met for name, met in verdicts.items() if f"{name}/".startswith(f"{schema.id}/")):
            return None
        text = json_text(self.answer)
        return schema.value.model_validate_json(text) if schema.check == "pydantic" else json.loads(text)


class LoopError(LabError):
    """A provider, check or plug-in failed, or a limit came before any answer. `outcome` holds any attempts so far."""

    def __init__(
        self, message: str, outcome: LoopOutcome | None = None, stopped: Stopped = "error", id: str = ""
    ) -> None:
        super().__init__(redact(message))
        self.outcome, self.stopped, self.id = outcome, stopped, id

    @property
    def best(self) -> Attempt | None:
        return self.outcome.best if self.outcome else None

    @property
    def answer(self) -> str | None:
        return self.outcome.answer if self.outcome else None
