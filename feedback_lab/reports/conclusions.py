"""The plain sentences that follow a report's recommendation."""

import json
from collections.abc import Iterator, Mapping

from feedback_lab.analysis.categories import category_label
from feedback_lab.analysis.schema import ArmFigures, HeldOut, Report, Reversal, Shipping
from feedback_lab.reports.failures import main_cause
from feedback_lab.reports.figures import listed, percent, points, span
from feedback_lab.support.text import plural
from feedback_lab.types import RECORDED

_MOSTLY = 0.5


def conclusions(report: Report) -> list[str]:
    advice = report["recommendation"]
    parts = (_incomplete, _best, _why_it_fails, _axes, _interactions, _regressions, _is_the_gain_real, _models)
    return [advice["text"], *advice["notes"], *(sentence for part in parts for sentence in part(report))]


def further_conclusions(report: Report) -> list[str]:
    """Those that are not part of the recommendation."""
    return report["conclusions"][1 + len(report["recommendation"]["notes"]) :]


def held_out_warning(report: Report) -> Iterator[str]:
    arm = _recommended(report)
    if not (held := arm["held_out"]):
        return
    shown, hidden = held["shown"]["gain"], held["held_out"]["gain"]
    if hidden["high"] < shown["low"] and hidden["value"] < shown["value"] / 2:
        yield (
            f"The gain may not carry over to what you do not check. {_gains(arm['label'], held)} The actor may be "
            "fixing only what the feedback names."
        )


def _gains(label: str, held: HeldOut) -> str:
    gain = held["held_out"]["gain"]
    return (
        f"Under {label}, shown requirements moved {points(held['shown']['gain']['value'])} points and "
        f"held-out ones {points(gain['value'])} ({span(gain['low'], gain['high'])})."
    )


def reversal_sentence(reversal: Reversal, key: str, labels: Mapping[str, str]) -> str:
    ahead, other = (labels.get(name, name) for name in (reversal["ahead_overall"], reversal["ahead_here"]))
    found = reversal["comparison"]
    return (
        f"{ahead} is ahead overall, but loses to {other} on {found['metric']} where {key} is "
        f"{category_label(reversal['value'])} ({plural(found['tasks'], 'task')}). That is more than chance would "
        f"explain."
    )


def _labels(report: Report) -> dict[str, str]:
    return {arm["name"]: arm["label"] for arm in report["arms"]}


def _recommended(report: Report) -> ArmFigures:
    """Or the best of today's, if the recommendation is an earlier version."""
    arms, advice = {arm["name"]: arm for arm in report["arms"]}, report["recommendation"]
    return arms.get(advice["arm"] or "") or arms.get(advice["runner_up"] or "") or report["arms"][0]


def _incomplete(report: Report) -> Iterator[str]:
    if not report["complete"]:
        errors, finished = (sum(arm[key] for arm in report["arms"]) for key in ("errors", "episodes"))
        yield (
            f"This run is incomplete: {errors:,} of {plural(errors + finished, 'episode')} did not finish. "
            + ("What follows rests on the rest, and may change." if finished else "There is nothing to conclude yet.")
        )


def _best(report: Report) -> Iterator[str]:
    """With two arms, or a winner, the recommendation has said it all."""
    best, labels = report["best"], _labels(report)
    if not best or best["winner"] or len(labels) == 2 or report["recommendation"]["arm"] != best["leader"]:
        return

    def names(arms: list[str]) -> str:
        return listed([labels[name] for name in arms], most=4)

    beats = f" It beats {names(best['beaten'])}." if best["beaten"] else ""
    yield f"{labels[best['leader']]} is not shown to beat {names(best['contenders'])}.{beats}"


def _why_it_fails(report: Report) -> Iterator[str]:
    if sentence := main_cause(_recommended(report)):
        yield sentence


