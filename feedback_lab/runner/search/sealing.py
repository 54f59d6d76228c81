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
    """By a task's id, and by a digest of its wording. It keeps its side for good, since a proposer may have read it."""
    uses: list[str]
    looks: list[str]


class Seal:
    def __init__(self, store: Store, tasks: Sequence[Task], share: float, seed: int) -> None:
        self._store = store
        self._note: _Note = store.note("seal") or _Note(sealed={}, uses=[], looks=[])
        sides = self._note["sealed"]
        # Tasks that read alike stay together, or the search would see a sealed one under another id.
        twins: dict[str, list[str]] = {}
        for task in tasks:
            wording = [task.messages, [each.description for each in task.requirements], task.tests, task.reference]
            twins.setdefault(digest(wording)[:16], []).append(task.id)
        if len(twins) < 2 * _FEWEST_ON_A_SIDE:
            twins = {digest(task.id)[:16]: [task.id] for task in tasks}
        known = {key: next((sides[name] for name in (key, *ids) if name in sides), None) for key, ids in twins.items()}
        wanted = round(share * len(tasks)) - sum(len(twins[key]) for key, side in known.items() if side)
        for key in sorted(twins, key=lambda key: digest([seed, key])):
            if (side := known[key]) is None:
                side = wanted > 0
                wanted -= side * len(twins[key])
            sides |= dict.fromkeys([key, *twins[key]], side)
        self.sealed, self.open = ([task for task in tasks if sides[task.id] == side] for side in (True, False))
        if min(len(self.sealed), len(self.open)) < _FEWEST_ON_A_SIDE:
            raise InputError(
                f"improve would have {plural(len(self.open), 'task')} to search on and {len(self.sealed)} sealed. "
                f"It needs at least {_FEWEST_ON_A_SIDE} of each, and works best with 30 or more. Add tasks."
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
