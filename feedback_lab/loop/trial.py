"""What the arms of one trial share."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from feedback_lab.calls.gateway import Gateway, OncePerKey
from feedback_lab.loop.arm import Arm
from feedback_lab.loop.environment import Environment
from feedback_lab.loop.exchanges import with_its_exchanges
from feedback_lab.models.model import Model, Price
from feedback_lab.support.files.answers import RecordedAttempt
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Task


@dataclass
class Trial:
    """One task in one repeat."""

    task: Task
    repeat: int
    gateway: Gateway
    find_model: Callable[[object], Model]
    recorded: Sequence[RecordedAttempt] = ()
    given_answers: int = 1
    environment_of: Callable[[Arm, Task], Environment] = Environment
    prices: Mapping[str, Price] = field(default_factory=dict)
    _results: OncePerKey[object] = field(default_factory=lambda: OncePerKey(keep_results=True))

    def cancel_shared_work(self) -> None:
        """It outlives a cancelled episode, since other arms may be waiting for it."""
        for work in self._results.running.values():
            work.cancel()

    async def shared_result(
        self, key: object, compute: Callable[[], Awaitable[object]], *, keep: bool
    ) -> tuple[str, object]:
        """Computed once for all arms, and given with its name, calls and time. With `keep`, later runs reuse it."""
        name = digest([self.task.id, self.repeat, key])
        first_timing = None if keep else partial(self.gateway.memory.first_timing, name, task=self.task.id)
        work = partial(with_its_exchanges, compute, first_timing)

        async def recall_or_compute() -> object:
            if (value := await self.gateway.memory.recall(name)) is None:
                value = await work()
                await self.gateway.memory.remember(name, value)
            return value

        return name, await self._results(name, recall_or_compute if keep else work)
