import pytest

from extract.lists.rest import embedded_names, read_items, read_post


@pytest.mark.parametrize(
    ("utc", "date"),
    [
        ("2014-05-03T04:30:00", "2014-05-03T10:00:00+05:30"),
        ("2014-05-03T17:00:00", "2014-05-03T10:00:00-07:00"),
        ("2019-01-01T00:00:00", "2014-05-03T10:00:00"),  # left over from an import
        (None, "2014-05-03T10:00:00"),
    ],
)
def test_the_offset_is_the_difference_from_utc_if_that_can_be_one(utc, date):
    assert read_post({"id": 1, "date": "2014-05-03T10:00:00", "date_gmt": utc}).post.date == date


@pytest.mark.parametrize(
    "content",
    [
        b'{"code": "rest_no_route"}',
        b'<html><script>x = [{"id": 1}]</script>',
        b"[1]",
        b'[{"id": 1',
        b"",
    ],
)
def test_what_holds_no_records_is_not_taken_for_an_empty_list(content):
    assert read_items(content) is None


def test_fields_of_the_wrong_type_are_absent():
    record = read_post({"id": "7", "title": None, "content": [], "author": {}, "tags": ["3", None]})
    assert (record.post.post_id, record.post.title, record.post.text) == (7, None, "")
    assert record.ids == {"author": [], "categories": [], "tags": [3]}


def test_embedded_names_are_read_and_embedded_errors_are_not():
    terms = [[{"id": 2, "name": "Q&amp;A", "taxonomy": "category"}], {"code": "rest_forbidden"}]
    item = {"_embedded": {"author": [{"code": "rest_user_cannot_view"}], "wp:term": terms}}
    assert list(embedded_names(item)) == [("categories", 2, "Q&A")]


@pytest.mark.parametrize(
    ("title", "slug", "is_real"),
    [
        ("Untitled", "17", False),
        ("Ohne Titel", "17-2", False),
        ("Untitled", "untitled-2", True),
        ("Sin título", "sin-titulo", True),
        ("Bez tytułu", "bez-tytulu", True),
        ("無題", "%e7%84%a1%e9%a1%8c", True),
        ("Untitled Goose Game", "17", True),
        ("Untitled", None, True),
    ],
)
def test_a_themes_word_for_no_title_is_no_title(title, slug, is_real):
    post = read_post({"id": 17, "slug": slug, "title": {"rendered": title}}).post
    assert post.title == (title if is_real else None)
