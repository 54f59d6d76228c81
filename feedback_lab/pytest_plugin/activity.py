"""What one test did, as plain data that an xdist worker can send."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from feedback_lab.reports.review import Change


@dataclass
class Activity:
    gates: list[list[str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    accepted: "list[Change]" = field(default_factory=list)
    changes: "list[Change]" = field(default_factory=list)
    """For the reviewer."""
    checked: list[str] = field(default_factory=list)
    """The paths, or the starts of paths, of the base branch's baselines that the test accounts for."""
    is_its_baseline: bool = True
    """No arm differs from the baseline in the working tree."""
    failure: str = ""
    replayed: int = 0
    recorded: int = 0
    unused: int = 0
    baselines_written: int = 0
    passed: bool = False


ACTIVITY = pytest.StashKey[Activity]()
GATE_COLUMNS = ["test", "outcome", "gate", "figures"]


def gate_rows(tests: Mapping[str, Activity]) -> list[list[str]]:
    return [[test.rpartition("::")[2], *gate] for test, activity in tests.items() for gate in activity.gates]
