"""The task for one shard: bring its blogs' figures up to date, and draw its samples.

The figures lie in a cache, blog by blog, so a report reads only the blogs that have changed.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from hashlib import blake2b
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from flux.corpus.database import connect
from flux.corpus.folder import Corpus
from flux.corpus.posts import PostStore
from flux.report.samples import Draw
from flux.report.tally import Counts, count_post, link_targets
from flux.version import FLUX_VERSION

_EDITION = 1  # raise it when a count changes its meaning
_SCHEMA = """
CREATE TABLE IF NOT EXISTS blogs (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    fingerprint TEXT NOT NULL,
    title TEXT,
    first_capture TEXT,
    last_capture TEXT,
    counts TEXT  -- JSON: measure, key and number
);
CREATE TABLE IF NOT EXISTS mentions (  -- what a blog can have any number of
    blog INTEGER,
    kind TEXT,  -- tag, category or link
    key TEXT,
    name TEXT,  -- as first spelt, if not like the key
    times INTEGER NOT NULL,
    PRIMARY KEY (blog, kind, key)
) WITHOUT ROWID
"""
_MENTIONS_IN_MEMORY = 5000
_POSTS_A_COMMIT = 5000
_DAMAGE = ("SQLITE_NOTADB", "SQLITE_CORRUPT")

Mentions = Counter[tuple[str, str, str | None]]


def cache_path(corpus: Corpus, shard: int) -> Path:
    return corpus.posts_path(shard).with_suffix(".report")


def survey_shard(corpus_path: Path, seed: int, shard: int) -> Draw:
    corpus = Corpus(corpus_path)
    try:
        return _survey(corpus, seed, shard)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname not in _DAMAGE:
            raise
        cache_path(corpus, shard).unlink(missing_ok=True)
        return _survey(corpus, seed, shard)


def _survey(corpus: Corpus, seed: int, shard: int) -> Draw:
    draw = Draw(seed)
    with (
        PostStore(corpus.posts_path(shard)) as store,
        closing(connect(cache_path(corpus, shard), _SCHEMA)) as cache,
        cache,
    ):
        current = dict(_fingerprints(store, shard, draw))
        for row in cache.execute("SELECT id, url, fingerprint FROM blogs").fetchall():
            if current.get(row["url"]) == row["fingerprint"]:
                del current[row["url"]]
            else:
                cache.execute("DELETE FROM mentions WHERE blog = ?", (row["id"],))
                cache.execute("DELETE FROM blogs WHERE id = ?", (row["id"],))
        unsaved = 0
        for blog, fingerprint in current.items():
            unsaved += _count_blog(store, cache, blog, fingerprint)
            if unsaved >= _POSTS_A_COMMIT:
                cache.commit()
                unsaved = 0
    return draw


def _fingerprints(store: PostStore, shard: int, draw: Draw) -> Iterator[tuple[str, str]]:
    """A hash of each blog's posts and verdicts. The same pass offers them all to the draw."""
    edition = f"{FLUX_VERSION} {_EDITION}".encode()
    for blog, rows in groupby(store.verdicts(), itemgetter(0)):
        digest = blake2b(edition, digest_size=16)
        for _, identifier, revision, verdict, *_ in rows:
            digest.update(f"{identifier} {revision} {verdict}\n".encode())
            draw.offer(verdict, shard, identifier)
        yield blog, digest.hexdigest()


def _count_blog(store: PostStore, cache: sqlite3.Connection, blog: str, fingerprint: str) -> int:
    insert = "INSERT OR REPLACE INTO blogs (url, fingerprint) VALUES (?, ?)"
    number = cache.execute(insert, (blog, fingerprint)).lastrowid
    counts: Counts = Counter()
    mentions: Mentions = Counter()
    title, period = None, list[str]()
    for post in store.posts(dropped=True, blog=blog):
        count_post(post, counts)
        title = post.blog_title or title
        if post.provenance:
            times = [*period, post.provenance.time]
            period = [min(times), max(times)]
        if not post.drop:
            mentions.update(_terms("tag", post.tags))
            mentions.update(_terms("category", post.categories))
            mentions.update(("link", target, None) for target in link_targets(post))
        if len(mentions) >= _MENTIONS_IN_MEMORY:
            _spill(cache, number, mentions)
    _spill(cache, number, mentions)
    stored = json.dumps([(*key, count) for key, count in counts.items() if count])
    cache.execute(
        "UPDATE blogs SET title = ?, first_capture = ?, last_capture = ?, counts = ? WHERE id = ?",
        (title, *(period or (None, None)), stored, number),
    )
    return counts["sum", "pages"]


def _terms(kind: str, names: tuple[str, ...]) -> list[tuple[str, str, str]]:
    """Each once for a post, whatever its case."""
    return [
        (kind, key, name) for key, name in {name.casefold(): name for name in names[::-1]}.items()
    ]


def _spill(cache: sqlite3.Connection, blog: int | None, mentions: Mentions) -> None:
    cache.executemany(
        """INSERT INTO mentions VALUES (?1, ?2, ?3, nullif(?4, ?3), ?5)
        ON CONFLICT DO UPDATE SET times = times + excluded.times""",
        ((blog, *mention, times) for mention, times in mentions.items()),
    )
    mentions.clear()
