"""The JSON report, which every other format is drawn from."""

from dataclasses import asdict
from typing import Any

from feedback_lab.results.analysis import decisions, model_choice
from feedback_lab.results.analysis.cautions import cautions, error_summary
from feedback_lab.results.analysis.summary import breaks_most, summarise
from feedback_lab.results.reports.conclusions import conclusions
from feedback_lab.results.stored_run import StoredRun


def report_data(run: StoredRun) -> dict[str, Any]:
    tallies, manifest = run.tallies, run.manifest
    report = {
        "complete": run.complete,
        "stopped": manifest.stopped,
        "protocol": {**manifest.protocol, "sequential": manifest.sequential},
        "spent": asdict(run.spent),
        "arms": [{**summarise(tally), "label": run.short_names[tally.name]} for tally in tallies],
        "best": decisions.best_design(tallies),
        "axes": decisions.axis_effects(tallies),
        "history": decisions.history_advice(tallies),
        "frontier": decisions.frontier(tallies),
        "rankings": model_choice.rankings(tallies),
        "breaks_most": breaks_most([tally for tally in tallies if not tally.independent]),
        "regrade": manifest.regrade,
        "errors": error_summary(tallies),
        "warnings": [*manifest.warnings, *cautions(tallies, run.short_names)],
    }
    return {**report, "conclusions": conclusions(report)}
