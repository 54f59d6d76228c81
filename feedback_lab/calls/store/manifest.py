"""What a run set out to do. Reports read only the episodes that it names."""

from dataclasses import dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class ArmEntry:
    name: str
    model: str | None
    critic: str | None
    history: str | None
    stopped_after: int | None = None
    """How many tasks count, when a sequential test ended the arm early."""
    planned: list[list[Any]] | None = None
    """Each [task, repeat] of an imported arm, which need not have run every task."""


@dataclass(frozen=True)
class Manifest:
    k: int
    repeats: int
    tasks: dict[str, str]
    """A digest of each task by id, in running order."""
    arms: list[ArmEntry]
    protocol: dict[str, Any]
    warnings: list[str] = field(default_factory=list)
    sequential: bool = False
    imported: bool = False
    stopped: str | None = None
    regrade: dict[str, int] | None = None
    run: int = 0
    """Which run in the directory this is. Its episodes are its own, so an edit can never show old ones."""

    def planned(self, arm: ArmEntry) -> list[tuple[str, int]]:
        if arm.planned is not None:
            return [(task, repeat) for task, repeat in arm.planned]
        tasks = list(self.tasks)[: arm.stopped_after]
        return [(task, repeat) for task in tasks for repeat in range(1, self.repeats + 1)]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**{**data, "arms": [ArmEntry(**arm) for arm in data["arms"]]})
