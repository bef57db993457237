"""The links of a page that a mirroring tool has saved."""

import pytest

from extract.fields.saved_links import restore_links
from extract.markup.document import Document


@pytest.mark.parametrize(
    ("href", "from_may", "from_root"),
    [
        ("../../tag/boats/index.html", "2014/tag/boats/", "tag/boats/"),
        ("../index.html@p=5.html#more", "2014/05/?p=5#more", "?p=5#more"),
        ("../a/../../b/index.html", "2014/b/", "b/"),
        ("/about/index.html", "about/", "about/"),
        ("2/index.html", "2014/05/walk/2/", "2/"),
    ],
)
def test_the_same_link_is_resolved_for_each_page(href, from_may, from_root):
    for path, expected in (("2014/05/walk/", from_may), ("walk.html", from_root)):
        page = Document(f'<a href="{href}">there</a>'.encode())
        restore_links(page, f"https://a.example/{path}")
        assert page.root.find(".//a").get("href") == f"https://a.example/{expected}"
