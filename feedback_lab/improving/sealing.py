"""Which tasks are sealed from the search, and how often they have been used."""

import math
from collections.abc import Sequence
from typing import TypedDict

from feedback_lab.errors import InputError
from feedback_lab.store import Store
from feedback_lab.support.fingerprint import digest
from feedback_lab.tasks.copies import copies_among
from feedback_lab.types import Task

_FEWEST_TO_SEARCH_ON = 2


class _Note(TypedDict):
    sealed: dict[str, bool]
    """By a task's id, and by a digest of its wording. It keeps its side for good, since a proposer may have read it."""
    uses: list[str]
    looks: list[str]


class Seal:
    def __init__(self, store: Store, tasks: Sequence[Task], share: float, seed: int, fewest: int) -> None:
        """It takes `fewest` sealed tasks, not counting copies, to show anything."""
        self._store = store
        self._note: _Note = store.note("seal") or _Note(sealed={}, uses=[], looks=[])
        sides = self._note["sealed"]
        # Tasks that read alike stay together, or the search would see a sealed one under another id.
        copies, twins = copies_among(tasks)[0], dict[str, list[str]]()
        wording = {
            task.id: digest(
                [task.messages, [each.description for each in task.requirements], task.tests, task.reference]
            )[:16]
            for task in tasks
        }
        for task in tasks:
            twins.setdefault(wording[copies.get(task.id, task.id)], []).append(task.id)
        known = {key: next((sides[name] for name in (key, *ids) if name in sides), None) for key, ids in twins.items()}
        wanted = round(share * len(tasks)) - sum(len(twins[key]) for key, side in known.items() if side)
        for key in sorted(twins, key=lambda key: digest([seed, key])):
            if (side := known[key]) is None:
                side = wanted > 0
                wanted -= side * len(twins[key])
            sides |= dict.fromkeys([key, *twins[key]], side)
        self.sealed, self.open = ([task for task in tasks if sides[task.id] == side] for side in (True, False))
        self.copies = copies
        distinct = len({copies.get(task.id, task.id) for task in self.sealed})
        if distinct < fewest or len(self.open) < _FEWEST_TO_SEARCH_ON:
            needed = max(math.ceil(fewest / share), math.ceil(_FEWEST_TO_SEARCH_ON / (1 - share)), len(twins) + 1)
            raise InputError(
                f"improve needs at least {needed:,} different tasks, and has {len(twins):,}. Nothing was spent. It "
                f"keeps {share:.0%} of them sealed from the search, to test the new prompt on, and it takes "
                f"{fewest} of those to show anything. Add tasks."
            )
        store.save_note("seal", self._note)

    def use(self, test: str) -> int:
        """The number of this use. To run the same test again is no new one."""
        return self._number(self._note["uses"], test)

    def look(self, name: str) -> int:
        """The number of this look at the sealed tasks. A use may take two."""
        return self._number(self._note["looks"], name)

    def _number(self, names: list[str], name: str) -> int:
        if name not in names:
            names.append(name)
            self._store.save_note("seal", self._note)
        return names.index(name) + 1
