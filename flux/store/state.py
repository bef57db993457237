"""What the crawl of one shard has done and has yet to do: seeds, blogs, and what was left out."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, fields
from enum import StrEnum, auto
from sqlite3 import Connection
from typing import NamedTuple

from detect.urls import belongs_to, blog_key, host_key
from flux.lines import printable

# A seed is a new blog, part of a known one, a redirect to another host, or a copy of one there.
LED_SOMEWHERE = ("blog", "alias", "moved", "mirror")
MOST_HOPS = 5

SCHEMA = """
CREATE TABLE IF NOT EXISTS seeds (
    url TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    depth INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    since INTEGER NOT NULL DEFAULT 0,
    outcome TEXT,  -- NULL while it waits; else one of LED_SOMEWHERE, or why it gave no blog
    detail TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS seeds_by_outcome ON seeds (outcome, host);
CREATE TABLE IF NOT EXISTS blogs (
    key TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    url TEXT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    detail TEXT,
    route TEXT,
    depth INTEGER NOT NULL,
    since INTEGER NOT NULL,
    updating INTEGER NOT NULL,
    posts_stated INTEGER,
    comments_stated INTEGER,
    first_visit REAL,
    last_visit REAL,
    changes INTEGER NOT NULL,
    cost INTEGER,
    last_full_check REAL,
    completeness TEXT NOT NULL DEFAULT 'unknown',
    completeness_reason TEXT,
    checked_against TEXT,
    posts_missing INTEGER NOT NULL DEFAULT 0,
    comments_missing INTEGER NOT NULL DEFAULT 0,
    custom_types TEXT,
    judged TEXT
);
CREATE INDEX IF NOT EXISTS blogs_by_state ON blogs (state, host);
CREATE INDEX IF NOT EXISTS blogs_by_host ON blogs (host);
CREATE TABLE IF NOT EXISTS memories (blog TEXT PRIMARY KEY, memory BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS skips (
    owner TEXT NOT NULL,  -- a blog's key, or a source file
    stage TEXT NOT NULL,
    url TEXT NOT NULL,
    reason TEXT NOT NULL,
    detail TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (owner, stage, url, reason)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS removals (
    blog TEXT NOT NULL,
    url TEXT NOT NULL,
    post_id INTEGER,
    erased INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (blog, url)
)
"""


class BlogState(StrEnum):
    WAITING = auto()
    DONE = auto()
    PARKED = auto()
    FAILED = auto()
    OPTED_OUT = auto()
    OTHER_LANGUAGE = auto()
    REMOVED = auto()


class Completeness(StrEnum):
    COMPLETE = auto()  # two independent lists agree, and every post and stated comment was got
    INCOMPLETE = auto()  # something known is missing
    UNKNOWN = auto()


class Seed(NamedTuple):
    """A URL that may lead to a blog."""

    url: str
    depth: int = 0  # rounds of following links that found it
    hops: int = 0  # times that it was handed from one host to another
    since: int = 0  # responses up to this id are too old to answer for it


class SeedOutcome(NamedTuple):
    """What became of a seed."""

    kind: str
    detail: str  # the URL that it led to, or the cause


@dataclass(slots=True, kw_only=True)
class Blog:
    url: str
    state: str = BlogState.WAITING
    reason: str | None = None
    detail: str | None = None
    route: str | None = None
    depth: int = 0
    since: int = 0  # the present visit's responses have ids above this
    updating: bool = False  # the present visit also looks for changes in what is known
    posts_stated: int | None = None
    comments_stated: int | None = None
    first_visit: float | None = None  # None for a blog that was only read from archives
    last_visit: float | None = None
    changes: int = 0  # posts and comments that later visits found new, changed or gone
    cost: int | None = None  # requests of the last later visit
    last_full_check: float | None = None  # when all its lists were last read to their ends
    completeness: str = Completeness.UNKNOWN
    completeness_reason: str | None = None
    checked_against: str | None = None  # the names of the lists, with commas between
    posts_missing: int = 0
    comments_missing: int = 0
    custom_types: str | None = None  # each with its number of posts, as in recipe=4,review=12
    judged: str | None = None  # a stamp of what the verdict was drawn from

    @property
    def key(self) -> str:
        return blog_key(self.url)


class Skip(NamedTuple):
    """Something that did not become a post, not even a dropped one."""

    url: str
    reason: str
    detail: str = ""
    times: int = 1


_BLOG_FIELDS = tuple(field.name for field in fields(Blog))
_BLOG_COLUMNS = ", ".join(_BLOG_FIELDS)


def _storable(values: Iterable[object]) -> list[object]:
    """URLs and details come from servers. SQLite refuses a lone surrogate."""
    return [printable(value) if isinstance(value, str) else value for value in values]


class State:
    def __init__(self, database: Connection) -> None:
        self._database = database

    def add_seed(self, seed: Seed) -> bool:
        """Add a seed unless it is known. Returns whether it is new."""
        query = "INSERT OR IGNORE INTO seeds (host, url, depth, hops, since) VALUES (?, ?, ?, ?, ?)"
        return bool(self._database.execute(query, (host_key(seed.url), *seed)).rowcount)

    def waiting_seeds(self, host: str, limit: int) -> list[Seed]:
        """A host's waiting seeds, the shortest first, since a home page settles most others."""
        query = """SELECT url, depth, hops, since FROM seeds WHERE outcome IS NULL AND host = ?
            ORDER BY length(url), url LIMIT ?"""
        return [Seed(*row) for row in self._database.execute(query, (host, limit))]

    def settle_seed(self, url: str, outcome: SeedOutcome) -> None:
        query = "UPDATE seeds SET outcome = ?, detail = ? WHERE url = ?"
        self._database.execute(query, (*_storable(outcome), url))

    def moved_seeds(self) -> list[Seed]:
        """The new seeds that redirects and mirrors have handed to other hosts."""
        query = "SELECT detail, depth, hops + 1 FROM seeds WHERE outcome IN ('moved', 'mirror')"
        return [Seed(*row) for row in self._database.execute(query)]

    def mirrors(self) -> list[tuple[str, str]]:
        """Each seed whose blog names another host as its own, and the base URL that it names."""
        query = "SELECT url, detail FROM seeds WHERE outcome = 'mirror'"
        return [(url, claimed) for url, claimed in self._database.execute(query)]

    def has_failed(self, url: str) -> bool:
        query = f"SELECT 1 FROM seeds WHERE url = ? AND outcome NOT IN {LED_SOMEWHERE[:3]}"
        return self._database.execute(query, (url,)).fetchone() is not None

    def keep_on_its_host(self, url: str) -> None:
        query = "UPDATE seeds SET outcome = NULL, detail = NULL, hops = ? WHERE url = ?"
        self._database.execute(query, (MOST_HOPS, url))

    def reopen_seeds(self, since: int) -> None:
        query = f"""UPDATE seeds SET outcome = NULL, detail = NULL, since = ?
            WHERE outcome NOT IN {LED_SOMEWHERE}"""
        self._database.execute(query, (since,))

    def next_host(self, after: str) -> str | None:
        """The first host beyond `after` that has a seed or a blog waiting."""
        query = """SELECT min(host) FROM (
            SELECT min(host) AS host FROM seeds WHERE outcome IS NULL AND host > ?1 UNION ALL
            SELECT min(host) FROM blogs WHERE state = 'waiting' AND host > ?1)"""
        host: str | None = self._database.execute(query, (after,)).fetchone()[0]
        return host

    def blog(self, url: str) -> Blog | None:
        return self.blog_with_key(blog_key(url))

    def blog_with_key(self, key: str) -> Blog | None:
        return next(self._blogs("key = ?", key), None)

    def blogs(self, host: str | None = None) -> Iterator[Blog]:
        return self._blogs("1") if host is None else self._blogs("host = ?", host)

    def blogs_due(self, now: float) -> list[Blog]:
        """Those in the middle of a visit, and those that were last visited before `now`."""
        where = "state = ? OR (state != ? AND last_visit > 0 AND last_visit < ?)"
        return list(self._blogs(where, BlogState.WAITING, BlogState.REMOVED, now))

    def blogs_around(self, url: str) -> list[Blog]:
        """The blogs at or below whose base `url` lies, the innermost first."""
        segments = blog_key(url).split("/")
        keys = ("/".join(segments[:end]) for end in range(len(segments), 0, -1))
        blogs = filter(None, map(self.blog_with_key, keys))
        return [blog for blog in blogs if belongs_to(url, blog.url)]

    def blogs_within(self, outer: Blog) -> list[Blog]:
        """The other blogs that lie in folders of this one."""
        below = self._blogs("key > ?1 || '/' AND key < ?1 || '0'", outer.key)  # 0 follows /
        return [blog for blog in below if belongs_to(blog.url, outer.url)]

    def _blogs(self, where: str, *values: str | float) -> Iterator[Blog]:
        cursor = self._database.execute(f"SELECT * FROM blogs WHERE {where} ORDER BY key", values)
        names = [column[0] for column in cursor.description if column[0] in _BLOG_FIELDS]
        return (Blog(**{name: row[name] for name in names}) for row in cursor.fetchall())

    def save_blog(self, blog: Blog) -> None:
        values = (blog.key, host_key(blog.url), *_storable(astuple(blog)))
        marks = ", ".join("?" * len(values))
        query = f"REPLACE INTO blogs (key, host, {_BLOG_COLUMNS}) VALUES ({marks})"
        self._database.execute(query, values)

    def crawl_state(self, key: str) -> bytes | None:
        row = self._database.execute(
            "SELECT memory FROM memories WHERE blog = ?", (key,)
        ).fetchone()
        return bytes(row[0]) if row else None

    def save_crawl_state(self, key: str, state: bytes) -> None:
        self._database.execute("REPLACE INTO memories VALUES (?, ?)", (key, state))

    def forget(self, key: str) -> None:
        self._database.execute("DELETE FROM memories WHERE blog = ?", (key,))
        self._database.execute("DELETE FROM skips WHERE owner = ?", (key,))

    def replace_skips(self, owner: str, stage: str, skips: Iterable[Skip]) -> None:
        self._database.execute(
            "DELETE FROM skips WHERE owner = ? AND stage = ?", _storable((owner, stage))
        )
        self.add_skips(owner, stage, skips)

    def add_skips(self, owner: str, stage: str, skips: Iterable[Skip]) -> None:
        query = "REPLACE INTO skips VALUES (?, ?, ?, ?, ?, ?)"
        self._database.executemany(query, (_storable((owner, stage, *skip)) for skip in skips))

    def has_damage(self, key: str) -> bool:
        query = "SELECT 1 FROM skips WHERE owner = ? AND reason = 'damaged'"
        return self._database.execute(query, (key,)).fetchone() is not None

    def mark_damaged(self, key: str, url: str, detail: str) -> None:
        """Note a damaged record of a blog, so that the next update or retry fetches it again."""
        self.add_skips(key, "check", [Skip(url, "damaged", detail)])

    def clear_damage(self, key: str) -> None:
        self._database.execute("DELETE FROM skips WHERE owner = ? AND reason = 'damaged'", (key,))

    def withdraw_skips(self, owner: str, urls: Iterable[str], *, lists: bool) -> None:
        """Forget the skips of pages now fetched and, if `lists` were read again, their errors."""
        query = "DELETE FROM skips WHERE owner = ? AND stage = 'crawl' AND"
        self._database.executemany(f"{query} url = ?", (_storable((owner, url)) for url in urls))
        if lists:
            self._database.execute(f"{query} reason IN ('list_error', 'api_error')", (owner,))

    def add_removal(self, key: str, url: str, post_id: int | None = None) -> None:
        self._database.execute("REPLACE INTO removals VALUES (?, ?, ?, 0)", (key, url, post_id))

    def removals(self, key: str) -> dict[str, int | None]:
        """The URL and WordPress's id of the post for all that was taken out of a blog."""
        query = "SELECT url, post_id FROM removals WHERE blog = ?"
        return dict(self._database.execute(query, (key,)))

    def all_removals(self) -> list[tuple[str, str, int | None]]:
        """The blog's URL, the URL and the post's id of everything that was taken out."""
        query = "SELECT blogs.url, removals.url, post_id FROM removals JOIN blogs ON key = blog"
        return [(row[0], row[1], row[2]) for row in self._database.execute(query)]

    def unerased(self) -> list[str]:
        """The keys of the blogs whose removals have not yet reached the archive."""
        query = "SELECT DISTINCT blog FROM removals WHERE NOT erased"
        return [row[0] for row in self._database.execute(query)]

    def mark_erased(self, key: str) -> None:
        self._database.execute("UPDATE removals SET erased = 1 WHERE blog = ?", (key,))
