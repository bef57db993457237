"""Writers, roles, replies and newcomers, in queries and in exports."""

import random
from dataclasses import replace

import pytest

import flux
from extract.model import Drop
from extract.replies import with_replies
from flux.clean.verdicts import select
from flux.corpus import catalogue
from flux.corpus.texts.text import THREAD_COLUMNS, flat
from flux.corpus.texts.threads import minutes_between
from flux.errors import UsageError
from flux.pipeline import finishing
from flux.search.corpus_index import open_index
from flux.text.keys import name_key
from tei.validate import validate
from tests.flux.corpus.stored import store
from tests.flux.export.corpora import GARDEN, RIVER, comment, corpus_of, exported, post, records

DAY = "2014-05-03"


def thread(number, author, *comments, **fields):
    fields = {"date": f"{DAY}T10:00"} | fields
    return with_replies(post(number, "Text", author=author, comments=comments, **fields))


def said(number, author, time=None, text="Ja", **fields):
    return comment(number, text, author=author, **{"date": time and f"{DAY}T{time}"} | fields)


def columns(corpus, *names):
    """Each comment's values by its number, once the index is known to agree with the export."""
    rows = records(corpus, split_comments=True)
    with open_index(corpus) as index:
        for name in THREAD_COLUMNS:
            column = index.column(name)
            indexed = [name_key(column.values[code].as_py() or "") for code in column.codes]
            assert indexed == [name_key(flat(row[name])) for row in rows], name
    return {
        int(row["id"].partition("_c")[2]): tuple(row[name] for name in names)
        for row in rows
        if row["kind"] == "comment"
    }


POSTS = [
    thread(
        1,
        "Annegret",
        said(1, "Cyprian", "11:00"),
        said(2, "Bodo", "11:30", parent=1),
        said(3, "Gretel", "11:45", "@Cyprian, @Bodo: ja"),
        said(4, "Anonymous", "12:00", parent=3),
        said(5, "Annegret", "13:00", type="pingback"),
        said(6, "cyprian", None, parent=5),
        said(7, "Dorit", "14:00", parent=99),
    ),
    thread(2, "Bodo", said(8, "Gretel", "10:05", by_author=True), drop=Drop.SHORT),
    thread(3, "Cyprian", said(9, "Bodo", "10:10"), blog=GARDEN, date=DAY),
    thread(4, None, said(10, "Eike", "10:10"), blog="https://unsigned.example/"),
]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return corpus_of(tmp_path_factory.mktemp("threads"), POSTS)


def test_the_columns(corpus):
    assert columns(corpus, *THREAD_COLUMNS) == {
        1: ("Cyprian (fluss.example)", "visitor", "owner", 60, True),
        2: ("Bodo (fluss.example)", "owner", "visitor", 30, False),  # by his dropped post
        3: ("Gretel (fluss.example)", "owner", "visitor", 45, False),  # by the theme's mark
        4: (None, "visitor", "owner", 15, None),
        5: (None, None, None, None, None),
        6: ("cyprian (fluss.example)", "visitor", None, None, False),
        7: ("Dorit (fluss.example)", "visitor", None, None, True),
        9: ("Bodo (garden.example/notes)", "visitor", "owner", None, True),
        10: ("Eike (unsigned.example)", None, "owner", 10, None),
    }


@pytest.mark.parametrize(
    ("where", "numbers"),
    [
        (["role=owner", "reply_to_role=visitor"], [2, 3]),
        (["reply_minutes<30"], [4, 10]),
        (["reply_minutes >= 30", "reply_minutes<=45.5"], [2, 3]),
        (["reply_minutes>45"], [1]),
        (["newcomer=TRUE"], [1, 7, 9]),
        (["writer=bodo"], [2, 9]),
        (["writer=Bodo (fluss.example)"], [2]),
        (["addressees=d0000000000000001_c2"], [3]),
    ],
)
def test_a_filter_selects_the_same_in_a_query_and_an_export(corpus, where, numbers):
    selection = flux.Selection(kind="comment", where=where)
    found = [hit.id for hit in flux.search_corpus(corpus, "ja", selection=selection)]
    assert found == [row["id"] for row in records(corpus, selection=selection)]
    assert sorted(int(each.partition("_c")[2]) for each in found) == numbers


