import pytest

from flux.text.search_terms import dots_agree, placed_terms, terms
from flux.text.words import tokens


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("IŞIK İyi", "ışık iyi"),
        ("ฉัน\u200bชอบ", "ฉันชอบ"),
        ("п\u02bcять", "п'ять"),
        ("\u0643تاب خ\u064aل\u064a ٤", "\u06a9تاب خ\u06ccل\u06cc ۴"),
        ("ארה״ב\u200f", 'ארה"ב'),
        ("ＷｏｒｄＰｒｅｓｓ６", "wordpress6"),
        ("Știință", "ştiinţă"),
    ],
)
def test_spellings_of_the_same_letters_are_the_same_terms(text, query):
    assert terms(text) == terms(query)
    assert [terms(text[start:end]) for _, start, end in placed_terms(text)] == [
        [term] for term in terms(query)
    ]


def test_turkish_small_letters_differ_and_share_a_capital():
    assert [dots_agree("sık", found) for found in ("sık", "SIK", "sik", "SİK")] == [
        True, True, False, False,
    ]  # fmt: skip


def test_texts_are_compared_by_whole_words_with_their_marks():
    assert tokens("ฉันชอบกินข้าว مُحَمَّد 北京 IŞIK") == [
        "ฉัน", "ชอบ", "กิน", "ข้าว", "مُحَمَّد", "北", "京", *tokens("ışık"),
    ]  # fmt: skip


def test_a_flag_is_one_term():
    assert terms("🇩🇪🇸🇪 🇪🇸") == ["🇩🇪", "🇸🇪", "🇪🇸"]
