"""The ranking on the first screen: its order, its columns, and the words that explain them."""

from collections.abc import Callable
from typing import NamedTuple

from feedback_lab.analysis.schema import ArmFigures, Report, Standing
from feedback_lab.reports.figures import ABSENT, amount, percent, seq_text
from feedback_lab.support.text import plural
from feedback_lab.types import RECORDED

_NAMES = "A design is a critic (what the feedback says) / a history (what the model sees of earlier attempts)."
_SURE = "We are 95% sure that the true share lies within the brackets"


class Column(NamedTuple):
    heading: str
    meaning: str
    cells: list[str]


def ranked(report: Report) -> list[ArmFigures]:
    """The recommended arm, then the rest by tasks solved. Those that saw the gold answer or stopped early come last."""
    advice, trials = report["recommendation"], trials_of_a_race(report)

    def place(arm: ArmFigures) -> tuple[float, ...]:
        name, solved = arm["name"], advice["standings"][arm["name"]]["solved"]
        level = solved.get("at_least", solved["value"] or 0)
        return name != advice["arm"], arm["shown_gold"], -trials.get(name, 0), -level, name != advice["runner_up"]

    return sorted((arm for arm in report["arms"] if arm["name"] in advice["standings"]), key=place)


def trials_of_a_race(report: Report) -> dict[str, int]:
    """By arm, if a race stopped some early. They may owe their figures to a few easy tasks, so they are listed last."""
    trials = {arm["name"]: arm["episodes"] + arm["errors"] for arm in report["arms"]}
    raced = report["protocol"].get("sequential") and "live" not in report
    return trials if raced and len(set(trials.values())) > 1 else {}


def spent_on_a_task(report: Report) -> dict[str, str]:
    """By arm, in money if every call has a price, and else in tokens. What a recorded loop spent is not known."""
    if not (frontier := report["frontier"]):
        return {}
    return {
        each["arm"]: amount(each["cost"], frontier["unit"]) for each in frontier["points"] if each["arm"] != RECORDED
    }


def columns(report: Report) -> list[Column]:
    """The figures that the recommendation weighed, for the arms as they are ranked."""
    advice, k, arms = report["recommendation"], report["protocol"]["k"], ranked(report)
    trials, spent = trials_of_a_race(report), spent_on_a_task(report)
    measure, _, within = advice["measure"].partition("@")

    def column(heading: str, meaning: str, cell: Callable[[Standing, ArmFigures], str]) -> Column:
        return Column(heading, meaning, [cell(advice["standings"][arm["name"]], arm) for arm in arms])

    def solved_within(attempts: int) -> str:
        return f"the share of tasks solved within {plural(attempts, 'attempt')}"

    heading, meaning = f"Seq@{within}", solved_within(int(within))
    if measure != "seq":
        heading, meaning = measure, f"{meaning}, if the judge still passed the answer when asked again"
    found = [
        column(heading, f"{meaning}. {_SURE}", lambda standing, _: seq_text(standing["solved"])),
        column(
            f"Seq@{k}",
            f"{solved_within(k)}, counting every pass",
            lambda _, arm: percent(arm["seq"][-1]["value"]) * (advice["measure"] != f"seq@{k}"),
        ),
        column(
            "held out",
            "how often the final answer met the requirements that feedback never mentions",
            lambda standing, _: percent(standing["held_out"]),
        ),
        column(
            "score",
            "partial credit for the final answer, where 1 is every requirement met",
            lambda standing, _: ABSENT if standing["score"] is None else f"{standing['score']:.2f}",
        ),
        column(
            "regressions",
            "how often a revision broke a requirement that had passed",
            lambda _, arm: percent(arm["regression"]["value"]),
        ),
        column("cost a task", "", lambda _, arm: spent.get(arm["name"], ABSENT)),
        column(
            "trials",
            "the tasks that it ran, counting repeats",
            lambda _, arm: f"{arm['episodes']:,}" if trials else "",
        ),
        column("", "", lambda _, arm: "saw gold" * arm["shown_gold"]),
    ]
    return [each for each in found if set(each.cells) - {"", ABSENT}]


def key(report: Report) -> str:
    """Explains the ranking's terms, since it is the first table that a reader meets."""
    said = [f"{each.heading[0].upper()}{each.heading[1:]}: {each.meaning}." for each in columns(report) if each.meaning]
    if any(arm["critic"] and f"{arm['critic']}/" in arm["label"] for arm in report["arms"]):
        said.insert(0, _NAMES)
    if any("at_least" in each["solved"] for each in report["recommendation"]["standings"].values()):
        said.append("A range such as 40 to 60% runs from every unfinished task failing to every one passing.")
    return " ".join(said)
