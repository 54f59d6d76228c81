"""Critics that hand on what a repository's test command printed."""

from dataclasses import dataclass
from typing import Annotated

from feedback_lab.critics.mechanical import NOT_PASSED, Diagnostics
from feedback_lab.protocols import CriticContext
from feedback_lab.support.settings import Range, check_settings
from feedback_lab.support.text import start_and_end
from feedback_lab.support.trimming import trimmed


@dataclass(frozen=True)
class RawOutput:
    """All that a repository's test command printed, up to `max_chars`. For other tasks, the diagnostics."""

    max_chars: Annotated[int, Range(100)] = 20_000
    """The most characters of output to hand on."""

    def __post_init__(self) -> None:
        check_settings(self)

    def _cut(self, output: str) -> str:
        return start_and_end(output, self.max_chars)

    async def __call__(self, context: CriticContext) -> str:
        if not context.output.strip():
            return await Diagnostics()(context)
        return f"{NOT_PASSED} The tests printed:\n\n{self._cut(context.output.strip())}"


@dataclass(frozen=True)
class TrimmedOutput(RawOutput):
    """That output without passing tests, progress and libraries' frames: the first failures, up to `max_chars`."""

    max_chars: Annotated[int, Range(100)] = 1500
    """The most characters of output to hand on."""

    def _cut(self, output: str) -> str:
        return trimmed(output, self.max_chars)
