"""A search from start to end: seal the tasks, search, test the finalist, and put the outcome on record."""

import math
import re
from collections.abc import Awaitable
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import cast

from feedback_lab.analysis.schema import ImprovementFigures, Spent
from feedback_lab.errors import BudgetSpent, InputError, RunStopped
from feedback_lab.experiment.description import arm_key, manifest_of
from feedback_lab.experiment.plan import Plan, Source, confirmations_of, make_plan
from feedback_lab.improving.allowance import Allowance
from feedback_lab.improving.bench import Bench
from feedback_lab.improving.proposing import Proposer
from feedback_lab.improving.sealed_test import Seal, SealedTest
from feedback_lab.improving.search import Search
from feedback_lab.improving.settings import SearchSettings, Target
from feedback_lab.models.model import Model
from feedback_lab.models.model_rules import check_available
from feedback_lab.models.pricing import require_prices
from feedback_lab.prompts.sealed_figure import with_sealed_figure
from feedback_lab.reports.improvement import improvement_text, sealed_words, trades
from feedback_lab.results.improvement import Improvement
from feedback_lab.runner.counting import in_random_order
from feedback_lab.runner.execution import refuse_imported, wind_down
from feedback_lab.runner.options import Options
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.scheduler import Scheduler
from feedback_lab.runner.screening import screened
from feedback_lab.runner.session import Session
from feedback_lab.store import Store
from feedback_lab.support.files.writing import replace_text
from feedback_lab.support.fingerprint import digest
from feedback_lab.support.text import plural, text_diff

# Even when two arms agree on every task, their interval reaches about this many tasks to each side.
_TASKS_IN_A_MARGIN = 2
_FEW_CALLS, _FEWEST_SEALED_TASKS = 150, 10
_BESIDES = ("regression", "held_out", "cost", "tokens")


async def improve(source: Source, out: Path | None, settings: SearchSettings, progress: Progress) -> Improvement:
    settings.check()
    plan = make_plan(source, proposer=settings.proposer)
    target = Target.named(plan, settings)
    if any(map(target.critic.is_shown_gold, plan.tasks.tasks)):
        progress.tell("Warning: this critic is shown the gold answer, so no version of it can run in production.")
    plan = replace(plan, design=replace(plan.design, arms=(target.arm,), confirmations=0, first_answers_differ=False))
    options = Options(concurrency=settings.concurrency, max_cost=settings.max_cost)
    if options.has_budget:
        require_prices(plan.design.models.every())
    check_available(plan.design.models.in_use())
    proposer = Proposer(target, _proposing_model(plan, target, settings), plan.tasks.tasks, settings)
    directory = (out or plan.directory).absolute()
    with Store.writing(directory) as store:
        refuse_imported(store)
        async with Session(plan, store, options, progress).opened() as session:
            figures = await _search_and_test(session, target, proposer, settings)
        # A search that tested nothing does not take a verdict out of the report.
        if figures["comparison"] or not (store.note("improvement") or {}).get("comparison"):
            store.save_note("improvement", figures)
    return Improvement(directory, figures)


def _proposing_model(plan: Plan, target: Target, settings: SearchSettings) -> Model:
    named = getattr(target.component, "model", None) if settings.proposer is None else settings.proposer
    if named is not None:
        return plan.design.models.find(named)
    if target.has_model:
        return target.arm.model
    # An agent is built for its own job, and may act on whatever it is sent.
    for model in (target.arm.model, *plan.design.models.in_use()):
        if not model.function:
            return model
    raise InputError(
        f"the critic {target.name} has no model and the actor is your own agent, so there is no model to write new "
        "versions. Name one with --proposer MODEL."
    )


