"""A query of either kind, and the hints for one that cannot find what was meant."""

import logging
from collections import Counter

import numpy as np

from flux.errors import UsageError
from flux.search.corpus_index import CorpusIndex
from flux.search.patterns import CqlQuery
from flux.search.phrase import Phrase
from flux.search.word_patterns import WordPattern, quoted_literal
from flux.text.tokens import sentences

log = logging.getLogger(__name__)

Query = Phrase | CqlQuery
_LANGUAGES_TRIED = 5


def parse_query(query: str, *, cql: bool, match_case: bool) -> Query:
    require_unicode(query)
    return CqlQuery(query) if cql else Phrase(query, match_case=match_case)


def require_unicode(query: str) -> None:
    if any("\ud800" <= character <= "\udfff" for character in query):
        raise UsageError("The query is not valid UTF-8. Check the terminal's encoding.")


def give_hints(query: Query, index: CorpusIndex, *, has_hits: bool) -> None:
    if isinstance(query, Phrase):
        if query.looks_like_a_pattern and not has_hits:
            log.warning(
                "The query looks like a pattern, but was taken literally. "
                "For patterns add --cql, as in: --cql '\".*ung\"'"
            )
        return
    # Hits in another language must not hide that the main one can have none.
    languages = commonest_languages(index)[: 1 if has_hits else _LANGUAGES_TRIED]
    tests = (each for each in query.comparisons if each.attribute in ("word", "lemma"))
    for word in dict.fromkeys(word for test in tests for word in test.pattern.literals):
        for language in languages:
            tokens = [token for each in sentences(word, language or None) for token, _ in each]
            if len(tokens) > 1 and not _is_a_token(word, language, index):
                log.warning(
                    "%s is %d tokens%s. Ask for %s, or search without --cql.",
                    quoted_literal(word),
                    len(tokens),
                    f" in the language {language}" if language else "",
                    " ".join(map(quoted_literal, tokens)),
                )
                break


def commonest_languages(index: CorpusIndex) -> list[str]:
    tokens: Counter[str] = Counter()
    for segment in index.segments:
        tokens.update(dict(zip(segment.languages, segment.language_sizes, strict=True)))
    return [language for language, _ in tokens.most_common()]


def _is_a_token(word: str, language: str, index: CorpusIndex) -> bool:
    """A token such as `n't` is split when it stands alone, but not in its word."""
    pattern = WordPattern(quoted_literal(word)[1:-1], "c")
    for segment in index.segments:
        rows = np.unique(segment.file["types.language"][pattern.rows_in(segment.words)])
        if language in (segment.languages[row] for row in rows):
            return True
    return False
