"""Why a design fails, in words: the cells of its tables, an arm's main cause, and the episodes behind a count."""

from collections.abc import Iterator, Mapping

from feedback_lab.analysis.causes import CAUSES, COUNTS, Fate, fates, returned_at
from feedback_lab.analysis.schema import ArmFigures, CountName, RequirementCounts
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.errors import InputError, suggestion
from feedback_lab.reports.figures import ABSENT
from feedback_lab.support.text import plural, printable_line, shortened

ROWS_FOR_EACH_ARM = 3
CAUSE_WORDS: Mapping[CountName, str] = {
    "never_raised": "the feedback never raised it",
    "dropped": "the history dropped it",
    "told": "the actor was told and did not fix it",
    "relapsed": "it was repaired, and a later revision broke it again",
    "no_feedback": "no feedback was given on it",
    "unknown": "the cause is unknown",
}

_LONGEST_NAME = 40
_EXACT = ("relapsed", "broken")
_MAIN_CAUSES: Mapping[CountName, str] = {
    "never_raised": "the feedback never raised the fault",
    "dropped": "the history dropped the feedback",
    "told": "the actor was told and did not fix the fault",
    "relapsed": "a revision broke what an earlier one had repaired",
    "broken": "a revision broke what had passed",
}

_RETURNED = "returned"


def heading(count: CountName) -> str:
    return count.replace("_", " ")


def main_cause(arm: ArmFigures) -> str | None:
    """One sentence. None if the arm gives no feedback, nothing fails, or no cause is ahead for certain."""
    totals = arm["requirement_totals"]
    counts = {name: totals[name] for name in _MAIN_CAUSES}
    first, second, *_ = sorted(counts, key=lambda name: -counts[name])
    # The unknown ones could all belong to any other cause that is estimated.
    rivals = [totals[name] + totals["unknown"] for name in _MAIN_CAUSES if name not in (first, *_EXACT)]
    if arm["independent"] or totals[first] <= max(totals[second], totals["no_feedback"], *rivals):
        return None
    missed = plural(totals["still_failing"] + totals["broken"], "requirement")
    return (
        f"The commonest cause of failure under {arm['label']}: {_MAIN_CAUSES[first]} "
        f"({'' if first in _EXACT else 'an estimated '}{totals[first]} of the {missed} that its last answers miss)."
    )


def requirement_rows(arm: ArmFigures) -> list[list[str]]:
    """The arm's totals, then its worst requirements."""
    worst = arm["requirements"][:ROWS_FOR_EACH_ARM]
    rows = [[f"- {shortened(row['requirement'], _LONGEST_NAME)}", *_cells(row)] for row in worst]
    return [[arm["label"], *_cells(arm["requirement_totals"])], *rows] if rows else []


def _cells(counts: RequirementCounts) -> list[str]:
    causes = {name: counts[name] for name in CAUSES}
    cause = max(causes, key=lambda name: causes[name])
    return [
        *(str(counts[name]) for name in ("failed_at_first", "repaired", "still_failing")),
        f"{counts[cause]} {heading(cause)}" if counts[cause] else ABSENT,
        str(counts["broken"]),
    ]


def fate_words(fate: Fate) -> str:
    words = {
        "repaired": f"repaired at attempt {fate.attempt}",
        "broken": f"broken at attempt {fate.attempt}",
        "restored": f"broken, and restored at attempt {fate.attempt}",
        "still_failing": f"still failing: {CAUSE_WORDS[fate.cause or 'unknown']}",
    }[fate.outcome]
    place = f" (see attempt {fate.attempt})" if fate.cause in ("never_raised", "dropped", "told", "relapsed") else ""
    return f"{words}{place}{'; it swung back and forth' if fate.swung else ''}"


def count_lines(run: StoredRun, count: str, arm: str | None, requirement: str | None) -> Iterator[str]:
    """A line for each unit of the count. `requirement` is a row's label, or an id."""
    names = [name.replace("_", "-") for name in (*COUNTS, _RETURNED)]
    if (given := count.replace("_", "-").replace(" ", "-")) not in names:
        raise InputError(f"there is no count {count!r}. {suggestion(count, names)}")
    if given == _RETURNED and requirement is not None:
        raise InputError("--count returned is about whole answers. Leave out --requirement.")
    known: set[str] = set()
    for tally in run.tallies if arm is None else [run.tally(arm)]:
        known |= tally.fates.names
        for episode in run.episodes(tally.arm):
            place = f"{episode.task} ({run.short_names[tally.name]}, repeat {episode.repeat})"
            if given == _RETURNED:
                if number := returned_at(episode):
                    yield printable_line(f"{place}: attempt {number} went back to an earlier answer")
                continue
            for fate in fates(episode):
                chosen = requirement in (None, fate.requirement, tally.fates.label(episode, fate.requirement))
                if chosen and given.replace("-", "_") in fate.counts:
                    yield printable_line(f"{place}: {fate.requirement}, {fate_words(fate)}")
    if requirement is not None and requirement not in known:
        raise InputError(f"there is no requirement {requirement!r}. {suggestion(requirement, sorted(known))}")
