"""The notes that follow the recommendation on the first screen."""

import math
from collections.abc import Iterator

from feedback_lab.analysis.choice import Choice, shown_losses
from feedback_lab.analysis.costs import cost_ratio, has_prices, unpriced_roles
from feedback_lab.analysis.decisions import Pairs
from feedback_lab.analysis.metrics import SCORE
from feedback_lab.analysis.schema import Attempts
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.analysis.tally import Tally
from feedback_lab.reports.comparisons import look_sentence, other_scope_sentence
from feedback_lab.reports.figures import in_points, listed, percent
from feedback_lab.store.manifest import design_of
from feedback_lab.support.text import plural
from feedback_lab.types import COST_LIMIT_REACHED, DEADLINE_REACHED, MARGIN, RECORDED


def notes_on_the_evidence(run: StoredRun, k: int) -> Iterator[str]:
    """What the figures rest on, where that is not simply every task and every pass."""
    manifest = run.manifest
    if gold := manifest.protocol.get("gold_checks"):
        yield (
            f"Only the gold answer can grade {listed(list(gold), most=4)}, and production has none. To test a loop "
            "that can run there, add held_out = true to each, and let a check that production has decide the pass. "
            "If one needs no gold answer, give it gold = false."
        )
    if (keys := manifest.protocol.get("gold_keys")) and (gold or any(tally.shown_gold for tally in run.tallies)):
        yield f"These columns are taken to hold the gold answer: {listed(keys)}. If production has one, rename it."
    live = any(tally.share for tally in run.tallies)
    if not live and (copies := sum(task in manifest.tasks for task in manifest.copies)):
        copy, original = next(iter(manifest.copies.items()))
        yield (
            f"The {len(manifest.tasks):,} tasks count as {len(manifest.tasks) - copies:,}. The rest are copies, or "
            f"differ only in a detail such as an order number: for example, {copy} is like {original}."
        )
    if manifest.one_pattern:
        yield "The tasks differ only in a number or a name, so this holds for that one problem alone."
    if k < manifest.k:
        yield (
            f"Your recorded loop had {plural(k, 'attempt')}, so every design is compared after {k}. The full "
            f"report has their figures up to attempt {manifest.k}."
        )
    if overturned := sum(int(tally.columns["overturned"].sum()) for tally in run.tallies):
        yield (
            f"The judge took back {overturned:,} of its passes when it graded the same answers again. Seq@{manifest.k} "
            "counts those as solved, and the recommendation does not."
        )
    designs = [tally for tally in run.tallies if tally.name != RECORDED]
    unpriced = dict.fromkeys(_model_of(run, tally, role) for tally in designs for role in sorted(unpriced_roles(tally)))
    if unpriced and any(map(has_prices, designs)):
        yield (
            f"There is no price for {listed(list(unpriced), most=3)}, so costs are compared by the prices that are "
            "known. To add one, set price in the model's [model] table."
        )


def _model_of(run: StoredRun, tally: Tally, role: str) -> str:
    settings = {**design_of(run.manifest, tally.arm), "judge": run.manifest.protocol.get("verifier", {}).get("judge")}
    model = part.get("model") if isinstance(part := settings.get(role), dict) else None
    name = model["id"] if isinstance(model, dict) else tally.arm.model if role == "actor" else None
    return f"the {role} {name}" if name else f"the {role}"


def notes_on_the_choice(
    run: StoredRun, choice: Choice, on_histories: list[str], attempts: Attempts | None
) -> Iterator[str]:
    if found := choice.against(choice.runner_up):
        yield from filter(None, [other_scope_sentence(found), look_sentence(found), _asking_again(run, choice)])
    if SCORE in choice.measures:
        arms = [tally for tally in run.tallies if not tally.shown_gold]
        for loss in shown_losses(choice.arm, arms, SCORE, Pairs())[:1]:
            yield (
                f"{run.short_names[loss.b]} solves fewer tasks, but has a higher score: {loss.value_b:.2f} against "
                f"{loss.value_a:.2f}. Choose it if answers that are nearly right are of use to you."
            )
    yield from (*_set_aside(run, choice), *on_histories, *_attempts(attempts, run, choice.arm))


