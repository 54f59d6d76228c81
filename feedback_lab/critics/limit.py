"""The setting `limit`, which every critic that lists failures takes."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from feedback_lab.protocols import CriticContext
from feedback_lab.support.settings import Range, check_settings
from feedback_lab.types import Finding


def gravity(finding: Finding) -> tuple[bool, float]:
    return finding.critical, abs(finding.weight)


def limited(context: CriticContext, limit: int | None) -> CriticContext:
    """With only the gravest failures, and those first. Equally grave ones keep the task's order."""
    if limit is None:
        return context
    gravest = sorted(context.failed, key=gravity, reverse=True)[:limit]
    return replace(context, findings=(*gravest, *context.satisfied))


@dataclass(frozen=True)
class Limited:
    limit: Annotated[int | None, Range(1)] = field(default=None, kw_only=True)
    """The most failures to list. Critical ones come first, and then the weightiest."""

    def __post_init__(self) -> None:
        check_settings(self)
