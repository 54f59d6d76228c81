"""A committed baseline: a header line, then the attempt log without its text."""

import json
from dataclasses import asdict
from pathlib import Path

from feedback_lab.calls.store import ArmEntry, Manifest, Store
from feedback_lab.errors import InputError
from feedback_lab.results.stored_run import StoredRun
from feedback_lab.support.files.writing import replace_text
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Attempt, Episode, Usage

FORMAT = 1

_KEPT = ("passed", "score", "requirements")


def transcript_digest(run: StoredRun, arm: ArmEntry) -> str:
    """Equal only if the loop did exactly the same. Baselines store it, so a change needs a migration."""
    episodes = (
        digest([each.task, each.repeat, [[a.prompt, a.answer, a.passed, a.requirements] for a in each.attempts]])
        for each in run.episodes(arm, prompts=True)
    )
    return digest(sorted(episodes))


def write_baseline(path: Path, run: StoredRun) -> None:
    manifest = run.manifest
    header = {
        "format": FORMAT,
        "k": manifest.k,
        "repeats": manifest.repeats,
        "arms": [asdict(arm) for arm in manifest.arms],
        "transcripts": {arm.name: transcript_digest(run, arm) for arm in manifest.arms},
        "protocol": {key: value for key, value in manifest.protocol.items() if key in ("verifier", "models")},
        "sequential": manifest.sequential,
        "tasks": manifest.tasks,
    }
    attempts = (
        {"arm": arm.name, "task": episode.task, "repeat": episode.repeat, "attempt": number}
        | {key: getattr(attempt, key) for key in _KEPT}
        for arm in manifest.arms
        for episode in run.episodes(arm)
        for number, attempt in enumerate(episode.attempts, 1)
    )
    replace_text(path, "".join(f"{json.dumps(line)}\n" for line in (header, *attempts)))


def read_baseline(path: Path) -> tuple[StoredRun, dict[str, str]]:
    """The accepted run, and the digest of each arm's transcripts."""
    try:
        header, *lines = map(json.loads, filter(str.strip, path.read_text(encoding="utf-8-sig").split("\n")))
        if (version := header.pop("format")) != FORMAT:
            raise InputError(f"{path} has format {version}, from a newer feedback-lab. Upgrade to read it.")
        transcripts = header.pop("transcripts")
        manifest = Manifest.from_json(header)
        attempts: dict[tuple[str, str, int], list[Attempt]] = {
            (arm.name, *trial): [] for arm in manifest.arms for trial in manifest.planned(arm)
        }
        for line in lines:
            attempts[line["arm"], line["task"], line["repeat"]].append(Attempt(*(line[key] for key in _KEPT)))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({error}). Restore it, or accept a new one: --feedback-update.") from error
    store = Store()
    store.save_episodes(manifest, (Episode(*trial, made) for trial, made in attempts.items()))
    return StoredRun(store, manifest, Usage()), transcripts
