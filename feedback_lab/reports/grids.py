"""Tasks solved in two dimensions: critic by history, and design by category."""

from typing import NamedTuple

from feedback_lab.analysis.categories import category_label
from feedback_lab.analysis.schema import ArmFigures, Report
from feedback_lab.reports.ranking import ranked
from feedback_lab.support.text import plural


class Grid(NamedTuple):
    title: str
    corner: str
    """The heading of the rows."""
    columns: list[str]
    rows: dict[str, list[ArmFigures | None]]


def critic_by_history(report: Report) -> list[Grid]:
    """One for each model, where both vary."""
    designs = [arm for arm in report["arms"] if arm["critic"] and arm["history"]]
    cells = {(str(arm["model"]), str(arm["critic"]), str(arm["history"])): arm for arm in designs}
    models, critics, histories = (list(dict.fromkeys(place[axis] for place in cells)) for axis in range(3))
    if len(critics) < 2 or len(histories) < 2:
        return []
    return [
        Grid(
            f"Seq@{report['protocol']['k']} by critic and history" + f", for {model}" * (len(models) > 1),
            "critic",
            histories,
            {critic: [cells.get((model, critic, history)) for history in histories] for critic in critics},
        )
        for model in models
    ]


def design_by_category(report: Report) -> Grid | None:
    if not (slices := report.get("slices")):
        return None
    figures = [{arm["name"]: arm for arm in part["arms"] if arm["seq"]} for part in slices]
    return Grid(
        f"Seq@{report['protocol']['k']} by {report['by']}",
        "design",
        [f"{category_label(part['value'])} ({plural(part['tasks'], 'task')})" for part in slices],
        {arm["label"]: [part.get(arm["name"]) for part in figures] for arm in ranked(report)},
    )
