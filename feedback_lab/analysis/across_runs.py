"""What differs between two runs, which a comparison must never pass over, and what to compare their arms on."""

from collections.abc import Collection

from feedback_lab.analysis.attempts import fair_k
from feedback_lab.analysis.distributions import at_most_heads
from feedback_lab.analysis.metrics import Metric, solved_metric
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally
from feedback_lab.errors import InputError, suggestion
from feedback_lab.store import ArmEntry, Manifest
from feedback_lab.store.manifest import Settings, design_of
from feedback_lab.support.fingerprint import digest

ASPECTS = ("tasks", "verifier", "k", "decoding")

_MARK = "\0"
# A noisy check moves scores both ways. They must move one way more often than this chance allows.
_BY_CHANCE = 0.005


def edited_tasks(one: Manifest, other: Manifest) -> list[str]:
    regraded = set(regraded_tasks(one, other))
    return [task for task, key in one.tasks.items() if other.tasks.get(task, key) != key or task in regraded]


def regraded_tasks(one: Manifest, other: Manifest) -> list[str]:
    """Those with other checks or another reference. Where a run does not say, any edit may be to those."""
    ours, theirs = (one.grading, other.grading) if one.grading and other.grading else (one.tasks, other.tasks)
    return [task for task, key in ours.items() if theirs.get(task, key) != key]


def differences(one: Manifest, a: ArmEntry, other: Manifest, b: ArmEntry) -> dict[str, str]:
    found = {}
    ids = one.tasks.keys() ^ other.tasks.keys()
    edited = edited_tasks(one, other)
    if ids or edited:
        kinds = (("in one run only", sorted(ids)), ("with another prompt, another reference or other checks", edited))
        found["tasks"] = "; ".join(f"{len(t)} {kind} ({', '.join(t[:3])})" for kind, t in kinds if t)
    if one.k != other.k:
        found["k"] = f"K is {one.k} against {other.k}"
    pairs = {
        "verifier": (one.protocol.get("verifier"), other.protocol.get("verifier")),
        "decoding": (_decoding(one, a), _decoding(other, b)),
    }
    return found | {aspect: how for aspect, sides in pairs.items() if (how := _changes(*sides))}


def design_differences(
    one: Manifest, a: ArmEntry, other: Manifest, b: ArmEntry, *, prompts: bool = True
) -> dict[str, str]:
    """What a comparison across runs is there to test, so it is named but never refused."""
    # An imported log, or an early baseline, does not say what the design was.
    if "layout" not in one.protocol or "layout" not in other.protocol:
        return {}
    how = _changes(design_of(one, a), design_of(other, b), ignored=() if prompts else (".prompt",))
    return {"design": how} if how else {}


def _changes(one: object, other: object, ignored: tuple[str, ...] = ()) -> str:
    left, right = _flat(one), _flat(other)
    names = [
        n for n in sorted({*left, *right}) if left.get(n) != right.get(n) and not n.endswith(("endpoint", *ignored))
    ]
    return ", ".join(f"{n} is {left.get(n, 'unset')} against {right.get(n, 'unset')}" for n in names)


def require_comparable(found: dict[str, str], allow: Collection[str]) -> None:
    for aspect in allow:
        if aspect not in ASPECTS:
            raise InputError(f"cannot allow {aspect!r}. {suggestion(aspect, ASPECTS)}")
    if refused := [aspect for aspect in found if aspect not in allow]:
        raise InputError(
            *(f"The runs differ in {aspect}: {found[aspect]}." for aspect in refused),
            f"A difference between the arms could come from that. To compare anyway: --allow {' '.join(refused)}",
        )


def _decoding(manifest: Manifest, arm: ArmEntry) -> Settings | None:
    model = manifest.protocol.get("models", {}).get(arm.model or "")
    return model["decoding"] if model else None


def _flat(value: object, prefix: str = "") -> dict[str, object]:
    if not isinstance(value, dict):
        return {} if value is None else {prefix: value}
    return {n: v for key, item in value.items() for n, v in _flat(item, f"{prefix}.{key}".lstrip(".")).items()}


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
    if moves and at_most_heads(min(sum(moves), len(moves) - sum(moves)), len(moves)) < _BY_CHANCE:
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
