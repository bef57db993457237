"""How many of a frame's hosts qualify, judged from a sample in two stages."""

import math
from collections.abc import Sequence
from statistics import NormalDist, variance
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class BlogEstimate(NamedTuple):
    """The number of such blogs in the sources, and its 95% interval."""

    blogs: int
    low: int
    high: int


class StretchCount(NamedTuple):
    found: int  # hosts that qualified
    checked: float  # the share of hosts that were checked in the stretch's round


def estimate_blogs(counts: Sequence[StretchCount], stretches: int) -> BlogEstimate:
    """From a count for each stretch that was read, of the frame's `stretches`.

    The variance has a term for each stage: the choice of stretches, and that of hosts within them.
    The interval is symmetric on a log scale, as suits a count that may be small.
    """
    found, read = sum(count.found for count in counts), len(counts)
    totals = [count.found / count.checked for count in counts]
    total = stretches / read * sum(totals)
    between = stretches * (stretches - read) / read * variance(totals) if read > 1 else 0.0
    within = stretches / read * sum(n * (1 - share) / share**2 for n, share in counts)
    factor = math.exp(_Z * math.sqrt(between + within) / total) if found else 1.0
    return BlogEstimate(round(total), max(round(total / factor), found), round(total * factor))
