"""What a run directory remembers of each version of an arm."""

from typing import TypedDict


class ArmVersion(TypedDict):
    key: str
    """It changes with any edit to the arm."""
    date: str
    prompts: dict[str, str]
    """The text of the critic's and the history's templates."""
    last_run: int
    finished: int
    run: int
    """The run whose episodes stand for this version. They are never deleted, and its manifest is kept as a note."""


Versions = dict[str, list[ArmVersion]]
"""By arm, from version 1 on."""
