"""A change to one arm, for a reviewer: its figures before and after, its flipped tasks and its prompts."""

from collections.abc import Sequence
from dataclasses import replace

from feedback_lab.analysis.across_runs import design_differences, edited_tasks
from feedback_lab.analysis.metrics import Metric, of_arm, spending_metric
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally
from feedback_lab.analysis.versions import prompts_diff, prompts_of
from feedback_lab.prompts.sealed_figure import sealed_figure
from feedback_lab.reports.comparisons import figure, look_sentence, relation, with_range
from feedback_lab.reports.figures import amount
from feedback_lab.reports.gate_failures import flipped_tasks
from feedback_lab.reports.review import Change
from feedback_lab.results.gates.comparison import Comparison, at_repeats, size_of, tallies_of
from feedback_lab.support.text import plural

_LABELS = {
    "regression": "Regressions",
    "held_out": "Held-out requirements met",
    "cost": "Cost of a task",
    "tokens": "Tokens of a task",
    "relapse": "Repairs that broke again",
    "context": "Largest prompt of a task",
    "latency": "Latency of a task",
}


def change_in(main: Comparison) -> Change:
    """From B to A. The verdict is that of `main`, unless a figure other than cost is shown to be worse."""
    after, before = main.names
    found = _every_figure(main)
    losses = [each for each in found if each.verdict == "worse" and (each is main or not each.measure.is_spending)]
    verdict: str = "worse" if losses else main.verdict
    how = relation(verdict)
    now, then = (run.manifest for run in main.runs)
    # A looser check would look like a gain.
    regraded = bool(main.checks_changed or edited_tasks(now, then))
    if regraded and verdict != "worse":
        verdict, how = "not comparable", "cannot be judged against"
    removed = len(then.tasks.keys() - now.tasks.keys())
    moves = [
        f"{_label(each.measure)} went from {figure(each, each.value_b)} to {figure(each, each.value_a)}."
        for each in found
        if each.difference and (each is main or each.verdict == "worse")
    ]
    moves += ["The tasks' prompts or checks may have changed, which would move these figures too."] * regraded
    moves += [f"It leaves out {removed:,} of the {plural(len(then.tasks), 'task')} that it ran before."] * bool(removed)
    diff = main.prompt_diff or _prompt_diff(main.runs, [side.name for side in main.sides])
    differences = _differences(main, prompts_shown=bool(diff))
    if main.complete and not (diff or differences or any(each.difference for each in found)):
        verdict = "same" if main.p is not None and not any(flipped_tasks(*tallies_of(main))) else verdict
    scope = "these tasks" if main.scope == "these tasks" else "new tasks like these"
    unfinished = plural(main.unfinished, "episode")
    notes = [
        main.withheld or f"Measured on {size_of(main)}. The intervals are for {scope}.",
        f"Incomplete: {unfinished} did not finish, so these figures may change." if main.unfinished else "",
        look_sentence(main) or "",
        *flipped_tasks(*tallies_of(main), after),
        *(f"It differs in {aspect}: {what}." for aspect, what in differences.items()),
    ]
    return {
        "arm": after,
        "verdict": verdict,
        "headline": " ".join([*_from_improve(main), f"{after} {how} {before}.", *moves]),
        "rows": [_row(each, regraded=regraded) for each in found],
        "notes": [note for note in notes if note],
        "prompt_diff": diff,
    }


def change_of_all_tasks(now: StoredRun, then: StoredRun, arm: str, name: str, source: str) -> Change:
    ours, theirs = (figures_of(run.tally(arm)) for run in (now, then))
    headline = f"{name} shares no task with {source}. Before: {theirs} After: {ours}"
    return {**plain_change(name, "not comparable", headline), "prompt_diff": _prompt_diff((now, then), (arm, arm))}


def figures_of(tally: Tally) -> str:
    """For an arm with nothing to be compared with."""
    metrics = [Metric("seq", tally.k), Metric("regression"), *filter(None, [spending_metric([tally])])]
    return " ".join(
        f"{_LABELS['cost']}: {amount(found.value, metric.kind)}."
        if metric.is_spending
        else f"{_label(metric)}: {found.value:.1%}."
        for metric in metrics
        if (found := of_arm(tally, metric))
    )


def plain_change(name: str, verdict: str, headline: str) -> Change:
    return {"arm": name, "verdict": verdict, "headline": headline, "rows": [], "notes": [], "prompt_diff": ""}


def _every_figure(main: Comparison) -> list[Comparison]:
    first, second = main.sides
    k = min(first.k, second.k)

    def on(metric: Metric) -> Comparison:
        found = replace(Comparison.between(first, second, metric, main.margin), runs=main.runs, sides=main.sides)
        return at_repeats(found, main.repeats) if main.repeats else found

    usual = [
        Metric("confirmed" if main.measure.kind == "confirmed" else "seq", k),
        Metric("regression"),
        spending_metric(main.sides, k) or Metric("cost", k),
    ]
    if any(of_arm(side, Metric("held_out")) for side in main.sides):
        usual.insert(2, Metric("held_out"))
    return [main, *(on(metric) for metric in usual if metric != main.measure)]


def _row(found: Comparison, *, regraded: bool) -> list[str]:
    if found.p is None:
        # One side may still have the figure, as when the other is a baseline that kept no costs.
        sides = [of_arm(tally, found.measure) for tally in reversed(tallies_of(found))]
        return [_label(found.measure), *(figure(found, each.value if each else None) for each in sides), "unknown", ""]
    sides_text = figure(found, found.value_b), figure(found, found.value_a)
    return [_label(found.measure), *sides_text, with_range(found), "" if regraded else found.verdict]


def _label(metric: Metric) -> str:
    return _LABELS.get(metric.kind) or str(metric).replace("_", " ").capitalize()


def _prompt_diff(runs: Sequence[StoredRun], arms: Sequence[str]) -> str:
    after, before = map(prompts_of, runs, arms)
    return "" if after is None or before is None else prompts_diff(before, after, "before", "after")


def _from_improve(main: Comparison) -> list[str]:
    """A prompt that was tuned on some of these tasks does better on them than it will on new ones."""
    after, before = (prompts_of(run, side.name) or {} for run, side in zip(main.runs, main.sides, strict=True))
    figures = (sealed_figure(prompt) for part, prompt in after.items() if prompt != before.get(part))
    caveat = "The figures that follow include the tasks that it was tuned on, so they flatter it."
    return [f"{each} {caveat}" for each in figures if each]


def _differences(found: Comparison, *, prompts_shown: bool) -> dict[str, str]:
    if "design" not in found.differences or not prompts_shown:
        return found.differences
    (ours, theirs), (first, second) = found.runs, found.sides
    rest = {aspect: how for aspect, how in found.differences.items() if aspect != "design"}
    return rest | design_differences(ours.manifest, first.arm, theirs.manifest, second.arm, prompts=False)
