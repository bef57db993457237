"""Cutting a stream of items into lists of bounded length and size."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

# How much goes through one step of the work before the next step begins. One item at a time is
# slower, because each step pushes the code and tables of the others out of the processor's caches.
STEP_ITEMS, STEP_BYTES = 32, 2 * 2**20


def batches(
    items: Iterable[T],
    most: int,
    *,
    size: Callable[[T], int] = lambda _: 0,
    full_at: float = math.inf,
) -> Iterator[list[T]]:
    """Lists of `most` items, or of fewer once their sizes add up to `full_at`."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if len(batch) == most or total >= full_at:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
