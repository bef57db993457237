"""From the places of matches to hits, with the text around them."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pyarrow as pa

from flux.corpus.texts.facets import has_doubtful_date, modified_later
from flux.corpus.texts.text import Text, TextKind, separate, text_of
from flux.progress import Progress, silent
from flux.search.arrays import numbers
from flux.search.corpus_index import CorpusIndex
from flux.text.keys import spelling
from flux.text.search_terms import placed_terms
from flux.text.tokens import sentences

BETWEEN_PARAGRAPHS = "\n\n"
_HITS_AT_ONCE = 500
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")  # with the codes that steer a terminal


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """One occurrence. `left + match + right` is a stretch of the text, on one line."""

    left: str
    match: str
    right: str
    id: str  # of the post or comment, as in exports
    kind: TextKind
    date: str | None
    language: str | None
    blog: str | None
    url: str | None
    modified_later: str | None = None  # the day of the last change, if it is after `date`
    doubtful_date: bool = False
    quoted: bool = False  # some of the match is inside a quotation
    post: str | None = None  # id of the post that is, or holds, the text
    # In characters of the title and the paragraphs, with an empty line between them.
    start: int = 0
    end: int = 0


class _Tokenised:
    """A text, and where its tokens are. Paragraphs are read only as far as they are needed."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.content = BETWEEN_PARAGRAPHS.join(text.paragraphs())
        self._tokens: list[tuple[str, int, bool]] = []
        self._unread = self._read()

    def tokens(self, first: int, last: int) -> list[tuple[str, int, bool]]:
        """Each with its offset, and whether it is quoted."""
        while len(self._tokens) <= last:
            self._tokens.append(next(self._unread))
        return self._tokens[first : last + 1]

    def _read(self) -> Iterator[tuple[str, int, bool]]:
        end = 0
        for paragraph, quoted, _ in self.text.marked_paragraphs():
            for sentence in sentences(paragraph, self.text.source.language):
                for word, _ in sentence:
                    start = self.content.index(word, end)
                    end = start + len(word)
                    yield word, start, quoted


def hits_at(
    index: CorpusIndex, places: pa.Table, context: int, progress: Progress = silent
) -> Iterator[Hit]:
    """The hits for a table of `places.places_of`. This reads their texts."""
    snapshot = index.snapshot

    @lru_cache(maxsize=64)
    def texts(shard: int, identifier: str) -> list[Text]:
        post = snapshot.get(identifier, shard)
        assert post is not None
        return separate(text_of(post))

    @lru_cache(maxsize=64)
    def tokenised(shard: int, identifier: str, place: int) -> _Tokenised:
        return _Tokenised(texts(shard, identifier)[place])

    for start in range(0, len(places), _HITS_AT_ONCE):
        progress("Reading", start, len(places))
        some = places[start : start + _HITS_AT_ONCE]
        posts = index.values_at("post", numbers(some["text"])).to_pylist()
        for post, row in zip(posts, some.to_pylist(), strict=True):
            yield _hit(tokenised(row["shard"], post, row["place"]), row, context)


def _hit(source: _Tokenised, row: dict[str, Any], context: int) -> Hit:
    text, content, tokens = source.text, source.content, source.tokens(row["first"], row["last"])
    start = tokens[0][1] + _span(tokens[0][0], row["first_term"])[0]
    end = tokens[-1][1] + _span(tokens[-1][0], row["last_term"])[1]
    reach = 2 * context  # leaves room for white space that is folded
    left = _one_line(content[max(0, start - reach) : start])
    return Hit(
        left=left[max(0, len(left) - context) :],
        match=_one_line(content[start:end]),
        right=_one_line(content[end : end + reach])[:context],
        id=text.id,
        kind=text.kind,
        date=text.source.date,
        language=text.source.language,
        blog=text.post.blog,
        url=text.url,
        modified_later=modified_later(text),
        doubtful_date=has_doubtful_date(text),
        quoted=any(quoted for _, _, quoted in tokens),
        post=text.post.id,
        start=start,
        end=end,
    )


def _span(word: str, term: int) -> tuple[int, int]:
    """Where in a token one of its terms is; for -1, all of it."""
    if term < 0:
        return 0, len(word)
    _, start, end = placed_terms(composed := spelling(word))[term]
    if composed == word:
        return start, end
    lengths = [len(spelling(word[:cut])) for cut in range(1, len(word) + 1)]
    return bisect_right(lengths, start), bisect_right(lengths, end)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _one_line(text: str) -> str:
    return _BLANKS.sub(" ", _composed(text))
