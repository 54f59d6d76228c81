"""A baseline's files: what each attempt of an arm scored and cost, without its text.

Each arm has a file, so that branches that change different arms merge into one baseline for each.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import cast

from feedback_lab.errors import InputError
from feedback_lab.store.episodes import OCCASIONAL, occasional_fields
from feedback_lab.store.manifest import ArmEntry, Manifest, RunProtocol
from feedback_lab.store.migrations import BASELINE_FORMAT, read_baseline, require_known
from feedback_lab.support.files.mergeable import FINGERPRINT, write_mergeable
from feedback_lab.types import BASELINE, BASELINE_ENDINGS, Attempt, Episode, JsonObject, Usage

_KEPT = ("passed", "score", "requirements", "held_out")
_OF_EVERY_ARM = ("verifier", "confirmations", "revise_note", "horizon", "layout", "limits")
_LONGEST_ARM_NAME = 40


class DamagedBaseline(InputError):
    pass


@dataclass(frozen=True)
class StoredBaseline:
    manifest: Manifest
    """With one arm, and the experiment's own number of repeats."""
    episodes: Sequence[Episode]
    """Each answer is only a mark, which is enough to know it again."""
    transcripts: Mapping[int, str]
    """A digest of the first so many repeats."""
    prompts: dict[str, str] | None


def is_baseline_of(stem: Path, name: str) -> bool:
    endings = "|".join(map(re.escape, BASELINE_ENDINGS))
    return bool(re.fullmatch(rf"{re.escape(stem.name)}(\.[\w-]+\.{FINGERPRINT})?({endings})", name))


def baseline_files(stem: Path) -> list[Path]:
    return sorted(file for file in stem.parent.glob("*") if is_baseline_of(stem, file.name))


def save_baselines(stem: Path, baselines: Iterable[StoredBaseline]) -> None:
    """They replace all that the test had, once they are all written."""
    written = {_write(stem, each) for each in baselines}
    for file in set(baseline_files(stem)) - written:
        file.unlink()


def _write(stem: Path, baseline: StoredBaseline) -> Path:
    manifest, [arm] = baseline.manifest, baseline.manifest.arms
    header = {
        "format": BASELINE_FORMAT,
        "arm": asdict(replace(arm, stopped_after=None, planned=None)),
        "k": manifest.k,
        "repeats": manifest.repeats,
        "sequential": manifest.sequential,
        "by_trial": manifest.by_trial,
        "protocol": _protocol_of(manifest.protocol, arm),
        "prompts": baseline.prompts,
        "transcripts": list(baseline.transcripts.values()),
    }
    rows: dict[str, JsonObject] = {
        task: {"task": task, "digest": d, "grading": manifest.grading[task], "episodes": {}}
        for task, d in manifest.tasks.items()
    }
    for episode in baseline.episodes:
        rows[episode.task]["episodes"][episode.repeat] = [
            {key: getattr(attempt, key) for key in _KEPT}
            | occasional_fields(attempt)
            | {"answer": attempt.answer}
            | {"usage": {r: astuple(u) for r, u in attempt.usage.items()}}
            for attempt in episode.attempts
        ]
    name = re.sub(r"[^A-Za-z0-9_]+", "-", arm.design)[:_LONGEST_ARM_NAME]
    return write_mergeable(stem.with_name(f"{stem.name}.{name}"), BASELINE, header, rows.values())


def _protocol_of(protocol: RunProtocol, arm: ArmEntry) -> JsonObject:
    """Only what this arm depends on, so that a change to another arm leaves its file alone."""
    named = protocol.get("designs", {}).get(arm.design, {})
    own = {
        "models": arm.model,
        "feedback": named.get("critic", arm.critic),
        "history": named.get("history", arm.history),
        "designs": arm.design,
    }
    every = cast(JsonObject, protocol)
    shared = {key: every[key] for key in _OF_EVERY_ARM if key in every}
    return shared | {key: {name: every[key][name]} for key, name in own.items() if name in every.get(key, ())}


def baselines_in(name: str, content: bytes) -> list[StoredBaseline]:
    try:
        return [_read(name, *file) for file in read_baseline(name, content)]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise DamagedBaseline(
            f"{name} is damaged ({error}). Restore it, or accept a new one: --feedback-accept."
        ) from error


def _read(name: str, header: JsonObject, *rows: JsonObject) -> StoredBaseline:
    require_known(name, header["format"], BASELINE_FORMAT)
    arm = ArmEntry(**header["arm"])
    transcripts = {size: each for size, each in enumerate(header["transcripts"], 1) if each}
    tasks = dict(sorted((row["task"], row["digest"]) for row in rows))
    episodes = [
        Episode(arm.name, row["task"], int(repeat), [_attempt(each) for each in attempts])
        for row in rows
        for repeat, attempts in row["episodes"].items()
    ]
    if len(episodes) < len(tasks) * max(transcripts):
        arm = replace(arm, planned=sorted((each.task, each.repeat) for each in episodes))
    settings = {key: header[key] for key in ("k", "repeats", "sequential", "by_trial", "protocol")}
    grading = {row["task"]: row["grading"] for row in rows if "grading" in row}
    return StoredBaseline(
        Manifest(tasks=tasks, arms=[arm], grading=grading, **settings), episodes, transcripts, header["prompts"]
    )


def _attempt(stored: JsonObject) -> Attempt:
    usage = {role: Usage(*numbers) for role, numbers in stored.get("usage", {}).items()}
    plain = {key: stored[key] for key in (*_KEPT, "answer", *OCCASIONAL) if key in stored}
    return Attempt(**plain, usage=usage, critical=tuple(stored.get("critical", ())))
