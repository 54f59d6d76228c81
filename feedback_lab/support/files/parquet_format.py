"""Parquet, in which Hugging Face keeps many data sets."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from feedback_lab.errors import InputError, missing_extra
from feedback_lab.support.files.decoding import read_bytes
from feedback_lab.support.files.limits import check_count


def parquet_values(path: Path) -> Iterator[tuple[str, object]]:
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
