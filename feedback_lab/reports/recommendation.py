"""What every report opens with: what to ship, how sure that is, and what to do next."""

from dataclasses import replace

from feedback_lab.analysis.attempts import enough_attempts
from feedback_lab.analysis.cautions import is_often_cut_off
from feedback_lab.analysis.choice import Choice, nothing_was_revised
from feedback_lab.analysis.decisions import value_of
from feedback_lab.analysis.live import split_is_unsound
from feedback_lab.analysis.metrics import HELD_OUT, SCORE, Metric, solved_metric
from feedback_lab.analysis.schema import Recommendation, Standing
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.summary import solved_curve
from feedback_lab.analysis.tally import Tally
from feedback_lab.analysis.versions import best_earlier_version
from feedback_lab.reports import next_step
from feedback_lab.reports.figures import percent
from feedback_lab.reports.next_step import NextStep
from feedback_lab.reports.notes import notes_on_the_choice, notes_on_the_evidence
from feedback_lab.reports.paragraph import paragraph, paragraph_on_a_version
from feedback_lab.types import RECORDED


def recommend(run: StoredRun, judged: StoredRun, choice: Choice | None, on_histories: list[str]) -> Recommendation:
    """`judged` is the run up to the attempt at which its arms are compared."""
    found = choice.against(choice.runner_up) if choice else None
    # Attempts that solve nothing may still raise the score.
    by_tasks_solved = choice and "score" not in choice.passed_over.values()
    attempts = enough_attempts(run.tally(choice.arm.name)) if choice and by_tasks_solved else None
    step = _next_step(judged, choice)
    measures = choice.measures if choice else [solved_metric(judged.tallies)]
    notes = [
        *notes_on_the_evidence(run, judged.manifest.k),
        *(notes_on_the_choice(run, choice, on_histories, attempts) if choice else on_histories),
    ]
    advice: Recommendation = {
        "arm": choice.arm.name if choice else None,
        "runner_up": choice.runner_up.name if choice and choice.runner_up else None,
        "certainty": choice.certainty if choice else "unsettled",
        "scope": found.scope if found else "tasks like these",
        "text": paragraph(run, choice, step.short),
        "command": step.command,
        "advice": step.advice,
        "notes": notes,
        "comparison": found.as_json() if found else None,
        "outlook": step.outlook,
        "attempts": attempts,
        "production": bool(choice) and "gold_checks" not in run.manifest.protocol,
        "measure": str(measures[0]),
        "standings": {
            tally.name: _standing(tally, *measures) for tally in judged.tallies if tally.episodes or tally.unfinished
        },
    }
    return _with_earlier_versions(advice, judged, choice) if run.complete else advice


def _standing(tally: Tally, solved: Metric, *later: Metric) -> Standing:
    held_out, score = (value_of(tally, each) if each in later else None for each in (HELD_OUT, SCORE))
    return {"solved": solved_curve(tally, solved.kind)[-1], "held_out": held_out, "score": score}


def _with_earlier_versions(advice: Recommendation, run: StoredRun, choice: Choice | None) -> Recommendation:
    """An edit may have made an arm worse than it was."""
    today = choice.arm if choice else next((tally for tally in run.tallies if not tally.shown_gold), None)
    if not (today and (earlier := best_earlier_version(run, today))):
        return advice
    version, found = earlier
    name, label = f"{run.short_names[version.arm]}:v{version.number}", run.short_names[today.name]
    command = next_step.to_compare(run, name, label)
    if found.verdict != "better":
        note = (
            f"The earlier version {name} solved {percent(found.value_a)}, against {percent(found.value_b)} for "
            f"{label}. That could be chance. To see what changed: {command}"
        )
        return {**advice, "notes": [note, *advice["notes"]]}
    return {
        **advice,
        "arm": version.name,
        "runner_up": today.name,
        "certainty": "shown",
        "scope": found.scope,
        "text": paragraph_on_a_version(name, label, found),
        "command": command,
        "advice": None,
        "comparison": replace(found, a=version.name).as_json(),
        "outlook": None,
    }


def _in_a_live_test(choice: Choice | None) -> NextStep:
    if choice and choice.certainty != "unsettled":
        return NextStep("send it all the traffic")
    return next_step.to_go_on(choice.deciding or choice.against(choice.runner_up) if choice else None)


def _next_step(run: StoredRun, choice: Choice | None) -> NextStep:
    if split_is_unsound(run.tallies):
        return NextStep("mend the split, as the warning says")
    if run.tallies[0].share:
        return _in_a_live_test(choice)
    if not run.complete:
        return next_step.to_finish(run)
    if choice is None:
        if all(tally.shown_gold for tally in run.tallies):
            return NextStep("add a critic that does not need it")
        if nothing_was_revised(run.tallies):
            return NextStep("add harder tasks or stricter checks")
        return NextStep("compare them with --metric repair, or use easier tasks")
    if choice.runner_up is None:
        return NextStep("add another critic or history")
    # More trials would only measure the token limit more exactly.
    if choice.certainty == "unsettled" and any(map(is_often_cut_off, (choice.arm, choice.runner_up))):
        return next_step.to_allow_longer_replies(run)
    if choice.certainty == "unsettled" and choice.deciding:
        return next_step.to_settle_by_more_tasks(run, choice.deciding)
    if choice.certainty == "unsettled":
        rivals = [choice.runner_up, *(tally for tally in choice.open if tally is not choice.runner_up)]
        return next_step.to_settle(run, choice.arm, choice.runner_up, [choice.arm, *rivals], run.manifest.margin)
    if "gold_checks" in run.manifest.protocol:
        return NextStep("change the checks as the note below says")
    return NextStep("try another critic" if choice.arm.name == RECORDED else "run it in production")
