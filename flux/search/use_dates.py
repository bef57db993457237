"""From when the words of a text are certain to have stood in it.

Bloggers edit old posts, so a use is possible from the day of publication, but certain only from
the last change. Times are numbers such as 20140503102000, as the index has them.
"""

import numpy as np

from flux.search.arrays import Numbers
from flux.search.segment import Segment

NEVER = np.iinfo(np.int64).max
DAY = 10**6  # a time divided by this is its day, as in 20140503


def published_times(segment: Segment) -> Numbers:
    """For each text of a segment; `NEVER` for an undated one."""
    published = segment.text_numbers("published")
    return np.where(published == 0, NEVER, published)


def certain_times(segment: Segment) -> Numbers:
    """For each text of a segment; `NEVER` for one whose date is doubtful or missing.

    A text that states no change is taken as unchanged.
    """
    published, modified = segment.text_numbers("published"), segment.text_numbers("modified")
    times = np.where(is_changed_later(published, modified), modified, published)
    is_doubtful = segment.having("doubtful_date", "true".__eq__)
    return np.where(is_doubtful | (times == 0), NEVER, at_the_latest(times))


def is_changed_later(published: Numbers, modified: Numbers) -> Numbers:
    """Whether the day of the last change, and not that of publication, dates a text's words."""
    return np.asarray(modified // DAY > published // DAY)


def at_the_latest(times: Numbers) -> Numbers:
    """A year or a month without a day is put after all of its days."""
    days = times // DAY
    return np.asarray(times + DAY * np.select([days % 10000 == 0, days % 100 == 0], [9999, 99]))
