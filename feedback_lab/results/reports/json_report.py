"""The JSON report, which every other format is drawn from."""

from dataclasses import asdict
from typing import cast

from feedback_lab.results.analysis import decisions, model_choice
from feedback_lab.results.analysis.cautions import cautions, error_summary
from feedback_lab.results.analysis.summary import breaks_most, summarise
from feedback_lab.results.reports.conclusions import conclusions
from feedback_lab.results.schema import Report, Spent
from feedback_lab.results.stored_run import StoredRun


def report_data(run: StoredRun) -> Report:
    tallies, manifest = run.tallies, run.manifest
    report: Report = {
        "complete": run.complete,
        "stopped": manifest.stopped,
        "protocol": {**manifest.protocol, "sequential": manifest.sequential},
        "spent": cast(Spent, asdict(run.spent)),
        "arms": [summarise(tally, run.short_names[tally.name]) for tally in tallies],
        "best": decisions.best_design(tallies),
        "axes": decisions.axis_effects(tallies),
        "history": decisions.history_advice(tallies),
        "frontier": decisions.frontier(tallies),
        "rankings": model_choice.rankings(tallies),
        "breaks_most": breaks_most([tally for tally in tallies if not tally.independent]),
        "regrade": manifest.regrade,
        "errors": error_summary(tallies),
        "warnings": [*manifest.warnings, *cautions(tallies, run.short_names)],
        "conclusions": [],
    }
    return {**report, "conclusions": conclusions(report)}
