"""The JSON report, which every other format is drawn from."""

from dataclasses import asdict
from typing import cast

from feedback_lab.analysis import decisions, model_choice
from feedback_lab.analysis.attempts import fair_k
from feedback_lab.analysis.categories import main_key
from feedback_lab.analysis.cautions import cautions, error_summary
from feedback_lab.analysis.choice import choose
from feedback_lab.analysis.comparison import Difference, reversals
from feedback_lab.analysis.forgotten import forgetting
from feedback_lab.analysis.histories import history_advice, history_groups
from feedback_lab.analysis.metrics import Metric
from feedback_lab.analysis.schema import Report, Reversal, Slice, Spent
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.summary import breaks_most, summarise
from feedback_lab.reports.conclusions import conclusions, held_out_warning, how_to_ship, reversal_sentence
from feedback_lab.reports.histories import history_notes
from feedback_lab.reports.live import live_figures, live_warnings
from feedback_lab.reports.next_step import experiment_file
from feedback_lab.reports.recommendation import recommend


def report_data(run: StoredRun) -> Report:
    tallies, manifest = run.tallies, run.manifest
    judged = run.at(fair_k(tallies))
    choice = choose(judged.tallies, manifest.margin)
    ranking = choice.ranking if choice else decisions.rank(judged.tallies)
    groups = history_groups(tallies)
    best = ranking.as_json() if ranking else None
    winner = best["winner"] if best else None
    history = history_advice(tallies, groups, choice.arm if choice else None, winner, run.manifest.margin)
    lost = forgetting([(other, group.full) for group in groups for other in group.others])
    report: Report = {
        "recommendation": recommend(run, judged, choice, list(history_notes(run, history, lost, choice))),
        "complete": run.complete,
        "stopped": manifest.stopped,
        "protocol": {**manifest.protocol, "sequential": manifest.sequential},
        "spent": cast(Spent, asdict(run.spent)),
        "arms": [summarise(tally, run.short_names[tally.name]) for tally in tallies],
        "best": best,
        "axes": decisions.axis_effects(tallies),
        "history": history,
        "forgotten": lost.forgotten,
        "unrepaired": lost.unrepaired,
        "frontier": decisions.frontier(tallies),
        "rankings": model_choice.rankings(tallies),
        "breaks_most": breaks_most([tally for tally in tallies if not tally.independent]),
        "regrade": manifest.regrade,
        "errors": error_summary(tallies),
        "warnings": warnings_on(run),
        "conclusions": [],
        "ship": None,
    }
    if any(tally.served for tally in tallies):
        report["live"] = live = live_figures(tallies, choice.arm if choice else tallies[0])
        report["warnings"][:0] = live_warnings(live, run.short_names)
    if improvement := run.improvement:
        report["improvement"] = improvement
    report["warnings"] += held_out_warning(report)
    return {**report, "conclusions": conclusions(report), "ship": how_to_ship(report, experiment_file(run))}


def warnings_on(run: StoredRun) -> list[str]:
    """Those that do not depend on which design is recommended."""
    return [*run.manifest.warnings, *cautions(run.tallies, run.short_names)]


def with_usual_slices(report: Report, run: StoredRun) -> Report:
    """For a reader, who should not have to ask for the figures by category. A live test has no paired tasks."""
    key = None if "by" in report or "live" in report else main_key(run.categories)
    return with_slices(report, run, key) if key else report


def with_slices(report: Report, run: StoredRun, key: str) -> Report:
    slices, best = run.slices(key), report["best"]
    rows: list[Slice] = [
        {
            "value": value,
            "tasks": len(part.manifest.tasks),
            "arms": [summarise(t, run.short_names[t.name]) for t in part.tallies],
        }
        for value, part in slices.items()
    ]
    found: list[Reversal] = []
    for each in best["comparisons"] if best else ():
        overall = Difference.between(
            run.tally(each["a"]), run.tally(each["b"]), Metric.named(each["metric"], run.manifest.k)
        )
        sides = {value: (part.tally(overall.a), part.tally(overall.b)) for value, part in slices.items()}
        found += reversals(overall, sides, len(run.tallies) - 1)
    sentences = [reversal_sentence(each, key, run.short_names) for each in found]
    if best and not found:
        sentences.append(
            f"Split by {key}, no category shows {run.short_names[best['leader']]} losing to another design. A category "
            "with few tasks could hide a loss."
        )
    return {
        **report,
        "by": key,
        "slices": rows,
        "reversals": found,
        "conclusions": [*report["conclusions"], *sentences],
    }
