"""The lemma of a word without its context, from simplemma's dictionaries."""

from functools import lru_cache

from flux.text.keys import spelling

_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}


def has_lemmas(language: str | None) -> bool:
    """Whether there is a dictionary for `language`. Without one, a word is its own lemma."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return _SIMPLEMMA_CODES.get(language or "", language) in SUPPORTED_LANGUAGES


@lru_cache(1 << 17)
def lemma(word: str, language: str | None) -> str:
    """The lemma of the token `word`, whatever its apostrophe and its place in the sentence.

    The first call for a language loads its dictionary, which can take seconds.
    """
    word = spelling(word)
    if not (word and language and has_lemmas(language)):
        return word
    from simplemma import lemmatize

    if language != "de":
        word = word.lower()
    # Unpacked, a dictionary takes up to 450 MB, and one comment is enough to load it.
    return lemmatize(word, _SIMPLEMMA_CODES.get(language, language), low_memory=True) or word
