"""The earlier versions of a run directory's arms, named as in `coach:v2`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from feedback_lab.analysis.across_runs import design_differences, differences, edited_tasks, run_differences
from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.decisions import Pairs
from feedback_lab.analysis.metrics import HELD_OUT, solved_metric
from feedback_lab.analysis.schema import VersionFigures
from feedback_lab.analysis.stopping import ALPHA
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.summary import summarise
from feedback_lab.analysis.tally import Tally
from feedback_lab.errors import InputError
from feedback_lab.store import ArmEntry
from feedback_lab.support.arm_names import find_arm, short_names
from feedback_lab.support.text import plural, text_diff
from feedback_lab.types import ArmId

_NAME = re.compile(r"(.+):v(\d{1,9})")


@dataclass(frozen=True)
class Version:
    arm: str
    number: int
    date: str
    prompts: dict[str, str]
    last_run: int
    run: StoredRun
    """With this arm alone."""

    @property
    def name(self) -> str:
        return f"{self.arm}:v{self.number}"

    @property
    def entry(self) -> ArmEntry:
        return self.run.manifest.arms[0]

    def diff_from(self, other: "Version") -> str:
        return prompts_diff(other.prompts, self.prompts, f"of {other.name}", f"of {self.name}")


def prompts_diff(before: Mapping[str, str], after: Mapping[str, str], old: str, new: str) -> str:
    """`old` and `new` follow each part's name in the headings."""
    diffs = (
        text_diff(before.get(part, ""), after.get(part, ""), f"{part} {old}", f"{part} {new}")
        for part in sorted({*before, *after})
    )
    return "\n".join(filter(None, diffs))


def prompts_of(run: StoredRun, arm: str) -> dict[str, str] | None:
    """The text of the arm's templates, if the run kept it."""
    with run.opened() as store:
        versions = store.versions().get(arm, [])
    return next((each["prompts"] for each in versions if run.manifest.run in (each["run"], each["last_run"])), None)


def versions_of(run: StoredRun, arm: str | None = None) -> list[Version]:
    with run.opened() as store:
        stored, found = store.versions(), []
        # The arms of the latest run come first, so that a short name means what it does in the report.
        current = [each for each in run.manifest.arms if each.name in stored]
        names = list(stored) if arm is None else [_arm_named(arm, current, list(stored))]
        for name in names:
            for number, each in enumerate(stored[name], 1):
                manifest = store.manifest(each["run"])
                assert manifest
                alone = replace(manifest, arms=[entry for entry in manifest.arms if entry.name == name])
                found.append(
                    Version(name, number, each["date"], each["prompts"], each["last_run"], replace(run, manifest=alone))
                )
    return found


def best_earlier_version(run: StoredRun, today: Tally) -> tuple[Version, Difference] | None:
    """The one that is furthest ahead of `today`, of those that ran under the same conditions and can ship."""
    current = {arm.name: arm for arm in run.manifest.arms}
    earlier = [
        version
        for version in (versions_of(run) if isinstance(run.source, Path) else ())
        if version.arm in current and version.last_run < run.manifest.run and _is_comparable(version, run)
    ]
    ahead, margin = [], run.manifest.margin
    for version in earlier:
        tally, alpha = version.run.at(today.k).tallies[0], ALPHA / len(earlier)
        measures = solved_metric([tally, today]), HELD_OUT
        found, held_out = (Pairs(margin).compared(tally, today, each, alpha) for each in measures)
        if (
            found
            and (found.difference or 0) > margin
            and not (tally.shown_gold or (held_out and held_out.verdict == "worse"))
        ):
            ahead.append((version, found))
    return max(ahead, key=lambda each: each[1].low or 0, default=None)


def _is_comparable(version: Version, run: StoredRun) -> bool:
    now, then = run.manifest, version.run.manifest
    same_rules = all(now.protocol.get(key) == then.protocol.get(key) for key in ("confirmations", "gold_checks"))
    if not same_rules or then.k < now.k or edited_tasks(now, then):
        return False
    return "verifier" not in run_differences(run, run.tally(version.arm).arm, version.run, version.entry)


def _arm_named(name: str, current: list[ArmEntry], every: list[str]) -> str:
    if not every:
        raise InputError("this directory keeps no versions yet. They are kept from the next run on.")
    try:
        return find_arm(current, name).name
    except InputError:
        return find_arm([ArmId.parse(each) for each in every], name).name


def is_version(run: StoredRun, name: str) -> bool:
    """A model's own name may end like a version's."""
    return bool(_NAME.fullmatch(name)) and not any(arm.name.endswith(name) for arm in run.manifest.arms)


def version_named(run: StoredRun, name: str) -> Version:
    """With no number, the version that the latest run has."""
    arm, number = found.groups() if is_version(run, name) and (found := _NAME.fullmatch(name)) else (name, None)
    versions = versions_of(run, arm)
    if number is None:
        return max(versions, key=lambda each: each.last_run)
    if not 1 <= int(number) <= len(versions):
        raise InputError(
            f"{arm} has {plural(len(versions), 'version')}, from v1. List them with: feedback-lab versions DIR"
        )
    return versions[int(number) - 1]


def version_figures(versions: list[Version]) -> list[VersionFigures]:
    labels = short_names(list({each.arm: each.entry for each in versions}.values()))
    rows: list[VersionFigures] = []
    for before, each in zip([None, *versions], versions, strict=False):
        figures, changes, diff = summarise(each.run.tallies[0], each.arm), {}, ""
        if before and each.number > 1:
            sides = each.run.manifest, each.entry, before.run.manifest, before.entry
            changes, diff = differences(*sides) | design_differences(*sides), each.diff_from(before)
        rows.append(
            {
                "name": f"{labels[each.arm]}:v{each.number}",
                "arm": each.arm,
                "version": each.number,
                "date": each.date,
                "tasks": figures["tasks"],
                "seq": figures["seq"][-1],
                "regression": figures["regression"],
                "changes": changes,
                "prompts": each.prompts,
                "prompt_diff": diff,
            }
        )
    return rows