def _asking_again(run: StoredRun, choice: Choice) -> str | None:
    if choice.arm.independent:
        if (
            choice.deciding
            or any(tally.shown_gold for tally in run.tallies)
            or {"held_out", "score"} & {*choice.passed_over.values()}
        ):
            return None
        if choice.certainty == "shown":
            return "Asking again, with no feedback, does better than every design with feedback."
        if choice.certainty == "tie":
            return "Asking again, with no feedback, does as well as feedback here."
        return "None of these critics is shown to do better than simply asking again."
    baseline = next((t for t in choice.open if t.independent and t.arm.model == choice.arm.arm.model), None)
    baseline = baseline or next((t for t in choice.tied if t.independent), None)
    if not (baseline and (found := choice.against(baseline))) or (found.low or 0) > 0:
        return None
    if choice.passed_over.get(baseline.name) in ("held_out", "score"):
        return None
    figures = f"{percent(found.value_b)} against {percent(found.value_a)}"
    if baseline in choice.set_aside:
        tasks = plural(found.tasks, "task")
        return f"Asking again, with no feedback, was set aside before it was shown to be worse: {figures} on {tasks}."
    if found.verdict == "equivalent":
        return f"Asking again, with no feedback, does as well as feedback here ({figures})."
    return (
        f"There are too few tasks to tell whether feedback helps. With it, {percent(found.value_a)} were solved. By "
        f"simply asking again, {percent(found.value_b)} were."
    )


def _set_aside(run: StoredRun, choice: Choice) -> Iterator[str]:
    if not choice.set_aside:
        return
    unit = "trials" if run.manifest.repeats > 1 else "tasks"
    sizes = sorted({tally.episodes + len(tally.unfinished) for tally in choice.set_aside})
    after = " to ".join(dict.fromkeys(f"{size:,}" for size in (sizes[0], sizes[-1])))
    note = (
        f"The race set aside {plural(len(choice.set_aside), 'design')} after {after} {unit}, as unlikely to be the "
        "best. A design that is set aside is not proven worse, and its figure is probably a little too low."
    )
    margin, cheaper = run.manifest.margin, []
    for tally in choice.set_aside:
        found, ratio = choice.against(tally), cost_ratio(tally, choice.arm)
        if found and ratio and ratio[0] < 1 and (found.low or 0) <= margin:
            cheaper.append((found.difference or 0, run.short_names[tally.name]))
    if cheaper:
        names = listed([name for _, name in sorted(cheaper)], most=3)
        note += f" Cheaper, and perhaps within {in_points(margin)} of the best: {names}."
        note += " To test one, name it and the recommended design after --until-decided."
    yield note


def _attempts(found: Attempts | None, run: StoredRun, arm: Tally) -> Iterator[str]:
    # Attempts that a limit prevented would seem to add nothing.
    if not found or any(t.incidents[DEADLINE_REACHED] or t.incidents[COST_LIMIT_REACHED] for t in run.tallies):
        return
    gain, enough, k = found["gain"], found["enough"], run.manifest.k
    cost = f", for {percent(found['share_of_cost'])} of the cost" if found["share_of_cost"] else ""
    if enough == k:
        more = "would probably" if gain["low"] > 0.01 else "may"
        higher = f" A higher k {more} solve more." * (not arm.solved[:, -1].all())
        yield f"Attempt {k}, the last, still added {in_points(gain['value'])}{cost}.{higher}"
        return
    # A model that is told of K may answer differently under another.
    sure = "is" if gain["high"] <= MARGIN and not run.manifest.protocol.get("horizon") else "may be"
    added = f"{in_points(gain['value'])} (at most {math.ceil(gain['high'] * 100)})"
    yield f"Setting k = {enough} {sure} enough. Attempts after that added {added}{cost}."
