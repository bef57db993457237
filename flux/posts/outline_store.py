"""For each post: the hashes of its blocks, its marks, and the authors and terms that it names.

When a name or the blog's template changes, they show which posts must be merged again.
"""

import json
from collections.abc import Iterable, Iterator, Set
from typing import Any

from flux.clean.template import KEY_SIZE
from flux.clean.whole_blog import Outline
from flux.store.posts import PostStore
from flux.store.state import Skip

_ROW_OVERHEAD = 500  # bytes: about a row's share of the database pages that it changes


class OutlineStore:
    """The outlines of one blog's posts, and the skips that merging gave.

    Each is stored with an *anchor*: one key of its bundle, from which the whole bundle is found.
    """

    def __init__(self, store: PostStore, blog: str) -> None:
        self._store, self._database, self._blog = store, store.database, blog

    def clear(self, keys: Iterable[int]) -> None:
        """Delete the outlines and skips of the bundles with these keys."""
        rows = [(self._blog, key) for key in keys]
        # The + makes SQLite use the index of anchors, and not scan the blog's outlines.
        self._database.executemany("DELETE FROM outlines WHERE +blog = ? AND anchor = ?", rows)
        self._database.executemany("DELETE FROM leftovers WHERE blog = ? AND anchor = ?", rows)

    def add(self, identifier: str, anchor: int, names: Iterable[str], outline: Outline) -> None:
        marks = json.dumps(outline.marks) if outline.marks else None
        blocks = b"".join(outline.blocks)
        row = (self._blog, identifier, anchor, " ".join(names), blocks, marks, outline.language)
        self._database.execute("REPLACE INTO outlines VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._store.uncommitted += len(blocks) + _ROW_OVERHEAD

    def add_skips(self, anchor: int, skips: Iterable[Skip]) -> None:
        rows = [(self._blog, anchor, *skip) for skip in skips]
        self._database.executemany("INSERT INTO leftovers VALUES (?, ?, ?, ?, ?, ?)", rows)

    def skips(self) -> Iterator[Skip]:
        query = """SELECT url, reason, min(detail), sum(times) FROM leftovers WHERE blog = ?
            GROUP BY url, reason"""
        return (Skip(*row) for row in self._database.execute(query, (self._blog,)))

    def outlines(self) -> Iterator[tuple[str, int, Outline]]:
        """The id, anchor and outline of each post, in the order of the ids."""
        query = (
            "SELECT id, anchor, blocks, marks, language FROM outlines WHERE blog = ? ORDER BY id"
        )
        rows = self._database.execute(query, (self._blog,))
        for identifier, anchor, blocks, marks, language in rows:
            keys = [blocks[start : start + KEY_SIZE] for start in range(0, len(blocks), KEY_SIZE)]
            yield identifier, anchor, Outline(keys, json.loads(marks) if marks else {}, language)

    def anchors(self) -> list[int]:
        return self._column("SELECT anchor FROM outlines WHERE blog = :blog")

    def naming(self, names: Set[str]) -> list[int]:
        """The anchors of the posts that depend on any of these names."""
        query = "SELECT anchor, names FROM outlines WHERE blog = ?"
        rows = self._database.execute(query, (self._blog,))
        return [anchor for anchor, used in rows if not names.isdisjoint(used.split())]

    def with_blocks(self, blocks: Set[bytes]) -> list[int]:
        """The anchors of the posts that have any of these blocks."""
        return [
            anchor
            for _, anchor, outline in self.outlines()
            if not blocks.isdisjoint(outline.blocks)
        ]

    def without_post(self) -> list[int]:
        """The anchors of the outlines whose post is not stored, as after damage or an error."""
        return self._column(
            """SELECT anchor FROM outlines WHERE blog = :blog
            AND id NOT IN (SELECT id FROM posts WHERE blog = :blog)"""
        )

    def delete_other_posts(self) -> None:
        """Delete the stored posts that no bundle gives any more."""
        query = """SELECT id FROM posts WHERE blog = :blog
            AND NOT EXISTS (SELECT 1 FROM outlines WHERE blog = :blog AND id = posts.id)"""
        self._store.delete(self._column(query))

    def _column(self, query: str) -> list[Any]:
        return [value for (value,) in self._database.execute(query, {"blog": self._blog})]
