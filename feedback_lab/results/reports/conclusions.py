"""The plain sentences that end a report."""

import json
from collections.abc import Iterator, Mapping

from feedback_lab.results.analysis.categories import category_label
from feedback_lab.results.analysis.intervals import ALPHA
from feedback_lab.results.reports.figures import listed, percent, points
from feedback_lab.results.schema import ArmFigures, Report, Reversal, Shipping
from feedback_lab.support.text import plural
from feedback_lab.types import RECORDED

_MOSTLY = 0.5


def conclusions(report: Report) -> list[str]:
    parts = (_incomplete, _best, _axes, _history, _regressions, _is_the_gain_real, _models)
    return [sentence for part in parts for sentence in part(report)]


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


def _leader(report: Report) -> ArmFigures:
    best = report["best"]
    return next(arm for arm in report["arms"] if arm["name"] == best["leader"]) if best else report["arms"][0]


def _incomplete(report: Report) -> Iterator[str]:
    if not report["complete"]:
        errors, finished = (sum(arm[key] for arm in report["arms"]) for key in ("errors", "episodes"))
        yield (
            f"This run is incomplete: {errors:,} of {plural(errors + finished, 'episode')} did not finish. "
            + ("What follows rests on the rest, and may change." if finished else "There is nothing to conclude yet.")
        )


def _best(report: Report) -> Iterator[str]:
    best, labels, metric = report["best"], _labels(report), f"Seq@{report['protocol']['k']}"
    if not best:
        return
    arm = _leader(report)
    final = arm["seq"][-1]
    value = f"{percent(final['at_least'])} to {percent(final['at_most'])}" if arm["errors"] else percent(best["value"])
    leader = f"{labels[best['leader']]} ({metric} {value})"
    corrected = ", even allowing for the number of arms compared" if len(labels) > 2 else ""
    if best["winner"]:
        yield f"{leader} is the best design: it beats every other{corrected}."
        return
    if report["complete"] and not any(arm["seq"] and arm["seq"][-1]["value"] for arm in report["arms"]):
        yield "No design solved any task. Compare them with --metric score or repair, or use easier tasks."
        return
    rivals = [each for each in best["comparisons"] if each["b"] in best["contenders"]]
    contenders = listed([labels[name] for name in best["contenders"]], most=4)
    if not report["complete"]:
        yield f"So far the safest choice is {leader}. It is not yet shown to beat {contenders}."
    elif not best["beaten"] and all(each["difference"] == 0 for each in rivals) and rivals:
        yield f"No design leads: all tie at {metric} {value}."
    else:
        yield f"{leader} is in the lead. Its lead over {contenders} could be chance."
    details = []
    if alone := [labels[each["b"]] for each in rivals if (each["difference"] or 0) > 0 and (each["p"] or 0) < ALPHA]:
        details.append(f"In a single, planned comparison it would beat {listed(alone, most=4)}.")
    if best["beaten"]:
        details.append(f"It beats {listed([labels[name] for name in best['beaten']], most=4)}.")
    if equivalent := [labels[each["b"]] for each in rivals if each["verdict"] == "equivalent"]:
        details.append(f"It is within {rivals[0]['margin'] * 100:g} points of {listed(equivalent)}.")
    if report["complete"] and (open_ := [each for each in rivals if each["more_tasks"]]):
        nearest = min(open_, key=lambda each: each["more_tasks"] or 0)
        more = plural(nearest["more_tasks"] or 0, "more task")
        details.append(f"About {more} like these would settle it against {labels[nearest['b']]}.")
    if details:
        yield " ".join(details)


def _axes(report: Report) -> Iterator[str]:
    # With two designs, the sentence on the best one has said it all.
    for effect in report["axes"] if sum(not arm["independent"] for arm in report["arms"]) > 2 else ():
        best, *rest = effect["levels"]
        figures = ", ".join(f"{level['level']} {percent(level['value'])}" for level in effect["levels"])
        clear = [
            f"{level['level']} by {gap['value'] * 100:.1f} points ({points(gap['low'])} to {points(gap['high'])})"
            for level in rest
            if (gap := level["behind"]) and gap["low"] > 0
        ]
        verdict = f"{best['level']} beats {listed(clear)}." if clear else "The differences could be chance."
        averaged = ", averaged over the other axes" if len(report["axes"]) > 1 else ""
        averaged += "" if report["complete"] else f", on the {plural(effect['tasks'], 'task')} that finished"
        yield f"By {effect['axis']}{averaged}: {figures}. {verdict}"


