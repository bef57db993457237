"""Themes of the early years: one box for heading, date and text, and comments with odd dates."""

import pytest

from extract.habits import NO_HABITS
from extract.markup.document import Document
from flux.posts.learn.habits import learn_habits
from flux.posts.learn.sample import SamplePage, Truth
from tests.extract.pages import ENGLISH, URL, bare, page, read

FILED = 'Filed under <a href="/category/travel/" rel="category tag">Travel</a>'
ABOUT = f"<p>About me. {ENGLISH} {ENGLISH}</p>"
FORM = '<form><input name="comment_post_ID" value="7"></form>'
TEXT = f"<p>{ENGLISH}</p><p>{ENGLISH}</p>"


def early(post, beside="", title="A walk"):
    head = f"<title>River Notes - {title}</title>"
    logo = '<h1><a href="https://river.example/">River Notes</a></h1>'
    return bare(f'{logo}<div id="left">{post}</div>{FORM}{beside}', head)


@pytest.mark.parametrize(
    "post",
    [
        f"<h2>A walk <em>May 3, 2014</em></h2><em class='x'>{FILED}</em>{TEXT}",
        f"<h2>A walk</h2><p class='info'>May 3, 2014</p>{TEXT}<p>{FILED}</p>",
        f"<h1 class='d'>May 3, 2014</h1><h2><a href='{URL}'>A walk</a></h2>{TEXT}",
        f"<h2>A walk</h2><p>Posted on May 3, 2014</p>{TEXT}<p id='f'><a href='{URL}'>#</a></p>",
    ],
)
def test_the_lines_around_a_text_are_left_out(post):
    found = read(early(post))
    assert (found.title, found.text) == ("A walk", f"{ENGLISH}\n\n{ENGLISH}")


@pytest.mark.parametrize(
    "line", ["May 3, 2014", 'More in <a href="/category/travel/">Travel</a>', "Love, Anna"]
)
def test_the_authors_own_first_and_last_lines_stay(line):
    text = read(early(f"<h2>A walk</h2><p>{line}</p>{TEXT}<p>{line}</p>")).text.split("\n\n")
    assert len(text) == 4
    assert text[0] == text[-1]


@pytest.mark.parametrize("text", ["Snowed in.", ""])
def test_a_short_post_does_not_take_the_sidebar(text):
    post = read(early(f"<h2>A walk</h2><p>{text}</p>", f'<div id="sidebar">{ABOUT * 20}</div>'))
    assert post.text == text


def test_a_guessed_text_is_doubted():
    assert "text" in read(early(f"<h2>A walk</h2>{TEXT}")).doubts
    assert "text" not in read(page()).doubts


@pytest.mark.parametrize("text", ["Snowed in.", ""])
def test_long_posts_teach_where_a_short_one_stands(text):
    def sample(n, text):
        post = f"<h2>Day {n}</h2><p>May {n}, 2014</p>{text}<div class='n'>{n} views</div>"
        markup = early(post, f'<div id="right">{ABOUT}</div>', f"Day {n}").replace('"7"', f'"{n}"')
        return SamplePage(Document(markup.encode()), f"https://river.example/p{n}/", Truth())

    habits = learn_habits([sample(n, f"<p>No. {n}. {ENGLISH}</p>" * 8) for n in range(1, 5)])
    short = sample(9, f"<p>{text}</p>")
    assert "About me" in short.read(NO_HABITS).text
    assert (short.read(habits).text, "text" in short.read(habits).doubts) == (text, False)


def thread(*bylines):
    comments = (
        f'<li id="comment-{n}"><cite>Reader</cite><span class="x">{line}</span><p>Nice.</p></li>'
        for n, line in enumerate(bylines, 1)
    )
    return read(page(comments="".join(comments)))


@pytest.mark.parametrize(
    ("line", "date"),
    [
        ("3 Jun 14 at 1:10 am", "2014-06-03T01:10"),
        ("Jun 3, '14", "2014-06-03"),
        ("3-Jun-14", "2014-06-03"),
        ("6/23/14", "2014-06-23"),
        ("Posted at 08:24h, 07 May", "2014-05-07"),
        ("May 7 at 7:38 pm", "2014-05-07T19:38"),
        ("7 May 10:15", "2014-05-07T10:15"),
        ("7 May, 10 am", "2014-05-07"),
    ],
)
def test_a_comment_without_a_full_year_is_dated(line, date):
    post = thread(line)
    assert ([(c.date, c.text) for c in post.comments], post.doubts) == ([(date, "Nice.")], ())


def test_a_year_that_is_inferred_long_after_the_post_is_doubted():
    post = thread("7 May", "2 January", "9 May")
    assert [c.date for c in post.comments] == ["2014-05-07", "2015-01-02", "2015-05-09"]
    assert post.doubts == ("comments",)


def test_undated_comments_are_doubted():
    post = thread("3 years ago", "3 years ago")
    assert ([c.date for c in post.comments], post.doubts) == ([None, None], ("comments",))


def test_a_date_in_a_comments_text_is_not_its_date():
    post = read(page(comments='<li id="comment-1"><cite>Bo</cite><p>See <b>7 May</b>.</p></li>'))
    assert post.comments[0].date is None


def test_the_shown_time_outranks_one_without_a_zone():
    line = '<time datetime="2014-06-03 21:10:00">June 3, 2014 at 2:10 pm</time>'
    assert thread(line).comments[0].date == "2014-06-03T14:10"


@pytest.mark.parametrize(
    "markup",
    [
        '<dl><dt id="comment-1"># Bo Kim - May 4, 2014</dt><dd><p>Nice.</p></dd></dl>',
        '<li id="comment-1">Bo Kim on May 4, 2014<p>Nice.</p></li>',
    ],
)
def test_a_byline_without_any_element(markup):
    (comment,) = read(page(comments=markup)).comments
    assert (comment.author, comment.date, comment.text) == ("Bo Kim", "2014-05-04", "Nice.")


LINK = '<a href="https://burrow.example/hedges/" rel="external nofollow">Hedges</a>'


@pytest.mark.parametrize(
    "pings",
    [
        f'<ol><li id="comment-9">{LINK}</li></ol>',
        f'<ol><li id="comment-9">Pingback: {LINK}</li></ol>',
        f'<h3>2 Trackbacks</h3><ol><li id="comment-9">{LINK}<p>A word.</p></li></ol>',
        f'<ol><li class="post pingback"><p>Pingback: {LINK}</p></li></ol>',
        f'<ol class="pinglist"><li>{LINK}</li></ol>',
    ],
)
def test_pingbacks_in_a_plain_list(pings):
    comments = read(page(after=pings)).comments
    assert [c.type for c in comments] == ["comment"] * 3 + ["pingback"]
    assert comments[-1].author == "Hedges"


@pytest.mark.parametrize("place", ["tag/river/", "2014/05/", "?s=walk", "search/walk/"])
def test_a_listing_of_one_post_is_no_post(place):
    post = f'<div class="post" id="post-7"><h2><a rel="bookmark" href="{URL}">A walk</a></h2>{TEXT}'
    assert read(bare(post), f"https://river.example/{place}").drop == "not_a_post"
    assert read(bare(post)).drop is None


def test_the_stated_publication_outranks_a_themes_classes():
    meta = (
        'Updated on <time class="entry-date published" itemprop="dateModified" '
        'datetime="2020-03-17">March 17, 2020</time><time class="updated" '
        'itemprop="datePublished" datetime="2014-05-03">May 3, 2014</time>'
    )
    post = read(page(meta=meta), "https://river.example/a-walk/")
    assert (post.date, post.modified) == ("2014-05-03", "2020-03-17")