async def _search_and_test(
    session: Session, target: Target, proposer: Proposer, settings: SearchSettings
) -> ImprovementFigures:
    plan, flagged = await screened(session)
    seed, tell = plan.experiment.seed, session.progress.tell
    within_the_margin = math.ceil(_TASKS_IN_A_MARGIN / max(settings.margin, 0.001)) if target.part == "history" else 0
    tasks = in_random_order(plan.tasks.tasks, seed)
    seal = Seal(session.store, tasks, settings.seal, seed, max(_FEWEST_SEALED_TASKS, within_the_margin))
    manifest = manifest_of(plan, flagged)
    grading = manifest.protocol["verifier"], sorted(manifest.tasks.items())
    conditions = [arm_key(manifest, target.arm), manifest.k, *grading]
    name = digest([conditions, target.part, proposer.model.identity, proposer.template.source])[:16]
    calls = Allowance(session, name, settings)
    bench = Bench(target, Scheduler(session, session.runner), calls)
    tell(
        f"Improving {target.arm.name} on {plural(len(seal.open), 'task')}. Another {len(seal.sealed):,} are sealed: "
        "the search never sees them, and its best prompt is tested on them."
    )
    if settings.max_calls is not None and settings.max_calls < _FEW_CALLS:
        tell(f"Warning: {plural(settings.max_calls, 'call')} may be too few to try a candidate and then test it.")
    if settings.max_cost is None and settings.max_calls is None:
        tell("No limit is set, so this may take a few thousand calls. --max-cost or --max-calls sets one.")
    search, test, stopped = Search(bench, proposer, seal.open), None, None
    try:
        if not await _within_the_budget(session, search.run(settings.candidates)):
            search.ended = "the budget ran out"
        if (finalist := search.finalist) is not None:
            prompt, price = search.candidates[finalist].prompt, search.price_of_a_trial(finalist)
            # With other limits the same finalist gets another size of test, and so another chance.
            name = digest([conditions, prompt, settings.max_calls, settings.max_cost, settings.margin])[:16]
            # Here two arms are compared, so the judge's passes are graded again.
            design = replace(plan.design, confirmations=confirmations_of(plan.experiment, arms=2))
            bench.scheduler.run_trial = replace(session.runner, design=design)
            test = SealedTest(bench, prompt, seal, name, settings.margin, price)
            await _within_the_budget(session, test.run(search.expected_gain(finalist), search.failing_share))
    except RunStopped as stop:
        stopped, test = await wind_down(session, stop, lambda: calls.spent.calls), None
    return _figures(session, bench, search, seal, test if test and test.trials else None, stopped)


async def _within_the_budget(session: Session, step: Awaitable[None]) -> bool:
    """Whether the step ran to its end. A budget that runs out ends it, and is no fault."""
    try:
        await step
    except BudgetSpent:
        await session.calls.finish()
        session.live.resume()
        return False
    return True


def _figures(
    session: Session, bench: Bench, search: Search, seal: Seal, test: SealedTest | None, stopped: str | None
) -> ImprovementFigures:
    target, improved = bench.target, bool(test and test.passed)
    solved, *besides = test.compared("solved", *_BESIDES) if test else [None]
    measured = {
        name: each.as_json() for name, each in zip(_BESIDES, besides, strict=False) if each and each.p is not None
    }
    saved = None
    if test and solved and improved:
        assert session.store.directory
        prompt = with_sealed_figure(test.prompt, sealed_words(solved.as_json(), "the old one"))
        saved = str(_save(session.store.directory, target.name, prompt))
    figures: ImprovementFigures = {
        "verdict": "improved" if improved else "keep",
        "prompt": saved,
        "comparison": solved.as_json() if solved else None,
        "spent": cast(Spent, asdict(bench.calls.spent)),
        "text": "",
        "trades": trades(measured) if improved else [],
        "besides": measured,
        "refused": test.refused if test else None,
        "part": target.part,
        "name": target.name,
        "arm": target.arm.name,
        "finalist": None if stopped else search.finalist,
        "diff": text_diff(target.prompt, test.prompt, "your prompt", "the finalist") if test else "",
        "candidates": search.figures(),
        "ended": search.ended,
        "sealed": {
            "tasks": sorted(task.id for task in seal.sealed),
            "trials": len(test.trials) if test else 0,
            "use": test.use if test else 0,
        },
        "errors": len(bench.calls.errors) + (solved.unfinished if solved else 0),
        "complete": not stopped and (solved is None or solved.complete),
        "stopped": stopped,
        "warnings": list(session.memory.warnings.values()),
    }
    return {**figures, "text": improvement_text(figures)}


def _save(directory: Path, name: str, prompt: str) -> Path:
    """Under a name that no other text has, in case the user has edited an earlier one in place."""
    for number in count(1):
        path = directory / "prompts" / f"{re.sub(r'[^A-Za-z0-9_.-]+', '-', name)}-new{number if number > 1 else ''}.j2"
        if not path.exists():
            replace_text(path, prompt)
        if path.read_bytes() == prompt.encode(errors="replace"):
            break
    return path
