"""Drawing the posts of a sample: first within each blog, and then from the whole corpus.

A post's *lot* is its place in a random order. It depends on no other post, so a sample changes
little when the corpus grows, and drawing again need only look at the posts near its edge.
"""

from collections.abc import Iterable
from hashlib import blake2b
from sqlite3 import Connection

from flux.settings import Settings


def lot_of(identifier: str, seed: int) -> bytes:
    return blake2b(f"{seed} {identifier}".encode(), digest_size=8).digest()


def draw(database: Connection, settings: Settings, changed_blogs: Iterable[str]) -> None:
    """Set the columns `drawn_in_blog` and `drawn` of `candidates`. Copies are not drawn."""
    eligible = "original IS NULL"
    if settings.max_posts_per_blog is not None:
        index = "by_lot_in_blog ON candidates (blog, drawn_in_blog, lot)"
        database.execute(f"CREATE INDEX IF NOT EXISTS {index} WHERE {eligible}")
        query = _draw_query("drawn_in_blog", f"{eligible} AND blog = :blog")
        for blog in changed_blogs:
            database.execute(query, {"blog": blog, "size": settings.max_posts_per_blog})
        eligible += " AND drawn_in_blog = 1"
    if settings.sample is not None and settings.balance:
        database.execute(_balanced_draw_query(eligible), {"size": settings.sample})
    elif settings.sample is not None:
        index = "by_lot ON candidates (drawn, lot)"
        database.execute(f"CREATE INDEX IF NOT EXISTS {index} WHERE {eligible}")
        database.execute(_draw_query("drawn", eligible), {"size": settings.sample})


def why_not_drawn(settings: Settings, *, drawn_in_blog: bool, drawn: bool) -> str | None:
    if settings.max_posts_per_blog is not None and not drawn_in_blog:
        return f"at most {settings.max_posts_per_blog} posts from one blog"
    if settings.sample is not None and not drawn:
        return f"at most {settings.sample} posts in the sample"
    return None


def _draw_query(flag: str, eligible: str) -> str:
    """The lowest lots are among those drawn before and the lowest of the rest."""
    posts = f"SELECT number, lot FROM candidates WHERE {eligible} AND {flag} ="
    return f"""UPDATE candidates SET {flag} = is_drawn FROM (
            SELECT number, row_number() OVER (ORDER BY lot) <= :size AS is_drawn
            FROM ({posts} 1 UNION ALL SELECT * FROM ({posts} 0 ORDER BY lot LIMIT :size))
        ) AS ranked WHERE candidates.number = ranked.number AND {flag} != is_drawn"""


def _balanced_draw_query(eligible: str) -> str:
    """The strata take turns, each giving its lowest lot. One that has run out is passed over."""
    turns = f"""SELECT number, lot, row_number() OVER (PARTITION BY stratum ORDER BY lot) AS turn
        FROM candidates WHERE {eligible}"""
    return f"""UPDATE candidates SET drawn = is_drawn FROM (
            SELECT number, row_number() OVER (ORDER BY turn, lot) <= :size AS is_drawn
            FROM ({turns})
        ) AS ranked WHERE candidates.number = ranked.number AND drawn != is_drawn"""
