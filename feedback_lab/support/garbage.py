"""Keeps Python's garbage collector from slowing a run down."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# At Python's default, the collector keeps walking the imported libraries and the trials in flight.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    before = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
