"""What every report opens with: what to ship, how sure that is, and what to do next."""

import math
from collections.abc import Iterator, Mapping

from feedback_lab.results.analysis.choice import Choice, cost_ratio, enough_attempts
from feedback_lab.results.analysis.comparison import Difference
from feedback_lab.results.analysis.decisions import success
from feedback_lab.results.analysis.metrics import Metric, Paired, planned_tasks, range_if_finished
from feedback_lab.results.analysis.tally import Tally
from feedback_lab.results.reports.comparisons import look_sentence, other_scope_sentence
from feedback_lab.results.reports.figures import cost_words, in_points, listed, percent, points, whole_percent
from feedback_lab.results.reports.next_step import NextStep, to_finish, to_settle
from feedback_lab.results.schema import Attempts, HistoryAdvice, HistoryOption, Recommendation
from feedback_lab.results.stored_run import StoredRun
from feedback_lab.support.text import plural
from feedback_lab.types import MARGIN, RECORDED

MOST_WORDS = 60


def recommend(run: StoredRun, choice: Choice | None, history: HistoryAdvice | None) -> Recommendation:
    found = choice.against(choice.runner_up) if choice else None
    step = _next_step(run, choice)
    attempts = enough_attempts(choice.arm) if choice else None
    notes: list[str] = []
    if choice and found:
        notes += filter(None, [other_scope_sentence(found), look_sentence(found), _asking_again(run, choice)])
    notes += [*_set_aside(run, choice), *_histories(history, run), *_attempts(attempts, run)] if choice else []
    return {
        "arm": choice.arm.name if choice else None,
        "runner_up": choice.runner_up.name if choice and choice.runner_up else None,
        "certainty": choice.certainty if choice else "unsettled",
        "scope": found.scope if found else "tasks like these",
        "text": _text(run, choice, found, step),
        "command": step.command,
        "advice": step.advice,
        "notes": notes,
        "comparison": found.as_json() if found else None,
        "outlook": step.outlook,
        "attempts": attempts,
    }


def _next_step(run: StoredRun, choice: Choice | None) -> NextStep:
    if not run.complete:
        return to_finish(run)
    if choice is None:
        return NextStep("compare them with --metric score or repair, or use easier tasks")
    if choice.runner_up is None:
        return NextStep("add a second critic or history")
    if choice.certainty == "unsettled":
        rivals = [choice.runner_up, *(tally for tally in choice.open if tally is not choice.runner_up)]
        return to_settle(run, choice.arm, choice.runner_up, [choice.arm, *rivals], run.manifest.margin)
    return NextStep("try another critic" if choice.arm.name == RECORDED else "run it in production")


def _text(run: StoredRun, choice: Choice | None, found: Difference | None, step: NextStep) -> str:
    last = f"Next, {step.short}."
    if choice is None:
        finished = any(tally.episodes for tally in run.tallies)
        return f"Nothing to ship yet: {'no design solved any task' if finished else 'no episode has finished'}. {last}"
    name = _name(choice.arm, run.short_names)
    if not (found and choice.runner_up):
        return f"No design can be compared with {name}, so nothing is shown to be better. {_solved(choice.arm)}. {last}"
    sentences = [*_verdict(run, choice, found), _trade(choice.arm, choice.runner_up), last]
    # Only names with many spaces can make it too long. What it costs is also in the tables.
    if len(" ".join(sentences).split()) > MOST_WORDS:
        del sentences[-2]
    return " ".join(filter(None, sentences))


def _solved(tally: Tally) -> str:
    """Unfinished episodes could go either way, so they make it a range."""
    share = percent(success(tally))
    if tally.unfinished:
        least, most = range_if_finished(tally, Metric("seq", tally.k))
        share = f"{whole_percent(least)} to {percent(most)}"
    return f"It solved {share} of {plural(len(planned_tasks(tally)), 'task')}"


def _name(tally: Tally, labels: Mapping[str, str]) -> str:
    label = labels[tally.name]
    return f"{label} (asking again)" if tally.independent else label


def _verdict(run: StoredRun, choice: Choice, found: Difference) -> Iterator[str]:
    assert choice.runner_up and found.low is not None and found.high is not None
    name, rival = _name(choice.arm, run.short_names), _name(choice.runner_up, run.short_names)
    ship = "Keep your recorded loop" if choice.arm.name == RECORDED else f"Ship {name}"
    these = "these " * (found.scope == "these tasks")
    tasks = plural(found.tasks, "task")
    solved = f"It solved {percent(found.value_a)} of {these}{tasks}, against {percent(found.value_b)} for {rival}"
    if not run.complete:
        solved = f"{_solved(choice.arm)}, and the runner-up is {rival}"
    if choice.certainty == "shown":
        yield f"{ship}. {solved}."
        lead = f", by {math.floor(found.low * 100)} to {in_points(found.high, up=True)}" * (found.low >= 0.01)
        yield f"We are 95% sure that it is better{' on them' * bool(these)}{lead}."
    elif choice.certainty == "tie":
        cheapest = "the cheapest of" if cost_ratio(choice.arm, choice.runner_up) else "or another of"
        yield f"{ship}, {cheapest} {len(choice.tied)} designs that tie. {solved}."
        yield f"We are 95% sure that the two are within {in_points(max(-found.low, found.high), up=True)}."
    else:
        yield f"{ship} if you must choose now, but this is not settled. {solved}."
        if not run.complete:
            yield "The run is incomplete."
        elif found.low > 0:
            yield f"Among {len(run.tallies)} designs, that could be luck."
        else:
            yield f"It could be {in_points(-found.low, up=True)} worse."