def _history(report: Report) -> Iterator[str]:
    if not (advice := report["history"]):
        return
    full, margin = _labels(report)[advice["full"]], f"{advice['margin'] * 100:g} points"
    under = f" (as in {full})" if full != "full" else ""
    cheaper = [option for option in advice["options"] if option["share_saved"] > 0]
    if not cheaper:
        yield f"No history is cheaper than full{under} here, once any summaries and prompt caching are counted."
        return
    safe = [option for option in cheaper if option["no_worse"]]
    option = safe[0] if safe else max(cheaper, key=lambda option: option["comparison"]["low"] or 0)
    tokens, unit = option["tokens_saved"], "cost" if option["unit"] == "cost" else "tokens"
    change = f"{abs(tokens):,.0f} {'fewer' if tokens >= 0 else 'more'} tokens an episode"
    caching = "" if unit == "cost" else ", before any prompt caching, which favours a full history"
    saving = f"{percent(option['share_saved'])} of the {unit} ({change}){caching}"
    if safe:
        yield (
            f"{option['history']} is the cheapest history that is no worse than full{under}, within {margin}. "
            f"It saves {saving}."
        )
        return
    gap = option["comparison"]
    outlook = (
        f" About {plural(option['more_tasks'], 'more task')} could show it is safe." if option["more_tasks"] else ""
    )
    yield (
        f"Keep the full history{under} for now. {option['history']} would save {saving}, but may lose as much as "
        f"{-(gap['low'] or 0) * 100:.0f} points (measured: {points(gap['difference'] or 0)}).{outlook}"
    )


def _regressions(report: Report) -> Iterator[str]:
    rated = [arm for arm in report["arms"] if arm["regression"]["of"]]
    designs, floors = (
        _span([arm["regression"]["value"] or 0 for arm in rated if arm["independent"] == floor])
        for floor in (False, True)
    )
    if designs:
        floor = f", against {floors} for resampling alone" if floors else ""
        yield f"Revisions broke {designs} of the requirements that had passed{floor}."
    if (regrade := report["regrade"]) and regrade["verdicts"]:
        noise = regrade["false_regressions"] / (regrade["satisfied"] or 1)
        yield (
            f"Asked again about {plural(regrade['answers'], 'identical answer')}, the judge flipped "
            f"{regrade['flips']} of {plural(regrade['verdicts'], 'verdict')} "
            f"({percent(regrade['flips'] / regrade['verdicts'])}). That alone is a regression rate of {percent(noise)}."
        )


def _span(shares: list[float]) -> str:
    return " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares))))) if shares else ""


def _is_the_gain_real(report: Report) -> Iterator[str]:
    arm = _leader(report)
    if held := arm["held_out"]:
        gain = held["held_out"]["gain"]
        yield (
            f"Under {arm['label']}, shown requirements moved {points(held['shown']['gain']['value'])} points and "
            f"held-out ones {points(gain['value'])} ({points(gain['low'])} to {points(gain['high'])})."
        )
    elif (arm["recited"]["value"] or 0) > _MOSTLY and arm["gain"]:
        yield (
            f"{percent(arm['recited']['value'])} of the feedback under {arm['label']} recites a requirement or an "
            "expected value, so its gain may not carry over to what is not checked. Set hold_out to find out."
        )


def _models(report: Report) -> Iterator[str]:
    if ranking := report["rankings"]:
        k = report["protocol"]["k"]
        by_pass, by_seq = (
            listed([row["model"] for row in ranking["models"] if row[key] == max(r[key] for r in ranking["models"])])
            for key in ("pass", "seq")
        )
        if by_pass != by_seq:
            yield (
                f"pass@{k} puts {by_pass} first, but Seq@{k} under {ranking['design']} puts {by_seq} first. "
                "The select command weighs the choice."
            )


def how_to_ship(report: Report) -> Shipping | None:
    protocol, arm = report["protocol"], _leader(report)
    leader = arm["name"]
    # An imported run, or one that an earlier release stored, does not say where its experiment is.
    if "file" not in protocol or leader == RECORDED or not (report["complete"] and arm["seq"][-1]["value"]):
        return None
    source = json.dumps(protocol["file"], ensure_ascii=False) if protocol["file"] else "experiment"
    # The whole name, since a run of only some arms has labels that may fit others in the experiment.
    name = json.dumps(leader, ensure_ascii=False)
    lines = ["from feedback_lab import Loop", f"loop = Loop.load({source}, {name})", "answer = loop.run(task).answer"]
    return {"arm": leader, "title": f"To run {arm['label']} in production:", "code": "\n".join(lines)}
