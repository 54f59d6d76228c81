"""The plain sentences that follow a report's recommendation."""

import json
from collections.abc import Iterator, Mapping

from feedback_lab.analysis.categories import category_label
from feedback_lab.analysis.schema import ArmFigures, Gain, HeldOut, Report, Reversal, Shipping
from feedback_lab.reports.failures import main_cause
from feedback_lab.reports.figures import gains_or_loses, listed, percent
from feedback_lab.reports.ranking import trials_of_a_race
from feedback_lab.reports.tables import axes_worth_telling
from feedback_lab.support.text import plural
from feedback_lab.types import RECORDED

_MOSTLY = 0.5
_MANY_DESIGNS = 5


def conclusions(report: Report) -> list[str]:
    advice = report["recommendation"]
    parts = [_incomplete, _best, _why_it_fails, _stuck, _axes, _interactions, _regressions, _is_the_gain_real, _models]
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
            f"{_gains(arm['label'], held)} Revisions fixed what the feedback named, so the gain may not carry over to "
            "what you do not check."
        )


def _gains(label: str, held: HeldOut) -> str:
    def moved(side: Gain) -> str:
        return f"from {percent(side['first'])} to {percent(side['last'])} met"

    return (
        f"Under {label}, the requirements that feedback may name went {moved(held['shown'])}. The held-out ones, "
        f"which it never mentions, went {moved(held['held_out'])}."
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
            f"This run is incomplete: {errors:,} of {plural(errors + finished, 'episode')} (one design's attempts at "
            "one task) did not finish. "
            + ("The figures may change when they do." if finished else "There is nothing to conclude yet.")
        )


def _best(report: Report) -> Iterator[str]:
    """With two arms, or a winner, the recommendation has said it all."""
    best, labels = report["best"], _labels(report)
    if not best or best["winner"] or len(labels) == 2 or report["recommendation"]["arm"] != best["leader"]:
        return

    def names(arms: list[str]) -> str:
        return listed([labels[name] for name in arms], most=4)

    beats = f" It is shown to beat {names(best['beaten'])}." if best["beaten"] else ""
    beats += f" Among {len(labels)} designs, only a large lead counts as shown." * (len(labels) > _MANY_DESIGNS)
    yield f"{labels[best['leader']]} is not shown to beat {names(best['contenders'])}.{beats}"


def _why_it_fails(report: Report) -> Iterator[str]:
    if sentence := main_cause(_recommended(report)):
        yield sentence


def _stuck(report: Report) -> Iterator[str]:
    stuck = [arm for arm in report["arms"] if not arm["independent"] and (arm["unchanged"]["low"] or 0) > _MOSTLY]
    if stuck:
        yield (
            f"Under {listed([arm['label'] for arm in stuck], most=3)}, most revisions gave the same answer again. "
            "A history that leaves the old answer out, such as feedback-only, may help."
        )


def _axes(report: Report) -> Iterator[str]:
    for effect in axes_worth_telling(report):
        best, *rest = effect["levels"]
        shared = f", on the {plural(effect['tasks'], 'task')} that every design ran" * bool(trials_of_a_race(report))
        if beaten := [level["level"] for level in rest if level["behind"] and level["behind"]["low"] > 0]:
            average = "On average, the" if len(report["axes"]) > 1 else "The"
            yield f"{average} {effect['axis']} {best['level']} solves more tasks than {listed(beaten)}{shared}."
        else:
            yield f"No {effect['axis']} is shown to be the best on average{shared}: the leader's edge could be chance."


def _interactions(report: Report) -> Iterator[str]:
    advice = report["history"]
    for found in advice["interactions"] if advice else ():
        effects = listed([f"{gains_or_loses(effect)} with {critic}" for critic, effect in found["effects"].items()])
        full = "largest" if advice and advice["stands_in"] else "full"
        yield f"The effect of {found['history']} depends on the critic. Against the {full} history, it {effects}."


def _regressions(report: Report) -> Iterator[str]:
    rated = [arm for arm in report["arms"] if arm["regression"]["of"]]
    designs, floors = (
        _least_to_most([arm["regression"]["value"] or 0 for arm in rated if arm["independent"] == floor])
        for floor in (False, True)
    )
    if designs:
        floor = f" Asking again, with no feedback, broke {floors} by chance alone." if floors else ""
        yield f"Revisions broke {designs} of the requirements that had passed.{floor}"
    yield from judge_noise(report)


def judge_noise(report: Report) -> Iterator[str]:
    if (regrade := report["regrade"]) and regrade["verdicts"]:
        noise = regrade["false_regressions"] / (regrade["satisfied"] or 1)
        yield (
            f"Asked again about {plural(regrade['answers'], 'identical answer')}, the judge flipped "
            f"{regrade['flips']} of {plural(regrade['verdicts'], 'verdict')} "
            f"({percent(regrade['flips'] / regrade['verdicts'])}). That alone makes {percent(noise)} of passing "
            "requirements seem to break."
        )


def _least_to_most(shares: list[float]) -> str:
    return " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares))))) if shares else ""


def _is_the_gain_real(report: Report) -> Iterator[str]:
    arm = _recommended(report)
    if held := arm["held_out"]:
        if not any(held_out_warning(report)):
            yield _gains(arm["label"], held)
    elif (arm["recited"]["value"] or 0) > _MOSTLY and arm["gain"]:
        rival = next((each for each in report["arms"] if each["name"] == report["recommendation"]["runner_up"]), None)
        also = (
            f" ({percent(rival['recited']['value'])} under {rival['label']})"
            if rival and rival["recited"]["of"]
            else ""
        )
        yield (
            f"{percent(arm['recited']['value'])} of the feedback under {arm['label']} quotes a requirement or an "
            f"expected value{also}, so the gain may not carry over to what you do not check. To find out, set "
            "hold_out, which keeps some requirements out of the feedback."
        )


def _models(report: Report) -> Iterator[str]:
    k, ranking = report["protocol"]["k"], report["rankings"]
    if not ranking:
        return
    for found in ranking["reversals"][:3]:
        yield (
            f"With {k} fresh tries (pass@{k}), {found['better_sampler']} beats {found['better_reviser']}. With "
            f"feedback from {ranking['design']} (Seq@{k}), it is the other way round. Both gaps are more than chance. "
            "The select command helps you choose."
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
    lines = [
        "from feedback_lab import Loop",
        f"loop = Loop.load({source}, {name})",
        "outcome = loop.run(task)  # a dict, like a row of your tasks file",
        "print(outcome.passed, outcome.answer)",
    ]
    return {"arm": leader, "title": f"To run {arm['label']} in production:", "code": "\n".join(lines)}
