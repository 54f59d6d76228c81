"""Which tasks are sealed from the search, and how often they have been used."""

from collections.abc import Sequence
from typing import TypedDict

from feedback_lab.calls.store import Store
from feedback_lab.errors import InputError
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.text import plural
from feedback_lab.types import Task

_FEWEST_ON_A_SIDE = 2


class _Note(TypedDict):
    sealed: dict[str, bool]
    """By task. A task keeps its side for good, since a proposer may have read it."""
    uses: list[str]


class Seal:
    def __init__(self, store: Store, tasks: Sequence[Task], share: float, seed: int) -> None:
        self._store = store
        self._note: _Note = store.note("seal") or {"sealed": {}, "uses": []}
        sides = self._note["sealed"]
        # Tasks that read alike stay together, or the search would see a sealed one under another id.
        twins: dict[str, list[str]] = {}
        for task in tasks:
            wording = [task.messages, [each.description for each in task.requirements], task.tests, task.reference]
            twins.setdefault(digest([seed, wording]), []).append(task.id)
        groups = [twins[key] for key in sorted(twins)]
        if len(groups) < 2 * _FEWEST_ON_A_SIDE:
            groups = [[name] for name in sorted((task.id for task in tasks), key=lambda name: digest([seed, name]))]
        wanted = round(share * len(tasks)) - sum(sides.get(task.id, False) for task in tasks)
        for group in groups:
            side = next((sides[name] for name in group if name in sides), wanted > 0)
            wanted -= side * sum(name not in sides for name in group)
            sides |= {name: side for name in group if name not in sides}
        self.sealed, self.open = ([task for task in tasks if sides[task.id] == side] for side in (True, False))
        if min(len(self.sealed), len(self.open)) < _FEWEST_ON_A_SIDE:
            raise InputError(
                f"improve would have {plural(len(self.open), 'task')} to search on and {len(self.sealed)} sealed. "
                f"It needs at least {_FEWEST_ON_A_SIDE} of each, and works best with 30 or more. Add tasks."
            )
        store.save_note("seal", self._note)

    def use(self, test: str) -> int:
        """The number of this use. To run the same test again is no new one."""
        if test not in (uses := self._note["uses"]):
            uses.append(test)
            self._store.save_note("seal", self._note)
        return uses.index(test) + 1
