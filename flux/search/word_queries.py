"""The pattern that finds a word in all its spellings and forms."""

from flux.errors import UsageError
from flux.search.lexicon import hashes_of
from flux.search.queries import commonest_languages, require_unicode
from flux.search.questions import WordQuestion
from flux.search.scope import QueryScope
from flux.search.spellings import SolidWords, solid_key
from flux.search.word_patterns import quoted_literal
from flux.text.keys import word_key
from flux.text.tokens import sentences

_LANGUAGES_TRIED = 10


def query_for_word(scope: QueryScope, question: WordQuestion) -> str:
    """In CQL. A word that some language cuts into several tokens is also sought as those."""
    typed = [" ".join(word.split()) for word in (question.word, *question.also)]
    require_unicode("".join(typed))
    if not all(typed):
        raise UsageError("The word is empty.")
    languages = commonest_languages(scope.index)[:_LANGUAGES_TRIED]
    cuts = {
        tuple(word_key(token) for each in sentences(word, language or None) for token, _ in each)
        for word in typed
        for language in languages
    }
    patterns = [
        " ".join(f"{quoted_literal(token)}%c" for token in tokens)
        for tokens in sorted(cuts)
        if len(tokens) > 1
    ]
    if words := [word for word in typed if " " not in word]:
        patterns.insert(0, _token_pattern(scope, words, question.inflected))
    return patterns[0] if len(patterns) == 1 else " | ".join(f"({each})" for each in patterns)


def _token_pattern(scope: QueryScope, words: list[str], is_inflected: bool) -> str:
    solid = set(filter(None, map(solid_key, words)))
    used = SolidWords(scope, "word").spellings(hashes_of(solid))
    unhyphenated = {key for key in solid if int(hashes_of([key])[0]) not in used}
    spellings = {*map(word_key, words), *unhyphenated}.union(*used.values())
    literal = f"{quoted_literal(*sorted(spellings))}%c"
    return f"[word={literal} | lemma={literal}]" if is_inflected else f"[word={literal}]"
