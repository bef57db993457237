import re

import pytest

from extract.model import Comment, Node
from tests.extract.pages import comment, page, read


def comments(markup, **options):
    return read(page(comments=markup, **options)).comments


def test_a_comment():
    body = (Node("p", ("REMARK 4: I tried this.",)), Node("p", ("It worked.",)))
    date = "2015-06-07T08:00:00+00:00"
    assert comments(comment(4)) == (Comment(id=4, author="Reader 4", date=date, body=body),)


def test_threads_by_nesting():
    found = comments(comment(1, comment(2, comment(5)) + comment(3)) + comment(4))
    assert [(c.id, c.parent) for c in found] == [(1, None), (2, 1), (5, 2), (3, 1), (4, None)]
    assert all(c.text.count("REMARK") == 1 for c in found)


def test_threads_by_depth_class():
    flat = "".join(comment(n, classes=f"depth-{d}") for n, d in enumerate((1, 2, 3, 2, 1), 1))
    assert [c.parent for c in comments(flat)] == [None, 1, 2, 1, None]


@pytest.mark.parametrize(
    "markup",
    [
        '<li id="comment-4"><div id="div-comment-4" class="comment-body">'
        '<div class="comment-author"><cite class="fn">Bo</cite> <span>sagt:</span></div>'
        '<div class="comment-meta"><a href="#comment-4">7. Juni 2015 um 20:05 Uhr</a></div>'
        '<p>Since 1 May 2001.</p><div class="reply">Antworten</div></div></li>',
        '<li id="comment-4"><cite><a href="/">Bo</a> Says:</cite><small class="commentmetadata">'
        '<a href="#comment-4">June 7th, 2015 at 8:05 pm</a></small><p>Since 1 May 2001.</p></li>',
        '<dt id="comment-4"><span class="comment_author">Bo</span> '
        '<span class="comment_time">7 juin 2015 à 20:05</span></dt><dd>Since 1 May 2001.</dd>',
        '<li id="comment-4"><div class="wp-block-comment-author-name">Bo</div>'
        '<time datetime="2015-06-07T20:05">x</time>'
        '<div class="wp-block-comment-content"><p>Since 1 May 2001.</p></div></li>',
    ],
    ids=["xhtml", "kubrick", "definition-list", "blocks"],
)
def test_markup_of_every_age(markup):
    (found,) = comments(markup)
    assert (found.id, found.author, found.date) == (4, "Bo", "2015-06-07T20:05")
    assert found.text == "Since 1 May 2001."


def test_wpdiscuz():
    markup = "".join(
        f'<div id="wpd-comm-{n}_{parent}" class="wpd-comment"><div id="comment-{n}">'
        f'<div class="wpd-comment-author">Bo</div><div class="wpd-comment-text">Yes {n}</div>'
        '<div class="wpd-comment-date" title="June 7, 2015 8:05 pm">5 years ago</div></div></div>'
        for n, parent in ((4, 0), (9, 4))
    )
    assert [(c.id, c.parent, c.author, c.date, c.text) for c in comments(markup)] == [
        (4, None, "Bo", "2015-06-07T20:05", "Yes 4"),
        (9, 4, "Bo", "2015-06-07T20:05", "Yes 9"),
    ]


def test_a_date_in_the_text_or_a_relative_one_is_no_date():
    markup = '<li id="comment-4"><cite>Bo</cite><small>2 days ago</small><p>On 1 May 2001.</p></li>'
    assert comments(markup)[0].date is None


def test_pingbacks_are_marked():
    short = '<li id="comment-5" class="trackback">Trackback: <a href="/x">Other blog</a></li>'
    found = comments(comment(4, classes="pingback") + short + comment(6))
    assert [(c.type, c.author) for c in found] == [
        ("pingback", "Reader 4"), ("pingback", "Other blog"), ("comment", "Reader 6"),
    ]  # fmt: skip


