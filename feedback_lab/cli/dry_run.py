"""`run --dry-run`."""

import asyncio
import contextlib
import textwrap
from pathlib import Path

from feedback_lab.calls.model_rules import check_available
from feedback_lab.calls.pricing import unpriced
from feedback_lab.calls.store import Store
from feedback_lab.cli.status import DONE
from feedback_lab.errors import InputError
from feedback_lab.experiment.description import manifest_of
from feedback_lab.experiment.plan import Plan, make_plan
from feedback_lab.results.reports.tables import Table
from feedback_lab.results.reports.terminal import table_text, wrapped
from feedback_lab.runner.execution import screened
from feedback_lab.runner.forecast import ASSUMED_CAP, forecast, sample_prompts
from feedback_lab.runner.options import Options
from feedback_lab.runner.progress import Progress
from feedback_lab.runner.session import Session
from feedback_lab.support.text import dollars, plural, printable

_BASELINE = " (the baseline: fresh samples, with no feedback)"
_LONGEST_MESSAGE = 1600


def preview(experiment: Path, out: Path | None, options: Options) -> int:
    plan = options.applied_to(make_plan(experiment))
    print(asyncio.run(_describe(plan, options)))
    directory = out or plan.directory
    with contextlib.suppress(InputError), contextlib.closing(Store.reading(directory)) as store:
        stored = plural(store.spent().calls, "call")
        print(wrapped(f"{directory} holds {stored} already. Each whose prompt is unchanged comes off these figures."))
    return DONE


async def _describe(plan: Plan, options: Options) -> str:
    async with Session(plan, Store(), options, Progress()).opened() as session:
        plan, flagged = await screened(session)
    prompts, errors = await sample_prompts(plan)
    bounds = await forecast(plan)
    blocks = [
        f"--- {printable(title)} ---\n"
        + "\n".join(f"[{each['role']}]\n{textwrap.indent(_shortened(each['content']), '  ')}" for each in messages)
        for title, messages in prompts.items()
    ]
    experiment = plan.experiment
    size = f"{plural(len(plan.tasks.tasks), 'task')}, K = {experiment.k}, {plural(experiment.repeats, 'repeat')}"
    blocks.append(
        "\n".join(
            [
                f"{plural(len(plan.design.arms), 'arm')} on {size}:",
                *(wrapped(a.name + _BASELINE * (not a.critic), "  ") for a in plan.design.arms),
            ]
        )
    )
    rows = [
        [label, f"{usage.calls:,}", f"{usage.input_tokens:,}", f"{usage.output_tokens:,}", dollars(usage.cost)]
        for label, usage in (("least", bounds.least), ("most", bounds.most))
    ]
    note = (
        "Least: every first answer passes, in one token. Most: none ever passes, and every reply fills max_tokens "
        f"({ASSUMED_CAP:,} where unset). Tokens are estimated from text, at list price."
    )
    blocks.append(
        table_text(
            Table(
                "Nothing was spent. A run from scratch would take:",
                ["", "calls", "tokens in", "tokens out", "cost"],
                rows,
                note,
            )
        )
    )
    notices = [*manifest_of(plan, flagged).warnings, *(f"With placeholder answers, {error}" for error in errors)]
    notices += [
        f"{model.id} has no known price. Check its name, or set price in its [model] table."
        for model in unpriced(plan.design.models.in_use())
    ]
    try:
        check_available(plan.design.models.in_use())
    except InputError as missing:
        notices += missing.problems
    return "\n\n".join(filter(None, [*blocks, "\n".join(wrapped(notice, "! ") for notice in notices)]))


def _shortened(text: str) -> str:
    if len(text) > _LONGEST_MESSAGE:
        half = _LONGEST_MESSAGE // 2
        text = f"{text[:half]}\n[... {len(text) - 2 * half:,} characters ...]\n{text[-half:]}"
    return printable(text)
