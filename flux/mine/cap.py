"""Cap one domain's share of the pages that have structured data."""

import logging
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial

from flux.engine import Engine
from flux.mine.hosts import domain_of, host_of
from flux.mine.part import MinedFile
from flux.mine.trust import Trust
from flux.mine.wishes import Wishes

log = logging.getLogger(__name__)


def quotas(
    parts: Sequence[MinedFile], share: float, trust: Trust, wishes: Wishes, engine: Engine
) -> dict[MinedFile, dict[str, int]]:
    """For each file, how many pages of each capped domain it may keep. Earlier files win."""
    totals: Counter[str] = Counter()
    for counts in engine.map(partial(_count, trust=trust, wishes=wishes), parts):
        totals.update(counts)
    most = largest_quota(totals.values(), share)
    left = {domain: most for domain, pages in totals.items() if pages > most}
    allowed = {}
    counted = engine.map(partial(_count, trust=trust, wishes=wishes, only=set(left)), parts)
    for part, counts in zip(parts, counted, strict=True):
        allowed[part] = {domain: min(pages, left[domain]) for domain, pages in counts.items()}
        for domain, pages in allowed[part].items():
            left[domain] -= pages
    return allowed


def largest_quota(sizes: Collection[int], share: float) -> int:
    """The most pages that a domain can keep without exceeding `share` of what all keep."""
    if len(sizes) * share < 1 - 1e-9:
        if sizes:
            log.warning(
                "%d domains are too few for each to stay within a share of %g. "
                "All keep equally many pages.",
                len(sizes),
                share,
            )
        return min(sizes, default=0)
    domains_by_size = Counter(sizes)

    def share_at(quota: int) -> float:
        return quota / sum(min(size, quota) * n for size, n in domains_by_size.items())

    return bisect_right(range(1, max(sizes) + 1), share + 1e-12, key=share_at)


def _count(
    part: MinedFile, trust: Trust, wishes: Wishes, only: set[str] | None = None
) -> Counter[str]:
    passes = trust.test()
    with wishes.test() as may_mine:
        domains = (
            domain_of(host_of(url))
            for url, [found] in part.pages("structured")
            if found["quads"] and passes(url) and may_mine(url)
        )
        return Counter(domain for domain in domains if only is None or domain in only)
