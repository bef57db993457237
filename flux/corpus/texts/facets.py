"""The values by which a text is selected and counted. Each facet has any number of them."""

from detect.urls import host_key
from extract.model import Post
from flux.corpus.texts.text import COLUMNS, Text

TIMES = ("year", "month", "day")
# Every corpus has these. Its makers can add columns of their own.
FACETS = (
    *COLUMNS, "month", "day", "period", "domain", "tag", "category", "signal",
    "modified_later", "doubtful_date",
)  # fmt: skip


def facets(text: Text) -> dict[str, tuple[str, ...]]:
    """The columns of the exports, with the user's own, and some that are derived from them."""
    post, source, date = text.post, text.source, text.source.date or ""
    derived = {
        "month": date[:7] if len(date) >= 7 else None,
        "day": date[:10] if len(date) >= 10 else None,
        "period": date[:10],  # its day, or else its month or year
        "domain": host_key(post.blog or ""),
        "tag": post.tags,
        "category": post.categories,
        "signal": post.signals,
        "author": (isinstance(source, Post) and source.authors) or source.author,
        "modified_later": modified_later(text),
        "doubtful_date": has_doubtful_date(text),
    }
    values = {**text.metadata(), **derived}
    return {name: _strings(value) for name, value in values.items()}


def modified_later(text: Text) -> str | None:
    """The day of a post's last change, if that is after its date."""
    date, day = (text.source.date or "")[:10], (text.post.modified or "")[:10]
    return day if text.kind == "post" and date and day[: len(date)] > date else None


def has_doubtful_date(text: Text) -> bool:
    return text.kind == "post" and "date" in text.post.doubts


def _strings(value: object) -> tuple[str, ...]:
    if value is None or value == "":
        return ()
    if isinstance(value, tuple):
        return tuple(dict.fromkeys(value))
    return (str(value).lower() if isinstance(value, bool) else str(value),)
