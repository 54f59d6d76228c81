"""How far the history can be compressed, and what each history forgets: the notes and the two tables."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from feedback_lab.analysis.choice import Choice
from feedback_lab.analysis.forgotten import Forgetting
from feedback_lab.analysis.histories import lacks_a_full_history, saving
from feedback_lab.analysis.schema import (
    ArmFigures,
    Finding,
    HistoryAdvice,
    HistoryOption,
    Interval,
    Point,
    Report,
    Safety,
)
from feedback_lab.analysis.stored_run import StoredRun
from feedback_lab.reports.failures import descriptions
from feedback_lab.reports.figures import (
    ABSENT,
    amount,
    cost_words,
    gains_or_loses,
    in_points,
    listed,
    percent,
    rounded,
    share_solved,
)
from feedback_lab.reports.ranking import trials_of_a_race
from feedback_lab.reports.tables import Table
from feedback_lab.support.text import plural, shortened
from feedback_lab.types import ANSWER_DROPPED

_SAFETY: dict[Safety, str] = {
    "safe": "yes",
    "not shown": "too few tasks",
    "solves fewer": "no",
    "worse answers": "no, worse answers",
}
_ARMS_IN_A_NOTE = 2
_ROWS_FOR_EACH_ARM = 3
_LONGEST_NAME = 40


def history_notes(
    run: StoredRun, advice: HistoryAdvice | None, lost: Forgetting, choice: Choice | None
) -> Iterator[str]:
    if not advice:
        if lacks_a_full_history(run.tallies):
            yield 'To learn how far the history can be compressed, add "full" to the histories.'
        return
    arm = run.tally(advice["full"]).arm
    full = str(arm.history)
    if advice["stands_in"]:
        yield (
            f"The run has no full history, so the others are compared with {full}, which has the largest context. "
            f'To learn what {full} itself loses, add "full" to the histories.'
        )
    several_models = len({tally.arm.model for tally in run.tallies} - {None}) > 1
    critic = f"{arm.critic}@{arm.model}" if several_models else arm.critic
    yield f"With the critic {critic}, {_answer(advice, full, choice)}"
    if by_arm := _by_arm([*lost.forgotten, *lost.unrepaired]):
        arms = sorted(by_arm, key=lambda name: not choice or name != choice.arm.name)
        said = [f"{run.short_names[name]} forgets {_requirements(by_arm[name])}." for name in arms[:_ARMS_IN_A_NOTE]]
        if more := len(arms) - len(said):
            said.append(f"Requirements are also forgotten under {plural(more, 'other design')}.")
        yield " ".join([*said, "The full report has examples."])


def _answer(advice: HistoryAdvice, full: str, choice: Choice | None) -> str:
    options = advice["options"]
    if len(options) == 1:
        return _verdict(options[0], full)
    if smallest := next((each for each in options if each["history"] == advice["smallest_safe"]), None):
        answer = f"the smallest history that is safe to use in place of {full} is {smallest['history']}. "
        answer += _trade(smallest, full)
    else:
        answer = f"no smaller history is shown to be safe to use in place of {full}."
    least = saving(smallest) if smallest else 0
    open_ = [each for each in options if each["safety"] == "not shown" and each["more_tasks"] and saving(each) > least]
    # A recommendation that is not settled is the best guess, which needs less proof.
    chosen = [each for each in options if choice and each["arm"] == choice.arm.name and each["safety"] != "safe"]
    if chosen and chosen[0]["safety"] != "not shown":
        return f"{answer} As for the recommended design, {_verdict(chosen[0], full)}"
    if chosen:
        loss = in_points(-chosen[0]["change"]["low"], up=True)
        return f"{answer} The recommended one, {chosen[0]['history']}, could still lose up to {loss}."
    if nearest := min(open_, key=lambda each: each["more_tasks"] or 0, default=None):
        more = plural(rounded(nearest["more_tasks"] or 0), "more task")
        answer += f" About {more} with results like these would show that {nearest['history']} is safe."
    return answer


def _verdict(option: HistoryOption, full: str) -> str:
    safe = f"the history {option['history']} is {'not ' * (option['safety'] not in ('safe', 'not shown'))}safe"
    doubt = "there are too few tasks to tell whether " * (option["safety"] == "not shown")
    return f"{doubt}{safe} to use in place of {full}. {_trade(option, full)}"


def _trade(option: HistoryOption, full: str) -> str:
    gap, low = option["change"]["value"], option["change"]["low"]
    effects: dict[Safety, str] = {
        "safe": gains_or_loses(gap) if low > 0 else f"very likely loses at most {in_points(-low, up=True)}",
        "not shown": f"could lose up to {in_points(-low, up=True)}",
        "solves fewer": gains_or_loses(gap),
        "worse answers": "solves as many tasks with answers that meet fewer requirements",
    }
    parts = [effects[option["safety"]]]
    if (saved := option["context_saved"]) and abs(saved) >= 0.01:
        parts.append(f"has {percent(abs(saved))} {'shorter' if saved > 0 else 'longer'} prompts")
    if option["unit"] != "unknown":
        parts.append(cost_words(1 - option["share_saved"], option["unit"]))
    return f"Against {full}, it {listed(parts)}."


def _by_arm(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """Arms that forget little come first: they are the ones that a user might ship, and could mend."""
    found: dict[str, list[Finding]] = {}
    for each in findings:
        found.setdefault(each["arm"], []).append(each)
    return dict(sorted(found.items(), key=lambda item: (len(item[1]), item[0])))


def _requirements(findings: Sequence[Finding]) -> str:
    names = [f'"{shortened(each["requirement"], _LONGEST_NAME)}"' for each in findings]
    return listed(names) if len(names) <= _ROWS_FOR_EACH_ARM else f"{names[0]} and {len(names) - 1} more requirements"


class HistoryRow(NamedTuple):
    history: str
    arm: ArmFigures
    option: HistoryOption | None
    """None for the full history."""
    solved: Point
    amounts: dict[str, float]
    """By unit: the context, the cost or else the tokens, and the latency, where every row has them."""


def history_rows(report: Report, advice: HistoryAdvice) -> list[HistoryRow]:
    """The full history, then the others from the largest to the smallest."""
    by_name = {arm["name"]: arm for arm in report["arms"]}
    options = [None, *sorted(advice["options"], key=saving)]
    arms = [by_name[option["arm"] if option else advice["full"]] for option in options]
    columns = {
        "context": [arm["context"]["value"] if arm["context"] else None for arm in arms],
        "cost": [arm["cost"][-1]["cost"] if arm["cost"] else None for arm in arms],
        "tokens": [arm["cost"][-1]["tokens"] if arm["cost"] else None for arm in arms],
        "latency": [arm["latency"]["value"] if arm["latency"] else None for arm in arms],
    }
    known = {unit: values for unit, values in columns.items() if None not in values and any(values)}
    if "cost" in known:
        known.pop("tokens", None)
    return [
        HistoryRow(str(arm["history"]), arm, option, arm["confirmed"][-1], {u: v[at] or 0 for u, v in known.items()})
        for at, (arm, option) in enumerate(zip(arms, options, strict=True))
    ]


def history_tables(report: Report) -> list[Table]:
    return [table for table in (compression_table(report), forgetting_table(report)) if table]


def compression_table(report: Report, *, brief: bool = False) -> Table | None:
    if not (advice := report["history"]):
        return None
    rows = history_rows(report, advice)
    full, forgetful = rows[0], _by_arm([*report["forgotten"], *report["unrepaired"]])
    trials = trials_of_a_race(report)

    def cells(row: HistoryRow) -> list[str]:
        flags = [_SAFETY[row.option["safety"]]] if row.option else []
        if flags == [_SAFETY["not shown"]] and trials.get(row.arm["name"], 0) < max(trials.values(), default=0):
            flags = ["stopped too early"]
        flags += ["forgets"] * (row.arm["name"] in forgetful)
        flags += ["drops the answer"] * (ANSWER_DROPPED in row.arm["incidents"])
        return [
            row.history,
            ", ".join(flags) or ABSENT,
            share_solved(row.solved),
            _in_whole_points(row.option["change"]) if row.option else ABSENT,
            *(amount(value, unit).removesuffix(" tokens") for unit, value in row.amounts.items()),
        ]

    loss = in_points(advice["margin"])
    safe = f"Safe means that we are 95% sure that it loses at most {loss} against {full.history}."
    note = f"{safe} The change is in percentage points of tasks solved. Its interval allows for the histories tried."
    if "context" in full.amounts:
        note += " Context is the size of a task's largest prompt, in tokens. The other amounts are for one task."
    if any(ANSWER_DROPPED in row.arm["incidents"] for row in rows):
        note += " Drops the answer: in some revisions, the token budget left nothing of the answer to revise."
    if any(each["comparison"]["scope"] == "these tasks" for each in advice["options"]):
        note += " The run repeated its tasks, so this holds for these tasks, and may not for others."
    if len({row.arm["episodes"] + row.arm["errors"] for row in rows}) > 1:
        note += " Some histories ran fewer trials than others, so compare them by the change."
    under = full.arm["name"].replace(f"/{full.history}", "", 1)
    if len({arm["model"] for arm in report["arms"]} - {None}) < 2:
        under = str(full.arm["critic"])
    headers = ["history", "safe", "solved", "change", *full.amounts]
    title = f"How far the history can be compressed, with the critic {under}"
    return Table(title, headers, list(map(cells, rows)), safe if brief else note)


def _in_whole_points(change: Interval) -> str:
    """The ends are rounded outwards, so that an interval never looks safe when it is not."""
    low, high = math.floor(round(change["low"] * 100, 6)), math.ceil(round(change["high"] * 100, 6))
    return f"{round(change['value'] * 100):+d} [{low:+d}, {high:+d}]"


def shown_findings(report: Report) -> list[Finding]:
    """The clearest of each arm's, in the order of the rows of `forgetting_table`."""
    by_arm = _by_arm([*report["forgotten"], *report["unrepaired"]])
    return [each for findings in by_arm.values() for each in findings[:_ROWS_FOR_EACH_ARM]]


