"""Teasers, placeholders and reblogs, on the page and in the API."""

import pytest

from extract.lists.rest import read_post
from extract.model import Drop, marked_paragraphs
from tests.extract.pages import ENGLISH, PROSE, URL, bare, page, read

TEASER = f"<p>{ENGLISH}</p>"
WALL = '<div class="pmpro_content_message"><p>Join us.</p></div>'
ONLY_GERMAN = 'Sorry, this entry is only available in <a href="/de/">Deutsch</a>.'
EXCERPT = (
    '<div class="reblog-post"><p class="reblog-from"><a href="https://far.example/">Far</a></p>'
    f'<div class="reblogged-content">{TEASER}</div><p class="reblog-source">'
    '<a href="https://far.example/ferry/">View original post</a> 812 more words</p></div>'
)


def with_body(markup, **parts):
    return page(text="", **parts).replace("<p>FIRST. </p><p>LAST.</p>", markup)


@pytest.fixture(params=["page", "api"])
def post_with(request):
    if request.param == "page":
        return lambda markup: read(with_body(markup))
    return lambda markup: read_post({"id": 7, "link": URL, "content": {"rendered": markup}}).post


@pytest.mark.parametrize(
    ("markup", "drop"),
    [
        (WALL, Drop.PAYWALLED),
        (f"{PROSE}{WALL}<p>Thanks.</p>", Drop.PAYWALLED),
        (f'{TEASER}<div id="wpmem_restricted_msg">Kirjaudu.</div>', Drop.PAYWALLED),
        (f'{TEASER}<div class="my-paywall"><a href="/subscribe">Tilaa</a></div>', Drop.PAYWALLED),
        (f"{TEASER}<p>This content is for Gold members only. Log in</p>", Drop.PAYWALLED),
        (f"<p>{ENGLISH} […] You must be logged in to view this content.</p>", Drop.PAYWALLED),
        ('<form><p>Salasana:</p><input type="password"><input type="submit"></form>', "protected"),
        (f"<p>{ONLY_GERMAN}</p>", Drop.PLACEHOLDER),
        ('<p class="qtranxs-available-languages-message">Vain suomeksi.</p>', Drop.PLACEHOLDER),
        (f'<div class="paywall">{PROSE}<a href="/subscribe">Subscribe</a></div>', None),
        (f"{TEASER}<blockquote>This content is for members only.</blockquote>", None),
        (f"{TEASER}<p>It said that this content is for members only.</p>", None),
        (f"{TEASER}<p>This post is for all my subscribers. Thanks!</p>", None),
        (f"{TEASER}<p>You must be logged in to post a comment.</p>", None),
        (f'{PROSE}<form><input type="password"></form>', None),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_what_stands_for_the_text_is_no_post(post_with, markup, drop):
    assert post_with(markup).drop == drop


def test_a_withheld_passage_leaves_a_gap(post_with):
    post = post_with(TEASER + WALL + PROSE)
    assert (post.drop, post.text.split("\n\n")[:2]) == (None, [ENGLISH, "[…]"])


def test_a_post_in_another_language_stays_without_the_notice(post_with):
    post = post_with(f'<p class="qtranxs-available-languages-message">{ONLY_GERMAN}</p>{TEASER}')
    assert (post.drop, post.text) == (None, ENGLISH)


@pytest.mark.parametrize(
    ("end", "parts", "drop"),
    [
        ("", {"post_classes": "pmpro-no-access"}, Drop.PAYWALLED),
        (" […]", {"post_classes": "has-paywall"}, Drop.PAYWALLED),
        ("…", {"head": '<script>{"isAccessibleForFree": "False"}</script>'}, Drop.PAYWALLED),
        ("", {"post_classes": "has-paywall"}, None),
        ("…", {"post_classes": "tag-paywall category-members-only"}, None),
        ("…", {"after": f"<aside>{WALL}</aside>"}, None),
    ],
)
def test_signs_of_a_paywall_outside_the_body(end, parts, drop):
    assert read(with_body(f"<p>{ENGLISH}{end}</p>", **parts)).drop == drop


def test_a_reblog_keeps_only_the_rebloggers_words(post_with):
    note = (
        '<div class="reblogger-note"><p class="reblogger-headline">Anna reblogged this:</p>'
        '<div class="reblogger-note-content"><blockquote><p>So true.</p></blockquote></div></div>'
    )
    post = post_with(f'<div class="wpcom-reblog-snapshot">{note}{EXCERPT}</div>')
    assert list(marked_paragraphs(post.body)) == [("So true.", False, False)]
    assert (post.drop, post.reblog_of) == (None, "https://far.example/ferry/")
    mute = post_with(EXCERPT)
    assert (mute.drop, mute.text, mute.reblog_of) == (Drop.REBLOG, "", post.reblog_of)


@pytest.mark.parametrize(("number", "drop"), [(7, Drop.PROTECTED), (8, None)])
def test_the_posts_password_form_counts_anywhere_on_its_page(number, drop):
    form = f'<form><input id="pwbox-{number}" type="password"></form>'
    assert read(bare(f"{form}<div>{PROSE}</div>", classes="single postid-7")).drop == drop
