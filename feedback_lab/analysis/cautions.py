"""Reasons to doubt a run's figures."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from feedback_lab.analysis.metrics import Metric, of_arm
from feedback_lab.analysis.schema import ErrorCount
from feedback_lab.analysis.tally import Tally
from feedback_lab.support.text import plural
from feedback_lab.types import (
    ABANDONED,
    ANSWER_DROPPED,
    COST_LIMIT_REACHED,
    DEADLINE_REACHED,
    DENIED,
    NOT_APPLIED,
    QUOTES_REFERENCE,
    RECORDED_ANSWER,
    SHOWN_GOLD,
)

_FIXES = {
    "truncated": "Raise max_tokens.",
    "refused": "Read them with the show command.",
    "empty": "Read them with the show command.",
    "out of context": "They count as unsolved. Use a larger context or a shorter history.",
    NOT_APPLIED: "Read why with the show command.",
    "test timeout": "If the answers are only slow, raise the sandbox's timeout.",
}
_DENIAL_FIXES = {
    "a file": "Code can write only to its scratch folder. List what it must read in readable under [sandbox].",
    "the network": "Have the tests mock it.",
    "a process": "Code can signal only its own processes. If it needs more of them, raise processes under [sandbox].",
    "more memory": "If it needs more, raise memory_mb under [sandbox].",
    "more disk space": "If it needs more, raise disk_mb under [sandbox].",
    "more output": "If it needs more, raise output_mb under [sandbox].",
}
_COMMON = 0.1
_ARMS_NAMED = 3
_SUBJECTS = {
    NOT_APPLIED: "Some edits could not be applied",
    "out of context": "Some prompts were too long for the model",
    "test timeout": "Some tests timed out",
}
_REPLIES = {"truncated": "were cut off at the token limit", "refused": "were refusals", "empty": "were empty"}


def error_summary(tallies: Sequence[Tally]) -> list[ErrorCount]:
    errors = sum((tally.errors for tally in tallies), Counter[str]())
    return [{"error": error, "episodes": errors[error]} for error in sorted(errors, key=lambda e: (-errors[e], e))[:20]]


def is_often_cut_off(tally: Tally) -> bool:
    lost = (count for incident, count in tally.unsolved_after.items() if incident.endswith("truncated"))
    return max(lost, default=0) > _COMMON * tally.episodes


def denial_warnings(incidents: Mapping[str, int]) -> Iterator[str]:
    """However rare, since a right answer that is denied something looks like a wrong one."""
    for incident in sorted(name for name in incidents if name.startswith(DENIED)):
        fix = _DENIAL_FIXES.get(incident.removeprefix(DENIED), "")
        yield (
            f"The {incident} to the code of {plural(incidents[incident], 'attempt')}. "
            f"A right answer may have failed for that reason. {fix}"
        ).strip()


def cautions(tallies: Sequence[Tally], names: Mapping[str, str]) -> Iterator[str]:
    def counted(counts: Mapping[Tally, int], noun: str) -> str:
        found = {names[tally.name]: count for tally, count in counts.items() if count}
        if len(found) > _ARMS_NAMED:
            return f"up to {plural(max(found.values()), noun)} under each of {len(found)} designs"
        return ", ".join(f"{plural(count, noun)} under {name}" for name, count in found.items())

    totals = sum((tally.incidents for tally in tallies), Counter[str]())
    if totals.pop(RECORDED_ANSWER, 0):
        yield (
            "Every design started from your recorded answers. So the figures say how many of those answers each "
            "design can mend. They are not your product's own pass rate."
        )
    if abandoned := totals.pop(ABANDONED, 0):
        yield (
            f"{plural(abandoned, 'recorded conversation')} ended before attempt {tallies[0].k} with no pass. They "
            "count as unsolved, though more attempts might have solved them."
        )
    for limit in (DEADLINE_REACHED, COST_LIMIT_REACHED):
        if totals.pop(limit, 0):
            name = limit.removesuffix(" reached")
            cut = counted({tally: tally.incidents[limit] for tally in tallies}, "task")
            yield f"The {name} ended some tasks early, and they count as unsolved: {cut}."
    if dropped := totals.pop("context dropped", 0):
        yield (
            f"On {plural(dropped, 'attempt')} the history grew while the reported prompt tokens fell: the server "
            "is dropping context, perhaps the task itself. Raise its context (Ollama: OLLAMA_CONTEXT_LENGTH) "
            "and run into a new directory."
        )
    if totals.pop(ANSWER_DROPPED, 0):
        cut = counted({tally: tally.incidents[ANSWER_DROPPED] for tally in tallies}, "revision")
        yield f"The history's max_tokens left no room for the answer that was to be revised: {cut}. Raise it."
    del totals[SHOWN_GOLD], totals[QUOTES_REFERENCE]
    if gold := [names[tally.name] for tally in tallies if tally.shown_gold]:
        yield (
            f"{', '.join(gold)} saw the gold answer. Production has none, so such a design is never recommended. "
            "Take the reference out of the critic's prompt or code, and remove any sees_reference or "
            "hide_reference = false."
        )
    yield from denial_warnings({name: totals.pop(name) for name in list(totals) if name.startswith(DENIED)})
    if estimated := totals.pop("usage estimated", 0):
        yield f"No usage was reported for {plural(estimated, 'attempt')}, so their tokens are estimated from the text."
    if never_began := max(int((tally.columns["samples"] == 0).sum()) for tally in tallies):
        yield (
            f"For {plural(never_began, 'task')}, the first prompt was already too long for the model's context. "
            "They count as unsolved. Use a larger context, or a lower max_tokens."
        )
    values = {t.name: evidence.value for t in tallies if (evidence := of_arm(t, Metric("seq", t.k)))}
    for incident in sorted(totals):
        # It could have cost an arm each unsolved episode that met it. That matters if it could have cost it the lead.
        lost = {tally: tally.unsolved_after[incident] for tally in tallies if tally.name in values}
        top = max(values.values(), default=0)
        decisive = {t: n for t, n in lost.items() if 0 < top - values[t.name] <= n / t.episodes + 1e-9}
        if suspects := decisive or {t: n for t, n in lost.items() if n > _COMMON * t.episodes}:
            effect = "could explain a difference between designs" if decisive else "may have lowered the figures"
            fix = _FIXES.get(incident) or _FIXES.get(incident.partition(" ")[2], "")
            yield f"{_subject(incident)}, which {effect}: {counted(suspects, 'unsolved task')}. {fix}".strip()


def _subject(incident: str) -> str:
    role, _, kind = incident.rpartition(" ")
    if incident in _SUBJECTS or kind not in _REPLIES:
        return _SUBJECTS.get(incident, f'Some attempts are marked "{incident}"')
    replies = {"": "answers", "history": "summaries"}.get(role, f"replies of the {role}")
    return f"Some {replies} {_REPLIES[kind]}"
