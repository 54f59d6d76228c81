"""The report as flat rows, one for each arm, and as CSV."""

import csv
import io

from feedback_lab.analysis.schema import ArmFigures, Figure, Report
from feedback_lab.analysis.transitions import RATES
from feedback_lab.reports.protocol import protocol_lines
from feedback_lab.support.text import printable
from feedback_lab.types import JsonObject


def arm_rows(report: Report) -> list[JsonObject]:
    rows = [{"category": part["value"], **_row(arm)} for part in report.get("slices", ()) for arm in part["arms"]]
    rows = rows or [_row(arm) for arm in report["arms"]]
    columns = dict.fromkeys(column for row in sorted(rows, key=len, reverse=True) for column in row)
    return [{column: row.get(column) for column in columns} for row in rows]


def _row(arm: ArmFigures) -> JsonObject:
    row: JsonObject = {
        "arm": arm["name"],
        **{key: arm[key] for key in ("model", "critic", "history", "tasks", "errors")},
    }
    figures: dict[str, Figure] = {
        f"{curve}@{point['k']}": point for curve in ("seq", "score", "pass") for point in arm[curve]
    }
    row |= _columns(figures | {rate: arm[rate] for rate in RATES if rate != "relapse"})
    row |= {key: arm[key] for key in ("gain", "egs", "lgs")}
    row |= {key: point[key] for point in arm["cost"][-1:] for key in ("calls", "tokens", "cost")}
    # These come last, so that the columns that programs already read keep their places.
    row |= {key: found["value"] if (found := arm[key]) else None for key in ("context", "latency")}
    return row | _columns({"relapse": arm["relapse"]})


def _columns(figures: dict[str, Figure]) -> JsonObject:
    return {
        name if key == "value" else f"{name}_{key}": value
        for name, figure in figures.items()
        for key, value in figure.items()
        if key != "k"
    }


def render(report: Report) -> str:
    protocol = "; ".join(f"{label}: {text}" for label, text in protocol_lines(report) if label != "Spent")
    advice = report["recommendation"]
    # In a column, since a sentence above the header would break every program that reads the file.
    rows = [
        row | {"recommendation": advice["text"] if advice["arm"] in (row["arm"], None) else "", "protocol": protocol}
        for row in arm_rows(report)
    ]
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows([[*rows[0]], *(map(_cell, row.values()) for row in rows)])
    return output.getvalue().removesuffix("\n")


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return round(value, 9) if isinstance(value, float) else value
    # A spreadsheet would run such a cell as a formula.
    return printable(f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in "\t\r" else value)
