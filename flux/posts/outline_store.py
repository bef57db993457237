"""For each post of a blog, what it has from the whole blog and what it tells of it."""

import json
from collections.abc import Iterable, Iterator, Set

from flux.clean.template import KEY_SIZE
from flux.clean.whole_blog import Outline
from flux.store.posts import PostStore
from flux.store.state import Skip


class OutlineStore:
    """An anchor is one key of the bundle that a post was made from, and leads to all of it."""

    def __init__(self, store: PostStore, blog: str) -> None:
        self._store, self._database, self._blog = store, store.database, blog

    def clear(self, keys: Iterable[int]) -> None:
        """Forget what the bundles with these keys have given."""
        rows = [(self._blog, key) for key in keys]
        self._database.executemany("DELETE FROM outlines WHERE +blog = ? AND anchor = ?", rows)
        self._database.executemany("DELETE FROM leftovers WHERE blog = ? AND anchor = ?", rows)

    def add(self, identifier: str, anchor: int, names: Iterable[str], outline: Outline) -> None:
        marks = json.dumps(outline.marks) if outline.marks else None
        row = (self._blog, identifier, anchor, " ".join(names), b"".join(outline.blocks), marks)
        self._database.execute("REPLACE INTO outlines VALUES (?, ?, ?, ?, ?, ?)", row)
        self._store.uncommitted += len(row[4]) + 500  # with its share of the pages that it changes

    def add_skips(self, anchor: int, skips: Iterable[Skip]) -> None:
        rows = [(self._blog, anchor, *skip) for skip in skips]
        self._database.executemany("INSERT INTO leftovers VALUES (?, ?, ?, ?, ?, ?)", rows)

    def skips(self) -> Iterator[Skip]:
        query = """SELECT url, reason, min(detail), sum(times) FROM leftovers WHERE blog = ?
            GROUP BY url, reason"""
        return (Skip(*row) for row in self._database.execute(query, (self._blog,)))

    def outlines(self) -> Iterator[tuple[str, int, Outline]]:
        """Each with its post's id and anchor, in the order of the ids."""
        query = "SELECT id, anchor, blocks, marks FROM outlines WHERE blog = ? ORDER BY id"
        for identifier, anchor, blocks, marks in self._database.execute(query, (self._blog,)):
            keys = [blocks[start : start + KEY_SIZE] for start in range(0, len(blocks), KEY_SIZE)]
            yield identifier, anchor, Outline(keys, json.loads(marks) if marks else {})

    def anchors(self) -> list[int]:
        return self._column("anchor FROM outlines WHERE blog = ?")

    def naming(self, names: Set[str]) -> list[int]:
        """The anchors of the posts that depend on any of these names."""
        query = "SELECT anchor, names FROM outlines WHERE blog = ?"
        rows = self._database.execute(query, (self._blog,))
        return [anchor for anchor, used in rows if not names.isdisjoint(used.split())]

    def with_blocks(self, blocks: Set[bytes]) -> list[int]:
        return [anchor for _, anchor, o in self.outlines() if not blocks.isdisjoint(o.blocks)]

    def without_post(self) -> list[int]:
        return self._column(
            """anchor FROM outlines WHERE blog = ?1
            AND id NOT IN (SELECT id FROM posts WHERE blog = ?1)"""
        )

    def delete_other_posts(self) -> None:
        """Delete the stored posts that no bundle gives any more."""
        query = """SELECT id FROM posts WHERE blog = ?1
            AND NOT EXISTS (SELECT 1 FROM outlines WHERE blog = ?1 AND id = posts.id)"""
        self._store.delete(row[0] for row in self._database.execute(query, (self._blog,)))

    def _column(self, selection: str) -> list[int]:
        return [row[0] for row in self._database.execute(f"SELECT {selection}", (self._blog,))]
