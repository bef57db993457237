"""The figures by which a diary can be told from a shop or a news site."""

import json
from collections.abc import Iterable
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from flux.corpus.snapshot import Snapshot
from flux.errors import CorpusError
from flux.store.deposit_note import WHOLE_BLOGS


class BlogDescription(NamedTuple):
    """Of all posts that were read, so that neither a filter nor a sample changes the picture."""

    writers: int | None = None  # of posts; None if most posts name no author
    first_year: int | None = None
    last_year: int | None = None
    active_years: int | None = None  # those with a post
    posts_a_month: float | None = None  # from the month of the first post to that of the last
    share_with_comments: float | None = None
    marks: str | None = None  # spam, adult or shop, with | between them


FIGURES = tuple(name for name in BlogDescription._fields if name != "marks")
FRACTIONS = ("posts_a_month", "share_with_comments")  # the other figures are whole numbers

_QUERY = """
SELECT blog, count(DISTINCT author) AS writers, min(date) AS first, max(date) AS last,
    count(DISTINCT substr(date, 1, 4)) AS years, count(date) AS dated,
    avg(author NOT NULL) AS signed, avg(has_comments) AS share,
    group_concat(DISTINCT marks) AS marks
FROM posts
WHERE ifnull(verdict, '') NOT IN ('not_a_post', 'not_found', 'challenge', 'unreadable', 'opted_out')
GROUP BY blog"""


def described_blogs(snapshot: Snapshot) -> dict[str, BlogDescription]:
    """Every blog that has a post, by its URL. A deposit has the figures of the whole blogs."""
    if snapshot.deposit:
        return _read_descriptions(snapshot.path / WHOLE_BLOGS)
    descriptions: dict[str, BlogDescription] = {}
    for shard in snapshot.shards:
        with snapshot.catalogue(shard) as catalogue:
            descriptions |= _describe_blogs(catalogue)
    return descriptions


def deposit_descriptions(snapshot: Snapshot, blogs: Iterable[str], folder: Path) -> None:
    """Figures made from the deposited posts alone would let a filter choose other blogs."""
    described = described_blogs(snapshot)
    figures = {url: described[url]._asdict() for url in sorted(blogs) if url in described}
    (folder / WHOLE_BLOGS).write_bytes(f"{json.dumps(figures, indent=1)}\n".encode())


def spelt(figure: float | None) -> str:
    """A figure as the value of a column: 3.0 is 3."""
    return "" if figure is None else str(figure).removesuffix(".0")


def _read_descriptions(path: Path) -> dict[str, BlogDescription]:
    try:
        return {url: BlogDescription(**each) for url, each in json.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError):
        raise CorpusError(f"The deposit is damaged: {path} cannot be read.") from None


def _describe_blogs(catalogue: Connection) -> dict[str, BlogDescription]:
    """The blogs in one shard's catalogue that have a post, by their URLs."""
    descriptions = {}
    for row in catalogue.execute(_QUERY):
        marks = set(row["marks"].split(",")) if row["marks"] else set()
        description = BlogDescription(
            writers=row["writers"] if row["signed"] >= 0.5 else None,
            share_with_comments=round(row["share"], 2),
            marks="|".join(sorted(marks)) or None,
        )
        if row["dated"]:
            months = _month_number(row["last"]) - _month_number(row["first"]) + 1
            description = description._replace(
                first_year=int(row["first"][:4]),
                last_year=int(row["last"][:4]),
                active_years=row["years"],
                posts_a_month=round(row["dated"] / months, 2),
            )
        descriptions[row["blog"]] = description
    return descriptions


def _month_number(date: str) -> int:
    """A date can be as vague as a year."""
    return 12 * int(date[:4]) + int(date[5:7] or 1)
