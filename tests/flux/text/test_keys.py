import pytest

from flux.text.keys import name_key, spelling, without_diacritics, word_key


@pytest.mark.parametrize(
    "forms",
    ["don't don’t donʼt don´t don`t", "été e\u0301te\u0301", "e-mail e‑mail", "❤ ❤️", "ab a\u00adb"],
)
def test_forms_of_one_spelling(forms):
    assert set(map(spelling, forms.split())) == {forms.split()[0]}


@pytest.mark.parametrize(
    "forms",
    [
        "δρόμος ΔΡΌΜΟΣ",
        "L’Été l'e\u0301té",
        "İzmir izmir İZMİR",
        "Işık ışık",
        "Straße STRAẞE",
        "și şi",
    ],
)
def test_forms_of_one_word(forms):
    assert len(set(map(word_key, forms.split()))) == 1
    assert len(set(map(spelling, forms.split()))) > 1


@pytest.mark.parametrize("words", ["Maße Masse", "sık sik", "ou où"])
def test_different_words(words):
    assert len(set(map(word_key, words.split()))) == 2


def test_names_ignore_the_amount_of_space():
    assert name_key(" Anne\u00a0 O’Brien") == name_key("anne o'brien")


def test_diacritics_go_and_hangul_stays_composed():
    assert [without_diacritics(word) for word in ("Über", "학교", "ø", "ёж")] == [
        "Uber", "학교", "ø", "еж",
    ]  # fmt: skip
