"""A comparison and a model choice, in words."""

from collections.abc import Mapping, Sequence

from feedback_lab.analysis.categories import Category, category_label
from feedback_lab.analysis.comparison import Difference
from feedback_lab.analysis.schema import Amount, Selection, VersionFigures
from feedback_lab.reports.figures import amount, listed, measured, percent, seq_text, span
from feedback_lab.reports.tables import EACH_USER_ONCE, Table
from feedback_lab.reports.terminal import table_text, wrapped
from feedback_lab.support.text import plural

CHECKS_CHANGED = (
    "The two were not graded alike, so the difference may come from the checks. Run both designs with today's checks."
)
CONFIRMED = "Confirmed passes are those that held when the judge graded them again."


def figure(found: Difference, value: float | None, *, signed: bool = False) -> str:
    return measured(value, found.measure.kind if found.measure.is_spending else None, signed=signed)


def with_range(found: Difference) -> str:
    return "{} [{}, {}]".format(
        *(figure(found, each, signed=True) for each in (found.difference, found.low, found.high))
    )


def relation(verdict: str) -> str:
    words = {"better": "is better than", "worse": "is worse than", "equivalent": "is equivalent to"}
    return words.get(verdict, "is not shown to differ from")


def comparison_lines(found: Difference) -> list[str]:
    unjudged = (found.checks_changed or found.withheld) and found.verdict == "inconclusive"
    how = "cannot be judged against" if unjudged else relation(found.verdict)
    lines = [f"{found.verdict}: {found.names[0]} {how} {found.names[1]} on {found.metric}."]
    if found.withheld:
        lines += [f"{figure(found, found.value_a)} against {figure(found, found.value_b)}.", found.withheld]
    elif found.p is None:
        nothing = "One of the arms has no request that gives {}." if found.live else "No task gives {} for both arms."
        lines.append(nothing.format(found.metric))
    else:
        difference, low, high = (figure(found, each, signed=True) for each in (found.difference, found.low, found.high))
        unit, kind = " points" * (not found.measure.is_spending), "sequential " * found.sequential
        size = plural(found.tasks, "user" if found.live else "paired task")
        lines.append(
            f"{figure(found, found.value_a)} against {figure(found, found.value_b)}: {difference}{unit} "
            f"({kind}95% interval {low} to {high}) over {size}."
        )
        if found.live:
            lines.append(EACH_USER_ONCE)
        elif found.verdict != "inconclusive":
            lines.append(f"This holds for {'these tasks' if found.scope == 'these tasks' else 'new tasks like these'}.")
        lines += filter(None, [other_scope_sentence(found), look_sentence(found)])
    if (name := found.measure.outcome) and found.measure.direction > 0 and found.verdict in ("better", "worse"):
        lines.append(f"This takes higher to be better. If lower is, use --metric lower:{name}.")
    lines += [f"The runs differ in {aspect}: {how}." for aspect, how in found.differences.items()]
    lines += [CHECKS_CHANGED] * found.checks_changed + [CONFIRMED] * (found.measure.kind == "confirmed")
    if found.unfinished:
        lines.append(
            f"Incomplete: {plural(found.unfinished, 'episode')} did not finish. Tasks that have not run are left out "
            "on both sides. For those that met an error, the interval allows for a pass or a failure."
        )
    if found.at_least is not None and found.at_most is not None:
        ends = span(found.at_least, found.at_most)
        lines[-1] += f" Once all finish, the difference could be anywhere from {ends} points."
    return lines


def other_scope_sentence(found: Difference) -> str | None:
    if not (other := found.other_scope) or other["verdict"] == found.verdict:
        return None
    if other["scope"] != "these tasks" and other["verdict"] == "inconclusive":
        gap = span(other["low"], other["high"])
        return f"On other tasks like yours, the difference could be {gap} points. Only more tasks can narrow that."
    where = "On just the tasks that you ran" if other["scope"] == "these tasks" else "For new tasks like these"
    verdict = {"inconclusive": "it is not settled", "equivalent": "they tie"}.get(
        other["verdict"], f"it is {other['verdict']}"
    )
    return f"{where}, {verdict}: the difference is {span(other['low'], other['high'])} points."


