"""Committed baselines: what each attempt of an arm scored and cost, without its text.

Format 2 has a file for each arm, so that branches that change different arms merge into one baseline for each.
Format 1 has one file for all arms: a header line, then a line for each attempt.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import cast

from feedback_lab.analysis.across_runs import answer_mark
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.versions import prompts_of
from feedback_lab.errors import InputError
from feedback_lab.pytest_plugin.files import BASELINE, BASELINE_OF_FORMAT_1
from feedback_lab.results.gates.sampling import GatedRun
from feedback_lab.store import ArmEntry, Manifest
from feedback_lab.store.episodes import occasional_fields
from feedback_lab.store.in_memory import MemoryStore
from feedback_lab.store.manifest import RunProtocol
from feedback_lab.store.versions import ArmVersion
from feedback_lab.support.files.mergeable import FINGERPRINT, read_mergeable, write_mergeable
from feedback_lab.support.fingerprint import digest
from feedback_lab.types import Attempt, Episode, JsonObject, Usage

FORMAT = 2

_KEPT = ("passed", "score", "requirements", "held_out")
_LONGEST_ARM_NAME = 40


class DamagedBaseline(InputError):
    pass


@dataclass(frozen=True)
class Baseline:
    run: GatedRun
    """With one arm. Its `most_repeats` are those that were sampled when it was accepted."""
    transcripts: Mapping[int, str]

    @property
    def arm(self) -> ArmEntry:
        return self.run.manifest.arms[0]


def transcript_digests(run: StoredRun, arm: ArmEntry) -> dict[int, str]:
    """For the first so many repeats. Baselines store them, so a change needs a migration."""
    episodes = [
        (e.repeat, digest([e.task, e.repeat, [[a.prompt, a.answer, a.passed, a.requirements] for a in e.attempts]]))
        for e in run.episodes(arm, prompts=True)
    ]
    sizes = range(1, run.manifest.repeats + 1)
    return {size: digest(sorted(each for repeat, each in episodes if repeat <= size)) for size in sizes}


def is_baseline_of(stem: Path, name: str) -> bool:
    ending = rf"{re.escape(BASELINE_OF_FORMAT_1)}|\.[\w-]+\.{FINGERPRINT}{re.escape(BASELINE)}"
    return bool(re.fullmatch(rf"{re.escape(stem.name)}(?:{ending})", name))


def files_of(stem: Path) -> list[Path]:
    return sorted(file for file in stem.parent.glob("*") if is_baseline_of(stem, file.name))


def write_baselines(stem: Path, run: StoredRun, first_repeats: int) -> None:
    """They replace all that the test had. `first_repeats` is the experiment's own number."""
    written = {_write(stem, run, arm, first_repeats) for arm in run.manifest.arms}
    for file in set(files_of(stem)) - written:
        file.unlink()


