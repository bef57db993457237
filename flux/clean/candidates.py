"""The *candidates* of all shards: the posts that neither a decision nor a filter has dropped.

They lie in one database, posts/candidates.sqlite, since duplicates and samples concern the whole
corpus. It holds no text, and is made again from the shards if it is lost.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection, Row

from extract.model import Drop
from flux.clean import duplicates, sampling
from flux.clean.strata import Strata
from flux.progress import Progress
from flux.settings import Settings
from flux.store.posts import PostStore, PostVerdict

SCHEMA = f"""
CREATE TABLE IF NOT EXISTS candidates (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    shard INTEGER NOT NULL,
    blog TEXT NOT NULL,
    place TEXT NOT NULL,       -- in the order of time
    is_kept INTEGER NOT NULL,  -- by a decision, even if it is a copy or is not drawn
    digest BLOB NOT NULL,
    signature BLOB,            -- NULL if it is not compared
    stratum TEXT,              -- with --balance, its value in that column
    lot BLOB NOT NULL,
    original TEXT,             -- the id of the post that it repeats
    copy_verdict TEXT,
    copy_detail TEXT,
    drawn_in_blog INTEGER NOT NULL DEFAULT 0,
    drawn INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS copies ON candidates (original) WHERE original NOT NULL;
CREATE TABLE IF NOT EXISTS changed (  -- the candidates whose verdicts their shards have yet to get
    shard INTEGER, number INTEGER, PRIMARY KEY (shard, number)
) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS note_change AFTER UPDATE ON candidates BEGIN
    INSERT OR IGNORE INTO changed VALUES (new.shard, new.number);
END;
CREATE TABLE IF NOT EXISTS shards (shard INTEGER PRIMARY KEY, token TEXT NOT NULL);
{duplicates.SCHEMA}
"""
_FROM_THE_SHARD = ("shard", "blog", "place", "is_kept", "digest", "signature", "stratum")


def candidates_path(corpus: Path) -> Path:
    return corpus / "posts" / "candidates.sqlite"


class CandidateUpdate:
    """Brings the candidates up to the shards' changed posts, within the caller's transaction."""

    def __init__(self, database: Connection, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._search = duplicates.DuplicateSearch(database, settings.similarity)
        self._changed_blogs: set[str] = set()
        database.execute("DELETE FROM changed")
        columns = ", ".join(_FROM_THE_SHARD)
        database.execute(f"CREATE TEMP TABLE arriving (id, lot, {columns})")

    def forget_absent(self, shard: int, store: PostStore | None) -> None:
        """For a shard that may have lost posts without noting it, as when it was made again."""
        query = "SELECT id FROM candidates WHERE shard = ?"
        for (identifier,) in self._database.execute(query, (shard,)).fetchall():
            if not (store and store.has(identifier)):
                self._delete(self._get(identifier))

    def take(self, shard: int, store: PostStore, strata: Strata) -> None:
        """Take in the shard's changed posts, which have been through the filters."""
        for post in store.unselected():
            old = self._get(post["id"])
            if post["is_candidate"]:
                place = f"{_time_order(post['date'])} {post['id']}"
                signature = post["signature"] if post["is_compared"] else None
                new = (
                    shard, post["blog"], place, post["is_kept"], post["digest"], signature,
                    strata.of(post),
                )  # fmt: skip
                if old and new == tuple(old[name] for name in _FROM_THE_SHARD):
                    query = "INSERT OR IGNORE INTO changed VALUES (?, ?)"
                    self._database.execute(query, (shard, old["number"]))
                    continue
                lot = sampling.lot_of(post["id"], self._settings.seed)
                query = "INSERT INTO arriving VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                self._database.execute(query, (post["id"], lot, *new))
            self._delete(old)

    def decide(self, progress: Progress) -> list[int]:
        """Find copies and draw the sample. Returns the shards in which verdicts may change."""
        database = self._database
        first = database.execute("SELECT ifnull(max(number), 0) + 1 FROM candidates").fetchone()[0]
        columns = ", ".join(("id", "lot", *_FROM_THE_SHARD))
        database.execute(f"INSERT INTO candidates ({columns}) SELECT * FROM arriving")
        query = (
            "INSERT OR IGNORE INTO changed SELECT shard, number FROM candidates WHERE number >= ?"
        )
        database.execute(query, (first,))
        for done, _ in enumerate(self._search.add(first), 1):
            progress("Hashing", done, None)
        total = self._search.count_due()
        for done, _ in enumerate(self._search.compare_due(), 1):
            if done % 1000 == 0 or done == total:
                progress("Finding duplicates", done, max(done, total))
        query = "SELECT DISTINCT blog FROM changed CROSS JOIN candidates USING (number)"
        self._changed_blogs.update(blog for (blog,) in database.execute(query))
        sampling.draw(database, self._settings, self._changed_blogs)
        database.execute(  # copies are drawn with their original
            """INSERT OR IGNORE INTO changed SELECT copy.shard, copy.number
            FROM changed CROSS JOIN candidates AS post USING (number)
            CROSS JOIN candidates AS copy ON copy.original = post.id"""
        )
        return [shard for (shard,) in database.execute("SELECT DISTINCT shard FROM changed")]

    def _get(self, identifier: str) -> Row | None:
        query = "SELECT * FROM candidates WHERE id = ?"
        candidate: Row | None = self._database.execute(query, (identifier,)).fetchone()
        return candidate

    def _delete(self, candidate: Row | None) -> None:
        if candidate is None:
            return
        if candidate["signature"]:
            self._search.forget(candidate)
        self._changed_blogs.add(candidate["blog"])
        self._database.execute("DELETE FROM candidates WHERE number = ?", (candidate["number"],))


def changed_verdicts(database: Connection, shard: int, settings: Settings) -> Iterator[PostVerdict]:
    """The verdicts of the shard's candidates that the last `CandidateUpdate` has touched."""
    query = """SELECT post.id, post.is_kept, post.original, post.copy_verdict, post.copy_detail,
            first.is_kept AS first_is_kept, first.drawn_in_blog, first.drawn
        FROM changed CROSS JOIN candidates AS post USING (number)
        CROSS JOIN candidates AS first ON first.id = ifnull(post.original, post.id)
        WHERE changed.shard = ?"""
    for row in database.execute(query, (shard,)):
        left_out = not row["first_is_kept"] and sampling.why_not_drawn(
            settings, drawn_in_blog=row["drawn_in_blog"], drawn=row["drawn"]
        )
        if row["is_kept"]:
            yield PostVerdict(row["id"])
        elif left_out:  # a copy too, so that `duplicate_of` always names a kept post
            detail = "as was its original" if row["original"] else left_out
            yield PostVerdict(row["id"], Drop.SAMPLED_OUT, detail)
        else:
            yield PostVerdict(row["id"], row["copy_verdict"], row["copy_detail"], row["original"])


def _time_order(date: str | None) -> str:
    """A key to order posts by: UTC where the offset is known, vague dates last in their span."""
    if date and "T" in date:
        try:
            moment = datetime.fromisoformat(date)
            return (moment.astimezone(UTC) if moment.tzinfo else moment).isoformat()[:19]
        except (ValueError, OverflowError):
            pass
    return f"{date or ''}~"  # ~ sorts after every character of a date
