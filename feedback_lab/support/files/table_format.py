"""CSV and TSV. The header is the first line that names the required columns, whatever divides them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from feedback_lab.support.files.limits import MAX_BYTES, MAX_LINES_ABOVE_HEADER, MAX_RECORDS, check_count
from feedback_lab.support.files.records import Layout, Record, gather
from feedback_lab.support.problems import Problems
from feedback_lab.support.values import shown
from feedback_lab.types import JsonObject, variable_name

_DELIMITERS = ",;\t|"
# Not splitlines(), which also splits at U+2028.
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
# How exporters stop a spreadsheet from dropping leading zeros.
_TEXT_FORMULA = re.compile(r'="(\d[^"]*)"')
_INDEX_COLUMNS = ("", "Unnamed: 0")
_TOTAL = re.compile(r"(?i)(((grand|sub)[ -]?)?total(s|e)?|sum|average|count|summe|gesamt|totaal|合計|合计)( \(.*\))?")
_FIGURE = re.compile(r"\W*\d[\d.,:'\s]*[^\w?=]*")


@dataclass(frozen=True)
class _Header:
    lines_above: int
    delimiter: str
    padded: bool
    """The file has a space after each delimiter, which is not part of the cell."""


def table_records(text: str, name: str, layout: Layout, problems: Problems) -> Iterator[Record]:
    # The csv module has only this process-wide setting, and its default refuses long prompts.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    header = _find_header(text, layout)
    if text.count("\n") >= MAX_RECORDS:
        rows = csv.reader(islice(_lines(text), header.lines_above + 1, None), delimiter=header.delimiter)
        check_count(sum(map(any, rows)), name)
    fix = f"Put a cell that holds {header.delimiter!r} in double quotes."
    return records_of_rows(_rows(text, name, header, problems), name, layout, problems, fix)


def records_of_rows(
    rows: Iterator[tuple[str, list[str]]], name: str, layout: Layout, problems: Problems, fix_for_a_long_row: str
) -> Iterator[Record]:
    """`rows` starts with the header. Each row comes with its place."""
    place, names = next(rows, (name, []))
    keys = _column_keys(names, layout, place, problems)
    if keys is None:
        return
    for place, cells in rows:
        if cells == names:
            continue
        if any(cell.strip() for cell in cells[len(keys) :]):
            problems.add(place, f"has more cells than the header's {len(keys)}. {fix_for_a_long_row}")
            continue
        if (layout.any_columns or layout.closed) and len(keys) > 1 and _is_total(cells):
            problems.add(place, "is a row of totals. Delete it.")
            continue
        data: JsonObject = dict.fromkeys(filter(None, keys), "") if layout.any_columns else {}
        for key, cell in zip(keys, cells, strict=False):
            if key is None or not cell or cell.isspace():
                continue
            if cell[0] == "=" and (formula := _TEXT_FORMULA.fullmatch(cell)):
                cell = formula[1]
            if key in layout.repeatable:
                data.setdefault(key, []).append(cell)
            else:
                data[key] = cell
        yield Record(place, gather(data.items()) if layout.nested else data, tabular=True)


def _is_total(cells: Sequence[str]) -> bool:
    """It starts with a word such as "Total", and its other cells are empty or figures."""
    filled = (text for cell in cells if (text := cell.strip(" :")))
    return bool(_TOTAL.fullmatch(next(filled, ""))) and all(map(_FIGURE.fullmatch, filled))


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text))


def header_fit(names: Sequence[str], layout: Layout) -> int:
    """How much a row looks like the header. With no columns to look for, a title is told from it by its lone cell."""
    if layout.any_columns and not layout.required:
        filled = min(2, sum(bool(name.strip()) for name in names))
        return filled + bool(filled == 2 and layout.marks_header and any(map(layout.marks_header, names)))
    return len({layout.match(name) for name in names}.intersection(layout.required))


def _find_header(text: str, layout: Layout) -> _Header:
    """The line and delimiter that name the most required columns; the earliest, if several do."""
    best, best_fit = _Header(0, ",", False), (-1, -1)
    for above, line in enumerate(islice(_lines(text), MAX_LINES_ABOVE_HEADER + 1)):
        if not line.strip():
            continue
        for delimiter in _DELIMITERS:
            names = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
            fit = header_fit(names, layout), len(names) if above == best.lines_above else 0
            if fit > best_fit:
                best = _Header(above, delimiter, f"{delimiter} " in line)
                best_fit = fit[0], len(names)
        if best_fit[0] == (len(layout.required) or 3 * layout.any_columns):
            break
    return best


def _rows(text: str, name: str, header: _Header, problems: Problems) -> Iterator[tuple[str, list[str]]]:
    lines = islice(_lines(text), header.lines_above, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=header.padded, strict=True)
    while True:
        place = f"{name}, line {header.lines_above + reader.line_num + 1}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            problems.add(
                place,
                "a cell that opens with a double quote does not close with one. Put the whole cell in double "
                'quotes, and write each quote inside it twice ("").',
            )
            return
        if any(cell.strip() for cell in cells):
            yield place, cells


def _column_keys(names: list[str], layout: Layout, place: str, problems: Problems) -> list[str | None] | None:
    """The key of each column, None for one to ignore. None instead of a list if the header is unusable."""
    while names and not names[-1].strip():
        names = names[:-1]
    if not names:
        return None
    if layout.any_columns:
        return _own_names(names, layout, place, problems)
    keys = [layout.match(name) for name in names]
    if missing := [key for key in layout.required if key not in keys]:
        problems.add(
            place,
            f"no header names the column {' or '.join(map(repr, missing))}. The nearest line has "
            f"{shown(names)}. Add or rename columns, so that it has: {', '.join(layout.required)}.",
        )
        return None
    seen: set[str] = set()
    for number, (name, key) in enumerate(zip(names, keys, strict=True)):
        if key is None:
            if layout.closed and not (name.strip() in _INDEX_COLUMNS and not seen):
                problems.add(place, layout.unknown(name, "column") if name else f"column {number + 1} has no name.")
        elif key in seen and key not in layout.repeatable:
            problems.add(place, f"the column {key!r} appears twice. Keep one.")
        else:
            seen.add(key)
    return keys


def _own_names(names: list[str], layout: Layout, place: str, problems: Problems) -> list[str | None] | None:
    """A name that comes again gets a number, unless it is one that is looked for."""
    seen: Counter[str] = Counter()
    keys: list[str | None] = []
    for name in names:
        seen[variable_name(name)] += 1
        if (count := seen[variable_name(name)]) > 1 and layout.match(name):
            problems.add(place, f"the column {shown(name.strip())} appears twice. Rename one.")
            return None
        keys.append(None if not variable_name(name) else name.strip() if count == 1 else f"{name.strip()} {count}")
    return keys
