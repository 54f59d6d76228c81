"""Chooses the reader for a file, and makes records of what it reads."""

import re
from collections.abc import Iterable, Iterator
from importlib import import_module
from itertools import chain, islice
from pathlib import Path

from feedback_lab.errors import InputError, missing_extra
from feedback_lab.support.files.decoding import read_bytes, read_text
from feedback_lab.support.files.json_format import LOST, json_values, scan_json
from feedback_lab.support.files.limits import MAX_RECORDS, check_count
from feedback_lab.support.files.records import Layout, Placed, Record
from feedback_lab.support.files.request_log import TORN, end_of_torn_line, whole_requests
from feedback_lab.support.files.table_format import table_records
from feedback_lab.support.problems import Problems

_STARTS_LIKE_JSON = re.compile(r"\s*[\[{]")
_WRAPPERS = ("cases", "tasks", "examples", "goldens", "samples", "records", "rows", "items", "data")


def read_records(path: Path, layout: Layout, problems: Problems | None = None) -> Iterator[Record]:
    """Each sound record of a JSONL, JSON, YAML, CSV, TSV, Excel or Parquet file.

    Faults go into `problems`. Without it, they are raised together after the last record.
    """
    found = problems or Problems()
    with found.at(""):
        for count, record in enumerate(_records(path, layout, found), 1):
            check_count(count, path.name)
            yield record
    if problems is None:
        found.raise_any()


def _records(path: Path, layout: Layout, problems: Problems) -> Iterator[Record]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return _objects(_parquet_values(path), layout, problems)
    if suffix in (".xlsx", ".xlsm"):
        from feedback_lab.support.files.excel_format import excel_records

        return excel_records(path, layout, problems)
    if layout.sheet:
        raise InputError(f"{path.name} has no sheets. Remove `sheet`, or name an .xlsx file.")
    text = _without_fence(read_text(path, layout.encoding))
    if suffix in (".yaml", ".yml"):
        from feedback_lab.support.files.yaml_format import yaml_values

        check_count(text.count("\n- ") + text.startswith("- "), path.name)
        return _objects(yaml_values(text, path.name, problems), layout, problems)
    if suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and _STARTS_LIKE_JSON.match(text)):
        if text.count("{") > MAX_RECORDS and (text.count("\n") >= MAX_RECORDS or text.lstrip().startswith("[")):
            check_count(sum(1 for _ in json_values(text, path.name, Problems())), path.name)
        read = _values_of_a_log if layout.of_a_loop else json_values
        return _objects(read(text, path.name, problems), layout, problems)
    return table_records(text, path.name, layout, problems)


def _values_of_a_log(text: str, name: str, problems: Problems) -> Iterator[tuple[str, object]]:
    values = ((place, value) for place, value, _ in scan_json(text, name, problems, end_of_torn_line))
    return ((place, {TORN: True} if value is LOST else value) for place, value in whole_requests(values))


def _without_fence(text: str) -> str:
    """A file pasted from a chat keeps its code fence. The line numbers stay as they were."""
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        return text[text.index("\n") : text.rindex("```")]
    return text


def _objects(values: Iterable[tuple[str, object]], layout: Layout, problems: Problems) -> Iterator[Record]:
    values = iter(values)
    first = list(islice(values, 2))
    for place, value in chain(first, values):
        for item_place, item in _unwrap(place, value, layout, alone=len(first) == 1):
            if record := layout.record(item_place, item, problems):
                yield record


def _unwrap(place: str, value: object, layout: Layout, *, alone: bool) -> Iterable[tuple[str, object]]:
    """The records inside a wrapper such as {"tasks": [...]}, or else the value itself."""
    if not isinstance(value, dict):
        return [(place, value)]
    keys = list(value)
    # Other tools put a data set's name and settings beside its cases.
    if alone and layout.any_columns and len(keys) > 1 and not _is_record(value, layout):
        keys = [key for key in keys if key in _WRAPPERS]
    if len(keys) != 1 or not isinstance(items := value[keys[0]], list) or layout.match(keys[0]):
        return [(place, value)]
    # A line such as {"messages": [...]} is one record among many.
    if layout.any_columns and not alone:
        return [(place, value)]
    return (
        (item.place if isinstance(item, Placed) else f"{place}, item {number}", item)
        for number, item in enumerate(items, 1)
    )


def _is_record(value: dict[str, object], layout: Layout) -> bool:
    return bool(layout.required) and set(layout.required) <= set(map(layout.match, value))


def _parquet_values(path: Path) -> Iterator[tuple[str, object]]:
    raw = read_bytes(path)
    try:
        arrow, parquet = import_module("pyarrow"), import_module("pyarrow.parquet")
    except ImportError:
        raise missing_extra(f"Reading {path.name}", "parquet") from None
    try:
        file = parquet.ParquetFile(arrow.BufferReader(raw))
        check_count(file.metadata.num_rows, path.name)
        batches = file.iter_batches(batch_size=1000)
        for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            yield f"{path.name}, row {number}", row
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path.name} is not valid Parquet: {error}") from error
