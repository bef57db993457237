"""All who ever wrote on a blog, whatever has become of their texts."""

from collections.abc import Iterator
from contextlib import suppress

import regex

from detect.urls import blog_key
from extract.model import Post
from flux.corpus.former_writers import FormerWriter, hashed, read_former_writers
from flux.corpus.snapshot import Snapshot
from flux.errors import DamagedCorpus
from flux.export.lookups import lookups_for, plain
from flux.export.roster import Roster
from flux.store.folder import CorpusFolder
from flux.text.search_terms import LETTER

_NEEDLESS_SPACE = regex.compile(rf"(?<!{LETTER}) | (?!{LETTER})", regex.V1)


class BlogWriters:
    """Gives a blog's roster. It keeps only the last one, since a blog's posts come together."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._corpus = CorpusFolder(snapshot.path)
        self._former: dict[str, list[FormerWriter]] = {}
        for writer in sorted(read_former_writers(snapshot.path)):
            self._former.setdefault(writer.blog, []).append(writer)
        self._blog, self._roster = "", Roster()

    def __call__(self, blog: str) -> Roster:
        if blog != self._blog:
            with self._snapshot.catalogue(self._corpus.shard_of(blog)) as catalogue:
                rows = catalogue.execute("SELECT name FROM writers WHERE blog = ?", (blog,))
                names = {name for (name,) in rows}
            self._blog, self._roster = blog, Roster(names.union(self._former_names(blog)))
        return self._roster

    def _former_names(self, blog: str) -> Iterator[str]:
        """As much of the former writers' names as the blog's texts still hold."""
        if not (writers := self._former.get(blog_key(blog))):
            return
        terms = self._terms_of(blog) | {"-", "'"}  # the signs within names
        secrets = {writer.secret for writer in writers}
        by_hash = {hashed(term, secret): term for secret in secrets for term in terms}
        for spelling in (spelling for writer in writers for spelling in writer.spellings):
            # The case is not known. Lower case lets a name be found in any case.
            found = [by_hash[each] for each in spelling if each in by_hash]
            if len(found) == len(spelling):
                yield _NEEDLESS_SPACE.sub("", " ".join(found))
            else:
                yield from found

    def _terms_of(self, blog: str) -> set[str]:
        terms: set[str] = set()
        with suppress(DamagedCorpus):  # the export meets it too, and says so
            for post in self._snapshot.posts(dropped=True, has_blog=blog.__eq__):
                lookups = lookups_for([post.language, *(c.language for c in post.comments)])
                texts = [*lines_of(post), post.text, *(each.text for each in post.comments)]
                terms |= lookups.of_all(set(plain(" ".join(texts)).split()))
        return terms


def lines_of(post: Post) -> list[str]:
    """The texts of a post beside its body and comments."""
    titles = filter(None, (post.title, post.blog_title))
    return [*titles, *post.categories, *post.tags, *post.attributes.values()]
