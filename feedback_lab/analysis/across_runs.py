"""Whether the arms of two runs were graded alike, and what to compare them on."""

from scipy.special import bdtr

from feedback_lab.analysis.attempts import fair_k
from feedback_lab.analysis.compatibility import differences
from feedback_lab.analysis.metrics import Metric, solved_metric
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally
from feedback_lab.store import ArmEntry
from feedback_lab.support.fingerprint import digest

_MARK = "\0"
# A noisy check moves scores both ways. They must move one way more often than this chance allows.
_BY_CHANCE = 0.005


def answer_mark(answer: str | None) -> str | None:
    """What a baseline keeps of an answer: enough to know it again."""
    return answer if answer is None or answer.startswith(_MARK) else _MARK + digest(answer)[:6]


def run_differences(ours: StoredRun, a: ArmEntry, theirs: StoredRun, b: ArmEntry) -> dict[str, str]:
    """A check may read a file or a setting that no digest covers. The answers that both runs graded then show it."""
    found = differences(ours.manifest, a, theirs.manifest, b)
    if "verifier" in found or ours.manifest.imported or theirs.manifest.imported:
        return found
    now, then = _credit(ours, a), _credit(theirs, b)
    moves = [now[key] > then[key] for key in now.keys() & then.keys() if abs(now[key] - then[key]) > 1e-9]
    if moves and bdtr(min(sum(moves), len(moves) - sum(moves)), len(moves), 0.5) < _BY_CHANCE:
        found["verifier"] = f"{len(moves)} answers that are in both runs were graded differently"
    return found


def _credit(run: StoredRun, arm: ArmEntry) -> dict[tuple[str, str | None], float]:
    return {
        (episode.task, answer_mark(attempt.answer)): attempt.score + sum(attempt.held_out.values())
        for episode in run.episodes(arm)
        for attempt in episode.attempts
        if attempt.answer is not None
    }


def solved_across(ours: StoredRun, a: Tally, theirs: StoredRun, b: Tally) -> Metric:
    """Passes that the judge took back are left out only if both sides had theirs graded again."""
    k = fair_k([a, b])
    alike = all("confirmations" in run.manifest.protocol for run in (ours, theirs))
    return solved_metric([a, b], k) if alike else Metric("seq", k)