def _trade(arm: Tally, rival: Tally) -> str:
    parts = []
    if ratio := cost_ratio(arm, rival):
        parts.append(cost_words(*ratio))
    broke = Paired.of([arm, rival], Metric("regression")).first_minus_second()
    if broke and not (broke.first or broke.second):
        return f"{f'It {parts[0]}, and neither' if parts else 'Neither'} broke a requirement that had passed."
    if broke:
        parts.append(f"breaks {percent(broke.first)} of passing requirements, against {percent(broke.second)}")
    return f"It {' and '.join(parts)}." if parts else ""


def _asking_again(run: StoredRun, choice: Choice) -> str | None:
    if choice.arm.independent:
        if choice.certainty == "shown":
            return "Asking again, with no feedback, does better than every design with feedback."
        if choice.certainty == "tie":
            return "Asking again, with no feedback, does as well as feedback here."
        return "No feedback here is shown to do better than simply asking again."
    baseline = next((t for t in run.tallies if t.independent and t.arm.model == choice.arm.arm.model), None)
    if not (found := choice.against(baseline)) or (found.low or 0) > 0:
        return None
    figures = f"{percent(found.value_b)} against {percent(found.value_a)}"
    if baseline in choice.set_aside:
        tasks = plural(found.tasks, "task")
        return f"Asking again, with no feedback, was set aside before it was shown to be worse: {figures} on {tasks}."
    if found.verdict == "equivalent":
        return f"Asking again, with no feedback, does as well as feedback here ({figures})."
    return f"Feedback is not shown to do better than simply asking again, which solved {figures}."


def _set_aside(run: StoredRun, choice: Choice) -> Iterator[str]:
    if not choice.set_aside:
        return
    unit = "trials" if run.manifest.repeats > 1 else "tasks"
    sizes = sorted({tally.episodes + len(tally.unfinished) for tally in choice.set_aside})
    after = " to ".join(dict.fromkeys(f"{size:,}" for size in (sizes[0], sizes[-1])))
    note = (
        f"The race set aside {plural(len(choice.set_aside), 'design')} after {after} {unit}, as unlikely to be the "
        "best. That is no proof, and a figure taken when a design was behind tends to be low."
    )
    margin, cheaper = run.manifest.margin, []
    for tally in choice.set_aside:
        found, ratio = choice.against(tally), cost_ratio(tally, choice.arm)
        if found and ratio and ratio[0] < 1 and (found.low or 0) <= margin:
            cheaper.append((found.difference or 0, run.short_names[tally.name]))
    if cheaper:
        names = listed([name for _, name in sorted(cheaper)], most=3)
        note += f" Cheaper, and not shown to be over {in_points(margin)} behind: {names}."
        note += " To test one, name it and the recommended design after --until-decided."
    yield note


def _histories(advice: HistoryAdvice | None, run: StoredRun) -> Iterator[str]:
    if not advice:
        return
    full = run.tally(advice["full"]).arm
    models = {tally.arm.model for tally in run.tallies} - {None}
    under = f"{full.critic}@{full.model}" if len(models) > 1 else full.critic
    tasks = max(len(tally.tasks) for tally in run.tallies) if run.manifest.sequential else 0
    options = " ".join(_history(option, tasks) for option in advice["options"])
    yield f"Under {under}, and beside the full history, {options}"


def _history(option: HistoryOption, tasks_of_the_race: int) -> str:
    found, name = option["comparison"], option["history"]
    gap, low, high = (found[key] or 0 for key in ("difference", "low", "high"))
    if low > 0:
        verdict = f"is safe: it gains {in_points(gap)}"
    elif option["no_worse"]:
        verdict = f"is safe: it loses at most {in_points(-low, up=True)}"
    elif high < -MARGIN:
        verdict = f"is not safe: it loses {in_points(-gap)}"
    else:
        few = f", on only {plural(found['tasks'], 'task')}" * (found["tasks"] < tasks_of_the_race)
        verdict = f"is not shown to be safe: it may lose {in_points(-low, up=True)} (measured: {points(gap)}{few})"
    cost = "" if option["unit"] == "unknown" else f" and {cost_words(1 - option['share_saved'], option['unit'])}"
    return f"{name} {verdict}{cost}."


def _attempts(found: Attempts | None, run: StoredRun) -> Iterator[str]:
    if not found:
        return
    gain, enough, k = found["gain"], found["enough"], run.manifest.k
    cost = f", for {percent(found['share_of_cost'])} of the cost" if found["share_of_cost"] else ""
    if enough == k:
        pay = "still pay" if gain["low"] > 0.01 else "may still pay"
        yield f"Attempts {pay} at K = {k}: the last one added {in_points(gain['value'])}{cost}."
        return
    # A model that is told of K may answer differently under another.
    sure = "is" if gain["high"] <= MARGIN and not run.manifest.protocol.get("horizon") else "may be"
    added = f"{in_points(gain['value'])} (at most {math.ceil(gain['high'] * 100)})"
    yield f"K = {enough} {sure} enough: later attempts added {added}{cost}."
