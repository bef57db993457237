"""The corpus as a program that imports flux holds it."""

from collections.abc import Iterator

from extract.model import Post
from flux.corpus.reading import open_snapshot
from flux.store.folder import CorpusFolder


class Corpus(CorpusFolder):
    """An existing corpus, which also serves as a path. Opening one changes nothing in it."""

    def posts(self, *, dropped: bool = False) -> Iterator[Post]:
        """The kept posts, with the dropped ones on request. A blog's posts come together."""
        with open_snapshot(self) as snapshot:
            yield from snapshot.posts(dropped=dropped)
