"""Which words a corpus uses as common words, and which as names.

A use in lower case shows a common word, and a capital within a sentence shows a name. German
nouns have capitals too, so there an article before the word takes the place of lower case.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import compress, count, groupby
from operator import attrgetter, not_
from typing import Self

from extract.model import Comment, Post, paragraphs
from flux.corpus.snapshot import Snapshot
from flux.errors import DamagedCorpus
from flux.export.addressing import DETERMINER, FORMULA
from flux.text.names import unaccented
from flux.text.search_terms import fold
from flux.text.sentence_ends import function_words

CAPITALISED_NOUNS = ("de", "lb")

_SAMPLE = 3000  # posts
_VOICE = 5  # uses that one blog can add for a word, so that many blogs outweigh one
_ENOUGH, _FREQUENT = 2, 4  # uses
# Lower case counts half in a comment, and before punctuation, since names stand so there too.
_WEAK = 0.5
_CLOSING = ".,;:!?)…"
_BREAK = " ¶ "  # between paragraphs


class Vocabulary:
    def __init__(self, posts: Iterable[Post] = ()) -> None:
        """A blog's posts come together."""
        self._as_word: dict[str, float] = defaultdict(float)
        self._as_name: dict[str, float] = defaultdict(float)
        self._posts: set[str | None] = set()
        for _, of_blog in groupby(posts, attrgetter("blog")):
            uses = _Uses()
            for post in of_blog:
                self._posts.add(post.id)
                uses.add(post)
            as_word, as_name = uses.by_term()
            for term in as_word.keys() | as_name.keys():
                common, proper = as_word.get(term, 0), as_name.get(term, 0)
                weight = min(1, _VOICE / (common + proper))
                self._as_word[term] += common * weight
                self._as_name[term] += proper * weight

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        """From the posts with the lowest ids, which are hashes: a fair sample, always the same."""
        query = "SELECT id, blog FROM posts WHERE verdict IS NULL ORDER BY id LIMIT ?"
        drawn: list[tuple[str, str, int]] = []
        for shard in snapshot.shards:
            with suppress(DamagedCorpus), snapshot.catalogue(shard) as catalogue:
                rows = [(post, blog, shard) for post, blog in catalogue.execute(query, (_SAMPLE,))]
                drawn = heapq.nsmallest(_SAMPLE, drawn + rows)

        def posts() -> Iterator[Post]:
            for shard in snapshot.shards:
                of_shard = sorted((blog, post) for post, blog, where in drawn if where == shard)
                with suppress(DamagedCorpus):  # the export meets it too, and says so
                    yield from snapshot.get_many((post for _, post in of_shard), shard)

        return cls(posts())

    def has(self, post: Post) -> bool:
        return post.id in self._posts

    def uses(self, term: str) -> tuple[float, float]:
        """How much speaks for a common word, and how much for a name."""
        return self._as_word.get(term, 0), self._as_name.get(term, 0)


class Usage:
    """What the corpus and one thread tell together."""

    def __init__(self, corpus: Vocabulary, post: Post) -> None:
        self._corpus = corpus
        self._unread = None if corpus.has(post) else post
        self._own = Vocabulary()

    def as_word(self, term: str) -> float:
        """The share of uses as a common word; 0 if there are too few to tell."""
        common, proper = self._uses(term)
        return common / (common + proper) if common >= _ENOUGH else 0

    def is_known_name(self, term: str) -> bool:
        common, proper = self._uses(term)
        return proper >= 1 and not common

    def is_frequent(self, term: str) -> bool:
        return sum(self._uses(term)) >= _FREQUENT

    def _uses(self, term: str) -> tuple[float, float]:
        common, proper = self._corpus.uses(term)
        if common + proper >= _VOICE:  # the corpus has enough, and the thread need not be read
            return common, proper
        if self._unread:
            self._own, self._unread = Vocabulary([self._unread]), None
        own_common, own_proper = self._own.uses(term)
        return common + own_common, proper + own_proper


@cache
def function_terms(language: str) -> frozenset[str]:
    return frozenset(map(_term, function_words(language)))


class _Uses:
    """Counts of words as they are written. Each distinct word is looked at only in the end."""

    def __init__(self) -> None:
        self._in_posts: Counter[str] = Counter()
        self._in_comments: Counter[str] = Counter()
        self._after_article: Counter[str] = Counter()
        self._within_sentence: Counter[str] = Counter()

    def add(self, post: Post) -> None:
        texts: list[Post | Comment] = [post, *post.comments]
        for text in texts:
            prose = tuple(block for block in text.body if block.kind != "pre")
            words = _BREAK.join(paragraphs(prose)).split()
            (self._in_posts if text is post else self._in_comments).update(words)
            capitals = compress(count(1), map(not_, map(str.islower, words[1:])))
            if text.language not in CAPITALISED_NOUNS:
                # Only after a word in lower case, and so not in a heading or a title.
                pairs = ((words[n - 1], words[n]) for n in capitals)
                self._within_sentence.update([b for a, b in pairs if a.islower() and a.isalpha()])
                continue
            for n in (n for n in capitals if words[n - 1].isalpha()):
                is_noun = _has_article(words[n - 2] if n > 1 else "", words[n - 1])
                (self._after_article if is_noun else self._within_sentence)[words[n]] += 1

    def by_term(self) -> tuple[dict[str, float], dict[str, float]]:
        """The uses as a common word, and those as a name."""
        as_word: dict[str, float] = defaultdict(float)
        as_name: dict[str, float] = defaultdict(float)
        for sums, counts, weight, is_lower in (
            (as_word, self._in_posts, 1, True),
            (as_word, self._in_comments, _WEAK, True),
            (as_word, self._after_article, 1, False),
            (as_name, self._within_sentence, 1, False),
        ):
            for word, uses in counts.items():
                if word.islower() == is_lower and (bare := word.rstrip(_CLOSING)).isalpha():
                    term = bare.lower() if bare.isascii() else _term(bare)
                    sums[term] += uses * (_WEAK if is_lower and bare != word else weight)
        return as_word, as_name


@lru_cache(1 << 16)
def _term(word: str) -> str:
    return unaccented(fold(word))


def _has_article(earlier: str, before: str) -> bool:
    is_adjective = before.islower() and before.endswith(("e", "en", "er", "es"))
    if is_adjective and _is_determiner(earlier) and not FORMULA.fullmatch(before):
        return True
    return _is_determiner(before)


@lru_cache(1 << 14)
def _is_determiner(word: str) -> bool:
    return DETERMINER.fullmatch(word) is not None
