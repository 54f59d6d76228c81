"""Excel workbooks. Only cells that hold something are kept, each as the text that a person sees in it."""

import io
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

# openpyxl's public readers make an object for every empty cell up to the last one that has a format.
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.files.decoding import read_bytes
from feedback_lab.support.files.excel_cells import NUMBERED_FORMATS, shown_in_excel
from feedback_lab.support.files.limits import MAX_BYTES, MAX_LINES_ABOVE_HEADER
from feedback_lab.support.files.records import Layout, Record
from feedback_lab.support.files.table_format import header_fit, records_of_rows
from feedback_lab.support.problems import Problems

Row = dict[int, str | InputError]
"""By column, the text of each cell that holds something, or why it has none."""

_FIRST_CUSTOM_FORMAT = 164


def excel_records(path: Path, layout: Layout, problems: Problems) -> Iterator[Record]:
    with _reading(path.name):
        book = _Workbook(read_bytes(path), path.name)
        if not (found := _find_header(book, layout, path.name)):
            return iter(())
        title, start = found
        rows = {number: row for number, row in book.rows(title) if number >= start}
        _apply_merges(rows, book.merged)
    name = f"{path.name}, sheet {title}" if len(book.sheets) > 1 else path.name
    # A filter may be a choice of rows, or may have been left on by mistake.
    if hidden := [number for number in rows if number in book.hidden and number != start]:
        more = {1: "", 2: ", and so is another"}.get(len(hidden), f", and so are {len(hidden) - 1} more")
        problems.add(
            f"{name}, row {hidden[0]}",
            f"is hidden or filtered out{more}. To use every row, clear the filter and unhide them. To use only the "
            "visible rows, copy those to a new workbook.",
        )
    return records_of_rows(_as_lists(rows, name, problems), name, layout, problems, "Give every column a name.")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} is not an Excel workbook that can be read ({error}). Save it as CSV UTF-8, or again as .xlsx "
            "with no password."
        ) from None


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        return {**super().parse_cell(element), "formula": element.find(FORMULA_TAG) is not None}


class _Workbook:
    def __init__(self, raw: bytes, name: str) -> None:
        if not raw:
            raise InputError(f"{name} is empty. Save or export it again.")
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{name} unpacks to more than the limit of {MAX_BYTES >> 20} MB. Split it.")
            # A library that writes formulas stores 0 for each, and asks Excel to work them out.
            self._never_calculated = any(
                b'fullCalcOnLoad="1"' in archive.read(part) for part in archive.namelist() if part == "xl/workbook.xml"
            )
        book: Any = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, keep_links=False)
        formats = NUMBERED_FORMATS | dict(enumerate(book._number_formats, _FIRST_CUSTOM_FORMAT))
        self._formats = [formats.get(style.numFmtId) for style in book._cell_styles]
        self._epoch = book.epoch
        self.sheets = {sheet.title: sheet for sheet in book.worksheets}
        self.merged: list[Any] = []
        """The merged ranges of the sheet that was last read to its end."""
        self.hidden: set[int] = set()
        """Its hidden rows."""

    def rows(self, title: str) -> Iterator[tuple[int, Row]]:
        sheet = self.sheets[title]
        with sheet._get_source() as source:
            parser = _Parser(source, sheet._shared_strings, data_only=True, epoch=self._epoch)
            for number, cells in parser.parse():
                row = {cell["column"]: text for cell in cells if (text := self._text(cell))}
                if row:
                    yield number, row
            self.merged = list(parser.merged_cells.mergeCell) if parser.merged_cells else []
            self.hidden = {int(at) for at, row in parser.row_dimensions.items() if row.get("hidden") in ("1", "true")}

    def _text(self, cell: Any) -> str | InputError:
        value = cell["value"]
        if cell["formula"] and cell["data_type"] == "n" and (value is None or (value == 0 and self._never_calculated)):
            return InputError("has a formula with no saved result. Open the workbook in Excel and save it.")
        if cell["data_type"] == "e":
            return InputError(f"holds the error {value}. Mend it in the workbook.")
        if value is None or not str(value).strip():
            return ""
        if isinstance(value, str):
            value = unescape(value).replace("\r\n", "\n")
        try:
            return shown_in_excel(value, self._formats[cell["style_id"] or 0], self._epoch)
        except InputError as error:
            return error


def _find_header(book: _Workbook, layout: Layout, name: str) -> tuple[str, int] | None:
    """The sheet and the row that name the most required columns."""
    if layout.sheet and layout.sheet not in book.sheets:
        raise InputError(f"{name} has no sheet {layout.sheet!r}. {suggestion(layout.sheet, book.sheets)}")
    visible = [title for title, sheet in book.sheets.items() if sheet.sheet_state == "visible"]
    headers = [
        (header_fit(list(map(str, row.values())), layout), title, number)
        for title in ([layout.sheet] if layout.sheet else visible)
        for number, row in islice(book.rows(title), MAX_LINES_ABOVE_HEADER + 1)
    ]
    if not headers:
        return None
    best, title, start = max(headers, key=lambda each: each[0])
    fitting = list(dict.fromkeys(each for fit, each, _ in headers if fit == best))
    if len(fitting) > 1 and layout.required and best == len(layout.required):
        raise InputError(
            f"{name}: the sheets {', '.join(fitting)} all have these columns. Keep one, or for tasks set `sheet`."
        )
    return title, start


def _apply_merges(rows: dict[int, Row], spans: list[Any]) -> None:
    """A cell that is merged down a column, such as a category, applies to each of its rows."""
    numbers = sorted(rows)
    for span in spans:
        text = rows.get(span.min_row, {}).get(span.min_col)
        for number in numbers[bisect_left(numbers, span.min_row) : bisect_right(numbers, span.max_row)]:
            row = {column: cell for column, cell in rows[number].items() if not span.min_col <= column <= span.max_col}
            rows[number] = row | ({span.min_col: text} if text else {})


def _as_lists(rows: dict[int, Row], name: str, problems: Problems) -> Iterator[tuple[str, list[str]]]:
    columns = sorted({column for row in rows.values() for column in row})
    for number, row in rows.items():
        place = f"{name}, row {number}"
        faults = {column: cell for column, cell in row.items() if isinstance(cell, InputError)}
        for column, fault in faults.items():
            problems.add(place, f"the cell {get_column_letter(column)}{number} {fault}")
        if row and not faults:
            yield place, [cell if isinstance(cell := row.get(column), str) else "" for column in columns]