@pytest.mark.parametrize(
    "clause", ["reply_minutes<1h", "reply_minutes=>5", "date>2014", "role=author", "newcomer=yes"]
)
def test_a_filter_that_could_match_nothing_is_refused(clause):
    with pytest.raises(UsageError):
        flux.Selection(where=[clause])


def test_tei_points_to_every_addressee(corpus, tmp_path):
    flux.export_corpus(corpus, "tei", tmp_path / "out", selection=flux.Selection(blog=[RIVER]))
    (file,) = tmp_path.glob("out/*.xml")
    assert f'corresp="#{POSTS[0].id}.c1 #{POSTS[0].id}.c2"' in file.read_text("utf-8")
    assert validate(file.read_bytes()) == []


def test_the_nameless_of_a_blog_count_as_one_writer(corpus):
    with open_index(corpus) as index:
        assert len(set(index.text_numbers("writer"))) == (5 + 1) + 2 + (1 + 1)


@pytest.mark.parametrize(
    ("earlier", "later", "minutes"),
    [
        ("2014-03-30T01:50:00+01:00", "2014-03-30T03:10:00+02:00", 20),
        ("2014-05-03T10:00:40+02:00", "2014-05-03T10:00", 0),
        ("2014-05-03", "2014-05-03T10:00", None),
        ("2014-05-03T10:01", "2014-05-03T10:00", None),
    ],
    ids=["summer time", "one zone", "no time", "reply first"],
)
def test_minutes(earlier, later, minutes):
    assert minutes_between(earlier, later) == minutes


def test_pseudonyms_change_no_role_and_leave_no_name(corpus, tmp_path):
    plain, hidden = (records(corpus, split_comments=True, pseudonymise=p) for p in (False, True))
    for before, after in zip(plain, hidden, strict=True):
        assert all(before[name] == after[name] for name in THREAD_COLUMNS[1:])
        assert (before["writer"] is None) == (after["writer"] is None)
    selection = flux.Selection(where=["writer!=Dorit"])
    for format in ("jsonl", "csv", "vrt", "conllu", "txt", "convokit"):
        flux.export_corpus(
            corpus, format, tmp_path / format, pseudonymise=True, selection=selection
        )
    written = "".join(p.read_text("utf-8") for p in tmp_path.rglob("*") if p.is_file()).lower()
    assert "(fluss.example)" in written
    assert not [name for name in ("annegret", "cyprian", "bodo", "dorit") if name in written]
    assert 'role="visitor"' in exported(corpus, "vrt")


def test_the_columns_follow_changes_to_other_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_LARGEST", 1)
    monkeypatch.setattr(finishing, "extract_and_select", select)
    first = thread(1, "Ann", said(1, "Cy", "11:00"), said(2, "Di", "11:10", parent=1))
    second = thread(2, "Ann", said(3, "Cy", "12:00"), said(4, "Di", "12:30", "@Cy ja"))
    corpus = corpus_of(tmp_path, [first, second], min_words=0, keep_duplicates=True)

    def now():
        return columns(corpus, "role", "reply_to_role", "reply_minutes", "newcomer")

    assert now()[3] == ("visitor", "owner", 120, False)
    store(corpus, [first, second, guest := thread(3, "Cy")])
    assert (now()[3], now()[4]) == (("owner", "owner", 120, False), ("visitor", "owner", 30, False))
    flux.curate_corpus(corpus, "exclude", [guest.id, f"{first.id}_c1"])
    assert now()[3] == ("visitor", "owner", 120, True)
    assert now()[2] == ("visitor", None, None, True)  # and not an answer to the post
    flux.curate_corpus(corpus, "exclude", f"{second.id}_c3")
    assert now()[4] == ("visitor", None, None, False)
    store(corpus, [second])
    assert now()[4] == ("visitor", None, None, True)


