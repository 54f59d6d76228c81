"""Why a design fails, in words: the cells of its tables, an arm's main cause, and the episodes behind a count."""

from collections.abc import Callable, Iterator, Mapping

from feedback_lab.analysis.causes import COUNTS, Fate, fates, returned_at
from feedback_lab.analysis.schema import ArmFigures, CountName, Report, RequirementCounts
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.text import plural, printable_line, shortened

ROWS_FOR_EACH_ARM = 3
SHOWN_COUNTS: tuple[CountName, ...] = ("failed_at_first", "repaired", "never_repaired", "relapsed", "broken")
STATUS_WORDS: Mapping[CountName, str] = {
    "in_prompt": "the feedback was in the prompt",
    "not_in_prompt": "the feedback was not in the prompt word for word",
    "summarized": "a summary stood in for the feedback",
    "no_feedback": "no feedback was given",
    "unknown": "it is unknown whether the feedback was in the prompt",
}
CAUSE_WORDS: Mapping[CountName, str] = {
    "never_repaired": "a fault was never repaired",
    "relapsed": "a revision broke what an earlier one had repaired",
    "broken": "a revision broke what had passed",
}

_LONGEST_NAME = 120
_RETURNED = "returned"


def heading(count: CountName) -> str:
    return count.replace("_", " ")


def main_cause(arm: ArmFigures) -> str | None:
    """None if the arm gives no feedback, nothing fails, or no cause is ahead."""
    totals = arm["requirement_totals"]
    counts = {name: totals[name] for name in CAUSE_WORDS}
    first, second, _ = sorted(counts, key=lambda name: -counts[name])
    if arm["independent"] or totals[first] == totals[second] or totals["no_feedback"] >= totals[first]:
        return None
    missed = totals["still_failing"] + totals["broken"]
    absent: tuple[CountName, ...] = ("not_in_prompt", "summarized")
    return (
        f"The last answers of {arm['label']} have {plural(missed, 'failed check')} in all. The commonest cause, for "
        f"{totals[first]} of them, is that {CAUSE_WORDS[first]}."
    ) + "".join(f" For {totals[name]} of the {missed}, {STATUS_WORDS[name]}." for name in absent if totals[name])


def in_words(requirement: str, description: str | None) -> str:
    return shortened(f"{requirement} ({description})" if description else requirement, _LONGEST_NAME)


def descriptions(report: Report) -> Callable[[str], str]:
    """Gives a requirement's name with its words, since a name such as r3 says nothing."""
    known = {row["requirement"]: row.get("description") for arm in report["arms"] for row in arm["requirements"]}
    return lambda requirement: in_words(requirement, known.get(requirement))


def requirement_rows(arm: ArmFigures) -> list[list[str]]:
    """The arm's totals, then its worst requirements."""
    worst = arm["requirements"][:ROWS_FOR_EACH_ARM]
    rows = [[f"- {in_words(row['requirement'], row.get('description'))}", *_cells(row)] for row in worst]
    return [[arm["label"], *_cells(arm["requirement_totals"])], *rows] if rows else []


def _cells(counts: RequirementCounts) -> list[str]:
    return [str(counts[name]) for name in SHOWN_COUNTS]


def fate_words(fate: Fate) -> str:
    words = {
        "repaired": f"repaired at attempt {fate.attempt}",
        "broken": f"broken at attempt {fate.attempt}",
        "restored": f"broken, and restored at attempt {fate.attempt}",
        "never_repaired": f"never repaired by attempt {fate.attempt}",
        "relapsed": f"repaired, and broken again at attempt {fate.attempt}",
    }[fate.outcome]
    if fate.feedback:
        return f"{words}; {STATUS_WORDS[fate.feedback]}"
    return f"{words}{'; it swung back and forth' if fate.swung else ''}"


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
