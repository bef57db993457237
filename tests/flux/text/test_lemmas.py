import pytest

from flux.text.lemma_corrections import _CORRECTIONS, corrections
from flux.text.lemmas import has_lemmas, lemma


@pytest.mark.parametrize(
    ("language", "expected", "forms"),
    [
        ("en", "go", "goes Went GONE gone going"),
        ("en", "play", "playing Played"),
        ("en", "hope", "hoping hoped"),
        ("en", "not", "n't n’t N´T"),
        ("en", "km", "km Km"),
        ("en", ":D", ":D"),
        ("en", "1990s", "1990s"),
        ("fr", "le", "l' L’ La les"),
        ("fr", "tu", "Tu tu -tu"),
        ("fr", "je", "Je j’ -je"),
        ("fr", "composer", "composé Composées compose\u0301"),
        ("fr", "marché", "marchés"),
        ("fr", "Paris", "Paris"),
        ("de", "gehen", "Gehen ging Ging GEHT gegangen"),
        ("de", "freuen", "gefreut freute"),
        ("de", "Haus", "Häuser HÄUSER"),
        ("de", "Leben", "Leben"),
        ("de", "Gründerzeithaus", "Gründerzeithäusern"),
        ("it", "ritorno", "ritorno ritorni"),
        ("nl", "opnemen", "opgenomen"),
        ("tr", "ışık", "Işıklar ışıklar"),
        ("en", "AI", "AI"),
        ("en", "US", "US"),
        ("xh", "molo", "Molo molo"),
        (None, "don't", "Don’t"),
    ],
)
def test_forms_of_one_lemma(language, expected, forms):
    assert {lemma(form, language) for form in forms.split()} == {expected}


def test_the_capital_of_an_unknown_word_does_not_matter():
    assert lemma("Plogging", "fr") == lemma("plogging", "fr") == "plogging"


def test_which_languages_have_a_dictionary():
    assert [has_lemmas(code) for code in ("no", "hr", "zh", None)] == [True, True, False, False]


def test_every_correction_can_be_reached():
    assert all(form == form.lower() for code in _CORRECTIONS for form in corrections(code))