def look_sentence(found: Difference) -> str | None:
    if found.look < 2:
        return None
    if found.live:
        return f"The log holds {found.look} splits. Each is another chance of a false winner, so the test is stricter."
    return (
        f"You compared these designs before, and this is look {found.look}. Each look is another "
        "chance of a false winner, so the test is stricter than the first time."
    )


def slices_table(key: str, slices: Mapping[Category, Difference]) -> Table:
    def row(value: Category, found: Difference) -> list[str]:
        sides = figure(found, found.value_a), figure(found, found.value_b)
        return [category_label(value), str(found.tasks), *sides, with_range(found), found.verdict]

    headers = ["category", "tasks", "A", "B", "A minus B", "verdict"]
    note = "Each verdict is for that category alone. Among many categories, expect one to differ by chance."
    return Table(f"By {key}", headers, [row(*pair) for pair in slices.items()], note)


def versions_text(versions: Sequence[VersionFigures]) -> str:
    def changed(each: VersionFigures) -> str:
        lines = [
            line[0]
            for line in each["prompt_diff"].splitlines()
            if line[:1] in "+-" and line[:4] not in ("+++ ", "--- ")
        ]
        prompt = [f"prompt +{lines.count('+')} -{lines.count('-')} lines"] if lines else []
        others = [
            how for how in each["changes"].values() if not (lines and how.count(" is ") == how.count(".prompt is "))
        ]
        return "; ".join([*prompt, *others]) or ("" if each["version"] == 1 else "its code or its endpoint")

    def row(each: VersionFigures) -> list[str]:
        figures = seq_text(each["seq"]), percent(each["regression"]["value"])
        return [each["name"], each["date"], str(each["tasks"]), *figures, changed(each)]

    headers = ["version", "first run", "tasks", "Seq@K", "regressions", "changed"]
    note = "To compare two, with the diff of their prompts: feedback-lab compare DIR NAME:v2 NAME:v1"
    return table_text(Table("Versions", headers, list(map(row, versions)), note))


def selection_text(choice: Selection) -> str:
    def spread(found: Amount | None) -> str:
        if not found:
            return "unknown"
        value, low, high = (amount(found[key], found["unit"]) for key in ("value", "low", "high"))
        return f"{value} [{low.split()[0]}-{high.split()[0]}]"

    rows = [
        [
            rule["by"],
            f"{rule['choice']} ({percent(rule['chosen'][rule['choice']])})",
            "{:.1f} [{:.1f}-{:.1f}]".format(*(rule["loss"][key] * 100 for key in ("value", "low", "high"))),
            spread(rule["calibration_cost"]),
        ]
        for rule in choice["rules"]
    ]
    title = (
        f"Choosing a model on {plural(choice['calibration'], 'calibration task')}, judged by {choice['metric']} "
        f"under {choice['design']} on the other half of {choice['tasks']} tasks"
    )
    note = (
        "Each row is a way to choose. Usual choice: the model that it picks most often. Loss: how much less its pick "
        "solves than the best model. Calibration cost: what the trial would cost."
    )
    table = Table(title, ["chosen by", "usual choice", "loss, in points", "calibration cost"], rows, note)
    advice = f"Deploy {choice['model']}: over all tasks it beats every other model on {choice['metric']}."
    if choice["contenders"]:
        advice = f"Over all tasks {choice['model']} is ahead of {listed(choice['contenders'])}. That could be chance."
    incomplete = "" if choice["complete"] else " The run is incomplete, so this may change."
    return f"{table_text(table)}\n\n{wrapped(advice + incomplete)}"
