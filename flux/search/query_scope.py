"""The tokens that a question covers, part by part."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from flux.corpus.reading import CorpusLike, snapshot_of
from flux.corpus.snapshot import Part, Snapshot
from flux.corpus.texts.annotation import Annotation
from flux.corpus.texts.selecting import resolve_selection
from flux.corpus.texts.selection import EVERYTHING, Selection
from flux.errors import CorpusError, UsageError
from flux.progress import Progress, silent
from flux.search.covered import Covered
from flux.search.index import index_path, update_index, write_index
from flux.search.part_index import PartIndex
from flux.search.part_tags import tags_path, write_tags
from flux.search.table_files import UnreadableTables
from flux.shell import shell_word

log = logging.getLogger(__name__)

T = TypeVar("T")


class QueryScope:
    """The selected texts of a snapshot, with or without what they quote."""

    def __init__(
        self, snapshot: Snapshot, selection: Selection, quoted: bool, progress: Progress
    ) -> None:
        self.snapshot, self._quoted, self._progress = snapshot, quoted, progress
        self._conditions = [
            condition._replace(accepts=cache(condition.accepts))
            for condition in resolve_selection(selection, snapshot).conditions
        ]
        self._parts = [part for part in snapshot.parts() if part.kept]
        update_index(snapshot, progress=progress)

    def each(self, work: Callable[[Covered], T]) -> Iterator[T]:
        """What `work` makes of each part with a selected text. It must be safe to repeat."""

        untagged: dict[str, Counter[str]] = defaultdict(Counter)

        def if_covered(index: PartIndex) -> list[T]:
            if not (covered := self.covering(index)).texts.any():
                return []
            result = work(covered)
            for attribute, languages in covered.untagged().items():
                untagged[attribute].update(languages)
            return [result]

        for done, part in enumerate(self._parts, 1):
            yield from self._mending(part, if_covered)
            self._progress("Searching", done, len(self._parts))
        for attribute, counts in sorted(untagged.items()):
            listed = ", ".join(f"{code}: {count:,}" for code, count in counts.most_common(5))
            log.warning(
                "Texts without %s, for want of a tagger for their language: %s (%s).",
                attribute,
                f"{counts.total():,}",
                listed,
            )

    def covering(self, index: PartIndex) -> Covered:
        texts = np.ones(len(index.texts), bool)
        for condition in self._conditions:
            texts &= index.meeting(condition)
        return Covered(index, texts, quoted=self._quoted)

    def _mending(self, part: Part, read: Callable[[PartIndex], T]) -> T:
        path, remade = index_path(self.snapshot, part), set()
        while True:
            try:
                return read(PartIndex(part, path, partial(self._tags_path, part)))
            except UnreadableTables as error:
                if error.path in remade:
                    raise CorpusError(f"{error.path} cannot be read: {error.__cause__}") from None
                log.info("%s is missing or damaged. Making it anew.", error.path)
                remade.add(error.path)
                if error.path == path:
                    write_index(self.snapshot, part)
                else:
                    write_tags(self.snapshot, self._annotation_with("lemma"), part)

    def _tags_path(self, part: Part, attribute: str) -> Path:
        return tags_path(self.snapshot, self._annotation_with(attribute), part)

    def _annotation_with(self, attribute: str) -> Annotation:
        if self._annotation and attribute in self._annotation.attributes:
            return self._annotation
        command = f"flux annotate {shell_word(str(self.snapshot.path))}"
        command += " --tagger spacy" if attribute == "pos" else ""
        raise UsageError(f"The corpus has no {attribute} yet. To add it, run: {command}")

    @cached_property
    def _annotation(self) -> Annotation | None:
        return Annotation.of(self.snapshot.path)


@contextmanager
def open_scope(
    corpus: CorpusLike | Snapshot, selection: Selection, quoted: bool, progress: Progress
) -> Iterator[QueryScope]:
    with snapshot_of(corpus) as snapshot:
        yield QueryScope(snapshot, selection, quoted, progress)


def warn_of_untagged(snapshot: Snapshot, attributes: tuple[str, ...]) -> None:
    """Give the warnings that every query for these attributes will give."""
    scope = QueryScope(snapshot, EVERYTHING, True, silent)
    for _ in scope.each(lambda covered: list(map(covered.index.lexicon, attributes))):
        pass
