"""Limits far above any ordinary file, so that a wrong file is refused quickly."""

MAX_BYTES = 512 * 2**20
MAX_RECORDS = 2_000_000
MAX_ALIASED_VALUES = 2_000_000
MAX_LINES_ABOVE_HEADER = 50
