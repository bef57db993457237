"""Which posts repeat an earlier one: locality-sensitive hashing in SQLite, kept between runs.

Each text has a key for its digest and one for each band of its signature. The texts with one key
are a *bucket*. In the order of time, a text is compared with the first originals in its buckets.
So the work grows in line with the number of copies, and a chain of small changes cannot join two
texts that are not alike. When an original comes or goes, only the later texts of its buckets are
compared again, and the result is that of comparing all texts anew.
"""

import json
from collections.abc import Iterator, Sequence
from hashlib import shake_128
from sqlite3 import Connection, Row

import numpy as np
import numpy.typing as npt

from extract.model import Drop
from flux.batches import batches
from flux.clean.minhash import bands, similarities

# An entry is one integer, which SQLite stores and sorts fastest: a key in its high bits, and the
# number of a candidate in its low bits. Keys that agree by chance cost only a comparison.
_NUMBER_BITS = 27
_NUMBER = (1 << _NUMBER_BITS) - 1
SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (entry INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS originals (  -- only of the buckets that have several texts
    key INTEGER, place TEXT, number INTEGER, PRIMARY KEY (key, place)
) WITHOUT ROWID
"""
# Thousands of posts can share a band and be no copies, such as daily reports in one form. A copy
# of a post that is late in its bucket is still found by the bands that hold the post's own text.
_COMPARED_IN_A_BUCKET = 8
_BATCH = 2000
_LONGEST_BAND = 32  # bytes


class DuplicateSearch:
    """Keeps the columns `original`, `copy_verdict` and `copy_detail` of `candidates` right.

    Call `forget` before a row is deleted, then `add` for the new rows, and then `compare_due`.
    """

    def __init__(self, database: Connection, similarity: float) -> None:
        self._database, self._similarity = database, similarity
        self._bands = bands(similarity) if similarity < 1 else []
        self._was_empty = not database.execute("SELECT 1 FROM entries").fetchone()
        self._weights = _hash_weights(1 + len(self._bands))
        database.execute("CREATE TEMP TABLE due (place TEXT PRIMARY KEY, number) WITHOUT ROWID")

    def forget(self, text: Row) -> None:
        [keys] = self._keys([text])
        entries = _as_json(keys | text["number"])
        query = "DELETE FROM entries WHERE entry IN (SELECT value FROM json_each(?))"
        self._database.execute(query, (entries,))
        self._set_original(text, keys.tolist(), is_original=False)

    def add(self, first_number: int) -> Iterator[None]:
        """Enter the candidates from this number on. Yields after each batch."""
        database = self._database
        database.execute("CREATE TEMP TABLE added (entry INTEGER)")
        query = """SELECT number, digest, signature FROM candidates
            WHERE number >= ? AND signature NOT NULL"""
        for texts in batches(database.execute(query, (first_number,)), _BATCH):
            numbers = np.array([[text["number"]] for text in texts])
            entries = _as_json(self._keys(texts) | numbers)
            database.execute("INSERT INTO added SELECT value FROM json_each(?)", (entries,))
            yield
        database.execute("INSERT OR IGNORE INTO entries SELECT entry FROM added ORDER BY entry")
        # Most texts are alone in all their buckets, and need no comparison. The first text of a
        # bucket may have been alone until now, so it is due too.
        new_entries = "entries" if self._was_empty else "added"
        database.execute(
            f"""WITH pairs AS (
                SELECT entry, (
                    SELECT min(entry) FROM entries WHERE entry >= new.entry & ~{_NUMBER}
                ) AS first FROM {new_entries} AS new WHERE first != entry
            )
            REPLACE INTO due SELECT place, number FROM candidates WHERE number IN (
                SELECT entry & {_NUMBER} FROM pairs UNION SELECT first & {_NUMBER} FROM pairs
            )"""
        )

    def count_due(self) -> int:
        return int(self._database.execute("SELECT count(*) FROM due").fetchone()[0])

    def compare_due(self) -> Iterator[None]:
        """Compare each text that is due, the earliest first. Yields after each."""
        query = """SELECT candidates.* FROM due CROSS JOIN candidates USING (place, number)
            WHERE due.place > ? ORDER BY due.place LIMIT 1"""
        place = ""
        while text := self._database.execute(query, (place,)).fetchone():
            place = text["place"]
            keys = self._shared_keys(text)
            match = self._match(text, keys)
            self._database.execute(
                """UPDATE candidates SET (original, copy_verdict, copy_detail) = (?1, ?2, ?3)
                WHERE number = ?4 AND (original, copy_verdict, copy_detail) IS NOT (?1, ?2, ?3)""",
                (*(match or (None, None, None)), text["number"]),
            )
            self._set_original(text, keys, is_original=match is None)
            yield

    def _keys(self, texts: Sequence[Row]) -> npt.NDArray[np.int64]:
        """A row of keys for each text, with the bits of the number left at zero."""
        digests = _byte_table([text["digest"] for text in texts])
        signatures = _byte_table([text["signature"] for text in texts])
        hashes = np.empty((len(texts), len(self._weights)), np.uint64)
        hashes[:, 0] = digests @ self._weights[0, : digests.shape[1]]
        if self._bands:
            width = self._bands[0].stop
            by_band = signatures[:, : self._bands[-1].stop].reshape(len(texts), -1, width)
            hashes[:, 1:] = np.einsum("tbw,bw->tb", by_band, self._weights[1:, :width])
        return (hashes >> 1).astype(np.int64) & ~_NUMBER

    def _shared_keys(self, text: Row) -> list[int]:
        query = f"""SELECT value FROM json_each(?1) WHERE EXISTS (
            SELECT 1 FROM entries
            WHERE entry BETWEEN value AND value | {_NUMBER} AND entry != value | ?2)"""
        values = (_as_json(self._keys([text])), text["number"])
        return [key for (key,) in self._database.execute(query, values)]

    def _match(self, text: Row, keys: list[int]) -> tuple[str, Drop, str] | None:
        """The id of the earlier text that this one repeats, with the verdict and its detail."""
        query = f"""SELECT id, digest, signature FROM candidates WHERE number IN (
                SELECT earlier.value FROM json_each(?1) AS keys, json_each((
                    SELECT json_group_array(number) FROM (
                        SELECT number FROM originals WHERE key = keys.value AND place < ?2
                        ORDER BY place LIMIT {_COMPARED_IN_A_BUCKET}
                    )
                )) AS earlier
            ) ORDER BY place"""
        earlier = self._database.execute(query, (json.dumps(keys), text["place"])).fetchall()
        for other in earlier:
            if other["digest"] == text["digest"]:
                return other["id"], Drop.DUPLICATE, "the same text"
        if not (earlier and self._bands):
            return None
        shares = similarities(text["signature"], [other["signature"] for other in earlier])
        if (best := max(shares)) < self._similarity:
            return None
        return earlier[shares.index(best)]["id"], Drop.NEAR_DUPLICATE, f"similarity {best:.2f}"

    def _set_original(self, text: Row, keys: list[int], *, is_original: bool) -> None:
        values = {"keys": json.dumps(keys), "place": text["place"], "number": text["number"]}
        if is_original:
            query = """INSERT OR IGNORE INTO originals
                SELECT value, :place, :number FROM json_each(:keys) RETURNING key"""
        else:
            query = """DELETE FROM originals
                WHERE place = :place AND key IN (SELECT value FROM json_each(:keys))
                RETURNING key"""
        changed = self._database.execute(query, values).fetchall()
        if not self._was_empty:  # else all later texts are due anyway
            for (key,) in changed:
                self._make_later_texts_due(key, text["place"])

    def _make_later_texts_due(self, key: int, place: str) -> None:
        """An original has joined or left a bucket. That matters if it is among the first there."""
        query = "SELECT 1 FROM originals WHERE key = ? AND place < ? LIMIT 1 OFFSET ?"
        if not self._database.execute(query, (key, place, _COMPARED_IN_A_BUCKET - 1)).fetchone():
            self._database.execute(
                f"""INSERT OR IGNORE INTO due SELECT place, number
                FROM entries CROSS JOIN candidates ON number = entry & {_NUMBER}
                WHERE entry BETWEEN ?1 AND ?1 | {_NUMBER} AND place > ?2""",
                (key, place),
            )


def _hash_weights(rows: int) -> npt.NDArray[np.uint64]:
    """For each kind of key, a factor for each byte. They are the same on every machine."""
    content = shake_128(b"buckets").digest(8 * _LONGEST_BAND * rows)
    return np.frombuffer(content, "<u8").reshape(rows, _LONGEST_BAND)


def _byte_table(rows: list[bytes]) -> npt.NDArray[np.uint64]:
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1).astype(np.uint64)


def _as_json(numbers: npt.NDArray[np.int64]) -> str:
    """SQLite reads a JSON array several times as fast as it takes single rows."""
    return json.dumps(numbers.ravel().tolist())
