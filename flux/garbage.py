"""How often Python looks for garbage in circles. flux makes many small tuples, and few circles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_THRESHOLD = 50_000  # new containers; at the default of 700, collecting takes 7% of a build's time


@contextmanager
def rare_collections() -> Iterator[None]:
    """Collect seldom within the block. The caller's own setting comes back after it."""
    before = gc.get_threshold()
    gc.set_threshold(_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*before)
