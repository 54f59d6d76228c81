"""The critic that joins the feedback of others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from feedback_lab.critics.limit import Limited, limited
from feedback_lab.critics.mechanical import NOT_PASSED
from feedback_lab.errors import InvalidSetting
from feedback_lab.protocols import CriticContext


@dataclass(frozen=True)
class Combined(Limited):
    """The feedback of each of its `parts`, one after the other."""

    parts: Sequence[Any] = ()
    """Each is one of what `critics` may list."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.parts:
            raise InvalidSetting('a combined critic needs parts, as in parts = ["diagnostics", "llm-blind"].')

    @property
    def blind(self) -> bool:
        return all(getattr(part, "blind", False) for part in self.parts)

    async def __call__(self, context: CriticContext) -> str:
        first, *rest = [await part(limited(context, self.limit)) for part in self.parts]
        # Most critics open with the verdict, which need be said only once.
        later = (text.removeprefix(NOT_PASSED).strip() if NOT_PASSED in first else text for text in rest)
        return "\n\n".join([first, *filter(None, later)])
