"""When a difference between the arms of a `Loop` cannot be put down to their designs."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from feedback_lab.analysis.metrics import Metric, Paired
from feedback_lab.analysis.stopping import Bets
from feedback_lab.analysis.tally import Tally

# A false alarm blocks every verdict of the test, so it must be far rarer than a false winner.
_ALPHA_OF_THE_SPLIT = 0.001


def is_lopsided(users: int, others: int, share: float) -> bool:
    """Whether an arm's users are shown not to be `share` of the two arms'. It holds however often it is asked."""
    return Bets(np.array([1.0, 0.0]), np.array([users, others], dtype=float), (0, 1)).p(share) < _ALPHA_OF_THE_SPLIT


def split_is_unsound(tallies: Sequence[Tally]) -> bool:
    """Whether any two of these arms served live traffic that allows no verdict."""
    return any((a.served or b.served) and why_no_verdict(a, b, Metric("seq")) for a, b in combinations(tallies, 2))


def why_no_verdict(a: Tally, b: Tally, metric: Metric) -> str | None:
    if not (a.share and b.share):
        return (
            "These requests were not split at random, so a difference may come from who sent them, or when. To test "
            'designs, give one Loop their shares, as in Loop.load(file, {"a": 0.5, "b": 0.5}).'
        )
    users, others, share = a.problems, b.problems, a.share / (a.share + b.share)
    if is_lopsided(users, others, share):
        return (
            f"The split is not what was asked for: {a.name} has {users / (users + others):.1%} of the two arms' "
            f"{users + others:,} users, and should have {share:.1%}. Requests may be missing from the log, so there "
            "is no verdict. Check that it holds every process's requests, and that no design makes a process crash."
        )
    found = metric.outcome and Paired.of([a, b], Metric("has_record", outcome=metric.outcome)).first_minus_second()
    if found and found.evidence.p < found.evidence.alpha:
        return (
            f"The outcome {metric.outcome} is recorded for {found.first:.0%} of a user's requests under {a.name}, but "
            f"for {found.second:.0%} under {b.name}. Those that have it may be unlike each other, so it gets no "
            "verdict. Record it for every request, also for one that failed."
        )
    return None
