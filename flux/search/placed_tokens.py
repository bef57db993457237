"""From the numbers of a text's tokens to its characters. The index knows no spaces."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, NamedTuple

from flux.corpus.texts.hit_ids import HitPlaces
from flux.corpus.texts.text import Text
from flux.text.keys import spelling
from flux.text.search_terms import placed_terms
from flux.text.tokens import sentences


class PlacedToken(NamedTuple):
    word: str
    start: int
    is_quoted: bool
    sentence: tuple[int, int]  # where it starts and ends


class PlacedTokens:
    """A text, and where its tokens are. Paragraphs are read only as far as they are needed."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.places = HitPlaces(text)
        self._tokens: list[PlacedToken] = []
        self._unread = self._read()

    def tokens(self, first: int, last: int) -> list[PlacedToken]:
        while len(self._tokens) <= last:
            self._tokens.append(next(self._unread))
        return self._tokens[first : last + 1]

    def number_at(self, place: int) -> int:
        """The number of the last token that starts at this character or before it."""
        while not self._tokens or self._tokens[-1].start <= place:
            if not (token := next(self._unread, None)):
                break
            self._tokens.append(token)
        return bisect_right(self._tokens, place, key=lambda token: token.start) - 1

    def span(self, row: dict[str, Any]) -> tuple[int, int]:
        """The characters of the hit in a row of `places_of`."""
        tokens = self.tokens(row["first"], row["last"])
        first, last = tokens[0], tokens[-1]
        return (
            first.start + _term_span(first.word, row["first_term"])[0],
            last.start + _term_span(last.word, row["last_term"])[1],
        )

    def _read(self) -> Iterator[PlacedToken]:
        content, end = self.places.content, 0
        for paragraph, quoted, _ in self.text.marked_paragraphs():
            for sentence in sentences(paragraph, self.text.source.language):
                starts = []
                for word, _ in sentence:
                    starts.append(content.index(word, end))
                    end = starts[-1] + len(word)
                bounds = starts[0], end
                for (word, _), start in zip(sentence, starts, strict=True):
                    yield PlacedToken(word, start, quoted, bounds)


def _term_span(word: str, term: int) -> tuple[int, int]:
    """Where in a token one of its terms is; for -1, all of it."""
    if term < 0:
        return 0, len(word)
    _, start, end = placed_terms(composed := spelling(word))[term]
    if composed == word:
        return start, end
    lengths = [len(spelling(word[:cut])) for cut in range(1, len(word) + 1)]
    return bisect_right(lengths, start), bisect_right(lengths, end)
