"""How users check pseudonyms: a list of all replacements, and lists of words to keep and hide."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from flux.errors import UsageError
from flux.files import draft_of
from flux.tables import TableWriter
from flux.text.search_terms import placed_terms, terms
from seeds.failures import SeedError
from seeds.wordlists import read_terms

File = str | os.PathLike[str]


class Replacement(NamedTuple):
    original: str
    replacement: str
    rule: str
    before: str
    after: str
    field: str
    comment: str  # its label, such as c7; empty for the post itself
    post: str
    url: str


class WordList:
    """Words and phrases, which are found in any letter case."""

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self.phrases = {tuple(terms(unicodedata.normalize("NFC", each))) for each in phrases} - {()}
        self._lengths = sorted(set(map(len, self.phrases)))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        found = placed_terms(text) if self.phrases else []
        words = tuple(term.text for term in found)
        for length in self._lengths:
            for start in range(len(found) - length + 1):
                if words[start : start + length] in self.phrases:
                    yield found[start].start, found[start + length - 1].end


class Review(NamedTuple):
    """The files that the user has named."""

    keep_words: File | None = None
    hide_words: File | None = None
    replacements: File | None = None
    encoding: str | None = None

    def word_lists(self) -> tuple[WordList, WordList]:
        kept, hidden = self._read(self.keep_words), self._read(self.hide_words)
        if both := kept.phrases & hidden.phrases:
            raise UsageError(f"{' '.join(min(both))!r} is listed both to keep and to hide.")
        return kept, hidden

    def _read(self, path: File | None) -> WordList:
        try:
            return WordList(t for _, t in (read_terms(Path(path), self.encoding) if path else ()))
        except SeedError as error:
            raise UsageError(str(error)) from None

    @contextmanager
    def open_list(self, export: object) -> Iterator[Callable[[Replacement], object]]:
        """Takes each replacement, for a CSV file that only its owner can read."""
        if (path := self.replacements) is None:
            yield lambda replacement: None
            return
        target = Path(path).resolve()
        if isinstance(export, str | os.PathLike) and target.is_relative_to(Path(export).resolve()):
            raise UsageError(f"{path} would hold the real names. Put it outside the export.")
        if target.exists() and not _is_review_list(target):
            raise UsageError(f"{path} exists and is no list of replacements. Choose another name.")
        with draft_of(target) as draft:
            draft.touch(0o600)
            with draft.open("w", encoding="utf-8-sig", newline="") as stream:
                yield TableWriter(stream, Replacement._fields).write


def _is_review_list(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        start = stream.readline(200)
    return not start or start.strip().endswith(",".join(Replacement._fields).encode())
