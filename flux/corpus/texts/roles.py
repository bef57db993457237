"""Reading each blog's owners and first comments from a snapshot's catalogues."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from extract.model import Post
from flux.corpus.appearances import Appearance, first_of
from flux.corpus.snapshot import Snapshot
from flux.corpus.texts.threads import BlogRoles, person_key
from flux.store.folder import CorpusFolder
from flux.text.keys import name_key

_OWNERS = """SELECT DISTINCT blog, name, EXISTS (
    SELECT 1 FROM appearances WHERE blog = owners.blog AND name = owners.name
) FROM owners"""


class Owner(NamedTuple):
    blog: str
    name: str
    has_commented: bool


class Roles:
    """Gives the roles on a post's blog. It keeps only the last, as a blog's posts come together."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._corpus = CorpusFolder(snapshot.path)
        self._blog, self._roles = "", BlogRoles(frozenset(), False, {})

    def around(self, post: Post) -> BlogRoles:
        blog = post.blog or ""
        if blog != self._blog:
            with self._snapshot.catalogue(self._corpus.shard_of(blog)) as catalogue:
                owners = _owners(catalogue.execute(f"{_OWNERS} WHERE blog = ?", (blog,)))
                rows = catalogue.execute("SELECT * FROM appearances WHERE blog = ?", (blog,))
                first_comments = _first_comments(rows)
            keys = frozenset(name_key(owner.name) for owner in owners)
            owner_comments = any(owner.has_commented for owner in owners)
            self._blog, self._roles = blog, BlogRoles(keys, owner_comments, first_comments)
        return self._roles


def all_owners(snapshot: Snapshot) -> Iterator[Owner]:
    """Each name under which an owner writes on a blog."""
    for shard in snapshot.shards:
        with snapshot.catalogue(shard) as catalogue:
            yield from _owners(catalogue.execute(_OWNERS))


def all_first_comments(snapshot: Snapshot) -> Iterator[tuple[str, int]]:
    """For each commenter of each blog, the post with the first comment, and its place there."""
    for shard in snapshot.shards:
        with snapshot.catalogue(shard) as catalogue:
            rows = catalogue.execute("SELECT * FROM appearances ORDER BY blog")
            for _, of_blog in groupby(rows, itemgetter("blog")):
                yield from _first_comments(of_blog).values()


def _owners(rows: Iterable[sqlite3.Row]) -> list[Owner]:
    return [Owner(*row) for row in rows if person_key(row["name"])]


def _first_comments(rows: Iterable[sqlite3.Row]) -> dict[str, tuple[str, int]]:
    by_person = defaultdict(list)
    for _, name, _, *values in rows:
        if key := person_key(name):
            by_person[key].append(Appearance(*values))
    firsts = {key: first_of(appearances) for key, appearances in by_person.items()}
    return {key: (first.post, first.place) for key, first in firsts.items()}
