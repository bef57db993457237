"""The writer's database of one shard's posts, kept and dropped alike.

Readers never open it: they see the snapshot that is published from it.

A post's *verdict* is why it is dropped. A *flaw* is a verdict that extraction gave, such as
`truncated`, which no setting changes. Selection gives the verdicts, from the flaws, the decisions
and the settings. Triggers list each post that changes, so that later stages look at no other.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from sqlite3 import Row
from typing import NamedTuple, Self

from extract.model import Drop, Post, Reason
from extract.record import from_stored, stored_json
from flux.errors import DamagedCorpus
from flux.store import extraction_tables
from flux.store.compression import ZlibError, compressed, decompressed
from flux.store.database import connect

_SCHEMA = """
CREATE TABLE IF NOT EXISTS posts (  -- narrow, so that filters can scan it quickly
    id TEXT PRIMARY KEY,
    blog TEXT NOT NULL,
    date TEXT,               -- as corrected, once the post has been selected
    revision TEXT NOT NULL,  -- hash of the record
    verdict TEXT,            -- why it is dropped; NULL if it is kept
    detail TEXT,
    duplicate_of TEXT,
    flaw TEXT,               -- the verdict of extraction, which no setting changes
    flaw_detail TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS posts_in_order ON posts (blog, date, id);
CREATE TABLE IF NOT EXISTS records (id TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS sketches (  -- outlive a new extraction that gives the same post
    id TEXT PRIMARY KEY,
    blog TEXT NOT NULL,
    revision TEXT NOT NULL,
    version TEXT NOT NULL,   -- of the algorithms and the corrections that made it
    traits TEXT NOT NULL,
    digest BLOB NOT NULL,
    signature BLOB
);
CREATE INDEX IF NOT EXISTS sketches_by_blog ON sketches (blog);
CREATE TABLE IF NOT EXISTS blogs (blog TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS unfinished_blogs ON blogs (blog) WHERE stamp = '';
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS decided (  -- a digest of the decisions on each blog and post
    target TEXT PRIMARY KEY, digest TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS unselected (  -- new, changed or deleted since the last selection
    id TEXT PRIMARY KEY,
    is_candidate INTEGER,    -- this and the rest are what the decisions and filters have found
    is_compared INTEGER,
    is_kept INTEGER
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS unpublished (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS post_added AFTER INSERT ON posts BEGIN
    INSERT OR IGNORE INTO unselected (id) VALUES (new.id);
    INSERT OR IGNORE INTO unpublished VALUES (new.id);
END;
CREATE TRIGGER IF NOT EXISTS post_edited AFTER UPDATE OF revision ON posts BEGIN
    INSERT OR IGNORE INTO unselected (id) VALUES (new.id);
END;
CREATE TRIGGER IF NOT EXISTS post_deleted AFTER DELETE ON posts BEGIN
    INSERT OR IGNORE INTO unselected (id) VALUES (old.id);
    INSERT OR IGNORE INTO unpublished VALUES (old.id);
END;
CREATE TRIGGER IF NOT EXISTS row_changed AFTER UPDATE ON posts BEGIN
    INSERT OR IGNORE INTO unpublished VALUES (new.id);
END
"""
_SELECT_POSTS = (
    "SELECT id, record, verdict, detail, duplicate_of FROM posts JOIN records USING (id)"
)
_SET_VERDICT = """UPDATE posts SET (verdict, detail, duplicate_of) = (?2, ?3, ?4)
    WHERE id = ?1 AND (verdict, detail, duplicate_of) IS NOT (?2, ?3, ?4)"""
_ROWS_AT_ONCE = 1000
_MOST_UNCOMMITTED = 16_000_000  # bytes of records and pieces, which wait in memory
_SKETCH_WEIGHT = 16_000  # far above its size, so that a kill costs at most a thousand sketches


class GarbledPost(DamagedCorpus):
    """A record in the writer's database is not as it was written. It can be extracted again."""


class Sketch(NamedTuple):
    """A post's traits and hashes, with which selection can run without reading the text again."""

    traits: str  # for the filters, in JSON
    digest: bytes  # of the text, to find exact copies
    signature: bytes | None  # its MinHash, to find near copies


class PostVerdict(NamedTuple):
    id: str
    verdict: str | None = None
    detail: str | None = None
    duplicate_of: str | None = None


class Position(NamedTuple):
    """A post's place in the order of a shard. A post without a date has an empty one here."""

    blog: str
    date: str
    id: str


class PostStore:
    """One file of posts/, as a context manager. Only the shard's owner may pass `write`."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.path = path
        self.database = connect(path, f"{_SCHEMA}; {extraction_tables.SCHEMA}" if write else None)
        # Changes wait in memory, up to 48 MB, so that as a rule only a commit locks the file.
        self.database.execute("PRAGMA cache_spill = 12000")
        self.uncommitted = 0  # bytes

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def stamps(self) -> dict[str, str]:
        """For each blog, a stamp of the input of its last extraction; empty while unfinished."""
        return dict(self.database.execute("SELECT blog, stamp FROM blogs"))

    def has_unfinished_blogs(self) -> bool:
        return self.database.execute("SELECT 1 FROM blogs WHERE stamp = ''").fetchone() is not None

    def commit_if_due(self) -> None:
        """Commit if much is waiting. Call this only where a killed run could be resumed."""
        if self.uncommitted > _MOST_UNCOMMITTED:
            self.database.commit()
            self.uncommitted = 0

    def set_stamp(self, blog: str, stamp: str) -> None:
        self.database.execute("REPLACE INTO blogs VALUES (?, ?)", (blog, stamp))

    def note(self, name: str) -> str | None:
        """What a stage has noted of how far it has got with this shard."""
        row = self.database.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_note(self, name: str, value: str) -> None:
        if self.note(name) != value:
            self.database.execute("REPLACE INTO notes VALUES (?, ?)", (name, value))

    def has(self, identifier: str) -> bool:
        query = "SELECT 1 FROM posts WHERE id = ?"
        return self.database.execute(query, (identifier,)).fetchone() is not None

    def put(self, blog: str, post: Post) -> None:
        """Add or replace a post by its `id`. Its verdict stays, unless its flaw changes."""
        record = stored_json(post)
        revision = hashlib.blake2b(record, digest_size=8).hexdigest()
        packed = compressed(record)
        if packed == self.packed(post.id or ""):
            return
        values = {
            "id": post.id,
            "blog": blog,
            "date": post.date,
            "revision": revision,
            "flaw": post.drop,
            "detail": post.drop_detail,
        }
        update = """UPDATE posts SET (blog, date, revision) = (:blog, :date, :revision)
            WHERE id = :id AND (flaw, flaw_detail) IS (:flaw, :detail)"""
        insert = """REPLACE INTO posts
            (id, blog, date, revision, verdict, detail, duplicate_of, flaw, flaw_detail)
            VALUES (:id, :blog, :date, :revision, :flaw, :detail, NULL, :flaw, :detail)"""
        if self.database.execute(update, values).rowcount == 0:
            self.database.execute(insert, values)
        self.database.execute("REPLACE INTO records VALUES (?, ?)", (post.id, packed))
        self.database.execute("DELETE FROM sketches WHERE id = :id", values)
        self.uncommitted += len(packed)

    def delete(self, identifiers: Iterable[str]) -> None:
        rows = [(identifier,) for identifier in identifiers]
        for table in ("posts", "records", "sketches"):
            self.database.executemany(f"DELETE FROM {table} WHERE id = ?", rows)

    def identifiers(self, blog: str) -> set[str]:
        rows = self.database.execute("SELECT id FROM posts WHERE blog = ?", (blog,))
        return {row[0] for row in rows}

    def remove_blog(self, blog: str) -> None:
        with self.database:
            self.delete(self.identifiers(blog))
            extraction_tables.forget_extraction(self.database, blog)

    def drop_garbled(self) -> None:
        """Delete the posts that cannot be read, so that the next extraction makes them again."""
        with self.database:
            for identifier, blog in self.database.execute("SELECT id, blog FROM posts").fetchall():
                if not self.extracted(identifier):
                    self.delete([identifier])
                    self.set_stamp(blog, "")

    def extracted(self, identifier: str) -> Post | None:
        """A post as extraction gave it, without a verdict; None if it is missing or garbled."""
        try:
            return unpack_post(self.packed(identifier))
        except ValueError:
            return None

    def garbled(self, identifier: str) -> GarbledPost:
        """The error to raise for a post whose record cannot be read."""
        cause = f"posts/{self.path.name} is damaged where it holds {identifier}"
        return GarbledPost(self.path.parent.parent, cause)

    def posts(self, *, dropped: bool = False, blog: str | None = None) -> Iterator[Post]:
        """The kept posts, and on request the dropped ones too, by blog and then by date."""
        where = "TRUE" if dropped else "verdict IS NULL"
        if blog:
            where += " AND blog = :blog"
        query = f"{_SELECT_POSTS} WHERE {where} ORDER BY blog, date, id"
        return map(self._post, self.database.execute(query, {"blog": blog}))

    def verdicts(self, after: Position | None = None) -> Iterator[Row]:
        """Of the posts, in order: blog, id, date, revision, verdict, detail, and duplicate_of."""
        where = "(blog, date, id) > (?1, ?2, ?3)"
        if not (after and after.date):  # NULL does not compare
            where = "blog >= ?1 AND (blog, ifnull(date, ''), id) > (?1, ?2, ?3)"
        query = f"""SELECT blog, id, date, revision, verdict, detail, duplicate_of
            FROM posts WHERE {where} ORDER BY blog, date, id"""
        return self.database.execute(query, after or ("", "", ""))

    def get(self, identifier: str) -> Post | None:
        row = self.database.execute(f"{_SELECT_POSTS} WHERE id = ?", (identifier,)).fetchone()
        return self._post(row) if row else None

    def _post(self, row: Row) -> Post:
        try:
            return with_verdict(unpack_post(row["record"]), row)
        except ValueError:
            raise self.garbled(row["id"]) from None

    def packed(self, identifier: str) -> bytes:
        """The record of a post as it is stored; empty if it is missing."""
        query = "SELECT record FROM records WHERE id = ?"
        row = self.database.execute(query, (identifier,)).fetchone()
        return row[0] if row and isinstance(row[0], bytes) else b""

    def mark_changed(self, identifiers: Iterable[str]) -> None:
        """Have these posts selected and published again."""
        rows = [(identifier,) for identifier in identifiers]
        for table in ("unselected", "unpublished"):
            self.database.executemany(f"INSERT OR IGNORE INTO {table} (id) VALUES (?)", rows)

    def unselect_all(self) -> None:
        with self.database:
            self.database.execute("INSERT OR IGNORE INTO unselected (id) SELECT id FROM posts")

    def has_unselected(self) -> bool:
        return self.database.execute("SELECT 1 FROM unselected").fetchone() is not None

    def unselected(self) -> Iterator[Row]:
        """Each changed post with its sketch; `blog` is None if it is deleted. Writes may go on."""
        query = """SELECT unselected.*, posts.blog, date, flaw, flaw_detail,
                version, traits, digest, signature
            FROM unselected LEFT JOIN posts USING (id) LEFT JOIN sketches USING (id)
            WHERE unselected.id > ? ORDER BY unselected.id LIMIT ?"""
        last = ""
        while rows := self.database.execute(query, (last, _ROWS_AT_ONCE)).fetchall():
            yield from rows
            last = rows[-1]["id"]

    def put_sketch(self, identifier: str, version: str, date: str | None, sketch: Sketch) -> None:
        """Store a post's sketch, and the date that the post had when it was sketched."""
        self.database.execute(
            "REPLACE INTO sketches SELECT id, blog, revision, ?, ?, ?, ? FROM posts WHERE id = ?",
            (version, *sketch, identifier),
        )
        query = "UPDATE posts SET date = ?1 WHERE id = ?2 AND date IS NOT ?1"
        self.database.execute(query, (date, identifier))
        self.uncommitted += _SKETCH_WEIGHT

    def set_filtered(
        self,
        identifier: str,
        reason: Reason | None = None,
        *,
        is_candidate: bool,
        is_compared: bool = False,
        is_kept: bool = False,
    ) -> None:
        """Store what the decisions and filters have found for an unselected post."""
        self.database.execute(
            "UPDATE unselected SET (is_candidate, is_compared, is_kept) = (?, ?, ?) WHERE id = ?",
            (is_candidate, is_compared, is_kept, identifier),
        )
        if reason:
            self.database.execute(
                _SET_VERDICT, PostVerdict(identifier, reason[0], reason[1] or None)
            )

    def set_verdicts(self, verdicts: Iterable[PostVerdict]) -> None:
        """All or nothing; and if no verdict changes, the file does not either."""
        with self.database:
            self.database.executemany(_SET_VERDICT, verdicts)

    def mark_selected(self, note: str, value: str) -> None:
        with self.database:
            self.database.execute("DELETE FROM unselected")
            self.set_note(note, value)

    def unpublished(self) -> list[tuple[str, Position | None]]:
        """The id of each post that has changed since it was published; with None if deleted."""
        query = "SELECT blog, ifnull(date, ''), id FROM unpublished LEFT JOIN posts USING (id)"
        rows = self.database.execute(query)
        return [(row["id"], Position(*row) if row["blog"] else None) for row in rows]

    def has_unpublished(self) -> bool:
        return self.database.execute("SELECT 1 FROM unpublished").fetchone() is not None

    def mark_published(self, note: str, value: str) -> None:
        with self.database:
            if self.has_unpublished():
                self.database.execute("DELETE FROM unpublished")
            self.set_note(note, value)


def unpack_post(packed: bytes) -> Post:
    """The post in a `compressed` record. Raises `ValueError` if the record is damaged."""
    try:
        return from_stored(decompressed(packed))
    except (ZlibError, TypeError) as error:  # damage can also change the type of a column
        raise ValueError(error) from None


def with_verdict(post: Post, row: Row) -> Post:
    """`post` with the verdict that `row` has for it."""
    verdict, detail, original = row["verdict"], row["detail"], row["duplicate_of"]
    if (verdict, detail, original) == (post.drop, post.drop_detail, post.duplicate_of):
        return post
    return replace(post, drop=verdict and Drop(verdict), drop_detail=detail, duplicate_of=original)
