"""New words: from when a use is certain, which spellings are one word, and what is known."""

import pytest

import flux
from flux.errors import UsageError
from tests.flux.export.corpora import comment, corpus_of, post

OTHER = "https://other.example/"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    remarks = (
        comment(1, "Zoomen Homeoffice Fahrrad", date="2021-01-01", author="Cy"),
        comment(2, "Nirgendwort home-office", date=None, author="Di"),
    )
    posts = [
        post(1, "der E-Mail", date="2012-01-01", modified="2013-05-05"),
        post(2, "Plogging Zoomen", date="2012-03-01", modified="2023-03-01", comments=remarks),
        post(3, "Plogging email Home-Office Home-Office", date="2022-02-01", blog=OTHER),
        post(4, "Zweifelwort Plogging", date="2011-04-01", doubts=("date",)),
        post(5, "Jahreswort Sommerwort", date="2020"),
        post(6, "Sommerwort Planwort", date="2020-07-01", modified="2019-01-01"),
        post(7, "Monatswort", date="2020-05"),
        post(8, "Änderwort", date=None, modified="2021-06-06"),
        post(9, "Märzwort", date="2020", modified="2020-03-03"),
        post(10, "Kaixo", date="2021-01-01", language="eu"),
    ]
    return corpus_of(tmp_path_factory.mktemp("new"), posts)


def dates(rows):
    return {row["word"]: (row["first_date"], row["first_possible"]) for row in rows}


def test_a_use_is_certain_from_the_last_change_of_its_text(corpus):
    assert dates(flux.find_new_words(corpus, "2020-06")) == {
        "Plogging": ("2022-02-01", "2011-04-01"),
        "Zoomen": ("2021-01-01", "2012-03-01"),  # a comment does not change with its post
        "Home-Office": ("2021-01-01", "2021-01-01"),
        "Fahrrad": ("2021-01-01", "2021-01-01"),
        "Jahreswort": ("2020", "2020"),
        "Sommerwort": ("2020-07-01", "2020"),
        "Planwort": ("2020-07-01", "2020-07-01"),
        "Änderwort": ("2021-06-06", "2021-06-06"),
        "Kaixo": ("2021-01-01", "2021-01-01"),
    }
    assert "Monatswort" in dates(flux.find_new_words(corpus, "2020-05-31"))
    assert "Jahreswort" not in dates(flux.find_new_words(corpus, 2021))


def test_doubtful_takes_every_text_to_be_from_its_date(corpus):
    found = dates(flux.find_new_words(corpus, 2011, doubtful=True))
    assert found["Plogging"] == found["Zweifelwort"] == ("2011-04-01", "2011-04-01")
    assert found["Zoomen"][0] == "2012-03-01"


@pytest.mark.parametrize("doubtful", [False, True])
def test_a_row_opens_all_its_spellings_with_its_first_use_first(corpus, doubtful):
    rows = flux.find_new_words(corpus, 2010, doubtful=doubtful)
    assert (rows[0]["spellings"], rows[0]["writers"]) == ("Home-Office homeoffice", 3)
    for row in rows:
        hits = list(flux.search_corpus(corpus, **rows.search_for(row)))
        assert (len(hits), hits[0].url) == (row["hits"], row["url"])


def test_words_of_few_writers_and_of_the_dictionary_can_be_left_out(corpus):
    listed = {row["word"]: row["in_dictionary"] for row in flux.find_new_words(corpus, 2021)}
    assert (listed["Fahrrad"], listed["Plogging"], listed["Kaixo"]) == ("true", "false", "")
    unknown = flux.find_new_words(corpus, 2021, unknown=True)
    assert set(dates(unknown)) == {word for word in listed if listed[word] != "true"}
    assert list(dates(flux.find_new_words(corpus, 2021, min_writers=3))) == ["Home-Office"]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("HOMEOFFICE\nänder-wort\n", "utf-8"),
        ("hits;word\r\n3;Home‑Office\r\n1;A\u0308nderwort\r\n", "utf-16"),
        ("2\nHomeoffice/S\nÄnderwort/EPS\n", "cp1252"),
    ],
)
def test_known_words_are_left_out(corpus, tmp_path, content, encoding):
    (file := tmp_path / "known.txt").write_bytes(content.encode(encoding))
    every, rest = (dates(flux.find_new_words(corpus, 2021, known=each)) for each in ([], file))
    assert every.keys() - rest.keys() == {"Home-Office", "Änderwort"}


def test_a_list_that_is_missing_or_empty_is_refused(corpus, tmp_path):
    with pytest.raises(UsageError, match="does not exist"):
        flux.find_new_words(corpus, 2021, known=tmp_path / "known.txt")
    (tmp_path / "known.txt").touch()
    with pytest.raises(UsageError, match="no words"):
        flux.find_new_words(corpus, 2021, known=tmp_path / "known.txt")