def _axes(report: Report) -> Iterator[str]:
    # With two designs, the recommendation has said it all.
    for effect in report["axes"] if sum(not arm["independent"] for arm in report["arms"]) > 2 else ():
        # An average over critics could contradict what was said of each history under the recommended one.
        if effect["axis"] == "history" and report["history"]:
            continue
        best, *rest = effect["levels"]
        figures = ", ".join(f"{level['level']} {percent(level['value'])}" for level in effect["levels"])
        clear = [
            f"{level['level']} by {gap['value'] * 100:.1f} points ({span(gap['low'], gap['high'])})"
            for level in rest
            if (gap := level["behind"]) and gap["low"] > 0
        ]
        verdict = f"{best['level']} beats {listed(clear)}." if clear else "The differences could be chance."
        averaged = ", averaged over the other axes" if len(report["axes"]) > 1 else ""
        if not report["complete"]:
            averaged += f", on the {plural(effect['tasks'], 'task')} that finished"
        elif effect["tasks"] < max(arm["tasks"] for arm in report["arms"]):
            averaged += f", on the {plural(effect['tasks'], 'task')} that every design ran"
        yield f"By {effect['axis']}{averaged}: {figures}. {verdict}"


def _interactions(report: Report) -> Iterator[str]:
    advice = report["history"]
    for found in advice["interactions"] if advice else ():
        effects = listed([f"{points(effect)} points under {critic}" for critic, effect in found["effects"].items()])
        full = "largest" if advice and advice["stands_in"] else "full"
        yield f"What {found['history']} does depends on the critic. Against the {full} history it is {effects}."


def _regressions(report: Report) -> Iterator[str]:
    rated = [arm for arm in report["arms"] if arm["regression"]["of"]]
    designs, floors = (
        _least_to_most([arm["regression"]["value"] or 0 for arm in rated if arm["independent"] == floor])
        for floor in (False, True)
    )
    if designs:
        floor = f", against {floors} for resampling alone" if floors else ""
        yield f"Revisions broke {designs} of the requirements that had passed{floor}."
    yield from judge_noise(report)


def judge_noise(report: Report) -> Iterator[str]:
    if (regrade := report["regrade"]) and regrade["verdicts"]:
        noise = regrade["false_regressions"] / (regrade["satisfied"] or 1)
        yield (
            f"Asked again about {plural(regrade['answers'], 'identical answer')}, the judge flipped "
            f"{regrade['flips']} of {plural(regrade['verdicts'], 'verdict')} "
            f"({percent(regrade['flips'] / regrade['verdicts'])}). That alone is a regression rate of {percent(noise)}."
        )


def _least_to_most(shares: list[float]) -> str:
    return " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares))))) if shares else ""


def _is_the_gain_real(report: Report) -> Iterator[str]:
    arm = _recommended(report)
    if held := arm["held_out"]:
        if not any(held_out_warning(report)):
            yield _gains(arm["label"], held)
    elif (arm["recited"]["value"] or 0) > _MOSTLY and arm["gain"]:
        yield (
            f"{percent(arm['recited']['value'])} of the feedback under {arm['label']} recites a requirement or an "
            "expected value, so its gain may not carry over to what is not checked. Set hold_out to find out."
        )


def _models(report: Report) -> Iterator[str]:
    k, ranking = report["protocol"]["k"], report["rankings"]
    if not ranking:
        return
    for found in ranking["reversals"][:3]:
        yield (
            f"pass@{k} puts {found['better_sampler']} ahead of {found['better_reviser']}, but Seq@{k} under "
            f"{ranking['design']} reverses them. Both gaps are more than chance. The select command weighs the choice."
        )


def how_to_ship(report: Report, file: str) -> Shipping | None:
    protocol, arm = report["protocol"], _recommended(report)
    leader = arm["name"]
    # An imported run, or one that an earlier release stored, does not say where its experiment is.
    fit = report["complete"] and report["recommendation"]["production"] and report["recommendation"]["arm"] == leader
    if "file" not in protocol or leader == RECORDED or not fit:
        return None
    source = json.dumps(file, ensure_ascii=False) if protocol["file"] else "experiment"
    # The whole name, since a run of only some arms has labels that may fit others in the experiment.
    name = json.dumps(leader, ensure_ascii=False)
    lines = ["from feedback_lab import Loop", f"loop = Loop.load({source}, {name})", "answer = loop.run(task).answer"]
    return {"arm": leader, "title": f"To run {arm['label']} in production:", "code": "\n".join(lines)}
