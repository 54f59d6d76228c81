"""Limits far above any ordinary file, so that a wrong file is refused quickly."""

from feedback_lab.errors import InputError

MAX_BYTES = 512 * 2**20
MAX_RECORDS = 2_000_000
MAX_ALIASED_VALUES = 2_000_000
MAX_LINES_ABOVE_HEADER = 50


def check_count(records: int, name: str) -> None:
    """Readers count a long file's records first, since that is far quicker than making something of each."""
    if records > MAX_RECORDS:
        raise InputError(f"{name} has more than the limit of {MAX_RECORDS:,} records. Split it.")