def _write(stem: Path, run: StoredRun, arm: ArmEntry, first_repeats: int) -> Path:
    manifest = run.manifest
    header = {
        "format": FORMAT,
        "arm": asdict(replace(arm, stopped_after=None, planned=None)),
        "k": manifest.k,
        "repeats": first_repeats,
        "sequential": manifest.sequential,
        "by_trial": manifest.by_trial,
        "protocol": _protocol_of(manifest.protocol, arm),
        "prompts": prompts_of(run, arm.name),
        "transcripts": list(transcript_digests(run, arm).values()),
    }
    rows: dict[str, JsonObject] = {
        task: {"task": task, "digest": d, "grading": manifest.grading[task], "episodes": {}}
        for task, d in manifest.tasks.items()
    }
    for episode in run.episodes(arm):
        rows[episode.task]["episodes"][episode.repeat] = [
            {key: getattr(attempt, key) for key in _KEPT}
            | occasional_fields(attempt)
            | {"answer": answer_mark(attempt.answer)}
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
    shared = {
        key: every[key] for key in ("verifier", "confirmations", "revise_note", "horizon", "layout") if key in every
    }
    return shared | {key: {name: every[key][name]} for key, name in own.items() if name in every.get(key, ())}


def read_baselines(files: Mapping[str, bytes]) -> dict[str, list[Baseline]]:
    """Takes each file by the name to give in an error. An arm has several only after a merge."""
    found: dict[str, dict[str, Baseline]] = {}
    for name, content in files.items():
        try:
            for baseline in (
                _read_format_1(name, content) if name.endswith(BASELINE_OF_FORMAT_1) else [_read(name, content)]
            ):
                found.setdefault(baseline.arm.name, {})[digest([*baseline.transcripts.values()])] = baseline
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise DamagedBaseline(
                f"{name} is damaged ({error}). Restore it, or accept a new one: --feedback-accept."
            ) from error
    return {arm: list(each.values()) for arm, each in found.items()}


def _require_known(name: str, version: object) -> None:
    if version not in range(1, FORMAT + 1):
        raise InputError(f"{name} has format {version}, from a newer feedback-lab. Upgrade to read it.")


def _read(name: str, content: bytes) -> Baseline:
    header, *rows = read_mergeable(content)
    _require_known(name, header["format"])
    arm, transcripts = ArmEntry(**header["arm"]), dict(enumerate(header["transcripts"], 1))
    tasks = dict(sorted((row["task"], row["digest"]) for row in rows))
    episodes = [
        Episode(arm.name, row["task"], int(repeat), [_attempt(each) for each in attempts])
        for row in rows
        for repeat, attempts in row["episodes"].items()
    ]
    if len(episodes) < len(tasks) * len(transcripts):
        arm = replace(arm, planned=sorted((each.task, each.repeat) for each in episodes))
    settings = {key: header[key] for key in ("k", "repeats", "sequential", "by_trial", "protocol")}
    grading = {row["task"]: row["grading"] for row in rows if "grading" in row}
    return _baseline(
        Manifest(tasks=tasks, arms=[arm], grading=grading, **settings), episodes, transcripts, header["prompts"]
    )


def _read_format_1(name: str, content: bytes) -> Iterator[Baseline]:
    header, *lines = map(json.loads, filter(str.strip, content.decode("utf-8-sig").split("\n")))
    _require_known(name, header.pop("format"))
    transcripts = header.pop("transcripts")
    manifest = Manifest.from_json(header)
    attempts: dict[str, dict[tuple[str, int], list[Attempt]]] = {
        arm.name: {trial: [] for trial in manifest.planned(arm)} for arm in manifest.arms
    }
    for line in lines:
        attempts[line["arm"]][line["task"], line["repeat"]].append(_attempt(line))
    for arm in manifest.arms:
        episodes = [Episode(arm.name, *trial, made) for trial, made in attempts[arm.name].items()]
        yield _baseline(replace(manifest, arms=[arm]), episodes, {manifest.repeats: transcripts[arm.name]}, None)


def _attempt(stored: JsonObject) -> Attempt:
    usage = {role: Usage(*numbers) for role, numbers in stored.get("usage", {}).items()}
    return Attempt(
        stored["passed"],
        stored["score"],
        stored["requirements"],
        answer=stored.get("answer"),
        held_out=stored.get("held_out", {}),
        usage=usage,
        critical=tuple(stored.get("critical", ())),
        revises=stored.get("revises"),
        confirmed=stored.get("confirmed"),
        second_score=stored.get("second_score"),
    )


def _baseline(
    manifest: Manifest, episodes: Sequence[Episode], transcripts: dict[int, str], prompts: dict[str, str] | None
) -> Baseline:
    store = MemoryStore()
    store.save_episodes(manifest, episodes)
    if prompts is not None:
        version = ArmVersion(key="", date="", prompts=prompts, last_run=0, finished=len(episodes), run=0)
        store.save_versions({manifest.arms[0].name: [version]}, manifest)
    return Baseline(GatedRun(store, manifest, Usage(), most_repeats=max(transcripts)), transcripts)
