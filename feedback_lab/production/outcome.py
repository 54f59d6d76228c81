"""What a live loop gives back."""

import asyncio
import json
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from feedback_lab.errors import InputError, LabError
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

        schemas = [r for r in self._task.requirements if r.check in ("pydantic", "json_schema") and r.weight >= 0]
        if not (schema := min(schemas, key=lambda each: (each.id != "output", each.check != "pydantic"), default=None)):
            return None
        verdicts = {**self.best.requirements, **self.best.held_out}
        if not all(met for name, met in verdicts.items() if f"{name}/".startswith(f"{schema.id}/")):
            return None
        text = json_text(self.answer)
        return schema.value.model_validate_json(text) if schema.check == "pydantic" else json.loads(text)


class Attempts:
    """One request's attempts as they are graded. To leave the `async for` early cancels the request."""

    outcome: LoopOutcome | None = None
    """Set once they have all come."""

    def __init__(self, run: Callable[[Callable[[Attempt], object]], Awaitable[LoopOutcome]]) -> None:
        self._run, self._has_started = run, False

    async def __aiter__(self) -> AsyncGenerator[Attempt, None]:
        if self._has_started:
            raise InputError("These attempts have been read. For a new request, call loop.attempts() again.")
        self._has_started, graded = True, asyncio.Queue[Attempt | None]()
        request = asyncio.ensure_future(self._run(graded.put_nowait))
        request.add_done_callback(lambda _: graded.put_nowait(None))
        try:
            while attempt := await graded.get():
                yield attempt
            self.outcome = await request
        finally:
            request.cancel()
            await asyncio.gather(request, return_exceptions=True)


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
