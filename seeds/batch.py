"""What every source of a harvest yields."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

Position = dict[str, Any]  # fit for JSON; empty at the start


@dataclass(frozen=True, slots=True)
class Batch:
    urls: list[str]
    position: Position  # where to go on after these URLs
    left_out: Counter[str] = field(default_factory=Counter)  # besides `urls`, by reason


Harvester = Callable[[Position], Iterator[Batch]]
