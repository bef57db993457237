"""Themes that no rule knows. Four posts teach, and a fifth shows what was learnt."""

import pickle
from datetime import UTC, datetime

import pytest

from extract.habits import NO_HABITS, Habits
from extract.lists.syndication import FeedEntry, read_feed
from extract.markup.document import Document
from extract.model import Post
from flux.posts.feed import with_feed
from flux.posts.learn.habits import learn_habits
from flux.posts.learn.sample import SamplePage, Truth
from tests.extract.pages import page

NAMES = ["Ann Lee", "Bo Kim", "Ann Lee", "Cy Roe", "Di Fox"]
TITLES = ["Swans", "The ferry", "Plums and salt", "A long argument", "Night train"]


def post_page(n, truth=None, **parts):
    values = {"n": n + 1, "name": NAMES[n], "title": TITLES[n], "day": 11 + n}
    parts = {"title": "{title}", "title_tag": "{title}", "meta": "", "comments": "", **parts}
    markup = page(**{name: part.format(**values) for name, part in parts.items()})
    document = Document(markup.replace("-7", f"-{n + 1}").encode())
    return SamplePage(document, f"https://river.example/p{n}/", truth or Truth())


def told(n):
    terms = (f"Topic {n + 1}", f"key {n + 1}")
    return Truth(TITLES[n], NAMES[n], f"2014-05-{11 + n}T12:00:00+00:00", terms)


def fifth(truth=lambda n: None, **parts):
    """The fifth post alone, and with what the others teach."""
    habits = learn_habits([post_page(n, truth(n), **parts) for n in range(4)])
    assert pickle.loads(pickle.dumps(habits)) == habits
    return post_page(4, **parts).read(NO_HABITS), post_page(4, **parts).read(habits)


TERMS = (
    '<div class="ablage"><a href="/thema/{n}/">Topic {n}</a><a href="/wort/{n}/">key {n}</a></div>'
)


@pytest.mark.parametrize(
    ("field", "parts", "right"),
    [
        ("author", {"terms": '<p class="wer">{name}</p>'}, "Di Fox"),
        ("author", {"terms": '<p class="wer">Imeandikwa na {name} tarehe {day}</p>'}, "Di Fox"),
        ("date", {"terms": "<i>Tell</i>" * 30 + '<p class="w">May {day}, 2014</p>'}, "2014-05-15"),
        ("title", {"title": "No. {n}", "title_tag": "", "terms": "<u>{title}</u>"}, "Night train"),
        ("categories", {"terms": TERMS}, ("Topic 5",)),
        ("tags", {"terms": TERMS}, ("key 5",)),
    ],
)
def test_a_feed_teaches_where_a_field_stands(field, parts, right):
    alone, taught = fifth(told, **parts)
    assert getattr(alone, field) != right
    assert (getattr(taught, field), taught.rules[field]) == (right, "learnt")


def test_the_owners_name_in_the_margin_teaches_nothing():
    _, taught = fifth(lambda n: Truth(author="Ann Lee"), after='<p class="ich">Ann Lee</p>')
    assert taught.author is None


@pytest.mark.parametrize(
    ("field", "parts", "right"),
    [
        (
            "date",
            {"meta": '<b class="date">June 1, 2020</b><small>May {day}, 2014</small>'},
            "2014-05-15",
        ),
        (
            "author",
            {"head": '<meta name="author" content="Al Owner">', "meta": "<i>By {name}</i>"},
            "Di Fox",
        ),
    ],
)
def test_a_value_that_every_page_shows_is_the_themes(field, parts, right):
    alone, taught = fifth(**parts)
    assert getattr(alone, field) != right == getattr(taught, field)


def test_one_person_may_write_every_post():
    assert fifth(meta='<a rel="author">Ann Lee</a>')[1].author == "Ann Lee"


@pytest.mark.parametrize(
    ("shown", "true", "order"),
    [
        ("25/03/2014", None, "day-first"),
        ("03/25/2014", None, "month-first"),
        ("03/05/2014", "2014-05-03T12:00:00+00:00", "day-first"),
        ("03/05/2014", None, ""),
    ],
)
def test_the_order_of_day_and_month(shown, true, order):
    sample = [post_page(0, Truth(date=true), meta=f'<b class="date">{shown}</b>')]
    assert learn_habits(sample).order == order


@pytest.mark.parametrize(
    ("shown", "true"),
    [
        ('<time datetime="2014-05-11T05:00:00-06:00"></time>', None),
        ('<b class="date">May 11, 2014 at 6:00 am</b>', "2014-05-11T12:00:00+00:00"),
    ],
)
def test_the_time_zone(shown, true):
    habits = learn_habits([post_page(0, Truth(date=true), meta=shown)])
    head = '<meta property="article:published_time" content="2014-05-03T01:00:00Z">'
    post = post_page(4, head=head).read(habits)
    assert (post.date, post.doubts) == ("2014-05-02T19:00:00-06:00", ())


def test_summer_time():
    habits = Habits(offsets=((1, 60), (7, 120)))
    assert habits.local_time("2014-06-30T22:30:00+00:00") == "2014-07-01T00:30:00+02:00"
    assert habits.local_time("2014-12-30T22:30:00+00:00") == "2014-12-30T23:30:00+01:00"


def test_single_comments_together_show_their_template():
    comment = '<li id="comment-1{n}"><cite>{name} anasema</cite><p>On {title}.</p><p>Jibu</p></li>'
    (alone,), (taught,) = (post.comments for post in fifth(comments=comment))
    assert (alone.author, alone.text) == ("Di Fox anasema", "On Night train.\n\nJibu")
    assert (taught.author, taught.text) == ("Di Fox", "On Night train.")


@pytest.mark.parametrize(
    ("on_page", "merged"),
    [
        (Post(date="2014-05"), ("2014-05-02T18:00:00-07:00", "Ann", ())),
        (Post(date="2014-05-02", author="Ann", doubts=("author",)), ("2014-05-02", "Ann", ())),
        (Post(date="2014-05-02", author="Bo", doubts=("author",)), ("2014-05-02", "Ann", ())),
        (Post(date="2014-05-09", author="Bo"), ("2014-05-09", "Bo", ("author", "date"))),
    ],
)
def test_a_feed_fills_gaps_and_settles_or_raises_doubts(on_page, merged):
    published = datetime(2014, 5, 3, 1, tzinfo=UTC)
    entry = FeedEntry(
        url="", author="Ann", published=published, updated=None, markup=None, comments=None
    )
    post = with_feed(on_page, entry, Habits(offsets=((1, -420),)))
    assert (post.date, post.author, post.doubts) == merged
    assert "date" in with_feed(Post(), entry, NO_HABITS).doubts  # near midnight, in no known zone


@pytest.mark.parametrize(
    ("zone", "offset"), [("CEST", ""), ("", ""), ("GMT", "+00:00"), ("EDT", "-04:00")]
)
def test_a_feeds_unknown_zone_is_not_utc(zone, offset):
    item = f"<item><link>/a/</link><pubDate>Sat, 03 May 2014 10:00:00 {zone}</pubDate></item>"
    (entry,) = read_feed(f"<rss>{item}</rss>".encode())
    assert with_feed(Post(), entry, NO_HABITS).date == f"2014-05-03T10:00:00{offset}"
