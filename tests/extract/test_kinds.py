import pytest

from extract.model import Drop
from tests.extract.pages import PROSE, bare, page, read

CHALLENGE = (
    "<html><head><title>Just a moment...</title></head><body><h2>Checking your browser</h2>"
    '<script src="/cdn-cgi/challenge-platform/h/b/x.js"></script></body></html>'
)
LOGO = '<img src="/wp-content/uploads/logo.png"><p>This takes a few seconds.</p>'
PASSWORD = '<form action="/wp-login.php?action=postpass"><p>Enter the password.</p></form>'


@pytest.mark.parametrize(
    ("markup", "status", "drop"),
    [
        (CHALLENGE, 200, Drop.CHALLENGE),
        (CHALLENGE, 503, Drop.CHALLENGE),
        (bare(LOGO, "<title>Just a moment...</title>"), 200, Drop.CHALLENGE),
        (bare(f"{LOGO}<script>_cf_chl_opt = 1</script>"), 200, Drop.CHALLENGE),
        (
            bare("<h1>Nothing</h1><footer>Copyright 2019</footer>", classes="error404"),
            200,
            Drop.NOT_FOUND,
        ),
        (bare(PROSE, "<title>Page not found | River Notes</title>"), 200, Drop.NOT_FOUND),
        (page(), 410, Drop.NOT_FOUND),
        ("", 404, Drop.NOT_FOUND),
        (page(), 500, Drop.UNREADABLE),
        ("", 200, Drop.UNREADABLE),
        (b"%PDF-1.7 and so on", 200, Drop.NOT_A_POST),
    ],
    ids=lambda value: str(value)[:20],
)
def test_pages_without_content_give_neither_text_nor_date(markup, status, drop):
    post = read(markup, status=status)
    assert (post.drop, post.text, post.date) == (drop, "", None)


@pytest.mark.parametrize("title", ["Just a moment of peace", "404 - a short history"])
def test_a_post_may_have_the_title_of_an_error(title):
    assert read(page(title=title, title_tag=title)).drop is None


@pytest.mark.parametrize(
    ("classes", "detail"),
    [
        ("page page-id-7", "page"),
        ("attachment single single-attachment postid-7", "attachment"),
        ("single single-product postid-7", "post type product"),
        ("archive category", "listing"),
    ],
)
def test_other_content_is_dropped_with_all_its_fields(classes, detail):
    post = read(page(classes=classes))
    assert (post.drop, post.drop_detail) == (Drop.NOT_A_POST, detail)
    assert (post.title, post.author, len(post.comments)) == ("A walk", "Anna Berg", 3)
    assert "FIRST." in post.text


@pytest.mark.parametrize("classes", ["single postid-7", "single single-format-aside postid-7", ""])
def test_posts_of_early_versions_are_posts(classes):
    post = read(page(classes=classes))
    assert (post.drop, post.post_id) == (None, 7)


@pytest.mark.parametrize(
    ("item", "link", "address", "detail"),
    [
        ("page_item page-item-7 current_page_item", "/boats/", "boats/", "page"),
        ("menu-item-object-page current_page_item", "index.html", "boats/", "page"),
        ("menu-item-object-page current-page-ancestor", "/boats/", "boats/punts/", "page"),
        # The page of posts, a cached menu, and a post that is in the menu itself:
        ("page_item current_page_parent", "/blog/", "blog/a-walk/", None),
        ("page_item current_page_item", "/boats/", "a-walk/", None),
        ("menu-item-object-page current-page-ancestor", "/boats/", "boatswain/", None),
        ("menu-item-object-post current-menu-item", "/a-walk/", "a-walk/", None),
    ],
)
def test_the_menu_tells_a_static_page_where_the_body_has_no_classes(item, link, address, detail):
    menu = f'<ul class="menu"><li class="{item}"><a href="{link}">Boats</a></li></ul>'
    markup = bare(f'{menu}<div class="entry-content">{PROSE}</div>')
    assert (read(markup, f"https://river.example/{address}").drop_detail or None) == detail


def test_a_listing_without_body_classes():
    posts = "".join(f'<div class="post" id="post-{n}">{PROSE}</div>' for n in (1, 2, 3))
    assert read(bare(posts), None).drop_detail == "listing"


def test_a_password_form_is_not_text():
    post = read(page(PASSWORD))
    assert (post.drop, post.text, post.title) == (Drop.PROTECTED, "", "A walk")


def test_an_embedded_protected_post_does_not_protect_its_host():
    assert read(page(f'<ul><li class="wp-block-post post-9">{PASSWORD}</li></ul>')).drop is None


@pytest.mark.parametrize("cut", ["LAST", "REMARK 2", "</title>"])
def test_a_page_that_ends_in_its_text_or_comments_is_truncated(cut):
    assert read(page("</body></html><p>stray</p>").split(cut)[0]).drop == Drop.TRUNCATED


def test_missing_end_tags_matter_only_if_the_capture_was_cut():
    markup = page().removesuffix("</body></html>")
    assert read(markup).drop is None
    assert read(markup, truncated=True).drop == Drop.TRUNCATED
    assert read(page() + f"<!-- {'cached ' * 500}", truncated=True).drop is None
