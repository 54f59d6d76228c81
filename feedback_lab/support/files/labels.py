"""A team's own verdicts on answers, and the sheet on which to give them."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from feedback_lab.errors import InputError
from feedback_lab.support.files.answers import answer_of, require_an_answer
from feedback_lab.support.files.formats import read_records
from feedback_lab.support.files.records import Layout
from feedback_lab.support.files.writing import replace_text
from feedback_lab.support.problems import Problems
from feedback_lab.support.secrets import redact
from feedback_lab.support.values import as_bool, as_count, as_mapping, as_name, read

_LAYOUT = Layout(required=("task", "answer"), optional=("repeat",), nested=("requirements",))
# A spreadsheet would run a CSV cell that starts so, unless it has an apostrophe in front.
_FORMULA = re.compile(r"\s*[=+@-]")
# Excel writes these as _xHHHH_, and so must a text that already looks like that.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)")
_LONG_COLUMNS = ("prompt", "reference", "answer", "criteria")
_LONGEST_CELL = 32_767


@dataclass(frozen=True)
class Labels:
    place: str
    task: str
    answer: str
    repeat: int
    satisfied: dict[str, bool]


def read_labels(path: Path) -> list[Labels]:
    """Rows with no label filled in are passed over."""
    problems, found = Problems(), []
    for record in read_records(path, _LAYOUT, problems):
        with problems.at(record.place):
            given = record.get("requirements", as_mapping, dict[str, object]())
            if satisfied := {str(name): read(name, said, as_bool) for name, said in given.items() if said is not None}:
                task, answer = record.need("task", as_name), answer_of(record)
                if path.suffix == ".csv" and answer[:1] == "'" and _FORMULA.match(answer[1:]):
                    answer = answer[1:]
                found.append(Labels(record.place, task, answer, record.get("repeat", as_count, 1), satisfied))
    problems.raise_any()
    if not found:
        raise InputError(f"{path.name} holds no labels. Put yes or no in columns named requirements.ID.")
    require_an_answer([each.answer for each in found], path)
    return found


def write_sheet(path: Path, rows: Sequence[Mapping[str, str]]) -> None:
    names = list(dict.fromkeys(name for row in rows for name in row))
    table = [names, *([redact(row.get(name, "")) for name in names] for row in rows)]
    if path.suffix == ".csv":
        text = io.StringIO()
        csv.writer(text).writerows([[f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in table])
        # Without the mark, Excel would not read it as UTF-8.
        replace_text(path, f"\ufeff{text.getvalue()}")
        return
    import openpyxl
    from openpyxl.styles import Alignment
    from openpyxl.utils import get_column_letter

    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    for number, row in enumerate(table, 1):
        for column, text_ in enumerate(row, 1):
            if len(text_) > _LONGEST_CELL and names[column - 1] == "answer":
                raise InputError(
                    f"An answer is longer than the {_LONGEST_CELL:,} characters of an Excel cell. Write a .csv file."
                )
            escaped = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text_)
            cell = sheet.cell(number, column, escaped or None)
            cell.data_type, cell.alignment = "s", Alignment(wrap_text=True, vertical="top")
    for column, name in enumerate(names, 1):
        sheet.column_dimensions[get_column_letter(column)].width = 60 if name in _LONG_COLUMNS else 18
    sheet.freeze_panes = "B2"
    path.parent.mkdir(parents=True, exist_ok=True)
    workbook.save(path)
