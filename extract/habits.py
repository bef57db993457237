"""What a blog's pages have in common, for the extraction of each of them."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone

from extract.comment_template import CommentTemplate
from extract.dates.parse import Order


@dataclass(frozen=True, slots=True, kw_only=True)
class Habits:
    """Empty for a page that stands alone. Two samples that teach the same give equal habits."""

    rules: tuple[str, ...] = ()  # in TOML: where the theme puts what the built-in rules miss
    place: str = ""  # an XPath to the box with the text, where no rule knows the theme
    edges: frozenset[str] = frozenset()  # the shapes of the theme's lines within that box
    order: Order = ""
    offsets: tuple[tuple[int, int], ...] = ()  # a month, and minutes east of UTC in it
    fixed: frozenset[tuple[str, str]] = frozenset()  # a field, and a value that every page shows
    comments: CommentTemplate = CommentTemplate()  # noqa: RUF009 (it is immutable)

    def local_time(self, utc: str) -> str:
        """The same instant on the blog's clock, as it was set in the nearest month."""
        if not (self.offsets and utc.endswith("+00:00")):
            return utc
        time = datetime.fromisoformat(utc)
        _, minutes = min(self.offsets, key=lambda known: _months_apart(known[0], time.month))
        return time.astimezone(timezone(timedelta(minutes=minutes))).isoformat(timespec="seconds")


def _months_apart(one: int, other: int) -> int:
    return min((one - other) % 12, (other - one) % 12)


NO_HABITS = Habits()
