"""How a corpus that was built from a manifest differs from it."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from detect.urls import url_key
from extract.model import Post
from flux.corpus.reading import open_snapshot
from flux.corpus.texts.roles import Roles
from flux.corpus.texts.selecting import selected
from flux.export.manifest import Manifest, ManifestEntry, read_manifest
from flux.files import atomic_text
from flux.store.database import connect_temporary
from flux.store.folder import CorpusFolder
from flux.tables import TableWriter

OUTCOMES = ("same", "changed_text", "changed_comments", "missing", "new")
DIFFERENCES = Path("report", "manifest-differences.csv")  # inside the corpus

_Row = tuple[str, str, str, str | None, str]
_SCHEMA = """
CREATE TABLE listed (id TEXT PRIMARY KEY, blog, url, key, text, comments, found, dropped);
CREATE INDEX listed_by_key ON listed (key)
"""
# A post that came by another route can have another id, so its URL counts too.
_FIND = """SELECT rowid, text, comments FROM listed WHERE found IS NULL AND (id = :id OR key = :key)
    ORDER BY id = :id DESC LIMIT 1"""


def compare(manifest_path: Path, corpus: CorpusFolder) -> Counter[str]:
    """Count the posts by outcome, and list those that are not the same in `DIFFERENCES`."""
    manifest = read_manifest(manifest_path)
    counts = Counter(dict.fromkeys(OUTCOMES, 0))
    with atomic_text(corpus.path / DIFFERENCES) as stream:
        table = TableWriter(stream, ["difference", "id", "blog", "url", "detail"])
        for row in _outcomes(manifest, corpus):
            counts[row[0]] += 1
            if row[0] != "same":
                table.write(row)
    return counts


def _outcomes(manifest: Manifest, corpus: CorpusFolder) -> Iterator[_Row]:
    with closing(connect_temporary()) as listed:  # a manifest can be huge
        listed.executescript(_SCHEMA)
        listed.executemany(
            "INSERT OR IGNORE INTO listed VALUES (?, ?, ?, ?, ?, ?, NULL, NULL)",
            (
                (e.id, e.blog, e.url, e.url and url_key(e.url), e.text_sha256, e.comments_sha256)
                for e in manifest.entries()
            ),
        )
        with open_snapshot(corpus) as snapshot:
            roles = Roles(snapshot)
            for post in snapshot.posts(dropped=True):
                if outcome := _outcome(post, listed, manifest, roles):
                    yield outcome[0], post.id or "", post.blog or "", post.url, outcome[1]
        yield from listed.execute(
            """SELECT 'missing', id, blog, url, coalesce('dropped: ' || dropped, 'not found')
            FROM listed WHERE found IS NULL ORDER BY rowid"""
        )


def _outcome(
    post: Post, listed: sqlite3.Connection, manifest: Manifest, roles: Roles
) -> tuple[str, str] | None:
    """The outcome for `post`, with a detail; None if it is dropped or was never to be listed."""
    row = listed.execute(_FIND, {"id": post.id, "key": post.url and url_key(post.url)}).fetchone()
    if row is None:
        wanted = manifest.selection.has_blog(post.blog or "") and not post.drop
        is_new = wanted and selected(post, manifest.selection, roles, split_comments=False)
        return ("new", "") if is_new else None
    number, text, comments = row
    if post.drop:
        listed.execute("UPDATE listed SET dropped = ? WHERE rowid = ?", (post.drop, number))
        return None
    listed.execute("UPDATE listed SET found = 1 WHERE rowid = ?", (number,))
    now = ManifestEntry.of(post)
    if now.text_sha256 != text:
        return "changed_text", "" if now.comments_sha256 == comments else "comments changed too"
    return ("same" if now.comments_sha256 == comments else "changed_comments"), ""
