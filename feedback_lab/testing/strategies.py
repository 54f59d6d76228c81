"""Hypothesis strategies for tasks, verdicts and histories."""

from hypothesis import strategies as st

from feedback_lab.checks.scoring import score
from feedback_lab.protocols import Turn
from feedback_lab.types import Finding, Message, Requirement, Task, Verdict

SECRET = "zq-requirement"
"""Marks each generated requirement's wording, so that a leak is easy to spot."""

_AWKWARD = st.sampled_from(["{{ 3*3 }}", "{% b", "</task>", "```", "\x1b[31m", "word " * 400, "語" * 300])
# Hypothesis also draws the constants that it finds in source code, and this one would look like a leak.
_TEXT = st.lists(st.text(max_size=40) | _AWKWARD, max_size=3).map(lambda parts: "".join(parts).replace(SECRET, ""))
_FILLED = _TEXT.filter(str.strip)


@st.composite
def tasks(draw: st.DrawFn) -> Task:
    """Single prompts and conversations, with weighted `contains` requirements."""
    messages: list[Message] = [{"role": "system", "content": draw(_FILLED)}] if draw(st.booleans()) else []
    for _ in range(draw(st.integers(0, 1))):
        messages += [{"role": "user", "content": draw(_FILLED)}, {"role": "assistant", "content": draw(_FILLED)}]
    messages.append({"role": "user", "content": draw(_FILLED)})
    weights = draw(st.lists(st.sampled_from([1.0, 2.0, 0.5]), min_size=1, max_size=5))
    requirements = [
        Requirement(f"{SECRET}-{n}", "contains", f"{SECRET}-{n}", weight, description=f'Contains "{SECRET}-{n}"')
        for n, weight in enumerate(weights)
    ]
    return Task(draw(st.text("abc012", min_size=1, max_size=6)), messages, requirements)


@st.composite
def verdicts(draw: st.DrawFn, task: Task | None = None, *, passed: bool | None = None) -> Verdict:
    """Verdicts whose pass and score follow from their findings."""
    task = task or draw(tasks())
    shown = [each for each in task.requirements if not each.held_out]
    satisfied = {each.id: passed is True or draw(st.booleans()) for each in shown}
    if passed is False:
        satisfied[draw(st.sampled_from(list(satisfied)))] = False
        if score(task, satisfied)[0]:
            satisfied = dict.fromkeys(satisfied, False)
    details = {each.id: "" if satisfied[each.id] else f"lacks {each.value}" for each in shown}
    findings = (Finding(each.id, each.description, satisfied[each.id], details[each.id], each.weight) for each in shown)
    return Verdict(*score(task, satisfied), tuple(findings))


@st.composite
def histories(draw: st.DrawFn, task: Task | None = None, *, max_turns: int = 6) -> tuple[Turn, ...]:
    """One or more failed attempts with their feedback. Answers may be empty, as real ones can be."""
    task = task or draw(tasks())
    failures = draw(st.lists(verdicts(task, passed=False), min_size=1, max_size=max_turns))
    return tuple(Turn(n, draw(_TEXT), draw(_FILLED), v.score, v.findings) for n, v in enumerate(failures, 1))
