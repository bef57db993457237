import json

import pytest

from extract.redact import Removed, redact
from tests.extract.pages import extract_page

BLOG = "https://a.example/"
COMMENT = Removed.of({f"{BLOG}talk/#comment-2": 7})


def page(comments, head=""):
    return (
        f'<html><head>{head}</head><body class="single single-post postid-7"><article id="post-7" '
        'class="post hentry"><h1 class="entry-title">Talk</h1><div class="entry-content"><p>The '
        f'post.</p></div></article><div id="comments">{comments}</div></body></html>'
    ).encode()


@pytest.mark.parametrize(
    "markup",
    [
        '<li id="comment-{0}" class="comment"><cite>N{0}</cite><p>Word{0}</p></li>',
        '<li id="li-comment-{0}"><div id="comment-{0}"><cite>N{0}</cite><p>Word{0}</p></div></li>',
        '<dt id="comment-{0}"><cite>N{0}</cite></dt><dd><p>Word{0}</p></dd>',
        '<li><a id="comment-{0}"></a><cite>N{0}</cite><p>Word{0}</p></li>',
    ],
)
def test_a_comment_leaves_a_page_alone(markup):
    data = {"comment": [{"@id": f"{BLOG}talk/#comment-{n}", "text": f"Word{n}"} for n in (1, 2)]}
    head = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    content = page("".join(markup.format(number) for number in (1, 2, 3)), head)
    assert COMMENT.may_be_in(f"{BLOG}talk/", content)

    kept = redact(f"{BLOG}talk/", content, "text/html", COMMENT)
    assert b"Word2" not in kept
    assert b"N2" not in kept
    assert [c.text for c in extract_page(kept, f"{BLOG}talk/").comments] == ["Word1", "Word3"]
    assert redact(f"{BLOG}talk/", kept, "text/html", COMMENT) == kept


@pytest.mark.parametrize(
    "link", ["/вода/", "/%d0%b2%d0%be%d0%b4%d0%b0/", "/%D0%B2%D0%BE%D0%B4%D0%B0", "/?p=7"]
)
def test_the_quick_look_finds_every_spelling_of_a_link(link):
    removed = Removed.of({f"{BLOG}вода/": 7})
    assert removed.may_be_in(BLOG, f'<a href="{link}">'.encode())
    assert not removed.may_be_in(BLOG, b'<a href="/?p=71" class="post-70">')


def test_a_comment_and_a_post_with_one_number_are_told_apart():
    answer = json.dumps([{"id": 2, "content": "A post"}]).encode()
    assert redact(f"{BLOG}wp-json/wp/v2/posts", answer, "application/json", COMMENT) == answer
