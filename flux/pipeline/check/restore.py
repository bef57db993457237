"""Making a shard's lost state again, from its WARC files and the snapshot's account."""

import sqlite3
from contextlib import closing, suppress

from detect.urls import UrlKind, classify, url_key
from flux.corpus.snapshot import Snapshot
from flux.crawl.crawl_state import CrawlState, PageNote
from flux.errors import DamagedCorpus
from flux.files import delete_file, draft_of
from flux.store.captures import CaptureStore, is_site_file
from flux.store.database import connect
from flux.store.folder import CorpusFolder
from flux.store.posts import PostStore
from flux.store.shard import SCHEMA, Shard
from flux.store.state import Blog, BlogState, Seed, SeedOutcome, State


def restore_state(
    corpus: CorpusFolder, snapshot: Snapshot | None, number: int, *, torn: bool
) -> None:
    """The new state appears whole or not at all. `torn` says that the WARC files are damaged."""
    path = corpus.state_path(number)
    with (
        draft_of(path, sync=True) as draft,
        closing(connect(draft, SCHEMA)) as database,
        database,
    ):
        archive, restored = (
            CaptureStore(database, corpus.path, f"warc/{number:03}"),
            State(database),
        )
        if snapshot and number in snapshot.shards:
            with suppress(DamagedCorpus), snapshot.account(number) as account:
                _copy_account(account, database)
                had = account.execute("SELECT total(requests) FROM traffic").fetchone()[0]
                torn |= had > archive.last_id()
        _add_unknown_blogs(database, archive, waiting=corpus.is_unfinished())
        _claim_strays(restored, archive)
        for blog in restored.blogs():
            if torn and blog.state != BlogState.REMOVED:
                restored.mark_damaged(blog.key, blog.url, "records were lost with the state")
        delete_file(path.with_name(f"{path.name}-journal"))  # it is the old file's


def _copy_account(account: sqlite3.Connection, database: sqlite3.Connection) -> None:
    restored = State(database)
    last = database.execute("SELECT ifnull(max(id), 0) FROM captures").fetchone()[0]
    for url, outcome, detail in account.execute("SELECT url, outcome, detail FROM seeds"):
        restored.add_seed(Seed(url, since=last))
        restored.settle_seed(url, SeedOutcome(outcome, detail))
    for table in ("blogs", "skips"):
        rows = account.execute(f"SELECT * FROM {table}")
        names = [column[0] for column in rows.description]
        marks = ", ".join("?" * len(names))
        database.executemany(f"INSERT INTO {table} ({', '.join(names)}) VALUES ({marks})", rows)
    database.execute("UPDATE blogs SET since = ?", (last,))  # the responses have new ids


def _add_unknown_blogs(
    database: sqlite3.Connection, archive: CaptureStore, *, waiting: bool
) -> None:
    """Add the blogs that only the WARC records name."""
    restored = State(database)
    query = """SELECT blog, min(time), max(time) FROM captures
        WHERE blog NOT NULL AND blog NOT IN (SELECT key FROM blogs) GROUP BY blog"""
    for key, first, last in database.execute(query).fetchall():
        if not (entry := next(archive.of_blog(key), None)):
            continue
        capture = archive.read(entry)
        blog = Blog(url=capture.blog or "", state=BlogState.DONE, route=capture.source)
        if capture.source == "live" and waiting:  # so its visit may not have ended
            blog.state, blog.route = BlogState.WAITING, None
        elif capture.source == "live":
            blog.route, blog.first_visit, blog.last_visit = None, first, last
        restored.save_blog(blog)


def _claim_strays(restored: State, archive: CaptureStore) -> None:
    """File detection's responses under their blogs again, which only the lost index knew."""
    for entry in list(archive.unclaimed()):
        blog = next(iter(restored.blogs_around(entry.url)), None)
        if blog and entry.status < 400 and not is_site_file(entry.url):
            is_wanted = classify(entry.url, blog.url).kind != UrlKind.ADMIN
            if is_wanted and blog.state != BlogState.REMOVED:
                archive.claim(entry, blog.key)


def restore_crawl_states(corpus: CorpusFolder, number: int) -> None:
    """Let the next update ask for each known post, so that it also notices those that have gone."""
    if not corpus.has_posts(number):
        return
    with Shard(corpus, number) as shard, PostStore(corpus.posts_path(number)) as store:
        for blog in shard.state.blogs():
            if blog.first_visit and not shard.state.crawl_state(blog.key):
                shard.state.save_crawl_state(blog.key, _crawl_state(store, blog).dump())


def _crawl_state(store: PostStore, blog: Blog) -> CrawlState:
    known = CrawlState()
    versions: dict[str, list[str]] = {"posts": [], "comments": []}
    for post in store.posts(dropped=True, blog=blog.url):
        # A custom type has a collection of its own, which the next visit reads whole.
        if post.gone or post.post_type != "post" or not (post.url and post.provenance):
            continue
        if post.provenance.route != "api":
            known.pages[url_key(post.url)] = PageNote(post.url, 0, damaged=True)
            continue
        known.links[str(post.post_id)] = post.url
        versions["posts"].append(str(post.post_id))
        if blog.comments_stated:  # else they may be from the pages, and unknown to the API
            versions["comments"] += (
                str(c.id) for c in post.comments if c.type == "comment" and c.id
            )
    for name, ids in versions.items():
        if ids:
            known.versions[name], known.totals[name] = dict.fromkeys(ids, "lost"), len(ids)
    return known