def test_an_owner_who_posts_under_a_login_is_known_by_her_full_name(tmp_path):
    names = ["Anna Bérg", "Paul Gold", "Mia White", "Jo Smith", "Jan Smith", "Otto Berg", "Paul"]
    talk = [said(number, name) for number, name in enumerate(names, 1)]
    posts = [thread(n, login) for n, login in enumerate(["goldp", "mbwhite", "jsmith"], 2)]
    found = columns(corpus_of(tmp_path, [thread(1, "anna.berg", *talk), *posts]), "role")
    assert [number for number, (role,) in found.items() if role == "owner"] == [1, 2, 3]


def test_a_first_comment_is_found_by_its_date_or_else_its_number(tmp_path):
    old = thread(1, "Ann", said(9, "Cy", date="2020-01-01"), said(8, "Di"), said(2, "Ed"))
    new = thread(2, "Ann", said(10, "Cy", "11:00"), said(3, "Di"), said(4, "Ed", "11:00"))
    found = columns(corpus_of(tmp_path, [replace(old, date="2010"), new]), "newcomer")
    assert sorted(number for number, (is_new,) in found.items() if is_new) == [2, 3, 10]


def test_the_index_and_the_exports_agree_on_random_threads(tmp_path, monkeypatch):
    monkeypatch.setattr(catalogue, "_LARGEST", 5)
    draw = random.Random(4)
    names = [None, "Anonyme", "Ann", "ann", *(f"Reader {n}" for n in range(12))]

    def random_comment(number):
        return said(
            number,
            draw.choice(names),
            draw.choice([None, "09:00", "11:00", "12:00"]),
            f"@{draw.choice(names)} ja",
            parent=draw.choice([None, None, number - 1, number + 1]),
            type=draw.choice(["comment"] * 5 + ["pingback", "reaction"]),
            by_author=draw.random() < 0.02,
        )

    posts = [
        thread(
            number,
            draw.choice([None, None, None, *names[:5]]),
            *(random_comment(10 * number + n) for n in range(draw.randint(0, 6))),
            blog=f"{RIVER}{number % 12}/",
            drop=draw.choice([None, None, None, Drop.SHORT, Drop.GONE]),
        )
        for number in range(1, 60)
    ]
    found = columns(corpus_of(tmp_path, posts), "role", "newcomer")
    assert {("owner", False), ("visitor", True), ("visitor", False), (None, None)} <= {
        *found.values()
    }


def test_under_a_stock_login_nobody_passes_for_a_visitor(tmp_path):
    posts = [
        thread(1, "Admin", said(1, "Anna", "10:10")),
        thread(
            2,
            "admin",
            said(2, "admin", "10:10"),
            said(3, "Ben", "10:20"),
            blog="https://b.example/",
        ),
    ]
    corpus = corpus_of(tmp_path, posts)
    assert columns(corpus, "role") == {1: (None,), 2: ("owner",), 3: ("visitor",)}


@pytest.mark.parametrize(
    "filters", [{"where": "role=owner"}, {"author": "Anna"}, {"where": "writer=anna"}]
)
def test_an_export_of_some_writers_has_no_other_s_comments(tmp_path, filters):
    corpus = corpus_of(tmp_path / "corpus", [thread(1, "Anna", said(1, "Ben"), said(2, "Anna"))])
    selection = flux.Selection(**filters)
    [record] = records(corpus, selection=selection)
    assert [each["author"] for each in record["comments"]] == ["Anna"]
    flux.export_corpus(corpus, "convokit", tmp_path / "threads", selection=selection)
    assert "Ben" in (tmp_path / "threads" / "speakers.json").read_text()
