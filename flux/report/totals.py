"""The sums of the parts' surveys, joined with the crawl's figures, in a database.

The corpus's own lies in cache/ and outlasts the run. The next report subtracts the surveys of the
parts that have gone and adds the new ones, so it reads no other.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from detect.urls import blog_key
from flux.corpus.snapshot import Snapshot
from flux.report import blog_links
from flux.report.tally import Counts
from flux.store.database import connect_immutable

SCHEMA = f"""
CREATE TABLE IF NOT EXISTS surveys (name TEXT PRIMARY KEY);  -- the files that are summed up here
CREATE TABLE IF NOT EXISTS accounts (shard INTEGER PRIMARY KEY, name TEXT);  -- likewise
CREATE TABLE IF NOT EXISTS counts (measure, key, count, PRIMARY KEY (measure, key));
CREATE TABLE IF NOT EXISTS shares (  -- what one survey has of one blog
    blog INTEGER, survey TEXT, url, title, first_capture, last_capture, posts, comments, tokens,
    posts_got, comments_got, comments_stated, comments_missing, PRIMARY KEY (blog, survey)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS blogs (
    id INTEGER PRIMARY KEY, key TEXT UNIQUE,
    -- From the surveys:
    surveyed_url, title, first_capture, last_capture, posts DEFAULT 0, comments DEFAULT 0,
    tokens DEFAULT 0, posts_got DEFAULT 0, comments_got DEFAULT 0, stated_by_posts, missed_by_posts,
    -- From the crawl:
    shard, crawled_url, state, reason, route, requests, bytes_downloaded, posts_stated,
    stated_by_blog, completeness DEFAULT 'unknown', completeness_reason, checked_against,
    posts_missing, missed_by_blog,
    -- From the links:
    linked_from DEFAULT 0, pagerank REAL,
    url AS (ifnull(surveyed_url, crawled_url)),
    surveyed AS (surveyed_url NOT NULL),
    -- A total of the whole blog replaces the sum of its posts.
    comments_stated AS (ifnull(stated_by_blog, stated_by_posts)),
    comments_missing AS (ifnull(missed_by_blog, missed_by_posts))
);
CREATE INDEX IF NOT EXISTS blogs_by_shard ON blogs (shard);
CREATE TABLE IF NOT EXISTS spellings (  -- of the tags and categories, on each blog
    kind, key, blog, name, posts, PRIMARY KEY (kind, key, blog, name)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS spellings_by_use ON spellings (kind, key, posts, name);
CREATE TABLE IF NOT EXISTS terms (kind, key, posts, blogs, PRIMARY KEY (kind, key)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS terms_by_posts ON terms (kind, posts DESC, blogs DESC, key);
CREATE INDEX IF NOT EXISTS terms_by_blogs ON terms (kind, blogs DESC, posts DESC, key);
{blog_links.SCHEMA}
"""
_SURVEYED = """surveyed_url, title, first_capture, last_capture, posts, comments, tokens,
    posts_got, comments_got, stated_by_posts, missed_by_posts"""
_CRAWLED = """shard, crawled_url, state, reason, route, requests, bytes_downloaded, posts_stated,
    stated_by_blog, completeness, completeness_reason, checked_against, posts_missing,
    missed_by_blog"""


def totals_path(corpus: Path) -> Path:
    return corpus / "cache" / "totals.sqlite"


def merged_surveys(database: sqlite3.Connection) -> set[str]:
    """The file names of the surveys that a database with `SCHEMA` has summed up."""
    return {name for (name,) in database.execute("SELECT name FROM surveys")}


def merge(snapshot: Snapshot, database: sqlite3.Connection, surveys: list[Path]) -> Counts:
    """Bring `database` up to these surveys, and return their counts together.

    The surveys that it has and should not must still lie in the snapshot's cache.
    """
    database.executescript(f"BEGIN; {SCHEMA}; COMMIT")
    merged = merged_surveys(database)
    outdated = merged - {path.name for path in surveys}
    with database:
        change = _SurveyChange(database)
        for name in sorted(outdated):
            change.add(totals_path(snapshot.root).with_name(name), -1)
        for path in (path for path in surveys if path.name not in merged):
            change.add(path, 1)
        change.apply()
        _add_crawl(snapshot, database)
        database.execute("DELETE FROM blogs WHERE shard IS NULL AND NOT surveyed")
    rows = database.execute("SELECT measure, key, count FROM counts")
    return Counter({(measure, key): count for measure, key, count in rows})


class _SurveyChange:
    """The difference between surveys that go and surveys that come. Most of it cancels out."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._counts: Counts = Counter()
        self._blogs: set[int] = set()
        database.execute("CREATE TEMP TABLE changes (kind, key, blog, name, times)")

    def add(self, path: Path, sign: int) -> None:
        database = self._database
        if sign > 0:
            database.execute("INSERT INTO surveys VALUES (?)", (path.name,))
        else:
            database.execute("DELETE FROM surveys WHERE name = ?", (path.name,))
        mentions = "SELECT kind, key, ?, ifnull(name, key), times * ? FROM mentions WHERE blog = ?"
        with closing(connect_immutable(path)) as survey:
            for blog in survey.execute("SELECT * FROM blogs"):
                number = self._add_share(blog, path.name, sign)
                rows = survey.execute(mentions, (number, sign, blog["id"]))
                database.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", rows)

    def apply(self) -> None:
        database = self._database
        database.executemany(
            "INSERT INTO counts VALUES (?, ?, ?3) ON CONFLICT DO UPDATE SET count = count + ?3",
            ((*key, count) for key, count in self._counts.items() if count),
        )
        database.execute("DELETE FROM counts WHERE count = 0")
        database.execute(
            """CREATE TEMP TABLE net AS SELECT kind, key, blog, name, sum(times) AS times
            FROM changes GROUP BY 1, 2, 3, 4 HAVING sum(times) != 0"""
        )
        self._sum_terms()
        came_or_went = [number for number in self._blogs if self._sum_shares(number)]
        links = database.execute("SELECT key, blog, times FROM net WHERE kind = 'link'")
        blog_links.update_links(database, links, came_or_went)

    def _add_share(self, blog: sqlite3.Row, survey: str, sign: int) -> int:
        """Returns the blog's number."""
        number = _number_of(self._database, blog_key(blog["url"]))
        self._blogs.add(number)
        sums: Counter[str] = Counter()
        for measure, key, count in json.loads(blog["counts"]):
            self._counts[measure, key] += sign * count
            if measure == "sum":
                sums[key] = count
        if sign < 0:
            query = "DELETE FROM shares WHERE blog = ? AND survey = ?"
            self._database.execute(query, (number, survey))
            return number
        row = {name: blog[name] for name in ("url", "title", "first_capture", "last_capture")}
        row |= {name: sums[name] for name in ("posts", "comments", "posts_got", "comments_got")}
        row |= {"blog": number, "survey": survey}
        row["tokens"] = sums["post_tokens"] + sums["comment_tokens"]
        if sums["posts_stating"]:
            row |= {name: sums[name] for name in ("comments_stated", "comments_missing")}
        query = f"INSERT INTO shares ({', '.join(row)}) VALUES (:{', :'.join(row)})"
        self._database.execute(query, row)
        return number

    def _sum_shares(self, number: int) -> bool:
        """Returns whether the blog has got its first kept post, or lost its last."""
        has_posts = "SELECT posts > 0 FROM blogs WHERE id = ?"
        (before,) = self._database.execute(has_posts, (number,)).fetchone()
        self._database.execute(
            f"""UPDATE blogs SET ({_SURVEYED}) = (
                SELECT min(url), (
                    SELECT title FROM shares WHERE blog = ?1 AND title NOT NULL
                    ORDER BY last_capture DESC, title
                ), min(first_capture), max(last_capture), ifnull(sum(posts), 0),
                ifnull(sum(comments), 0), ifnull(sum(tokens), 0), ifnull(sum(posts_got), 0),
                ifnull(sum(comments_got), 0), sum(comments_stated), sum(comments_missing)
                FROM shares WHERE blog = ?1
            ) WHERE id = ?1""",
            (number,),
        )
        (after,) = self._database.execute(has_posts, (number,)).fetchone()
        return bool(before != after)

    def _sum_terms(self) -> None:
        """A blog counts once for a term, in however many spellings it has it."""
        changed = "SELECT kind, key, blog, name, times FROM net WHERE kind != 'link'"
        using_blogs = f"""SELECT kind, key, count(*) FROM (
                SELECT DISTINCT kind, key, blog FROM ({changed})
            ) AS pair WHERE EXISTS (
                SELECT 1 FROM spellings WHERE (kind, key, blog) = (pair.kind, pair.key, pair.blog)
            ) GROUP BY 1, 2"""
        statements = (
            f"""INSERT INTO terms SELECT kind, key, sum(times), 0 FROM ({changed}) GROUP BY 1, 2
            ON CONFLICT DO UPDATE SET posts = posts + excluded.posts""",
            f"""INSERT INTO terms (kind, key, blogs) {using_blogs}
            ON CONFLICT DO UPDATE SET blogs = blogs - excluded.blogs""",
            f"""INSERT INTO spellings {changed}
            ON CONFLICT DO UPDATE SET posts = posts + excluded.posts""",
            f"""DELETE FROM spellings WHERE posts + 0 = 0 AND (kind, key, blog, name) IN (
                SELECT kind, key, blog, name FROM ({changed}) WHERE times < 0)""",
            f"""INSERT INTO terms (kind, key, blogs) {using_blogs}
            ON CONFLICT DO UPDATE SET blogs = blogs + excluded.blogs""",
            "DELETE FROM terms WHERE kind IN ('tag', 'category') AND posts = 0",
        )
        for statement in statements:
            self._database.execute(statement)


def _number_of(database: sqlite3.Connection, key: str) -> int:
    database.execute("INSERT OR IGNORE INTO blogs (key) VALUES (?)", (key,))
    return int(database.execute("SELECT id FROM blogs WHERE key = ?", (key,)).fetchone()[0])


def _add_crawl(snapshot: Snapshot, database: sqlite3.Connection) -> None:
    """Take in the blogs of each shard whose account has changed."""
    merged = dict(database.execute("SELECT shard, name FROM accounts"))
    current = {shard: files.account.name for shard, files in snapshot.shards.items()}
    query = """SELECT key, ?, url, state, reason, route, ifnull(requests, 0), ifnull(size, 0),
            posts_stated, comments_stated, completeness, completeness_reason, checked_against,
            posts_missing, comments_missing
        FROM blogs LEFT JOIN traffic ON blog = key WHERE state != 'removed'"""
    for shard in {shard for shard, _ in merged.items() ^ current.items()}:
        rows: set[tuple[object, ...]] = set()
        if shard in current:
            with snapshot.account(shard) as account:
                rows.update(map(tuple, account.execute(query, (shard,))))
        stored = database.execute(f"SELECT key, {_CRAWLED} FROM blogs WHERE shard = ?", (shard,))
        before = set(map(tuple, stored))
        _set_crawled(database, (_not_crawled(row[0]) for row in before - rows))
        _set_crawled(database, rows - before)
        database.execute("DELETE FROM accounts WHERE shard = ?", (shard,))
        if shard in current:
            database.execute("INSERT INTO accounts VALUES (?, ?)", (shard, current[shard]))


def _not_crawled(key: object) -> tuple[object, ...]:
    names = (name.strip() for name in _CRAWLED.split(","))
    return key, *("unknown" if name == "completeness" else None for name in names)


def _set_crawled(database: sqlite3.Connection, rows: Iterable[tuple[object, ...]]) -> None:
    """Each row has a blog's key, and then the values of `_CRAWLED`."""
    values = ", ".join(f"?{place}" for place, _ in enumerate(_CRAWLED.split(","), 2))
    database.executemany(
        f"""INSERT INTO blogs (key, {_CRAWLED}) VALUES (?1, {values})
        ON CONFLICT DO UPDATE SET ({_CRAWLED}) = ({values})""",
        rows,
    )
