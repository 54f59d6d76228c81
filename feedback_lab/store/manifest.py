"""What a run set out to do. Reports read only the episodes that it names."""

import json
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NotRequired, Required, Self, TypedDict, cast

from feedback_lab.models.model import ModelDescription
from feedback_lab.support.secrets import without_secrets
from feedback_lab.types import MARGIN, ArmId, JsonObject

Settings = dict[str, object]


class TaskFacts(TypedDict, total=False):
    """Also holds the keys by which the tasks were chosen, such as `sample`."""

    source: Required[str]
    count: Required[int]
    flagged: dict[str, str]
    keep_flagged: bool
    hold_out: float


class VerifierFacts(TypedDict):
    """Also holds the settings of each other kind of check that has some."""

    checks: list[str]
    rule: str | None
    tests: NotRequired[Settings]
    judge: NotRequired[Settings]


class RunProtocol(TypedDict, total=False):
    """The conditions of a run. An imported log records only `imported`, `tasks`, `k` and `repeats`."""

    imported: str
    experiment: str
    tasks: Required[TaskFacts]
    verifier: VerifierFacts
    sandbox: str | None
    feedback: dict[str, Settings]
    history: dict[str, Settings]
    models: dict[str, ModelDescription]
    repeats: Required[int]
    max_repeats: int
    seed: int
    k: Required[int]
    horizon: bool
    layout: str
    revise_note: str
    limits: dict[str, float]
    designs: dict[str, Settings]
    first_answers: str
    gold_checks: dict[str, int]
    """The requirements that need the right answer and also decide a pass, each with its number of tasks."""
    gold_keys: list[str]
    """The columns, or keys of the metadata, that are taken to hold the right answer."""
    confirmations: int
    file: str | None
    sequential: bool


class Regrade(TypedDict):
    """What changed when the judge was asked again about the same answers."""

    answers: int
    errors: int
    pass_flips: int
    verdicts: int
    flips: int
    satisfied: int
    false_regressions: int


@dataclass(frozen=True)
class ArmEntry(ArmId):
    stopped_after: int | None = None
    """How many tasks count, when a sequential test ended the arm early. In a run `by_trial`, how many trials."""
    planned: list[tuple[str, int]] | None = None
    """Each task and repeat of an imported arm, which need not have run every task."""


@dataclass(frozen=True)
class Manifest:
    k: int
    repeats: int
    tasks: dict[str, str]
    """A digest of each task by id, in running order."""
    arms: list[ArmEntry]
    protocol: RunProtocol
    warnings: list[str] = field(default_factory=list)
    sequential: bool = False
    imported: bool = False
    stopped: str | None = None
    regrade: Regrade | None = None
    run: int = 0
    """Which run in the directory this is. Its episodes are its own, so an edit can never show old ones."""
    fair_sample: bool = False
    """If the run was cut short, the trials that count were chosen without regard to their results."""
    by_trial: bool = False
    """The sequential test went round the tasks, up to `repeats` times, and looked after every trial."""
    looks: dict[str, list[str]] = field(default_factory=dict)
    """For each arm, a name for each look at it as the run grew, up to this one."""
    margin: float = MARGIN
    """What the sequential test counted as a tie."""
    experiment_path: str | None = None
    """From the run directory to the experiment file."""
    copies: dict[str, str] = field(default_factory=dict)
    """For each task that repeats an earlier one, that one's id."""
    one_pattern: bool = False
    """All the tasks are one problem, with other details."""
    grading: dict[str, str] = field(default_factory=dict)
    """By task, a digest of all that decides a verdict: its checks with the values that they use, and its reference."""

    def planned(self, arm: ArmEntry) -> list[tuple[str, int]]:
        if arm.planned is not None:
            return [(task, repeat) for task, repeat in arm.planned]
        if self.by_trial:
            rounds = ((task, repeat) for repeat in range(1, self.repeats + 1) for task in self.tasks)
            return list(islice(rounds, arm.stopped_after))
        tasks = list(self.tasks)[: arm.stopped_after]
        return [(task, repeat) for task in tasks for repeat in range(1, self.repeats + 1)]

    def as_json(self) -> JsonObject:
        return {**vars(self), "arms": [dict(vars(arm)) for arm in self.arms]}

    @classmethod
    def from_json(cls, data: JsonObject) -> Self:
        # An earlier release may have stored a secret.
        protocol = protocol_without_secrets(data["protocol"])
        return replace(cls(**data), arms=[ArmEntry(**arm) for arm in data["arms"]], protocol=protocol)


class ArmVersion(TypedDict):
    """What a run directory remembers of a version of an arm."""

    key: str
    """It changes with any edit to the arm."""
    date: str
    prompts: dict[str, str]
    """The text of the critic's and the history's templates."""
    last_run: int
    finished: int
    run: int
    """The run whose episodes stand for this version. They are never deleted, and its manifest is kept as a note."""


Versions = dict[str, list[ArmVersion]]
"""By arm, from version 1 on."""


def design_of(manifest: Manifest, arm: ArmId) -> Settings:
    """The parts of the protocol that make this arm what it is."""
    protocol = manifest.protocol
    model = protocol.get("models", {}).get(arm.model or "")
    named = protocol.get("designs", {}).get(arm.design, {})
    settings: Settings = {**protocol, **named}
    return {
        "model": model and model["id"],
        "critic": protocol.get("feedback", {}).get(str(named.get("critic", arm.critic))),
        "history": protocol.get("history", {}).get(str(named.get("history", arm.history))),
        **{
            key: json.dumps(settings[key], ensure_ascii=False)
            for key in ("revise_note", "horizon", "layout", "system", "limits")
            if key in settings
        },
    }


def protocol_without_secrets(protocol: RunProtocol) -> RunProtocol:
    settings = {key: value for key, value in protocol.items() if key in ("verifier", "feedback", "history", "models")}
    return cast(RunProtocol, {**protocol, **without_secrets(settings)})
