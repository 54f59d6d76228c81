"""Bounds that no honest file reaches, so that a wrong file is refused quickly."""

MAX_BYTES = 512 * 2**20
MAX_RECORDS = 2_000_000
MAX_DEPTH = 100
MAX_ALIASED_VALUES = 2_000_000
MAX_PROBLEMS = 200
MAX_LINES_ABOVE_HEADER = 50

TOO_DEEP = f"nests deeper than the limit of {MAX_DEPTH} levels. Flatten it."
