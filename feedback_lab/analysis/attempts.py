"""How many attempts to compare arms at, and how many an arm needs."""

from collections.abc import Sequence

from feedback_lab.analysis.intervals import AROUND_A_SHARE, Evidence
from feedback_lab.analysis.metrics import Metric, solved_metric, spending_metric
from feedback_lab.analysis.schema import Attempts
from feedback_lab.analysis.tally import Tally
from feedback_lab.types import ABANDONED, RECORDED

_WORTH_AN_ATTEMPT = 0.02
_LONG_RECORDING = 0.9


def recorded_attempts(lengths: Sequence[int], k: int) -> int:
    """How many attempts the user's own loop was allowed, going by the lengths of its conversations.

    A few long ones are not taken for its limit, since it would then be compared at attempts that most never had.
    """
    retried = sorted(length for length in lengths if length > 1)
    return min(k, retried[int(_LONG_RECORDING * (len(retried) - 1) + 0.5)]) if retried else k


def fair_k(tallies: Sequence[Tally]) -> int:
    """K, unless a recorded loop among these gave up before it."""
    k = min(tally.k for tally in tallies)
    recorded = [tally for tally in tallies if tally.name == RECORDED and tally.incidents[ABANDONED]]
    return min((recorded_attempts(tally.columns["samples"].astype(int).tolist(), k) for tally in recorded), default=k)


def enough_attempts(tally: Tally) -> Attempts | None:
    """The fewest attempts after which all the rest added under 2 points."""
    if tally.k == 1 or tally.errored:
        return None
    kind = solved_metric([tally]).kind
    solved = [tally.once_each(tally.means(Metric(kind, k).per_episode(tally))) for k in range(1, tally.k + 1)]
    enough = next(k for k, each in enumerate(solved, 1) if (solved[-1] - each).mean() < _WORTH_AN_ATTEMPT - 1e-9)
    before = min(enough, tally.k - 1)
    gain = Evidence(solved[-1] - solved[before - 1], AROUND_A_SHARE, (0, 1), sequential=tally.sequential)
    share = None
    if spending := spending_metric([tally]):
        share = 1 - float(Metric(spending.kind, before).per_episode(tally).sum() / spending.per_episode(tally).sum())
    return {"enough": enough, "gain": gain.as_json(), "share_of_cost": share}
