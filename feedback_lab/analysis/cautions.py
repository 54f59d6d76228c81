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
_SUBJECTS = {
    NOT_APPLIED: "Edits that were not applied",
    "out of context": "Prompts that ran out of context",
    "test timeout": "Tests that timed out",
}
_REPLIES = {"truncated": "Truncated", "refused": "Refused", "empty": "Empty"}


def error_summary(tallies: Sequence[Tally]) -> list[ErrorCount]:
    errors = sum((tally.errors for tally in tallies), Counter[str]())
    return [{"error": error, "episodes": errors[error]} for error in sorted(errors, key=lambda e: (-errors[e], e))[:20]]


def denial_warnings(incidents: Mapping[str, int]) -> Iterator[str]:
    """However rare, since a right answer that is denied something looks like a wrong one."""
    for incident in sorted(name for name in incidents if name.startswith(DENIED)):
        fix = _DENIAL_FIXES.get(incident.removeprefix(DENIED), "")
        yield (
            f"The {incident} to the code of {plural(incidents[incident], 'attempt')}. "
            f"A right answer may have failed for that reason. {fix}"
        ).strip()


def cautions(tallies: Sequence[Tally], names: Mapping[str, str]) -> Iterator[str]:
    totals = sum((tally.incidents for tally in tallies), Counter[str]())
    if totals.pop(RECORDED_ANSWER, 0):
        yield (
            "These tasks were chosen by their first answers, which were recorded and not sampled. So Seq@K says how "
            "many of these answers each design brings to a pass. It is not your product's own rate."
        )
    if abandoned := totals.pop(ABANDONED, 0):
        yield (
            f"In {plural(abandoned, 'episode')} the recorded conversation ended before attempt {tallies[0].k} with no "
            "pass. They count as unsolved, though more attempts might have solved them."
        )
    for limit in (DEADLINE_REACHED, COST_LIMIT_REACHED):
        if totals.pop(limit, 0):
            cut = (f"{t.incidents[limit]:,} of {names[t.name]}" for t in tallies if t.incidents[limit])
            name = limit.removesuffix(" reached")
            yield f"The {name} ended some episodes, which count as unsolved: {', '.join(cut)}."
    if dropped := totals.pop("context dropped", 0):
        yield (
            f"On {plural(dropped, 'attempt')} the history grew while the reported prompt tokens fell: the server "
            "is dropping context, perhaps the task itself. Raise its context (Ollama: OLLAMA_CONTEXT_LENGTH) "
            "and run into a new directory."
        )
    if totals.pop(ANSWER_DROPPED, 0):
        counts = ((names[tally.name], tally.incidents[ANSWER_DROPPED]) for tally in tallies)
        listed = ", ".join(f"{name} in {plural(count, 'revision')}" for name, count in counts if count)
        yield f"A history's max_tokens left nothing of the answer to revise ({listed}). Raise it."
    del totals[SHOWN_GOLD], totals[QUOTES_REFERENCE]
    if gold := [names[tally.name] for tally in tallies if tally.shown_gold]:
        yield (
            f"The gold answer was shown under {', '.join(gold)}. Production has none, so that cannot be recommended. "
            "Have the critic do without it: no reference in its prompt or code, no sees_reference, and no "
            "hide_reference = false."
        )
    yield from denial_warnings({name: totals.pop(name) for name in list(totals) if name.startswith(DENIED)})
    if estimated := totals.pop("usage estimated", 0):
        yield f"No usage was reported for {plural(estimated, 'attempt')}, so tokens there are estimated from text."
    if never_began := max(int((tally.columns["samples"] == 0).sum()) for tally in tallies):
        yield (
            f"In {plural(never_began, 'episode')} of an arm the task alone outgrew the context, before any feedback. "
            "They count as unsolved. Use a larger context, or a lower max_tokens."
        )
    values = {t.name: evidence.value for t in tallies if (evidence := of_arm(t, Metric("seq", t.k)))}
    for incident in sorted(totals):
        # Each incident could have cost its arm one episode. That matters if it could have cost it the lead.
        suspects = [
            f"{names[tally.name]} {tally.incidents[incident]}"
            for tally in tallies
            if tally.name in values
            and 0 < max(values.values()) - values[tally.name] <= tally.incidents[incident] / tally.episodes + 1e-9
        ]
        effect = "could explain a difference between arms"
        if not suspects:
            suspects = [
                f"{names[t.name]} {t.incidents[incident]}"
                for t in tallies
                if t.incidents[incident] > _COMMON * t.episodes
            ]
            effect = "are common enough to lower the figures"
        if suspects:
            fix = _FIXES.get(incident) or _FIXES.get(incident.partition(" ")[2], "")
            listed = ", ".join(suspects[:6]) + (", ..." if len(suspects) > 6 else "")
            yield f"{_subject(incident)} {effect} ({listed}). {fix}".strip()


def _subject(incident: str) -> str:
    role, _, kind = incident.rpartition(" ")
    if incident in _SUBJECTS or kind not in _REPLIES:
        return _SUBJECTS.get(incident, f'Attempts marked "{incident}"')
    return f"{_REPLIES[kind]} {role + ' replies' if role else 'answers'}"
