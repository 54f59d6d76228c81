"""Excel workbooks. Each cell is read as the text that a person sees in it."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import openpyxl
from openpyxl.cell.cell import Cell, MergedCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.worksheet import Worksheet

from feedback_lab.errors import InputError, suggestion
from feedback_lab.support.files.decoding import read_bytes
from feedback_lab.support.files.limits import MAX_BYTES, MAX_LINES_ABOVE_HEADER
from feedback_lab.support.files.records import Layout, Record
from feedback_lab.support.files.table_format import header_fit, records_of_rows
from feedback_lab.support.problems import Problems

_NUMBER_FORMAT = re.compile(r"(?P<before>[^0#]*)(?P<whole>[0#,]+)(?:\.(?P<decimals>0+))?(?P<after>[^0#?/]*)")
_NOT_SHOWN = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')
_MOST_CELLS = 5_000_000


def excel_records(path: Path, layout: Layout, problems: Problems) -> Iterator[Record]:
    raw = read_bytes(path)
    values, formulas = _load(raw, path.name, computed=True), _load(raw, path.name, computed=False)
    sheets = {sheet.title: sheet for sheet in values.worksheets if layout.sheet or sheet.sheet_state == "visible"}
    if layout.sheet and layout.sheet not in sheets:
        raise InputError(f"{path.name} has no sheet {layout.sheet!r}. {suggestion(layout.sheet, sheets)}")
    candidates = [sheets[layout.sheet]] if layout.sheet else list(sheets.values())
    headers = [
        (header_fit([_text(cell) for cell in row], layout), sheet, number)
        for sheet in candidates
        for number, row in _top_rows(sheet)
    ]
    if not headers:
        return iter(())
    best, sheet, start = max(headers, key=lambda each: each[0])
    fitting = list(dict.fromkeys(each.title for fit, each, _ in headers if fit == best))
    if len(fitting) > 1 and layout.required and best == len(layout.required):
        raise InputError(
            f"{path.name}: the sheets {', '.join(fitting)} all have these columns. Keep one, or for tasks set `sheet`."
        )
    name = f"{path.name}, sheet {sheet.title}" if len(values.worksheets) > 1 else path.name
    rows = _rows(sheet, formulas[sheet.title], start, name, problems)
    return records_of_rows(rows, name, layout, problems, "Give every column a name.")


def _load(raw: bytes, name: str, *, computed: bool) -> openpyxl.Workbook:
    try:
        with zipfile.ZipFile(io.BytesIO(raw)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{name} unpacks to more than the limit of {MAX_BYTES >> 20} MB. Split it.")
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(raw), data_only=computed)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{name} is not an Excel workbook that can be read ({error}). "
            "Save it as CSV UTF-8, or again as .xlsx "
            f"with no password."
        ) from None


def _top_rows(sheet: Worksheet) -> Iterator[tuple[int, Sequence[Cell | MergedCell]]]:
    rows = enumerate(sheet.iter_rows(max_row=min(sheet.max_row, MAX_LINES_ABOVE_HEADER + 1)), 1)
    return ((number, row) for number, row in rows if any(cell.value is not None for cell in row))


def _rows(
    sheet: Worksheet, formulas: Worksheet, start: int, name: str, problems: Problems
) -> Iterator[tuple[str, list[str]]]:
    if sheet.max_row * sheet.max_column > _MOST_CELLS:
        raise InputError(
            f"{name} spans more than the limit of {_MOST_CELLS:,} cells. Delete its unused rows and columns."
        )
    # A cell that is merged down a column, such as a category, applies to each of its rows.
    above = {
        (row, span.min_col): span.min_row
        for span in sheet.merged_cells.ranges
        for row in range(span.min_row, span.max_row + 1)
    }
    for number, row in enumerate(sheet.iter_rows(min_row=start), start):
        place, cells = f"{name}, row {number}", []
        for column, cell in enumerate(row, 1):
            source = sheet.cell(above.get((number, column), number), column)
            if source.data_type == "e":
                problems.add(
                    place, f"the cell {cell.coordinate} holds the error {source.value}. Mend it in the workbook."
                )
            elif source.value is None and source.data_type == "n" and formulas.cell(number, column).data_type == "f":
                problems.add(
                    place, f"the formula in {cell.coordinate} has no saved result. Open the workbook and save it."
                )
            cells.append(_text(source))
        if any(cell.value is not None and str(cell.value).strip() for cell in row):
            yield place, cells


def _text(cell: Cell | MergedCell) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    return "" if value is None else unescape(str(value)).replace("\r\n", "\n")


def _number(value: float, number_format: str) -> str:
    """Excel keeps 00123, 19.90 and 15% as numbers with a format."""
    if not (
        shape := _NUMBER_FORMAT.fullmatch(_NOT_SHOWN.sub(lambda found: found[1] or "", number_format.partition(";")[0]))
    ):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    scaled, decimals = abs(value) * (100 if "%" in shape["after"] else 1), len(shape["decimals"] or "")
    digits = f"{scaled:{',' * (',' in shape['whole'])}.{decimals}f}".zfill(
        shape["whole"].count("0") + decimals + bool(decimals)
    )
    return f"{'-' * (value < 0)}{shape['before']}{digits}{shape['after']}".strip()
