"""The episodes behind a count of the report's tables of requirements, a line each."""

from collections.abc import Iterator
from typing import NamedTuple

from feedback_lab.analysis.causes import COUNTS, fates, returned_at
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.errors import InputError, suggestion
from feedback_lab.reports.failures import fate_words
from feedback_lab.support.text import printable_line

_RETURNED = "returned"


class Counted(NamedTuple):
    arm: str
    task: str
    repeat: int
    what: str

    def __str__(self) -> str:
        return printable_line(f"{self.task} ({self.arm}, repeat {self.repeat}): {self.what}")


def counted(run: StoredRun, count: str, arm: str | None, requirement: str | None) -> Iterator[Counted]:
    """One for each unit of the count. `requirement` is a row's label, or an id."""
    names = [name.replace("_", "-") for name in (*COUNTS, _RETURNED)]
    if (given := count.replace("_", "-").replace(" ", "-")) not in names:
        raise InputError(f"there is no count {count!r}. {suggestion(count, names)}")
    if given == _RETURNED and requirement is not None:
        raise InputError("--count returned is about whole answers. Leave out --requirement.")
    known: set[str] = set()
    for tally in run.tallies if arm is None else [run.tally(arm)]:
        known |= tally.fates.names
        for episode in run.episodes(tally.arm):
            place = run.short_names[tally.name], episode.task, episode.repeat
            if given == _RETURNED:
                if number := returned_at(episode):
                    yield Counted(*place, f"attempt {number} went back to an earlier answer")
                continue
            for fate in fates(episode):
                chosen = requirement in (None, fate.requirement, tally.fates.label(episode, fate.requirement))
                if chosen and given.replace("-", "_") in fate.counts:
                    yield Counted(*place, f"{fate.requirement}, {fate_words(fate)}")
    if requirement is not None and requirement not in known:
        raise InputError(f"there is no requirement {requirement!r}. {suggestion(requirement, sorted(known))}")