def test_comments_without_ids_are_numbered_by_their_reply_links():
    markup = re.sub(r'id="comment-\d"|\?replytocom=6', "", comment(4, comment(5)) + comment(6))
    assert [(c.id, c.parent, c.author) for c in comments(markup)] == [
        (4, None, "Reader 4"), (5, 4, "Reader 5"), (None, None, "Reader 6"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="comment {parity} depth-1">{byline}{text}</div>',
        '<div class="comment">{byline}{text}</div>',
        '<a id="comment-{n}"></a><div class="comment">{byline}{text}</div>',
        '<div class="comment depth-1"><i></i><div id="comment-{n}">{byline}</div>{text}</div>',
        '<li id="comment-{n}"><div class="comment-content">{byline}{text}{reply}</div></li>',
        '<li id="comment-{n}"><div class="comment-meta">{byline}{text}</div></li>',
        '<li id="comment-{n}"><div class="comment-text"></div>{byline}{text}</li>',
        '<li id="comment-{n}"><div>#{n}</div>{byline}{text}<div>|</div></li>',
    ],
    ids=[
        "depth-class", "bare-class", "empty-anchor", "id-on-byline", "byline-in-text-box",
        "text-in-byline-box", "empty-text-box", "scraps",
    ],
)  # fmt: skip
def test_markup_that_themes_make_up(markup):
    markup = "".join(
        markup.format(
            n=n,
            parity=("even", "odd")[n % 2],
            byline=f'<cite>Bo</cite> <a href="#comment-{n}">June 7, 2015</a>',
            text=f"<p>Yes, {n} times.</p>",
            reply='<a class="comment-reply-link" href="#respond">Reply</a>',
        )
        for n in (1, 2, 3)
    )
    post = read(page(comments=markup).replace(' class="comment-list"', ""))
    assert [(c.id, c.author, c.date, c.text) for c in post.comments] == [
        (n, "Bo", "2015-06-07", f"Yes, {n} times.") for n in (1, 2, 3)
    ]


def test_a_bold_word_stays_in_a_comment_without_a_name():
    markup = '<li id="comment-4"><div class="comment-text"><p>It is <b>so</b> good.</p></div></li>'
    assert comments(markup)[0].text == "It is so good."


@pytest.mark.parametrize(
    ("others", "date"),
    [
        (["03/25/2014"], "2014-03-05"),
        (["25/03/2014"], "2014-05-03"),
        (["25/03/2014", "03/25/2014"], None),
        (["04/04/2014"], None),
    ],
)
def test_other_comments_settle_the_order_of_day_and_month(others, date):
    markup = "".join(
        f'<li id="comment-{n}"><cite>Bo</cite><small>{day}</small><p>Yes.</p></li>'
        for n, day in enumerate(["03/05/2014", *others], 1)
    )
    assert comments(markup)[0].date == date


def test_the_comments_area_may_be_called_the_latest_comments():
    widget = f'<div class="widget_recentcomments"><ol id="comments">{comment(9)}</ol></div>'
    area = '<div id="comments">'
    markup = page(after=widget).replace(area, f'<div class="last-comments">{area}')
    assert [c.id for c in read(markup).comments] == [1, 2, 3]


def test_copies_and_comments_on_other_posts_are_neither_comments_nor_text():
    extra = f'<ol>{comment(1)}</ol><ul><li class="wp-block-post post-9"><ol>{comment(8)}</ol></ul>'
    post = read(page(extra, after=f'<ul id="recentcomments">{comment(9)}</ul>'))
    assert [c.id for c in post.comments] == [1, 2, 3]
    assert "REMARK" not in post.text


@pytest.mark.parametrize(
    ("heading", "count"),
    [
        ("19 thoughts on “10 tips”", 19),
        ("One response to “10 tips”", 1),
        ("1.204 Kommentare", 1204),
        ("Keine Kommentare", 0),
        ("19件のコメント", 19),
        ("Comments on “10 tips”", None),
    ],
)
def test_the_stated_number(heading, count):
    assert read(page(after=f'<h2 class="comments-title">{heading}</h2>')).comments_stated == count
