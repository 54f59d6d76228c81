"""`run --dry-run`."""

import asyncio
import json
import textwrap
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from feedback_lab.calls.reuse import CallSource, opened_sources
from feedback_lab.cli import DONE
from feedback_lab.errors import EpisodeError, InputError
from feedback_lab.experiment.description import manifest_of
from feedback_lab.experiment.plan import Plan, make_plan
from feedback_lab.models.call import Call
from feedback_lab.models.model_rules import check_available
from feedback_lab.models.pricing import BATCH_DISCOUNT, unpriced
from feedback_lab.reports.tables import Table
from feedback_lab.reports.terminal import table_text, wrapped
from feedback_lab.runner.forecast import Forecast, forecast
from feedback_lab.runner.options import Options
from feedback_lab.runner.past_rates import ASSUMED_CAP, ASSUMED_PASS_RATE, ASSUMED_TOKENS
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.screening import screened
from feedback_lab.runner.session import Session
from feedback_lab.runner.stand_in import most_waves, sample_prompts
from feedback_lab.store import Store
from feedback_lab.store.database import FILE_NAME
from feedback_lab.support.secrets import redact
from feedback_lab.support.text import dollars, plural, printable
from feedback_lab.types import Message, Reply

_BASELINE = " (the baseline: fresh samples, with no feedback)"
_LONGEST_MESSAGE = 1600
# In a smaller run, a race has little to set aside.
_ARMS_WORTH_A_RACE, _TRIALS_WORTH_A_RACE = 5, 50


def preview(experiment: Path, out: Path | None, options: Options, report_format: str) -> int:
    plan = options.applied_to(make_plan(experiment))
    directory = out or plan.directory
    store = Store.reading(directory) if (directory / FILE_NAME).is_file() else Store()
    with closing(store), opened_sources(options.reuse) as sources:
        print(asyncio.run(_look_ahead(plan, options, store, sources, report_format)))
    return DONE


async def _no_call(call: Call) -> Reply:
    """Screening runs the user's checks, and one may ask a model by itself."""
    raise EpisodeError("a dry run calls no model")


async def _look_ahead(plan: Plan, options: Options, store: Store, sources: Sequence[CallSource], form: str) -> str:
    async with Session(plan, Store(), options, Progress()).opened() as session:
        session.intercept(_no_call, _no_call)
        plan, flagged = await screened(session)
        new = await forecast(plan, store, sources, session.verifier, BATCH_DISCOUNT if options.batch else 1)
        prompts, errors = await sample_prompts(plan, session.verifier)
    models = plan.design.models.in_use()
    notices = [
        *manifest_of(plan, flagged).warnings,
        *(
            f"A dry run does not run {each.id}, so each attempt counts as one new call."
            for each in models
            if each.this_run
        ),
        *(f"With placeholder answers, {error}" for error in errors),
        *(
            f"{model.id} has no known price. Check its name, or set price in its [model] table."
            for model in unpriced(models)
            if not model.function
        ),
    ]
    try:
        check_available(models)
    except InputError as missing:
        notices += missing.problems
    # Under a budget, a small first wave shows what the calls cost.
    waves = (await most_waves(plan) + options.has_budget) * bool(new.high.calls) if options.batch else None
    if form == "json":
        return json.dumps(_as_json(plan, new, waves, notices), indent=2)
    blocks = [
        *(_prompt_text(title, messages) for title, messages in prompts.items()),
        _arms_text(plan),
        _forecast_text(plan, new, waves),
        wrapped(_about_racing(plan, options)) if new.high.calls else "",
        "\n".join(wrapped(notice, "! ") for notice in notices),
    ]
    return "\n\n".join(filter(None, blocks))


def _about_racing(plan: Plan, options: Options) -> str:
    if options.until_decided is not None:
        return "These figures are for every design on every task. --until-decided stops sooner if it can."
    arms, trials = len(plan.design.arms), len(plan.tasks.tasks) * plan.experiment.repeats
    if options.batch or arms < _ARMS_WORTH_A_RACE or trials < _TRIALS_WORTH_A_RACE:
        return ""
    return (
        f"If you only need the best of these {arms} designs, add --until-decided. It sets aside those that fall "
        "behind, and a full run afterwards reuses its calls."
    )


def _as_json(plan: Plan, new: Forecast, waves: int | None, notices: Sequence[str]) -> dict[str, object]:
    return {
        "arms": [arm.name for arm in plan.design.arms],
        "tasks": len(plan.tasks.tasks),
        "new_calls": {"value": new.value.calls, "low": new.low.calls, "high": new.high.calls},
        "new_cost": {"value": new.value.cost, "low": new.low.cost, "high": new.high.cost},
        "stored_calls": new.stored_calls,
        "from_past_rates": new.from_past_rates,
        "waves": waves,
        "warnings": [redact(notice) for notice in notices],
    }


def _prompt_text(title: str, messages: Sequence[Message]) -> str:
    turns = (f"[{each['role']}]\n{textwrap.indent(_shortened(each['content']), '  ')}" for each in messages)
    return "\n".join([f"--- {printable(title)} ---", *turns])


def _arms_text(plan: Plan) -> str:
    experiment, arms = plan.experiment, plan.design.arms
    size = f"{plural(len(plan.tasks.tasks), 'task')}, K = {experiment.k}, {plural(experiment.repeats, 'repeat')}"
    names = (wrapped(arm.name + _BASELINE * (not arm.critic), "  ") for arm in arms)
    return "\n".join([f"{plural(len(arms), 'design')} on {size}:", *names])


def _forecast_text(plan: Plan, new: Forecast, waves: int | None) -> str:
    rows = [
        [label, f"{usage.calls:,}", f"{usage.input_tokens:,}", f"{usage.output_tokens:,}", dollars(usage.cost)]
        for label, usage in (("least", new.low), ("expected", new.value), ("most", new.high))
    ]
    basis = (
        "Pass rates and the lengths of replies are those of this directory's last run."
        if new.from_past_rates
        else f"With no earlier run to go by, the expected row assumes that {ASSUMED_PASS_RATE:.0%} of attempts pass, "
        f"and that a reply has {ASSUMED_TOKENS} tokens. The last row assumes that every reply is as long as max_tokens "
        f"allows, or {ASSUMED_CAP:,} tokens if there is no limit."
    )
    note = f"Least: every new answer passes. Most: none does. {basis}"
    if plan.design.confirmations and plan.design.model_checks:
        note += " A judge's pass is graded again, so the most includes those calls for each last attempt."
    if waves is not None:
        note += f" In batches it takes up to {plural(waves, 'wave')}, or more if the budget is tight."
    stored = f"reuse {plural(new.stored_calls, 'stored call')}, and add" if new.stored_calls else "take"
    headers = ["", "calls", "tokens in", "tokens out", "cost"]
    return table_text(Table(f"Nothing was spent. A run would {stored}:", headers, rows, note))


def _shortened(text: str) -> str:
    if len(text) > _LONGEST_MESSAGE:
        half = _LONGEST_MESSAGE // 2
        text = f"{text[:half]}\n[... {len(text) - 2 * half:,} characters ...]\n{text[-half:]}"
    return printable(text)
