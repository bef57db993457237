"""Reading each blog's owners and first comments from a snapshot's catalogues."""

import re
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
from flux.text.keys import name_key, without_diacritics

_OWNERS = """SELECT DISTINCT blog, name, EXISTS (
    SELECT 1 FROM appearances WHERE blog = owners.blog AND name = owners.name
) FROM owners WHERE blog = ?"""
_FULL_NAMES = "SELECT DISTINCT name FROM appearances WHERE blog = ? AND name LIKE '% %'"
_LOGIN = re.compile(r"[a-z][a-z._-]{4,}")
_SHORTEST_SURNAME = 4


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
                owners = _owners(catalogue, blog)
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
            for (blog,) in catalogue.execute("SELECT DISTINCT blog FROM owners"):
                yield from _owners(catalogue, blog)


def all_first_comments(snapshot: Snapshot) -> Iterator[tuple[str, int]]:
    """For each commenter of each blog, the post with the first comment, and its place there."""
    for shard in snapshot.shards:
        with snapshot.catalogue(shard) as catalogue:
            rows = catalogue.execute("SELECT * FROM appearances ORDER BY blog")
            for _, of_blog in groupby(rows, itemgetter("blog")):
                yield from _first_comments(of_blog).values()


def _owners(catalogue: sqlite3.Connection, blog: str) -> list[Owner]:
    """Those who sign posts or are marked, and the commenters whose logins sign posts."""
    owners = [Owner(*row) for row in catalogue.execute(_OWNERS, (blog,)) if person_key(row["name"])]
    if logins := [owner.name for owner in owners if _LOGIN.fullmatch(owner.name)]:
        names = (name for (name,) in catalogue.execute(_FULL_NAMES, (blog,)))
        owners += [Owner(blog, name, True) for name in _behind_logins(logins, names)]
    return owners


def _behind_logins(logins: list[str], names: Iterable[str]) -> Iterator[str]:
    """For each login that fits only one of the names, that name's key.

    `aberg`, `amberg`, `berga` and `anna.berg` all fit Anna Berg.
    """
    by_form = defaultdict(set)
    for key in map(name_key, names):
        words = without_diacritics(key).split()
        if len(words) > 1 and len(words[-1]) >= _SHORTEST_SURNAME:
            first, last = words[0], words[-1]
            for form in (first + last, last + first, first[0] + last, last + first[0]):
                by_form[form].add(key)
    for login in logins:
        letters = re.sub(r"[._-]", "", login)
        without_middle_initial = letters[0] + letters[2:]
        fitting = by_form[letters] or by_form[without_middle_initial]
        if len(fitting) == 1:
            yield from fitting


def _first_comments(rows: Iterable[sqlite3.Row]) -> dict[str, tuple[str, int]]:
    by_person = defaultdict(list)
    for _, name, _, *values in rows:
        if key := person_key(name):
            by_person[key].append(Appearance(*values))
    firsts = {key: first_of(appearances) for key, appearances in by_person.items()}
    return {key: (first.post, first.place) for key, first in firsts.items()}