def forgetting_table(report: Report) -> Table | None:
    labels = {arm["name"]: arm["label"] for arm in report["arms"]}
    counts = {(f["arm"], f["requirement"]): f"broke again {f['relapses']}" for f in report["forgotten"]}
    counts |= {(f["arm"], f["requirement"]): f"repaired {f['repairs']}" for f in report["unrepaired"]}
    words = descriptions(report)
    rows = [
        [
            labels[each["arm"]],
            words(each["requirement"]),
            f"{counts[each['arm'], each['requirement']]}/{each['chances']}",
            f"{each['under_full']}/{each['chances_under_full']}",
            f"{each['examples'][0]['task']}, attempt {each['examples'][0]['attempt']}",
        ]
        for each in shown_findings(report)
    ]
    full = "largest" if report["history"] and report["history"]["stands_in"] else "full"
    note = (
        "Broke again: of the revisions made after it was repaired, those that broke it. " * bool(report["forgotten"])
        + "Repaired: of the revisions made while it failed, those that fixed it. " * bool(report["unrepaired"])
        + "Each gap is more than chance would explain, allowing for the number of requirements and histories. "
        + f"These are each design's clearest, and the JSON has all {len(counts)}. " * (len(counts) > len(rows))
        + "To read an example: feedback-lab show DIR TASK --arm ARM --prompts"
    )
    headers = ["design", "requirement", "revisions", f"under {full}", "example"]
    return Table("What each history forgets", headers, rows, note) if rows else None
