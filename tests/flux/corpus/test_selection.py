import pytest

from flux import define_subcorpus, list_subcorpora
from flux.corpus.texts.selection import Selection
from flux.errors import UsageError
from tests.flux.export.corpora import corpus_of

DATES = ["2013-12-31T23:59+01:00", "2014", "2014-02", "2014-02-28T23:00", "2014-03-01", None]


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        (None, None, DATES),
        (2014, "2014", DATES[1:5]),
        ("2014-01-01", "2014-12", DATES[1:5]),
        ("2014-02", None, DATES[2:5]),
        (None, "2014-02", [DATES[0], *DATES[2:4]]),
        ("2014-02-28", "2014-02-28", [DATES[3]]),
    ],
)
def test_a_date_must_lie_wholly_between_both_ends(since, until, expected):
    selection = Selection(since=since, until=until)
    assert [date for date in DATES if selection.has_date(date)] == expected


@pytest.mark.parametrize("text", ["", "-", "14", "2014-13", "2014-02-30", "2010-2014", "2014,2015"])
def test_a_bad_date_is_refused(text):
    with pytest.raises(UsageError, match="no date like"):
        Selection(since=text)


def test_a_period_cannot_end_before_it_begins():
    with pytest.raises(UsageError, match="--since 2015 is later than --until 2014-05"):
        Selection(since=2015, until="2014-05")


def test_one_text_serves_for_a_tuple_as_in_settings():
    assert Selection(blog="a.example", lang="de-AT") == Selection(blog=["a.example"], lang=("de",))


def test_an_emptied_subcorpus_does_not_pass_for_the_whole_corpus(tmp_path):
    define_subcorpus(corpus_of(tmp_path, []), "all", Selection())
    assert list_subcorpora(tmp_path) == {"all": Selection()}
    (tmp_path / "subcorpora/all.toml").write_text("")
    with pytest.raises(UsageError, match="is empty"):
        list_subcorpora(tmp_path)
