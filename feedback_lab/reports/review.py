"""Changes as a reviewer reads them: in the terminal, or as Markdown for a comment or a job summary."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from feedback_lab.reports import markdown
from feedback_lab.reports.figures import listed
from feedback_lab.reports.tables import Table
from feedback_lab.reports.terminal import table_text, wrapped
from feedback_lab.support.text import printable, shortened

VERDICTS = ("worse", "gone", "not comparable", "inconclusive", "new", "better", "equivalent", "same")
"""In the order in which they are shown."""

_HEADERS = ["", "before", "after", "change [95% interval]", "verdict"]
_LINES_SHOWN, _LONGEST_LINE = 60, 2000
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 60_000


class Change(TypedDict):
    """It is plain JSON, so that xdist's workers can send it."""

    arm: str
    verdict: str
    headline: str
    rows: list[list[str]]
    notes: list[str]
    prompt_diff: str


def changes_text(changes: Sequence[Change]) -> str:
    blocks = (
        [
            wrapped(change["headline"]),
            table_text(Table("", _HEADERS, change["rows"])) if change["rows"] else "",
            *map(wrapped, change["notes"]),
            printable(excerpt(change["prompt_diff"])),
        ]
        for change in _in_order(changes)
    )
    return "\n\n".join("\n".join(filter(None, block)) for block in blocks)


def changes_markdown(changes: Sequence[Change]) -> list[str]:
    blocks = []
    for change in _in_order(changes):
        headline = markdown.escaped(change["headline"])
        parts = [
            f"**{headline}**" if change["rows"] else headline,
            markdown.table(Table("", _HEADERS, change["rows"])) if change["rows"] else "",
            "\n".join(f"- {markdown.escaped(note)}" for note in change["notes"]),
            markdown.fenced(excerpt(change["prompt_diff"]), "diff") if change["prompt_diff"] else "",
        ]
        blocks.append("\n\n".join(filter(None, parts)))
    return blocks


def comment(title: str, blocks: Iterable[str]) -> str:
    """The sample workflow finds its earlier comment by the start of the heading."""
    text = f"### feedback-lab: {markdown.escaped(title)}"
    for block in filter(None, blocks):
        if len(text) + len(block) > _LONGEST_COMMENT:
            return f"{text}\n\nThe rest is too long for a comment. The test log has it."
        text += f"\n\n{block}"
    return text


def excerpt(text: str) -> str:
    lines = [shortened(line, _LONGEST_LINE) for line in text.splitlines()]
    more = [f"... and {len(lines) - _LINES_SHOWN} more lines"] * (len(lines) > _LINES_SHOWN)
    return "\n".join([*lines[:_LINES_SHOWN], *more])


def _in_order(changes: Sequence[Change]) -> list[Change]:
    """Arms that have not changed share one line."""
    ordered = sorted(changes, key=lambda change: VERDICTS.index(change["verdict"]))
    same = [change for change in ordered if change["verdict"] == "same"]
    if not same:
        return ordered
    line: Change = {**same[0], "headline": f"No change: {listed([c['arm'] for c in same])}.", "rows": [], "notes": []}
    return [*ordered[: -len(same)], line]
