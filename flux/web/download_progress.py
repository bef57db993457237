"""A download's posts so far and its time left, as the process of the run sees them."""

import time
from typing import Any

from flux.crawl.watching import WATCH, VisitProgress

_MOST_SHOWN = 50  # blogs


def download_progress(waiting: int, began: float) -> dict[str, Any]:
    """`waiting` counts the seeds and blogs that are not settled, those in work too.

    The time left is a lower bound, since it knows only the posts that lists have named so far.
    """
    visits, ended = WATCH.in_work(), WATCH.visits_ended
    total = ended + max(waiting, len(visits))
    done = ended + sum(map(_share_done, visits))
    estimates = [visit.seconds_left for visit in visits]
    if ended and waiting > len(visits):  # what has not begun is taken to be like the rest
        estimates.append((time.monotonic() - began) * (total - done) / done)
    return {
        "posts": WATCH.new_posts + sum(visit.new_posts for visit in visits),
        "blogs_ended": ended,
        "blogs": total,
        "share": done / total if total else 0,
        "seconds_left": max(estimates, default=0),
        "visits": {visit.url: visit._asdict() for visit in visits[:_MOST_SHOWN]},
    }


def _share_done(visit: VisitProgress) -> float:
    if visit.requests_left:
        return visit.requests / (visit.requests + visit.requests_left)
    # Its comments, and the check of its completeness, are still to come.
    return 0.9 * min(1, visit.new_posts / visit.posts_listed) if visit.posts_listed else 0
