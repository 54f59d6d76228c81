"""The requests of a `Loop`'s log, as episodes that can be compared."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from feedback_lab.support.text import plural
from feedback_lab.types import Attempt, Episode, Usage

_CUT_SHORT = "cut short"


def with_all_spending(attempts: Sequence[Attempt], spent: Usage) -> list[Attempt]:
    """Calls that led to no graded answer were paid for too. They are put down to the last attempt."""
    known = sum((used for attempt in attempts for used in attempt.usage.values()), Usage())
    rest = Usage(
        max(0, spent.calls - known.calls),
        max(0, spent.input_tokens - known.input_tokens),
        max(0, spent.output_tokens - known.output_tokens),
        None if spent.cost is None or known.cost is None else max(0.0, round(spent.cost - known.cost, 12)),
    )
    *earlier, last = attempts
    # An attempt with no usage at all would make the arm's cost unknown.
    if rest.calls or rest.cost or not last.usage:
        last = replace(last, usage={**last.usage, _CUT_SHORT: rest})
    return [*earlier, last]


@dataclass(frozen=True)
class Randomised:
    episodes: list[Episode]
    """Each is a task of its own."""
    copies: dict[str, str]
    """A user's later requests count as copies of the first, which makes the user the unit of every interval."""
    splits: int
    notes: list[str]


def randomised(episodes: Sequence[Episode]) -> Randomised | None:
    """The requests under the latest split, or None if no traffic was split.

    Requests under different splits cannot be pooled: an arm whose share was larger on easy days would seem better.
    """
    drawn = [(e, e.served) for e in sorted(episodes, key=lambda each: each.repeat) if e.served and e.served.split]
    if not drawn:
        return None
    split = drawn[-1][1].split
    kept = [(episode, served) for episode, served in drawn if served.split == split]
    times = Counter(episode.task for episode, _ in kept)
    renamed, copies, firsts = [], {}, dict[tuple[str, str], str]()
    for episode, served in kept:
        task = episode.task if times[episode.task] == 1 else served.id
        renamed.append(replace(episode, task=task))
        if served.user and (first := firsts.setdefault((episode.arm, served.user), task)) != task:
            copies[task] = first
    notes = []
    if earlier := len(drawn) - len(kept):
        notes.append(
            f"The split changed within the log. Only the requests under the latest one count ({_shares(split)}). "
            f"Left out {plural(earlier, 'request')} under another split, since to pool them could favour a design."
        )
    if unsplit := len(episodes) - len(drawn):
        notes.append(f"Left out {plural(unsplit, 'request')} from a Loop that did not split its traffic.")
    served_by = {episode.arm for episode in renamed}
    if absent := {arm: share for arm, share in split.items() if arm not in served_by}:
        notes.append(f"The log has no request for a part of the split: {_shares(absent)}.")
    splits = len({frozenset(served.split.items()) for _, served in drawn})
    return Randomised(sorted(renamed, key=lambda each: each.arm), copies, splits, notes)


def _shares(split: Mapping[str, float]) -> str:
    return ", ".join(f"{arm} {share * 100:.3g}%" for arm, share in split.items())
