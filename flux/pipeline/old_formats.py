"""How corpus formats 1 and 2 stored things. No other module knows that.

The old files are read by the code here alone, and the new ones are written by today's store.
So a change to the stored records, the catalogue or the index needs no change in this module.
"""

import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from extract.comment_keys import with_keys
from extract.markup.text import printable_url
from extract.model import Drop, Post
from extract.replies import with_replies
from flux.corpus.curation import CurationSummary
from flux.corpus.decisions import CONFIRMED, RULING, Decision, read_decisions, write_decisions
from flux.corpus.texts.facets import FACETS
from flux.crawl.crawl_state import CrawlState
from flux.files import draft_of
from flux.lines import printable
from flux.pipeline.uploads import move_exports_out
from flux.store import state
from flux.store.database import connect, connect_immutable, connect_in_memory, is_corruption
from flux.store.folder import FORMAT, CorpusFolder
from flux.store.posts import PostStore, unpack_post
from flux.store.shard import SCHEMA

log = logging.getLogger(__name__)


def last_snapshot(folder: Path) -> dict[str, Any]:
    """The description of the newest snapshot; empty in format 1, or if it cannot be read."""
    with suppress(ValueError):
        newest = max(folder.glob("published/[0-9]*.snapshot"))
        return {"format": 2} | dict(json.loads(newest.read_bytes()))
    return {}


def convert_shard(path: Path, number: int) -> None:
    """Bring a shard's state and posts into today's form. Safe to repeat after a kill."""
    corpus = CorpusFolder(path)
    _carry_over_posts(corpus, number)
    with closing(connect(corpus.state_path(number), SCHEMA)) as database, database:
        _add_new_columns(database)
        if corpus.format == 1:
            _note_protected_posts(state.State(database), corpus.posts_path(number))


def decisions_of(corpus: CorpusFolder) -> list[Decision]:
    """The decisions in a corpus of any format, with today's names for the makers' columns."""
    decisions = read_decisions(corpus.path)
    taken = set(CurationSummary.of(decisions).columns).intersection(FACETS)
    if corpus.format < 3:  # where these were free to be columns
        taken |= {each.field for each in decisions if each.field in (CONFIRMED, RULING)}
    for name in taken:
        log.warning("Your column %s is now called own_%s, since flux has one too.", name, name)
    return [replace(d, field=f"own_{d.field}") if d.field in taken else d for d in decisions]


def convert_own_files(corpus: CorpusFolder) -> None:
    """Rename the makers' columns whose names flux now uses, and delete format 1's leftovers."""
    if (decisions := decisions_of(corpus)) != read_decisions(corpus.path):
        write_decisions(corpus.path, decisions)
    move_exports_out(corpus.path)
    # A removal would not reach the text in these caches.
    for leftover in [*corpus.path.glob("posts/*.report"), corpus.path / "state/update-started"]:
        leftover.unlink(missing_ok=True)


def _add_new_columns(database: sqlite3.Connection) -> None:
    """Give each table of a state the columns that today's schema has added, with their defaults."""
    with closing(connect_in_memory()) as today:
        today.executescript(SCHEMA)
        query = """SELECT tables.name, columns.name, columns.type, columns.dflt_value
            FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
            WHERE tables.type = 'table'"""
        present = {(row[0], row[1]) for row in database.execute(query)}
        for table, column, kind, default in today.execute(query):
            if (table, column) not in present:
                definition = f"{column} {kind} DEFAULT {default or 'NULL'}"
                database.execute(f"ALTER TABLE {table} ADD COLUMN {definition}")


def _note_protected_posts(stored: state.State, posts_path: Path) -> None:
    """Format 1 did not note which of the API's posts have a password."""
    with PostStore(posts_path) as store:
        for blog in stored.blogs():
            crawl_state = CrawlState.load(stored.crawl_state(blog.key))
            posts = store.posts(dropped=True, blog=blog.url)
            protected = {str(post.post_id) for post in posts if post.drop == Drop.PROTECTED}
            if protected := protected & crawl_state.links.keys():
                crawl_state.protected = sorted({*crawl_state.protected, *protected})
                stored.save_crawl_state(blog.key, crawl_state.dump())


def _carry_over_posts(corpus: CorpusFolder, number: int) -> None:
    """Replace the shard's database of posts by a new one that holds only the posts.

    Extraction then makes them all again, but keeps those whose captures are damaged.
    """
    path = corpus.posts_path(number)
    if _is_converted(path):
        return
    with draft_of(path, sync=True) as draft, PostStore(draft, write=True) as store:
        comment_counts: dict[str, int] = {}
        for records in (_writer_records(path), _published_records(corpus.path, number)):
            for blog, post in _readable_posts(records):
                # After a repair, the snapshot may be all that holds a post or its comments.
                if len(post.comments) > comment_counts.get(post.id or "", -1):
                    comment_counts[post.id or ""] = len(post.comments)
                    store.put(blog, post)
                    store.set_stamp(blog, "")
                    store.commit_if_due()
        store.database.commit()
        store.database.execute(f"PRAGMA user_version = {FORMAT}")
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)  # it is the old file's


def _is_converted(posts_path: Path) -> bool:
    if not posts_path.exists():
        return False
    try:
        with closing(connect(posts_path)) as database:
            return bool(database.execute("PRAGMA user_version").fetchone()[0] == FORMAT)
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise
        return False


def _writer_records(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.exists() and path.stat().st_size:
        with closing(connect(path)) as database:
            yield from database.execute("SELECT blog, record FROM posts JOIN records USING (id)")


def _published_records(folder: Path, number: int) -> Iterator[tuple[str, bytes]]:
    files = last_snapshot(folder).get("shards", {}).get(str(number))
    if not files:
        return
    (catalogue_name, _, _), _ = files
    published = folder / "published"
    if not (published / catalogue_name).exists():
        return
    with closing(connect_immutable(published / catalogue_name)) as catalogue:
        query = "SELECT blog, offset, length FROM posts WHERE part = ? ORDER BY offset"
        for (part,) in catalogue.execute("SELECT name FROM parts").fetchall():
            with suppress(FileNotFoundError), (published / f"{part}.records").open("rb") as stream:
                for blog, offset, length in catalogue.execute(query, (part,)):
                    stream.seek(offset)
                    yield blog, stream.read(length)


def _readable_posts(records: Iterator[tuple[str, bytes]]) -> Iterator[tuple[str, Post]]:
    """Damage here is passed over, since the WARC files hold each post once more."""
    try:
        for blog, record in records:
            try:
                post = _converted(unpack_post(record))
            except ValueError:
                continue
            yield blog, post
    except sqlite3.DatabaseError as error:
        if not is_corruption(error):
            raise


def _converted(post: Post) -> Post:
    """A post of either format. That of format 1 lacks the shape of threads, and has raw URLs."""
    changes: dict[str, Any] = {"comments": with_keys(post.comments)}
    for name in ("url", "canonical_url", "trackback_url", "licence", "drop_detail"):
        value = getattr(post, name)
        if value and not value.isprintable():
            changes[name] = printable(value) if name == "drop_detail" else printable_url(value)
    return with_replies(replace(post, **changes))
