import pytest

from flux.text.keys import word_key
from flux.text.query_tokens import always_split, ways_to_cut
from flux.text.tokens import tokenise


@pytest.mark.parametrize(
    ("query", "language", "text"),
    [
        ("don't", "en", "Don’t"),
        ("auto's", "nl", "auto's"),
        ("l'été", "fr", "L’été"),
        ("l'", "fr", "l'été"),
        ("n't", "en", "don't"),
        ("peux-tu", "fr", "peux-tu"),
        ("peux-tu", "en", "peux-tu"),
        ("tu", "fr", "peux-tu"),
        ("dr", "en", "Dr. Li"),
        ("3.", "de", "am 3. Mai"),
        ("3.", "en", "It was 3."),
        ("at&t", "en", "AT&T"),
    ],
)
def test_a_query_is_found_however_a_text_is_cut(query, language, text):
    (cuts,) = ways_to_cut(query)
    found = " ".join(map(word_key, tokenise(text, language)))
    assert any(f" {' '.join(map(word_key, cut))} " in f" {found} " for cut in cuts)


def test_words_that_no_token_can_match():
    assert always_split("don't") == ("do", "n't")
    assert always_split("l'été") == ("l'", "été")
    assert always_split("New York") == ("New", "York")
    assert always_split("auto's", ["en", "nl"]) is None
    assert not any(map(always_split, ["n't", "'s", "l'", "-tu", "e-mail", "3.", "Fig.", ":)", ""]))
